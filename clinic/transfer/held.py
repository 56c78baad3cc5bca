"""Changes that a sync holds back, told in words so that an administrator can judge them."""

from collections.abc import Iterable
from dataclasses import dataclass

from pipeline.text import Text
from store.db.change import Change, sha256
from store.db.database import Store
from store.sync.effects import Detail, Effect, Value, Verb, Whose, effects_of

_VERBS = {Verb.ERASE: Text("Erase"), Verb.AMEND: Text("Change"), Verb.ADD: Text("Add")}
# In the order in which they are listed. A table that is not here goes by its own name.
_RECORDS = {
    "patients": Text("patient"),
    "reports": Text("report"),
    "diagnoses": Text("diagnosis"),
    "specimens": Text("specimen"),
    "follow_ups": Text("follow-up"),
    "closures": Text("decision on further treatment"),
    "fulfilments": Text("follow-up done"),
    "impressions": Text("impression"),
    "decisions": Text("decision"),
    "lesions": Text("lesion"),
    "captures": Text("photograph"),
    "notes": Text("note"),
    "checklists": Text("findings"),
    "first_impressions": Text("first impression"),
    "accessions": Text("accession number"),
    "teaching_notes": Text("teaching note"),
    "letterheads": Text("letterhead"),
    "rooms": Text("name of a room"),
    "account_choices": Text("a clinician's own choice"),
    "quiz_answers": Text("answer in the quiz"),
    "consents": Text("consent"),
    "borders": Text("drawn border"),
    "pins": Text("pin on an overview"),
    "erasures": Text("records that this device does not have"),
    "reprieves": Text("exception to an erasure"),
    "adoptions": Text("search weights"),
    "judgements": Text("judgement of likeness"),
    "showings": Text("list of cases shown"),
    "events": Text("line of the audit trail"),
}
# The fields that people enter. Any other goes by its own name.
_FIELDS = {
    "code": Text("code"),
    "initials": Text("initials"),
    "birth_year": Text("year of birth"),
    "birth_date": Text("date of birth"),
    "family_name": Text("family name"),
    "given_name": Text("given name"),
    "sex": Text("sex"),
    "phototype": Text("phototype"),
    "alias_of": Text("merged into"),
    "given": Text("consent"),
    "patient": Text("patient"),
    "lesion": Text("lesion"),
    "site": Text("site"),
    "procedure": Text("procedure"),
    "day": Text("day"),
    "number": Text("number"),
    "due": Text("due on"),
    "diagnosis": Text("diagnosis"),
    "malignancy": Text("malignancy"),
    "confirmed_by": Text("confirmed by"),
    "source_words": Text("as written"),
    "subtype": Text("subtype"),
    "invasion": Text("invasion"),
    "breslow_mm": Text("Breslow, mm"),
    "ulcerated": Text("ulcerated"),
    "margins": Text("margins"),
    "text": Text("text"),
    "reason": Text("reason"),
    "cancelled": Text("cancelled"),
    "withdrawn": Text("withdrawn"),
    "discarded": Text("discarded"),
}
_LONGEST = 200  # characters of a value that are shown


@dataclass(frozen=True)
class Line:
    """One thing that the held changes would do, to one record or to several alike."""

    verb: Text
    record: str
    count: int
    patient: str | None
    lesion: int | None
    details: list[tuple[str, str | None, str | None]]  # a field, its value now, and its new value
    is_loss: bool  # it would erase or replace something


@dataclass(frozen=True)
class Review:
    """What the held changes on one stick would do, gravest first."""

    code: str  # names exactly these changes, so that a verdict cannot apply to others
    lines: list[Line]


@dataclass(frozen=True)
class Verdict:
    """An administrator's answer to the review that has this code."""

    code: str
    accept: bool


def code_of(changes: Iterable[Change]) -> str:
    """Return a digest that differs for any other set of changes."""
    parts = {f"{change.hash}:{change.content is None}" for change in changes}
    return sha256(" ".join(sorted(parts)))[:20]


def review(store: Store, changes: list[Change]) -> Review:
    """Describe what the changes would do. Nothing is applied."""
    effects = effects_of(store, changes)
    lines = [_line(effect, effects[effect]) for effect in sorted(effects, key=_gravity)]
    return Review(code_of(changes), lines)


def _gravity(effect: Effect) -> tuple[Verb, int, str, str]:
    place = list(_RECORDS).index(effect.table) if effect.table in _RECORDS else 0
    return effect.verb, place, effect.whose.patient or "", repr(effect)


def _line(effect: Effect, count: int) -> Line:
    return Line(
        _VERBS[effect.verb],
        _RECORDS.get(effect.table, effect.table),
        count,
        effect.whose.patient,
        effect.whose.lesion,
        [_detail(each) for each in effect.details],
        is_loss=effect.verb != Verb.ADD,
    )


def _detail(detail: Detail) -> tuple[str, str | None, str | None]:
    name = _FIELDS.get(detail.field, detail.field.replace("_", " "))
    return name, _value(detail.before), _value(detail.after)


def _value(value: Value) -> str | None:
    if isinstance(value, bool):
        return Text("yes") if value else Text("no")
    if isinstance(value, Whose):
        return " · ".join(str(part) for part in (value.patient, value.lesion) if part) or "?"
    if value and len(value) > _LONGEST:
        return f"{value[:_LONGEST]}…"
    return value
