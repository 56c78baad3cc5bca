"""All that Lesionary makes of one photograph."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from lesionary.library.images import Picture, image_file, mask_file
from lesionary.library.signatures import Signature
from pipeline.analysis import analyse
from pipeline.arrays import Array, Image, Mask
from pipeline.describe.channels import CHANNELS
from pipeline.describe.signature import fixed_descriptions
from pipeline.network.model import load_model, signature_version
from pipeline.topology.persistence import corner_points

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Description:
    """One lesion, from its cleaned image to its signature. Dictionaries go by channel name."""

    image: Image = field(repr=False)  # the field of view without hair or ink, at the working size
    mask: Mask = field(repr=False)  # of the lesion in `image`
    frame_mask: Mask = field(repr=False)  # of the lesion in the photograph as it was given
    blocks: Array = field(repr=False)  # the size graph's RGB, masked outside the lesion
    functions: dict[str, Array] = field(repr=False)  # masked arrays of uint8
    diagrams: dict[str, Array] = field(repr=False)  # the `corner_points` of each function
    descriptors: dict[str, float | Array] = field(repr=False)
    pattern: Array | None = field(repr=False)  # the network's embedding, if it was used
    signature: Signature
    faults: list[str]  # of the photograph, such as "blurred"

    def plot(self, *channels: str) -> "Figure":
        """Draw the lesion, with these measuring functions and their diagrams; by default all."""
        from lesionary.library.plot import plot

        if unknown := [name for name in channels if name not in self.functions]:
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(self.functions)}")
        return plot(self, channels or [*self.functions])


def describe(image: Picture, mask: Picture | None = None, *, network: bool = True) -> Description:
    """Describe the lesion in an image: a path, or an RGB uint8 array.

    A `mask` of the image's shape replaces the border that would be found. Without the `network`,
    the border is the classical method's and there is no pattern. Raises `NoLesionError` if the
    image shows no lesion.
    """
    model = load_model() if network else None
    analysis = analyse(image_file(image), model, border=None if mask is None else mask_file(mask))
    lesion = analysis.lesion
    functions: dict[str, Array] = {}
    for channel in CHANNELS:
        if channel.function:
            values, inside = channel.function(lesion)
            functions[channel.name] = np.ma.masked_array(values, ~inside, copy=True)
    fixed = fixed_descriptions(analysis.signature)
    pattern = fixed.pop("pattern", None)
    return Description(
        image=lesion.image,
        mask=lesion.mask,
        frame_mask=analysis.view.to_frame(lesion.mask, analysis.frame_size),
        blocks=np.ma.masked_array(lesion.graph.colours, np.dstack([~lesion.graph.inside] * 3)),
        functions=functions,
        diagrams={name: corner_points(values) for name, values in functions.items()},
        descriptors={name: x.item() if x.size == 1 else x for name, x in fixed.items()},
        pattern=pattern,
        signature=Signature(signature_version(model), analysis.signature),
        faults=[str(fault) for fault in analysis.faults],
    )
