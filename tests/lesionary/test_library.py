"""The Python names that docs/library.md describes."""

import io
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import lesionary
from device.simulator import bare_skin, simulate
from pipeline.regions import jaccard
from store.formats.matrices import read_matrix
from tests.samples import photograph

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def paths(collection):
    return [collection / f"images/{seed}.jpg" for seed in range(40)]


@pytest.fixture(scope="module")
def signatures(paths):
    return lesionary.SignatureTransformer().transform(paths)


def test_a_path_and_its_pixels_have_one_description(tmp_path):
    drawn = simulate(3, size=(800, 500))
    Image.fromarray(drawn.image).save(tmp_path / "a.png")
    ways = tmp_path / "a.png", str(tmp_path / "a.png"), drawn.image, Image.open(tmp_path / "a.png")
    found = [lesionary.describe(way) for way in ways]
    assert len({each.signature for each in found}) == 1
    assert found[0].mask.shape == found[0].image.shape[:2]
    assert jaccard(found[0].frame_mask, drawn.mask) > 0.75
    assert found[0].descriptors["diameter"] > 50
    assert found[0].descriptors["histogram"].shape == (216,)
    assert found[0].pattern.ndim == 1


def test_a_given_mask_is_the_border_and_no_network_gives_no_pattern():
    drawn = simulate(3)
    lesion = lesionary.describe(drawn.image, drawn.mask * 7, network=False)
    assert np.array_equal(lesion.frame_mask, drawn.mask)
    assert lesion.pattern is None
    assert lesionary.distance_matrix([lesion.signature]).tolist() == [[0]]
    with pytest.raises(ValueError, match="no pattern"):
        lesionary.distance_matrix([lesion.signature], by="pattern")


@pytest.mark.parametrize("by", ["overall", "thesis"])
def test_distances_are_those_of_a_search(run, stocked, paths, signatures, by):
    found = json.loads(run(stocked, "search", paths[0], "--by", by, "--json").stdout)["neighbours"]
    (row,) = lesionary.distance_matrix(signatures[:1], signatures, by=by)
    assert [f"{n}.jpg" for n in row.argsort()[:10]] == [each["image"] for each in found]
    assert np.sort(row)[:10].tolist() == [each["distance"] for each in found]


def test_the_diagrams_are_the_functions_and_give_the_channels_distances(paths):
    a, b = map(lesionary.describe, paths[:2])
    assert np.array_equal(a.functions["blue"].compressed(), a.blocks[..., 2].compressed())
    for name in "blue", "red", "green", "border", "total_variation":
        assert np.array_equal(a.diagrams[name], lesionary.corner_points(a.functions[name]))
        own = lesionary.bottleneck_matrix([a.diagrams[name]], [b.diagrams[name]])
        assert own == lesionary.distance_matrix([a.signature], [b.signature], channel=name) > 0


def test_the_plot_has_each_function_that_is_asked_for(paths):
    lesion = lesionary.describe(paths[0], network=False)
    figure = lesion.plot("red", "border")
    figure.savefig(io.BytesIO())
    assert {"red", "border"} == {axes.get_title() for axes in figure.axes} & {*lesion.functions}
    with pytest.raises(ValueError, match="'pink' is not one of blue"):
        lesion.plot("pink")


def test_a_pipeline_classifies_images_and_can_be_cross_validated(paths, signatures):
    labels = [photograph(seed)[1] == "nevus" for seed in range(40)]
    steps = lesionary.DistanceTransformer(), KNeighborsClassifier(1, metric="precomputed")
    assert cross_val_score(make_pipeline(*steps), signatures, labels, cv=4).mean() > 0.8
    whole = make_pipeline(lesionary.SignatureTransformer(), *steps).fit(paths[:6], range(6))
    assert whole.predict([np.asarray(Image.open(paths[4])), paths[1]]).tolist() == [4, 1]


def test_signatures_that_cannot_be_compared_are_refused(signatures):
    first = signatures[0]
    for other, cause in [
        (replace(first, version=f"{first.version}x"), "cannot be compared"),
        (replace(first, data=first.data[:-9]), "damaged"),
        (first.data, "not bytes"),
    ]:
        with pytest.raises(ValueError, match=cause):
            lesionary.distance_matrix([first], [other])
    with pytest.raises(ValueError, match="this release"):
        lesionary.distance_matrix([replace(first, version="1-old")])
    with pytest.raises(ValueError, match="by must be one of overall"):
        lesionary.distance_matrix([first], by="blue")
    assert lesionary.distance_matrix([first], []).shape == (1, 0)


def test_bad_images_are_refused_with_the_cause(paths, tmp_path):
    image = simulate(1).image
    for wrong in image / 255, image[..., 0], np.dstack([image, image[..., 0]]):
        with pytest.raises(ValueError, match="RGB uint8"):
            lesionary.describe(wrong)
    with pytest.raises(lesionary.NoLesionError):
        lesionary.describe(bare_skin(1))
    with pytest.raises(lesionary.LesionaryError, match="not the shape"):
        lesionary.describe(image, np.ones((100, 400)))
    with pytest.raises(lesionary.LesionaryError, match=r"image 1, .*no such file"):
        lesionary.SignatureTransformer().transform([paths[0], tmp_path / "none.jpg"])
    with pytest.raises(ValueError, match="true or false"):
        lesionary.write_matrix(tmp_path / "a.csv", "ab", ["nevus", "melanoma"], 1 - np.eye(2))


def test_the_worked_example_runs(collection, tmp_path, monkeypatch):
    monkeypatch.setenv("LESIONARY_DATA", str(tmp_path / "data"))
    command = [sys.executable, DOCS / "examples/new_function.py", collection, tmp_path / "out"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"^(.*): weights", said, re.MULTILINE) == ["The five", "With saturation"]
    assert len(re.findall(r"melanoma AUC \d\.\d+ \(0\.\d+ to", said)) == 2
    assert 0 < read_matrix(tmp_path / "out/saturation.csv").distances.max() < 1


def test_the_manual_has_every_public_name():
    manual = (DOCS / "library.md").read_text()
    for name in lesionary.__all__:
        assert getattr(lesionary, name).__name__ in manual
