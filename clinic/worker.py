"""The thread that keeps the atlas current and answers for the capture on the screen."""

import json
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from clinic import captures, follow_up, lesions, patients
from clinic.captures import Filed, Target
from clinic.inspection import doubts_of
from clinic.pictures import Pictures
from clinic.priority import urgent
from clinic.screen import Display, Screen, Stage
from clinic.search import Answer, search
from clinic.signatures import catch_up, derived_from, load_atlas
from clinic.weights import current
from pipeline.analysis import Analysis
from pipeline.errors import EmptyAtlasError, NotFoundError
from pipeline.names import Fault
from store import changes
from store.atlas import Atlas
from store.database import Store
from store.derived import drawn_border, save_derived
from store.records import Patient, Showing, random_id
from store.sites import NOT_COVERED, REGIONS

_IDLE = 1.0  # seconds between looks for new cases
_SPOILING = {Fault.BLURRED, Fault.BURNT, Fault.DARK}

log = logging.getLogger(__name__)


class _ClosingError(Exception):
    """Ends long work early."""


class Worker(threading.Thread):
    def __init__(self, store: Store, display: Display, pictures: Pictures) -> None:
        super().__init__(name="analysis", daemon=True)
        self._store, self._display, self._pictures = store, display, pictures
        self.atlas: Atlas | None = None  # None while it is loading
        self._changing = threading.Lock()
        self.ready = False
        self.beat = time.monotonic()  # when it last showed that it is not stuck
        self._closing = False

    def close(self) -> None:
        self._closing = True
        self._display.update()
        self.join()

    @contextmanager
    def atlas_at_rest(self) -> Iterator[Atlas | None]:
        """For another thread: the atlas, unless it is being prepared."""
        at_rest = self._changing.acquire(timeout=_IDLE)
        try:
            yield self.atlas if at_rest else None
        finally:
            if at_rest:
                self._changing.release()

    def run(self) -> None:
        failing = False
        while not self._closing:
            self.beat, screen = time.monotonic(), self._display.screen
            asked = screen.stage == Stage.WORKING and screen.capture and screen.clinician
            try:
                atlas = self._current_atlas()
                if asked:
                    with urgent(self._store):
                        self._display.update(screen.turn, **self._answer(screen, atlas))
                    self._check_lesion(screen)
                self._drop_what_is_gone()
                failing = False
            except _ClosingError:
                return
            except NotFoundError:
                self._display.update(screen.turn, stage=Stage.READY, capture=None)
            except Exception:  # one bad capture must not end the clinic's day
                if asked or not failing:
                    log.exception("the search failed")
                failing, self.ready = True, False
                if asked:
                    self._display.update(screen.turn, stage=Stage.FAILED)
            self._display.wait(screen, _IDLE)

    def _current_atlas(self) -> Atlas:
        try:
            with self._changing:
                if self.atlas and not catch_up(self._store, self.atlas, self._report):
                    self.atlas = None  # so that two are never in memory
            if self.atlas is None:
                self._pictures.forget()
                self.atlas = load_atlas(self._store, self._report)
        finally:
            if self._display.screen.preparing:
                self._display.update(preparing=None)
        if not self.ready and self.atlas.size:  # load the kernels now, not at the first press
            analysis = self._pictures.analysis(
                self.atlas.cases[int(self.atlas.live.argmax())].capture
            )
            analysis.faults, doubts_of(analysis, drawn=False)
            search(self.atlas, analysis.signature, current(self._store, self.atlas.model))
        self.ready = True
        return self.atlas

    def _report(self, done: int, total: int) -> None:
        if self._closing:
            raise _ClosingError
        self.beat = time.monotonic()
        self._display.update(preparing=(done, total))

    def _drop_what_is_gone(self) -> None:
        """A sync or a correction may erase or change what is on the screen."""
        screen, store = self._display.screen, self._store
        shown = [each.case for each in screen.answer.neighbours] if screen.answer else []
        holds = "SELECT 1 FROM cases WHERE capture = ? AND diagnosis = ? AND confirmed_by = ?"
        exists = "SELECT 1 FROM captures WHERE id = ?"
        if screen.target.patient and not store.get(Patient, screen.target.patient):
            changed: dict[str, Any] = {"target": Target()}
        elif screen.capture and not store.value(exists, screen.capture):
            changed = {}
        elif not all(store.value(holds, c.capture, c.diagnosis, c.confirmed_by) for c in shown):
            changed = {
                "stage": Stage.WORKING,
                "capture": screen.capture,
                "question": screen.question,
            }
        else:
            return
        with self._display.steady:
            if self._display.screen.turn == screen.turn:
                self._display.clear(**changed)

    def _answer(self, screen: Screen, atlas: Atlas) -> dict[str, Any]:
        """The changes to the screen."""
        store, question = self._store, screen.question
        filed = captures.filed(store, screen.capture or "")
        border = drawn_border(store, filed.capture.id)
        analysis = self._pictures.analysis(filed.capture.id)
        faults = tuple(fault for fault in analysis.faults if fault != Fault.NO_LESION)
        stage, answer, doubts = Stage.ANSWERED, None, []
        if filed.lesion and filed.lesion.site in NOT_COVERED:
            stage = Stage.NOT_COVERED
        elif analysis.whole_field:
            stage = Stage.NO_LESION
        elif _SPOILING & {*faults} and not question.insist:
            stage = Stage.POOR_PICTURE
        else:
            try:
                answer = self._search(screen, atlas, filed, analysis)
                doubts = doubts_of(analysis, drawn=bool(border))
            except EmptyAtlasError:
                stage = Stage.EMPTY_REGION if question.region else Stage.EMPTY_ATLAS
        derived = derived_from(atlas.model, analysis, border)
        with store.transaction():
            save_derived(store, filed.capture.id, derived)
            shows = answer and answer.familiar and self._display.screen.turn == screen.turn
            if answer and shows and screen.clinician:
                cases = json.dumps([(n.case.capture, n.distance) for n in answer.neighbours])
                record = Showing(random_id(), filed.capture.id, answer.weights.to_json(), cases)
                changes.write(store, record, screen.clinician.id)
        return {"stage": stage, "answer": answer, "cautions": (*faults, *doubts)}

    def _check_lesion(self, screen: Screen) -> None:
        """After the answer, so as not to delay it: is this the next mole, under the last one?"""
        filed = captures.filed(self._store, screen.capture or "")
        if filed.lesion and self._display.screen.turn == screen.turn:
            others = lesions.chart(self._store, filed.lesion.id).captures
            earlier = [c for c in others if (c.taken_at or "") < (filed.capture.taken_at or "")]
            if earlier and follow_up.step(self._pictures, earlier[-1], filed.capture).marked:
                self._display.update(screen.turn, differs=True)

    def _search(self, screen: Screen, atlas: Atlas, filed: Filed, analysis: Analysis) -> Answer:
        store, question = self._store, screen.question
        people = []
        if patient := filed.patient.id if filed.patient else screen.target.patient:
            imported = patients.imported_lesions(store, patient)
            people = [patient, *(lesion.source_patient or "" for lesion in imported)]
        weights = current(store, atlas.model, question.by)
        sites = REGIONS[question.region] if question.region else ()
        return search(atlas, analysis.signature, weights, people=people, sites=sites)
