"""The scale of a photographed ruler, and the gains that make a photographed card neutral."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.arrays import Array, Image
from pipeline.clean.field import find_view
from pipeline.errors import CalibrationError
from pipeline.regions import fit_within

_SIDE = 768  # pixels at which a ruler is read
_LEAST_TICKS = 4
_ANGLES = 4  # that are tried
_NEARLY_ALL = 0.8  # of the ticks, as the picture's edge cuts some strips short
_STRIP = 5  # pixels; a tick must cross three strips
_STRAIGHT = 0.7  # pixels by which a tick may shift from one strip to the next
_EVEN = 0.12  # share of the spacing by which a tick may be out of step
_DIMMEST, _BRIGHTEST = 80, 245  # levels of a card
_MOST_GAIN, _MOST_SPREAD = 1.4, 0.12


@dataclass(frozen=True)
class Ruler:
    """The ticks that were found in a photograph of a ruler."""

    spacing: float  # between two ticks, as a share of the picture's width
    picture: Image  # with a line on each tick, for a person to check


def read_ruler(image: Image) -> Ruler:
    """Find evenly spaced dark ticks, at any angle."""
    small = fit_within(image, _SIDE).copy()
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    dark = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((31, 31), np.uint8))
    y, x = np.nonzero(dark > max(25, 0.4 * dark.max()))
    if len(x) < 20 * _LEAST_TICKS:
        raise _no_ruler()
    found = [
        (ticks, angle) for angle in _likely_angles(x, y) for ticks in _rows_of_ticks(x, y, angle)
    ]
    if not found:
        raise _no_ruler()
    most = max(len(ticks) for ticks, _ in found)  # the finest graduation
    finest = [each for each in found if len(each[0]) >= _NEARLY_ALL * most]
    ticks, angle = sorted(finest, key=lambda each: each[0][1] - each[0][0])[len(finest) // 2]
    normal = np.array([np.cos(angle), np.sin(angle)])
    line = np.array([-np.sin(angle), np.cos(angle)])
    for tick in ticks - _SIDE + 0.5:
        ends = [
            np.rint(tick * normal + reach * line).astype(int).tolist()
            for reach in (-2 * _SIDE, 2 * _SIDE)
        ]
        cv2.line(small, ends[0], ends[1], (0, 110, 255), 1, cv2.LINE_AA)
    return Ruler(float(ticks[1] - ticks[0]) / small.shape[1], small)


def _profile(x: Array, y: Array, angle: float) -> Array:
    """Count the dark pixels at each distance along a ruler that lies at this angle."""
    along = x * np.cos(angle) + y * np.sin(angle) + _SIDE
    return np.convolve(np.bincount(along.astype(int), minlength=3 * _SIDE), [1, 2, 1], "same")


def _likely_angles(x: Array, y: Array) -> Array:
    """Return the angles at which the dark pixels line up best.

    A ruler's own edge is as sharp as its ticks, so there are several.
    """
    y, x = (each[:: 1 + len(x) // 20_000] for each in (y, x))
    angles = np.radians(np.arange(0, 180, 0.5))
    sharpness = np.array([np.square(np.diff(_profile(x, y, each))).sum() for each in angles])
    is_peak = (sharpness >= np.roll(sharpness, 1)) & (sharpness >= np.roll(sharpness, -1))
    likely: Array = angles[is_peak][np.argsort(-sharpness[is_peak])[:_ANGLES]]
    return likely


def _rows_of_ticks(x: Array, y: Array, angle: float) -> Iterator[Array]:
    """Yield the even ticks of each narrow strip along the ruler, if its neighbours have them too.

    In strips, the short ticks, the long ones and the numerals do not hide each other.
    """
    strip = (y * np.cos(angle) - x * np.sin(angle)) // _STRIP
    rows = [
        _even_ticks(_profile(x[strip == number], y[strip == number], angle))
        for number in np.arange(strip.min(), strip.max() + 1)
    ]
    for before, ticks, after in zip(rows, rows[1:], rows[2:], strict=False):
        if before is None or ticks is None or after is None:
            continue
        offsets = [np.abs(ticks[:, None] - other).min(axis=1) for other in (before, after)]
        if max(np.median(each) for each in offsets) < _STRAIGHT:
            yield ticks


def _no_ruler() -> CalibrationError:
    return CalibrationError("no ruler found: lay it flat across the field, in focus")


def _even_ticks(profile: Array) -> Array | None:
    """Where the peaks of a profile would be if exactly even, or None if they are not."""
    if not profile.any():
        return None
    floor = np.median(profile[profile > 0]) * (profile > 0).mean()
    high = profile > floor + 0.25 * (profile.max() - floor)
    edges = np.flatnonzero(np.diff(np.r_[False, high, False])).reshape(-1, 2)
    places = np.array([np.average(np.arange(a, b), weights=profile[a:b]) for a, b in edges])
    if len(places) < _LEAST_TICKS:
        return None
    gaps = np.diff(places)
    in_step = np.abs(gaps / np.median(gaps) - 1) < _EVEN
    runs = np.flatnonzero(np.diff(np.r_[False, in_step, False])).reshape(-1, 2)
    first, last = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
    if last - first + 1 < max(_LEAST_TICKS, 0.7 * len(places)):
        return None
    steps = np.arange(last - first + 1)
    return np.polyval(np.polyfit(steps, places[first : last + 1], 1), steps)


def read_card(image: Image) -> tuple[float, ...]:
    """The gains of red, green and blue that make a white or grey card neutral."""
    view = find_view(image)
    width, height = view.size
    middle = view.image[height // 4 : -height // 4, width // 4 : -width // 4].reshape(-1, 3)
    levels = np.median(middle, axis=0)
    if levels.max() > _BRIGHTEST:
        raise CalibrationError("the card is too bright: use a grey one, or lower the light")
    if levels.min() < _DIMMEST:
        raise CalibrationError("the card is too dark: raise the light")
    gains = levels.mean() / levels
    if gains.max() / gains.min() > _MOST_GAIN or (middle.std(axis=0) / levels).max() > _MOST_SPREAD:
        raise CalibrationError("this is not a plain white or grey card")
    return tuple(round(gain, 4) for gain in gains.tolist())
