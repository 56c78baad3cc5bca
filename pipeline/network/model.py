"""A model folder: two networks, and `model.json`, which says what they were made from.

Reading one loads none of the pipeline's libraries.
"""

import hashlib
import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pipeline.errors import ModelError
from pipeline.names import SIGNATURE_VERSION

SHIPPED_MODEL = Path(__file__).with_name("shipped_model")
CARD = "model.json"
VIEW_NETWORK, PATTERN_NETWORK = NETWORKS = "view.onnx", "pattern.onnx"
FORMAT = 3
PATTERN_SPREAD = 300  # every model's median distance between two lesions, so weights carry over
# A small atlas has nothing close to most lesions, so familiarity is calibrated at several sizes.
ATLAS_SIZES = (1, 3, 10, 30, 100, 300, 1000)
STRIDE = 32  # pixels in the network's coarsest cell, which must divide both sides of a picture
_SIZES = ("view_pixels", "crop_side", "pattern_length")


@dataclass(frozen=True)
class Model:
    """A pair of trained networks, and what their card says of them."""

    digest: str  # of the networks and their sizes, which together decide every signature
    folder: Path = field(compare=False)
    view_pixels: int = field(compare=False)  # the area at which it is shown a whole view
    crop_side: int = field(compare=False)  # pixels
    pattern_length: int = field(compare=False)  # bytes
    familiar_within: list[float] = field(compare=False)
    trained_on: frozenset[str] = field(compare=False, repr=False)

    def has_seen(self, *identities: str) -> bool:
        """Whether any of these images, lesions or people was in its training."""
        return any(fingerprint(identity) in self.trained_on for identity in identities)


def fingerprint(identity: str) -> str:
    """A short hash that stands for an image, lesion or person in the card."""
    return hashlib.sha256(identity.encode()).hexdigest()[:12]


def signature_version(model: Model | None) -> str:
    """Names everything that makes a signature. With no model, the path is wholly classical."""
    return f"{SIGNATURE_VERSION}-{model.digest if model else 'classical'}"


def load_model(folder: Path = SHIPPED_MODEL) -> Model:
    """Read a model folder, and check its networks against its card."""
    try:
        return _read(folder, *(file.stat().st_mtime_ns for file in sorted(folder.iterdir())))
    except OSError as error:
        cause = f"cannot read the model's {error.filename}: {error.strerror}"
        raise ModelError(f"{cause}; 'lesionary model' sets another") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{folder / CARD} is not a model's card ({error!r})") from error


def network_digests(folder: Path) -> dict[str, str]:
    """The SHA-256 of each network in a model folder, by its file's name."""
    digests = {}
    for network in NETWORKS:
        with (folder / network).open("rb") as file:
            digests[network] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


@lru_cache(maxsize=2)
def _read(folder: Path, *_stamps: int) -> Model:
    card = json.loads((folder / CARD).read_bytes())
    if card["format"] == 1:
        raise ModelError(
            f"the model in {folder} was made for Lesionary 0.3.0 or earlier, and its pattern "
            "cannot follow a border. Train it again, or run 'lesionary model shipped'"
        )
    if card["format"] != FORMAT:
        raise ModelError(f"the model in {folder} has format {card['format']}, not {FORMAT}")
    digests = network_digests(folder)
    for network, digest in digests.items():
        if digest != card["sha256"][network]:
            raise ModelError(f"{folder / network} is damaged, or is not the network of its card")
    limits = [float(x) for x, _ in zip(card["familiar_within"], ATLAS_SIZES, strict=True)]
    view_pixels, crop_side, length = (int(card[name]) for name in _SIZES)
    if min(view_pixels, crop_side, length) <= 0 or crop_side % STRIDE or length % 2:
        raise ValueError(f"{', '.join(_SIZES)} are not usable sizes")
    name = fingerprint(f"{' '.join(digests.values())} {view_pixels} {crop_side} {length}")
    return Model(
        name,
        folder,
        view_pixels,
        crop_side,
        length,
        limits,
        frozenset(card["trained_on"].split()),
    )
