"""The app factory."""

import secrets

from flask import Flask
from flask_wtf import CSRFProtect

from clinic.appliance.daemon import Daemon
from clinic.common import notices
from clinic.records.work_lists import COUNTED
from webui.access import accounts, gate
from webui.appliance import checkup, first_start, kiosk, maintenance, settings
from webui.atlas import browse
from webui.bedside import bedside, camera, cases, pushes
from webui.common import discretion, guards, language, tasks, words
from webui.common.context import State
from webui.figures import figures
from webui.records import captures, entries, erasures, lesions, lists, patients, skin_check
from webui.reports import findings, reports
from webui.teaching import notes, quiz
from webui.transfer import imports, outside_photographs, sticks

_PAGES = (
    *(first_start, gate, bedside, pushes, captures, patients, lesions, entries, erasures, lists),
    *(skin_check, cases, browse, checkup, kiosk),
    *(reports, findings, figures, quiz, notes),
    *(settings, camera, accounts, maintenance, sticks, imports, outside_photographs, tasks),
)


def create_app(daemon: Daemon) -> Flask:
    """Make the Flask app, with every page, for one daemon."""
    state = State(daemon)
    # The browser keeps scripts and styles. A new address at each start lets an upgrade through.
    app = Flask(__name__, static_url_path=f"/static/{state.run}")
    app.config.update(
        SECRET_KEY=secrets.token_bytes(),
        TRUSTED_HOSTS=["localhost", "127.0.0.1"],
        # Cookies ignore ports, and the demo may run beside the real thing.
        SESSION_COOKIE_NAME="lesionary-demo" if daemon.simulated else "lesionary",
        SESSION_COOKIE_SAMESITE="Strict",
        WTF_CSRF_TIME_LIMIT=None,  # the page stays open all day
    )
    app.extensions["lesionary"] = state
    CSRFProtect(app)
    language.install(app)
    guards.install(app)
    discretion.install(app)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        notices=notices, most_counted=COUNTED, words=words, daemon=daemon, run=state.run
    )
    for module in _PAGES:
        app.register_blueprint(module.pages)
    app.jinja_env.globals["ui"] = app.jinja_env.get_template("common/ui.html").module
    for name in app.jinja_env.list_templates():  # now, rather than under a clinician's finger
        app.jinja_env.get_template(name)
    return app


def end_streams(app: Flask) -> None:
    """End the event streams. The server waits for its threads as it stops, and each holds one."""
    app.extensions["lesionary"].streams.end_all()
