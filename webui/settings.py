"""The device: its status, camera, accounts, key and audit trail."""

import base64
from importlib.metadata import version

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from clinic import accounts, calibrating, erasure, optics, overview, recovery
from clinic.alerts import alerts
from clinic.audit import trail
from clinic.preferences import IDLE_MINUTES, LANGUAGES, prefer, preferences
from clinic.verify import verify
from webui.context import daemon, go, page_number, state, station, typed, typed_twice, who
from webui.gate import typed_code
from webui.guards import admin

pages = Blueprint("settings", __name__, url_prefix="/device")


@pages.get("")
def page() -> str:
    store = station().store
    return render_template(
        "device.html",
        facts=overview.overview(station()),
        alerts=alerts(store),
        preferences=preferences(store),
        languages=LANGUAGES,
        idle_minutes=IDLE_MINUTES,
        version=version("lesionary"),
    )


@pages.post("/language")
def set_language() -> ResponseReturnValue:
    prefer(station().store, language=typed("language"))
    daemon().remember_language()
    return go(".page")


@pages.post("/idle")
@admin
def set_idle() -> ResponseReturnValue:
    prefer(station().store, idle_minutes=request.form.get("minutes", 0, int))
    return go(".page")


@pages.route("/optics", methods=["GET", "POST"])
def choose_optics() -> ResponseReturnValue:
    store, camera = station().store, station().live.camera or ""
    if request.method == "GET":
        return render_template(
            "optics.html",
            optics=optics.in_use(store, camera),
            calibrated=optics.calibrations(store, camera),
        )
    optics.choose(store, typed("light_mode"), typed("magnification"))
    return go(".camera") if request.args.get("calibrate") else go("bedside.page")


@pages.get("/camera")
def camera() -> str:
    name = station().live.camera
    in_use = optics.in_use(station().store, name or "")
    return render_template(
        "camera.html", camera=name, optics=in_use, locks=daemon().feed.camera.locks
    )


@pages.post("/exposure")
def exposure() -> ResponseReturnValue:
    calibrating.step_exposure(station().store, daemon().feed, brighter=bool(typed("brighter")))
    return go(".camera")


@pages.route("/scale", methods=["GET", "POST"])
def scale() -> ResponseReturnValue:
    if request.method == "GET":
        reading = calibrating.read_scale(station().live.sharpest_after())
        picture = base64.b64encode(reading.jpeg).decode()
        return render_template(
            "scale.html", reading=reading, picture=picture, ticks=calibrating.TICKS_MM
        )
    sizes = (request.form.get(name, 0.0, float) for name in ("tick_pixels", "tick_mm"))
    calibrating.accept_scale(station().store, typed("camera"), next(sizes), next(sizes), who())
    return go(".camera")


@pages.post("/white")
def white() -> ResponseReturnValue:
    calibrating.calibrate_white(station().store, station().live.sharpest_after(), who())
    return go(".camera")


@pages.route("/pin", methods=["GET", "POST"])
def own_pin() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("pin.html")
    station().session.confirm(who(), typed("old_pin"))
    accounts.set_pin(station().store, who().id, typed_twice("pin"), who())
    return go(".page")


@pages.route("/accounts", methods=["GET", "POST"])
@admin
def manage_accounts() -> ResponseReturnValue:
    store = station().store
    if request.method == "GET":
        return render_template("accounts.html", accounts=accounts.accounts(store))
    if typed("remove"):
        accounts.remove_account(store, typed("name"), who())
    elif typed("reset"):
        accounts.set_pin(store, typed("name"), typed_twice("pin"), who())
    else:
        accounts.add_account(
            store, typed("name"), typed_twice("pin"), who(), admin=bool(typed("admin"))
        )
    return go(".manage_accounts")


@pages.route("/key", defaults={"step": "choose"})
@pages.route("/key/<any(new, confirm, join, passphrase):step>", methods=["GET", "POST"])
@admin
def key(step: str) -> ResponseReturnValue:
    store, draft = station().store, state().draft
    if request.method == "GET":
        code = draft.setdefault("code", recovery.new_code())
        return render_template("key.html", step=step, code=code, has_key=recovery.has_key(store))
    station().session.confirm(who(), typed("old_pin"))
    if step == "passphrase":
        daemon().change_passphrase(typed("secret"), typed_twice("passphrase"))
        return go(".page")
    shown = None if step == "join" else draft.setdefault("code", recovery.new_code())
    daemon().replace_code(store, typed_code(shown), typed("secret"), who())
    draft.clear()
    return go("sticks.page")


@pages.get("/audit")
@admin
def audit() -> str:
    return render_template("audit.html", entries=trail(station().store, None, page_number()))


@pages.post("/verify")
@admin
def check() -> ResponseReturnValue:
    store = station().store
    daemon().tasks.start("verify", lambda progress: verify(store, progress))
    return go("sticks.task")


@pages.post("/set-aside")
@admin
def delete_set_aside() -> ResponseReturnValue:
    erasure.delete_set_aside(station().store.folder)
    return go(".page")


@pages.post("/condemn")
@admin
def condemn() -> ResponseReturnValue:
    erasure.condemn(station().store.folder)
    if daemon().root:
        daemon().shut_down()
    return go(".page")
