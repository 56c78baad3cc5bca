"""Signatures as values, the distances between them, and reading exported ones."""

import os
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from clinic.common.bulk import each_in_parallel
from pipeline.arrays import Array
from pipeline.describe.channels import needs_network, select
from pipeline.describe.signature import HEADER, descriptions, has_layout
from pipeline.names import RANKINGS, SIGNATURE_VERSION
from pipeline.network.model import signature_version
from pipeline.rank.index import Index
from pipeline.rank.search import weighted_sum
from pipeline.rank.weights import shipped


@dataclass(frozen=True)
class Signature:
    """A lesion's descriptions for all channels. Only those of one version can be compared."""

    version: str
    data: bytes = field(repr=False)


def distance_matrix(
    queries: Iterable[Signature],
    targets: Iterable[Signature] | None = None,
    *,
    by: str = "overall",
    channel: str | None = None,
) -> Array:
    """The exact distance from each query to each target, or among the queries.

    It is the distance of `lesionary search --by`, with the shipped weights. With `channel`, it is
    that one channel's own distance instead, neither scaled nor weighted.
    """
    asking = list(queries)
    among = asking if targets is None else list(targets)
    factors = _factors(_check([*asking, *among]), by, channel)
    index, rows = Index(each.data for each in among), np.arange(len(among))
    column, matrix = np.array([*factors.values()])[:, None], np.empty((len(asking), len(among)))

    def fill(number: int) -> None:
        parts = index.distances(descriptions(asking[number].data), list(factors), rows)
        matrix[number] = weighted_sum(parts * column)

    each_in_parallel(fill, range(len(asking)))
    return matrix


def _check(signatures: list[Signature]) -> set[str]:
    """Refuse signatures that cannot be compared. Return their version, if there is any of them."""
    for each in signatures:
        if not isinstance(each, Signature):
            raise ValueError(f"distances are between signatures, not {type(each).__name__} objects")
    versions = {each.version for each in signatures}
    if len(versions) > 1 or any(v.partition("-")[0] != SIGNATURE_VERSION for v in versions):
        raise ValueError(
            f"signatures of version {' and '.join(sorted(versions))} cannot be compared: make them "
            "all again, with this release and one model"
        )
    # The pattern is the last channel, so its length ends the header.
    length = int.from_bytes(signatures[0].data[HEADER - 4 : HEADER], "little") if signatures else 0
    if not all(has_layout(each.data, length) for each in signatures):
        raise ValueError("a signature is damaged")
    return versions


def _factors(versions: set[str], by: str, channel: str | None) -> dict[str, float]:
    if by not in RANKINGS:
        raise ValueError(f"by must be one of {', '.join(RANKINGS)}, not {by!r}")
    if channel is not None and channel not in (names := select("overall")):
        raise ValueError(f"channel must be one of {', '.join(names)}, not {channel!r}")
    if signature_version(None) in versions:
        if channel == "pattern" or (channel is None and needs_network(by)):
            raise ValueError("signatures that were made without the network have no pattern")
        by = "classical" if by == "overall" else by
    return {channel: 1.0} if channel else shipped(by).factors


def load_signatures(path: str | os.PathLike[str]) -> dict[str, Array]:
    """Read the arrays of `lesionary export signatures`, with `signatures` as `Signature`s."""
    try:
        with np.load(path) as file:
            arrays = dict(file)
        version, data, edges = (arrays.pop(name) for name in ("version", "data", "edges"))
        signatures = [Signature(str(version), data[a:b].tobytes()) for a, b in pairwise(edges)]
    except (KeyError, IndexError, TypeError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path} is no whole file of 'lesionary export signatures'") from error
    return arrays | {"signatures": np.array(signatures, object)}
