"""A file of the atlas's arrays beside the store, so that a start need not read every case.

The file is disposable. It is used only with the store, history and layout that it came from.
"""

import json
import os
import shutil
import zlib
from collections.abc import Mapping

import numpy as np

from pipeline.arrays import Array
from pipeline.rank.index import Index
from store.atlas.array_file import map_arrays, write_arrays
from store.db.cases import Case, revision
from store.db.data_folder import CACHE, discard_cache
from store.db.database import RESERVE, Store
from store.ids import random_id

# Raise it when an array of `Atlas` changes its meaning. A change to the index's arrays, to the
# fields of `Case` or to the view of the cases is noticed without it.
_FORMAT = 3


def load(store: Store) -> dict[str, Array] | None:
    """Return the cached arrays, or None if there are none that hold for this store and code."""
    arrays = map_arrays(store.folder / CACHE)
    if not arrays or not {"origin", "change", "sample", "layout"} <= arrays.keys():
        return None
    if arrays["origin"][0] != _origin(store, int(arrays["change"][0])):
        return None
    return arrays if arrays["layout"][0] == _layout(arrays["sample"].tobytes()) else None


def save(
    store: Store, arrays: Mapping[str, Array], era: tuple[str, str | None], sample: bytes
) -> None:
    """Keep the arrays if there is room, unless something was erased since they were read.

    `sample` is any one of their signatures. A later start lays it out again, to see whether its
    own code would make the same arrays.
    """
    draft = store.folder / f"{CACHE}.{random_id()}"
    size = sum(array.nbytes for array in arrays.values())
    if shutil.disk_usage(store.folder).free < RESERVE + 2 * size:
        return
    try:
        with store.lock():  # a later erasure finds the draft, and deletes it
            if revision(store).era != era:
                return
            discard_cache(store.folder)
            change = store.value("SELECT max(rowid) FROM changes")
            marks = {"change": np.array([change]), "origin": np.array([_origin(store, change)])}
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600)
        marks |= {"sample": np.frombuffer(sample, np.uint8), "layout": np.array([_layout(sample)])}
        with os.fdopen(descriptor, "wb") as file:
            write_arrays(file, {**arrays, **marks})
        draft.rename(store.folder / CACHE)  # unflushed: its checksum tells of a power cut
    except OSError:
        draft.unlink(missing_ok=True)


def _origin(store: Store, change: int) -> str:
    """Name the store's past up to one place in its log, and what a case is.

    A change's id is random, so a store that has the same id in that place has the same past.
    """
    view = store.value("SELECT sql FROM sqlite_schema WHERE name = 'cases'")
    past = store.device, store.value("SELECT id FROM changes WHERE rowid = ?", change)
    return json.dumps([_FORMAT, Case._fields, view, past, revision(store).era])


def _layout(sample: bytes) -> str:
    """Describe the arrays that the running code makes of one signature."""
    tables = Index([sample]).to_arrays()
    return json.dumps(
        {
            name: [table.dtype.str, table.shape, zlib.crc32(table.tobytes())]
            for name, table in tables.items()
        }
    )
