"""The pages of "Check this device"."""

from datetime import datetime
from importlib.metadata import version

from flask import Blueprint, abort, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from clinic.appliance.checks import doctor
from clinic.appliance.checks.checkup import SKIPPED, WORDING, Step, save_report
from pipeline.text import Text
from webui.common.context import daemon, go, station
from webui.common.forms import typed
from webui.common.guards import admin, passive
from webui.common.tasks import start_on_stick

pages = Blueprint("checkup", __name__, url_prefix="/device/check")


@pages.context_processor
def _names() -> dict[str, object]:
    unknown = (SKIPPED, doctor.NO_SENSOR)  # findings that are neither good nor bad
    return {
        "checkup": daemon().checkup,
        "steps": list(Step),
        "wording": WORDING,
        "unknown": unknown,
    }


def _step(name: str) -> Step:
    return Step(name) if name in list(Step) else abort(404)


@pages.post("")
@admin
def begin() -> ResponseReturnValue:
    daemon().checkup.begin(station(), daemon().health())
    return go(".page")


@pages.get("")
@admin
def page() -> ResponseReturnValue:
    if not daemon().checkup.automatic:
        return go("settings.page")
    return render_template("appliance/checkup.html", sticks=daemon().sticks.mounted())


@pages.get("/next")
@admin
def next_step() -> ResponseReturnValue:
    following = daemon().checkup.next_step()
    return go(".step", name=following) if following else go(".page")


@pages.get("/<name>")
@admin
def step(name: str) -> str:
    daemon().checkup.ask(_step(name))
    return render_template("appliance/checkup_step.html", step=_step(name))


@pages.get("/<name>/news.json")
@admin
@passive
def watch(name: str) -> ResponseReturnValue:
    return jsonify(answered=daemon().checkup.watch(_step(name), station()))


@pages.post("/<name>")
@admin
def answer(name: str) -> ResponseReturnValue:
    checkup = daemon().checkup
    match typed("answer"):
        case "yes" | "no" as said:
            checkup.answer(_step(name), works=said == "yes")
        case "skip":
            checkup.skip(_step(name))
        case "touched":
            checkup.touched(request.form.get("miss", 0, int), request.form.get("button", 0, int))
        case "press":
            checkup.prepare_press(station())
            return go("bedside.page", timed=1)
        case "painted" if station().screen.presses:
            checkup.painted(station())
        case _:
            abort(400)
    return go(".next_step")


@pages.post("/report")
@admin
def report() -> ResponseReturnValue:
    text = render_template(
        "appliance/checkup.txt",
        version=version("lesionary"),
        now=datetime.now().isoformat(),
        fault=Text("FAULT"),
        not_tried=Text("not tried"),
        camera=station().live.camera,
    )
    return start_on_stick("export", lambda mount, _: save_report(mount, text))
