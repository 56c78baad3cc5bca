"""The bedside: a press saves a frame, and a worker finds its nearest cases."""

import json
import logging
import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from clinic.accounts import Clinician
from clinic.inspection import faults_of
from clinic.screen import Display, Stage
from clinic.search import search
from clinic.signatures import load_atlas
from clinic.weights import current
from device.feed import Feed
from pipeline.analysis import analyse
from pipeline.codec import encode_jpeg
from pipeline.doubts import find_doubts
from pipeline.drawing import with_border
from pipeline.errors import CameraError, EmptyAtlasError, StoreError
from pipeline.names import Fault
from pipeline.regions import fit_within
from store import cases, changes
from store.atlas import Atlas
from store.database import Store
from store.records import Capture, Showing, now, random_id

_LOCK_OUT = 0.4  # seconds; a second press within it is a bounce
_FRAME_WAIT = 2.0  # seconds; a later frame may no longer show what was aimed at
_STALE = 1.0  # seconds; an older frame is not live
_IDLE = 1.0  # seconds between looks for new cases
_SCREEN_SIDE = 800  # pixels

log = logging.getLogger(__name__)


class _ClosingError(Exception):
    """Ends long work early."""


@dataclass(frozen=True)
class _Job:
    press: int
    capture: str
    file: bytes
    clinician: Clinician


class Station:
    def __init__(self, store: Store, feed: Feed) -> None:
        self.display = Display()
        self.simulated = store.simulated
        self._store, self._feed = store, feed
        self._atlas: Atlas | None = None
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._pressing = threading.Lock()
        self._last_press = float("-inf")
        self._closing = False
        self._ready = False
        self._worker = threading.Thread(target=self._work, name="analysis", daemon=True)

    def press(self, clinician: Clinician) -> None:
        """Save the first frame exposed from now on, then have it searched."""
        pressed = time.monotonic()
        if not self._pressing.acquire(blocking=False):
            return
        try:
            if pressed - self._last_press >= _LOCK_OUT:
                self._last_press = pressed
                self._capture(self.display.begin(), pressed, clinician)
        finally:
            self._pressing.release()

    def live(self, after: float) -> tuple[bytes, float]:
        """The newest frame as a JPEG, and its time, to pass as `after` for the next."""
        moment = time.monotonic()
        frame = self._feed.frame_after(min(max(moment - _STALE, after), moment), _STALE)
        return encode_jpeg(fit_within(frame.image, _SCREEN_SIDE), quality=75), frame.time

    def preview(self, capture: str) -> bytes | None:
        """The picture of a case that is on the screen."""
        answer = self.display.screen.answer
        shown = answer and any(n.case.capture == capture for n in answer.neighbours)
        return cases.preview(self._store, capture) if shown else None

    def health(self) -> dict[str, bool]:
        camera = False
        with suppress(CameraError):
            camera = bool(self._feed.frame_after(time.monotonic() - _STALE, 0))
        return {"worker": self._worker.is_alive(), "ready": self._ready, "camera": camera}

    def _capture(self, press: int, pressed: float, clinician: Clinician) -> None:
        try:
            frame = self._feed.frame_after(pressed, _FRAME_WAIT)
            with self._store.transaction():
                capture = Capture(
                    random_id(),
                    self._store.add_image(frame.file),
                    taken_at=now(),
                    clinician=clinician.id,
                    device=self._store.device,
                )
                changes.write(self._store, capture, clinician.id)
        except CameraError:
            self.display.update(press, stage=Stage.NO_CAMERA)
        except StoreError:
            log.exception("a capture could not be saved")
            self.display.update(press, stage=Stage.NOT_SAVED)
        else:
            picture = encode_jpeg(fit_within(frame.image, _SCREEN_SIDE))
            self.display.update(press, capture=capture.id, picture=picture)
            self._jobs.put(_Job(press, capture.id, frame.file, clinician))
            self._feed.camera.captured()

    def _work(self) -> None:
        job, failing = None, False
        while not self._closing:
            try:
                atlas = self._current_atlas()
                if job and job.press == self.display.screen.press:
                    self._answer(job, atlas)
                failing = False
            except _ClosingError:
                return
            except Exception:  # one bad capture must not end the clinic's day
                if job or not failing:
                    log.exception("the search failed")
                failing, self._ready = True, False
                if job:
                    self.display.update(job.press, stage=Stage.FAILED)
            try:
                job = self._jobs.get(timeout=_IDLE)
            except queue.Empty:
                job = None

    def _current_atlas(self) -> Atlas:
        if self._atlas is None or self._atlas.revision != cases.revision(self._store):
            self._atlas = None  # so that two are never in memory
            try:
                self._atlas = load_atlas(self._store, self._report)
            finally:
                if self.display.screen.preparing:
                    self.display.update(preparing=None)
        if not self._ready:
            self._warm_up(self._atlas)
        return self._atlas

    def _warm_up(self, atlas: Atlas) -> None:
        """Load the compiled kernels now rather than at the first press."""
        if atlas.cases:
            file, _ = cases.source_files(self._store, atlas.cases[0].capture)
            search(
                atlas,
                analyse(file, atlas.model, labelled=True).signature,
                current(self._store, atlas.model),
            )
        self._ready = True

    def _report(self, done: int, total: int) -> None:
        if self._closing:
            raise _ClosingError
        self.display.update(preparing=(done, total))

    def _answer(self, job: _Job, atlas: Atlas) -> None:
        analysis = analyse(job.file, atlas.model, labelled=True)
        faults = tuple(fault for fault in faults_of(analysis) if fault != Fault.NO_LESION)
        if analysis.whole_field:
            self.display.update(job.press, stage=Stage.NO_LESION, cautions=faults)
            return
        try:
            answer = search(atlas, analysis.signature, current(self._store, atlas.model))
        except EmptyAtlasError:
            self.display.update(job.press, stage=Stage.EMPTY_ATLAS)
            return
        picture, doubts = encode_jpeg(with_border(analysis)), find_doubts(analysis.lesion)
        if answer.familiar and job.press == self.display.screen.press:
            shown = [(n.case.capture, n.distance) for n in answer.neighbours]
            record = Showing(random_id(), job.capture, answer.weights.to_json(), json.dumps(shown))
            with self._store.transaction():
                changes.write(self._store, record, job.clinician.id)
        self.display.update(
            job.press,
            stage=Stage.ANSWERED,
            picture=picture,
            answer=answer,
            cautions=(*faults, *doubts),
        )

    def __enter__(self) -> Self:
        self._worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._jobs.put(None)
        self._worker.join()
