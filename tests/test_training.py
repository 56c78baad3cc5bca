import json

import pytest

from clinic.appliance.demo import stock
from pipeline.analysis import analyse
from pipeline.errors import LesionaryError
from pipeline.network.model import CARD, PATTERN_NETWORK, SHIPPED_MODEL, VIEW_NETWORK, load_model
from scripts.train.split import split
from store.db.cases import read_cases
from store.db.database import Store
from tests.samples import make_collection, photograph, run_import

SMALL_TEACHER = "vit_small_patch14_dinov2.lvd142m"


def test_fold_0_is_never_used_and_no_person_is_on_both_sides(store, tmp_path, monkeypatch):
    columns = {"fold": lambda n: n % 5, "patient_id": lambda n: f"P{n // 2}"}
    run_import(store, make_collection(tmp_path / "set", range(10), **columns))
    with pytest.raises(LesionaryError, match="20 people"):
        split(store)
    monkeypatch.setattr("scripts.train.split._LEAST_PEOPLE", 1)
    training, held_out = ({case.name[0] for case in side} for side in split(store))
    assert (training | held_out, training & held_out) == ({*"236789"}, set())
    assert held_out == {*"67"}


@pytest.mark.filterwarnings("default::DeprecationWarning")  # `write_network` needs the old exporter
def test_a_clinic_can_train_on_its_own_atlas_and_resume(tmp_path, capsys, monkeypatch):
    pytest.importorskip("torch", reason="training has an environment of its own")
    from scripts.train.command import main

    with Store(tmp_path / "data", simulated=True) as store:
        stock(store, size=110)
        training, held_out = split(store)
    digests = set()
    for epochs_run in 2, 0:
        main([str(store.folder), str(tmp_path / "model"), "--epochs", "1"], standalone_mode=False)
        assert capsys.readouterr().out.count("epoch 1/1") == epochs_run
        digests.add((model := load_model(tmp_path / "model")).digest)
    assert len(digests) == 1
    assert model.has_seen(training[0].image)
    assert not model.has_seen(*held_out[0].identities)
    assert analyse(photograph(500)[0], model, labelled=True).lesion.pattern.std() > 1

    monkeypatch.setattr("scripts.train.teaching.teacher.TEACHER", SMALL_TEACHER)
    further = [str(store.folder), str(tmp_path / "further"), "--epochs", "1"]
    further += ["--teacher-epochs", "1"]
    main([*further, "--view-epochs", "0", "--start-from", str(model.folder)], standalone_mode=False)
    assert len(json.loads((tmp_path / "further" / CARD).read_text())["rounds"]) == 2
    for name, is_kept in (VIEW_NETWORK, True), (PATTERN_NETWORK, False):
        before, after = ((tmp_path / each / name).read_bytes() for each in ("model", "further"))
        assert (before == after) == is_kept


def test_no_teacher_sees_a_person_that_it_teaches_about(store, tmp_path):
    pytest.importorskip("torch", reason="training has an environment of its own")
    from scripts.train.examples import load_examples
    from scripts.train.teaching.teacher import TEACHERS, teacher_of

    run_import(store, make_collection(tmp_path / "set", range(10), patient_id=lambda n: n // 2))
    examples = load_examples(store, [case for case, _ in read_cases(store, None)])
    pairs = set(zip((e.case.person for e in examples), teacher_of(examples), strict=True))
    assert len(pairs) == 5
    assert {number for _, number in pairs} == set(range(TEACHERS))


def test_the_shipped_weights_can_be_read_back_to_train_further():
    pytest.importorskip("torch", reason="training has an environment of its own")
    from scripts.train.finishing.export import read_weights
    from scripts.train.model import Network

    def missing(name):
        lacking = Network(8).state_dict().keys() - read_weights(SHIPPED_MODEL / name).keys()
        return {weights.split(".")[0] for weights in lacking}

    decoder = {"sideways", "context", "refine", "border"}
    assert missing(VIEW_NETWORK) == {"classify", "project"}  # which only the losses use
    assert missing(PATTERN_NETWORK) == {"project"} | decoder
