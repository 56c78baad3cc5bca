"""Checking a device by touch: what `doctor` finds, and then what only a person can see."""

import os
import time
from dataclasses import dataclass
from datetime import date
from enum import StrEnum, auto
from pathlib import Path

from clinic.appliance.checks import doctor
from clinic.appliance.checks.doctor import Check
from clinic.bedside.station import Station
from clinic.records.captures import NOWHERE
from device import health
from device.pedals import Source
from pipeline.text import Text
from store.durable import flush_folder, new_folder, stick_errors

_WATCHING = 2.0  # seconds for which a step counts as on the screen, after its page last asked
_RESUMING = 3600  # seconds within which a check goes on; later, its answers are out of date
_FURTHEST_MISS = 0.5  # of a button's height
_SLOWEST_PRESS = 1.0  # seconds


class Step(StrEnum):
    """One thing that a person tries, in the order in which they are asked."""

    TOUCH = auto()
    BUTTON = auto()
    PEDAL = auto()
    SCOPE_BUTTON = auto()
    LED = auto()
    PICTURE = auto()
    REPLUG = auto()
    SPEED = auto()


@dataclass(frozen=True)
class Wording:
    """What is said of a step."""

    part: Text
    task: Text
    advice: Text  # if it fails


WORDING = {
    Step.TOUCH: Wording(
        Text("touch"),
        Text("Tap the middle of each cross as it appears."),
        Text("Restart the device. If taps still miss, the panel needs its maker's calibration."),
    ),
    Step.BUTTON: Wording(
        Text("wired button"),
        Text("Press the wired button briefly. No photograph is taken."),
        Text("Check that the button joins pins 9 and 11, and that python3-lgpio is installed."),
    ),
    Step.PEDAL: Wording(
        Text("pedal"),
        Text("Press the pedal. No photograph is taken."),
        Text("Name the pedal in LESIONARY_PEDAL, as the builder's guide describes."),
    ),
    Step.SCOPE_BUTTON: Wording(
        Text("scope's button"),
        Text("Press the button on the scope. No photograph is taken."),
        Text("Many scopes' buttons cannot work here. Use the wired button or a pedal."),
    ),
    Step.LED: Wording(
        Text("LED"),
        Text("Is the LED blinking quickly?"),
        Text("Check that its long leg leads to pin 13, through the resistor."),
    ),
    Step.PICTURE: Wording(
        Text("scope's picture"),
        Text("Rest the scope on skin. Is the picture sharp, and are its colours natural?"),
        Text("Set the focus, exposure and white under Device, Camera and calibration."),
    ),
    Step.REPLUG: Wording(
        Text("replugging the scope"),
        Text("Unplug the USB scope, wait until its picture goes, and plug it in again."),
        doctor.CHECK_THE_SCOPE,
    ),
    Step.SPEED: Wording(
        Text("press to results"),
        Text(
            "Photograph a mole of your own. This closes any open patient. The photograph waits"
            " under Lists, Unassigned, where you can discard it."
        ),
        doctor.TOO_SLOW,
    ),
}
SKIPPED = Text("skipped")
_WORKS = Text("works")
_SWITCHES = {Step.BUTTON: Source.BUTTON, Step.PEDAL: Source.PEDAL, Step.SCOPE_BUTTON: Source.SCOPE}


class Checkup:
    """One check of the device. It is kept in memory, and holds nothing about any patient."""

    def __init__(self) -> None:
        self.automatic: list[Check] = []
        self.answers: dict[Step, Check] = {}
        self._begun = float("-inf")
        self._watched: tuple[Step, float] = (Step.TOUCH, float("-inf"))
        self._lost_the_picture = False

    @property
    def board(self) -> str:
        return health.board()

    def begin(self, station: Station, daemon: dict[str, bool]) -> None:
        """Run the automatic checks. `daemon` is its health. Recent answers are kept."""
        if time.monotonic() - self._begun > _RESUMING:
            self._begun, self.answers = time.monotonic(), {}
        self.automatic = doctor.examine_station(station, daemon)

    def next_step(self) -> Step | None:
        """Return the first step that has no answer yet."""
        return next((step for step in Step if step not in self.answers), None)

    def ask(self, step: Step) -> None:
        """Start a step afresh, as its page is shown."""
        self.answers.pop(step, None)
        self._lost_the_picture = False
        self._watched = (step, time.monotonic())

    def watch(self, step: Step, station: Station) -> bool:
        """Note that a step's page is still shown. Returns whether the step has its answer."""
        self._watched = (step, time.monotonic())
        if step is Step.REPLUG:
            if not station.live.camera:
                self._lost_the_picture = True
            elif self._lost_the_picture:
                self.answer(step, works=True)
        return step in self.answers

    @property
    def _shown(self) -> Step | None:
        step, moment = self._watched
        return step if time.monotonic() - moment < _WATCHING else None

    @property
    def tests_led(self) -> bool:
        return self._shown is Step.LED

    def takes_press(self, source: Source) -> bool:
        """Tell whether a press is only a test, as the page of a button or pedal is shown."""
        step = self._shown
        if step is None or step not in _SWITCHES:
            return False
        if source is _SWITCHES[step]:
            self.answer(step, works=True)
        return True

    def answer(self, step: Step, *, works: bool, finding: Text | None = None) -> None:
        wording = WORDING[step]
        finding = finding or (_WORKS if works else Text("does not work"))
        self.answers[step] = Check(wording.part, finding, None if works else wording.advice)

    def skip(self, step: Step) -> None:
        self.answer(step, works=True, finding=SKIPPED)

    def touched(self, miss: int, button: int) -> None:
        """Note the furthest that a tap landed from its cross, and a button's height, in pixels."""
        finding = Text("the worst tap was %(count)s pixels off", count=miss)
        self.answer(Step.TOUCH, works=miss <= _FURTHEST_MISS * button, finding=finding)

    def prepare_press(self, station: Station) -> None:
        """Close any open patient, so that the photograph that is timed goes to nobody."""
        station.aim(NOWHERE)

    def painted(self, station: Station) -> None:
        """Note that the page has just drawn the results of the latest press."""
        seconds = station.seconds_since_press
        finding = Text("%(time)s ms", time=round(seconds * 1e3))
        self.answer(Step.SPEED, works=seconds < _SLOWEST_PRESS, finding=finding)

    def rows(self) -> list[tuple[Step | None, Check]]:
        """Return every check so far, each with its step if a person made it."""
        made = [(step, self.answers[step]) for step in Step if step in self.answers]
        return [*made, *((None, check) for check in self.automatic)]


def save_report(mount: Path, report: str) -> tuple[Path, int]:
    """Write a check's report in a new folder on a stick. Returns the folder and its one file."""
    with stick_errors():
        folder = new_folder(mount, f"Lesionary check {date.today()}")
        with (folder / "report.txt").open("w", encoding="utf-8-sig", newline="\r\n") as file:
            file.write(report)
            file.flush()
            os.fsync(file.fileno())
        flush_folder(folder)
    return folder, 1
