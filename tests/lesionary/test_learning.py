import csv
import io
import json
import re

import numpy as np
import pytest
from scipy import stats

from clinic.learning import thesis
from pipeline.rank.fit import grid
from tests.samples import make_collection, run_import, skin_file


def evaluate(run, store, *options):
    return json.loads(run(store, "evaluate", "--json", *options).stdout)


def test_evaluation_agrees_with_search_and_stores_nothing(run, stocked, tmp_path):
    folder, before = (
        make_collection(tmp_path / "outside", range(100, 112)),
        list(stocked.db.iterdump()),
    )
    (folder / "images/100.jpg").write_bytes(skin_file())
    found = evaluate(run, stocked, "--queries", folder)
    answers = map(json.loads, run(stocked, "search", folder, "--json").stdout.splitlines())
    truths = [line.split(",")[2] for line in (folder / "labels.csv").read_text().splitlines()[1:]]
    hits = [
        sum(n["diagnosis"] == truth for n in answer.get("neighbours", [])) / 10
        for answer, truth in zip(answers, truths, strict=True)
    ]
    assert (found["queries"], found["refused_share"]) == (12, pytest.approx(1 / 12))
    assert found["precision_at_10"] == pytest.approx(np.mean(hits))
    assert (found["same_collection"], found["refused"]) == (0, {"100.jpg": "no lesion found"})
    assert list(stocked.db.iterdump()) == before


@pytest.mark.parametrize("column", ["lesion_id", "patient_id"])
def test_a_query_never_finds_its_own_lesion_or_patient(run, store, tmp_path, column):
    columns = {column: lambda n: f"X{n % 2}", "diagnosis": lambda n: ("nevus", "melanoma")[n % 2]}
    folder = make_collection(tmp_path / "set", range(6), **columns)
    run_import(store, folder)
    for options in [], ["--queries", folder]:
        found = evaluate(run, store, *options)
        assert (found["precision_at_10"], found["missed_share"]) == (0, 1)


@pytest.mark.parametrize("by", ["overall", "persistence"])
def test_searching_gives_the_figures_of_measuring_every_case(run, stocked, tmp_path, by):
    columns = {"lesion_id": lambda n: f"X{n // 2}", "diagnosis": lambda n: "nevus"}
    run_import(stocked, make_collection(tmp_path / "pairs", range(40, 70), **columns))
    quick, whole = (evaluate(run, stocked, "--by", by, *more) for more in ([], ["--exhaustive"]))
    assert whole["lesions"] > 50
    assert whole.keys() - quick.keys() == {"rank", "normalised_average_rank"}
    assert quick["other_weightings"] == {}
    assert "equal weights" in whole["other_weightings"]
    for name, limits in quick["intervals"].items():
        assert (quick[name], limits) == (whole[name], whole["intervals"][name])


def test_a_fold_is_asked_against_the_others(run, stocked, collection):
    found = evaluate(run, stocked, "--folds", "0", "--by", "thesis")
    assert (found["queries"], found["atlas_cases"], len(found["weights"])) == (8, 32, 5)
    both = evaluate(run, stocked, "--diagnoses", "Nevus, melanoma")
    assert [*both["per_diagnosis"]] == ["melanoma", "nevus"]
    assert both["atlas_cases"] == both["queries"] == both["per_collection"]["atlas"]["queries"] < 40
    low, high = both["intervals"]["precision_at_10"]
    assert low < both["precision_at_10"] < high
    assert "no query" in run(stocked, "evaluate", "--folds", "9").stderr


