"""Translate the decisions and diagnoses of version 0.3.0 into today's records.

That version gave a lesion one decision and one diagnosis, and amended them again and again. Their
history still tells of each specimen, report, follow-up and impression. The translation depends only
on the old changes: not on the device, its time zone, or when they arrived. So rooms that upgrade
apart agree, and nothing new has to be sent.

A translated change keeps the id of the old one, so today's changes supersede it in the usual way.
Where the history can be read in two ways, the reading that leaves work on a list is taken.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from store.db.change import Change, heads, sha256
from store.db.records import (
    EXCISE,
    EXCISION,
    FOLLOW_UP,
    HISTOPATHOLOGY,
    NO_ACTION,
    RE_EXCISION,
    Capture,
    Decision,
    Diagnosis,
    FollowUp,
    Impression,
    Record,
    Report,
    Specimen,
)
from store.ids import derived_id

_FURTHEST_WEST = timedelta(hours=12)  # no local time is further behind UTC


class _Said(NamedTuple):
    """What an old change says about one of today's records."""

    change: Change
    record: Record


@dataclass
class _Excision:
    """One excision, which several old decisions may have amended."""

    specimen: Specimen
    recorded: str  # the time of the first decision
    decision: Decision  # the latest
    earlier_diagnoses: set[str]  # changes that the latest decision knew of


def translate(
    lesion: str, decisions: list[Change], diagnoses: list[Change], captures: list[list[Change]]
) -> list[Change]:
    """Return today's changes for a patient's lesion.

    Each argument is a history, earliest first; `captures` has one for each of its photographs.
    """
    decisions = [change for change in decisions if change.is_old]
    ancestors = _ancestors([*decisions, *diagnoses])
    history = _History(lesion, decisions, diagnoses, ancestors)
    said = [*history.follow_ups(), *history.specimens(), *history.impressions()]
    said += history.reports(captures)
    return [_as_change(each, ancestors[each.change.id]) for each in said]


def _ancestors(changes: list[Change]) -> dict[str, set[str]]:
    """Map each change to all that it supersedes, directly or not."""
    found: dict[str, set[str]] = {}
    for change in changes:
        parents = json.loads(change.supersedes)
        found[change.id] = {*parents}.union(*(found.get(parent, ()) for parent in parents))
    return found


def _as_change(said: _Said, ancestors: set[str]) -> Change:
    content = json.dumps(said.change.said | {"record": vars(said.record)})
    return replace(
        said.change,
        kind=said.record.table,
        subject=said.record.id,
        supersedes=json.dumps(sorted(ancestors)),
        content=content,
        content_hash=sha256(content),
    )


def _time(change: Change) -> str:
    return str(change.said["time"])


def _earliest_day(change: Change) -> str:
    """Return the earliest date that any clinic's calendar can have shown for this change."""
    return (datetime.fromisoformat(_time(change)) - _FURTHEST_WEST).date().isoformat()


