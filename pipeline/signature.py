"""A signature is all of a lesion's descriptions in one byte string; an index is many of them.

Layout: one little-endian uint32 length per channel, then the descriptions, in the channels' order,
then the plausibility as a float32. Every length is even, so corner points are read in place.
"""

import math
import struct
from bisect import bisect_right
from collections.abc import Iterable, Sequence

import numpy as np

from pipeline.arrays import Array
from pipeline.channels import CHANNELS
from pipeline.lesion import Lesion
from pipeline.packs import Numbers

_HEADER = 4 * len(CHANNELS)
_LARGE = 10_000  # rows; such a block is never packed again
_COLUMNS = {channel.name: column for column, channel in enumerate(CHANNELS)}


def describe(lesion: Lesion, plausibility: float = 0.0) -> bytes:
    return assemble([channel.describe(lesion).tobytes() for channel in CHANNELS], plausibility)


def assemble(parts: Sequence[bytes], plausibility: float = 0.0) -> bytes:
    lengths = np.array([len(part) for part in parts], "<u4").tobytes()
    return b"".join([lengths, *parts, struct.pack("<f", plausibility)])


def plausibility(signature: bytes) -> float:
    """Below 0 if the network found the picture unlike a dermoscopy of a lesion."""
    return float(struct.unpack("<f", signature[-4:])[0])


def descriptions(signature: bytes) -> dict[str, Array]:
    """Each channel's description, as bytes."""
    data = np.frombuffer(bytearray(signature), np.uint8)
    edges = [0, *data[:_HEADER].view("<u4").cumsum().tolist()]
    return {name: data[_HEADER + edges[k] : _HEADER + edges[k + 1]] for name, k in _COLUMNS.items()}


def is_well_formed(signature: bytes) -> bool:
    """Whether the kernels can read it safely. Ask of any that comes from outside."""
    if len(signature) < _HEADER:
        return False
    lengths = struct.unpack_from(f"<{len(CHANNELS)}I", signature)
    if _HEADER + sum(lengths) + 4 != len(signature) or not math.isfinite(plausibility(signature)):
        return False
    start = _HEADER
    for channel, length in zip(CHANNELS, lengths, strict=True):
        if (length != channel.length) if channel.length else (length < 2 or length % 2):
            return False
        if channel.pack is Numbers and not math.isfinite(
            *struct.unpack_from("<f", signature, start)
        ):
            return False
        start += length
    return True


class _Block:
    """Signatures in flat arrays, one pack for each channel."""

    def __init__(self, signatures: Iterable[bytes]) -> None:
        self._data = bytearray()
        self._edges = [0]
        for signature in signatures:
            self._data += signature
            self._edges.append(len(self._data))
        buffer = np.frombuffer(self._data, np.uint8)
        firsts = np.array(self._edges[:-1], np.int64)[:, None]
        lengths = buffer[firsts + np.arange(_HEADER)].view("<u4").astype(np.int64)
        stops = firsts + _HEADER + lengths.cumsum(axis=1)
        self.packs = {
            channel.name: channel.pack(buffer, stops[:, k] - lengths[:, k], stops[:, k])
            for k, channel in enumerate(CHANNELS if len(self) else ())
        }

    def __len__(self) -> int:
        return len(self._edges) - 1

    def signature(self, row: int) -> bytes:
        return bytes(self._data[self._edges[row] : self._edges[row + 1]])


class Index:
    """Signatures to search among. A lesion's row is its place in the order given."""

    def __init__(self, signatures: Iterable[bytes] = ()) -> None:
        self._blocks: list[_Block] = []
        self._starts = [0]
        self.extend(signatures)

    def extend(self, signatures: Iterable[bytes]) -> None:
        """Add rows. Blocks that are small beside the new one are packed again with it."""
        block = _Block(signatures)
        while (
            self._blocks and len(block) and len(self._blocks[-1]) < min(4 * len(block) + 64, _LARGE)
        ):
            last = self._blocks.pop()
            self._starts.pop()
            block = _Block([b.signature(row) for b in (last, block) for row in range(len(b))])
        if len(block):
            self._blocks.append(block)
            self._starts.append(len(self) + len(block))

    def __len__(self) -> int:
        return self._starts[-1]

    def signature(self, row: int) -> bytes:
        place = bisect_right(self._starts, row) - 1
        return self._blocks[place].signature(row - self._starts[place])

    def distances(self, query: dict[str, Array], names: Sequence[str], rows: Array) -> Array:
        """The (channels, rows) exact distances from a query's descriptions."""
        result = np.empty((len(names), len(rows)))
        for block, start in zip(self._blocks, self._starts, strict=False):
            here = (rows >= start) & (rows < start + len(block))
            if len(own := rows[here] - start):
                result[:, here] = [block.packs[name].distances(query[name], own) for name in names]
        return result

    def bounds(self, query: dict[str, Array], factors: dict[str, float]) -> Array:
        """The (channels, rows) lower bounds of the weighted distances, but for float32 rounding."""
        result = np.empty((len(factors), len(self)), np.float32)
        for block, start in zip(self._blocks, self._starts, strict=False):
            for part, (name, factor) in zip(result, factors.items(), strict=True):
                bounds = block.packs[name].bounds(query[name])
                np.multiply(bounds, np.float32(factor), out=part[start : start + len(block)])
        return result
