"""Turning the screen, and what the kiosk and its page tell each other through the daemon."""

from flask import Blueprint, abort, g, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from clinic.appliance import first_start
from clinic.appliance.kiosk import TRIAL_SECONDS
from webui.common.context import daemon, stay
from webui.common.forms import typed
from webui.common.guards import passive, public

pages = Blueprint("kiosk", __name__, url_prefix="/kiosk")


@pages.get("/news.json")
@public
@passive
def news() -> ResponseReturnValue:
    return jsonify(daemon().kiosk.news())


@pages.get("/beat.json")
@public
@passive
def beat() -> ResponseReturnValue:
    daemon().kiosk.beat()
    return stay()


@pages.route("/turn", methods=["GET", "POST"])
@public
def turn() -> ResponseReturnValue:
    """Turn the screen. That is for an administrator, or for whoever sets up a new device."""
    is_new = first_start.is_due(daemon())
    if not (is_new or (g.clinician and g.clinician.admin)):
        abort(403)
    back = url_for("gate.sign_in" if is_new else "settings.page")
    if request.method == "GET":
        return render_template("appliance/turn.html", back=back, seconds=TRIAL_SECONDS)
    if typed("keep"):
        daemon().kiosk.keep()
        return redirect(back, 303)
    daemon().kiosk.turn()
    return stay()
