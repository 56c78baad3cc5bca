"""A lesion as the channels see it. What several of them need is worked out once."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property

from pipeline.arrays import Array, Image, Mask
from pipeline.describe.descriptors import Shape, centroid_distances, describe_shape
from pipeline.describe.pigment import Pigment, skin_colour
from pipeline.regions import outline
from pipeline.topology.size_graph import SizeGraph, size_graph


@dataclass(frozen=True)
class Segmented:
    """A cleaned image with its lesion marked, and the measures that channels share."""

    image: Image  # hair-free, at the working size
    mask: Mask  # one region with no holes
    field: Mask
    embedding: Array | Future[Array] | None = None  # the network's, which may be under way
    block: int = 4

    @property
    def pattern(self) -> Array | None:
        """The network's embedding, if there is a network. It is waited for if need be."""
        return self.embedding.result() if isinstance(self.embedding, Future) else self.embedding

    @cached_property
    def border(self) -> Array:
        return outline(self.mask)

    @cached_property
    def pigment(self) -> Pigment:
        return Pigment(self.graph, skin_colour(self.image, self.mask, self.field))

    @cached_property
    def graph(self) -> SizeGraph:
        return size_graph(self.image, self.mask, centroid_distances(self.border), block=self.block)

    @cached_property
    def shape(self) -> Shape:
        return describe_shape(self.border)
