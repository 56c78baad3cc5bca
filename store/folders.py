"""Finding files in users' folders, whatever their letter case."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path, PureWindowsPath

from pipeline.errors import LabelError, UnreadableImageError

IMAGE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".heic",
    ".heif",
    ".hif",
    ".png",
    ".tif",
    ".tiff",
    ".bmp",
    ".webp",
)
_LITTER = (
    ".",
    "~$",
    "$RECYCLE",
    "System Volume Information",
    "__MACOSX",
    "Thumbs.db",
    "desktop.ini",
)


def list_images(paths: Iterable[Path]) -> list[Path]:
    """List the files given, and the images directly in each folder given or in its `images`."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
        elif found := images_in(path) or images_in(path / "images"):
            files += found
        else:
            raise UnreadableImageError(f"there is no image in {path}")
    return files


def files_under(folder: Path, depth: int = 20) -> list[Path]:
    """List the files in a folder, and in its subfolders down to this depth."""
    files, deeper = [], []
    for path in _visible(folder):
        # A folder that cannot be opened is listed as a file, so that it is named and stops nothing.
        if not (path.is_dir() and os.access(path, os.R_OK | os.X_OK)):
            files.append(path)
        elif depth and not path.is_symlink():
            deeper += files_under(path, depth - 1)
    return files + deeper


def folders_in(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if path.is_dir() and not path.is_symlink()]


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    return [path for path in _visible(folder) if path.suffix.casefold() in suffixes]


def _visible(folder: Path) -> list[Path]:
    """List a folder without the files that macOS, Windows and Excel leave about."""
    return [path for path in _entries(folder) if not path.name.startswith(_LITTER)]


def printable(name: str) -> str:
    """Return a file's name as text, even if the file system holds it in no valid encoding."""
    return os.fsencode(name).decode(errors="replace")


def images_in(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if is_image(path)]


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir(), key=lambda path: path.name) if folder.is_dir() else []
    except OSError as error:
        raise UnreadableImageError(f"cannot read {folder}: {error.strerror}") from error


def is_image(path: Path) -> bool:
    return path.suffix.casefold() in IMAGE_SUFFIXES and not path.name.startswith(".")


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def image_key(name: str) -> str:
    """Return what is left of an image's name without its folders, ending and letter case."""
    path = PureWindowsPath(name)
    stem = path.stem if path.suffix.casefold() in (*IMAGE_SUFFIXES, ".dcm") else path.name
    # The 2019 challenge has smaller copies of some of the ISIC archive's images.
    return re.sub("_downsampled$", "", _key(stem))


class Finder:
    """Finds what a table names inside one folder. No name can lead out of it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def find(self, *names: str) -> Path | None:
        """Return the path of the first name that exists. An image's name may lack its extension."""
        for name in names:
            path = self._folder
            for part in PureWindowsPath(name).parts:  # takes either slash
                matches = self._listing(path).get(_key(part), [])
                matches = [match for match in matches if match.name == part] or matches
                if len(matches) > 1:
                    rivals = " or ".join(match.name for match in matches)
                    raise LabelError(f"it could be {rivals}")
                if not matches:
                    break
                path = matches[0]
            else:
                return path
        return None

    @cached_property
    def files(self) -> list[Path]:
        """Every file in the folder, at any depth."""
        return files_under(self._folder)

    def search(self, name: str) -> list[Path]:
        """Return the images, at any depth, whose paths end with this name."""
        wanted = PureWindowsPath(name)
        folders = [_key(part) for part in wanted.parts[:-1]]
        ending = wanted.suffix.casefold() if wanted.suffix.casefold() in IMAGE_SUFFIXES else None
        return [
            path
            for path in self._by_image_key.get(image_key(name), [])
            if ending in (None, path.suffix.casefold())
            and all(_key(a) == b for a, b in zip(path.parts[-2::-1], folders[::-1], strict=False))
        ]

    @cached_property
    def _by_image_key(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in self.files:
            if is_image(path) or path.suffix.casefold() == ".dcm":
                found[image_key(path.name)].append(path)
        return found

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            listing = self._listings[folder] = defaultdict(list)
            for path in _entries(folder):
                listing[_key(path.name)].append(path)
                if is_image(path):
                    listing[_key(path.stem)].append(path)
        return self._listings[folder]
