"""The channels: every way in which two lesions are compared. A new one is one new entry."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from pipeline.arrays import Array
from pipeline.descriptors import Shape, colour_histogram
from pipeline.lesion import Lesion
from pipeline.packs import Diagrams, Numbers, Pack, Vectors
from pipeline.size_graph import FUNCTIONS, measure


@dataclass(frozen=True)
class Channel:
    name: str
    group: str
    pack: type[Pack]  # its distance and lower bound
    describe: Callable[[Lesion], Array]


def _function(name: str, group: str) -> Channel:
    return Channel(name, group, Diagrams, lambda lesion: measure(lesion.graph, name))


def _shape(name: str) -> Channel:
    return Channel(
        name, "shape", Numbers, lambda lesion: np.array([getattr(lesion.shape, name)], np.float32)
    )


CHANNELS = (
    _function("blue", "colour"),
    _function("red", "colour"),
    _function("green", "colour"),
    _function("border", "border"),
    _function("total_variation", "texture"),
    *(_shape(field.name) for field in fields(Shape)),
    Channel(
        "histogram", "colour", Vectors, lambda lesion: colour_histogram(lesion.image, lesion.mask)
    ),
)


def select(by: str) -> list[str]:
    """The names of the channels that a ranking uses."""
    chosen = {
        "overall": CHANNELS,
        "classical": CHANNELS,
        "thesis": [channel for channel in CHANNELS if channel.name in FUNCTIONS],
        "persistence": [channel for channel in CHANNELS if channel.pack is Diagrams],
    }.get(by) or [channel for channel in CHANNELS if channel.group == by]
    if not chosen:
        raise ValueError(f"there is no ranking by {by!r}")
    return [channel.name for channel in chosen]
