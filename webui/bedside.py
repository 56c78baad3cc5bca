"""The bedside: live view, capture, the mole round and results."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, g, jsonify, render_template, request, stream_with_context
from flask.typing import ResponseReturnValue

from clinic import captures, lesions, optics, patients
from clinic.alerts import alerts
from clinic.captures import Target
from clinic.preferences import prefer, preferences
from clinic.screen import Question, Screen, Stage
from pipeline.errors import CameraError, NotFoundError
from webui.context import daemon, go, state, station, stay, typed
from webui.guards import holder, passive, public

_STREAM_CHECK = 0.25  # seconds between a stream's looks at whether it should end

pages = Blueprint("bedside", __name__)


@pages.get("/")
def page() -> str:
    return render_template("bedside.html", **_view(station().display.screen))


@pages.app_template_global()
def open_patient() -> tuple[Any, str | None]:
    """And the label of the current lesion."""
    store, target = station().store, station().display.screen.target
    with suppress(NotFoundError):
        patient = patients.root(store, target.patient)
        return patient, lesions.numbered(store, patient.id).get(target.lesion or "")
    return None, None


@pages.app_template_global()
def is_discreet() -> bool:
    return preferences(station().store).discreet


@pages.app_template_global()
def inline(capture: str, kind: str) -> str:
    """A picture inside the page itself, which spares the result ten more requests."""
    jpeg = station().pictures.jpeg(capture, kind)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _view(screen: Screen) -> dict[str, Any]:
    store, target = station().store, screen.target
    patient, label = open_patient()
    known = lesions.of_patient(store, patient.id) if patient and screen.stage == Stage.READY else []
    order = list(lesions.in_round(store, patient.id)) if patient else []
    here = target.lesion if label else None
    order += [here] if here and here not in order else []
    place = order.index(here) if here else len(order)
    return {
        "screen": screen,
        "patient": patient,
        "known": known,
        "here": lesions.summary(store, here, label) if here and label else None,
        "place": place,
        "order": order,
        "filed": captures.filed(store, screen.capture) if screen.capture else None,
        "optics": optics.in_use(store, station().live.camera or ""),
        "has_network": store.model is not None,
        "alerts": alerts(store) if screen.stage == Stage.READY and not target.patient else None,
    }


@pages.get("/healthz")
@public
@passive
def health() -> tuple[Response, int]:
    parts = daemon().health()
    ok = parts["worker"] or not parts["unlocked"]
    return jsonify(status="ok" if ok else "failed", **parts), 200 if ok else 503


@pages.post("/capture")
@public
def capture() -> ResponseReturnValue:
    """Like the button, it works while the screen is locked, and shows nothing."""
    if not g.clinician and station().session.clinician:
        return Response(status=401)
    station().press()
    return stay()


@pages.post("/touch")
def touch() -> ResponseReturnValue:
    return stay()


@pages.post("/aim")
def aim() -> ResponseReturnValue:
    target = Target(typed("patient") or None, typed("lesion") or None, bool(typed("overview")))
    if typed("round"):
        station().open_patient(typed("patient"))
    else:
        station().aim(target)
    return go(".page")


@pages.post("/live")
def back_to_live() -> ResponseReturnValue:
    station().aim(station().display.screen.target)
    return go(".page")


@pages.post("/review")
def review() -> ResponseReturnValue:
    question = Question(typed("by") or "overall", typed("region") or None, bool(typed("insist")))
    station().review(typed("capture"), question)
    return go(".page")


@pages.post("/discreet")
def discreet() -> ResponseReturnValue:
    prefer(station().store, discreet=bool(typed("enable")))
    station().display.update(revealed=False)
    return go("settings.page") if typed("settings") else stay()


@pages.post("/reveal")
def reveal() -> ResponseReturnValue:
    station().display.update(request.form.get("turn", -1, int), revealed=True)
    return stay()


@pages.get("/live.jpg")
@passive
def live() -> Response:
    """The page asks for a frame when it has shown the last, so a slow one drops frames."""
    try:
        seen = station().live.glimpse(request.args.get("after", 0.0, float))
    except CameraError:
        return Response(status=204)
    headers = {"X-Frame-Time": repr(seen.time), "X-Hints": ",".join(seen.hints)}
    return Response(seen.jpeg, mimetype="image/jpeg", headers=headers)


@pages.get("/events")
@public
@passive
def events() -> Response:
    """Without sign-in it tells only how the last press ended."""
    gone = request.environ.get("waitress.client_disconnected", lambda: False)
    display, is_bedside = station().display, "bedside" in request.args

    def message(screen: Screen) -> dict[str, Any]:
        news = {"run": state().run, "presses": screen.presses, "signedIn": bool(holder())}
        if not news["signedIn"]:
            return news | {"html": render_template("locked_press.html", screen=screen)}
        news["patient"] = render_template("patient_chip.html")
        return news | (
            {"html": render_template("screen.html", **_view(screen))} if is_bedside else {}
        )

    def screens() -> Iterator[str]:
        seen = None
        with state().streams.place() as has_place:
            while has_place() and not gone():
                station().session.lock_if_idle()
                if (screen := display.wait(seen, _STREAM_CHECK)) is not seen:
                    with suppress(NotFoundError):  # just erased: the worker is about to clear it
                        yield f"retry: 1000\ndata: {json.dumps(message(screen))}\n\n"
                    seen = screen

    return Response(stream_with_context(screens()), mimetype="text/event-stream")
