"""Reading a recovery code that was typed in groups, and saying which group is wrong."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from string import ascii_uppercase

from clinic.access.recovery import read_code
from pipeline.errors import AccountError

_GROUPS, _LENGTH = 8, 4
_ALPHABET = ascii_uppercase + "234567"
_GAP = "?"  # stands for a character that was left out


def read_groups(fields: Sequence[str], shown: str | None = None) -> str:
    """Return the typed code in its one spelling. With `shown`, it must be that code."""
    text = "".join(re.sub(r"[\W_]", "", each).ljust(_LENGTH, _GAP) for each in fields)
    groups = re.findall("." * _LENGTH, text)
    if len(text) != _GROUPS * _LENGTH:
        code = read_code(text)  # which says what a code is
        return read_groups(code.split("-"), shown)
    if short := [place for place, group in enumerate(groups) if _GAP in group]:
        raise AccountError("group %(number)s needs four characters", number=short[0] + 1)
    wrong = _differing(groups, shown) if shown else _mistyped(groups)
    if len(wrong) == 1:
        raise AccountError(
            "group %(number)s is wrong: check it against your paper", number=wrong[0] + 1
        )
    if wrong:
        numbers = ", ".join(str(place + 1) for place in wrong)
        raise AccountError(
            "groups %(numbers)s differ from the code that was just shown", numbers=numbers
        )
    return read_code(text)


def _differing(groups: list[str], shown: str) -> list[int]:
    """Return the places of the groups that spoil the shown code, however they are spelled."""
    right = shown.split("-")
    return [place for place, group in enumerate(groups) if not _is_code(right, place, group)]


def _mistyped(groups: list[str]) -> list[int]:
    """Return the place of the one group in which a single slip explains a code that is not valid.

    A code carries its own checksum, so this needs no secret. The slip is not corrected, as the
    person's paper may be what is wrong.
    """
    if _is_code(groups, 0, groups[0]):
        return []
    for place, group in enumerate(groups):
        if any(_is_code(groups, place, meant) for meant in _slips(group)):
            return [place]
    return []


def _slips(group: str) -> Iterator[str]:
    """Yield what may have been meant: one character is another, or they are in another order."""
    for position in range(_LENGTH):
        yield from (group[:position] + each + group[position + 1 :] for each in _ALPHABET)
    yield from map("".join, permutations(group))


def _is_code(groups: list[str], place: int, group: str) -> bool:
    """Tell whether the groups make a valid code, once the one at `place` is replaced."""
    with suppress(AccountError):
        return bool(read_code("".join([*groups[:place], group, *groups[place + 1 :]])))
    return False
