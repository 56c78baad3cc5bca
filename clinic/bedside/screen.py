"""What the bedside shows. A capture and its result are one value, so they cannot be mismatched."""

import math
from dataclasses import dataclass
from enum import StrEnum

from clinic.common.audit import Clinician
from clinic.neighbours.search import TEN, Answer
from clinic.records.captures import NOWHERE, Target
from pipeline.names import GROUPS, Doubt, Fault
from pipeline.rank.search import RANKED
from store.sites import REGIONS


class Stage(StrEnum):
    """How far the latest press has come, or why it gave no result."""

    READY = "ready"
    WORKING = "working"
    ANSWERED = "answered"
    OVERVIEW = "overview"
    NO_CAMERA = "no camera"
    NOT_SAVED = "not saved"
    DISK_FULL = "disk full"
    POOR_PICTURE = "poor picture"
    NO_LESION = "no lesion"
    NOT_DERMOSCOPY = "not dermoscopy"
    NOT_COVERED = "not covered"
    EMPTY_ATLAS = "empty atlas"
    FILTERED_OUT = "filtered out"
    FAILED = "failed"


@dataclass(frozen=True)
class Question:
    """How a capture is to be searched: by which ranking, and among which cases."""

    by: str = "overall"
    region: str | None = None
    insist: bool = False  # although the picture is poor
    histology: bool = False  # only cases that it has confirmed
    similar_age: bool = False
    page: int = 0  # 0 shows the nearest ten, 1 the next ten

    @property
    def top(self) -> int:
        """How many lesions must be found to fill the page."""
        return TEN * (self.page + 1)

    @property
    def is_possible(self) -> bool:
        """Whether the screen offers all of these choices."""
        is_offered = self.by in ("overall", *GROUPS) and self.region in (None, *REGIONS)
        return is_offered and TEN <= self.top <= RANKED


@dataclass(frozen=True)
class Outcome:
    """How a search ended: with an answer, or at a stage that says why there is none."""

    stage: Stage
    answer: Answer | None = None
    cautions: tuple[Fault | Doubt, ...] = ()


@dataclass(frozen=True)
class Preparation:
    """How far the atlas's signatures have been computed, as after an upgrade."""

    done: int
    total: int
    seconds: float = 0.0  # that those done have taken

    @property
    def minutes_left(self) -> int | None:
        """An estimate from this device's own pace, once some are done."""
        if not self.done:
            return None
        return math.ceil((self.total - self.done) * self.seconds / self.done / 60)


@dataclass(frozen=True)
class Screen:
    """All that the bedside shows at one instant.

    A turn lasts from one press, lock or change of patient or capture to the next. Work that was
    begun in one turn is never shown in another.
    """

    clinician: Clinician | None = None  # None while it is locked
    target: Target = NOWHERE  # where the next press goes
    presses: int = 0
    preparing: Preparation | None = None
    turn: int = 0  # the fields below belong to this turn
    stage: Stage = Stage.READY
    capture: str | None = None  # set once it is saved
    question: Question = Question()
    answer: Answer | None = None
    cautions: tuple[Fault | Doubt, ...] = ()
    differs: bool = False  # greatly, from its lesion's previous capture
    revealed: bool = False  # in discreet mode

    @property
    def awaits_answer(self) -> bool:
        """Whether a saved capture is to be searched. Nothing is searched on a locked screen."""
        return self.stage == Stage.WORKING and bool(self.capture and self.clinician)

    @property
    def has_more(self) -> bool:
        """Whether there are further cases to show, after those of this page."""
        if not self.answer:
            return False
        found = len(self.answer.neighbours)
        return found == self.question.top and found < min(RANKED, self.answer.census.total())

    def next_turn(self) -> "Screen":
        """Return the screen of the next turn: live again, with no capture or result."""
        return Screen(self.clinician, self.target, self.presses, self.preparing, self.turn + 1)
