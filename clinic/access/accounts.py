"""Who is acting, and their PINs. Accounts belong to one device and never travel."""

import re
import threading
import time
from dataclasses import replace

from nacl import pwhash
from nacl.exceptions import InvalidkeyError

from clinic.common import form_values
from clinic.common.audit import NOBODY, Action, Clinician, commit, log_or_keep
from pipeline.errors import AccountError, StoreError
from store.db.database import Store
from store.db.queries import accounts as stored
from store.db.queries.accounts import Account
from store.ids import name_key

_FREE_TRIES = 3
_FIRST_WAIT, _LONGEST_WAIT = 5, 900  # seconds


def accounts(store: Store) -> list[Clinician]:
    """List the clinicians who can sign in here, by name."""
    return [Clinician(each.name, each.admin) for each in stored.all_accounts(store)]


def clinician_named(store: Store, name: str) -> Clinician | None:
    account = stored.account(store, _key(name))
    return Clinician(account.name, account.admin) if account else None


def add_account(
    store: Store, name: str, pin: str | None, clinician: Clinician, *, admin: bool
) -> None:
    """Add an account. Only the demo may have one with no PIN."""
    name = _checked_name(name)
    digest = None if pin is None and store.simulated else _hashed(pin or "")
    with store.transaction():
        if stored.account(store, _key(name)):
            raise AccountError("there is already an account named %(name)s", name=name)
        stored.save_account(store, Account(_key(name), name, digest, admin))
        commit(store, clinician, Action.ACCOUNT_ADDED, account=name)


def set_pin(
    store: Store, name: str, pin: str, clinician: Clinician, *, promote: bool = False
) -> None:
    """Give an account a new PIN and, with `promote`, an administrator's rights."""
    digest = _hashed(pin)
    with store.transaction():
        account = _existing(store, name)
        admin = account.admin or promote
        stored.save_account(store, replace(account, pin=digest, failures=0, admin=admin))
        commit(store, clinician, Action.PIN_SET, account=name)


def make_administrator(store: Store, name: str, pin: str, clinician: Clinician) -> None:
    """Give an account, new or not, a new PIN and an administrator's rights."""
    if clinician_named(store, name):
        set_pin(store, name, pin, clinician, promote=True)
    else:
        add_account(store, name, pin, clinician, admin=True)


def remove_account(store: Store, name: str, clinician: Clinician) -> None:
    """Remove an account. What that clinician recorded keeps their name."""
    with store.transaction():
        stored.delete_account(store, _existing(store, name).key)
        if not any(each.admin for each in accounts(store)):
            raise AccountError("the last administrator cannot be removed")
        commit(store, clinician, Action.ACCOUNT_REMOVED, account=name)


class Doorkeeper:
    """Checks PINs, with a wait that doubles after each wrong one.

    Neither a restart nor the wall clock shortens a wait. On a full disk, PINs are still checked,
    and wrong ones are counted in memory.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._started = time.monotonic()
        self._last_try: dict[str, float] = {}
        # Counts that the disk had no room for. Any change to the stored account ends its entry.
        self._unsaved_failures: dict[Account, int] = {}
        self._one_at_a_time = threading.Lock()

    def check(self, name: str, pin: str) -> Clinician:
        """Return the clinician whose name and PIN these are, or refuse."""
        if not _key(name):
            raise AccountError("tap your name first")
        with self._one_at_a_time:
            account = _existing(self._store, name)
            failures = self._unsaved_failures.get(account, account.failures)
            ready_at = self._last_try.get(account.key, self._started) + _wait_after(failures)
            if (left := ready_at - time.monotonic()) > 0:
                raise AccountError("too many wrong PINs: wait %(seconds)s s", seconds=int(left) + 1)
            self._count(name, failures + 1)  # first, so that pulling the plug wins no try
            self._last_try[account.key] = time.monotonic()
            try:
                if account.pin is not None:
                    pwhash.verify(account.pin.encode(), pin.encode())
            except InvalidkeyError:
                log_or_keep(self._store, NOBODY, Action.PIN_FAILED, account=account.name)
                raise AccountError("wrong PIN") from None
            self._count(name, 0)
        return Clinician(account.name, account.admin)

    def _count(self, name: str, failures: int) -> None:
        account = _existing(self._store, name)
        try:
            with self._store.transaction():
                stored.set_failures(self._store, account.key, failures)
            self._unsaved_failures.pop(account, None)
        except StoreError:
            self._unsaved_failures[account] = failures


def _wait_after(failures: int) -> int:
    """Return the seconds that must pass after this many wrong PINs in a row."""
    if failures < _FREE_TRIES:
        return 0
    return min(_FIRST_WAIT << (failures - _FREE_TRIES), _LONGEST_WAIT)


def check_account(name: str, pin: str) -> None:
    """Refuse a name or a PIN that a new account could not have."""
    _checked_name(name)
    _check_pin(pin)


def _checked_name(name: str) -> str:
    name = form_values.line(name, 40)
    if not name or _key(name) in ("console", "bedside", "locked"):
        raise AccountError("choose another name")
    return name


def _check_pin(pin: str) -> None:
    if not re.fullmatch(r"[0-9]{4,12}", pin):
        raise AccountError("a PIN has 4 to 12 digits")


def _hashed(pin: str) -> str:
    _check_pin(pin)
    return pwhash.argon2id.str(pin.encode()).decode()


def _key(name: str) -> str:
    return name_key(form_values.line(name, 200))


def _existing(store: Store, name: str) -> Account:
    if account := stored.account(store, _key(name)):
        return account
    raise AccountError("there is no account named %(name)s", name=name)
