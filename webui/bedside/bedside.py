"""The bedside: capture, the mole round and results."""

from dataclasses import asdict

from flask import Blueprint, Response, g, render_template, request
from flask.typing import ResponseReturnValue

from clinic.bedside import impressions, views
from clinic.bedside.screen import Question, Screen
from pipeline.codec import data_url
from pipeline.describe.channels import needs_network
from webui.common.context import again, go, pictures, station, stay, use, who
from webui.common.forms import typed, typed_target
from webui.common.guards import public

pages = Blueprint("bedside", __name__)
pages.add_app_template_global(needs_network)
pages.add_app_template_global(asdict)


@pages.get("/")
def page() -> str:
    view = views.bedside_view(station(), station().screen)
    return render_template("bedside/bedside.html", **vars(view))


@pages.app_template_global()
def current_screen() -> Screen:
    return station().screen


@pages.app_template_global()
def open_patient() -> tuple[object, str | None]:
    """Return the open patient and the label of the current lesion. Either may be None."""
    return use(views.open_patient, station().screen.target)


@pages.app_template_global()
def inline(capture: str, kind: str) -> str:
    """Return a picture to put inside the page, which spares the result ten more requests."""
    return data_url(pictures().jpeg(capture, kind))


@pages.post("/capture")
@public
def capture() -> ResponseReturnValue:
    """Take a press from the screen's button. Like the wired one, it works while locked."""
    if not g.clinician and station().session.clinician:
        return Response(status=401)
    station().press()
    return stay()


@pages.post("/touch")
def touch() -> ResponseReturnValue:
    """Put off the idle lock, which any request by a person does."""
    return stay()


@pages.post("/aim")
def aim() -> ResponseReturnValue:
    if typed("round"):
        station().open_patient(typed("patient"))
    else:
        station().aim(typed_target())
    return go(".page")


@pages.post("/live")
def back_to_live() -> ResponseReturnValue:
    station().back_to_live()
    return go(".page")


@pages.post("/review")
def review() -> ResponseReturnValue:
    question = Question(
        by=typed("by") or "overall",
        region=typed("region") or None,
        insist=bool(typed("insist")),
        histology=bool(typed("histology")),
        similar_age=bool(typed("similar_age")),
        page=request.form.get("page", 0, int),
    )
    station().review(typed("capture"), question)
    return go(".page")


@pages.app_template_global()
def gives_impression_first() -> bool:
    return use(impressions.gives_impression_first, who())


@pages.post("/impression/choose")
def choose_impression_first() -> ResponseReturnValue:
    use(impressions.choose, bool(typed("enable")), who())
    return again()


@pages.post("/impression/first")
def first_impression() -> ResponseReturnValue:
    impressions.give_first(station(), typed("capture"), typed("diagnosis"), who())
    return go(".page")


@pages.post("/impression/later")
def later_impression() -> ResponseReturnValue:
    impressions.give_later(station(), typed("capture"), typed("diagnosis"), who())
    return go(".page")


@pages.post("/discreet")
def discreet() -> ResponseReturnValue:
    station().set_discreet(bool(typed("enable")))
    return again()


@pages.post("/reveal")
def reveal() -> ResponseReturnValue:
    station().reveal(request.form.get("turn", -1, int))
    return again()
