"""What the bedside shows. A capture and its result are one value, so they cannot be mismatched."""

import threading
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from clinic.search import Answer
from pipeline.names import Doubt, Fault


class Stage(StrEnum):
    READY = "ready"
    WORKING = "working"
    ANSWERED = "answered"
    NO_CAMERA = "no camera"
    NOT_SAVED = "not saved"
    NO_LESION = "no lesion"
    EMPTY_ATLAS = "empty atlas"
    FAILED = "failed"


@dataclass(frozen=True)
class Screen:
    stage: Stage = Stage.READY
    press: int = 0  # counts the presses, and names the one that the rest belongs to
    capture: str | None = None  # set once it is saved
    picture: bytes | None = None  # JPEG
    answer: Answer | None = None
    cautions: tuple[Fault | Doubt, ...] = ()
    preparing: tuple[int, int] | None = None  # signatures computed, and of how many


class Display:
    """The current screen, for any number of viewers."""

    def __init__(self) -> None:
        self.screen = Screen()
        self._change = threading.Condition()

    def begin(self) -> int:
        """Clear the last result for a new press, and return its number."""
        with self._change:
            self.screen = Screen(
                Stage.WORKING, self.screen.press + 1, preparing=self.screen.preparing
            )
            self._change.notify_all()
            return self.screen.press

    def update(self, press: int | None = None, **changes: Any) -> None:
        """Change the screen, unless the change belongs to a press that is no longer the latest."""
        with self._change:
            if press in (None, self.screen.press):
                self.screen = replace(self.screen, **changes)
                self._change.notify_all()

    def wait(self, seen: Screen | None, timeout: float) -> Screen:
        """The current screen, as soon as it is not `seen` or the time is up."""
        with self._change:
            self._change.wait_for(lambda: self.screen is not seen, timeout)
            return self.screen
