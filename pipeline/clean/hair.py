"""Find the hairs in an image, with its ruler ticks and glare.

A hair is a ridge, darker or lighter than both its sides, that keeps its direction. Pigment network
and streaks are ridges too, but they turn or end within a few pixels.
"""

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes
from pipeline.clean.marks import find_marks
from pipeline.kernel import kernel
from pipeline.regions import disc, halve, stretch

# Ridges are sought at half the working size, and these lengths are in its pixels.
_DIRECTIONS = 16
_STRETCH = 5  # a ridge must stand out over each of three such stretches in a row
_SIDES = (2, 4)  # how far from a thin and from a thick hair its sides are
_MARGIN = 2 * _STRETCH + max(_SIDES) + 2
# These were tuned together for squared error on fold 1, with and without simulated hair.
_FAINT, _CLEAR = 4, 13  # grey levels: a hair stands out faintly all along,
_SURE = 26  # and clearly over this many pixels
_SHORTEST = 12
_ROUGH = 4  # how much more a ridge must stand out where the skin is rough
_REACH = 5  # how far from a ridge a tangle is followed
_EDGE, _CAP = 0.45, 40  # a hair ends at this share of its contrast, which counts up to so much
_CROWD, _CROWD_SIDE = 0.25, 41  # ridges crowd if they cover this share of such a square
_BOLD = 25  # grey levels
_FRAME = 5


def find_hair(image: Image) -> Mask:
    """The pixels that hair, ticks or glare cover, in an image at the working size."""
    # Pigment and vessels show least in red, and hair shows in every colour.
    grey = cv2.transform(image, np.array([[0.5, 0.3, 0.2]]))
    size = (grey.shape[1], grey.shape[0])
    half = halve(grey)
    ground = stretch(cv2.medianBlur(halve(half), 5), half.shape[::-1])
    covered = find_marks(image)
    for sign, hat in (1, cv2.MORPH_BLACKHAT), (-1, cv2.MORPH_TOPHAT):  # dark hair, then light
        # The gap between two hairs is a ridge too, but it does not differ from the ground.
        depth = _beyond(half, ground, sign)
        ridges = cv2.min(_ridges(depth), depth)
        # Texture strays both ways from the ground, and hair one way only.
        roughness = cv2.blur(_beyond(half, ground, -sign), (9, 9))
        clear = cv2.addWeighted(ridges, 1, roughness, -_ROUGH, 0) >= _CLEAR
        hairs = _keep_runs(ridges >= _FAINT, clear)
        if hairs.any():
            hairs = _not_skin_ridges(hairs, ridges)
            if sign < 0:  # a light line along the edge is skin beside a dark frame
                hairs = np.pad(hairs[_FRAME:-_FRAME, _FRAME:-_FRAME], _FRAME)
            near = cv2.dilate(np.minimum(depth * hairs, _CAP), disc(_REACH))
            near = cv2.resize(near, size, interpolation=cv2.INTER_NEAREST)
            narrow = cv2.morphologyEx(grey, hat, np.ones((7, 7), np.uint8))
            apart = _beyond(grey, stretch(ground, size), sign)
            fine = cv2.addWeighted(narrow, 0.5, apart, 0.5, 0)
            covered |= as_bytes((near > 0) & (fine > cv2.convertScaleAbs(near, alpha=_EDGE)))
    return cv2.dilate(covered, disc(1)).view(bool)


def _not_skin_ridges(hairs: Array, ridges: Array) -> Array:
    """Drop the crowded, faint lines of palms and soles, which are findings and not hair."""
    strong = cv2.dilate(ridges * hairs, disc(3)) >= _BOLD
    crowded = cv2.blur(hairs * np.uint8(255), (_CROWD_SIDE, _CROWD_SIDE)) > 255 * _CROWD
    kept: Array = hairs * (strong | ~crowded)
    return kept


