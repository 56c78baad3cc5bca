"""The words that tables use for diagnoses and their confirmation. Nothing else is guessed."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.errors import LabelError

BENIGN, UNCERTAIN, MALIGNANT = "benign", "uncertain", "malignant"

# For each diagnosis and malignancy: our word, the ISIC archive's old words and its new ones.
_WORDS = {
    ("nevus", BENIGN): "nevus; naevus; melanocytic nevus; nevus spilus",
    ("melanoma", MALIGNANT): (
        "melanoma; melanoma in situ; melanoma invasive; melanoma nos; melanoma metastasis;"
        "malignant melanocytic proliferations (melanoma)"
    ),
    ("basal cell carcinoma", MALIGNANT): "basal cell carcinoma",
    ("squamous cell carcinoma", MALIGNANT): (
        "squamous cell carcinoma; squamous cell carcinoma in situ; squamous cell carcinoma nos;"
        "squamous cell carcinoma invasive; keratoacanthoma; verrucous carcinoma"
    ),
    ("actinic keratosis", UNCERTAIN): "actinic keratosis; solar or actinic keratosis",
    ("benign keratosis", BENIGN): (
        "benign keratosis; pigmented benign keratosis; seborrheic keratosis; solar lentigo;"
        "seborrhoeic keratosis; lichenoid keratosis; lichen planus like keratosis"
    ),
    ("dermatofibroma", BENIGN): "dermatofibroma",
    ("vascular lesion", BENIGN): (
        "vascular lesion; angioma; angiokeratoma; hemangioma; pyogenic granuloma;"
        "benign soft tissue proliferations vascular"
    ),
    ("other", BENIGN): (
        "acrochordon; angiofibroma or fibrous papule; cafe au lait macule; clear cell acanthoma;"
        "ephelis; epidermal nevus; lentigo nos; lentigo simplex; mucosal melanosis; neurofibroma;"
        "scar; sebaceous adenoma; sebaceous hyperplasia; verruca"
    ),
    ("other", UNCERTAIN): (
        "other; adnexal tumor; aimp; atypical melanocytic proliferation; atypical spitz tumor"
    ),
    ("other", MALIGNANT): "merkel cell carcinoma",
}
_MEANINGS = {word.strip(): key for key, words in _WORDS.items() for word in words.split(";")}
_MALIGNANCIES = {
    "benign": BENIGN,
    "malignant": MALIGNANT,
    "uncertain": UNCERTAIN,
    "indeterminate": UNCERTAIN,
    "indeterminate/benign": UNCERTAIN,
    "indeterminate/malignant": UNCERTAIN,
}
# Strongest first.
CONFIRMATIONS = {
    "histopathology": ("histology",),
    "follow-up": ("serial imaging showing no change",),
    "confocal microscopy": ("confocal microscopy with consensus dermoscopy",),
    "expert consensus": ("single image expert consensus", "consensus"),
    "as published": ("",),
}
_IMPRESSION = "single contributor clinical assessment"


@dataclass(frozen=True)
class Meaning:
    diagnosis: str
    malignancy: str
    source_words: str
    subtype: str | None


def plain(text: str) -> str:
    """Text without the differences that mean nothing: case, spacing and joining marks."""
    return " ".join(text.casefold().translate(str.maketrans("_-,", "   ")).split())


def read_diagnosis(word: str, malignancy: str = "", subtype: str = "") -> Meaning:
    """Understand a diagnosis, with the source's own word on its malignancy if it has one."""
    if not word:
        raise LabelError("no diagnosis")
    if plain(word) not in _MEANINGS:
        raise LabelError(f"unknown diagnosis {word!r}")
    diagnosis, usual = _MEANINGS[plain(word)]
    stated = _read_malignancy(malignancy) if malignancy else usual
    if {stated, usual} == {BENIGN, MALIGNANT}:
        raise LabelError(f"{word!r} is marked {malignancy!r}")
    return Meaning(diagnosis, stated, word, subtype or None)


def read_hierarchy(levels: Sequence[str], subtype: str = "") -> Meaning:
    """Understand the ISIC archive's `diagnosis_1` to `diagnosis_5`, broadest first."""
    words = " > ".join(filter(None, levels))
    subtype = ", ".join(filter(None, [levels[4] or levels[3], subtype]))
    for level in levels[2], levels[1]:
        if plain(level) in _MEANINGS:
            known = read_diagnosis(level, levels[0])
            return Meaning(known.diagnosis, known.malignancy, words, subtype or levels[2] or None)
    if not all(levels[:3]):
        raise LabelError(f"{words!r} names no specific diagnosis")
    # The archive's third level is a closed list, so the rest of it is known to be none of ours.
    return Meaning("other", _read_malignancy(levels[0]), words, subtype or levels[2])


def read_confirmation(text: str) -> str:
    for name, others in CONFIRMATIONS.items():
        if plain(text) in (plain(name), *others):
            return name
    if plain(text) == _IMPRESSION:
        raise LabelError("one clinician's impression is not a confirmed diagnosis")
    raise LabelError(f"unknown way of confirming a diagnosis: {text!r}")


def _read_malignancy(text: str) -> str:
    if plain(text) not in _MALIGNANCIES:
        raise LabelError(f"{text!r} is neither benign, uncertain nor malignant")
    return _MALIGNANCIES[plain(text)]
