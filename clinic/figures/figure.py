"""What a figure is, and which facts it is counted from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from pipeline.text import Text
from store.ids import name_key


class Fact(Protocol):
    """Something that one clinician did on one day."""

    @property
    def day(self) -> str: ...
    @property
    def clinician(self) -> str | None: ...


@dataclass(frozen=True)
class Scope:
    """A period, with both of its ends, and one clinician or all of them."""

    first: str | None = None  # an ISO date, as is the next
    last: str | None = None
    clinician: str | None = None

    def in_period[F: Fact](self, facts: Iterable[F]) -> list[F]:
        first, last = self.first or "", self.last or "9999"
        return [each for each in facts if first <= each.day <= last]

    def is_by(self, clinician: str | None) -> bool:
        return not self.clinician or name_key(clinician or "") == name_key(self.clinician)

    def among[F: Fact](self, facts: Iterable[F]) -> list[F]:
        """Return the facts of this period that are this clinician's."""
        found = self.in_period(facts)
        return [each for each in found if self.is_by(each.clinician)] if self.clinician else found


class Unit(StrEnum):
    """What a figure's value is."""

    COUNT = "count"
    RATIO = "ratio"
    SHARE = "share"
    DAYS = "days"
    MM = "mm"


@dataclass(frozen=True)
class Group:
    """One bar of a figure. A lesion is in it twice if two of its specimens or follow-ups are."""

    label: Text
    lesions: list[str]


@dataclass(frozen=True)
class Figure:
    """One number, with how it is counted, from how many, and from which lesions."""

    title: Text
    value: float | None  # None if there is nothing to count it from
    unit: Unit
    out_of: int
    basis: Text  # the counts behind the value, in words
    method: Text
    groups: dict[str, Group]


def grouped(labels: Mapping[str, Text], members: Iterable[tuple[str, str]]) -> dict[str, Group]:
    """Sort pairs of a group's name and a lesion into groups, keeping the empty ones."""
    groups = {name: Group(label, []) for name, label in labels.items()}
    for name, lesion in members:
        groups[name].lesions.append(lesion)
    return groups


def size(groups: Mapping[str, Group], *names: str) -> int:
    """Count the members of some groups together."""
    return sum(len(groups[name].lesions) for name in names)


def share(title: Text, method: Text, groups: dict[str, Group], count: int, total: int) -> Figure:
    """Return a figure whose value is `count` out of `total`."""
    basis = Text("%(count)s of %(total)s", count=count, total=total)
    return Figure(title, count / total if total else None, Unit.SHARE, total, basis, method, groups)
