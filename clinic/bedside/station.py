"""The bedside: who is being examined, and the press that saves a frame for the worker."""

import logging
import threading
import time
from contextlib import suppress
from functools import partial
from typing import Self

from clinic.atlas.analysis_cache import Pictures
from clinic.bedside.display import Display
from clinic.bedside.following import Follower, after_merges
from clinic.bedside.head_start import HeadStart
from clinic.bedside.live import LiveView
from clinic.bedside.screen import Question, Screen, Stage
from clinic.bedside.session import Session
from clinic.bedside.worker import Worker
from clinic.common.audit import NOBODY, Clinician
from clinic.common.preferences import prefer, preferences
from clinic.common.priority import urgent
from clinic.records import borders, captures, lesions, optics, patients
from clinic.records.borders import Correction
from clinic.records.captures import NOWHERE, Filed, Target
from clinic.records.lesions import Chart
from clinic.skin_check import rounds
from device.camera.cameras import Frame
from device.camera.feed import Feed
from pipeline.errors import CameraError, DiskFullError, NotFoundError, RecordError
from store.db.database import Store
from store.db.records import Patient

_LOCK_OUT = 0.4  # seconds; a second press within it is a bounce
_JUST_NOW = 60  # seconds for which a press on the locked screen is shown after signing in

logger = logging.getLogger(__name__)


