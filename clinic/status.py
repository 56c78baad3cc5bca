"""What the store holds, and how it is doing. Loads none of the pipeline's libraries."""

import json
import shutil
from dataclasses import dataclass

from pipeline.model import signature_version
from store import cases
from store.database import FILE_NAME, Store


@dataclass(frozen=True)
class Status:
    data: str
    simulated: bool
    cases: int
    lesions: int  # that have a case
    captures: int
    unassigned_captures: int
    patients: int
    diagnoses: dict[str | None, int]  # cases of each
    collections: dict[str | None, int]  # likewise, of imported cases
    whole_field_cases: int
    signature_version: str
    signatures_to_compute: int
    last_refit: str | None  # when, and how it ended
    store_bytes: int
    free_bytes: int


def status(store: Store) -> Status:
    fields = cases.count_by(store, "whole_field")
    refit = json.loads(store.setting("last_refit") or "null")
    return Status(
        data=str(store.folder),
        simulated=store.simulated,
        cases=sum(fields.values()),
        lesions=store.value("SELECT count(DISTINCT lesion) FROM cases"),
        captures=store.db.table("captures").count,
        unassigned_captures=store.db.table("captures").count_where("lesion IS NULL"),
        patients=store.db.table("patients").count_where("alias_of IS NULL"),
        diagnoses=cases.count_by(store, "diagnosis"),
        collections={name: n for name, n in cases.count_by(store, "collection").items() if name},
        whole_field_cases=sum(n for whole, n in fields.items() if whole),
        signature_version=signature_version(store.model),
        signatures_to_compute=fields.get(None, 0),
        last_refit=refit and f"{refit['time']}: {refit['reason']}",
        store_bytes=(store.folder / FILE_NAME).stat().st_size,
        free_bytes=shutil.disk_usage(store.folder).free,
    )
