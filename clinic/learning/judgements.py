"""Clinicians' "similar" and "not similar", which the refit learns from."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from clinic.atlas.signatures import analyse_source
from clinic.common.audit import Clinician
from clinic.common.bulk import each_in_parallel
from clinic.common.priority import give_way
from pipeline.arrays import Array
from pipeline.describe.signature import descriptions
from pipeline.rank.fit.neighbourhood import Judgements
from store.atlas.atlas import Atlas
from store.db import change_log
from store.db.database import Store
from store.db.derived import source_of
from store.db.queries.learning import latest_judgements
from store.db.records import Capture, Judgement
from store.ids import derived_id

_MOST_CAPTURES = 500  # the latest; each costs an analysis


def judge(store: Store, capture: str, case: str, similar: bool, clinician: Clinician) -> None:
    """Record whether a case looks like a capture. A change of mind amends it."""
    with store.transaction():
        store.need(Capture, capture)
        store.need(Capture, case)
        record = Judgement(_key(capture, case, clinician), capture, case, similar)
        change_log.write(store, record, clinician.name)


def withdraw(store: Store, capture: str, case: str, clinician: Clinician) -> None:
    """Take back this clinician's word on a pair, so that the refit learns nothing from it."""
    with store.transaction():
        if record := store.get(Judgement, _key(capture, case, clinician)):
            change_log.write(store, replace(record, withdrawn=True), clinician.name)


def verdict(store: Store, capture: str, case: str, clinician: Clinician) -> bool | None:
    """Return whether this clinician called the pair similar, or None if they have not said."""
    record = store.get(Judgement, _key(capture, case, clinician))
    return bool(record.similar) if record and not record.withdrawn else None


def _key(capture: str, case: str, clinician: Clinician) -> str:
    return derived_id("judgement", capture, case, clinician.name)


def judged_pairs(
    store: Store,
    atlas: Atlas,
    scales: dict[str, float],
    candidates: Sequence[int] | Array,
    may_fit: Callable[[str], bool],
) -> Judgements:
    """Measure the judged pairs whose case is a candidate row, and whose person a fit may see."""
    rows = {atlas.cases[row].capture: row for row in candidates}
    judged: dict[str, list[tuple[int, bool]]] = {}
    for capture, person, case, similar in latest_judgements(store):
        wanted = capture in judged or len(judged) < _MOST_CAPTURES
        if wanted and case in rows and may_fit(person):
            judged.setdefault(capture, []).append((rows[case], similar))

    def measure(capture: str) -> Array:
        give_way(store)
        query = descriptions(analyse_source(atlas.model, source_of(store, capture)).signature)
        return atlas.index.distances(query, list(scales), np.array([r for r, _ in judged[capture]]))

    distances = np.hstack([np.empty((len(scales), 0)), *each_in_parallel(measure, list(judged))])
    verdicts = np.array([verdict for pairs in judged.values() for _, verdict in pairs], bool)
    return Judgements(distances / np.array(list(scales.values()))[:, None], verdicts)
