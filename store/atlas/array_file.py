"""Named arrays in one file, which is mapped rather than read: a `.npy` of a single record."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from pipeline.arrays import Array

_SUM = "checksum"


def write_arrays(file: BinaryIO, arrays: Mapping[str, Array]) -> None:
    # The widest come first, so that every array is aligned without padding.
    fields = dict(sorted(arrays.items(), key=lambda item: -item[1].dtype.alignment))
    fields = {_SUM: _checksum(fields), **fields}
    header = {"descr": _layout(fields), "fortran_order": False, "shape": (1,)}
    np.lib.format.write_array_header_2_0(file, header)
    for array in fields.values():
        file.write(_bytes_of(array).data)


def map_arrays(path: Path) -> dict[str, Array] | None:
    """Map a file's arrays into memory, or return None if it is missing or damaged.

    Writing to the arrays leaves the file as it is.
    """
    try:
        record = np.asarray(np.load(path, mmap_mode="c", max_header_size=2**20))
        arrays = {name: record[name][0] for name in record.dtype.names or ()}
        expected = arrays.pop(_SUM)
    except Exception:  # a damaged header raises whatever parsing it as Python does
        return None
    return arrays if np.array_equal(expected, _checksum(arrays)) else None


def _bytes_of(array: Array) -> Array:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def _layout(arrays: Mapping[str, Array]) -> list[tuple[str, str, tuple[int, ...]]]:
    return [(name, array.dtype.str, array.shape) for name, array in arrays.items()]


def _checksum(arrays: Mapping[str, Array]) -> Array:
    """Two sums of each array, which catch rot at a tenth of a CRC's cost, and the layout's CRC."""
    parts = (np.split(each, [len(each) // 8 * 8]) for each in map(_bytes_of, arrays.values()))
    sums = [(words.view(np.uint64).sum(), rest.sum()) for words, rest in parts]
    return np.array([*sums, (zlib.crc32(repr(_layout(arrays)).encode()), 0)], np.uint64)
