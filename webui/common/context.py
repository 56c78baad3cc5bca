"""What every route needs at hand."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate

from flask import abort, current_app, g, redirect, url_for
from werkzeug import Response

from clinic.appliance.daemon import Daemon
from clinic.atlas.analysis_cache import Pictures
from clinic.bedside.station import Station
from clinic.common.audit import Clinician
from webui.common.streams import Streams

if TYPE_CHECKING:
    from store.db.database import Store


@dataclass
class State:
    """What the app keeps between requests."""

    daemon: Daemon
    run: str = field(default_factory=secrets.token_hex)  # tells an open page of a restart
    streams: Streams = field(default_factory=Streams)
    draft: dict[str, str] = field(default_factory=dict)  # secrets between two steps of a dialogue


def state() -> State:
    found: State = current_app.extensions["lesionary"]
    return found


def daemon() -> Daemon:
    return state().daemon


def station() -> Station:
    """Return the station, or answer "503" while the store is locked."""
    return daemon().station or abort(503)


def bound[**P, T](use_case: Callable[Concatenate["Store", P], T]) -> Callable[P, T]:
    """Return a use case with the open store filled in, to be called later or in another thread."""
    return partial(use_case, station().store)


def use[**P, T](
    use_case: Callable[Concatenate["Store", P], T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """Run a use case on the open store. Routes never hold the store themselves."""
    return bound(use_case)(*args, **kwargs)


def pictures() -> Pictures:
    return station().pictures


def who() -> Clinician:
    """Return the clinician who made this request."""
    clinician: Clinician = g.clinician
    return clinician


def go(endpoint: str, **values: Any) -> Response:
    """Send the browser on to another page."""
    return redirect(url_for(endpoint, **values), 303)


def stay() -> Response:
    """Answer with nothing, so that the browser stays on its page."""
    return Response(status=204)


def again() -> Response:
    """Have the page drawn again, whichever it is."""
    return Response(status=205)
