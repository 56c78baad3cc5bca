"""Ten more, the filters, and the cases that are like a case."""

import json

import pytest

from clinic.bedside.case_views import more_like
from clinic.bedside.screen import Question, Stage
from clinic.records import patients
from pipeline.errors import RecordError
from store.atlas.facets import years
from store.clock import today
from tests.bedside import bedside, press, settled
from tests.records import DOCTOR, add_patient, confirm, photograph_of
from tests.samples import make_collection, photograph, run_import


def ask(station, **choices):
    station.review(station.screen.capture, Question(**choices))
    return settled(station)


@pytest.mark.parametrize(
    ("written", "age"),
    [
        ("55", 55),
        (" 55.0", 55),
        ("55,5", 55),
        ("0", 0),
        ("40-49", None),
        ("nan", None),
        (None, None),
    ],
)
def test_an_age_is_whole_years_or_unknown(written, age):
    assert years(written) == age


def test_ten_more_go_on_to_the_end_of_the_atlas_and_are_recorded_as_shown(stocked):
    with bedside(stocked) as (station, _):
        pages = [press(station), *(ask(station, page=page) for page in (1, 2, 3))]
        with pytest.raises(RecordError):
            ask(station, page=10)
    shown = [each for page in pages for each in page.answer.last_page]
    assert [each.rank for each in shown] == [*range(1, 41)]
    assert [page.has_more for page in pages] == [True, True, True, False]
    assert all(page.answer.firsts == pages[0].answer.firsts for page in pages)
    recorded = [json.loads(each) for each in stocked.column("SELECT cases FROM showings")]
    assert {case for ten in recorded for case, _ in ten} == {each.case.capture for each in shown}


def test_filters_keep_to_histology_and_to_ten_years_either_way(store, tmp_path):
    ages, ways = ["39", "40", "60.0", "61", "", "50"], ["histopathology"] * 5 + ["confocal"]
    columns = {"age": ages.__getitem__, "confirmed_by": ways.__getitem__}
    run_import(store, make_collection(tmp_path / "set", range(6), **columns))

    def names(screen):
        answer = screen.answer
        assert all(each in answer.neighbours for each in answer.firsts)
        assert answer.census.total() == len(answer.neighbours)
        return "".join(sorted(each.case.name[0] for each in answer.neighbours))

    def born(years_ago):
        patients.save(store, patient, "A1", "", str(int(today()[:4]) - years_ago), DOCTOR)
        return settled(station)

    patient = add_patient(store)
    with bedside(store) as (station, _):
        station.open_patient(patient)
        press(station)
        assert names(ask(station, histology=True)) == "01234"
        assert names(ask(station, similar_age=True)) == "012345"  # no year of birth is known
        assert names(born(50)) == "125"
        assert names(ask(station, similar_age=True, histology=True)) == "12"
        assert born(90).stage == Stage.FILTERED_OUT


def test_more_like_a_case_shows_neither_its_patient_nor_the_one_being_examined(stocked):
    first, second = add_patient(stocked), add_patient(stocked, "B2")
    own, twin, examined = (
        photograph_of(stocked, photograph(100)[0], each) for each in (first, first, second)
    )
    for each in own, twin, examined:
        confirm(stocked, each)
    with bedside(stocked) as (station, _):
        press(station)
        assert more_like(station, own.id).neighbours[0].case.capture == examined.id
        station.open_patient(second)
        found = more_like(station, own.id).neighbours
    assert [each.case.patient for each in found] == [None] * 10
