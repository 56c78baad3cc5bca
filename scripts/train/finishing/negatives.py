"""Pictures that are no dermoscopy of a lesion, for the gates to learn to doubt."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from device.camera.cameras import simulated_photograph
from device.simulator import bare_skin
from pipeline.arrays import Image, as_bytes
from pipeline.clean.field import WORKING_SIDE, find_view
from pipeline.codec import decode, read_file
from pipeline.network.inputs import SKIN, whole_view
from scripts.train.courses import VIEW_PIXELS
from scripts.train.examples import Example

_SIZE = (320, 240)

_LEAST_REACH = 60  # pixels of clear skin around a point, for a crop there to be worth enlarging


def skin_beside(example: Example, chance: Generator) -> Image | None:
    """Real skin well clear of a drawn border, enlarged or mirrored to fill a frame."""
    if not example.is_given:
        return None
    painted = cv2.inRange(example.image, SKIN, SKIN)  # what lies outside the field of view
    outside = cv2.erode(painted, np.ones((3, 3), np.uint8))
    clear = as_bytes((example.mask() == 0) & (outside == 0))
    room = cv2.distanceTransform(np.pad(clear, 1), cv2.DIST_C, 3)[1:-1, 1:-1]
    reach = int(room.max()) - 6
    if reach < _LEAST_REACH:
        return None
    y, x = np.unravel_index(room.argmax(), room.shape)
    patch = example.image[y - reach : y + reach, x - reach : x + reach]
    zoom = chance.uniform(1, max(1, _SIZE[0] / (2 * reach)))
    move = cv2.getRotationMatrix2D((0, 0), 90 * int(chance.integers(4)), zoom)
    return _as_seen(cv2.warpAffine(patch, move, _SIZE, borderMode=cv2.BORDER_REFLECT))


def simulated_skin(chance: Generator) -> Image:
    seed, hairs = int(chance.integers(2**31)), int(chance.choice([0, 0, 0, 2]))
    return _as_seen(bare_skin(seed, size=_SIZE, hairs=hairs, round_field=chance.random() < 0.3))


def simulated_lesion(chance: Generator) -> Image:
    """The counterweight to simulated skin, or being simulated would be what is learnt."""
    return _as_seen(decode(simulated_photograph(int(chance.integers(2**31)))[0]).image)


def clutter(chance: Generator) -> Image:
    """Overlapping shapes, lines and print on a textured ground: the statistics of a room."""
    base, spread = chance.uniform(30, 230, 3), chance.uniform(5, 100)
    grey = chance.random() < 0.25

    def colour() -> list[float]:
        tone = base + chance.normal(0, spread) + chance.normal(0, spread / 2, 3)
        return list(np.full(3, tone[0]) if grey else tone)

    def anywhere() -> tuple[int, int]:
        return int(chance.integers(_SIZE[0])), int(chance.integers(_SIZE[1]))

    image: Image = np.full((*_SIZE[::-1], 3), np.clip(colour(), 0, 255), np.uint8)
    for _ in range(int(np.exp(chance.uniform(-1, 5.5)))):
        kind, size = chance.integers(4), int(np.exp(chance.uniform(1, 5)))
        if kind == 0:
            corners = cv2.boxPoints((anywhere(), (size * 2, size), chance.uniform(0, 180)))
            cv2.fillConvexPoly(image, corners.astype(np.int32), colour(), cv2.LINE_AA)
        elif kind == 1:
            cv2.circle(image, anywhere(), size, colour(), -1, cv2.LINE_AA)
        elif kind == 2:
            cv2.line(image, anywhere(), anywhere(), colour(), 1 + size // 10, cv2.LINE_AA)
        else:
            text = "".join(map(chr, chance.integers(48, 122, 12)))
            cv2.putText(image, text, anywhere(), 0, chance.uniform(0.3, 1.5), colour())
    if chance.random() < 0.6:  # bent out of shape, it is leaves, clouds or fur
        bends = chance.normal(0, chance.uniform(2, 20), (*chance.integers(3, 40, 2), 2))
        places = cv2.resize(bends, _SIZE, interpolation=cv2.INTER_CUBIC)
        places = (places + np.dstack(np.meshgrid(*map(np.arange, _SIZE)))).astype(np.float32)
        image = cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    texture = np.zeros(_SIZE[::-1], np.float32)
    for _ in range(3):  # stretched noise is wood grain or cloth
        cells = np.exp(chance.uniform(0.7, 5.5, 2)).astype(int)
        noise = chance.normal(0, chance.exponential(7), cells).astype(np.float32)
        texture += cv2.resize(noise, _SIZE, interpolation=cv2.INTER_CUBIC)
    image = (image + texture[..., None]).clip(0, 255).astype(np.uint8)
    return _as_seen(cv2.GaussianBlur(image, (0, 0), 0.3 + chance.exponential(0.8)))


def parts_of(paths: list[Path], count: int, least: float, chance: Generator) -> list[Image]:
    """About `count` turned parts of these pictures, each at least that share of each side."""
    parts = []
    for path in paths:
        image = decode(read_file(path), min_side=WORKING_SIDE).image
        for _ in range(max(1, round(count / len(paths)))):
            sides = np.array(image.shape[:2])
            height, width = (sides * chance.uniform(least, 1)).astype(int)
            y, x = chance.integers(0, sides - (height, width) + 1)
            part = image[y : y + height, x : x + width][:: chance.choice([-1, 1])]
            parts.append(
                _as_seen(np.ascontiguousarray(np.rot90(part, 2 * int(chance.integers(2)))))
            )
    return parts


def _as_seen(frame: Image) -> Image:
    view = find_view(frame)
    return whole_view(view.image, view.field, VIEW_PIXELS)
