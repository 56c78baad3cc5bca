"""The one SQLite file: opening it, reading from any thread, and writing one at a time."""

import fcntl
import hashlib
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlite_utils import Database

from pipeline.errors import StoreError
from pipeline.model import SHIPPED_MODEL, Model, load_model
from store.migrations import migrations
from store.records import Record, random_id

FILE_NAME = "lesionary.sqlite"
SHIPPED, CLASSICAL = "shipped", "classical"  # the model setting, unless it is a folder

R = TypeVar("R", bound=Record)


class Store:
    def __init__(self, folder: Path, *, simulated: bool | None = False) -> None:
        """Open or create the store in a data folder.

        A store is for real or for simulated lesions from its first case, and is refused to callers
        that expect the other. Those that only read pass None, and take either.
        """
        self.folder = folder
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not (folder / FILE_NAME).exists():  # closing an open one would drop SQLite's locks
                (folder / FILE_NAME).touch(mode=0o600)
            self._prepare(simulated)
        except (OSError, sqlite3.Error, StoreError) as error:
            self.close()
            cause = error.strerror if isinstance(error, OSError) else error
            raise StoreError(f"cannot use the data folder {folder}: {cause}") from error

    def _prepare(self, simulated: bool | None) -> None:
        with self._lock():
            known = {step.name for step in migrations.pending(Database(memory=True))}
            if any(step.name not in known for step in migrations.applied(self.db)):
                raise StoreError("a newer version of Lesionary wrote it")
            self.db.enable_wal()
            migrations.apply(self.db)
            with self.db.atomic():
                for name, value in ("device", random_id()), ("simulated", simulated):
                    if value is not None and self.setting(name) is None:
                        self.set_setting(name, value)
        self.device: str = self.setting("device")
        self.simulated = bool(self.setting("simulated"))
        if simulated not in (None, self.simulated):
            held = "simulated" if self.simulated else "real"
            raise StoreError(f"it is for {held} lesions, and the two kinds never mix")

    @property
    def db(self) -> Database:
        """This thread's connection."""
        if not hasattr(self._local, "db"):
            connection = sqlite3.connect(self.folder / FILE_NAME, 30, check_same_thread=False)
            self._connections.append(connection)
            for pragma in ("synchronous=FULL", "foreign_keys=ON", "temp_store=MEMORY"):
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
    def _lock(self) -> Iterator[None]:
        # Before 3.51.3, SQLite can corrupt a WAL that two connections write and checkpoint at once.
        with (self.folder / "write.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all or nothing, alone among threads and processes. Once left, it is on disk."""
        try:
            with self._lock(), self.db.atomic():
                yield
        except (OSError, sqlite3.OperationalError) as error:
            raise StoreError(f"cannot write to the data folder {self.folder}: {error}") from error

    def value(self, sql: str, *parameters: object) -> Any:
        """The first value that a query gives, or None."""
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def get(self, kind: type[R], record_id: str) -> R | None:
        columns = ", ".join(field.name for field in fields(kind))
        sql = f"SELECT {columns} FROM {kind.table} WHERE id = ?"
        row = self.db.execute(sql, [record_id]).fetchone()
        return kind(*row) if row else None

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM settings WHERE name = ?", name)

    def set_setting(self, name: str, value: str | int) -> None:
        self.db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, value])

    def add_image(self, file: bytes) -> str:
        """Keep a file, unaltered and once. Returns its SHA-256."""
        sha256 = hashlib.sha256(file).hexdigest()
        self.db.execute("INSERT OR IGNORE INTO images VALUES (?, ?)", [sha256, file])
        return sha256

    def image(self, sha256: str) -> bytes:
        file: bytes = self.value("SELECT file FROM images WHERE sha256 = ?", sha256)
        return file

    def close(self) -> None:
        while self._connections:
            self._connections.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
