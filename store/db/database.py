"""The one SQLite file: opening it, reading from any thread, and writing one at a time."""

import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from sqlite_utils import Database

from pipeline.errors import DamagedStoreError, NotFoundError, StoreError
from pipeline.network.model import SHIPPED_MODEL, Model, load_model
from store import full_disk
from store.db.data_folder import BIRTH_MARK, STORE, locked
from store.db.migrations import migrations, refuse_unknown_version
from store.db.records import Record
from store.ids import random_id

SHIPPED, CLASSICAL = "shipped", "classical"  # the model setting, unless it is a folder
RESERVE = 200 * 10**6  # bytes that no image may take, so that records can still be written
# Foreign keys stay off: a record may arrive before the one that it names, or outlive its erasure.
_PRAGMAS = (
    "synchronous=FULL",
    "secure_delete=ON",
    "temp_store=MEMORY",
    "journal_size_limit=67108864",
)


def is_damage(error: BaseException) -> bool:
    """Return whether an error is SQLite's report of a corrupt file."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Store:
    """An open data folder. Any thread may use it, and each gets a connection of its own."""

    def __init__(
        self,
        folder: Path,
        *,
        simulated: bool | None = False,
        trial: Callable[["Store"], None] | None = None,
    ) -> None:
        """Open or create the store in a data folder.

        A store is for real or for simulated lesions from its first case, and is refused to callers
        that expect the other. Those that only read pass None, and take either. `trial` sees the
        migrated store before anything is committed; if it raises, the store stays as it was.
        """
        self.folder = folder
        self._local = threading.local()
        self._connections: dict[threading.Thread, sqlite3.Connection] = {}
        self._watcher: sqlite3.Connection | None = None
        self._watching = threading.Lock()
        file = folder / STORE
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            full_disk.make_room(folder)
            if (folder / BIRTH_MARK).exists() and not (file.exists() and file.stat().st_size):
                raise DamagedStoreError(f"{STORE} is missing or empty")
            if not file.exists():  # closing an open one would drop SQLite's locks
                file.touch(mode=0o600)
            self._prepare(simulated, trial)
        except BaseException as error:
            self.close()
            if is_damage(error) or isinstance(error, DamagedStoreError):
                way = "'lesionary verify --set-aside' makes room for a restore"
                raise DamagedStoreError(
                    f"the store in {folder} is damaged ({error}); {way}"
                ) from error
            if isinstance(error, OSError | sqlite3.Error):
                raise full_disk.explained(folder, error) from error
            if isinstance(error, StoreError):
                raise StoreError(f"cannot use the data folder {folder}: {error}") from error
            raise

    def _prepare(self, simulated: bool | None, trial: Callable[["Store"], None] | None) -> None:
        from store.db.change_log import finish_upgrade  # not at the top, as it imports this module

        with self.lock():
            refuse_unknown_version(self.db)
            self.db.enable_wal()
            with self.db.atomic():
                migrations.apply(self.db)
                for name, value in ("device", random_id()), ("simulated", simulated):
                    if value is not None and self.setting(name) is None:
                        self.set_setting(name, value)
                self.device: str = self.setting("device")
                self.simulated = bool(self.setting("simulated"))
                if simulated not in (None, self.simulated):
                    held = "simulated" if self.simulated else "real"
                    raise StoreError(f"it is for {held} lesions, and the two kinds never mix")
                finish_upgrade(self)
                if trial:
                    trial(self)
            (self.folder / BIRTH_MARK).touch()

    @property
    def db(self) -> Database:
        """This thread's connection."""
        if not hasattr(self._local, "db"):
            for thread in [each for each in list(self._connections) if not each.is_alive()]:
                if ended := self._connections.pop(thread, None):
                    ended.close()
            connection = self._connect()
            self._connections[threading.current_thread()] = connection
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
            self._local.db = Database(connection, execute_plugins=False)
        db: Database = self._local.db
        return db

    @property
    def model(self) -> Model | None:
        """The model that the signatures are to come from, if any. It can change at any time."""
        choice = self.setting("model") or SHIPPED
        return (
            None
            if choice == CLASSICAL
            else load_model(SHIPPED_MODEL if choice == SHIPPED else Path(choice))
        )

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the only writer among threads and processes. A thread may take the lock again."""
        # Before 3.51.3, SQLite can corrupt a WAL that two connections write and checkpoint at once.
        if getattr(self._local, "is_writer", False):
            yield
            return
        with locked(self.folder, "write"):
            self._local.is_writer = True
            try:
                yield
            finally:
                self._local.is_writer = False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all or nothing, alone among threads and processes.

        The writes are on disk once the block is left. A transaction inside another is a part of
        it: an error undoes only that part, and nothing is on disk until the outer one ends.
        """
        try:
            full_disk.make_room(self.folder)
            with self.lock(), self.db.atomic():
                yield
        except (OSError, sqlite3.OperationalError) as error:
            raise full_disk.explained(self.folder, error) from error

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let this thread's reads see the store as it was at one instant. It may not write."""
        connection = self.db.conn
        if connection.in_transaction:
            yield
            return
        connection.execute("BEGIN")
        try:
            yield
        finally:
            connection.rollback()

    def commit_mark(self) -> int:
        """Return a number that changes whenever any thread or process commits a write."""
        # The pragma does not count a connection's own writes, so this one never makes any.
        with self._watching:
            if self._watcher is None:
                self._watcher = self._connect()
            mark: int = self._watcher.execute("PRAGMA data_version").fetchone()[0]
        return mark

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.db.conn.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.conn.execute(sql, parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first value that a query gives, or None."""
        row = self.db.conn.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def run(self, sql: str, *parameters: object) -> int:
        """Write, inside a transaction. Returns how many rows changed."""
        connection = self.db.conn
        if not connection.in_transaction:
            raise RuntimeError("a write must be inside Store.transaction()")
        return connection.execute(sql, parameters).rowcount

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.folder / STORE, timeout=30, check_same_thread=False)

    def select[R: Record](self, kind: type[R], where: str, *parameters: object) -> list[R]:
        columns = ", ".join(kind.columns())
        sql = f"SELECT {columns} FROM {kind.table} WHERE {where}"
        return [kind(*row) for row in self.rows(sql, *parameters)]

    def get[R: Record](self, kind: type[R], record_id: str | None) -> R | None:
        return next(iter(self.select(kind, "id = ?", record_id)), None)

    def need[R: Record](self, kind: type[R], record_id: str | None) -> R:
        """Return a record, or raise NotFoundError."""
        if (record := self.get(kind, record_id)) is None:
            raise NotFoundError
        return record

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM settings WHERE name = ?", name)

    def set_setting(self, name: str, value: str | int) -> None:
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)

    def enlarge_page_cache(self) -> None:
        """Give this thread a larger cache, for work that goes all over the indexes."""
        self.value("PRAGMA cache_size = -32000")  # kilobytes

    def free_bytes(self) -> int:
        """Return the room left: on the disk, and in pages that the file will use again."""
        pages: int = self.value("PRAGMA freelist_count") * self.value("PRAGMA page_size")
        return shutil.disk_usage(self.folder).free + pages

    def close(self) -> None:
        with self._watching:
            if self._watcher:
                self._watcher.close()
        while self._connections:
            self._connections.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