class Station:
    """The open store with its session, its screen and its worker.

    Its methods are the use cases that decide what the screen shows and where a press goes. A use
    case that only writes records is not here: the screen follows from the write.
    """

    def __init__(self, store: Store, feed: Feed) -> None:
        self.store = store
        self.display = Display()
        self.session = Session(store, self.display)
        self.pictures = Pictures(store)
        self.live = LiveView(feed)
        self._follower = Follower(store, self.display)
        self.worker = Worker(store, self.display, self._follower, self.pictures)
        self._head_start = HeadStart(store, self.pictures)
        self._feed = feed
        self._pressing = threading.Lock()
        self._last_press = float("-inf")
        self._last_seen: str | None = None  # the patient whose record was last looked at
        self._is_only_looking = False  # the target is open only while its record is shown
        self._closed = False

    @property
    def screen(self) -> Screen:
        """The current screen, true to all that has been committed to the store."""
        return self._follower.screen()

    @property
    def seconds_since_press(self) -> float:
        return time.monotonic() - self._last_press

    def next_screen(self, seen: Screen | None, timeout: float) -> Screen:
        """Return the screen as soon as it is not `seen`, or when the time is up."""
        self.session.lock_if_idle()
        self.display.wait(seen, timeout)
        return self.screen

    def sign_in(self, name: str, pin: str) -> str:
        """Sign in, and show a photograph just taken on the locked screen. Returns the token."""
        waiting = self.screen
        token = self.session.sign_in(name, pin)
        is_recent = self.seconds_since_press < _JUST_NOW
        if waiting.capture and is_recent and not waiting.clinician:
            with suppress(NotFoundError):
                self.review(waiting.capture)
        return token

    def aim(self, target: Target) -> None:
        """Say where the next press goes. What was on the screen leaves it."""
        target = after_merges(self.store, target)
        if target.patient:
            self.session.viewed(target.patient)
        self._is_only_looking = False
        self._aim(target)

    def back_to_live(self) -> None:
        """Take the result off the screen, and keep the open patient and lesion."""
        self._aim(self.screen.target)

    def open_patient(self, patient: str) -> None:
        """Begin a round, or go on with today's. With no lesion left, aim at a new one."""
        patient = patients.root(self.store, patient).id
        self.aim(Target(patient, rounds.of_patient(self.store, patient).next_left(None)))

    def look_at_patient(self, patient: str) -> Patient:
        """Return a patient whose record is about to be shown. See `_look_at`."""
        record = patients.root(self.store, patient)
        self._look_at(record.id, record.id, None)
        return record

    def look_at_lesion(self, lesion: str) -> Chart:
        """Return a lesion whose record is about to be shown, and file any press under it.

        If its patient was not open, that lasts only until `look_away`: whoever enters a report at
        the desk must not leave that lesion open for the next patient's press.
        """
        chart = lesions.chart(self.store, lesion)
        self._look_at(chart.lesion.id, chart.patient.id, chart.lesion.id)
        screen, target = self.screen, Target(chart.patient.id, chart.lesion.id)
        if screen.clinician and not screen.target.patient:
            shown = captures.filed(self.store, screen.capture) if screen.capture else None
            self._is_only_looking = True
            if shown and shown.lesion != chart.lesion:
                self._aim(target)
            else:
                self.display.retarget(screen.turn, target)
        return chart

    def look_away(self) -> None:
        """Close a lesion that was open only because its record was on the screen."""
        with self.display.steady:
            if self._is_only_looking:
                self._is_only_looking = False
                self.display.retarget(self.display.screen.turn, NOWHERE)

    def look_at_capture(self, capture: str) -> Filed:
        """Return a capture that is about to be shown. See `_look_at`."""
        filed = captures.filed(self.store, capture)
        patient = filed.patient.id if filed.patient else None
        self._look_at(capture, patient, filed.lesion.id if filed.lesion else None)
        return filed

    def glance_at_patient(self, patient: str | None) -> Patient:
        """Return a patient who is offered as a choice. It is audited, and closes nobody."""
        record = patients.root(self.store, patient)
        self.session.viewed(record.id)
        return record

    def _look_at(self, record: str, patient: str | None, lesion: str | None) -> None:
        """Audit a look at a record, and make sure that a press cannot go somewhere else.

        Looking at another patient closes the open one. Looking at a lesion of the open patient
        makes it the current lesion, and takes any other lesion's result off the screen.
        """
        self.session.viewed(record)
        if lesion is None:
            self.look_away()
        if patient is None:
            return
        screen = self.screen
        shown = captures.filed(self.store, screen.capture) if screen.capture else None
        shown_patient = shown.patient.id if shown and shown.patient else None
        shown_lesion = shown.lesion.id if shown and shown.lesion else None
        if patient not in (self._last_seen, screen.target.patient, shown_patient):
            self.display.conceal()  # diagnoses are revealed for one patient at a time
        self._last_seen = patient
        if screen.target.patient not in (None, patient) or shown_patient not in (None, patient):
            self._aim(NOWHERE)
        elif lesion and screen.target.patient == patient and screen.target.lesion != lesion:
            if shown and shown_lesion != lesion:
                self._aim(Target(patient, lesion))
            else:
                self.display.retarget(screen.turn, Target(patient, lesion))

    def review(self, capture: str, question: Question | None = None) -> None:
        """Search a stored capture, or the one on the screen in another way."""
        question = question or Question()
        if not question.is_possible:
            raise RecordError("that is not one of the choices")
        filed = self.look_at_capture(capture)
        with self.display.steady:
            if self.session.clinician:
                self.display.review(filed.capture, question)
        self._follower.screen()  # which notes the records that this search rests on

    def correct_border(self, capture: str, correction: Correction, clinician: Clinician) -> None:
        """Save a capture's corrected border, and show its new result."""
        borders.correct_border(self.store, capture, correction, clinician)
        screen = self.screen
        if screen.capture != capture:
            self.review(capture)
        elif screen.stage != Stage.WORKING:
            self.review(capture, screen.question)

    def file_capture(self, capture: str, target: Target, clinician: Clinician) -> None:
        """File a capture. If it is on the screen with no patient open, open its new lesion."""
        screen = self.screen
        captures.assign(self.store, capture, target, clinician)
        lesion = captures.filed(self.store, capture).lesion
        if lesion and screen.capture == capture and not screen.target.patient:
            self.aim(Target(lesion=lesion.id))  # it was just taken, so its patient is here
            self.review(capture, screen.question)

    def set_discreet(self, discreet: bool) -> None:
        """Turn discreet mode on or off. While it is on, diagnoses are hidden until asked for."""
        prefer(self.store, discreet=discreet)
        self.display.conceal()

    @property
    def hides_diagnoses(self) -> bool:
        """Whether discreet mode is on, and the clinician has not asked to see the diagnoses."""
        return preferences(self.store).discreet and not self.screen.revealed

    def reveal(self, turn: int) -> None:
        """Show the hidden diagnoses until this turn ends, or another patient is looked at."""
        self.display.reveal(turn)

    def _aim(self, target: Target) -> None:
        with self.display.steady:
            if self.session.clinician:
                self.display.aim(target)

    def press(self) -> None:
        """Save the sharpest frame just after this instant, under what is open at this instant.

        It never raises: if no photograph is saved, the screen says why.
        """
        pressed = time.monotonic()
        if not self._pressing.acquire(blocking=False):
            return
        try:
            if pressed - self._last_press >= _LOCK_OUT and not self._closed:
                self._last_press = pressed
                self._capture(pressed)
        finally:
            self._pressing.release()

    def _capture(self, pressed: float) -> None:
        self.session.lock_if_idle()
        with self.display.steady:
            self._is_only_looking = False  # the patient is evidently here
            screen = self.display.begin_press()
        try:
            self.session.touch()
            with urgent(self.store):
                frame = self.live.sharpest_after(pressed, partial(self._begin_on, screen))
                in_use = optics.in_use(self.store, frame.camera)
                clinician = screen.clinician or NOBODY
                capture = captures.save(
                    self.store, frame.picture.file, screen.target, in_use, clinician
                )
                self._head_start.hand_over(frame, capture)
        except CameraError:
            self.display.press_failed(Stage.NO_CAMERA)
        except DiskFullError:
            self.display.press_failed(Stage.DISK_FULL)
        except Exception:  # a corrupt store, or anything else: "Hold still" must not stay
            logger.exception("a capture could not be saved")
            self.display.press_failed(Stage.NOT_SAVED)
        else:
            self._feed.camera.captured()
            self.display.press_saved(screen.turn, capture)

    def _begin_on(self, screen: Screen, frame: Frame) -> None:
        if screen.clinician and not screen.target.overview:  # no other photograph is searched
            self._head_start.begin(frame)

    def take_back_press(self, since: float) -> None:
        """Discard the photograph that was taken at the start of a long press to shut down."""
        screen = self.display.screen
        if screen.capture and self._last_press >= since - _LOCK_OUT:
            captures.set_discarded(self.store, screen.capture, True, screen.clinician or NOBODY)

    def __enter__(self) -> Self:
        self.worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._pressing:  # a press that is under way is saved before the store closes
            self._closed = True
        self.worker.close()
        self._head_start.close()
