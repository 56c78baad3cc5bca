"""This device's own choices."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from pipeline.errors import RecordError
from store.db.database import Store

LANGUAGES = {"en": "English", "it": "Italiano"}
IDLE_MINUTES = (2, 5, 10, 30)


@dataclass(frozen=True)
class Preferences:
    """The choices that are made on one device, and that no sync carries to another."""

    language: str = "en"
    idle_minutes: int = 5
    discreet: bool = False
    exposure: int | None = None  # in tenths of a millisecond; None leaves the camera's own
    focus: float | None = None  # from 0 to 1, over the travel of the camera's lens


def preferences(store: Store) -> Preferences:
    return Preferences(**json.loads(store.setting("preferences") or "{}"))


def prefer(store: Store, /, **choices: Any) -> None:
    """Change some of the preferences, named as the fields of `Preferences`."""
    with store.transaction():
        chosen = replace(preferences(store), **choices)
        if chosen.language not in LANGUAGES or chosen.idle_minutes not in IDLE_MINUTES:
            raise RecordError("that is not one of the choices")
        store.set_setting("preferences", json.dumps(asdict(chosen)))
