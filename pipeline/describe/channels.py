"""The channels: every way in which two lesions are compared. docs/method.md says how to add one."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from pipeline.arrays import Array
from pipeline.describe.descriptors import HISTOGRAM_LENGTH, Shape, colour_histogram
from pipeline.describe.packs import Diagrams, Numbers, Pack, Patterns, Summaries, Vectors
from pipeline.describe.pigment import BLUENESS, LIGHT, RED, YELLOW, Pigment
from pipeline.describe.segmented import Segmented
from pipeline.text import Text
from pipeline.topology import summary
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


def _function(name: str, title: Text, group: str) -> Channel:
    """One of the thesis's five: the whole diagram, under the bottleneck distance."""
    return Channel(
        name,
        title,
        group,
        Diagrams,
        lambda lesion: function_diagram(lesion.graph, name),
        function=lambda lesion: measuring_function(lesion.graph, name),
    )


def _summary(
    name: str, title: Text, group: str, of_pigment: Callable[[Pigment], MeasuringFunction]
) -> Channel:
    """A measuring function of the lesion's colours, whose diagram is kept as four numbers."""
    return Channel(
        name,
        title,
        group,
        Summaries,
        lambda lesion: summary.summary(of_pigment(lesion.pigment)),
        summary.LENGTH,
        function=lambda lesion: of_pigment(lesion.pigment),
    )


def _number(name: str, title: Text, group: str, describe: Describe) -> Channel:
    return Channel(name, title, group, Numbers, describe, length=4)


def _shape(name: str, title: Text) -> Channel:
    return _number(name, title, "shape", lambda x: np.array([getattr(x.shape, name)], np.float32))


def _zones(name: str, title: Text, plane: int, *, peaks: bool) -> Channel:
    return _summary(name, title, "colour", lambda pigment: pigment.zones(plane, peaks=peaks))


def _dots(name: str, title: Text, plane: int, *, peaks: bool) -> Channel:
    return _summary(name, title, "texture", lambda pigment: pigment.dots(plane, peaks=peaks))


def _colour(name: str, title: Text, of_pigment: Callable[[Pigment], MeasuringFunction]) -> Channel:
    return _summary(name, title, "colour", of_pigment)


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
    _zones("dark_zones", Text("Dark zones"), LIGHT, peaks=False),
    _zones("light_zones", Text("Light zones"), LIGHT, peaks=True),
    _zones("red_zones", Text("Red zones"), RED, peaks=True),
    _zones("yellow_zones", Text("Yellow zones"), YELLOW, peaks=True),
    _zones("grey_zones", Text("Grey zones"), YELLOW, peaks=False),
    _zones("brown_zones", Text("Brown zones"), BLUENESS, peaks=False),
    _zones("blue_zones", Text("Blue zones"), BLUENESS, peaks=True),
    _colour("least_red", Text("Least red parts"), lambda x: x.as_photographed(RED)),
    _colour("least_yellow", Text("Least yellow parts"), lambda x: x.as_photographed(YELLOW)),
    _colour("lopsided", Text("One-sided pigment"), lambda x: x.lopsided(LIGHT)),
    _colour("dark_rim", Text("Dark near the edge"), lambda x: x.rim(LIGHT, gain=1.5, reach=0.3)),
    _colour("blue_rim", Text("Blue off centre"), lambda x: x.rim(BLUENESS, gain=-2.25, reach=0.55)),
    _dots("dark_dots", Text("Dark dots"), LIGHT, peaks=False),
    _dots("red_dots", Text("Red dots"), RED, peaks=True),
    _dots("yellow_dots", Text("Yellow dots"), YELLOW, peaks=True),
    _variegation("light_variegation", Text("Variety of lightness"), LIGHT),
    _variegation("red_variegation", Text("Variety of red"), RED),
    _variegation("yellow_variegation", Text("Variety of yellow"), YELLOW),
    Channel("pattern", Text("Pattern"), "pattern", Patterns, _pattern, learned=True),
)
DESCRIPTORS = (*(field.name for field in fields(Shape)), "histogram")  # the thesis's nine
LEARNED = tuple(channel.name for channel in CHANNELS if channel.learned)


def select(by: str) -> list[str]:
    """The names of the channels that a ranking uses."""
    chosen = {
        "overall": CHANNELS,
        "classical": [channel for channel in CHANNELS if not channel.learned],
        "thesis": [channel for channel in CHANNELS if channel.name in FUNCTIONS],
        "persistence": [channel for channel in CHANNELS if channel.function],
    }.get(by) or [channel for channel in CHANNELS if channel.group == by]
    if not chosen:
        raise ValueError(f"there is no ranking by {by!r}")
    return [channel.name for channel in chosen]


def needs_network(by: str) -> bool:
    """Whether a ranking has nothing to compare when there is no network."""
    return all(name in LEARNED for name in select(by))
