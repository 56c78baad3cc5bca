"""What a camera is, and the two that show files."""

import itertools
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from device.simulator import DIAGNOSES, simulate
from pipeline.arrays import Image
from pipeline.codec import Decoded, encode_jpeg, read_file
from pipeline.errors import CameraError, UnreadableImageError
from pipeline.photograph import decode_for_analysis

_FRAME_SECONDS = 1 / 30
_FIRST_LIVE_SEED = 1_000_000  # far from the seeds of the demo's atlas
_SIMULATED_MIX = ("nevus",) * 4 + ("melanoma", "benign keratosis") + DIAGNOSES

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Picture:
    """A frame's pixels, as the camera gave them: an encoded file or an RGB array.

    Most frames are never looked at, so the other form is made only on demand.
    """

    data: bytes | Image
    size: tuple[int, int]

    @property
    def image(self) -> Image:
        """The RGB array, for the live view. It may be smaller than `size`."""
        return self.decoded.image if isinstance(self.data, bytes) else self.data

    @cached_property
    def decoded(self) -> Decoded:
        """The `file`, decoded as an analysis would."""
        try:
            return decode_for_analysis(self.file)
        except UnreadableImageError as error:
            raise CameraError("the camera gave a damaged frame") from error

    @cached_property
    def file(self) -> bytes:
        """The encoded file, which is what a capture keeps."""
        return self.data if isinstance(self.data, bytes) else encode_jpeg(self.data, quality=96)

    @classmethod
    def of_file(cls, file: bytes) -> "Picture":
        return cls(file, decode_for_analysis(file).size)


@dataclass(frozen=True)
class Frame:
    """One picture from a camera, and when it was exposed."""

    picture: Picture
    model: str  # of camera
    time: float = field(default_factory=time.monotonic)  # no later than the start of its exposure

    @property
    def camera(self) -> str:
        """The camera's model and resolution, which together name a calibration."""
        return "{} {}×{}".format(self.model, *self.picture.size)


@dataclass(frozen=True)
class Locks:
    """Which settings are fixed, as read back from the camera, which may ignore what it is told."""

    exposure: int | None  # in tenths of a millisecond; None if it stays automatic
    white_balance: bool
    can_focus: bool = False  # its lens can be set
    autofocus: bool = False  # its lens still moves by itself


@dataclass(frozen=True)
class Wanted:
    """The settings that were chosen for the camera. None leaves one as the camera has it."""

    exposure: int | None = None  # in tenths of a millisecond
    focus: float | None = None  # from 0 to 1, over the travel of its lens


class Camera:
    """A source of frames. Each kind of camera overrides `read`."""

    locks: Locks | None = None  # None for one with no controls
    wanted = Wanted()  # any thread may replace it; the next read applies it

    @property
    def is_steady(self) -> bool:
        """Whether exposure, white balance and focus stay fixed, so that photographs compare."""
        locks = self.locks
        if not locks:
            return True
        return locks.exposure is not None and locks.white_balance and not locks.autofocus

    @property
    def is_hung(self) -> bool:
        """Whether there is no camera, and the driver has yet to let go of an earlier one."""
        return False

    def read(self) -> Frame:
        """Wait for the next frame. Raises `CameraError` if there is none."""
        raise NotImplementedError

    def captured(self) -> None:
        """Tell the camera that a frame was kept. One that shows files moves on to the next."""

    def close(self) -> None:
        """Let go of the hardware."""


class _Slides(Camera):
    """Shows one file after another, as if the scope moved on after each capture."""

    def __init__(self) -> None:
        self._slide: Picture | None = None

    def read(self) -> Frame:
        slide = self._slide
        if slide is None:
            slide = self._slide = self._next()
        frame = Frame(slide, type(self).__name__.removesuffix("Camera"))
        time.sleep(_FRAME_SECONDS)
        return frame

    def captured(self) -> None:
        self._slide = None

    def _next(self) -> Picture:
        raise NotImplementedError


class FolderCamera(_Slides):
    """A camera that shows image files, over and over. It skips any that cannot be read."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__()
        self._count, self._paths = len(paths), itertools.cycle(paths)

    def _next(self) -> Picture:
        for path in itertools.islice(self._paths, self._count):
            try:
                return Picture.of_file(read_file(path))
            except UnreadableImageError as error:
                logger.warning("passing over %s: %s", path.name, error)
        raise CameraError("no image in the folder can be read")


class SimulatedCamera(_Slides):
    """A camera that shows simulated lesions, none of which is in the demo's atlas."""

    def __init__(self) -> None:
        super().__init__()
        self._seeds: Iterator[int] = itertools.count(_FIRST_LIVE_SEED)

    def _next(self) -> Picture:
        return Picture.of_file(simulated_photograph(next(self._seeds))[0])


def simulated_photograph(seed: int) -> tuple[bytes, str]:
    """Return a JPEG such as a clinic might take, and the diagnosis that it was drawn as."""
    chance = np.random.default_rng(seed)
    lesion = simulate(
        seed,
        diagnosis=_SIMULATED_MIX[chance.integers(len(_SIMULATED_MIX))],
        hairs=int(chance.choice([0, 0, 3, 10])),
        round_field=chance.random() < 0.2,
        defocus=chance.uniform(0, 0.6),
    )
    return encode_jpeg(lesion.image, quality=92), lesion.diagnosis
