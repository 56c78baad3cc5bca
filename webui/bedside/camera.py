"""The scope: its optics, exposure, focus and calibration."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from clinic.bedside import calibrating
from clinic.records import optics
from pipeline.codec import data_url
from webui.common.context import daemon, go, station, use, who
from webui.common.forms import typed

pages = Blueprint("camera", __name__, url_prefix="/device")


@pages.route("/optics", methods=["GET", "POST"])
def choose_optics() -> ResponseReturnValue:
    camera = station().live.camera or ""
    if request.method == "GET":
        return render_template(
            "bedside/optics.html",
            optics=use(optics.in_use, camera),
            calibrated=use(optics.calibrations, camera),
        )
    use(optics.choose, typed("light_mode"), typed("magnification"))
    return go(".camera") if request.args.get("calibrate") else go("bedside.page")


@pages.get("/camera")
def camera() -> str:
    name = station().live.camera
    in_use = use(optics.in_use, name or "")
    return render_template(
        "bedside/camera.html", camera=name, optics=in_use, locks=daemon().feed.camera.locks
    )


@pages.post("/exposure")
def exposure() -> ResponseReturnValue:
    use(calibrating.step_exposure, daemon().feed, brighter=bool(typed("brighter")))
    return go(".camera")


@pages.post("/focus")
def focus() -> ResponseReturnValue:
    use(calibrating.find_focus, daemon().feed)
    return go(".camera")


@pages.post("/scale/clear")
def clear_scale() -> ResponseReturnValue:
    use(calibrating.clear_scale, typed("camera"), who())
    return go(".camera")


@pages.route("/scale", methods=["GET", "POST"])
def scale() -> ResponseReturnValue:
    if request.method == "GET":
        reading = calibrating.read_scale(station().live.sharpest_after())
        picture = data_url(reading.jpeg)
        return render_template(
            "bedside/scale.html", reading=reading, picture=picture, ticks=calibrating.TICKS_MM
        )
    pixels, mm = (request.form.get(name, 0.0, float) for name in ("tick_pixels", "tick_mm"))
    use(calibrating.accept_scale, typed("camera"), pixels, mm, who())
    return go(".camera")


@pages.post("/white")
def white() -> ResponseReturnValue:
    use(calibrating.calibrate_white, station().live.sharpest_after(), who())
    return go(".camera")
