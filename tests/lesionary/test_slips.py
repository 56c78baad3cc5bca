"""A newcomer's mistakes."""

import json

import pytest
from click.testing import CliRunner

from device.privileged import vault
from lesionary.cli import main
from tests.samples import make_collection, photograph


@pytest.mark.parametrize("command", ["verify", "refit", "thesis", "evaluate", "search a.jpg"])
def test_a_mistyped_data_folder_is_named_and_not_created(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jpg").write_bytes(photograph(1)[0])
    result = CliRunner().invoke(main, ["--data", "typo", *command.split()])
    assert "There is no store in typo" in result.stderr
    assert (result.exit_code, (tmp_path / "typo").exists()) == (command != "refit", False)


def test_sync_refuses_the_wrong_folder_and_says_when_it_restored_nothing(run, store, tmp_path):
    (stick := tmp_path / "LESIONARY").mkdir()  # as a stick of that name is mounted
    run(store, "key", "new", tmp_path / "key")
    assert ["held no backup" in run(store, "sync", stick).stdout for _ in "12"] == [True, False]
    assert "the one above" in run(store, "sync", stick / "LESIONARY").stderr
    assert "not a stick" in run(store, "sync", store.folder).stderr


@pytest.mark.parametrize("place", ["", "Lesionary starter"])
def test_a_starter_stick_is_imported_from_its_top(run, store, tmp_path, place):
    (stick := tmp_path / "stick").mkdir()
    run(store, "starter", stick, make_collection(tmp_path / "set", range(2)), "--licence", "CC-0")
    assert "2 added" in run(store, "import", stick / place).stdout


def test_a_starter_atlas_does_not_hide_the_diagnosis_folders_beside_it(run, store, tmp_path):
    (tmp_path / "stick/nevus").mkdir(parents=True)
    (tmp_path / "stick/nevus/own.jpg").write_bytes(photograph(9)[0])
    folder = make_collection(tmp_path / "set", range(2))
    run(store, "starter", tmp_path / "stick", folder, "--licence", "CC-0")
    run(store, "import", tmp_path / "stick")
    assert store.column("SELECT name FROM cases") == ["own.jpg"]


def test_an_import_one_folder_off_names_the_right_one(run, store, tmp_path):
    folder = make_collection(tmp_path / "sets/public", range(1))
    (folder / "inner").mkdir()
    for wrong in folder.parent, folder / "inner":
        assert f"there is in {folder}" in run(store, "import", wrong).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate --collection atlass", "no collection is named atlass"),
        ("evaluate --folds 7", "no query is of those folds"),
        ("evaluate --folds 0-4 --by shape", "among themselves"),
        ("status --data x", "before the command"),
        ("model clasical", "'classical'"),
        ("erase X --yes", "no patient has"),
        ("key use ABCD-EFGH", "write the recovery code in one"),
    ],
)
def test_each_slip_gets_its_own_words(run, stocked, arguments, cause):
    said = run(stocked, *arguments.split()).stderr
    assert (cause in said, "ABCD" in said) == (True, False)


def test_matrices_are_fitted_from_the_folder_that_they_were_exported_to(run, stocked, tmp_path):
    run(stocked, "matrices", "export", tmp_path / "out", "--by", "thesis")
    fitted = run(stocked, "matrices", "fit", tmp_path / "out", "--json")
    assert len(json.loads(fitted.stdout)["weights"]) == 5


def test_a_first_account_is_told_what_the_device_still_lacks(tmp_path):
    result = CliRunner().invoke(main, ["--data", str(tmp_path), "user", "add", "A"], input="1234")
    assert ("no administrator" in result.stderr, "no clinic key" in result.stderr) == (True, True)


def test_the_appliances_key_is_not_changed_apart_from_its_volume(run, store, tmp_path, monkeypatch):
    monkeypatch.setattr(vault, "MOUNT", tmp_path)
    monkeypatch.setattr(vault, "VOLUME", tmp_path)
    assert "on the touchscreen" in run(store, "key", "new", tmp_path / "key").stderr
    assert not (tmp_path / "key").exists()
