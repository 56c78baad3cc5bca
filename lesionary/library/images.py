"""The images that the library takes, turned into the files that an analysis takes."""

import io
import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image as Pillow

from pipeline.codec import check_size, encode_png, read_file

type Picture = str | os.PathLike[str] | ArrayLike


def image_file(image: Picture) -> bytes:
    """The file at a path, or a lossless file of an RGB array."""
    if isinstance(image, str | os.PathLike):
        return read_file(Path(image))
    pixels = np.asarray(image)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3:
        raise ValueError(
            "an image must be a path or an RGB uint8 array of shape (height, width, 3), "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    check_size(pixels.shape[1], pixels.shape[0])
    Pillow.fromarray(pixels).save(file := io.BytesIO(), "BMP")
    return file.getvalue()


def mask_file(mask: Picture) -> bytes:
    """The file at a path, or a file of a 2-D array that is not zero in the lesion."""
    if isinstance(mask, str | os.PathLike):
        return read_file(Path(mask))
    inside = np.asarray(mask, dtype=bool)
    if inside.ndim != 2:
        raise ValueError(f"a mask must be a path or a 2-D array, not of shape {inside.shape}")
    check_size(inside.shape[1], inside.shape[0])
    return encode_png(inside)
