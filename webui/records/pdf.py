"""A lesion's record as a PDF, for the notes or a referral. It shows no neighbours and no tally.

Specimens, reports and open follow-ups are always printed. Notes fill what is left of the page.
"""

import io
from collections.abc import Iterator

from clinic.atlas.inspection import inspect_capture
from clinic.records import diagnoses, notes, patients
from clinic.records.lesions import Chart
from clinic.reports import findings
from pipeline.text import Text
from webui.common import words
from webui.common.context import pictures, use
from webui.common.language import day, moment, number, translate
from webui.records import wording
from webui.records.sheet import LEFT, Sheet

_EARLIER = 4  # photographs


def lesion_pdf(chart: Chart) -> bytes:
    pdf = Sheet()
    pdf.add_page()
    title = Text("Patient %(code)s, lesion %(number)s", code=chart.patient.code, number=chart.label)
    pdf.paragraph(title, 15, "B", height=8)
    site = wording.place(chart.lesion) if chart.lesion.site else ""
    pdf.paragraph(" · ".join(filter(None, [wording.person(chart.patient), site])))
    _photographs(pdf, chart)
    for name, text in (*_measures(chart), *_state(chart), *_work(chart)):
        pdf.fact(name, text)
    _notes(pdf, chart)
    return bytes(pdf.output())


def _photographs(pdf: Sheet, chart: Chart) -> None:
    if not (lead := chart.lead):
        return
    earlier = [each for each in chart.captures if each != lead]
    earlier = earlier[:1] + earlier[1:][1 - _EARLIER :]
    rows = [
        (88, 66, [(lead, "original"), (lead, "border")]),
        (42, 32, [(each, "screen") for each in earlier]),
    ]
    pdf.set_font("sans", "", 8)
    for width, height, shown in (row for row in rows if row[2]):
        top = pdf.get_y() + 3
        for place, (capture, kind) in enumerate(shown):
            left, jpeg = LEFT + place * (width + 4), pictures().jpeg(capture.id, kind)
            pdf.image(io.BytesIO(jpeg), left, top, width, height, keep_aspect_ratio=True)
            caption = Text("Border") if kind == "border" else moment(capture.taken_at or "")
            pdf.text(left, top + height + 4, translate(caption))
        pdf.set_y(top + height + 7)


def _measures(chart: Chart) -> Iterator[tuple[str, str]]:
    if not (lead := chart.lead):
        return
    if lead.light_mode:
        mode = translate(words.LIGHT_MODES[lead.light_mode])
        yield Text("Light"), f"{mode}, {number(lead.magnification or 0)}×"
    found = use(inspect_capture, pictures(), lead).measures
    if found and found.diameter_mm and found.area_mm2:
        yield Text("Size"), f"{number(found.diameter_mm)} mm, {number(found.area_mm2)} mm²"
    elif found:
        yield Text("Size"), Text("the scale is not calibrated")


def _state(chart: Chart) -> Iterator[tuple[str, str]]:
    for record in use(patients.listed, chart.patient.id).parts:
        if record != chart.patient:
            name = f"{record.code} {wording.person(record)}"
            yield Text("Patient"), Text("Merged with the record %(name)s", name=name.strip())
        if background := wording.background(record):
            yield Text("Patient"), background
    for part in chart.parts if len(chart.parts) > 1 else []:
        yield Text("Merged"), f"{wording.lesion(chart.labels[part.id])}, {wording.place(part)}"
    if chart.disputed:
        yield Text("Diagnosis"), Text("Diagnoses in conflict")
        for rival in use(diagnoses.rivals, chart.lesion.id):
            yield "", wording.in_full(rival.diagnosis)
    elif chart.diagnosis:
        yield Text("Diagnosis"), wording.in_full(chart.diagnosis)
    for ticked in use(findings.standing, chart.lesion.id)[-1:]:
        yield Text("Findings"), f"{day(ticked.day)}: {wording.findings(ticked)}"
    if chart.impression:
        yield Text("Impression"), wording.in_full(chart.impression)
    if chart.untreated:
        yield Text("To do"), wording.LISTS["treatment"]


def _work(chart: Chart) -> Iterator[tuple[str, str]]:
    for specimen in chart.specimens.values():
        yield Text("Specimen"), wording.specimen_and_report(chart, specimen)
    for booking in chart.open_bookings:
        yield Text("Follow-up"), f"{day(booking.follow_up.due)}: {wording.booking_state(booking)}"


def _notes(pdf: Sheet, chart: Chart) -> None:
    standing = use(notes.standing, chart)
    for printed, note in enumerate(standing):
        text = f"{note.text} ({note.clinician})"
        if not pdf.has_room_for(text):
            left = Text("Older notes on the device: %(count)s", count=len(standing) - printed)
            pdf.paragraph(left, style="B")
            return
        pdf.fact(day(note.time), text)
