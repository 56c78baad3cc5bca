"""The dialogue of a new device: its clinic, the date, its administrator and the recovery code."""

import secrets
from datetime import datetime

from flask import Blueprint, abort, render_template, request, session
from flask.typing import ResponseReturnValue

from clinic.access import accounts, recovery
from clinic.appliance import first_start
from clinic.appliance.clock import set_time
from clinic.appliance.volume import check_passphrase
from clinic.common.preferences import LANGUAGES
from webui.access.gate import enter
from webui.common.context import daemon, go, state
from webui.common.forms import typed, typed_code, typed_time, typed_twice
from webui.common.guards import public
from webui.common.language import language

pages = Blueprint("first_start", __name__)
# What must be in the draft before each step. Only a new clinic is ever shown a code.
_NEEDS = {
    "clinic": (),
    "date": ("way",),
    "administrator": ("way",),
    "code": ("pin", "new"),
    "confirm": ("pin", "new"),
    "join": ("pin", "join"),
}


@pages.route(f"/start/<any({', '.join(_NEEDS)}):step>", methods=["GET", "POST"])
@public
def start(step: str) -> ResponseReturnValue:
    if not first_start.is_due(daemon()):
        return go("gate.sign_in")
    draft = state().draft
    is_ours = "browser" in draft and session.get("browser") == draft["browser"]
    known = {*draft, draft.get("way")} if is_ours else set()
    if not known.issuperset(_NEEDS[step]):
        return go(".start", step="clinic")
    if request.method == "GET":
        return render_template(
            "appliance/start.html",
            step=step,
            now=datetime.now(),
            draft=draft if is_ours else {},
            languages=LANGUAGES,
            ways=first_start.ways(daemon()),
            follows_damage=first_start.follows_damage(daemon()),
        )
    match step:
        case "clinic":
            if not is_ours:
                draft.clear()
                draft["browser"] = session["browser"] = secrets.token_hex()
                draft["code"] = recovery.new_code()  # once, so that going back does not replace it
            return _choose(draft)
        case "date":
            set_time(daemon(), typed_time())
            return go(".start", step="administrator")
        case "administrator":
            accounts.check_account(typed("name"), typed_twice("pin"))
            if not daemon().has_volume:
                check_passphrase(typed_twice("passphrase"))
            draft.update({name: typed(name) for name in ("name", "pin", "passphrase")})
            if draft["way"] == "keep":
                return _finish_start("")
            return go(".start", step="code" if draft["way"] == "new" else "join")
    return _finish_start(typed_code(draft["code"] if step != "join" else None))


def _choose(draft: dict[str, str]) -> ResponseReturnValue:
    """Take the first page's answer: a language, or how the device gets its code."""
    if typed("language") in LANGUAGES:
        draft["language"] = typed("language")
        return go(".start", step="clinic")
    draft["way"] = typed("way") if typed("way") in first_start.ways(daemon()) else abort(400)
    return go(".start", step="date")


def _finish_start(code: str) -> ResponseReturnValue:
    draft = {name: state().draft[name] for name in ("name", "pin", "passphrase")}
    first_start.finish(daemon(), language=language(), code=code, **draft)
    return enter(draft["name"], draft["pin"], "sticks.page", welcome=1)
