"""The clinic's letterhead, and the name of this room. Both travel to the other rooms."""

from dataclasses import dataclass

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from pipeline.errors import RecordError
from store.db.database import Store
from store.db.records import Letterhead, Record, Room
from store.ids import derived_id

_ID = derived_id("letterhead")


@dataclass(frozen=True)
class Names:
    """What the clinic and this room are called."""

    letterhead: Letterhead
    room: str | None
    device: str


def letterhead(store: Store) -> Letterhead:
    """Return the letterhead, whose fields are None until someone fills them in."""
    return store.get(Letterhead, _ID) or Letterhead(_ID)


def names(store: Store) -> Names:
    room = store.get(Room, store.device)
    return Names(letterhead(store), room.name if room else None, store.device)


def save(
    store: Store, name: str, address: str, contact: str, room: str, clinician: Clinician
) -> None:
    """Save what has changed. So a room that only names itself leaves the letterhead alone."""
    lines = (name, 64), (address, 120), (contact, 120)  # DICOM allows an institution no more
    new = Letterhead(_ID, *(form_values.line(*each) or None for each in lines))
    room = form_values.line(room, 24)
    with store.transaction():
        was = names(store)
        if was.room and not room:
            raise RecordError("a room can be given another name, but cannot lose its name")
        changed: list[Record] = [new] if new != was.letterhead else []
        if room and room != was.room:
            changed.append(Room(store.device, room))
        if changed:
            commit(store, clinician, Action.LETTERHEAD, None, *changed)
