"""The thread that keeps the atlas current and answers for the capture on the screen."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from clinic.atlas.analysis_cache import Pictures
from clinic.atlas.inspection import doubts_of
from clinic.atlas.signatures import catch_up, derived_from, load_atlas
from clinic.atlas.weights import current
from clinic.bedside.answering import answer_for, record
from clinic.bedside.display import Display
from clinic.bedside.following import Follower
from clinic.bedside.screen import Outcome, Preparation, Screen, Stage
from clinic.common.priority import urgent
from clinic.neighbours.search import search
from clinic.skin_check.grading import looks_misfiled
from pipeline.errors import NotFoundError
from store.atlas.atlas import Atlas
from store.db.database import Store
from store.db.derived import drawn_border

_IDLE = 1.0  # seconds between looks for new cases

logger = logging.getLogger(__name__)


class _ClosingError(Exception):
    """Ends long work early."""


class Worker(threading.Thread):
    """The thread that owns the atlas, and searches it whenever the screen waits for an answer."""

    def __init__(
        self, store: Store, display: Display, follower: Follower, pictures: Pictures
    ) -> None:
        super().__init__(name="analysis", daemon=True)
        self._store, self._display, self._pictures = store, display, pictures
        self._follower = follower
        self.atlas: Atlas | None = None  # None while it is loading
        self._changing = threading.Lock()
        self.ready = False
        self.beat = time.monotonic()  # when it last showed that it is not stuck
        self._preparing_since = self.beat
        self._closing = False

    def close(self) -> None:
        self._closing = True
        self._display.redraw()  # which wakes the thread
        self.join()

    @contextmanager
    def atlas_at_rest(self) -> Iterator[Atlas | None]:
        """Lend the atlas to another thread. Gives None while the atlas is being prepared."""
        at_rest = self._changing.acquire(timeout=_IDLE)
        try:
            yield self.atlas if at_rest else None
        finally:
            if at_rest:
                self._changing.release()

    def run(self) -> None:
        failing = False
        while not self._closing:
            self.beat = time.monotonic()
            screen = self._display.screen
            try:
                self._work(screen)
                failing = False
            except _ClosingError:
                return
            except Exception:  # one bad capture must not end the clinic's day
                if screen.awaits_answer or not failing:
                    logger.exception("the search failed")
                failing, self.ready = True, False
                if screen.awaits_answer:
                    self._display.conclude(screen.turn, Outcome(Stage.FAILED))
            self._display.wait(screen, _IDLE)

    def _work(self, screen: Screen) -> None:
        # This notes what a search rests on, and lets the screen follow while no page is open.
        self._follower.screen()
        atlas = self._current_atlas()
        if not (screen.capture and screen.awaits_answer):
            return
        with urgent(self._store):
            border = drawn_border(self._store, screen.capture)
            try:
                analysis = self._pictures.analysis(screen.capture)
                outcome = answer_for(self._store, atlas, screen, analysis)
            except NotFoundError:
                if self._follower.screen().turn == screen.turn:
                    raise  # the capture is there, but its image is not
                return  # it has just been erased
            derived = derived_from(atlas.model, analysis, border)
            record(self._store, self._display, screen, derived, outcome.answer)
            self._display.conclude(screen.turn, outcome)
        try:  # after the answer, so as not to delay it
            if looks_misfiled(self._store, self._pictures, screen.capture):
                self._display.warn_that_it_differs(screen.turn)
        except Exception:  # the result stands without it
            logger.exception("a capture could not be compared with its lesion's earlier ones")

    def _current_atlas(self) -> Atlas:
        try:
            with self._changing:
                if self.atlas and not catch_up(self._store, self.atlas, self._report):
                    self.atlas = None  # so that two are never in memory
            if self.atlas is None:
                self._pictures.forget()
                self.atlas = load_atlas(self._store, self._report)
        finally:
            self._display.show_preparation(None)
        if not self.ready and self.atlas.size:
            self._warm_up(self.atlas)
        self.ready = True
        return self.atlas

    def _warm_up(self, atlas: Atlas) -> None:
        """Answer for one of the cases, so that the first press need not load the kernels."""
        first_case = atlas.cases[int(atlas.live.argmax())]
        analysis = self._pictures.analysis(first_case.capture)
        _ = analysis.faults  # computed when first asked for
        doubts_of(analysis, drawn=False)
        search(atlas, analysis.signature, current(self._store, atlas.model))

    def _report(self, done: int, total: int) -> None:
        if self._closing:
            raise _ClosingError
        self.beat = time.monotonic()
        if not done:
            self._preparing_since = self.beat
        self._display.show_preparation(Preparation(done, total, self.beat - self._preparing_since))
