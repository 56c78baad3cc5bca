"""Find the field of view, and bring it to the one working size."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes, quantiles
from pipeline.regions import fill, fit_within, outline, resize, resize_mask

WORKING_PIXELS = 600 * 450
WORKING_SIDE = 520  # of a square at the working size: no frame needs a longer short side

_SEARCH_SIDE = 192  # pixels
# The surround is below this share of the bright skin's level, in its brightest colour.
_SURROUND_LEVEL = 0.4
_BAR_LEVEL = 0.12  # likewise; darker than the darkest lesions
_LIT_SURROUND = 0.25  # the share of a round field's surround that reflections may light
_SMALLEST_FIELD = 0.05  # share of the frame
# The lit edge is a circle or ellipse if half its points lie this near one, in radii.
_ROUND_TOLERANCE = 0.02
# A round field darkens towards its edge, so this share of the radius is left out.
_ROUND_MARGIN = 0.04


@dataclass(frozen=True)
class View:
    """A frame cropped to its field of view, at the working size."""

    image: Image
    field: Mask
    box: tuple[float, float, float, float]  # left, top, right, bottom, as shares of the frame

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    def scale(self, frame_width: int) -> float:
        """How many pixels of a frame of this width span one pixel of the view."""
        left, _, right, _ = self.box
        return frame_width * (right - left) / self.size[0]

    def to_frame(self, mask: Mask, size: tuple[int, int]) -> Mask:
        """A mask of this view, placed in a frame of the given width and height."""
        placed = np.zeros(size[::-1], bool)
        window = self.crop(placed)
        window[:] = resize_mask(mask, (window.shape[1], window.shape[0]))
        return placed

    def crop(self, frame: Array) -> Array:
        """This view's part of the whole frame, at any resolution."""
        return _crop(frame, self.box)

    def from_frame(self, mask: Mask) -> Mask:
        """A mask of the whole frame, at any resolution, as a mask of this view."""
        return resize_mask(self.crop(mask), self.size)


def find_view(frame: Image) -> View:
    """Crop a frame to its lit field of view, and scale that to the working size."""
    field = _find_field(fit_within(frame, _SEARCH_SIDE))
    x, y, width, height = cv2.boundingRect(as_bytes(field))
    rows, columns = field.shape
    box = (x / columns, y / rows, (x + width) / columns, (y + height) / rows)
    image = _crop(frame, box)
    scale = (WORKING_PIXELS / (image.shape[0] * image.shape[1])) ** 0.5
    size = (round(image.shape[1] * scale), round(image.shape[0] * scale))
    return View(resize(image, size), resize_mask(_crop(field, box), size), box)


def _crop(array: Array, box: tuple[float, float, float, float]) -> Array:
    height, width = array.shape[:2]
    left, top = int(box[0] * width + 1e-6), int(box[1] * height + 1e-6)
    right, bottom = round(box[2] * width), round(box[3] * height)
    return array[top : max(bottom, top + 1), left : max(right, left + 1)]


def _find_field(small: Image) -> Mask:
    """The frame less its black bars and, if the lit part is round, less what lies outside it.

    Darkness alone never excludes a pixel: a black lesion may run past the edge.
    """
    red, green, blue = cv2.split(small)
    level = cv2.medianBlur(cv2.max(red, cv2.max(green, blue)), 3)
    (bright,) = quantiles(level[::4, ::4], 0.95)
    lit = level > _SURROUND_LEVEL * bright
    field = np.ones(lit.shape, bool)
    if lit.all() or lit.mean() < _SMALLEST_FIELD:
        return field
    x, y, width, height = cv2.boundingRect(as_bytes(level > _BAR_LEVEL * bright))
    # A bar's last line is blurred into the picture, so it goes too.
    left, top = x + (x > 0), y + (y > 0)
    right, bottom = x + width - (x + width < lit.shape[1]), y + height - (y + height < len(lit))
    field[:] = False
    field[top:bottom, left:right] = True
    edge = outline(fill(cv2.convexHull(outline(lit))[:, 0], lit.shape))
    edge = edge[((edge > (left, top)) & (edge < (right - 1, bottom - 1))).all(axis=1)]
    radius = _ellipse_radius(edge, lit.shape)
    if radius is not None:
        surround = field & (radius > 1)
        if (lit & surround).sum() < _LIT_SURROUND * surround.sum():
            field &= radius <= 1 - _ROUND_MARGIN
    return field if field.mean() >= _SMALLEST_FIELD else np.ones_like(field)


def _ellipse_radius(edge: Array, shape: tuple[int, ...]) -> Array | None:
    """Each pixel's radius in the central, upright ellipse that `edge` follows, if there is one."""
    if len(edge) < 12:
        return None
    middle, unit = np.array(shape[::-1]) / 2, max(shape) / 2
    x, y = ((edge - middle) / unit).T
    terms = np.column_stack([x * x + y * y, x, y, x * x - y * y])
    # A slight pull towards a circle steadies the fit when only the corners are dark.
    pull = np.diag([1e-9, 1e-9, 1e-9, 1e-3 * len(edge)])
    near = np.ones(len(edge), bool)
    for _ in range(5):  # a dark lesion on the edge dents it, so the worst points are dropped
        fit = np.linalg.solve(terms[near].T @ terms[near] + pull, terms[near].sum(axis=0))
        miss = np.abs(terms @ fit - 1) / 2
        near = miss <= np.quantile(miss, 0.7)
    a, b = fit[0] + fit[3], fit[0] - fit[3]
    if min(a, b) <= 0 or max(a, b) > 4 * min(a, b) or np.median(miss) > _ROUND_TOLERANCE:
        return None
    centre = -fit[1:3] / (2 * a, 2 * b)
    if np.abs(centre).max() > 0.3:
        return None
    u = (np.arange(shape[1]) - middle[0]) / unit - centre[0]
    v = (np.arange(shape[0]) - middle[1]) / unit - centre[1]
    limit = 1 + a * centre[0] ** 2 + b * centre[1] ** 2
    radius: Array = np.sqrt((a * u * u + b * (v * v)[:, None]) / limit)
    return radius
