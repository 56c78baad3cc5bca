"""The work lists: what is waiting for a clinician."""

from dataclasses import dataclass

from clinic.records import erasure, lesions, patients
from clinic.records.lesions import overdue_before
from store.clock import today
from store.db.database import Store
from store.db.queries import lesions as lesion_queries
from store.db.queries import work
from store.db.queries.work import Item
from store.db.records import Lesion

NAMES = work.NAMES
PAGE = 12  # rows, each with a picture to load
COUNTED = 99


@dataclass(frozen=True)
class Row:
    """An item with what identifies it to a person. A field is None where it does not apply."""

    item: Item
    code: str | None = None  # the patient's, or an imported lesion's own name
    label: str | None = None
    lesion: Lesion | None = None  # with its place
    picture: str | None = None  # a capture
    overdue: bool = False
    patient: str | None = None  # the id of the one whom `code` names


def items(store: Store, name: str, page: int = 0) -> list[Item]:
    """Return one page of a list, most pressing first."""
    return work.items(store, name, today(), PAGE, page * PAGE)


def rows(store: Store, name: str, page: int = 0) -> list[Row]:
    """Return one page of a list, ready to be shown."""
    return [row_of(store, item) for item in items(store, name, page)]


def row_of(store: Store, item: Item) -> Row:
    """Return an item with what identifies it."""
    if item.lesion:
        lesion = lesions.placed_root(store, item.lesion)
        patient = patients.root(store, lesion.patient)
        last = lesion_queries.last_capture(store, lesion.id)
        label = lesion_queries.labels(store, patient.id)[lesion.id]
        late_before = {"specimen": overdue_before(), "follow-up": today()}.get(item.kind, "")
        overdue = (item.day or "") < late_before
        picture = last.id if last else None
        return Row(item, patient.code, label, lesion, picture, overdue, patient.id)
    if item.kind == "capture":
        return Row(item, picture=item.id)
    if item.kind == "patient":
        return Row(item, patients.root(store, item.id).code, patient=item.id)
    if item.kind == "imported":
        return Row(item, store.need(Lesion, item.id).source_id)
    if item.kind == "reprieve":
        asked = erasure.question(store, item.id)
        if asked.patient:
            return Row(item, asked.patient.code, picture=asked.picture, patient=asked.patient.id)
        return Row(item, picture=asked.picture)
    return Row(item)


def count(store: Store, name: str) -> int:
    """Count a list's items, but only as far as one past `COUNTED`, which keeps every page quick."""
    return work.count(store, name, today(), COUNTED + 1)


def count_overdue(store: Store) -> int:
    """Count the specimens whose report is overdue."""
    return work.count_awaited_since(store, overdue_before())
