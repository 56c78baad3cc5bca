import csv
import json

import numpy as np
import pytest
import xlwt
from scipy import optimize

from clinic.atlas.signatures import load_atlas
from pipeline.describe.signature import descriptions
from pipeline.rank.fit import grid
from store.formats.matrices import read_matrix, write_matrix
from tests.oracles import least_squares_in_full
from tests.samples import distance_matrices, make_collection, run_import

MATRICES, MELANOMA = distance_matrices(0, 3, 12)


def table(k, order=range(12)):
    order, kinds = list(order), MELANOMA.astype(int)
    body = [[i + 1, kinds[i].item(), *MATRICES[k, i, order].tolist()] for i in order]
    return [[0, 0, *(i + 1 for i in order)], [0, 0, *kinds[order].tolist()], *body]


def save(path, rows, **dialect):
    if path.suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("D")
        for (i, j), cell in np.ndenumerate(np.array(rows, object)):
            sheet.write(i, j, cell)
        book.save(path)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
    return path


@pytest.mark.parametrize(("model", "triple"), [("vector", None), ("matrix", (0.9, 0.1, 0.4))])
def test_files_saved_in_any_way_give_scipys_weights_in_order(run, store, tmp_path, model, triple):
    italian = [[str(cell).replace(".", ",") for cell in row] for row in table(1, range(11, -1, -1))]
    files = [
        save(tmp_path / "z.csv", table(0)),
        save(tmp_path / "a.csv", [["Distanze, 2015"], [], *italian, []], delimiter=";"),
        save(tmp_path / "m.xls", table(2)),
    ]
    weights = json.loads(run(store, "matrices", "fit", *files, "--model", model, "--json").stdout)
    expected = optimize.nnls(*least_squares_in_full(MATRICES, MELANOMA, triple))[0]
    assert weights["weights"] == pytest.approx(expected)


def test_a_first_row_whose_ids_look_like_diagnoses_or_whose_corner_is_blank_is_read(tmp_path):
    rows = [["", "", 0, 1], ["", "", 1, 0], [0, 1, 0, 5], [1, 0, 5, 0]]
    matrix = read_matrix(save(tmp_path / "a.csv", rows))
    assert (matrix.ids, matrix.melanoma.tolist()) == (["0", "1"], [True, False])


@pytest.mark.parametrize("name", ["a.csv", "a.xls"])
@pytest.mark.parametrize("corner", [0, ""])
def test_a_table_that_does_not_start_at_a1_is_read(tmp_path, name, corner):
    rows = changed(*((i, j, corner) for i in (0, 1) for j in (0, 1)))
    width = len(rows[0]) + 3
    moved = [["Distances"] + [""] * (width - 1), [""] * width, *([""] * 3 + row for row in rows)]
    matrix = read_matrix(save(tmp_path / name, moved))
    assert matrix.ids == [str(n) for n in range(1, 13)]
    assert np.array_equal(matrix.melanoma, MELANOMA)
    assert np.array_equal(matrix.distances, MATRICES[0])


def fit(run, store, folder, matrices, melanoma, *options, ids=None):
    folder.mkdir()
    for k, matrix in enumerate(matrices):
        write_matrix(folder / f"{k}.csv", ids or [*map(str, range(len(matrix)))], melanoma, matrix)
    return json.loads(run(store, "matrices", "fit", folder, "--json", *options).stdout)


def test_cross_validation_finds_a_true_signal_and_unmasks_a_fit_to_noise(
    run, store, tmp_path, monkeypatch
):
    monkeypatch.setattr(grid, "_MOST_POINTS", 2000)
    places, melanoma = np.random.default_rng(0).normal(size=(14, 60)), np.arange(60) % 2 == 0
    noise = np.abs(places[:, :, None] - places[:, None])
    found = fit(run, store, tmp_path / "noise", noise[:10], melanoma, "--solver", "grid")
    accuracy = found["cross_validated"]["accuracy"]
    assert accuracy["low"] < found["always_nevus"] == 0.5 < accuracy["high"] < found["accuracy"]
    signal = noise[10:] + 2 * (melanoma[:, None] != melanoma)
    found = fit(run, store, tmp_path / "signal", signal, melanoma)
    assert found["cross_validated"]["accuracy"]["low"] > 0.8
    assert fit(run, store, tmp_path / "few", MATRICES, MELANOMA)["cross_validated"] == {}


