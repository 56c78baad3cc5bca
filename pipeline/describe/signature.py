"""A signature is all of a lesion's descriptions in one byte string.

Layout: one little-endian uint32 length per channel, then the descriptions, in the channels' order,
then the plausibility as a float32. Every length is even, so corner points are read in place.
"""

import math
import struct
from collections.abc import Sequence

import numpy as np

from pipeline.arrays import Array
from pipeline.describe.channels import BLANK_LENGTH, CHANNELS
from pipeline.describe.packs import Numbers
from pipeline.describe.segmented import Segmented
from pipeline.network.model import Model

HEADER = 4 * len(CHANNELS)
_COLUMNS = {channel.name: column for column, channel in enumerate(CHANNELS)}


def describe(lesion: Segmented, plausibility: float = 0.0) -> bytes:
    """Compute a lesion's signature."""
    return assemble([channel.describe(lesion).tobytes() for channel in CHANNELS], plausibility)


def assemble(parts: Sequence[bytes], plausibility: float = 0.0) -> bytes:
    """Join the channels' descriptions, in the channels' order, into a signature."""
    lengths = np.array([len(part) for part in parts], "<u4").tobytes()
    return b"".join([lengths, *parts, struct.pack("<f", plausibility)])


def plausibility(signature: bytes) -> float:
    """Below 0 if the network found the picture unlike a dermoscopy of a lesion."""
    return float(struct.unpack("<f", signature[-4:])[0])


def descriptions(signature: bytes) -> dict[str, Array]:
    """Each channel's description, as bytes."""
    data = np.frombuffer(bytearray(signature), np.uint8)
    edges = [0, *data[:HEADER].view("<u4").cumsum().tolist()]
    return {name: data[HEADER + edges[k] : HEADER + edges[k + 1]] for name, k in _COLUMNS.items()}


def fixed_descriptions(signature: bytes) -> dict[str, Array]:
    """The descriptions that are as long for every lesion, each as an array of its own numbers."""
    parts = descriptions(signature)
    return {
        channel.name: parts[channel.name].view(np.float32 if channel.pack is Numbers else np.uint8)
        for channel in CHANNELS
        if channel.length or (channel.learned and len(parts[channel.name]) > BLANK_LENGTH)
    }


def is_well_formed(signature: bytes, model: Model | None) -> bool:
    """Whether the kernels can safely read a signature. Check any that comes from outside."""
    return has_layout(signature, model.pattern_length if model else BLANK_LENGTH)


def has_layout(signature: bytes, learned_length: int) -> bool:
    """Whether a signature is well formed for a model whose pattern has so many bytes."""
    if len(signature) < HEADER:
        return False
    lengths = struct.unpack_from(f"<{len(CHANNELS)}I", signature)
    if HEADER + sum(lengths) + 4 != len(signature) or not math.isfinite(plausibility(signature)):
        return False
    start = HEADER
    for channel, length in zip(CHANNELS, lengths, strict=True):
        wanted = learned_length if channel.learned else channel.length
        if length < 2 or length % 2 or wanted not in (None, length):
            return False
        if channel.pack is Numbers and not math.isfinite(
            *struct.unpack_from("<f", signature, start)
        ):
            return False
        start += length
    return True
