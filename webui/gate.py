"""Ways in: first start, unlocking the disk, signing in, recovery, and confirming the date."""

import re
import secrets
from datetime import datetime, time

from flask import Blueprint, abort, render_template, request, session
from flask.typing import ResponseReturnValue

from clinic import accounts, entries, recovery
from clinic.daemon import check_passphrase
from clinic.preferences import LANGUAGES
from pipeline.errors import AccountError, RecordError
from webui.context import daemon, go, state, station, stay, typed, typed_twice, who
from webui.guards import public

pages = Blueprint("gate", __name__)


@pages.get("/sign-in")
@public
def sign_in() -> ResponseReturnValue:
    if daemon().is_new:
        return go(".start", step="language")
    if not daemon().station:
        return render_template("unlock.html", now=datetime.now())
    return render_template("sign_in.html", accounts=accounts.accounts(station().store))


@pages.post("/sign-in")
@public
def signed_in() -> ResponseReturnValue:
    return _enter(typed("name"), typed("pin"), "bedside.page")


def _enter(name: str, pin: str, endpoint: str, **values: object) -> ResponseReturnValue:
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
    daemon().unlock(typed("secret"), _typed_time())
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
        return render_template("recover.html")
    recovery.recover(station().store, typed("code"), typed("name"), typed_twice("pin"))
    return _enter(typed("name"), typed("pin"), "bedside.page")


@pages.route("/clock", methods=["GET", "POST"])
def clock() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("clock.html", now=datetime.now())
    daemon().set_clock(_typed_time())
    daemon().clock_confirmed(who())
    return go("bedside.page")


def _typed_time() -> datetime:
    """If the form's own time was left as it was, the clock is right, however long ago that was."""
    if typed("shown") == f"{typed('day')} {typed('time')}":
        return datetime.now()
    if not (hour := re.fullmatch(r"([01]?[0-9]|2[0-3])[:.]?([0-5][0-9])", typed("time").strip())):
        raise RecordError("write the time as hours:minutes, such as 14:30")
    return datetime.combine(entries.day(typed("day")), time(int(hour[1]), int(hour[2])))


@pages.route(
    "/start/<any(language, date, administrator, code, confirm, join):step>", methods=["GET", "POST"]
)
@public
def start(step: str) -> ResponseReturnValue:
    if not daemon().is_new:
        return go(".sign_in")
    draft = state().draft
    is_ours = "browser" in draft and session.get("browser") == draft["browser"]
    if step != "language" and not (
        is_ours and (step in ("date", "administrator") or "pin" in draft)
    ):
        return go(".start", step="language")
    # A volume that exists has its code already, and a new one would not open it.
    must_join = bool(daemon().root) and daemon().has_volume
    if request.method == "GET":
        if step == "code" and must_join:
            return go(".start", step="join")
        return render_template(
            "start.html",
            step=step,
            now=datetime.now(),
            code=draft.get("code"),
            languages=LANGUAGES,
            must_join=must_join,
        )
    match step:
        case "language":
            draft.clear()
            draft["language"] = typed("language") if typed("language") in LANGUAGES else abort(400)
            draft["browser"] = session["browser"] = secrets.token_hex()
            return go(".start", step="date")
        case "date":
            daemon().set_clock(_typed_time())
            return go(".start", step="administrator")
        case "administrator":
            accounts.check_account(typed("name"), typed_twice("pin"))
            if not daemon().has_volume:
                check_passphrase(typed_twice("passphrase"))
            draft.update(
                {name: typed(name) for name in ("name", "pin", "passphrase")},
                code=recovery.new_code(),
            )
            has_key = daemon().station and recovery.has_key(station().store)
            return _finish_start("") if has_key else go(".start", step="code")
    return _finish_start(typed_code(draft["code"] if step != "join" else None))


def typed_code(shown: str | None) -> str:
    code = recovery.read_code(typed("code"))
    if shown and code != shown:
        raise AccountError("that is not the code that was just shown")
    return code


def _finish_start(code: str) -> ResponseReturnValue:
    draft = {name: state().draft[name] for name in ("language", "name", "pin", "passphrase")}
    daemon().first_start(code=code, **draft)
    daemon().remember_language()
    return _enter(draft["name"], draft["pin"], "sticks.page", welcome=1)
