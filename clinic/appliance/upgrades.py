"""Signed upgrades from a stick. A new version is on trial until it has migrated and searched."""

import platform
from pathlib import Path

from clinic.appliance.checks.self_test import self_test
from clinic.appliance.verify import check_tables
from device.privileged.upgrade import CODE
from device.root_units import Root
from pipeline.errors import DeviceError
from store.db.database import Store
from store.folders import files_in

_ARCHITECTURES = {"aarch64": "arm64", "x86_64": "amd64"}


class Upgrades:
    """Finds and installs upgrades, and runs a new version's trial. A desktop has none."""

    def __init__(self, root: Root | None) -> None:
        self._root = root

    @property
    def on_trial(self) -> bool:
        """Whether this version has just been installed, and has yet to prove that it works."""
        return bool(self._root) and (CODE / "on-trial").exists()

    @property
    def failed(self) -> bool:
        """Whether the last upgrade failed its trial, and was undone."""
        return bool(self._root) and (CODE / "reverted").exists()

    def trial(self, store: Store) -> None:
        """Check the migrated store and run a search, if this version is on trial.

        This runs inside the migration's transaction. If it raises, the store is rolled back, the
        daemon ends, and systemd puts the previous version back.
        """
        if self._root and self.on_trial:
            check_tables(store)
            self_test(store.model)
            self._root.ask("upgrade", "keep")

    def offered(self, mount: Path) -> list[Path]:
        """Return the packages on a stick that are for this kind of processor."""
        ending = f"_{_ARCHITECTURES.get(platform.machine())}.deb"
        return [
            path
            for path in (files_in(mount, [".deb"]) if self._root else [])
            if path.name.startswith("lesionary_") and path.name.endswith(ending)
        ]

    def install(self, mount: Path, name: str) -> None:
        """Install a package from a stick. The daemon is restarted a moment after this returns."""
        if not self._root or mount / name not in self.offered(mount):
            raise DeviceError("this stick holds no upgrade for this device")
        self._root.ask("upgrade", "install", stick=mount.name, name=name)
