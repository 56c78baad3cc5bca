"""What clinicians type, checked and put into one form."""

import re
import unicodedata
from datetime import date

from pipeline.errors import RecordError

# Unicode's controls, format marks and surrogates. A character that Python does not know is kept.
_INVISIBLE = ("Cc", "Cf", "Cs")


def line(text: str, longest: int) -> str:
    """Return one line of text, without stray spaces or invisible characters."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    visible = "".join(char for char in spaced if unicodedata.category(char) not in _INVISIBLE)
    text = " ".join(visible.split())
    if len(text) > longest:
        raise RecordError("that is longer than %(most)s characters", most=longest)
    return text


def day(text: str) -> date:
    """A date with its day first, or in the ISO order. A year of two digits is in this century."""
    found = _date(text, century=2000)
    if found and 2000 <= found.year < 2100:
        return found
    raise RecordError("write the date as day/month/year, such as 31/01/2027")


def birth_date(text: str) -> date:
    """A date as for `day`, but in the past and with the whole of its year."""
    found = _date(text, century=0)
    if found and date(1900, 1, 1) <= found <= date.today():
        return found
    raise RecordError("write the date of birth with its whole year, such as 31/01/1961")


def _date(text: str, century: int) -> date | None:
    parts = re.split(r"[-/. ]+", text.strip())
    if len(parts) == 1 and len(parts[0]) == 8:
        parts = [parts[0][:2], parts[0][2:4], parts[0][4:]]
    if len(parts[0]) != 4:
        parts.reverse()
    try:
        year, month, number = map(int, parts)
        return date(year + century * (len(parts[0]) == 2), month, number)
    except (ValueError, OverflowError):
        return None


def number(text: str, least: float, most: float) -> float:
    if re.fullmatch(r"[0-9]{1,6}([.,][0-9]{1,20})?", text := text.strip()):
        value = float(text.replace(",", "."))
        if least <= value <= most:
            return value
    raise RecordError("enter a number from %(least)s to %(most)s", least=least, most=most)
