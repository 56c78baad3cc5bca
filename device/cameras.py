"""Cameras. Each gives frames, stamped with when their exposure began."""

import itertools
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from device.simulator import DIAGNOSES, simulate
from pipeline.arrays import Image
from pipeline.codec import decode, encode_jpeg, read_file
from pipeline.errors import CameraError, UnreadableImageError
from pipeline.field import WORKING_SIDE

_FRAME_SECONDS = 1 / 30
_FIRST_LIVE_SEED = 1_000_000  # far from the seeds of the demo's atlas
_SIMULATED_MIX = ("nevus",) * 4 + ("melanoma", "benign keratosis") + DIAGNOSES

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Frame:
    image: Image  # for the live view
    file: bytes  # what a capture keeps
    time: float = field(default_factory=time.monotonic)


class Camera(Protocol):
    def read(self) -> Frame:
        """Wait for the next frame. Raises `CameraError` if there is none."""

    def captured(self) -> None:
        """Hear that a frame was kept."""


class NoCamera:
    def read(self) -> Frame:
        raise CameraError("no camera")

    def captured(self) -> None:
        """It has no frame that could be."""


class _Slides:
    """Shows one file after another, as if the scope moved on after each capture."""

    def __init__(self) -> None:
        self._slide: tuple[Image, bytes] | None = None

    def read(self) -> Frame:
        slide = self._slide
        if slide is None:
            slide = self._slide = self._next()
        frame = Frame(*slide)
        time.sleep(_FRAME_SECONDS)
        return frame

    def captured(self) -> None:
        self._slide = None

    def _next(self) -> tuple[Image, bytes]:
        raise NotImplementedError


class FolderCamera(_Slides):
    """Image files in turn, round and round. One that cannot be read is passed over."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__()
        self._count, self._paths = len(paths), itertools.cycle(paths)

    def _next(self) -> tuple[Image, bytes]:
        for path in itertools.islice(self._paths, self._count):
            try:
                file = read_file(path)
                return decode(file, min_side=WORKING_SIDE).image, file
            except UnreadableImageError as error:
                log.warning("passing over %s: %s", path.name, error)
        raise CameraError("no image in the folder can be read")


class SimulatedCamera(_Slides):
    """Lesions that the demo's atlas does not hold."""

    def __init__(self) -> None:
        super().__init__()
        self._seeds: Iterator[int] = itertools.count(_FIRST_LIVE_SEED)

    def _next(self) -> tuple[Image, bytes]:
        file, _ = simulated_photograph(next(self._seeds))
        return decode(file).image, file


def simulated_photograph(seed: int) -> tuple[bytes, str]:
    """A JPEG such as a clinic might take, and the diagnosis that it was drawn as."""
    chance = np.random.default_rng(seed)
    lesion = simulate(
        seed,
        diagnosis=_SIMULATED_MIX[chance.integers(len(_SIMULATED_MIX))],
        hairs=int(chance.choice([0, 0, 3, 10])),
        round_field=chance.random() < 0.2,
        defocus=chance.uniform(0, 0.6),
    )
    return encode_jpeg(lesion.image, quality=92), lesion.diagnosis
