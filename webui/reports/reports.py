"""The visit report and the pathology request, with the names that they print."""

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from clinic.common.audit import Action, log, log_each
from clinic.reports import identity, letterhead, requests, visits
from clinic.reports.visits import Visit
from webui.common.context import go, pictures, station, use, who
from webui.common.documents import download, save_on_stick
from webui.common.forms import typed
from webui.common.guards import admin

pages = Blueprint("reports", __name__)


@pages.app_template_global()
def clinic_name() -> str | None:
    return use(letterhead.letterhead).name


def _day() -> str:
    return request.args.get("day", "")


@pages.get("/patients/<patient>/visit")
def visit_page(patient: str) -> str:
    view = use(visits.visits_view, station().look_at_patient(patient), _day())
    return render_template("reports/visit.html", **vars(view))


def _visit(patient: str) -> Visit:
    return use(visits.visit, pictures(), station().look_at_patient(patient), _day())


def _visit_pdf(visit: Visit) -> bytes:
    from webui.reports.visit_pdf import visit_pdf  # fpdf is slow to load

    file = visit_pdf(visit, use(letterhead.letterhead))
    use(log, who(), Action.VISIT_REPORT, visit.patient.id)
    return file


@pages.get("/patients/<patient>/visit.pdf")
def download_visit(patient: str) -> Response:
    return download(_visit_pdf(_visit(patient)))


@pages.post("/patients/<patient>/visit")
def save_visit(patient: str) -> ResponseReturnValue:
    visit = _visit(patient)
    return save_on_stick(f"{visit.patient.code} - {visit.day}", _visit_pdf(visit))


@pages.get("/patients/<patient>/accession")
def accession_form(patient: str) -> ResponseReturnValue:
    view = use(visits.visits_view, station().look_at_patient(patient), _day())
    if not view.day:
        return go(".visit_page", patient=patient)
    return render_template("reports/accession.html", **vars(view))


@pages.post("/patients/<patient>/accession")
def save_accession(patient: str) -> ResponseReturnValue:
    use(identity.set_accession_number, patient, _day(), typed("number"), who())
    return go(".visit_page", patient=patient, day=_day())


@pages.get("/patients/<patient>/identity")
def identity_form(patient: str) -> str:
    record = use(identity.named_record, station().look_at_patient(patient).id)
    return render_template("reports/identity.html", record=record)


@pages.post("/patients/<patient>/identity")
def save_identity(patient: str) -> ResponseReturnValue:
    use(identity.save, patient, typed("family_name"), typed("given_name"), typed("born"), who())
    if _day():
        return go(".visit_page", patient=patient, day=_day())
    return go("patients.details", patient=patient)


@pages.get("/request")
def request_page() -> str:
    view = use(requests.requests_view, _day())
    station().session.saw_listed(row.patient for row in view.rows if row.patient)
    return render_template("reports/request.html", **vars(view))


def _request_pdf() -> bytes:
    from webui.reports.request_pdf import request_pdf  # fpdf is slow to load

    found = use(requests.requests, pictures(), _day())
    file = request_pdf(found, use(letterhead.letterhead))
    use(log_each, who(), Action.REQUEST, [each.patient.id for each in found])
    return file


@pages.get("/request.pdf")
def download_request() -> Response:
    return download(_request_pdf())


@pages.post("/request")
def save_request() -> ResponseReturnValue:
    return save_on_stick(f"Pathology request {_day()}", _request_pdf())


@pages.route("/device/clinic", methods=["GET", "POST"])
@admin
def clinic() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("reports/clinic.html", **vars(use(letterhead.names)))
    use(letterhead.save, typed("name"), typed("address"), typed("contact"), typed("room"), who())
    return go("settings.page")
