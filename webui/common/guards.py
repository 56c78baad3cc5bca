"""What every request passes through. A route is closed to all unless it says otherwise."""

import sqlite3
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, current_app, g, render_template, request, session
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError

from clinic.appliance import clock
from pipeline.errors import LesionaryError, NotFoundError
from pipeline.text import Text
from webui.common.context import daemon, go
from webui.common.language import language, sentence

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # no patient's image may rest in the browser's profile
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES = {
    403: Text("only an administrator can do that"),
    404: Text("there is no such record"),
    413: Text("that is too long"),
}


def _marker[Route: Callable[..., Any]](name: str) -> Callable[[Route], Route]:
    def mark(route: Route) -> Route:
        setattr(route, name, True)
        return route

    return mark


public = _marker("public")  # needs no sign-in
admin = _marker("admin")
passive = _marker("passive")  # the page asks for it by itself, so it does not put off the lock


def holder() -> Any:
    """Return the clinician who is signed in from this browser, if any."""
    station = daemon().station
    return station and station.session.holder(session.get("token", ""))


def install(app: Flask) -> None:
    """Put every request through the sign-in check, and every refusal into words."""
    app.before_request(_admit)
    app.after_request(_finish)
    app.register_error_handler(LesionaryError, _refused)
    app.register_error_handler(HTTPException, _refused)


def _admit() -> ResponseReturnValue | None:
    if request.endpoint == "static" or request.endpoint is None:
        return None
    route, station = current_app.view_functions[request.endpoint], daemon().station
    g.clinician = holder()
    if station and g.clinician and not hasattr(route, "passive"):
        station.session.touch()
    if hasattr(route, "public"):
        return None
    if not g.clinician:
        return go("gate.sign_in") if _fills_the_screen() else Response(status=401)
    if hasattr(route, "admin") and not g.clinician.admin:
        abort(403)
    if request.blueprint != "gate" and request.method == "GET" and clock.is_in_doubt(daemon()):
        return go("gate.clock")
    return None


def _fills_the_screen() -> bool:
    """Tell whether the reply will replace the page. The kiosk has no Back, so it needs controls."""
    is_page = request.method == "GET" and "." not in request.path
    return is_page or "text/html" in request.accept_mimetypes.values()


def _finish(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint == "static":
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
    if response.status_code == 303 and "X-Page" in request.headers:
        response.status_code = 204  # a script cannot see where a redirection leads
    return response


def _refused(error: Exception) -> ResponseReturnValue:
    if isinstance(error, LesionaryError):
        text, status = error.text, 404 if isinstance(error, NotFoundError) else 422
    else:
        status = getattr(error, "code", None) or 500
        text = _STATUSES.get(status, Text("that did not work: try again"))
    try:
        language()
    except (sqlite3.DatabaseError, LesionaryError):  # the store that holds it may be what failed
        g.language = "en"
    if isinstance(error, SecurityError) or not _fills_the_screen():
        return Response(sentence(text), status, mimetype="text/plain")
    return render_template("common/refused.html", text=text), status
