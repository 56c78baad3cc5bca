"""Which changes travel together.

A bundle is a set of changes, fixed for good by the device that first sent them. Any device that
holds it can make it again, so a sync only compares two lists of names. A bundle's `state` says
what its holder has erased or lost of it: copies in the same state are interchangeable.
"""

import sqlite3

from pipeline.describe.signature import is_well_formed
from pipeline.network.model import signature_version
from store.db import change_log, images
from store.db.change import COLUMNS, Change, sha256
from store.db.database import Store
from store.db.derived import load_derived, save_derived
from store.ids import random_id
from store.sync.bundle_format import MALFORMED, Bundle
from store.sync.sealing import DamagedFileError

SIZE = 8 * 10**6  # bytes at which a bundle is full
_MEMBERS = "FROM bundled JOIN changes ON changes.rowid = bundled.change WHERE bundle = ?"
_LOOSE = "changes.rowid > ? AND NOT EXISTS (SELECT 1 FROM bundled WHERE change = changes.rowid)"


def has_loose_changes(store: Store) -> bool:
    """Whether any change is loose, which is to say in no bundle yet."""
    return bool(
        store.value(f"SELECT 1 FROM changes WHERE {_LOOSE}", store.setting("bundled_to") or 0)
    )


def bundle_loose_changes(store: Store) -> None:
    """Put every loose change into a new bundle, in the order of the log."""
    sql = f"""SELECT changes.rowid, coalesce(length(content), 0) + coalesce(length(images.file), 0)
        FROM changes LEFT JOIN images ON sha256 = changes.file
        WHERE {_LOOSE} ORDER BY 1 LIMIT 5000"""
    while True:
        with store.transaction():
            loose = store.rows(sql, store.setting("bundled_to") or 0)
            if not loose:
                store.set_setting("bundled_to", store.value("SELECT max(rowid) FROM changes") or 0)
                return
            size = SIZE
            for place, length in loose:
                if size >= SIZE:
                    bundle, size = random_id(), 0
                    store.run("INSERT INTO bundles (id) VALUES (?)", bundle)
                store.run("INSERT INTO bundled VALUES (?, ?)", bundle, place)
                size += length
            store.set_setting("bundled_to", loose[-1][0])


def mark_backed_up(store: Store) -> None:
    """Note that a stick now holds every change that has been bundled."""
    store.set_setting("backed_up_to", store.setting("bundled_to"))


def states(store: Store) -> dict[str, str]:
    """Return every bundle that this device has, with its state."""
    if store.value("SELECT 1 FROM bundles WHERE state IS NULL"):
        with store.transaction():
            for bundle in store.column("SELECT id FROM bundles WHERE state IS NULL"):
                sql = f"""SELECT id, content IS NULL {_MEMBERS}
                    AND (content IS NULL OR file IN lacking)"""
                state = _state(store.rows(sql, bundle))
                store.run("UPDATE bundles SET state = ? WHERE id = ?", state, bundle)
    return dict(store.rows("SELECT id, state FROM bundles"))


def state_of(bundle: Bundle) -> str:
    """Work out the state of a bundle that has been packed."""
    gaps: list[tuple[str, int]] = []
    for change in bundle.changes:
        is_erased = change.content is None
        lacks_image = change.file is not None and change.file not in bundle.images
        if is_erased or lacks_image:
            gaps.append((change.id, is_erased))
    return _state(gaps)


def _state(gaps: list[tuple[str, int]]) -> str:
    return sha256(" ".join(f"{change}:{erased:d}" for change, erased in sorted(gaps)))[:8]


def with_markers(store: Store) -> set[str]:
    """Return the bundles that tell of an erasure."""
    sql = """SELECT bundle FROM erasures JOIN changes ON changes.id = erasures.change
        JOIN bundled ON bundled.change = changes.rowid"""
    return {*store.column(sql)}


def mark_rotten(store: Store, change: str) -> None:
    """Give a damaged change's bundles a state that no copy has, so that a sync mends it."""
    holders = "SELECT bundle FROM bundled JOIN changes ON changes.rowid = change WHERE id = ?"
    with store.transaction():
        store.run(f"UPDATE bundles SET state = 'rotten' WHERE id IN ({holders})", change)


def pack(store: Store, bundle: str) -> Bundle | None:
    """Gather a bundle's content from the store. Returns None if one of its changes is damaged."""
    with store.db.atomic():  # one instant
        rows = store.rows(f"SELECT {COLUMNS}, file {_MEMBERS} ORDER BY bundled.change", bundle)
        packed = Bundle(bundle, [Change(*row[:-1]) for row in rows])
        files = (row[-1] for row in rows)
        bringing = [
            (change.subject, name)
            for change, name in zip(packed.changes, files, strict=True)
            if name
        ]
        for capture, name in bringing:
            if (file := images.intact(store, name)) is not None:
                packed.images[name] = file
            if derived := load_derived(store, capture):
                packed.derived[capture] = derived
    if lacking := {name for _, name in bringing} - {*packed.images}:
        with store.transaction():
            images.mark_lacking(store, *lacking)
    if rotten := [change for change in packed.changes if not change.is_intact]:
        mark_rotten(store, rotten[0].id)
    return None if rotten else packed


def unpack(store: Store, bundle: Bundle) -> int:
    """Take in all of a bundle or none of it. Returns how many changes were new."""
    model = store.model
    version = signature_version(model)
    try:
        with store.transaction():
            new = sum(change_log.apply(store, change) for change in bundle.changes)
            store.run("INSERT OR REPLACE INTO bundles (id) VALUES (?)", bundle.id)
            member = "INSERT OR IGNORE INTO bundled SELECT ?, rowid FROM changes WHERE id = ?"
            for change in bundle.changes:
                store.run(member, bundle.id, change.id)
                if name := change.file:
                    images.receive(store, name, bundle.images.get(name))
            for capture, derived in bundle.derived.items():
                if derived.version == version and is_well_formed(derived.signature, model):
                    save_derived(store, capture, derived)
    except (*MALFORMED, sqlite3.IntegrityError, sqlite3.ProgrammingError) as error:
        raise DamagedFileError from error
    return new
