"""Signatures and judgements for researchers.

As in a shared collection, the clinic's own patients are there only if they have consented, and
under names that tell nothing without the store.
"""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from clinic.atlas.analysis_cache import Pictures
from clinic.atlas.signatures import load_atlas
from clinic.common.audit import Action, Clinician, log_each
from clinic.common.bulk import Progress, each_in_parallel, no_progress
from clinic.records import patients
from clinic.transfer.exports import alias, exporting
from pipeline.arrays import Array
from pipeline.describe.signature import fixed_descriptions
from pipeline.errors import EmptyAtlasError, RecordError
from pipeline.network.model import signature_version
from store.db.cases import Case
from store.db.database import Store
from store.db.queries.learning import Origin, latest_judgements, origin_of
from store.formats import tables

_FACTS = ("diagnosis", "malignancy", "confirmed_by", "site", "collection", "credit", "licence")


def export_signatures(
    store: Store, parent: Path, clinician: Clinician, progress: Progress = no_progress
) -> tuple[Path, int, int]:
    """Write `signatures.npz` into a new folder.

    Return the folder, how many cases it holds, and how many were left out for want of consent.
    """
    atlas, consents = load_atlas(store, progress), cache(partial(patients.consents, store))
    if not atlas.size:
        raise EmptyAtlasError
    rows = atlas.rows_where(lambda case: case.patient is None or consents(case.patient))
    if not len(rows):
        raise RecordError("no patient with a confirmed case has consented to sharing")
    cases = [atlas.cases[row] for row in rows]
    log_each(store, clinician, Action.SHARED, {case.patient for case in cases if case.patient})
    columns = _columns(cases) | {
        "trained_on": np.array([atlas.was_trained_on(*case.identities) for case in cases])
    }
    with exporting(parent, "Lesionary signatures") as folder:
        _save(store, folder, [atlas.index.signature(row) for row in rows], columns)
    return folder, len(rows), atlas.size - len(rows)


def _columns(cases: Sequence[Case]) -> dict[str, Array]:
    columns: dict[str, Sequence[object]] = {
        "id": [alias(case.capture) for case in cases],
        "image": ["" if case.patient else case.name or "" for case in cases],
        "lesion": [alias(case.lesion) for case in cases],
        "person": [alias(case.person) for case in cases],
        "fold": [-1 if case.fold is None else case.fold for case in cases],
        "whole_field": [bool(case.whole_field) for case in cases],
        **{name: [getattr(case, name) or "" for case in cases] for name in _FACTS},
    }
    return {name: np.array(column) for name, column in columns.items()}


def export_judgements(
    store: Store, parent: Path, clinician: Clinician, progress: Progress = no_progress
) -> tuple[Path, int, int]:
    """Write `judgements.csv` into a new folder, beside the signatures of the photographs judged.

    Return the folder, how many judgements it holds, and how many were left out for want of consent.
    """
    origin = cache(partial(origin_of, store))
    pairs = latest_judgements(store)
    shared = [p for p in pairs if all(_may_share(store, origin(c)) for c in (p.capture, p.case))]
    if not shared:
        raise RecordError("no case has been judged for a patient who has consented to sharing")
    captures = sorted({each for pair in shared for each in (pair.capture, pair.case)}, key=alias)
    signatures = each_in_parallel(Pictures(store).signature, captures, progress)
    owners = (origin(capture).patient for capture in captures)
    log_each(store, clinician, Action.SHARED, {patient for patient in owners if patient})
    records: list[dict[str, object]] = [
        {
            "capture": alias(pair.capture),
            "person": alias(pair.person),
            "case": alias(pair.case),
            "case_image": origin(pair.case).public_name,
            "similar": int(pair.similar),
        }
        for pair in shared
    ]
    records.sort(key=str)  # the order of judging would tell of dates
    with exporting(parent, "Lesionary judgements") as folder:
        tables.write(folder / "judgements.csv", records)
        _save(store, folder, signatures, {"id": np.array([*map(alias, captures)])})
    return folder, len(shared), len(pairs) - len(shared)


def _may_share(store: Store, origin: Origin) -> bool:
    return patients.consents(store, origin.patient) if origin.patient else origin.in_collection


def _save(store: Store, folder: Path, signatures: list[bytes], columns: dict[str, Array]) -> None:
    """Write the signatures end to end, and beside them each description of a fixed length."""
    rows: dict[str, Array] = {}
    for number, signature in enumerate(signatures):
        for name, values in fixed_descriptions(signature).items():
            if name not in rows:
                rows[name] = np.empty((len(signatures), len(values)), values.dtype)
            rows[name][number] = values
    np.savez(
        folder / "signatures.npz",
        allow_pickle=False,
        version=np.array(signature_version(store.model)),
        data=np.frombuffer(b"".join(signatures), np.uint8),
        edges=np.cumsum([0, *map(len, signatures)]),
        **columns,
        **{name: x[:, 0] if x.shape[1] == 1 else x for name, x in rows.items()},
    )
