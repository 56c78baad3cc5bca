"""A lesion as the channels see it. What several of them need is worked out once."""

from functools import cached_property

from pipeline.arrays import Image, Mask
from pipeline.descriptors import Shape, centroid_distances, describe_shape
from pipeline.pigment import Pigment, skin_colour
from pipeline.regions import outline
from pipeline.size_graph import SizeGraph, size_graph


class Lesion:
    def __init__(self, image: Image, mask: Mask, field: Mask, *, block: int = 4) -> None:
        """`image` is hair-free and at the working size; `mask` is one region with no holes."""
        self.image = image
        self.mask = mask
        self.field = field
        self.block = block
        self.border = outline(mask)

    def at_block(self, block: int) -> "Lesion":
        return Lesion(self.image, self.mask, self.field, block=block)

    @cached_property
    def pigment(self) -> Pigment:
        return Pigment(self.graph, skin_colour(self.image, self.mask, self.field))

    @cached_property
    def graph(self) -> SizeGraph:
        return size_graph(self.image, self.mask, centroid_distances(self.border), block=self.block)

    @cached_property
    def shape(self) -> Shape:
        return describe_shape(self.border)
