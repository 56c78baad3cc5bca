"""Stored signatures are compared with fresh ones, so the recipe must not drift unannounced."""

import hashlib
import re
from pathlib import Path

import pipeline
from pipeline.names import SIGNATURE_VERSION

RECIPE = """analysis channels codec descriptors field hair ink inpaint marks network
    network_input persistence pigment regions scene segment segmented signature size_graph"""


def test_a_change_to_the_recipe_comes_with_a_decision_on_the_version():
    words = []
    for name in RECIPE.split():
        source = Path(pipeline.__file__).with_name(f"{name}.py").read_text()
        words += re.sub(r'(?s)""".*?"""|#[^\n]*', "", source).split()
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]
    assert (SIGNATURE_VERSION, digest) == ("5", "57df9fdf7814"), (
        "If signatures can now differ, raise SIGNATURE_VERSION and run `make weights`. "
        "Either way, then record the new pair here."
    )
