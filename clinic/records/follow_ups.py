"""Follow-ups: each is open until a usable photograph fulfils it, or a person cancels it."""

from dataclasses import replace
from datetime import date, timedelta

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from clinic.records import lesions
from pipeline.clean.field import WORKING_SIDE, find_view
from pipeline.codec import decode
from pipeline.errors import RecordError, UnreadableImageError
from pipeline.names import Fault
from pipeline.quality import find_faults
from store.clock import today
from store.db.database import Store
from store.db.queries import lesions as queries
from store.db.records import EARLY_DAYS, Capture, FollowUp, Fulfilment, Specimen
from store.ids import derived_id, random_id
from store.sites import NOT_COVERED

_FURTHEST_AHEAD = timedelta(5 * 366)  # a later day is a slip of the finger


def book(store: Store, part: str, due: str, clinician: Clinician) -> FollowUp:
    """Book a follow-up. Any other that the lesion has stays open."""
    with store.transaction():
        follow_up = _new(store, part, due)
        commit(store, clinician, Action.FOLLOW_UP, follow_up.lesion, follow_up)
    return follow_up


def move(store: Store, follow_up: str, due: str, clinician: Clinician) -> FollowUp:
    """Cancel a follow-up, and book another day in its place.

    If two rooms move it to different days, both are then open, so the earlier comes due first.
    """
    with store.transaction():
        was = store.need(FollowUp, follow_up)
        if form_values.day(due).isoformat() == was.due:
            return was
        new = _new(store, was.lesion, due)
        commit(store, clinician, Action.FOLLOW_UP, was.lesion, replace(was, cancelled=True), new)
    return new


def _new(store: Store, part: str, due: str) -> FollowUp:
    lesion = lesions.named_part(store, part).id
    ahead = form_values.day(due) - date.fromisoformat(today())
    if ahead <= timedelta(0):
        raise RecordError("a follow-up must be on a later day")
    if ahead > _FURTHEST_AHEAD:
        raise RecordError("that day is more than five years from now: check the year")
    new = FollowUp(random_id(), lesion, today(), form_values.day(due).isoformat())
    bookings = lesions.bookings(store, lesions.root(store, lesion).id)
    still_open = (booking.follow_up for booking in bookings if booking.is_open)
    if any(each.lesion == lesion and each.due == new.due for each in still_open):
        raise RecordError("a follow-up is booked for that day already")
    return new


def set_cancelled(store: Store, follow_up: str, cancelled: bool, clinician: Clinician) -> None:
    """Cancel a follow-up, or open a cancelled one again."""
    with store.transaction():
        was = store.need(FollowUp, follow_up)
        if was.cancelled != cancelled:
            action = Action.FOLLOW_UP_CANCELLED if cancelled else Action.FOLLOW_UP
            commit(store, clinician, action, was.lesion, replace(was, cancelled=cancelled))


def first_day(follow_up: FollowUp) -> str:
    """Return the first day on which a photograph fulfils a follow-up by itself.

    That is 30 days before it is due, but no earlier than half way from the day of booking.
    """
    booked, due = map(date.fromisoformat, (follow_up.booked, follow_up.due))
    return (due - timedelta(min(EARLY_DAYS, (due - booked).days // 2))).isoformat()


def fulfilled_by(store: Store, capture: Capture, file: bytes) -> list[Fulfilment]:
    """Return a record for each follow-up that a newly filed photograph fulfils.

    A retake on the same day counts too, so that discarding the first attempt undoes nothing.
    """
    if not (capture.lesion and capture.day):
        return []
    lesion = lesions.placed_root(store, capture.lesion)
    waiting = []
    for booking in lesions.bookings(store, lesion.id):
        earlier = store.get(Capture, booking.fulfilled_by)
        is_retake = earlier is not None and earlier.day == capture.day
        if (booking.is_open or is_retake) and capture.day >= first_day(booking.follow_up):
            waiting.append(booking.follow_up)
    if not waiting:
        return []
    specimens = queries.records(store, Specimen, lesion.id)
    is_scar = any(not each.cancelled and each.day <= capture.day for each in specimens)
    if not is_usable(file, needs_lesion=not is_scar and lesion.site not in NOT_COVERED):
        return []
    return [_fulfilment(follow_up, capture.id) for follow_up in waiting]


def is_usable(file: bytes, *, needs_lesion: bool) -> bool:
    """Tell whether a photograph is sharp and well lit. A scar or a nail need show no lesion."""
    try:
        view = find_view(decode(file, min_side=WORKING_SIDE).image)
    except UnreadableImageError:
        return False
    faults = find_faults(view.image, view.field, lesion_in_view=None if needs_lesion else True)
    return {*faults} <= {Fault.GLARE}


def candidates(store: Store, follow_up: FollowUp) -> list[Capture]:
    """Return the lesion's photographs from after the day of booking, which a person may accept."""
    photographs = lesions.chart(store, follow_up.lesion).captures
    return [capture for capture in photographs if capture.local_day > follow_up.booked]


def accept(store: Store, follow_up: str, capture: str, clinician: Clinician) -> None:
    """Fulfil a follow-up with a photograph that a person accepts, though the device did not."""
    with store.transaction():
        record = store.need(FollowUp, follow_up)
        if capture not in (each.id for each in candidates(store, record)):
            raise RecordError("choose a photograph of this lesion from after the booking")
        commit(store, clinician, Action.FOLLOW_UP_DONE, record.lesion, _fulfilment(record, capture))


def _fulfilment(follow_up: FollowUp, capture: str) -> Fulfilment:
    key = derived_id("fulfilment", follow_up.id, capture)
    return Fulfilment(key, follow_up.lesion, follow_up.id, capture)
