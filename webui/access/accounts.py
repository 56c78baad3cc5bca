"""PINs, accounts and the key."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue

from clinic.access import accounts, recovery
from clinic.appliance import volume
from pipeline.text import Text
from webui.common.context import daemon, go, state, station, use, who
from webui.common.forms import typed, typed_code, typed_twice
from webui.common.guards import admin
from webui.common.language import sentence

pages = Blueprint("accounts", __name__, url_prefix="/device")
_CODE_IN_USE = Text("this device now uses that recovery code")


@pages.route("/pin", methods=["GET", "POST"])
def own_pin() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("access/pin.html")
    station().session.confirm(who(), typed("old_pin"))
    use(accounts.set_pin, who().name, typed_twice("pin"), who())
    flash(sentence(Text("your new PIN is saved")))
    return go("settings.page")


@pages.route("/accounts", methods=["GET", "POST"])
@admin
def manage_accounts() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("access/accounts.html", accounts=use(accounts.accounts))
    if typed("remove"):
        use(accounts.remove_account, typed("name"), who())
    elif typed("reset"):
        use(accounts.set_pin, typed("name"), typed_twice("pin"), who())
        flash(sentence(Text("the new PIN of %(name)s is saved", name=typed("name"))))
    else:
        use(
            accounts.add_account,
            typed("name"),
            typed_twice("pin"),
            who(),
            admin=bool(typed("admin")),
        )
    return go(".manage_accounts")


@pages.route("/key", defaults={"step": "choose"})
@pages.route("/key/<any(new, confirm, join, passphrase):step>", methods=["GET", "POST"])
@admin
def key(step: str) -> ResponseReturnValue:
    """The steps of making a new code, entering the clinic's, or changing the passphrase."""
    draft = state().draft
    new_code = draft.setdefault("code", use(recovery.new_code))
    if request.method == "GET":
        return render_template(
            "access/key.html", step=step, code=new_code, has_key=use(recovery.has_key)
        )
    station().session.confirm(who(), typed("old_pin"))
    if step == "passphrase":
        volume.change_passphrase(daemon(), typed("secret"), typed_twice("passphrase"))
        flash(sentence(Text("the new disk passphrase is saved")))
        return go("settings.page")
    code = typed_code(None if step == "join" else new_code)
    if use(recovery.doubt_about, code):
        draft.update(doubted=code, secret=typed("secret"))
        return go(".doubted_code")
    use(volume.replace_code, daemon(), code, typed("secret"), who())
    draft.clear()
    flash(sentence(_CODE_IN_USE))
    return go("sticks.page")


@pages.route("/key/doubt", methods=["GET", "POST"])
@admin
def doubted_code() -> ResponseReturnValue:
    """Ask before using a code that the device does not recognise as the clinic's next one."""
    draft = state().draft
    if "doubted" not in draft:
        return go(".key")
    if request.method == "GET":
        doubt = use(recovery.doubt_about, draft["doubted"])
        return render_template("access/doubt.html", doubt=doubt)
    code, secret = draft["doubted"], draft["secret"]
    draft.clear()
    if not typed("confirmed"):
        return go(".key")
    use(volume.replace_code, daemon(), code, secret, who(), confirmed=True)
    flash(sentence(_CODE_IN_USE))
    return go("sticks.page")
