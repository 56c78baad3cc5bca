"""Finding a patient, their record, and merging or parting two records."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from clinic.common.audit import trail
from clinic.records import patients, views
from clinic.skin_check.views import survey_view
from webui.common.context import go, station, use, who
from webui.common.forms import page_number, typed
from webui.common.guards import admin

pages = Blueprint("patients", __name__, url_prefix="/patients")


@pages.get("")
def find() -> str:
    """Search for a patient. With `capture` or `merging`, the page chooses a patient for that."""
    text = request.args.get("code", "")[:32]
    found = use(patients.find, text)
    station().session.saw_listed(each.patient.id for each in found.listed)
    return render_template(
        "records/patients.html", found=found.listed, count=found.count, code=patients.as_code(text)
    )


@pages.post("")
def add() -> ResponseReturnValue:
    patient = use(patients.save, None, typed("code"), "", "", who())
    if capture := typed("capture"):
        return go("captures.file", capture=capture, patient=patient.id)
    station().open_patient(patient.id)
    return go("bedside.page")


@pages.get("/<patient>")
def page(patient: str) -> str:
    """Show all the lesions in the order `by`, or else the body map or the overviews."""
    by = request.args.get("by", "")
    view = use(survey_view, station().look_at_patient(patient), by)
    return render_template("records/patient.html", by=by, **vars(view))


@pages.get("/<patient>/details")
def details(patient: str) -> str:
    view = use(views.details_view, station().look_at_patient(patient))
    return render_template("records/patient_details.html", **vars(view))


@pages.post("/<patient>/details")
def save_details(patient: str) -> ResponseReturnValue:
    background = patients.Background(
        sex=typed("sex"),
        phototype=typed("phototype"),
        own_history=typed("own_history"),
        family_history=typed("family_history"),
        note=typed("note"),
    )
    details = typed("code"), typed("initials"), typed("birth_year")
    use(patients.save, patient, *details, who(), background)
    return go(".page", patient=patient)


@pages.post("/<patient>/consent")
def consent(patient: str) -> ResponseReturnValue:
    use(patients.set_consent, patient, bool(typed("given")), who())
    return go(".details", patient=patient)


@pages.get("/<patient>/merge")
def merge(patient: str) -> str:
    """Show side by side the two records that would become one."""
    into = station().glance_at_patient(request.args.get("into"))
    pair = use(views.merging_view, station().glance_at_patient(patient).id, into.id)
    return render_template("records/merging.html", pair=pair)


@pages.post("/<patient>/merge")
def save_merge(patient: str) -> ResponseReturnValue:
    use(patients.merge, patient, typed("into"), who())
    return go(".page", patient=patient)


@pages.get("/<patient>/part")
def part(patient: str) -> str:
    shown = station().look_at_patient(patient)
    view = use(views.parting_view, patient)
    return render_template("records/part.html", patient=shown, **vars(view))


@pages.post("/<patient>/part")
def save_parting(patient: str) -> ResponseReturnValue:
    use(patients.unmerge, patient, who(), request.form.getlist("taking"))
    return go(".page", patient=patient)


@pages.get("/<patient>/audit")
@admin
def audit(patient: str) -> str:
    about = use(patients.everything_of, patient)
    return render_template(
        "common/audit.html",
        patient=station().look_at_patient(patient),
        entries=use(trail, about, page_number()),
    )
