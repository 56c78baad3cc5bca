"""Names that the command line and the store need without loading the pipeline itself."""

# Raise this with any change to what a signature holds, from decoding to the list of channels,
# and run `make weights`. Stored signatures of another version are recomputed, never compared.
SIGNATURE_VERSION = "3"

RANKINGS = (
    "overall",
    "thesis",
    "persistence",
    "classical",
    "colour",
    "border",
    "texture",
    "shape",
    "pattern",
)
BORDER_METHODS = ("network", "classical")
SOLVERS = ("projected-gradient", "nnls", "qr", "levenberg-marquardt")
