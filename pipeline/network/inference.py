"""Run a model's network: once on the whole view, and once on the crop around the final border."""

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
from pipeline.network.model import NETWORK, Model
from pipeline.regions import solid

INPUTS, OUTPUTS = ["image", "focus"], ["mask", "pattern", "gates"]

_loading = threading.Lock()
_threads = 1  # of each pass; bulk work has images side by side instead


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
    logits, _, gates = _run(model, view[None], np.zeros((1, *view.shape[:2]), np.uint8))
    inside = cv2.resize(logits[0, 0], field.shape[::-1]) > 0
    return Reading(solid(inside & field), float(gates[0, 0]), float(gates[0, 1:].min()))


def read_pattern(model: Model, crop: Crop) -> Array:
    """The pattern of the lesion in a crop, as `model.pattern_length` bytes."""
    _, patterns, _ = _run(model, crop.image[None], crop.focus[None])
    return quantise(patterns[0])


def use_threads(count: int) -> None:
    """Spread each later pass over so many threads. Its outputs are the same for any number."""
    global _threads
    with _loading:
        _threads = count
        _session.cache_clear()


def load_ahead(model: Model) -> None:
    """Load the network on another core, while this one loads the kernels."""

    def load() -> None:
        with _loading, suppress(ModelError):  # the first reading meets it again
            _session(model)

    threading.Thread(target=load).start()


def quantise(pattern: Array) -> Array:
    """Round a pattern to bytes, with 128 for zero."""
    levels: Array = np.rint(pattern + 128).clip(0, 255).astype(np.uint8)
    return levels


def _run(model: Model, images: Array, focus: Array) -> list[Array]:
    with _loading:
        session = _session(model)
    outputs: list[Array] = session.run(None, dict(zip(INPUTS, (images, focus), strict=True)))
    return outputs


@lru_cache(maxsize=1)
def _session(model: Model) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; nothing may leave the device
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _threads
    options.add_session_config_entry(
        "session.intra_op.allow_spinning", "0"
    )  # others need the cores
    try:
        path, providers = model.folder / NETWORK, ["CPUExecutionProvider"]
        session = onnxruntime.InferenceSession(path, options, providers=providers)
    except Exception as error:  # its errors share no narrower base
        raise ModelError(f"the network in {model.folder} cannot be loaded: {error}") from error
    outputs = session.get_outputs()
    names = [each.name for each in (*session.get_inputs(), *outputs)]
    if names != INPUTS + OUTPUTS or outputs[1].shape[-1] != model.pattern_length:
        raise ModelError(f"the network in {model.folder} has other inputs or outputs than its card")
    return session
