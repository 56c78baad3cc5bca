"""Analysing a press's frame on the spare cores, while the press is still choosing and saving it."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from clinic.atlas.analysis_cache import Pictures
from clinic.atlas.inspection import doubts_of
from clinic.records import optics
from device.camera.cameras import Frame
from pipeline.analysis import Analysis, analyse
from pipeline.errors import LesionaryError
from pipeline.network.model import Model
from store.db.database import Store
from store.db.records import Capture


@dataclass(frozen=True)
class _Begun:
    """An analysis that is under way, and all that it depends on."""

    frame: Frame
    white: str | None  # as a capture holds it
    model: Model | None
    analysis: Future[Analysis]


class HeadStart:
    """Begins on the best frame so far, and hands the work over if that frame is the one saved.

    The result is the same as the worker would get from the saved file, only sooner.
    """

    def __init__(self, store: Store, pictures: Pictures) -> None:
        self._store, self._pictures = store, pictures
        # A frame's thread waits for its parts, so the two cannot share one pool.
        self._frames = ThreadPoolExecutor(2, "frame")  # a better frame need not wait for a worse
        self._parts = ThreadPoolExecutor(4, "part")
        self._begun: _Begun | None = None

    def begin(self, frame: Frame) -> None:
        """Start on a frame, in place of any earlier one."""
        if self._begun:
            self._begun.analysis.cancel()
        with suppress(LesionaryError):  # such as a broken model: the photograph is still saved
            white, model = optics.in_use(self._store, frame.camera).white, self._store.model
            analysis = self._frames.submit(self._analyse, frame, white, model)
            self._begun = _Begun(frame, white, model, analysis)

    def hand_over(self, frame: Frame, capture: Capture) -> None:
        """Let the worker have the analysis of a frame that has just been saved as `capture`."""
        begun, self._begun = self._begun, None
        if begun and begun.frame is frame and begun.white == capture.white:
            self._pictures.expect(capture.id, begun.model, begun.analysis)

    def _analyse(self, frame: Frame, white: str | None, model: Model | None) -> Analysis:
        """Find the border. Then the network, the doubts and the other channels run side by side."""
        analysis = analyse(
            frame.picture.file,
            model,
            white=json.loads(white) if white else None,
            labelled=True,
            decoded=frame.picture.decoded,
            beside=self._parts,
        )
        doubts = self._parts.submit(doubts_of, analysis, drawn=False)
        _ = analysis.faults, analysis.signature  # each is kept once it has been asked for
        doubts.exception()  # if it failed, it fails again where it is needed
        return analysis

    def close(self) -> None:
        self._frames.shutdown(cancel_futures=True)
        self._parts.shutdown()
