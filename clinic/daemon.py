"""All that the page works with. It runs before the store is unlocked, or even exists."""

import logging
import os
import threading
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Self

from clinic import accounts, recovery
from clinic.audit import NOBODY, Action, Clinician, log
from clinic.preferences import prefer, preferences
from clinic.tasks import Tasks
from clinic.upgrades import Upgrades
from clinic.visit import Station
from device.feed import Feed
from device.health import boot_id
from device.root import Root
from device.sticks import Sticks
from pipeline.errors import AccountError, DamagedStoreError, DeviceError, LesionaryError, StoreError
from store.damage import set_aside, stores_set_aside
from store.data_folder import CONDEMNED
from store.database import Store
from store.scrub import scrub

SHORTEST_PASSPHRASE = 10
_CLOCK_SLACK = 600  # seconds by which a confirmed time may differ from the clock


class Daemon:
    def __init__(
        self,
        folder: Path,
        feed: Feed,
        sticks: Sticks,
        root: Root | None = None,
        *,
        simulated: bool = False,
    ) -> None:
        """With `root` it is the appliance, whose folder is on an encrypted volume."""
        self.folder, self.feed, self.sticks, self.root = folder, feed, sticks, root
        self.simulated = simulated
        self.tasks = Tasks()
        self.upgrades = Upgrades(root)
        self.station: Station | None = None  # None until the store is open
        self.failure: Exception | None = None  # of an upgrade's trial, which ends the daemon
        self.has_volume = True
        self._opening = threading.RLock()
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        state = self.root.ask("vault", "state") if self.root else "open"
        self.has_volume = state != "absent"
        if state == "open":
            try:
                self._open()
            except LesionaryError:  # the appliance stays up, and its unlocking page says why
                if not self.root or self.failure:
                    raise
        return self

    def __exit__(self, *_: object) -> None:
        self.tasks.close()
        self._exits.close()

    def _open(self) -> Station:
        try:
            store = self._exits.enter_context(self._open_store())
        except Exception as error:
            if self.upgrades.on_trial:
                self.failure = error
            raise
        try:
            scrub(store)
        except StoreError:
            logging.getLogger(__name__).exception("an erasure could not be finished")
        self.feed.camera.wanted_exposure = preferences(store).exposure
        self.station = self._exits.enter_context(Station(store, self.feed))
        return self.station

    def _open_store(self) -> Store:
        try:
            if not (self.folder / CONDEMNED).exists():
                return Store(self.folder, simulated=self.simulated, trial=self.upgrades.trial)
        except DamagedStoreError:
            if self.upgrades.on_trial:  # the new version may be what is wrong
                raise
        aside = set_aside(self.folder)
        logging.getLogger(__name__).error("the store is damaged, and was set aside in %s", aside)
        return Store(self.folder, simulated=self.simulated, trial=self.upgrades.trial)

    def unlock(self, secret: str, now: datetime) -> None:
        """By the passphrase or the recovery code. The clock is set before any press can count."""
        with self._opening:
            if self.root and not self.station:
                self.root.ask("vault", "unlock", secret=_as_secret(secret))
                self.set_clock(now)
                self._open()
                self.clock_confirmed(NOBODY)

    @property
    def is_new(self) -> bool:
        """Whether it is waiting for its first start."""
        if self.station:
            return not self.station.store.value("SELECT 1 FROM accounts")
        return not self.has_volume

    @property
    def has_set_aside(self) -> bool:
        return bool(self.station and stores_set_aside(self.folder))

    def first_start(
        self, *, language: str, code: str, name: str, pin: str, passphrase: str
    ) -> Station:
        """With no `code`, the store has its key already."""
        accounts.check_account(name, pin)
        with self._opening:
            if not self.is_new:
                raise AccountError("this device has been set up already")
            if self.root and not self.has_volume:
                check_passphrase(passphrase)
                self.root.ask("vault", "format", secret=passphrase, code=recovery.read_code(code))
                self.has_volume = True
            elif self.root and code:  # the paper in hand must be the one that opens this volume
                self.root.ask("vault", "unlock", secret=recovery.read_code(code))
            station, by = self.station or self._open(), Clinician(name)
            if code or not recovery.has_key(station.store):
                recovery.adopt(station.store, code, by)
            prefer(station.store, language=language)
            self.clock_confirmed(by)
            accounts.add_account(station.store, name, pin, by, admin=True)
        return station

    def replace_code(self, store: Store, code: str, secret: str, by: Clinician) -> None:
        """`secret` is the passphrase, which the appliance needs to change what opens its volume."""
        recovery.check_not_replaced(store, code)
        if self.root:
            self.root.ask("vault", "recode", secret=secret, code=recovery.read_code(code))
        recovery.adopt(store, code, by)

    def change_passphrase(self, secret: str, passphrase: str) -> None:
        check_passphrase(passphrase)
        self.appliance.ask("vault", "rephrase", secret=_as_secret(secret), passphrase=passphrase)

    @property
    def appliance(self) -> Root:
        if self.root is None:
            raise DeviceError("only the appliance can do that")
        return self.root

    @property
    def clock_in_doubt(self) -> bool:
        """A Pi has no battery for its clock, and no network to ask."""
        return bool(
            self.root and self.station and self.station.store.setting("clock_boot") != boot_id()
        )

    def set_clock(self, time: datetime) -> None:
        if abs((time - datetime.now()).total_seconds()) > (90 if self.root else _CLOCK_SLACK):
            if self.root is None:
                raise DeviceError(
                    "that is not this computer's date: set it in the system's settings"
                )
            self.root.ask("clock", "set", seconds=time.timestamp())

    def clock_confirmed(self, by: Clinician) -> None:
        if self.station:
            with self.station.store.transaction():
                self.station.store.set_setting("clock_boot", boot_id())
            log(self.station.store, by, Action.CLOCK_SET)

    def health(self) -> dict[str, bool]:
        worker = self.station and self.station.worker
        return {
            "unlocked": bool(worker),
            "worker": bool(worker and worker.is_alive()),
            "ready": bool(worker and worker.ready),
            "camera": bool(self.feed.showing),
            "steady": self.feed.camera.is_steady,
        }

    def shut_down(self) -> None:
        self.appliance.ask("power", "off")

    @property
    def language(self) -> str:
        """Before unlocking, it comes from the one word that is kept outside the volume."""
        if self.station:
            return preferences(self.station.store).language
        return self._language_file.read_text() if self._language_file.is_file() else "en"

    def remember_language(self) -> None:
        if self.root:
            self._language_file.write_text(self.language)

    @property
    def _language_file(self) -> Path:
        return Path(os.environ.get("CACHE_DIRECTORY", self.folder), "language")


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise AccountError(
            "a passphrase has at least %(least)s characters", least=SHORTEST_PASSPHRASE
        )


def _as_secret(text: str) -> str:
    try:
        return recovery.read_code(text)
    except AccountError:
        return text
