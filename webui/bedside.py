"""The bedside page: live view, capture and results."""

import json
import secrets
from collections.abc import Iterator

from flask import Blueprint, Response, abort, jsonify, render_template, request, stream_with_context

from clinic.accounts import BEDSIDE
from clinic.visit import Station
from pipeline.errors import CameraError
from webui.streams import Streams

_STREAM_CHECK = 0.25  # seconds between a stream's looks at whether it should end


def routes(station: Station, streams: Streams) -> Blueprint:
    pages = Blueprint("bedside", __name__)
    run = secrets.token_hex(8)  # tells an open page that the daemon has restarted

    @pages.get("/")
    def page() -> str:
        return render_template("bedside.html", screen=station.display.screen, run=run)

    @pages.get("/healthz")
    def health() -> tuple[Response, int]:
        parts = station.health()
        ok = parts["worker"]
        return jsonify(status="ok" if ok else "failed", **parts), 200 if ok else 503

    @pages.post("/capture")
    def capture() -> Response:
        station.press(BEDSIDE)
        return Response(status=204)

    @pages.get("/live.jpg")
    def live() -> Response:
        """The page asks for a frame when it has shown the last, so a slow one drops frames."""
        try:
            jpeg, time = station.live(request.args.get("after", 0.0, float))
        except CameraError:
            return Response(status=204)
        return Response(jpeg, mimetype="image/jpeg", headers={"X-Frame-Time": repr(time)})

    @pages.get("/captures/<capture>.jpg")
    def picture(capture: str) -> Response:
        screen = station.display.screen
        jpeg = screen.picture if capture == screen.capture else station.preview(capture)
        return Response(jpeg or abort(404), mimetype="image/jpeg")

    @pages.get("/events")
    def events() -> Response:
        gone = request.environ.get("waitress.client_disconnected", lambda: False)

        def screens() -> Iterator[str]:
            seen = None
            with streams.place() as has_place:
                while has_place() and not gone():
                    screen = station.display.wait(seen, _STREAM_CHECK)
                    if screen is not seen:
                        html = render_template("result.html", screen=(seen := screen))
                        yield f"retry: 1000\ndata: {json.dumps({'run': run, 'html': html})}\n\n"

        return Response(stream_with_context(screens()), mimetype="text/event-stream")

    return pages
