"""The app factory, and the guards that every route gets."""

import secrets

from flask import Flask, Response, request
from flask_babel import Babel, get_locale
from flask_wtf import CSRFProtect

from clinic import notices
from clinic.visit import Station
from webui import bedside, words
from webui.streams import Streams

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # no patient's image may rest in the browser's profile
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(station: Station) -> Flask:
    app = Flask(__name__)
    app.config.update(
        SECRET_KEY=secrets.token_bytes(),
        TRUSTED_HOSTS=["localhost", "127.0.0.1"],
        # Cookies ignore ports, and the demo may run beside the real thing.
        SESSION_COOKIE_NAME="lesionary-demo" if station.simulated else "lesionary",
        SESSION_COOKIE_SAMESITE="Strict",
        WTF_CSRF_TIME_LIMIT=None,  # the page stays open all day
    )
    babel = Babel()
    babel.init_app(
        app,
        locale_selector=lambda: request.accept_languages.best_match(
            [str(locale) for locale in babel.list_translations()]
        ),
    )
    CSRFProtect(app)
    app.jinja_env.globals.update(
        get_locale=get_locale, notices=notices, words=words, simulated=station.simulated
    )
    app.register_blueprint(bedside.routes(station, Streams()))

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app
