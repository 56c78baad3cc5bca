"""Figures about what the clinic waits for: reports, and patients who should come back."""

from datetime import date, datetime
from statistics import median

from clinic.figures.figure import Figure, Unit, grouped, share, size
from pipeline.text import Text
from store.clock import today
from store.db.queries.figures import Booked, Operation, Said

_WAITS = {
    "to_7": Text("Up to 7 days"),
    "to_14": Text("8 to 14 days"),
    "to_21": Text("15 to 21 days"),
    "longer": Text("Over 21 days"),
    "awaited": Text("Still awaited"),
}
_GRACE_DAYS = 30
_FOLLOW_UPS = {
    "on_time": Text("Kept in time"),
    "late": Text("Kept over 30 days late"),
    "missed": Text("Not kept yet"),
    "cancelled": Text("Cancelled or moved"),
}


def first_entry(versions: list[Said]) -> Said | None:
    """Return a report as it was first entered. One that was withdrawn was another specimen's."""
    first = None
    for each in versions:
        first = None if each.withdrawn else first or each
    return first


def _days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


def days_to_histology(operations: list[Operation], reports: dict[str, list[Said]]) -> Figure:
    waits, members = [], []
    for each in (each for each in operations if each.day <= today()):
        entered = first_entry(reports.get(each.id, []))
        if not each.is_reported:
            members.append(("awaited", each.lesion))
        elif entered and each.procedure and not entered.is_imported:
            day = datetime.fromisoformat(entered.time).astimezone().date().isoformat()
            waits.append(wait := max(0, _days_between(each.day, day)))
            band = next((f"to_{limit}" for limit in (7, 14, 21) if wait <= limit), "longer")
            members.append((band, each.lesion))
    return Figure(
        Text("Days to histology"),
        median(waits) if waits else None,
        Unit.DAYS,
        len(waits),
        Text("The median of %(total)s", total=len(waits)),
        Text(
            "For each specimen, from its day to the day on which its report was first entered."
            " Imported reports, and specimens that are still awaited, are not in the median."
        ),
        grouped(_WAITS, members),
    )


def follow_ups_kept(booked: list[Booked]) -> Figure:
    def state(each: Booked) -> str:
        if each.done_on:
            return "late" if _days_between(each.day, each.done_on) > _GRACE_DAYS else "on_time"
        return "cancelled" if each.cancelled else "missed"

    day = today()
    groups = grouped(_FOLLOW_UPS, ((state(each), each.lesion) for each in booked if each.day < day))
    kept, due = size(groups, "on_time", "late"), size(groups, "on_time", "late", "missed")
    method = Text(
        "Of the follow-ups that fell due in the period and before today, for the clinician"
        " who booked them. Cancelled and moved ones are not in the share."
    )
    return share(Text("Follow-ups kept"), method, groups, kept, due)
