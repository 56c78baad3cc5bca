"""Who is signed in. There is one screen, so there is one session, and idleness ends it."""

import secrets
import time
from collections.abc import Iterable

from clinic.access.accounts import Doorkeeper, clinician_named
from clinic.bedside.display import Display
from clinic.common.audit import Action, Clinician, log_or_keep
from clinic.common.preferences import preferences
from store.clock import today
from store.db.database import Store


class Session:
    """Who is signed in, until when, and which records they have looked at."""

    def __init__(self, store: Store, display: Display) -> None:
        self._store, self._display = store, display
        self._door = Doorkeeper(store)
        self.last_name = ""
        self._token = ""
        self._ends = 0.0
        self._viewed: set[str] = set()
        self._listed_on = ""
        self._listed: dict[str, set[str]] = {}  # the patients that each clinician saw that day

    def sign_in(self, name: str, pin: str) -> str:
        """Check the PIN and unlock the screen. Returns the token that this browser must show."""
        clinician = self._door.check(name, pin)
        log_or_keep(self._store, clinician, Action.SIGNED_IN)
        self.last_name = clinician.name
        with self._display.steady:
            self._token, self._viewed = secrets.token_hex(), set()
            self._extend()
            self._display.sign_in(clinician)
        return self._token

    def confirm(self, clinician: Clinician, pin: str) -> None:
        """Ask for the PIN again, before something that cannot be undone."""
        self._door.check(clinician.name, pin)

    def lock(self) -> None:
        """Lock the screen, and close the open patient."""
        self._display.lock()

    def lock_if_idle(self) -> None:
        with self._display.steady:
            if self._display.screen.clinician and time.monotonic() > self._ends:
                self.lock()

    @property
    def clinician(self) -> Clinician | None:
        """Who is signed in, or None. Asking locks the screen if it has been idle too long."""
        self.lock_if_idle()
        return self._display.screen.clinician

    def holder(self, token: str) -> Clinician | None:
        """Return who is signed in with this token, as their account now stands."""
        clinician = self.clinician
        if clinician and secrets.compare_digest(token, self._token):
            return clinician_named(self._store, clinician.name)
        return None

    def touch(self) -> None:
        """Put off the idle lock, because someone is using the device."""
        if self.clinician:
            self._extend()

    def _extend(self) -> None:
        self._ends = time.monotonic() + 60 * preferences(self._store).idle_minutes

    def viewed(self, record: str) -> None:
        """Put a look at a patient, lesion or capture in the audit trail, once for each sign-in."""
        if (clinician := self.clinician) and record not in self._viewed:
            log_or_keep(self._store, clinician, Action.VIEWED, record)
            self._viewed.add(record)

    def saw_listed(self, patients: Iterable[str]) -> None:
        """Put the patients of a list in the audit trail, each once a day for each clinician.

        Once for each sign-in would make such lines most of what a clinic stores and syncs.
        """
        if not (clinician := self.clinician):
            return
        if (day := today()) != self._listed_on:
            self._listed_on, self._listed = day, {}
        seen = self._listed.setdefault(clinician.name, set())
        if new := {*patients} - seen:
            log_or_keep(self._store, clinician, Action.LISTED, *new)
            seen |= new
