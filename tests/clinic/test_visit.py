import json
import threading
from dataclasses import replace

import pytest

from clinic import signatures, visit
from clinic.audit import Clinician
from clinic.screen import Stage
from clinic.search import search
from device.simulator import simulate
from pipeline.names import Fault
from pipeline.weights import shipped
from store import changes
from store.records import Capture, Lesion, Patient
from tests.bedside import bedside, until
from tests.samples import as_file, make_collection, photograph, run_import, skin_file

DOCTOR = Clinician("doctor")


@pytest.fixture
def _no_lock_out(monkeypatch):
    monkeypatch.setattr(visit, "_LOCK_OUT", 0)


def press(station):
    station.press(DOCTOR)
    until(lambda: station.display.screen.stage != Stage.WORKING)
    return station.display.screen


def test_a_press_keeps_a_frame_exposed_after_it_and_records_what_was_shown(stocked):
    with bedside(stocked) as (station, camera):
        until(lambda: station.health()["camera"])
        camera.file = photograph(7)[0]  # a frame of the previous lesion is still on its way
        screen = press(station)
    capture = stocked.get(Capture, screen.capture)
    assert (stocked.image(capture.image), capture.clinician) == (camera.file, "doctor")
    assert capture.lesion is None
    neighbours = screen.answer.neighbours
    assert (len(neighbours), neighbours[0].case.name, neighbours[0].distance) == (10, "7.jpg", 0)
    (showing,) = stocked.db["showings"].rows
    assert json.loads(showing["cases"]) == [[n.case.capture, n.distance] for n in neighbours]
    assert json.loads(showing["weights"])["shares"] == shipped("overall").shares


def test_a_bouncing_button_captures_once(stocked, monkeypatch):
    monkeypatch.setattr(visit, "_LOCK_OUT", 60)
    with bedside(stocked) as (station, _):
        press(station)
        press(station)
    assert stocked.db["captures"].count == 41


@pytest.mark.usefixtures("_no_lock_out")
def test_each_refusal_has_its_own_stage_and_keeps_the_photograph(store, tmp_path):
    with bedside(store) as (station, camera):
        assert press(station).stage == Stage.EMPTY_ATLAS
        camera.file = skin_file()
        assert press(station).stage == Stage.NO_LESION
        camera.file = None
        assert press(station).stage == Stage.NO_CAMERA
        assert store.db["captures"].count == 2
        camera.file = photograph(1)[0]
        run_import(store, make_collection(tmp_path / "set", range(3)))
        assert len(press(station).answer.neighbours) == 3


@pytest.mark.usefixtures("_no_lock_out")
def test_a_slow_result_is_never_shown_beside_the_next_capture(stocked, monkeypatch):
    started, go, real = threading.Event(), threading.Event(), visit.search

    def slow(*arguments):
        started.set()
        go.wait(30)
        return real(*arguments)

    with bedside(stocked) as (station, camera):
        until(lambda: station.health()["ready"])
        monkeypatch.setattr(visit, "search", slow)
        station.press(DOCTOR)
        started.wait(30)
        camera.file = photograph(9)[0]
        station.press(DOCTOR)
        go.set()
        answer = until(lambda: station.display.screen.answer)
    assert answer.neighbours[0].case.name == "9.jpg"
    assert stocked.db["showings"].count == 1


def test_after_an_upgrade_a_capture_is_saved_and_waits_for_the_whole_atlas(stocked, monkeypatch):
    stocked.db.execute("UPDATE signatures SET version = 'old' WHERE rowid <= 3")
    go, real = threading.Event(), signatures.derive
    monkeypatch.setattr(signatures, "derive", lambda *files: go.wait(30) and real(*files))
    with bedside(stocked) as (station, _):
        until(lambda: station.display.screen.preparing == (0, 3))
        station.press(DOCTOR)
        assert stocked.get(Capture, station.display.screen.capture)
        assert station.display.screen.answer is None
        go.set()
        assert until(lambda: station.display.screen.answer)


@pytest.mark.usefixtures("_no_lock_out")
def test_the_worker_outlives_a_fault(stocked, monkeypatch):
    with bedside(stocked) as (station, _):
        with monkeypatch.context() as broken:
            broken.setattr(visit, "with_border", lambda _: 1 / 0)
            assert press(station).stage == Stage.FAILED
        assert press(station).stage == Stage.ANSWERED


def test_a_patients_own_lesions_are_not_their_neighbours(stocked):
    own = signatures.load_atlas(stocked).cases[0]
    with stocked.transaction():
        changes.write(stocked, Patient("p", "A1"), "doctor")
        changes.write(stocked, replace(stocked.get(Lesion, own.lesion), patient="p"), "doctor")
    atlas = signatures.load_atlas(stocked)
    for patient, expected in ("p", False), ("other", True):
        answer = search(atlas, atlas.index.signature(0), shipped("overall"), patient=patient)
        assert any(n.case.lesion == own.lesion for n in answer.neighbours) == expected


def test_a_blurred_capture_is_kept_and_its_answer_carries_a_caution(stocked):
    with bedside(stocked) as (station, camera):
        camera.file = as_file(simulate(1, defocus=4).image, "JPEG")
        assert Fault.BLURRED in press(station).cautions
