"""Ways in: unlocking the disk, signing in, recovery, and confirming the date."""

from datetime import datetime

from flask import Blueprint, render_template, request, session
from flask.typing import ResponseReturnValue

from clinic.access import accounts, recovery
from clinic.appliance import first_start, volume
from clinic.appliance.clock import set_and_confirm
from webui.common.context import daemon, go, state, station, stay, use, who
from webui.common.forms import typed, typed_code, typed_time, typed_twice
from webui.common.guards import public

pages = Blueprint("gate", __name__)


@pages.get("/sign-in")
@public
def sign_in() -> ResponseReturnValue:
    if first_start.is_due(daemon()):
        return go("first_start.start", step="clinic")
    if not daemon().station:
        return render_template("access/unlock.html", now=datetime.now())
    return render_template("access/sign_in.html", accounts=use(accounts.accounts))


@pages.post("/sign-in")
@public
def signed_in() -> ResponseReturnValue:
    return enter(typed("name"), typed("pin"), "bedside.page")


def enter(name: str, pin: str, endpoint: str, **values: object) -> ResponseReturnValue:
    session["token"] = station().sign_in(name, pin)
    state().draft.clear()
    return go(endpoint, **values)


@pages.post("/lock")
def lock() -> ResponseReturnValue:
    station().session.lock()
    return go(".sign_in")


@pages.post("/unlock")
@public
def unlock() -> ResponseReturnValue:
    volume.unlock(daemon(), typed("secret"), typed_time())
    return go(".sign_in")


@pages.post("/shut-down")
@public
def shut_down() -> ResponseReturnValue:
    daemon().shut_down()
    return stay()


@pages.route("/recover", methods=["GET", "POST"])
@public
def recover() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("access/recover.html")
    use(recovery.recover, typed_code(None), typed("name"), typed_twice("pin"))
    return enter(typed("name"), typed("pin"), "bedside.page")


@pages.route("/clock", methods=["GET", "POST"])
def clock() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("access/clock.html", now=datetime.now())
    use(set_and_confirm, daemon(), typed_time(), who())
    return go("bedside.page")
