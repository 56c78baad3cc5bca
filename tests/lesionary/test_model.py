import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from device.simulator import simulate
from pipeline.network.model import (
    CARD,
    PATTERN_NETWORK,
    SHIPPED_MODEL,
    VIEW_NETWORK,
    fingerprint,
    network_digests,
)
from store.db import cases
from tests.samples import MODEL, as_file, make_collection, photograph, run_import


@pytest.fixture
def query(tmp_path):
    (tmp_path / "a.jpg").write_bytes(photograph(7)[0])
    return tmp_path / "a.jpg"


def other_model(folder, network=None, **card):
    """The shipped model under another hash: ONNX lets a field be given twice."""
    shutil.copytree(SHIPPED_MODEL, folder)
    network = network or (folder / PATTERN_NETWORK).read_bytes() + b"\x32\x01x"
    (folder / PATTERN_NETWORK).write_bytes(network)
    card = {"sha256": network_digests(folder)} | card
    (folder / CARD).write_text(json.dumps(json.loads((SHIPPED_MODEL / CARD).read_text()) | card))
    return folder


def test_the_shipped_model_is_small_and_credited():
    assert sum(file.stat().st_size for file in SHIPPED_MODEL.iterdir()) < 40e6
    assert any(
        "CC-BY-NC" in c for c in json.loads((SHIPPED_MODEL / CARD).read_text())["images_by_credit"]
    )


def test_the_classical_path_is_whole_without_the_network(run, stocked, query):
    assert "no network" in run(stocked, "model", "classical").stdout
    assert json.loads(run(stocked, "status", "--json").stdout)["signatures_to_compute"] == 40
    command = [sys.executable, "-X", "importtime", "-m", "lesionary", "--data", stocked.folder]
    done = subprocess.run([*command, "search", query, "--json"], capture_output=True, text=True)
    found = json.loads(done.stdout)
    assert "onnxruntime" not in done.stderr
    assert (found["familiar"], found["neighbours"][0]["distance"]) == (True, 0)
    assert "pattern" not in found["neighbours"][0]["channels"]
    assert "no pattern without a model" in run(stocked, "search", query, "--by", "pattern").stderr
    assert MODEL.digest in run(stocked, "model", "shipped").stdout


def test_another_model_gets_signatures_of_its_own_and_its_training_never_asks(
    run, stocked, tmp_path
):
    seen = [case for case, _ in cases.read_cases(stocked, MODEL) if case.fold == 1]
    trained_on = " ".join(fingerprint(case.lesion) for case in seen)
    run(stocked, "model", other_model(tmp_path / "ours", trained_on=trained_on))
    assert len(cases.undescribed(stocked, stocked.model)) == 40
    found = json.loads(run(stocked, "evaluate", "--json").stdout)
    assert (found["queries"], found["left_out_as_trained_on"], found["atlas_cases"]) == (32, 8, 40)
    assert "trained on every one" in run(stocked, "evaluate", "--folds", "1").stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sha256": {VIEW_NETWORK: "0"}}, "damaged"),
        ({"format": 99}, "format 99"),
        ({"format": 1}, "Train it again, or run 'lesionary model shipped'"),
        ({"crop_side": 100}, "not a model's card"),
        ({"pattern_length": 64}, "other inputs or outputs than its card"),
        ({"trained_on": None}, "not a model's card"),
        ({"familiar_within": [1]}, "not a model's card"),
        ({"network": b"text"}, "cannot be loaded"),
    ],
)
def test_a_bad_model_is_refused_and_changes_nothing(run, store, tmp_path, options, cause):
    assert cause in run(store, "model", other_model(tmp_path / "bad", **options)).stderr
    assert store.model == MODEL


def test_a_model_that_has_gone_is_named_and_can_be_replaced(run, store, tmp_path, query):
    run_import(store, make_collection(tmp_path / "set", [0]))
    run(store, "model", other_model(tmp_path / "ours"))
    shutil.rmtree(tmp_path / "ours")
    assert "ours: No such file" in run(store, "search", query).stderr
    run(store, "model", "shipped")
    assert run(store, "search", query).exit_code == 0


def test_a_data_folder_whose_model_an_earlier_release_made_says_what_to_do(
    run, store, tmp_path, query
):
    run_import(store, make_collection(tmp_path / "set", [0]))
    run(store, "model", other_model(tmp_path / "ours"))
    card = json.loads((tmp_path / "ours" / CARD).read_text())
    (tmp_path / "ours" / CARD).write_text(json.dumps(card | {"format": 1}))
    (tmp_path / "ours" / VIEW_NETWORK).rename(tmp_path / "ours" / "network.onnx")
    assert "made for Lesionary 0.3.0" in run(store, "search", query).stderr
    assert run(store, "model", "shipped").exit_code == 0
    assert run(store, "search", query).exit_code == 0


def test_a_point_moves_the_search_to_the_lesion_that_was_tapped(run, stocked, tmp_path):
    left, right = (simulate(3, diagnosis=name).image for name in ("nevus", "melanoma"))
    (tmp_path / "two.png").write_bytes(as_file(np.hstack([left, right])))
    nevi = []
    for x in 0.25, 0.75:
        found = run(stocked, "search", tmp_path / "two.png", "--point", x, 0.5, "--json").stdout
        nevi.append(
            [each["diagnosis"] for each in json.loads(found)["neighbours"][:3]].count("nevus")
        )
    assert nevi[0] > nevi[1]
    assert run(stocked, "search", tmp_path / "two.png", "--point", 2, 2).exit_code == 2
