"""With "My impression first", a result stays hidden until the clinician has given theirs."""

from dataclasses import dataclass

from clinic.bedside.screen import Screen
from clinic.bedside.station import Station
from clinic.common.audit import Action, Clinician, commit
from clinic.records import captures, diagnoses
from pipeline.errors import RecordError
from store.clock import now
from store.db import change_log
from store.db.database import Store
from store.db.queries.teaching import first_impressions
from store.db.records import AccountChoice, FirstImpression, Impression
from store.ids import derived_id, name_key


@dataclass(frozen=True)
class Impressions:
    """What the clinician has said of the photograph on the screen."""

    first: FirstImpression | None  # None while the result is held back
    later: Impression | None  # the lesion's own


def _choice_id(clinician: Clinician) -> str:
    return derived_id("account", name_key(clinician.name))


def gives_impression_first(store: Store, clinician: Clinician) -> bool:
    choice = store.get(AccountChoice, _choice_id(clinician))
    return bool(choice and choice.impression_first)


def choose(store: Store, impression_first: bool, clinician: Clinician) -> None:
    """Turn it on or off for this clinician, in every room that has an account of their name."""
    with store.transaction():
        choice = AccountChoice(_choice_id(clinician), impression_first)
        change_log.write(store, choice, clinician.name)


def _first_of(store: Store, capture: str, clinician: Clinician) -> FirstImpression | None:
    said = first_impressions(store, [capture])
    return next((e for e in said if name_key(e.clinician) == name_key(clinician.name)), None)


def on_screen(store: Store, screen: Screen) -> Impressions | None:
    """Return what has been said of the screen's result, or None if nothing is to be asked."""
    clinician, capture = screen.clinician, screen.capture
    if not (clinician and capture and screen.answer and gives_impression_first(store, clinician)):
        return None
    lesion = captures.filed(store, capture).capture.lesion
    later = diagnoses.impression_of(store, lesion) if lesion else None
    return Impressions(_first_of(store, capture, clinician), later)


def holds_back(store: Store, screen: Screen) -> bool:
    """Tell whether the screen's result must stay hidden for now."""
    said = on_screen(store, screen)
    return said is not None and said.first is None


def give_first(station: Station, capture: str, diagnosis: str, clinician: Clinician) -> None:
    """Record a first impression, and show the result. A second tap cannot replace the first."""
    store, meaning = station.store, diagnoses.meaning_of(diagnosis)
    with store.transaction():
        captures.filed(store, capture)
        if not _first_of(store, capture, clinician):
            key = derived_id("first impression", capture, name_key(clinician.name))
            said = FirstImpression(key, capture, *meaning.verdict, clinician.name, now())
            commit(store, clinician, Action.IMPRESSION, capture, said)
    station.display.redraw()


def give_later(station: Station, capture: str, diagnosis: str, clinician: Clinician) -> None:
    """Record, as the lesion's impression, what the clinician thinks after seeing the cases."""
    filed = captures.filed(station.store, capture)
    if not (filed.lesion and filed.capture.lesion):
        raise RecordError("assign the photograph to a lesion first")
    diagnoses.diagnose(
        station.store, filed.capture.lesion, clinician, diagnosis=diagnosis, confirmed_by=None
    )
    station.display.redraw()
