"""Photographs made ready for print, each with its lesion's size."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from clinic.atlas.analysis_cache import Pictures
from clinic.skin_check import grading
from pipeline.clean.field import WORKING_SIDE, View, find_view
from pipeline.codec import decode, encode_jpeg
from pipeline.describe.signature import descriptions
from pipeline.errors import NotFoundError, UnreadableImageError
from pipeline.names import SPOILING
from pipeline.network.model import signature_version
from pipeline.photograph import with_white
from pipeline.quality import find_faults
from store.db.database import Store
from store.db.derived import load_derived, source_of
from store.db.queries.photographs import Grade, differences
from store.db.records import Capture


@dataclass(frozen=True)
class Plate:
    """One photograph on a sheet."""

    capture: Capture
    jpeg: bytes | None  # its field of view; None if the image is missing or damaged here
    diameter_mm: float | None  # None unless the scale is calibrated and the picture is sound


def best_of_last_day(store: Store, pictures: Pictures, taken: list[Capture]) -> Capture | None:
    """Return the best of the latest day's photographs, and of equals the latest.

    Grading one takes a whole analysis, so it is done only where there is a choice.
    """
    last = max((each.local_day for each in taken), default=None)
    rivals = [each for each in taken if each.local_day == last]
    if len(rivals) < 2:
        return next(iter(rivals), None)

    def best(own: list[Capture], grades: dict[str, Grade]) -> list[Capture]:
        return [max(reversed(own), key=lambda each: grades.get(each.id, Grade.GOOD))]

    doubted = set()
    while True:
        (chosen,) = grading.settled(store, pictures, rivals, best)
        if chosen.id in doubted or not _looks_misfiled(store, pictures, chosen):
            return chosen
        doubted.add(chosen.id)  # its grade has dropped, so a rival may now be the best


def _looks_misfiled(store: Store, pictures: Pictures, capture: Capture) -> bool:
    """Check a photograph as the bedside does, whose doubts stay in the room that took it."""
    kept = differences(store, [capture.id], signature_version(store.model)).get(capture.id)
    if kept and (kept.amount or 0) <= 1:
        return False
    with suppress(NotFoundError, UnreadableImageError):
        has_past = grading.reference(store, pictures, capture) is not None
        return has_past and grading.looks_misfiled(store, pictures, capture.id)
    return False


def plate(store: Store, pictures: Pictures, capture: Capture) -> Plate:
    with suppress(NotFoundError, UnreadableImageError):
        source = source_of(store, capture.id)
        frame = decode(source.file, min_side=WORKING_SIDE)
        view = find_view(frame.image)
        jpeg, diameter = encode_jpeg(with_white(view.image, source.white), quality=85), None
        if capture.mm_per_pixel and (pixels := _diameter(store, pictures, capture, view)):
            diameter = pixels * view.scale(frame.size[0]) * capture.mm_per_pixel
        return Plate(capture, jpeg, diameter)
    return Plate(capture, None, None)


def _diameter(store: Store, pictures: Pictures, capture: Capture, view: View) -> float | None:
    """Return the longest chord in the view's pixels, as `measures.measure` finds it.

    The stored signature holds it, so a photograph is analysed only if it has no current one.
    """
    if SPOILING.intersection(find_faults(view.image, view.field, lesion_in_view=True)):
        return None
    stored = load_derived(store, capture.id)
    if stored and stored.version == signature_version(store.model):
        signature, has_border = stored.signature, not stored.whole_field
    else:
        grading.grade(store, pictures, capture.id)  # which keeps the signature for the next time
        analysis = pictures.analysis(capture.id)
        signature, has_border = analysis.signature, not analysis.whole_field
    between_centres = float(descriptions(signature)["diameter"].view(np.float32)[0])
    return between_centres + 0.5 if has_border else None
