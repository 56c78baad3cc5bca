"""Names that the command line and the store need without loading the pipeline itself."""

from enum import StrEnum

# Raise this with any change to what a signature holds, from decoding to the list of channels,
# and run `make weights`. Stored signatures of another version are recomputed, never compared.
SIGNATURE_VERSION = "7"

GROUPS = ("colour", "border", "texture", "shape", "pattern")
RANKINGS = ("overall", "thesis", "persistence", "classical", *GROUPS)
BORDER_METHODS = (
    *("network", "classical", "otsu", "minimum-error", "kmeans-grey", "kmeans-colour"),
    *(f"{d}-{on}" for on in ("grey", "planes") for d in ("kl", "tsallis", "softplus", "kappa")),
    *("difference", "central", "prewitt", "sobel", "diagonal", "marr-hildreth", "canny"),
)
THESIS_CLASSES = ("nevus", "melanoma")

SOLVERS = ("projected-gradient", "nnls", "qr", "levenberg-marquardt")


class Fault(StrEnum):
    """Something wrong with a photograph."""

    BLURRED = "blurred"
    BURNT = "burnt"
    DARK = "dark"
    GLARE = "glare"
    NO_LESION = "no lesion in view"
    NOT_DERMOSCOPY = "not dermoscopy"


SPOILING = {Fault.BLURRED, Fault.BURNT, Fault.DARK}  # such a picture is searched only on request


class Doubt(StrEnum):
    """A reason to check a border."""

    DISAGREEMENT = "methods disagree"
    LEAVES_FIELD = "leaves the field"
    SEVERAL = "several lesions"
