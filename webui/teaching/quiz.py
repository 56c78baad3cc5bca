"""The quiz: a question, what its answer teaches, and a learner's progress."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from clinic.teaching import progress, quiz
from pipeline.text import Text
from webui.common.context import go, station, use, who
from webui.common.forms import typed

_ACTIONS = {
    "none": Text("No action"),
    "follow up": Text("Follow up"),
    "excise": Text("Excise or biopsy"),
}

pages = Blueprint("quiz", __name__, url_prefix="/quiz")


@pages.get("")
def question() -> str:
    asked = quiz.ask(station(), who())
    return render_template("teaching/question.html", actions=_ACTIONS, **vars(asked))


@pages.post("")
def answer() -> ResponseReturnValue:
    given = use(quiz.answer, typed("capture"), typed("diagnosis"), typed("action"), who())
    return go(".lesson", item=given)


@pages.get("/answer")
def lesson() -> str:
    taught = quiz.lesson(station(), request.args.get("item", ""), who())
    return render_template("teaching/lesson.html", actions=_ACTIONS, **vars(taught))


@pages.get("/progress")
def show_progress() -> str:
    quiz.close_patient(station())
    found = use(progress.progress, who(), request.args.get("learner", ""))
    return render_template("teaching/progress.html", **vars(found))