class _History:
    """One lesion's old decisions and diagnoses. Call `specimens` before `reports`."""

    def __init__(
        self,
        lesion: str,
        decisions: list[Change],
        diagnoses: list[Change],
        ancestors: dict[str, set[str]],
    ) -> None:
        self._lesion, self._ancestors = lesion, ancestors
        self._decisions = [(c, c.record) for c in decisions if isinstance(c.record, Decision)]
        self._diagnoses = [(c, c.record) for c in diagnoses if isinstance(c.record, Diagnosis)]
        self._histology = [c for c, said in self._diagnoses if said.confirmed_by == HISTOPATHOLOGY]
        old_heads = heads([change for change in diagnoses if change.is_old])
        self._standing = [change for change in old_heads if change in self._histology]
        self._excisions: dict[str, _Excision] = {}  # by the specimen's id

    def follow_ups(self) -> Iterator[_Said]:
        """Yield each follow-up. A later decision, made in sight of it, cancelled it."""
        booked: dict[str, FollowUp] = {}  # by the change that booked it
        for change, decision in self._decisions:
            if decision.action == FOLLOW_UP and decision.day:
                key = derived_id("follow-up", change.id)
                booked[change.id] = FollowUp(
                    key, self._lesion, decision.decided, decision.day, carried=True
                )
                yield _Said(change, booked[change.id])
            for parent in json.loads(change.supersedes):
                if parent in booked:
                    yield _Said(change, replace(booked[parent], cancelled=True))

    def impressions(self) -> Iterator[_Said]:
        """Yield each diagnosis that nothing confirmed."""
        for change, said in self._diagnoses:
            if change.is_old and said.confirmed_by is None:
                yield _Said(
                    change, Impression(self._lesion, said.diagnosis, said.malignancy, said.subtype)
                )

    def specimens(self) -> Iterator[_Said]:
        """Yield each excision, with its corrections and its cancellation."""
        recorded_by: dict[str, _Excision] = {}  # by change
        for change, decision in self._decisions:
            parents = (recorded_by.get(parent) for parent in json.loads(change.supersedes))
            replaced = [excision for excision in parents if excision]
            if decision.action == EXCISE and decision.day:
                recorded_by[change.id] = self._record(change, decision, decision.day, replaced)
                yield _Said(change, recorded_by[change.id].specimen)
                continue
            # Version 0.3.0 showed one of several, so which of them was meant is unknown.
            if len({excision.specimen.id for excision in replaced}) == 1:
                excision = replaced[0]
                was_planned = excision.specimen.day > decision.decided
                called_off = decision.action == NO_ACTION or was_planned
                if called_off and not self._was_reported(excision, change):
                    yield _Said(change, replace(excision.specimen, cancelled=True))

    def _record(
        self, change: Change, decision: Decision, day: str, replaced: list[_Excision]
    ) -> _Excision:
        """Return the excision that a decision corrects, or else the new one that it records."""
        known = {decision.after, *self._ancestors.get(decision.after or "", ())}
        earlier = {each for each in known if each}
        for excision in replaced:
            if self._corrects(change, decision, day, excision):
                excision.specimen = replace(excision.specimen, day=day, number=decision.specimen)
                excision.decision, excision.earlier_diagnoses = decision, earlier
                return excision
        key = derived_id("specimen", change.id)
        follows_report = any(self._was_reported(each, change) for each in self._excisions.values())
        procedure = RE_EXCISION if follows_report else EXCISION
        specimen = Specimen(key, self._lesion, procedure, day, decision.specimen)
        self._excisions[key] = _Excision(specimen, _time(change), decision, earlier)
        return self._excisions[key]

    def _corrects(self, change: Change, decision: Decision, day: str, excision: _Excision) -> bool:
        """Tell whether a decision corrects this excision, and does not record another."""
        was = excision.specimen
        if self._was_reported(excision, change):
            return day == was.day and was.number in (None, decision.specimen)
        was_planned = was.day > decision.decided
        same_number = was.number is not None and was.number == decision.specimen
        return day == was.day or was_planned or same_number

    def _was_reported(self, excision: _Excision, by: Change) -> bool:
        return any(
            _time(each) <= _time(by) and self._answers(each, excision) for each in self._histology
        )

    def _answers(self, diagnosis: Change, excision: _Excision) -> bool:
        """Tell whether a diagnosis is this excision's report.

        If two rooms' diagnoses both stand, they may be rivals for an earlier specimen. So one of
        them answers an excision only if all do.
        """
        together = self._standing if diagnosis in self._standing else [diagnosis]
        return all(self._follows(each, excision) for each in together)

    def _follows(self, diagnosis: Change, excision: _Excision) -> bool:
        """Tell whether a diagnosis was surely entered after an excision, in any time zone."""
        if diagnosis.id in excision.earlier_diagnoses or _time(diagnosis) < excision.recorded:
            return False
        day = excision.specimen.day
        return day <= excision.decision.decided or day <= _earliest_day(diagnosis)

    def reports(self, captures: list[list[Change]]) -> Iterator[_Said]:
        """Yield each histopathology as the report of the last specimen before it."""
        reports: dict[str, Report] = {}  # by change
        found: list[tuple[Change, Report]] = []
        for change, said in self._diagnoses:
            parents = [reports[key] for key in json.loads(change.supersedes) if key in reports]
            specimen = self._specimen_for(change, parents)
            if said.confirmed_by == HISTOPATHOLOGY:
                if specimen == self._unrecorded_specimen:
                    yield _Said(change, Specimen(specimen, self._lesion, None, _time(change)[:10]))
                words = said.diagnosis, said.malignancy, said.source_words, said.subtype
                reports[change.id] = Report(specimen, self._lesion, *words)
                found.append((change, reports[change.id]))
            elif change.is_old:  # a weaker diagnosis, which the clinician agreed should replace it
                replaced = [report for report in parents if report.id == specimen]
                found += [(change, replace(report, withdrawn=True)) for report in replaced[:1]]
        for change, report in found:
            covers = self._covered(captures, self._displaced_at(change, report, found))
            yield _Said(change, replace(report, covers=" ".join(covers)))

    @property
    def _unrecorded_specimen(self) -> str:
        """The id of the specimen behind a report for which no excision was recorded."""
        return derived_id("specimen", self._lesion)

    def _specimen_for(self, diagnosis: Change, corrected: list[Report]) -> str:
        answered = [each for each in self._excisions.values() if self._answers(diagnosis, each)]
        if answered:
            return max(answered, key=lambda each: (each.recorded, each.specimen.id)).specimen.id
        return corrected[0].id if corrected else self._unrecorded_specimen

    def _displaced_at(
        self, change: Change, report: Report, found: list[tuple[Change, Report]]
    ) -> str | None:
        """Return the time at which another specimen's report took this one's place, if one did."""
        times = [
            _time(later)
            for later, other in found
            if other.id != report.id and change.id in self._ancestors[later.id]
        ]
        return min(times, default=None)

    def _covered(self, captures: list[list[Change]], before: str | None) -> list[str]:
        """Return the lesion's captures that were marked as covered, at this time or at last."""
        covered = []
        for history in captures:
            marks = [
                change.record
                for change in history
                if "covered" in change.said.get("fields", ["covered"])
                and (before is None or _time(change) < before)
            ]
            last = marks[-1] if marks else None
            if isinstance(last, Capture) and last.covered and last.lesion == self._lesion:
                covered.append(last.id)
        return sorted(covered)
