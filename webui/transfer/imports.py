"""Importing from a stick: choosing a folder, the preview with its questions, and removal."""

from dataclasses import replace

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from clinic.transfer import starter, stick_folders, teaching
from clinic.transfer.archive import removal
from clinic.transfer.import_files import Digests
from clinic.transfer.importing import collection_sizes
from clinic.transfer.stick_folders import Preview, Request
from pipeline.errors import StickError
from webui.common.context import bound, daemon, go, use, who
from webui.common.forms import typed
from webui.common.guards import admin
from webui.common.tasks import chosen_stick, start_on_stick
from webui.transfer import wording

pages = Blueprint("imports", __name__, url_prefix="/sticks")
pages.record_once(lambda state: state.app.jinja_env.globals.update(import_words=wording))


@pages.post("/starter")
@admin
def load_starter() -> ResponseReturnValue:
    load, clinician = bound(starter.load_starter), who()
    return start_on_stick("import", lambda mount, progress: load(mount, clinician, progress))


@pages.route("/import", methods=["GET", "POST"])
@admin
def choose_import() -> ResponseReturnValue:
    place, stick = request.values.get("folder", ""), request.values.get("stick", "")
    listing = stick_folders.listing(chosen_stick(), place)
    of_patients = bool(request.values.get("patients"))
    if request.method == "GET":
        return render_template(
            "transfer/import.html", listing=listing, stick=stick, patients=of_patients
        )
    return _start_preview(Request(place, typed("table"), of_patients), {})


def _start_preview(asked: Request, digests: Digests) -> ResponseReturnValue:
    preview = bound(stick_folders.preview)
    return start_on_stick(
        "preview", lambda mount, progress: preview(mount, asked, digests, progress), eject=False
    )


def _shown() -> Preview:
    """Return the preview that the request was made from."""
    task = daemon().tasks.latest
    if not (task and task.id == request.values.get("task") and isinstance(task.result, Preview)):
        raise StickError("that preview is out of date: choose the folder again")
    return task.result


@pages.post("/import/answer")
@admin
def answer() -> ResponseReturnValue:
    """Take one answer to a preview's questions, and preview again."""
    shown = _shown()
    asked, answers = shown.request, shown.request.answers
    if typed("dates") in stick_folders.ORDERS:
        answers = replace(answers, dates=typed("dates"))
    if method := typed("method"):
        answers = replace(answers, impressions=method == "impressions")
        asked = replace(asked, has_said_method=True)
    if code := typed("code"):
        answers = replace(answers, join={*answers.join} ^ {code})
    if typed("every_code"):
        answers = replace(answers, join=shown.codes_in_use)
    if amend := typed("amend"):
        asked = replace(asked, amend=amend == "yes")
    return _start_preview(replace(asked, answers=answers), shown.digests)


@pages.route("/import/word", methods=["GET", "POST"])
@admin
def word() -> ResponseReturnValue:
    """Ask what one of a preview's unread words means, and preview again."""
    shown, number = _shown(), request.args.get("number", -1, int)
    if not 0 <= number < len(shown.unknown):
        abort(404)
    unknown = shown.unknown[number]
    if request.method == "GET":
        return render_template("transfer/word.html", unknown=unknown)
    use(teaching.teach, unknown.kind, unknown.text, typed("meaning"))
    return _start_preview(shown.request, shown.digests)


@pages.route("/import/words", methods=["GET", "POST"])
@admin
def taught_words() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("transfer/words.html", taught=use(teaching.taught))
    use(teaching.forget, typed("kind"), typed("text"))
    return go(".taught_words")


@pages.post("/import/confirm")
@admin
def confirm_import() -> ResponseReturnValue:
    run, shown, clinician = bound(stick_folders.run), _shown(), who()
    return start_on_stick("import", lambda _, progress: run(shown, clinician, progress))


@pages.route("/collections", methods=["GET", "POST"])
@admin
def collections() -> ResponseReturnValue:
    remove, clinician, name = bound(removal.remove), who(), typed("name")
    if request.method == "GET":
        return render_template("transfer/collections.html", collections=use(collection_sizes))
    daemon().tasks.start("remove", lambda _: remove(name, clinician))
    return go("tasks.task")
