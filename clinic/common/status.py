"""What the store holds, and how it is doing. Loads none of the pipeline's libraries."""

import json
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from clinic.common.sync_trouble import sync_trouble
from pipeline.network.model import signature_version
from store.clock import now
from store.db import cases
from store.db.damage import stores_set_aside
from store.db.data_folder import STORE
from store.db.database import RESERVE, Store
from store.db.queries import usage

_BESIDE_AN_IMAGE = 45_000  # bytes: its preview, signature, records and padding
_LEAST_DAILY = 5 * 10**6  # bytes, so that an idle device still warns


@dataclass(frozen=True)
class Status:
    """What `lesionary status` prints."""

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
    last_sync: str | None
    sync_trouble: str | None  # what the syncs so far have left wrong
    last_verify: str | None
    lacking_images: int
    damaged_stores: int  # that were set aside
    store_bytes: int
    free_bytes: int
    days_of_disk: int  # at the last month's pace


def last(store: Store, what: str) -> dict[str, Any]:
    """Return how the last "refit", "sync" or "verify" ended. It is empty if none has run."""
    outcome: dict[str, Any] = json.loads(store.setting(f"last_{what}") or "{}")
    return outcome


def remember(store: Store, what: str, outcome: dict[str, Any]) -> None:
    """Keep how a refit, sync or verify ended, for `last`. Call it inside a transaction."""
    store.set_setting(f"last_{what}", json.dumps({"time": now(), **outcome}))


def days_of_disk(store: Store) -> int:
    """Return the days until the disk is full, at the pace of all devices in the last month."""
    today = datetime.now(UTC)
    captures, first = usage.presses_since(store, today - timedelta(30))
    days = max(7, (today - first).days) if first else 30
    capture_size = usage.recent_image_size(store) + _BESIDE_AN_IMAGE
    daily = max(captures / days * capture_size, _LEAST_DAILY)
    return max(0, int((store.free_bytes() - RESERVE) / daily))


def status(store: Store) -> Status:
    store.enlarge_page_cache()
    fields, diagnoses, collections, lesions = cases.count_by(
        store, "whole_field", "diagnosis", "collection", "lesion"
    )
    counts = usage.count_records(store)
    refit, check = last(store, "refit"), last(store, "verify")
    trouble = sync_trouble(store)
    return Status(
        data=str(store.folder),
        simulated=store.simulated,
        cases=sum(fields.values()),
        lesions=len(lesions),
        captures=counts.captures,
        unassigned_captures=counts.unassigned_captures,
        patients=counts.patients,
        diagnoses=dict(diagnoses.most_common()),
        collections={name: n for name, n in collections.most_common() if name},
        whole_field_cases=sum(n for whole, n in fields.items() if whole),
        signature_version=signature_version(store.model),
        signatures_to_compute=fields.get(None, 0),
        last_refit=f"{refit['time']}: {refit['reason']}" if refit else None,
        last_sync=last(store, "sync").get("time"),
        sync_trouble=trouble.failure or trouble.shortfall or trouble.headline,
        last_verify=f"{check['time']}: {len(check['problems'])} problems" if check else None,
        lacking_images=counts.lacking_images,
        damaged_stores=len(stores_set_aside(store.folder)),
        store_bytes=(store.folder / STORE).stat().st_size,
        free_bytes=shutil.disk_usage(store.folder).free,
        days_of_disk=days_of_disk(store),
    )
