"""The one path from an image file to a signature, for captures, imports and queries alike."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import cached_property, partial

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask
from pipeline.border.classical import segment
from pipeline.border.scene import Scene
from pipeline.border.textbook.methods import METHODS, segment_by
from pipeline.clean.field import WORKING_SIDE, View, find_view
from pipeline.clean.hair import find_hair
from pipeline.clean.ink import without_ink
from pipeline.clean.inpaint import paint_over
from pipeline.codec import Decoded, decode, decode_mask, encode_jpeg
from pipeline.describe.segmented import Segmented
from pipeline.describe.signature import describe
from pipeline.errors import NoLesionError, UnreadableImageError
from pipeline.names import SPOILING, Fault
from pipeline.network import inference
from pipeline.network.model import Model
from pipeline.photograph import Photograph
from pipeline.quality import find_faults
from pipeline.regions import fit_within, solid

_SURE = 2.5  # a gate's score: hairy bare skin reaches about 2, and 99% of fold 1's lesions exceed 4
_PREVIEW_SIDE = 320  # pixels
_PREVIEW_MARGIN = 1.25  # times the lesion's extent
_PREVIEW_LEAST = 0.55  # of the short side, so that a small lesion still looks small


@dataclass(frozen=True, eq=False)
class Analysis:
    """One photograph, cleaned and with its border found. The signature is computed on demand."""

    frame_size: tuple[int, int]
    view: View
    lesion: Segmented
    reading: inference.Reading | None  # of the whole view, if there is a network
    whole_field: bool  # no border was found, so the whole field of view stands for the lesion

    @cached_property
    def signature(self) -> bytes:
        return describe(self.lesion, self.reading.plausibility if self.reading else 0.0)

    @cached_property
    def faults(self) -> list[Fault]:
        faults = find_faults(self.view.image, self.view.field, lesion_in_view=not self.whole_field)
        # A spoilt dermoscopy can pass for something else, and its own fault says more.
        if self.reading and self.reading.is_dermoscopy < 0 and not SPOILING & {*faults}:
            faults.append(Fault.NOT_DERMOSCOPY)
        return faults

    @property
    def scale(self) -> float:
        """How many of the file's pixels span one pixel of the view."""
        return self.view.scale(self.frame_size[0])

    @property
    def window(self) -> tuple[slice, slice]:
        """The view's rows and columns that hold the lesion and some skin, square if they can be."""
        x, y, width, height = cv2.boundingRect(self.lesion.border)
        side = max(_PREVIEW_MARGIN * max(width, height), _PREVIEW_LEAST * min(self.view.size))
        window = []
        for middle, length in zip((x + width / 2, y + height / 2), self.view.size, strict=True):
            start = int(np.clip(middle - side / 2, 0, max(0, length - side)))
            window.append(slice(start, start + int(side)))
        return window[1], window[0]

    def preview(self) -> bytes:
        """A small JPEG of the `window`."""
        return encode_jpeg(fit_within(self.view.image[self.window], _PREVIEW_SIDE))


def analyse(
    file: bytes,
    model: Model | None,
    *,
    border: bytes | None = None,
    white: Sequence[float] | None = None,
    labelled: bool = False,
    decoded: Decoded | None = None,
    beside: Executor | None = None,
) -> Analysis:
    """Find the lesion in an image file, or take it from `border`, a mask file.

    With no `model`, the path is wholly classical. An image that is `labelled` is known to show a
    lesion, so it is never refused for lack of one. `white` is the camera's calibrated gains.

    Two options only save time. `decoded` is the file after `decode_for_analysis`. With `beside`,
    the network reads the pattern there, while the caller goes on to the other channels.
    """
    photograph = Photograph(file, white, decoded)
    size, view, cleaned = photograph.size, photograph.view, photograph.cleaned
    reading = inference.read_view(model, cleaned, view.field) if model else None
    if border is not None:
        mask = _given_mask(border, view, size)
    else:
        mask = _find_mask(cleaned, view.field, reading)
    found = bool(mask.any())
    if not found and not labelled:
        raise NoLesionError
    if found:
        cleaned = without_ink(cleaned, mask, view.field)
    else:
        mask = view.field
    pattern: Array | Future[Array] | None = None
    if model:
        read = partial(_read_pattern, model, photograph, mask)
        pattern = beside.submit(read) if beside else read()
    return Analysis(size, view, Segmented(cleaned, mask, view.field, pattern), reading, not found)


def _read_pattern(model: Model, photograph: Photograph, mask: Mask) -> Array:
    return inference.read_pattern(model, photograph.crop(mask, model.crop_side))


def clean(file: bytes, white: Sequence[float] | None = None) -> tuple[tuple[int, int], View, Image]:
    """Return a file's size, its field of view, and the image of that view without its hair."""
    photograph = Photograph(file, white)
    return photograph.size, photograph.view, photograph.cleaned


def _find_mask(image: Image, field: Mask, reading: inference.Reading | None) -> Mask:
    """Take the network's border, or the classical method's if the network has none.

    The network outlines almost anything, so unless it is sure that the picture shows a lesion, the
    classical method must find one too.
    """
    if reading is None or not reading.mask.any():
        return segment(Scene(image, field))
    is_sure = reading.shows_lesion >= _SURE and reading.is_dermoscopy >= 0
    return reading.mask if is_sure or segment(Scene(image, field)).any() else field & False


def frame_mask(file: bytes, method: str, model: Model | None = None) -> Mask:
    """The border by a named method, at the file's size; empty if it finds no lesion."""
    size, view, cleaned = clean(file)
    return view.to_frame(mask_by(method, model, cleaned, view.field), size)


def mask_by(method: str, model: Model | None, image: Image, field: Mask) -> Mask:
    """Find the border of a hair-free image by one of the `BORDER_METHODS`."""
    if method in METHODS:
        return segment_by(method, Scene(image, field))
    reading = inference.read_view(model, image, field) if model and method == "network" else None
    return _find_mask(image, field, reading)


def depilate(file: bytes) -> Image:
    """The image at its own size, with nothing changed but the hair that `analyse` removes."""
    view = find_view(decode(file, min_side=WORKING_SIDE).image)
    frame = decode(file)
    return paint_over(frame.image, view.to_frame(find_hair(view.image) & view.field, frame.size))


def _given_mask(file: bytes, view: View, size: tuple[int, int]) -> Mask:
    try:
        given = decode_mask(file)
    except UnreadableImageError as error:
        raise UnreadableImageError(f"its mask is unusable: {error}") from error
    height, width = given.shape
    if abs(width * size[1] / (height * size[0]) - 1) > 0.02:
        raise UnreadableImageError(
            f"its mask is {width}×{height}, which is not the shape of its {size[0]}×{size[1]}"
        )
    mask = solid(view.from_frame(given) & view.field)
    if not mask.any():
        raise UnreadableImageError("its mask marks nothing in the field of view")
    return mask
