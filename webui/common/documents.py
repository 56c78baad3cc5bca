"""Handing over a PDF: on a stick, or as a download where the page is no kiosk."""

from flask import Response
from flask.typing import ResponseReturnValue

from clinic.transfer.exports import export_pdf
from webui.common.tasks import start_on_stick


def download(pdf: bytes) -> Response:
    return Response(pdf, mimetype="application/pdf", headers={"Content-Disposition": "attachment"})


def save_on_stick(name: str, pdf: bytes) -> ResponseReturnValue:
    """Write it on the stick that the request names, and go to the page that follows that."""
    return start_on_stick("export", lambda mount, _: export_pdf(mount, name, pdf))
