"""A record's entries in words, the same on the screen and in the PDF. Templates call it `say`."""

from typing import Any

from clinic.common.body_map import LEFT, RIGHT, figure_and_side
from clinic.records.lesions import Booking, Chart
from clinic.records.reports import SCAR, chosen_word
from pipeline.text import Text
from webui.common import words
from webui.common.discretion import Telling
from webui.common.language import day, number, translate

LISTS = {
    "histology": Text("Awaiting histology"),
    "treatment": Text("Needs further treatment"),
    "due": Text("Follow-ups due"),
    "unassigned": Text("Unassigned"),
    "stable": Text("Followed for a year"),
    "conflicts": Text("Conflicts"),
    "discarded": Text("Discarded"),
}
REPORTED = {**words.DIAGNOSES, SCAR: Telling("Scar, no tumour left")}
PROCEDURES = {
    "biopsy": Text("Biopsy"),
    "excision": Text("Excision"),
    "re-excision": Text("Re-excision"),
}
INVASIONS = {"in situ": Text("In situ"), "invasive": Text("Invasive")}
ULCERATION = {"present": Text("Present"), "absent": Text("Absent")}
MARGINS = {"clear": Text("Clear"), "involved": Text("Involved")}
CRITERIA = {
    "network": Text("Atypical pigment network"),
    "veil": Text("Blue-whitish veil"),
    "vessels": Text("Atypical vascular pattern"),
    "streaks": Text("Irregular streaks"),
    "blotches": Text("Irregular blotches"),
    "dots": Text("Irregular dots or globules"),
    "regression": Text("Regression structures"),
}
SEXES = {"female": Text("Female"), "male": Text("Male"), "other": Text("Another")}
PHOTOTYPES = dict(enumerate(["I", "II", "III", "IV", "V", "VI"], 1))
_OWN_HISTORY = {True: Text("has had a melanoma"), False: Text("no earlier melanoma")}
_FAMILY_HISTORY = {True: Text("melanoma in the family"), False: Text("no melanoma in the family")}
SHEETS = {
    "body": Text("Body"),
    "sides": Text("Sides"),
    "head": Text("Head"),
    "hands": Text("Hands"),
    "feet": Text("Feet"),
}
_SIDES: dict[str | None, str] = {LEFT: Text("(left)"), RIGHT: Text("(right)")}
_CLOSER_SITES: dict[tuple[str | None, str], str] = {  # by the body map's figure, and the site
    ("scalp", "head/neck"): Text("Scalp"),
    ("palm", "palms/soles"): Text("Palm"),
    ("sole", "palms/soles"): Text("Sole"),
    ("back of hand", "upper extremity"): Text("Back of hand"),
    ("top of foot", "lower extremity"): Text("Top of foot"),
    ("back of hand", "nail"): Text("Fingernail"),
    ("top of foot", "nail"): Text("Toenail"),
}
_MARGINS_FOUND = {"clear": Text("margins clear"), "involved": Text("margins involved")}
_ULCERATION_FOUND = {True: Text("ulcerated"), False: Text("not ulcerated")}
_BOOKINGS = {
    "open": Text("open"),
    "overdue": Text("overdue"),
    "done": Text("done"),
    "cancelled": Text("cancelled"),
}


def _joined(*pieces: str | None, by: str = ", ") -> str:
    return by.join(translate(piece) for piece in pieces if piece)


def diagnosis(record: Any) -> str:
    """Name a report, diagnosis or impression, with how it was confirmed."""
    name = REPORTED[chosen_word(record)]
    is_unusual = record.malignancy == "uncertain" or name == REPORTED["other"]
    named = _joined(name, words.MALIGNANCIES[record.malignancy] if is_unusual else None)
    way = words.CONFIRMATIONS[record.confirmed_by] if record.confirmed_by else Text("impression")
    return f"{named} ({translate(way)})"


def details(record: Any) -> str:
    """Give what a report or diagnosis says beyond its name."""
    if record.table != "reports":
        return record.subtype or ""
    depth = record.breslow_mm and number(record.breslow_mm, "0.0#")
    fields = _joined(
        record.subtype,
        record.invasion and translate(INVASIONS[record.invasion]).lower(),
        depth and Text("Breslow %(depth)s mm", depth=depth),
        _ULCERATION_FOUND.get(record.ulcerated),
        _MARGINS_FOUND.get(record.margins),
    )
    return _joined(fields, record.text, by=". ")


def in_full(record: Any) -> str:
    return _joined(diagnosis(record), details(record), by=". ")


def findings(checklist: Any) -> str:
    """Name the criteria that are ticked."""
    ticked = _joined(*(CRITERIA[each] for each in checklist.ticked.split()))
    return ticked.lower() or translate(Text("none of the seven criteria"))


def specimen(record: Any) -> str:
    """Name a specimen by its procedure, day and number."""
    if not record.procedure:
        return _joined(Text("Specimen not recorded"), record.number, by=" · ")
    return _joined(PROCEDURES[record.procedure], day(record.day), record.number, by=" · ")


def specimen_state(chart: Chart, record: Any) -> str:
    if record.id in chart.reports:
        return translate(Text("reported"))
    if record in chart.overdue:
        return translate(Text("histology overdue"))
    return translate(_BOOKINGS["cancelled"] if record.cancelled else Text("awaiting histology"))


def specimen_and_report(chart: Chart, record: Any) -> str:
    """Name a specimen, with its whole report or with why it has none."""
    report = chart.reports.get(record.id)
    return f"{specimen(record)}: {in_full(report) if report else specimen_state(chart, record)}"


def follow_up(record: Any) -> str:
    return translate(Text("Follow-up due %(day)s", day=day(record.due)))


def booking_state(booking: Booking) -> str:
    return translate(_BOOKINGS[booking.state])


def lesion(label: str) -> str:
    return translate(Text("Lesion %(number)s", number=label))


def place(lesion: Any) -> str:
    """Name a lesion's site, as closely as its point on the body map allows."""
    return spot(lesion.site, lesion.map_x, lesion.map_y)


def spot(site: str | None, x: float | None, y: float | None) -> str:
    if not site:
        return translate(Text("No place yet"))
    figure, side = figure_and_side(x, y)
    name = _CLOSER_SITES.get((figure, site)) or words.SITE_NAMES.get(site, site)
    return _joined(name, _SIDES.get(side), by=" ")


def person(patient: Any) -> str:
    """Give a patient's initials and year of birth, where they are known."""
    return " ".join(str(each) for each in (patient.initials, patient.birth_year) if each)


def name(patient: Any) -> str:
    """Give a patient's name, if one was entered."""
    return _joined(patient.family_name, patient.given_name)


def identity(patient: Any) -> str:
    """Give all that tells a reader who a patient is."""
    born = day(patient.birth_date) or patient.birth_year
    return _joined(
        name(patient) or patient.initials,
        born and Text("Born %(day)s", day=born),
        SEXES.get(patient.sex),
        Text("Code %(code)s", code=patient.code),
        by=" · ",
    )


def background(patient: Any, *, discreet: bool = False) -> str:
    """Give a patient's risk factors. While `discreet`, leave out all that may name a diagnosis."""
    phototype = PHOTOTYPES.get(patient.phototype)
    plain = SEXES.get(patient.sex), phototype and Text("phototype %(type)s", type=phototype)
    if discreet:
        return _joined(*plain)
    histories = _OWN_HISTORY.get(patient.own_history), _FAMILY_HISTORY.get(patient.family_history)
    return _joined(_joined(*plain, *histories), patient.note, by=". ")
