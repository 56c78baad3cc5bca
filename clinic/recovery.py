"""The recovery code: it pairs devices, restores the key and resets the administrator."""

import os
import secrets
from pathlib import Path

from clinic.accounts import make_administrator
from clinic.audit import Action, Clinician, commit, log
from pipeline.errors import AccountError
from store import keys
from store.database import Store
from store.durable import flush_folder
from store.keys import new_code, read_code
from store.stick import FOLDER

__all__ = [
    "adopt",
    "check_not_replaced",
    "has_key",
    "new_code",
    "new_key_file",
    "read_code",
    "recover",
    "use_key_file",
]


def has_key(store: Store) -> bool:
    return bool(keys.keyring(store))


def adopt(store: Store, code: str, by: Clinician, *, old: bool = False) -> bool:
    """Returns whether it replaced another key, which is kept for reading old sticks."""
    if not old:
        check_not_replaced(store, code)
    with store.transaction():
        before = keys.keyring(store)[:1]
        keys.adopt(store, code, old=old)
        if differs := before != keys.keyring(store)[:1]:
            commit(store, by, Action.KEY_SET)
    return differs and bool(before)


def check_not_replaced(store: Store, code: str) -> None:
    """A key that was replaced never returns, as a thief may hold it."""
    if keys.key_of(store, code) in keys.keyring(store)[1:]:
        raise AccountError("that code has been replaced: enter the newer one, or make another")


def recover(store: Store, code: str, name: str, pin: str) -> None:
    offered = keys.key_of(store, code).secret
    if not any(secrets.compare_digest(offered, key.secret) for key in keys.keyring(store)[:1]):
        raise AccountError("that is not this clinic's current recovery code")
    by = Clinician(" ".join(name.split()))
    make_administrator(store, name, pin, by)
    log(store, by, Action.RECOVERED)


def new_key_file(store: Store, path: Path, by: Clinician) -> bool:
    """Write a new code where only its owner can read it, and adopt it."""
    if any(path.parent.glob(f"{FOLDER}/*/?")) or (path.parent / "Lesionary starter").exists():
        raise AccountError(f"{path.parent} is a sync stick, and no stick may hold the key")
    try:
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            if os.fstat(file.fileno()).st_mode & 0o177:
                path.unlink()
                raise AccountError(f"{path.parent} cannot keep a file private: is it a stick?")
            file.write(f"{(code := new_code())}\n")
            file.flush()
            os.fsync(file.fileno())
    except FileExistsError:
        raise AccountError(f"{path} exists, and may be the only copy of a key") from None
    flush_folder(path.parent)
    return adopt(store, code, by)


def use_key_file(store: Store, path: Path, by: Clinician, *, old: bool = False) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return adopt(store, file.read(1000), by, old=old)
