"""The device's language. A copy is kept outside the encrypted volume, for the unlocking page."""

from pathlib import Path

from clinic.appliance.daemon import Daemon
from clinic.appliance.kiosk import plain_file
from clinic.common.preferences import prefer, preferences
from store.db.database import Store


def language_of(daemon: Daemon) -> str:
    if daemon.station:
        return preferences(daemon.station.store).language
    return _file(daemon).read_text() if _file(daemon).is_file() else "en"


def choose_language(store: Store, daemon: Daemon, language: str) -> None:
    prefer(store, language=language)
    if daemon.root:
        _file(daemon).write_text(language)


def _file(daemon: Daemon) -> Path:
    return plain_file(daemon.folder, "language")
