"""All that the pages work with. It runs before the store is unlocked, or even exists."""

import logging
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from clinic.appliance.checks.checkup import Checkup
from clinic.appliance.kiosk import Kiosk
from clinic.appliance.tasks import Tasks
from clinic.appliance.upgrades import Upgrades
from clinic.bedside.station import Station
from clinic.common.preferences import preferences
from device.camera.cameras import Wanted
from device.camera.feed import Feed
from device.root_units import Root
from device.sticks import Sticks
from pipeline.errors import DamagedStoreError, DeviceError, LesionaryError, StoreError
from store.db.damage import set_aside
from store.db.data_folder import CONDEMNED
from store.db.database import Store
from store.db.scrub import scrub
from store.full_disk import keep_spare

logger = logging.getLogger(__name__)


class Daemon:
    """The running device: its camera, its sticks, its background task and, once open, its station.

    On the appliance the store stays locked until someone types the passphrase, so `station` starts
    as None. Use it as a context manager, which closes everything in order.
    """

    def __init__(
        self,
        folder: Path,
        feed: Feed,
        sticks: Sticks,
        root: Root | None = None,
        *,
        simulated: bool = False,
    ) -> None:
        """Give `root` only on the appliance, whose data folder is on an encrypted volume."""
        self.folder, self.feed, self.sticks, self.root = folder, feed, sticks, root
        self.simulated = simulated
        self.tasks, self.kiosk, self.checkup = Tasks(), Kiosk(folder), Checkup()
        self.upgrades = Upgrades(root)
        self.station: Station | None = None  # None until the store is open
        self.failure: Exception | None = None  # of an upgrade's trial, which ends the daemon
        self.has_volume = True
        self.opening = threading.RLock()  # hold it to `open`
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        state = self.root.ask("vault", "state") if self.root else "open"
        self.has_volume = state != "absent"
        if state == "open":
            try:
                self.open()
            except LesionaryError:  # the appliance stays up, and its unlocking page says why
                if not self.root or self.failure:
                    raise
        return self

    def __exit__(self, *_: object) -> None:
        self.tasks.close()
        self._exits.close()

    def open(self) -> Station:
        """Open the store and start the station. A damaged store is set aside for a new one."""
        try:
            store = self._exits.enter_context(self._open_store())
        except Exception as error:
            if self.upgrades.on_trial:
                self.failure = error
            raise
        keep_spare(self.folder)
        try:
            scrub(store)
        except StoreError:
            logger.exception("an erasure could not be finished")
        chosen = preferences(store)
        self.feed.camera.wanted = Wanted(chosen.exposure, chosen.focus)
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
        logger.error("the store is damaged, and was set aside in %s", aside)
        return Store(self.folder, simulated=self.simulated, trial=self.upgrades.trial)

    @property
    def appliance(self) -> Root:
        """The way to the root units. Raises DeviceError on a desktop, which has none."""
        if self.root is None:
            raise DeviceError("only the appliance can do that")
        return self.root

    def health(self) -> dict[str, bool]:
        """Return whether each part works, for `/healthz`. It holds nothing about any patient."""
        worker = self.station and self.station.worker
        return {
            "unlocked": bool(worker),
            "worker": bool(worker and worker.is_alive()),
            "ready": bool(worker and worker.ready),
            "camera": self.feed.gives_a_picture(),
            "steady": self.feed.camera.is_steady,
        }

    def shut_down(self) -> None:
        self.appliance.ask("power", "off")