def test_the_report_is_self_contained_and_keeps_text_as_text(run, stocked, tmp_path):
    columns = {"attribution": lambda _: "<script>", "diagnosis": lambda n: "actinic keratosis"}
    run_import(stocked, make_collection(tmp_path / "odd", [100], **columns))
    result = run(stocked, "evaluate", "--report", tmp_path / "report.html")
    assert "melanoma auc" in result.stdout
    page = (tmp_path / "report.html").read_text()
    sources = re.findall(r'(?:src|href)="([^;"]*)', page)
    assert {*sources} == {"data:image/svg+xml", "data:image/jpeg"}
    assert sources.count("data:image/svg+xml") == 2
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_refit_says_when_it_has_too_little(run, stocked, monkeypatch):
    monkeypatch.setattr("os.nice", lambda _: 0)
    result = run(stocked, "refit")
    assert result.exit_code == 0
    assert "Kept the current weights: too few cases" in result.stdout
    assert "too few cases" in run(stocked, "status").stdout
    assert run(stocked, "refit", "--history", "--json").stdout == "[]\n"
    assert run(stocked, "refit", "--rollback").exit_code == 1


def test_the_thesis_experiment_runs_every_model_and_solver(run, stocked, monkeypatch):
    assert "needs 72 nevi and 35 melanomas" in run(stocked, "thesis").stderr
    monkeypatch.setattr(thesis, "NEVI", 8)
    monkeypatch.setattr(thesis, "MELANOMAS", 3)
    found = json.loads(run(stocked, "thesis", "--json").stdout)
    lines = {(line["table"], line["model"], line["solver"]): line for line in found["lines"]}
    assert len(lines) == 3 * (2 + 5 * 4)
    assert (
        lines["block 4", "vector", "qr"]["weights"] != lines["block 8", "vector", "qr"]["weights"]
    )
    assert lines["nine descriptors", "equal", ""]["published_accuracy"] == 0.701
    assert found["unseen_lesions"] > 0
    assert "unseen" in run(stocked, "thesis").stdout


def test_repeats_give_means_intervals_a_plot_and_the_draws(run, stocked, monkeypatch, tmp_path):
    monkeypatch.setattr(thesis, "NEVI", 8)
    monkeypatch.setattr(thesis, "MELANOMAS", 3)
    monkeypatch.setattr(grid, "_MOST_POINTS", 1000)
    outputs = "--export", tmp_path / "draws", "--plot", tmp_path / "plot.svg"
    found = json.loads(run(stocked, "thesis", "--repeats", 3, "--json", *outputs).stdout)
    results, lesions = (
        list(csv.DictReader(io.StringIO((tmp_path / "draws" / name).read_text("utf-8-sig"))))
        for name in ("results.csv", "lesions.csv")
    )
    assert found["always_nevus"] == pytest.approx(8 / 11)
    line, step = found["lines"][5], len(found["lines"])
    own, equal = (
        np.array([float(row["unseen_precision_at_10"]) for row in results[first::step]])
        for first in (5, 0)
    )
    assert line["unseen"]["precision_at_10"] == pytest.approx(own.mean())
    expected = stats.ttest_rel(own, equal).confidence_interval()
    assert line["intervals"]["gain"]["precision_at_10"] == pytest.approx(list(expected))
    fitted = [
        {r["image"] for r in lesions if (r["seed"], r["role"]) == (s, "fitted")} for s in "01"
    ]
    assert len(fitted[0]) == len(fitted[1]) == 11 > len(fitted[0] & fitted[1])
    assert len(lesions) == 3 * (11 + found["unseen_lesions"])
    assert "always" in (tmp_path / "plot.svg").read_text()
    assert "gain" in run(stocked, "thesis", "--repeats", 2).stdout


def test_adam_is_trained_apart_from_its_queries(run, stocked, tmp_path):
    assert "set the queries apart" in run(stocked, "evaluate", "--adam").stderr
    run_import(stocked, make_collection(tmp_path / "more", range(40, 70)))
    found = evaluate(
        run, stocked, "--adam", "--queries", make_collection(tmp_path / "new", range(100, 125))
    )
    assert min(found["adam"]["sensitivity"], found["adam"]["specificity"]) > 0.7
    assert (
        sum(found["adam"]["levels"]["nevus"].values()) == found["per_diagnosis"]["nevus"]["queries"]
    )
