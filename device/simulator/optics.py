"""The dermatoscope and its camera: vignetting, the field stop, defocus and sensor noise."""

import cv2
import numpy as np

from device.simulator.canvas import Map, as_map, blur, offsets, ramp, stream

_FIELD_RADII = (235, 285)  # Wide enough for any lesion, narrow enough to darken a square's corners.
_FIELD_FADE = 13
_SURROUND = 0.04  # Share of the light that strays behind the field stop.
_GREY_NOISE = 1.5  # Deviations in grey levels.
_COLOUR_NOISE = 1.3


def photograph(light: Map, seed: int, *, round_field: bool, defocus: float) -> tuple[Map, Map]:
    """What the sensor records of `light`, and how open the field stop is at each pixel (0 to 1)."""
    chance = stream(seed, "optics")
    height, width = light.shape[:2]
    x, y = offsets((height, width))
    radius = as_map(np.hypot(x - chance.uniform(-8, 8), y - chance.uniform(-8, 8)))
    # Drawn even when unused, so that the noise is the same with and without a round field.
    stop = chance.uniform(*_FIELD_RADII)
    lighting = 1 - chance.uniform(0.04, 0.16) * (radius / radius.max()) ** 2
    opening = np.ones_like(radius)
    if round_field:
        opening = ramp(radius, stop + _FIELD_FADE, stop - _FIELD_FADE)
        lighting *= _SURROUND + (1 - _SURROUND) * opening * (1 - 0.15 * ramp(radius / stop, 0.8, 1))
    recorded = blur(light * as_map(cv2.merge([lighting] * 3)), defocus)
    grey = _GREY_NOISE * chance.standard_normal((height, width), np.float32)
    # Demosaicing smears colour noise over neighbouring pixels.
    colour = _COLOUR_NOISE * chance.standard_normal((height // 3, width // 3, 3), np.float32)
    return recorded + as_map(cv2.merge([grey] * 3) + cv2.resize(colour, (width, height))), opening
