"""Run a model's networks: one on the whole view, and one on the crop around the final border."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask
from pipeline.errors import ModelError
from pipeline.network.inputs import Crop, whole_view
from pipeline.network.model import NETWORKS, PATTERN_NETWORK, VIEW_NETWORK, Model
from pipeline.regions import solid

INPUTS = {VIEW_NETWORK: ["image"], PATTERN_NETWORK: ["image", "focus"]}
OUTPUTS = {VIEW_NETWORK: ["mask", "gates"], PATTERN_NETWORK: ["pattern"]}
ZERO = 128  # the byte that stands for zero in a pattern

_loading = {network: threading.Lock() for network in NETWORKS}
_threads = 1  # of each network; bulk work has images side by side instead


@dataclass(frozen=True)
class Reading:
    """What the network makes of a whole view. Each score is below 0 if the answer is no."""

    mask: Mask  # one solid region, or nothing
    shows_lesion: float  # and not bare skin
    is_dermoscopy: float  # and not a photograph of something else, or one with no dermatoscope

    @property
    def plausibility(self) -> float:
        """Below 0, the picture is not like a dermoscopy of a lesion."""
        return min(self.shows_lesion, self.is_dermoscopy)


def read_view(model: Model, image: Image, field: Mask) -> Reading:
    """Find the border in a hair-free image at the working size, and judge what it shows."""
    view = whole_view(image, field, model.view_pixels)
    logits, gates = _run(model, VIEW_NETWORK, view)
    inside = cv2.resize(logits[0, 0], field.shape[::-1]) > 0
    return Reading(solid(inside & field), float(gates[0, 0]), float(gates[0, 1:].min()))


def read_pattern(model: Model, crop: Crop) -> Array:
    """The pattern of the lesion in a crop, as `model.pattern_length` bytes."""
    [patterns] = _run(model, PATTERN_NETWORK, crop.image, crop.focus)
    return quantise(patterns[0])


def use_threads(count: int) -> None:
    """Spread each later reading over so many threads. Its outputs are the same for any number."""
    global _threads
    with _loading[VIEW_NETWORK], _loading[PATTERN_NETWORK]:
        _threads = count
        _session.cache_clear()


def try_out(model: Model) -> None:
    """Run both networks on a blank picture, so that one that does not work fails now."""
    blank = np.zeros((model.crop_side, model.crop_side, 3), np.uint8)
    read_view(model, blank, np.ones(blank.shape[:2], bool))
    read_pattern(model, Crop(blank, blank[..., 0].copy()))


def load_ahead(model: Model) -> None:
    """Load the networks on another core, while this one loads the kernels."""

    def load() -> None:
        for network in NETWORKS:
            with _loading[network], suppress(ModelError):  # the first reading meets it again
                _session(model, network)

    threading.Thread(target=load).start()


def quantise(pattern: Array) -> Array:
    """Round a pattern to bytes, with `ZERO` for zero."""
    levels: Array = np.rint(pattern + ZERO).clip(0, 255).astype(np.uint8)
    return levels


def _run(model: Model, network: str, *pictures: Array) -> list[Array]:
    with _loading[network]:
        session = _session(model, network)
    batches = {name: each[None] for name, each in zip(INPUTS[network], pictures, strict=True)}
    outputs: list[Array] = session.run(None, batches)
    return outputs


@lru_cache(maxsize=len(NETWORKS))
def _session(model: Model, network: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; nothing may leave the device
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _threads
    # An idle thread must sleep, as the rest of a press needs its core.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = model.folder / network
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no narrower base
        raise ModelError(f"{path} cannot be loaded: {error}") from error
    outputs = session.get_outputs()
    names = [each.name for each in (*session.get_inputs(), *outputs)]
    other_length = network == PATTERN_NETWORK and outputs[0].shape[-1] != model.pattern_length
    if other_length or names != INPUTS[network] + OUTPUTS[network]:
        raise ModelError(f"{path} has other inputs or outputs than its card")
    return session
