from string import ascii_uppercase

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from clinic.access.typed_codes import read_groups
from pipeline.errors import AccountError

CODE = "YBYQ-FTQF-JY7F-2AYR-YF5I-IVW3-45HJ-UL3F"
GROUPS = CODE.split("-")


@settings(max_examples=30)
@given(st.integers(0, 31), st.sampled_from(ascii_uppercase + "2345679"), st.booleans())
def test_one_wrong_character_is_traced_to_its_group(place, letter, was_shown):
    letters = list("".join(GROUPS))
    assume(letters[place] != letter)
    letters[place] = letter
    typed = ["".join(letters[start : start + 4]) for start in range(0, 32, 4)]
    with pytest.raises(AccountError, match=f"group {place // 4 + 1} is wrong"):
        read_groups(typed, CODE if was_shown else None)


@pytest.mark.parametrize(
    ("typed", "shown", "says"),
    [
        ([*GROUPS[:4], GROUPS[4][::-1], *GROUPS[5:]], None, "group 5 is wrong"),
        ([*GROUPS[:6], "AB", ""], None, "group 7 needs four"),
        ([GROUPS[1], GROUPS[0], *GROUPS[2:]], CODE, "groups 1, 2 differ"),
        ([GROUPS[1], GROUPS[0], *GROUPS[2:]], None, "not a recovery code"),
        ([], CODE, "not a recovery code"),
    ],
)
def test_other_slips_are_named_as_closely_as_can_be(typed, shown, says):
    with pytest.raises(AccountError, match=says):
        read_groups(typed, shown)


def test_spelling_is_no_slip():
    spelled = CODE.lower().replace("o", "0").replace("b", "8")
    assert read_groups(spelled.split("-"), CODE) == read_groups([spelled], CODE) == CODE
