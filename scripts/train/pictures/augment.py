"""Another photograph of the same lesion: turned, in other light, and through another camera."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from pipeline.arrays import Array, Image
from pipeline.codec import decode, encode_jpeg
from pipeline.network.inputs import SKIN, Square, crop_around, square_around, warp
from pipeline.regions import resize
from scripts.train.examples import Example
from scripts.train.pictures.clutter import with_hair_removed, with_marks

Shown = tuple[Image, Array]  # a picture for the network, and its lesion's mask from 0 to 255


def plain_crop(example: Example, side: int) -> Shown:
    """The crop that the product would take."""
    crop = crop_around(example.image, example.mask(), side)
    return crop.image, crop.focus


def gentle_crop(example: Example, side: int, chance: Generator) -> Shown:
    """The crop around a slightly different border, with all its detail and nearly its colours."""
    mask, size = example.mask(), (side, side)
    move = _loose_crop(mask, side, chance)
    image = warp(example.image, move, size, SKIN)
    return _tint(image, chance, strength=0.6), cv2.warpAffine(mask, move, size)


def another_crop(
    example: Example, side: int, chance: Generator, neighbour: Example | None = None
) -> Shown:
    """The same through another camera and clutter, perhaps with another lesion beside it."""
    mask = example.mask()
    image, mask = _moved(example.image, mask, _loose_crop(mask, side, chance), (side, side), chance)
    if neighbour:
        image = _beside(image, mask, neighbour, chance)
    return _photographed(image, mask, chance), mask


def another_view(example: Example, size: tuple[int, int], chance: Generator) -> Shown:
    """The whole view at this width and height: nearer or further, and perhaps in a round field."""
    height, width = example.image.shape[:2]
    zoom = (size[0] * size[1] / (width * height)) ** 0.5 * np.exp(chance.uniform(-0.35, 0.25))
    upright = chance.random() < 0.5
    angle = np.pi * chance.integers(2) if upright else chance.uniform(0, 2 * np.pi)
    move = Square(width / 2, height / 2, 1 / zoom, angle).onto(1)
    move[:, 2] += np.array(size) * chance.normal(0.5, 0.05, 2)
    image, mask = _moved(
        example.image, example.mask(), _distorted(move, size, chance), size, chance
    )
    y, x = np.ogrid[: size[1], : size[0]]
    radius = np.hypot(x - size[0] / 2, y - size[1] / 2) / size[0]
    if chance.random() < 0.3:  # the light falls off towards the corners
        image = (image * (1 - chance.uniform(0, 1.2) * radius**2)[..., None]).astype(np.uint8)
    if chance.random() < 0.15:  # a surround, which the product may fail to notice
        surround = radius > chance.uniform(0.42, 0.6)
        image[surround] = SKIN if chance.random() < 0.6 else chance.integers(0, 30)
        mask[surround] = 0
    return _photographed(image, mask, chance), mask


def _loose_crop(mask: Array, side: int, chance: Generator) -> Array:
    """The move onto a crop that is turned at random, and a little off in place and size."""
    square = square_around(mask)
    x, y = chance.normal((square.x, square.y), 0.03 * square.side)
    loose = Square(x, y, square.side * np.exp(chance.normal(0, 0.12)), chance.uniform(0, 2 * np.pi))
    return _distorted(loose.onto(side), (side, side), chance)


def _distorted(move: Array, size: tuple[int, int], chance: Generator) -> Array:
    """Mirror and stretch the result of a move, as some collections have lost their proportions."""
    stretch, angle = np.exp(chance.normal(0, 0.07)), chance.uniform(0, np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = np.diag([chance.choice([-1, 1]), 1]) @ turn @ np.diag([stretch, 1 / stretch]) @ turn.T
    middle = (np.array(size) - 1) / 2
    distorted: Array = linear @ move
    distorted[:, 2] += middle - linear @ middle
    return distorted


def _moved(
    image: Image, mask: Array, move: Array, size: tuple[int, int], chance: Generator
) -> Shown:
    if chance.random() < 0.12:
        image = with_hair_removed(image, chance)
    return warp(image, move, size, SKIN), cv2.warpAffine(mask, move, size)


def _beside(image: Image, mask: Array, neighbour: Example, chance: Generator) -> Image:
    """Lay another lesion at the edge of the crop, which the pattern must learn to ignore."""
    side, other = len(image), neighbour.mask()
    square = square_around(other)
    move = replace(square, side=square.side * chance.uniform(0.9, 1.8)).onto(side)
    direction = chance.uniform(0, 2 * np.pi)
    move[:, 2] += (
        side * chance.uniform(0.55, 0.75) * np.array([np.cos(direction), np.sin(direction)])
    )
    cover = cv2.blur(cv2.subtract(cv2.warpAffine(other, move, (side, side)), mask), (9, 9))
    share = cover.astype(np.float32) / 255
    return cv2.blendLinear(warp(neighbour.image, move, (side, side), SKIN), image, share, 1 - share)


def _photographed(image: Image, mask: Array, chance: Generator) -> Image:
    return _tint(_lens(with_marks(image, mask, chance), chance), chance)


def _lens(image: Image, chance: Generator) -> Image:
    """Another camera's resolution, sharpening and compression."""
    height, width = image.shape[:2]
    if chance.random() < 0.2:
        share = chance.uniform(0.5, 0.9)
        image = resize(image, (round(width * share), round(height * share)))
    if chance.random() < 0.25:
        image = decode(encode_jpeg(image, quality=int(chance.integers(60, 95)))).image
    image = resize(image, (width, height))
    if chance.random() < 0.4:
        soft = cv2.GaussianBlur(image, (5, 5), chance.uniform(0.5, 1.3))
        amount = chance.uniform(-0.7, 1.3)
        image = cv2.addWeighted(image, 1 + amount, soft, -amount, 0)
    return image


def _tint(image: Image, chance: Generator, strength: float = 1.0) -> Image:
    """What balancing leaves: another camera's contrast, saturation and hue, and errors in level."""
    gammas = np.exp(strength * (chance.normal(0, 0.16) + chance.normal(0, 0.04, 3)))
    levels = np.exp(strength * (chance.normal(0, 0.04) + chance.normal(0, 0.015, 3))) * SKIN
    curves = levels * (np.arange(256)[:, None] / np.array(SKIN)) ** gammas
    image = cv2.LUT(image, np.rint(curves).clip(0, 255).astype(np.uint8)[:, None])
    saturation = np.exp(strength * chance.normal(0, 0.18))
    mix = saturation * np.eye(3) + (1 - saturation) / 3 + strength * chance.normal(0, 0.03, (3, 3))
    return cv2.transform(image, mix * (np.array(SKIN) / (mix @ SKIN))[:, None])
