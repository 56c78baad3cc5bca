"""What makes a case near a capture, channel by channel."""

from dataclasses import dataclass

import numpy as np

from clinic.atlas.analysis_cache import Pictures
from clinic.atlas.weights import current
from pipeline.describe.channels import CHANNELS, needs_network
from pipeline.describe.signature import descriptions
from pipeline.describe.spots import Spot, spots
from pipeline.names import GROUPS
from pipeline.rank.index import Index
from pipeline.topology.size_graph import FUNCTIONS, function_diagram
from store.db.database import Store

_DRAWN_POINTS = 60


@dataclass(frozen=True)
class Group:
    """The distance by one group of channels: 0 for alike, and about 1 for unrelated lesions."""

    name: str
    distance: float
    channels: dict[str, float]


@dataclass(frozen=True)
class Marked:
    """One of the two lesions: the corner points of each measuring function, and where they lie."""

    capture: str
    size: tuple[int, int]  # of its field of view, in the pixels of `window` and the spots
    window: tuple[slice, slice]  # the rows and columns that hold the lesion
    diagrams: dict[str, list[list[int]]]  # the corner line is first
    spots: dict[str, list[Spot]]  # of the first few corner points


@dataclass(frozen=True)
class Comparison:
    """How a capture and a case differ."""

    groups: list[Group]
    lesions: tuple[Marked, Marked]  # the capture's and the case's


def compare(store: Store, pictures: Pictures, capture: str, case: str) -> Comparison:
    """Compare two stored captures, group by group."""
    model = store.model
    own, other = pictures.signature(capture), pictures.signature(case)
    names = [channel.name for channel in CHANNELS]
    distances = Index([other]).distances(descriptions(own), names, np.arange(1))
    raw = dict(zip(names, distances[:, 0], strict=True))
    groups = []
    for name in GROUPS:
        if model is None and needs_network(name):
            continue
        weights = current(store, model, name)
        channels = {channel: raw[channel] / scale for channel, scale in weights.scales.items()}
        groups.append(Group(name, sum(weights.shares[c] * channels[c] for c in channels), channels))
    return Comparison(groups, (_marked(pictures, capture), _marked(pictures, case)))


def _marked(pictures: Pictures, capture: str) -> Marked:
    analysis = pictures.analysis(capture)  # which the page's pictures need in any case
    lesion = analysis.lesion
    return Marked(
        capture,
        analysis.view.size,
        analysis.window,
        {name: function_diagram(lesion.graph, name)[:_DRAWN_POINTS].tolist() for name in FUNCTIONS},
        {name: spots(lesion, name) for name in FUNCTIONS},
    )
