"""After an erasure, leave no copy of what was erased in the file, its WAL or the cache.

`secure_delete` zeroes freed cells and pages, but not the copies that SQLite leaves in a page when
it shuffles rows. So the small tables that hold people's words and dates are written anew. Pictures
are padded instead. The log shuffles nothing while it is only appended to or shrunk in place, so it
is written anew only after a change has been given its content back.
"""

from pipeline.errors import StoreError
from store.db.data_folder import discard_cache
from store.db.database import Store

LOG_SHUFFLED = "log_shuffled"  # a setting
_TABLES = (
    *("patients", "lesions", "captures", "diagnoses", "impressions", "notes", "decisions"),
    *("specimens", "reports", "closures", "follow_ups", "carried", "events"),
    *("accessions", "checklists", "first_impressions", "teaching_notes", "quiz_answers"),
)


def scrub(store: Store) -> None:
    """Remove the stray copies, unless nothing has been erased since this last finished."""
    if (loss := store.setting("last_loss")) == store.setting("scrubbed"):
        return
    discard_cache(store.folder)
    with store.transaction():
        for table in _TABLES:
            _write_anew(store, table)
        if store.run("DELETE FROM settings WHERE name = ?", LOG_SHUFFLED):
            _write_anew(store, "changes")
    with store.lock():
        if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StoreError("another program is reading the store, so erasing will finish later")
    with store.transaction():
        store.set_setting("scrubbed", loss)


def _write_anew(store: Store, table: str) -> None:
    """Empty a table and fill it again. Each row keeps its rowid, which bundles refer to."""
    columns = ", ".join(store.column("SELECT name FROM pragma_table_info(?)", table))
    store.run(f"CREATE TABLE scrubbed AS SELECT rowid AS place, * FROM {table} ORDER BY 1")
    store.run(f"DELETE FROM {table}")
    store.run(f"INSERT INTO {table} (rowid, {columns}) SELECT * FROM scrubbed ORDER BY rowid")
    store.run("DROP TABLE scrubbed")