def test_images_of_one_lesion_never_vouch_for_each_other(run, store, tmp_path):
    lesion = np.arange(40) // 4
    melanoma = lesion % 2 == 1
    columns = {"lesion_id": lambda n: f"X{n // 4}", "diagnosis": lambda n: "nevus"}
    ids, apart = [f"{n}.jpg" for n in range(40)], [np.abs(lesion[:, None] - lesion) * 1.0]
    unknown = fit(run, store, tmp_path / "a", apart, melanoma, "--model", "matrix", ids=ids)
    run_import(store, make_collection(tmp_path / "set", range(40), **columns))
    known = fit(run, store, tmp_path / "b", apart, melanoma, "--model", "matrix", ids=ids)
    assert (unknown["people"], known["people"]) == (40, 10)
    aucs = [each["cross_validated"]["melanoma_auc"]["value"] for each in (known, unknown)]
    assert aucs[0] + 0.2 < aucs[1]


def changed(*cells):
    rows = table(0)
    for i, j, value in cells:
        rows[i][j] = value
    return rows


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (table(0)[:-1], "not square"),
        ([row[:-1] for row in table(0)], "not square"),
        (changed((2, 3, 999)), "not symmetric"),
        (changed((2, 3, -1), (3, 2, -1)), "from '1' to '2' is negative"),
        (changed((2, 3, "")), "from '1' to '2' is missing"),
        (changed((2, 3, "nan")), "no usable number"),
        (changed((2, 2, 1)), "is not 0"),
        (changed((2, 0, 77)), "row '77'"),
        (changed((0, 2, 77), (2, 0, 77)), "different ids"),
        (changed((0, 2, 2), (2, 0, 2)), "id of its own"),
        (changed((1, 2, 1 - table(0)[1][2])), "differ in diagnosis"),
        (changed((1, 2, 2)), "no row of diagnoses"),
        ([], "no row of diagnoses"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_name_and_the_cause(run, store, tmp_path, rows, cause):
    files = save(tmp_path / "good.csv", table(1)), save(tmp_path / "bad.csv", rows)
    result = run(store, "matrices", "fit", *files)
    assert result.exit_code == 1
    assert "bad.csv" in result.stderr
    assert cause in result.stderr


def test_one_class_or_a_broken_spreadsheet_is_refused(run, store, tmp_path):
    nevi = save(tmp_path / "a.csv", table(0, np.flatnonzero(~MELANOMA).tolist()))
    assert "both nevi and melanomas" in run(store, "matrices", "fit", nevi).stderr
    assert (
        "as a spreadsheet" in run(store, "matrices", "fit", nevi.rename(tmp_path / "a.xlsx")).stderr
    )


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_exported_matrices_hold_the_atlass_distances_and_can_be_fitted(
    run, stocked, tmp_path, kind
):
    run(stocked, "matrices", "export", tmp_path / "out", "--by", "thesis", "--format", kind)
    matrix, atlas = read_matrix(tmp_path / f"out/blue.{kind}"), load_atlas(stocked)
    rows = np.array([[case.name for case in atlas.cases].index(name) for name in matrix.ids])
    query = descriptions(atlas.index.signature(rows[0]))
    assert np.array_equal(matrix.distances[:1], atlas.index.distances(query, ["blue"], rows))
    assert np.array_equal(matrix.melanoma, atlas.diagnoses[rows] == "melanoma")
    result = run(
        stocked, "matrices", "fit", *(tmp_path / "out").iterdir(), "--solver", "grid", "--json"
    )
    assert len(json.loads(result.stdout)["weights"]) == 5


def test_a_name_never_becomes_a_formula(tmp_path):
    write_matrix(tmp_path / "a.xlsx", ["=1+1", "@b"], np.array([True, False]), 1 - np.eye(2))
    assert read_matrix(tmp_path / "a.xlsx").ids == ["'=1+1", "'@b"]


@pytest.mark.parametrize("solver", ["nnls", "grid"])
def test_matrices_of_zeros_get_no_weight(run, store, tmp_path, solver):
    zeros = save(tmp_path / "z.csv", [*table(0)[:2], *(row[:2] + [0] * 12 for row in table(0)[2:])])
    assert "no matrix any weight" in run(store, "matrices", "fit", zeros, "--solver", solver).stderr
    result = run(
        store,
        "matrices",
        "fit",
        zeros,
        save(tmp_path / "a.csv", table(0)),
        "--solver",
        solver,
        "--json",
    )
    assert json.loads(result.stdout)["weights"][0] == 0


def test_numpys_own_way_of_saving_is_read(tmp_path):
    np.savetxt(tmp_path / "a.csv", table(0), delimiter=",")
    matrix = read_matrix(tmp_path / "a.csv")
    assert matrix.ids[:2] == ["1", "2"]
    assert np.array_equal(matrix.distances, MATRICES[0])
