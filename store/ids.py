"""What identifies a record: its id, or a code or name in the form in which it is compared."""

import re
import unicodedata
import uuid

_NAMESPACE = uuid.UUID("6f0b3c0e-5a43-4d0b-9d55-0c6e1f7a2b91")


def random_id() -> str:
    return uuid.uuid4().hex


def derived_id(*parts: str) -> str:
    """Return an id that every device works out alike, so that what is made twice is one record."""
    return uuid.uuid5(_NAMESPACE, "\0".join(parts)).hex


def is_public_id(name: str) -> bool:
    """Tell whether this is an id of the ISIC archive or HAM10000, which holds in any table."""
    return re.fullmatch(r"(IL|IP|ISIC|HAM)_[0-9]{7}", name, re.IGNORECASE) is not None


def comparable_code(code: str) -> str:
    """Return a patient's code without differences of case, spacing or encoding, in any script."""
    return " ".join(unicodedata.normalize("NFD", code.upper()).casefold().split())


def name_key(name: str) -> str:
    """Return a clinician's name without its case, as each room has typed it for itself."""
    return name.casefold()