def _beyond(grey: Array, ground: Array, sign: int) -> Array:
    """How much darker than the ground each pixel is or, with a negative sign, lighter."""
    return cv2.subtract(ground, grey) if sign > 0 else cv2.subtract(grey, ground)


def _ridges(depth: Array) -> Array:
    """Each pixel's contrast as part of a ridge, in its best direction."""
    padded = np.pad(depth, _MARGIN, mode="reflect")
    angles = np.arange(_DIRECTIONS)[:, None] * np.pi / _DIRECTIONS

    def steps(lengths: Array, turn: float = 0) -> Array:
        rows, columns = (np.rint(lengths * f(angles + turn)).astype(int) for f in (np.sin, np.cos))
        offsets: Array = rows * padded.shape[1] + columns
        return offsets

    along, across = steps(np.array([1, 2, _STRETCH])), steps(np.array(_SIDES), np.pi / 2)
    best = _best_ridge(padded.reshape(-1), np.hstack([along, across]))
    return best.reshape(padded.shape)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


@kernel
def _best_ridge(flat: Array, directions: Array) -> Array:
    """Find each pixel's strongest ridge among the directions.

    A row of `directions` holds the offsets of 1, 2 and a stretch along, and of the two sides.

    Each pass reads shifted views, which lets it vectorise; the margin absorbs what wraps around.
    """
    size, far = len(flat), 0
    for step in directions.flat:
        far = max(far, abs(step))
    inner = size - 2 * far
    sums, ridge, run = np.zeros((3, size), np.int16)
    best = np.zeros(size, np.int16)
    for one, two, along, thin, thick in directions:
        a, b, c = flat[far - two :], flat[far - one :], flat[far:]
        d, e, out = flat[far + one :], flat[far + two :], sums[far:]
        for i in range(inner):
            out[i] = a[i] + b[i] + c[i] + d[i] + e[i]
        p, q, r, s = (
            sums[far - thin :],
            sums[far + thin :],
            sums[far - thick :],
            sums[far + thick :],
        )
        middle, out = sums[far:], ridge[far:]
        for i in range(inner):
            out[i] = middle[i] - min(max(p[i], q[i]), max(r[i], s[i]))
        p, q, r, out = ridge[far - along :], ridge[far:], ridge[far + along :], run[far:]
        for i in range(inner):
            out[i] = min(p[i], q[i], r[i])
        p, q, r, out = run[far - along :], run[far:], run[far + along :], best[far:]
        for i in range(inner):
            out[i] = max(out[i], p[i], q[i], r[i])
    return (best // _STRETCH).astype(np.uint8)


@kernel
def _keep_runs(faint: Mask, clear: Mask) -> Array:
    """As 0 and 1, the connected faint runs that are long enough and have enough clear pixels."""
    height, width = faint.shape
    seen, kept = np.zeros((2, height, width), np.uint8)
    run = np.empty((faint.size, 2), np.int32)
    for y in range(height):
        for x in range(width):
            if not clear[y, x] or seen[y, x]:
                continue
            run[0, 0], run[0, 1], seen[y, x] = y, x, 1
            done, count, clears = 0, 1, 0
            top, bottom, left, right = y, y, x, x
            while done < count:
                v, u = run[done, 0], run[done, 1]
                clears += clear[v, u]
                top, bottom, left, right = min(top, v), max(bottom, v), min(left, u), max(right, u)
                done += 1
                for b in range(max(v - 1, 0), min(v + 2, height)):
                    for a in range(max(u - 1, 0), min(u + 2, width)):
                        if faint[b, a] and not seen[b, a]:
                            run[count, 0], run[count, 1], seen[b, a] = b, a, 1
                            count += 1
            if (bottom - top) ** 2 + (right - left) ** 2 >= _SHORTEST**2 and clears >= _SURE:
                for k in range(count):
                    kept[run[k, 0], run[k, 1]] = 1
    return kept
