import numpy as np

from pipeline.measure.drawing import sheet

PICTURE = np.zeros((30, 40, 3), np.uint8)


def test_accented_letters_in_credits_and_captions_are_each_drawn_as_themselves():
    """A font draws every letter that it lacks as the same box."""
    letters = "íèüñłжλ"
    credits = {sheet((PICTURE, ""), [], [letter]).tobytes() for letter in letters}
    captions = {sheet((PICTURE, letter), [], []).tobytes() for letter in letters}
    assert len(credits) == len(captions) == len(letters)
