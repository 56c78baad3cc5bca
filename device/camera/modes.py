"""The modes that a USB scope offers, and which of them to use."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

MJPG = "MJPG"
# What OpenCV can read, the best first. MJPG is the camera's own JPEG, which a capture keeps.
_FORMATS = (MJPG, "YUYV", "UYVY", "NV12", "NV21", "YU12", "YV12", "BGR3", "RGB3", "JPEG")
_SLOWEST, _AMPLE = 5, 30  # frames a second; more than ample would only load the processor
_STEP_DOWN = 0.7  # of a mode's pixels, at most, in the one that is tried after it
_NARROWEST = 640  # pixels; a smaller picture is of no use, so none is fallen back on
_UNSTATED_RATE = 15.0  # for a driver that lists none


@dataclass(frozen=True)
class Mode:
    """One way in which a camera can stream."""

    format: str  # its four-letter code
    width: int
    height: int
    rate: float  # frames a second

    @property
    def pixels(self) -> int:
        return self.width * self.height


def list_modes(path: Path) -> list[Mode]:
    """Ask the driver for the modes that OpenCV can read. Raises `OSError` if it is unplugged."""
    from linuxpy.video import device as v4l2  # slow to load, and the demo never needs it

    with v4l2.Device(path) as camera:
        formats = {
            each.pixel_format: each.pixel_format.to_bytes(4, "little").decode("latin-1")
            for each in camera.info.buffer_formats(v4l2.BufferType.VIDEO_CAPTURE)
        }
        readable = [number for number, code in formats.items() if code in _FORMATS]
        return [
            Mode(formats[each.pixel_format], each.width, each.height, rate)
            for each in v4l2.iter_read_pixel_formats_frame_intervals(camera, readable)
            for rate in _rates(float(each.min_fps), float(each.max_fps))
        ]


def _rates(*ends: float) -> set[float]:
    """Return the rates that are worth trying in a range. Most ranges hold a single rate."""
    slowest, fastest = sorted(ends)
    return {fastest or _UNSTATED_RATE, *([_AMPLE] if slowest < _AMPLE < fastest else [])}


def choose_modes(modes: Iterable[Mode], widest: float) -> list[Mode]:
    """Return the best mode, and then ever smaller ones for a cable that cannot carry it.

    The best is the largest that is no wider than `widest` and fast enough for a live view. If none
    is narrow enough or fast enough, the nearest to that is taken.
    """
    ranked = sorted(
        modes,
        key=lambda mode: (
            max(0, mode.width - widest),
            max(0, _SLOWEST - mode.rate),
            -mode.pixels,
            _FORMATS.index(mode.format),
            abs(mode.rate - _AMPLE),
        ),
    )
    chosen = ranked[:1]
    for mode in ranked:
        is_a_step_down = mode.pixels <= _STEP_DOWN * chosen[-1].pixels
        if is_a_step_down and _NARROWEST <= mode.width <= widest:
            chosen.append(mode)
    return chosen
