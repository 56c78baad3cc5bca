"""Where in a lesion its most persistent corner points are born."""

import math
from dataclasses import dataclass
from enum import Enum

import cv2

from pipeline.arrays import as_bytes
from pipeline.describe.segmented import Segmented
from pipeline.topology.persistence import birthplaces, corner_points
from pipeline.topology.size_graph import measuring_function

_MOST = 3
_STANDS_OUT = 5  # the least persistence; below it, a spot cannot be told from its surroundings


class Zone(Enum):
    """How far out a spot lies, in thirds of the way from the lesion's centre to its border."""

    CENTRE, BETWEEN, EDGE = range(3)


@dataclass(frozen=True)
class Spot:
    """The place at which a corner point is born."""

    x: int  # in pixels of the lesion's image
    y: int
    zone: Zone
    hour: int  # its direction from the centre, as on a clock's face: 12 is up


def spots(lesion: Segmented, function: str) -> list[Spot]:
    """The spots of a measuring function's corner line and most persistent points, in order."""
    values, inside = measuring_function(lesion.graph, function)
    births, deaths = corner_points(values, inside)[:_MOST].T
    cells = birthplaces(values, inside)[: (deaths - births >= _STANDS_OUT).sum()]
    if function == "border":
        along = lesion.border[:: lesion.block]
        places = along[(cells[:, 1] + lesion.graph.radii.argmax()) % len(along)]
    else:
        places = cells[:, ::-1] * lesion.block + lesion.graph.corner + lesion.block // 2
    m = cv2.moments(as_bytes(lesion.mask), binaryImage=True)
    found = []
    for x, y in places.tolist():
        right, up = x - m["m10"] / m["m00"], m["m01"] / m["m00"] - y
        out = math.hypot(right, up)
        left_to_go = max(cv2.pointPolygonTest(lesion.border, (x, y), True), 0.5)
        hour = round(math.atan2(right, up) * 6 / math.pi) % 12 or 12
        found.append(Spot(x, y, Zone(int(3 * out / (out + left_to_go))), hour))
    return found
