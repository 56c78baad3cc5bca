"""The channels: every way in which two lesions are compared. docs/method.md says how to add one."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from pipeline.arrays import Array
from pipeline.describe.descriptors import HISTOGRAM_LENGTH, Shape, colour_histogram
from pipeline.describe.packs import Diagrams, Numbers, Pack, Spectra, Vectors
from pipeline.describe.pigment import BLUENESS, LIGHT, RED, SPECTRUM_LENGTH, YELLOW
from pipeline.describe.segmented import Segmented
from pipeline.text import Text
from pipeline.topology.size_graph import (
    FUNCTIONS,
    MeasuringFunction,
    function_diagram,
    measuring_function,
)

Describe = Callable[[Segmented], Array]
BLANK_LENGTH = 2  # bytes that stand in for a learned description when there is no network
_NO_PATTERN = np.zeros(BLANK_LENGTH, np.uint8)


@dataclass(frozen=True)
class Channel:
    """One way of comparing lesions: a description of each, and a distance between descriptions."""

    name: str
    title: Text  # what the screen calls it
    group: str
    pack: type[Pack]  # its distance and lower bound
    describe: Describe
    length: int | None = None  # of every description, in bytes, unless that varies
    learned: bool = False  # whether it needs a network, whose card then gives its length
    function: Callable[[Segmented], MeasuringFunction] | None = None  # whose diagram it describes


def _diagram(name: str, title: Text, group: str, describe: Describe) -> Channel:
    return Channel(name, title, group, Diagrams, describe)


def _function(name: str, title: Text, group: str) -> Channel:
    channel = _diagram(name, title, group, lambda lesion: function_diagram(lesion.graph, name))
    return replace(channel, function=lambda lesion: measuring_function(lesion.graph, name))


def _number(name: str, title: Text, group: str, describe: Describe) -> Channel:
    return Channel(name, title, group, Numbers, describe, length=4)


def _shape(name: str, title: Text) -> Channel:
    return _number(name, title, "shape", lambda x: np.array([getattr(x.shape, name)], np.float32))


def _patches(name: str, title: Text, plane: int, *, peaks: bool) -> Channel:
    return _diagram(name, title, "colour", lambda x: x.pigment.patches(plane, peaks=peaks))


def _dots(name: str, title: Text, plane: int, *, peaks: bool) -> Channel:
    return _diagram(name, title, "texture", lambda x: x.pigment.dots(plane, peaks=peaks))


def _spectrum(name: str, title: Text, plane: int, *, peaks: bool) -> Channel:
    def describe(lesion: Segmented) -> Array:
        return lesion.pigment.spectrum(plane, peaks=peaks)

    return Channel(name, title, "texture", Spectra, describe, SPECTRUM_LENGTH)


def _variegation(name: str, title: Text, plane: int) -> Channel:
    return _number(name, title, "colour", lambda lesion: lesion.pigment.variegation(plane))


def _histogram(lesion: Segmented) -> Array:
    return colour_histogram(lesion.image, lesion.mask)


def _pattern(lesion: Segmented) -> Array:
    return _NO_PATTERN if lesion.pattern is None else lesion.pattern


CHANNELS = (
    _function("blue", Text("Blue"), "colour"),
    _function("red", Text("Red"), "colour"),
    _function("green", Text("Green"), "colour"),
    _function("border", Text("Outline"), "border"),
    _function("total_variation", Text("Roughness"), "texture"),
    _shape("diameter", Text("Diameter")),
    _shape("eccentricity", Text("Elongation")),
    _shape("ellipticity", Text("Likeness to an ellipse")),
    _shape("form_factor", Text("Compactness")),
    _shape("circularity", Text("Roundness")),
    _shape("major_symmetry", Text("Symmetry along its length")),
    _shape("minor_symmetry", Text("Symmetry across it")),
    _shape("central_symmetry", Text("Symmetry about its centre")),
    Channel("histogram", Text("Mix of colours"), "colour", Vectors, _histogram, HISTOGRAM_LENGTH),
    _diagram(
        "least_red", Text("Least red parts"), "colour", lambda x: x.pigment.as_photographed(RED)
    ),
    _diagram("light_zones", Text("Light zones"), "colour", lambda x: x.pigment.zones(LIGHT)),
    _patches("light_patches", Text("Light patches"), LIGHT, peaks=True),
    _patches("red_patches", Text("Red patches"), RED, peaks=True),
    _patches("yellow_patches", Text("Yellow patches"), YELLOW, peaks=True),
    _patches("brown_patches", Text("Brown patches"), BLUENESS, peaks=False),
    _diagram("blue_core", Text("Blue in the middle"), "colour", lambda x: x.pigment.core(BLUENESS)),
    _dots("dark_dots", Text("Dark dots"), LIGHT, peaks=False),
    _dots("red_dots", Text("Red dots"), RED, peaks=True),
    _dots("yellow_dots", Text("Yellow dots"), YELLOW, peaks=True),
    _spectrum("light_spectrum", Text("Number of light spots"), LIGHT, peaks=True),
    _spectrum("grey_spectrum", Text("Number of grey spots"), RED, peaks=False),
    _spectrum("yellow_spectrum", Text("Number of yellow spots"), YELLOW, peaks=True),
    _variegation("light_variegation", Text("Variety of lightness"), LIGHT),
    _variegation("red_variegation", Text("Variety of red"), RED),
    _variegation("yellow_variegation", Text("Variety of yellow"), YELLOW),
    Channel("pattern", Text("Pattern"), "pattern", Vectors, _pattern, learned=True),
)
DESCRIPTORS = (*(field.name for field in fields(Shape)), "histogram")  # the thesis's nine
LEARNED = tuple(channel.name for channel in CHANNELS if channel.learned)


def select(by: str) -> list[str]:
    """The names of the channels that a ranking uses."""
    chosen = {
        "overall": CHANNELS,
        "classical": [channel for channel in CHANNELS if not channel.learned],
        "thesis": [channel for channel in CHANNELS if channel.name in FUNCTIONS],
        "persistence": [channel for channel in CHANNELS if channel.pack in (Diagrams, Spectra)],
    }.get(by) or [channel for channel in CHANNELS if channel.group == by]
    if not chosen:
        raise ValueError(f"there is no ranking by {by!r}")
    return [channel.name for channel in chosen]


def needs_network(by: str) -> bool:
    """Whether a ranking has nothing to compare when there is no network."""
    return all(name in LEARNED for name in select(by))
