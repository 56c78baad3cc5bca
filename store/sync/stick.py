"""The clinic's folder on a stick. Nothing else on the stick is touched.

A bundle is `LESIONARY/KEY/X/BUNDLE-STATE.v2`. The inventory is named alike, in `KEY/inventory`, so
that an earlier version of Lesionary sees it as a newer bundle and leaves the stick alone.
"""

import errno
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import StickError
from store.durable import flush_folder
from store.ids import random_id
from store.sync.bundle_format import Bundle, encode, parse
from store.sync.inventory import Inventory
from store.sync.keys import Key
from store.sync.sealing import VERSION, DamagedFileError, seal, unseal

FOLDER = "LESIONARY"
STARTER = "Lesionary starter"  # beside it, and not encrypted
_INVENTORY = "inventory"
_NAME = re.compile(
    r"(?P<id>[0-9a-f]{32})-(?P<state>[0-9a-f]{8})\.v(?P<version>[0-9]+)(?P<mark>\.part|\.bad)?"
)


@dataclass(frozen=True, eq=False)
class Copy:
    """One file on the stick: a copy of a bundle, or an inventory."""

    path: str
    key: Key
    id: str
    state: str
    version: int
    flagged: bool  # some device found it damaged


class Stick:
    """The clinic's files on a mounted stick, as they were when it was opened."""

    def __init__(self, mount: Path, keys: Sequence[Key]) -> None:
        """List what is there. A stick of another clinic or a newer version is refused untouched."""
        if not mount.is_dir():
            raise StickError("there is no stick at %(path)s", path=mount)
        if not (mount / FOLDER).is_dir() and any((mount / key.id).is_dir() for key in keys):
            raise StickError("that is the stick's %(name)s folder: give the one above", name=FOLDER)
        self._root, self.key = mount / FOLDER, keys[0]
        self._own = self._root / self.key.id
        self._device = mount.stat().st_dev
        self.copies: list[Copy] = []  # of bundles
        self.inventories: list[Copy] = []  # several, if a sync was cut off
        self.unreadable: set[str] = set()  # bundles under an old key that this device never had
        self._unfinished: list[str] = []
        known = {key.id: key for key in keys}
        for folder in _entries(self._root):
            self._list(folder, known.get(folder.name.lower()))

    def _list(self, folder: os.DirEntry[str], key: Key | None) -> None:
        """Note the files in one key's folder. `key` is None if this device lacks that key."""
        files = [
            (file.path, name, shelf.name.lower() == _INVENTORY)
            for shelf in _entries(folder.path)
            for file in _entries(shelf.path)
            if (name := _NAME.fullmatch(file.name.lower())) and file.is_file(follow_symlinks=False)
        ]
        if any(int(name["version"]) > VERSION for _, name, _ in files):
            raise StickError("a newer version of Lesionary wrote this stick: upgrade this device")
        if files and not key and not (self._own / f"{folder.name}.old").exists():
            raise StickError(
                "this stick is another clinic's, or the clinic's key has been replaced"
                " and this device needs the new recovery code"
            )
        for path, name, is_inventory in files:
            if key is None:
                if name["mark"] != ".part" and not is_inventory:
                    self.unreadable.add(name["id"])
            elif name["mark"] == ".part":
                self._unfinished.append(path)
            else:
                flagged = name["mark"] == ".bad"
                copy = Copy(path, key, name["id"], name["state"], int(name["version"]), flagged)
                (self.inventories if is_inventory else self.copies).append(copy)

    def read(self, copy: Copy) -> Bundle:
        return parse(b"".join(self.pieces(copy)), copy.id)

    def read_inventory(self, copy: Copy) -> Inventory:
        return Inventory.from_json(b"".join(self.pieces(copy)))

    def check(self, copy: Copy) -> int:
        """Prove a file whole, and return its size."""
        return sum(map(len, self.pieces(copy)))

    def pieces(self, copy: Copy) -> Iterator[bytes]:
        """Read a file from the stick itself, not from memory, and decrypt it piece by piece."""
        try:
            with Path(copy.path).open("rb") as file:
                _forget(file.fileno())
                yield from unseal(file, copy.id, copy.key, copy.version)
        except OSError as error:
            self.confirm_present()
            raise DamagedFileError from error

    def flag(self, copy: Copy) -> None:
        """Rename a damaged file, so that the next device that holds its bundle replaces it."""
        if not copy.flagged:
            with suppress(OSError):
                Path(copy.path).rename(f"{copy.path}.bad")

    def prepare(self) -> None:
        """Make the stick ready for writing, and note on it which keys the current one replaced."""
        for path in self._unfinished:
            Path(path).unlink()
        self.confirm_present()
        for folder in self._root, self._own:
            _make(folder)
        for key in {copy.key for copy in (*self.copies, *self.inventories)} - {self.key}:
            (self._own / f"{key.id}.old").touch()

    def write(self, bundle: Bundle, state: str) -> Path:
        """Write a copy of a bundle, and return its path."""
        return self._write(bundle.id[0], bundle.id, state, encode(bundle))

    def write_inventory(self, inventory: Inventory) -> None:
        """Write an inventory, and then remove the earlier ones."""
        self._write(_INVENTORY, random_id(), "0" * 8, inventory.to_json().encode())
        for earlier in self.inventories:
            self.remove(earlier)

    def _write(self, shelf: str, name: str, state: str, plain: bytes) -> Path:
        """Seal and write a file. It has its name only once it has been flushed and read back."""
        path = self._own / shelf / f"{name}-{state}.v{VERSION}"
        part = path.with_name(f"{path.name}.part")
        pieces = list(seal(plain, name, self.key))
        _make(path.parent)
        try:
            with part.open("wb") as file:
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
                _forget(file.fileno())
            with part.open("rb") as file:
                if any(file.read(len(piece)) != piece for piece in pieces):
                    raise StickError("the stick does not keep what is written to it: replace it")
            part.replace(path)
        except BaseException:
            with suppress(OSError):
                part.unlink()
            raise
        flush_folder(path.parent)
        return path

    def remove(self, copy: Copy, *, but: Path | None = None) -> None:
        """Delete a file, unless its replacement `but` has taken its very name."""
        for path in Path(copy.path), Path(f"{copy.path}.bad"):
            if str(path).lower() != str(but).lower():
                path.unlink(missing_ok=True)
        flush_folder(Path(copy.path).parent)

    def confirm_present(self) -> None:
        """Raise if the stick is gone, as its mount point is then a folder on the device's disk."""
        os.listdir(self._root.parent)  # noqa: PTH208
        if self._root.parent.stat().st_dev != self._device:
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    if Path(folder).is_symlink():
        raise StickError("the stick's %(name)s folder holds a link", name=FOLDER)
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _make(folder: Path) -> None:
    if not folder.is_dir():
        folder.mkdir(exist_ok=True)
        flush_folder(folder.parent)


def _forget(descriptor: int) -> None:
    """Drop a file from memory, so that the next read comes from the stick."""
    os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
