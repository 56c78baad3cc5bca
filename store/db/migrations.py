"""Make a new store, or bring the store of an earlier release up to today's schema."""

from contextlib import closing

from sqlite_utils import Database, Migrations

from pipeline.errors import StoreError
from store.db.schema import SCHEMA
from store.sites import read_site

migrations = Migrations("lesionary")

# The steps that made a store of 0.3.0, the first release. That version refuses a store that names
# any other step.
_FIRST_RELEASE = {
    "first_schema",
    "weights_and_judgements",
    "visits_and_sync",
    "chains_and_second_excisions",
}
UNFINISHED = "upgrade_unfinished"  # a setting: the old records have yet to be carried over


def refuse_unknown_version(db: Database) -> None:
    """Raise, before anything is written, if this version cannot bring the store up to date."""
    applied = {step.name for step in migrations.applied(db)}
    known = {step.name for step in migrations.pending(Database(memory=True))}
    if applied - known - _FIRST_RELEASE:
        raise StoreError("a newer version of Lesionary wrote it")
    if applied & _FIRST_RELEASE and not applied >= _FIRST_RELEASE:
        raise StoreError("it is older than version 0.3.0: open it once with that version")


@migrations()
def specimens_and_follow_ups(db: Database) -> None:
    if db["changes"].exists():
        db.executescript(f"""
            DROP VIEW cases;
            DROP INDEX lesions_by_source_code;
            DROP INDEX decisions_by_action;
            DROP TABLE erased;
            ALTER TABLE touched RENAME COLUMN turn TO serial;
            INSERT INTO settings VALUES ('{UNFINISHED}', 1);
        """)


@migrations()
def whole_patient(db: Database) -> None:
    db.execute("DROP VIEW IF EXISTS cases")
    _add_missing_columns(db)
    db.executescript(SCHEMA)


@migrations()
def sites_in_our_words(db: Database) -> None:
    for (site,) in db.execute("SELECT DISTINCT site FROM lesions WHERE site NOT NULL").fetchall():
        if (ours := read_site(site) or site) != site:
            sql = "INSERT OR REPLACE INTO touched (lesion) SELECT root FROM lesions WHERE site = ?"
            db.execute(sql, [site])
            db.execute("UPDATE lesions SET site = ? WHERE site = ?", [ours, site])


@migrations()
def reports_and_teaching(db: Database) -> None:
    _add_missing_columns(db)
    db.executescript(SCHEMA)


def _add_missing_columns(db: Database) -> None:
    """Give each table that the store has already the columns that today's schema adds to it."""
    if not db["changes"].exists():
        return
    with closing(Database(memory=True)) as today:
        today.executescript(SCHEMA)
        for table in (each for each in today.tables if db[each.name].exists()):
            present = db[table.name].columns_dict
            for column in (each for each in table.columns if each.name not in present):
                rule = f"NOT NULL DEFAULT {column.default_value}" if column.notnull else ""
                db.execute(
                    f"ALTER TABLE {table.name} ADD COLUMN {column.name} {column.type} {rule}"
                )
