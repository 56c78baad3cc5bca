"""All of the clinic's figures for one period, for one clinician or for all."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from clinic.common import form_values
from clinic.common.audit import NOBODY
from clinic.figures import excisions, self_audit, waiting
from clinic.figures.agreement import agreement
from clinic.figures.figure import Figure, Group, Scope, Unit
from pipeline.errors import NotFoundError, RecordError
from pipeline.text import Text
from store.db.database import Store
from store.db.queries import figures as queries
from store.db.queries.figures import Operation, Photographed
from store.db.records import Report
from store.ids import name_key

_MOST_MONTHS = 24  # a longer period is plotted by year


@dataclass(frozen=True)
class Figures:
    """The figures by their names, and what was done in each month or year."""

    scope: Scope
    own: dict[str, Figure]
    audit: dict[str, Figure]  # the device's, of itself
    over_time: dict[str, tuple[int, int]]  # lesions photographed and excised, by 2027-01 or 2027

    def figure(self, name: str) -> Figure:
        if not (found := (self.own | self.audit).get(name)):
            raise NotFoundError
        return found


def typed_scope(first: str, last: str, clinician: str) -> Scope:
    """Return the scope that a form or a command gives. An empty text sets no limit."""
    start, end = (form_values.day(each).isoformat() if each else None for each in (first, last))
    if start and end and start > end:
        raise RecordError("the period ends before it begins")
    return Scope(start, end, form_values.line(clinician, 200) or None)


@dataclass(frozen=True)
class Choices:
    """What the figures can be kept to."""

    clinicians: list[str]  # each once, however the rooms have capitalised their names
    years: list[str]  # latest first


def choices(store: Store) -> Choices:
    return Choices(clinicians(store), queries.years(store))


def clinicians(store: Store) -> list[str]:
    names = {name_key(name): name for name in sorted(queries.clinicians(store) - {NOBODY.name})}
    return [names[key] for key in sorted(names)]


def figures(store: Store, scope: Scope) -> Figures:
    """Count every figure, from the store as it is at one instant."""
    with store.snapshot():
        operations = queries.operations(store, with_clinicians=bool(scope.clinician))
        booked = queries.follow_ups(store, with_clinicians=bool(scope.clinician))
        photographs, histology = queries.photographs(store), queries.histology(store)
        reports = queries.versions(store, Report.table, [each.id for each in operations])
        firsts = excisions.first_operations(operations)
        taken, excised = scope.among(photographs), scope.among(firsts)
        known = excisions.known(excised, histology)
        # An impression is its own clinician's, whoever excised the lesion.
        anybodys = excisions.known(scope.in_period(firsts), histology)
        last, first = agreement(store, scope, anybodys, operations, reports)
        own = {
            "photographed": _photographed(taken, firsts),
            "excised": excisions.excised(excised, histology),
            "number_needed_to_excise": excisions.number_needed_to_excise(known),
            "in_situ": excisions.in_situ(known),
            "breslow": excisions.breslow(known),
            "days_to_histology": waiting.days_to_histology(scope.among(operations), reports),
            "follow_ups_kept": waiting.follow_ups_kept(scope.among(booked)),
            "impression_agreed": last,
            "first_impression_agreed": first,
        }
        return Figures(scope, own, self_audit.audit(store, scope), _over_time(taken, excised))


def _photographed(taken: list[Photographed], excised: list[Operation]) -> Figure:
    lesions = set[str]().union(*(each.lesions for each in taken))
    gone = {each.lesion for each in excised}
    return Figure(
        Text("Lesions photographed"),
        len(lesions),
        Unit.COUNT,
        len(lesions),
        Text("Photographs: %(count)s", count=sum(len(each.lesions) for each in taken)),
        Text(
            "Each lesion counts once if it was photographed in the period, for the clinician who"
            " took the photograph. Discarded and unassigned photographs do not count."
        ),
        {
            "excised": Group(Text("Excised at any time"), list(lesions & gone)),
            "not_excised": Group(Text("Not excised"), list(lesions - gone)),
        },
    )


def _over_time(taken: list[Photographed], excised: list[Operation]) -> dict[str, tuple[int, int]]:
    """Count the lesions of each month or, if the months are many, of each year."""
    days = {each.day for each in taken} | {each.day for each in excised}
    if not days:
        return {}
    first, last = (int(day[:4]) * 12 + int(day[5:7]) - 1 for day in (min(days), max(days)))
    length = 7 if last - first < _MOST_MONTHS else 4
    names = dict.fromkeys(f"{n // 12}-{n % 12 + 1:02}"[:length] for n in range(first, last + 1))
    photographed, removed = defaultdict[str, set[str]](set), Counter[str]()
    for each in taken:
        photographed[each.day[:length]].update(each.lesions)
    removed.update(each.day[:length] for each in excised)
    return {name: (len(photographed[name]), removed[name]) for name in names}
