"""Calibrate the optics in use from the live picture, which is not kept."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from clinic.bedside.live import LiveView
from clinic.common.audit import Clinician
from clinic.common.preferences import prefer
from clinic.records import optics
from device.camera.cameras import Frame
from device.camera.feed import Feed
from pipeline.codec import encode_jpeg
from pipeline.errors import CalibrationError, CameraError
from pipeline.measure.calibration import read_card, read_ruler
from pipeline.quality import detail
from store.db.database import Store

TICKS_MM = (1.0, 0.5, 0.1)
_THIRD_STOP_UP, _THIRD_STOP_DOWN = 0.26, 0.206  # shares of the exposure: 2^(1/3) − 1, 1 − 2^(−1/3)
_LENS_SETTLES = 0.25  # seconds from asking for a position to the first frame that shows it
_FIRST_STOPS, _REFINEMENTS = 9, 4  # together they find the lens's position to 1/128 of its travel
_CLEAR_PEAK = 1.1  # times the least detail of a sweep; below that, there was nothing to focus on


@dataclass(frozen=True)
class RulerReading:
    """The ticks that were found on a ruler. A person checks them before they count."""

    camera: str
    tick_pixels: float
    ticks_across: float
    jpeg: bytes


def read_scale(frame: Frame) -> RulerReading:
    """Find the ticks of a ruler in a frame."""
    ruler = read_ruler(frame.picture.image)
    pixels = ruler.spacing * frame.picture.size[0]
    return RulerReading(frame.camera, pixels, 1 / ruler.spacing, encode_jpeg(ruler.picture))


def accept_scale(
    store: Store, camera: str, tick_pixels: float, tick_mm: float, clinician: Clinician
) -> None:
    """Calibrate the optics in use, given one tick's length in pixels and in millimetres."""
    if tick_mm not in TICKS_MM or not tick_pixels >= 1:
        raise CalibrationError("choose the distance between two ticks")
    calibrated = replace(optics.in_use(store, camera), mm_per_pixel=tick_mm / tick_pixels)
    optics.calibrate(store, camera, calibrated, clinician)


def clear_scale(store: Store, camera: str, clinician: Clinician) -> None:
    """Forget the scale of the optics in use. Later photographs have no sizes in millimetres."""
    cleared = replace(optics.in_use(store, camera), mm_per_pixel=None)
    optics.calibrate(store, camera, cleared, clinician)


def calibrate_white(store: Store, frame: Frame, clinician: Clinician) -> None:
    """Calibrate the colours of the optics in use from a frame of a grey or white card."""
    white = json.dumps(read_card(frame.picture.image))
    optics.calibrate(
        store, frame.camera, replace(optics.in_use(store, frame.camera), white=white), clinician
    )


def step_exposure(store: Store, feed: Feed, *, brighter: bool) -> None:
    """Change the exposure by a third of a stop.

    The exposure is remembered, so that one day's photographs match another's.
    """
    locks = feed.camera.locks
    if locks is None or locks.exposure is None:
        raise CalibrationError("this camera's exposure cannot be set")
    if brighter:
        wanted = locks.exposure + max(1, round(locks.exposure * _THIRD_STOP_UP))
    else:
        wanted = max(1, locks.exposure - max(1, round(locks.exposure * _THIRD_STOP_DOWN)))
    feed.camera.wanted = replace(feed.camera.wanted, exposure=wanted)
    prefer(store, exposure=wanted)
    with suppress(CameraError):  # by the next frame it has been read back
        feed.frame_after(time.monotonic(), 1)


def find_focus(store: Store, feed: Feed) -> None:
    """Move the lens to where the picture is sharpest, and keep it there from now on."""
    camera, before = feed.camera, feed.camera.wanted.focus
    if not (camera.locks and camera.locks.can_focus):
        raise CalibrationError("this camera's focus cannot be set")
    found: dict[float, float] = {}

    def try_each(positions: list[float]) -> float:
        """Look at the picture at each position, and return the sharpest position so far."""
        for position in positions:
            camera.wanted = replace(camera.wanted, focus=position)
            frame = LiveView(feed).sharpest_after(time.monotonic() + _LENS_SETTLES)
            found[position] = detail(frame.picture.image)
        return max(found, key=lambda position: found[position])

    kept = before
    try:
        best, step = try_each(np.linspace(0, 1, _FIRST_STOPS).tolist()), 1 / (_FIRST_STOPS - 1)
        for _ in range(_REFINEMENTS):
            step /= 2
            best = try_each([each for each in (best - step, best + step) if 0 <= each <= 1])
        if found[best] < _CLEAR_PEAK * min(found.values()):
            raise CalibrationError("nothing to focus on: rest the scope on a ruler or on print")
        prefer(store, focus=best)
        kept = best
    except CameraError as error:
        raise CalibrationError("the camera stopped giving a picture: try again") from error
    finally:
        camera.wanted = replace(camera.wanted, focus=kept)
