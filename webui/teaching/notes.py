"""A case's teaching note."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from clinic.atlas.browse import case_of
from clinic.teaching import notes
from webui.common.context import go, use, who
from webui.common.forms import typed

pages = Blueprint("teaching", __name__)


@pages.app_template_global()
def teaching_note(case: Any) -> str | None:
    return use(notes.note_of, case)


@pages.route("/atlas/<capture>/note", methods=["GET", "POST"])
def note(capture: str) -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("teaching/note.html", case=use(case_of, capture))
    use(notes.save, capture, typed("text"), who())
    return go("atlas.case", capture=capture, noted=1)
