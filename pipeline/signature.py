"""A signature is all of a lesion's descriptions in one byte string; an index is many of them.

Layout: one little-endian uint32 length per channel, then the descriptions, in the channels' order,
then the plausibility as a float32. Every length is even, so corner points are read in place.
"""

import struct
from collections.abc import Iterable, Sequence

import numpy as np

from pipeline.arrays import Array
from pipeline.channels import CHANNELS
from pipeline.lesion import Lesion

_HEADER = 4 * len(CHANNELS)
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


class Index:
    """Signatures in flat arrays. A lesion's row is its place in the order given."""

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

    def distances(self, query: dict[str, Array], names: Sequence[str], rows: Array) -> Array:
        """The (channels, rows) exact distances from a query's descriptions."""
        return np.array([self.packs[name].distances(query[name], rows) for name in names])

    def bounds(self, query: dict[str, Array], factors: dict[str, float]) -> Array:
        """A lower bound of every row's weighted distance, but for float32 rounding."""
        total = np.zeros(len(self), np.float32)
        for name, factor in factors.items():
            total += self.packs[name].bounds(query[name]) * np.float32(factor)
        return total
