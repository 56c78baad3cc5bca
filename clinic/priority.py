"""A press comes first: bulk work, in any process, stands still while one is answered."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from store.database import Store

_FILE = "urgent.lock"


@contextmanager
def urgent(store: Store) -> Iterator[None]:
    with (store.folder / _FILE).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


def give_way(store: Store) -> None:
    """Wait until nothing urgent is under way. Never call it inside a transaction."""
    with (store.folder / _FILE).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
