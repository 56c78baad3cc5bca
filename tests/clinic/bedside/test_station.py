import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from clinic.atlas import analysis_cache, signatures
from clinic.bedside import answering, head_start
from clinic.bedside.screen import Preparation, Question, Stage
from clinic.records import captures, lesions, optics
from clinic.records.captures import Target
from clinic.records.optics import Optics
from device.simulator import simulate
from pipeline import analysis
from pipeline.codec import encode_jpeg
from pipeline.names import Fault
from pipeline.network import inference
from pipeline.rank.weights import shipped
from store.db import images
from store.db.derived import load_derived, source_of
from store.db.images import load_image
from store.db.records import Capture
from tests.bedside import NAME, PIN, bedside, press, settled, until
from tests.records import DOCTOR, add_patient, confirm, photograph_of, report
from tests.samples import as_file, flower, make_collection, photograph, run_import, skin_file


@pytest.fixture
def slow_search(monkeypatch):
    """Holds every search until `go` is set."""
    started, go, real = threading.Event(), threading.Event(), answering.search

    def slow(*arguments, **options):
        if options:
            started.set()
            go.wait(30)
        return real(*arguments, **options)

    monkeypatch.setattr(answering, "search", slow)
    return started, go


def test_a_press_keeps_a_frame_exposed_after_it_and_records_what_was_shown(stocked):
    with bedside(stocked) as (station, camera):
        until(lambda: station.live.camera)
        camera.file = photograph(7)[0]  # a frame of the previous lesion is still on its way
        screen = press(station)
    capture = stocked.get(Capture, screen.capture)
    assert (load_image(stocked, capture.image), capture.clinician, capture.lesion) == (
        camera.file,
        NAME,
        None,
    )
    neighbours = screen.answer.neighbours
    assert (len(neighbours), neighbours[0].case.name, neighbours[0].distance) == (10, "7.jpg", 0)
    (showing,) = stocked.db["showings"].rows
    assert json.loads(showing["cases"]) == [[n.case.capture, n.distance] for n in neighbours]
    assert json.loads(showing["weights"])["shares"] == shipped("overall").shares


def test_the_sharpest_frame_after_the_press_is_kept(store, monkeypatch):
    monkeypatch.setattr("clinic.bedside.live.BURST", 1.5)
    shaken, still = (as_file(simulate(1, defocus=blur).image, "JPEG") for blur in (3, 0))
    with bedside(store) as (station, camera):
        camera.file = shaken
        for delay, file in (0.4, still), (0.9, shaken):
            threading.Timer(delay, setattr, [camera, "file", file]).start()
        assert load_image(store, store.get(Capture, press(station).capture).image) == still


def test_a_press_is_analysed_once_before_it_is_saved_and_as_the_stored_file_would_be(
    stocked, monkeypatch
):
    saving, analysed, save = [], threading.Event(), captures.save
    optics.calibrate(
        stocked, "Held 600×450", Optics("polarised", 10, white="[1.1, 1, 0.9]"), DOCTOR
    )

    def analyse(*arguments, **options):
        saving.append(stocked.db["captures"].count)
        analysed.set()
        return analysis.analyse(*arguments, **options)

    with bedside(stocked) as (station, _):
        until(lambda: station.worker.ready)
        monkeypatch.setattr(head_start, "analyse", analyse)
        monkeypatch.setattr(analysis_cache, "analyse_source", lambda *_: 1 / 0)
        monkeypatch.setattr(captures, "save", lambda *given: analysed.wait(30) and save(*given))
        capture = press(station).capture
        assert (station.screen.stage, saving) == (Stage.ANSWERED, [40])
    source = source_of(stocked, capture)
    assert source.white
    assert load_derived(stocked, capture) == signatures.derive(stocked.model, source)


@pytest.mark.parametrize("threads", [2, 3, 4])
def test_a_signature_is_the_same_on_any_number_of_threads(store, threads):
    files = [encode_jpeg(simulate(seed, size=(1280, 720), hairs=5).image) for seed in (1, 2)]
    alone = [analysis.analyse(file, store.model).signature for file in files]
    inference.use_threads(threads)
    try:
        with ThreadPoolExecutor(threads) as pool:
            begun = [analysis.analyse(file, store.model, beside=pool) for file in files]
            assert [each.signature for each in begun] == alone
    finally:
        inference.use_threads(1)


def test_a_bouncing_button_captures_once(stocked, monkeypatch):
    monkeypatch.setattr("clinic.bedside.station._LOCK_OUT", 60)
    with bedside(stocked) as (station, _):
        press(station)
        station.press()
    assert stocked.db["captures"].count == 41


def test_each_refusal_has_its_own_stage_and_keeps_the_photograph(store, tmp_path, monkeypatch):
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
        monkeypatch.setattr(images, "RESERVE", 10**18)
        assert press(station).stage == Stage.DISK_FULL


def test_a_blurred_capture_is_kept_and_searched_only_on_request(stocked):
    with bedside(stocked) as (station, camera):
        camera.file = as_file(simulate(1, defocus=4).image, "JPEG")
        screen = press(station)
        assert (screen.stage, screen.answer) == (Stage.POOR_PICTURE, None)
        station.review(screen.capture, Question(insist=True))
        assert settled(station).answer
        assert Fault.BLURRED in settled(station).cautions


def test_a_slow_result_is_never_shown_beside_the_next_capture(stocked, slow_search):
    started, go = slow_search
    with bedside(stocked) as (station, camera):
        station.press()
        started.wait(30)
        camera.file = photograph(9)[0]
        time.sleep(0.4)
        station.press()
        go.set()
        assert settled(station).answer.neighbours[0].case.name == "9.jpg"
    assert stocked.db["showings"].count == 1


def test_after_an_upgrade_a_capture_is_saved_and_waits_for_the_whole_atlas(stocked, monkeypatch):
    stocked.db.execute("UPDATE signatures SET version = 'old' WHERE rowid <= 3")
    go, real = threading.Event(), signatures.derive
    monkeypatch.setattr(signatures, "derive", lambda *files: go.wait(30) and real(*files))
    with bedside(stocked) as (station, _):
        until(lambda: station.display.screen.preparing == Preparation(0, 3))
        station.press()
        assert stocked.get(Capture, station.display.screen.capture)
        assert station.display.screen.answer is None
        go.set()
        assert settled(station).answer


def test_the_worker_outlives_a_fault(stocked, monkeypatch):
    with bedside(stocked) as (station, _):
        with monkeypatch.context() as broken:
            broken.setattr(answering, "doubts_of", lambda *_: 1 / 0)
            assert press(station).stage == Stage.FAILED
        assert press(station).stage == Stage.ANSWERED


def test_a_round_files_under_the_current_lesion_or_a_new_one(stocked):
    patient = add_patient(stocked)
    with bedside(stocked) as (station, _):
        station.open_patient(patient)
        shots = [press(station), press(station)]
        station.aim(Target(patient))
        shots.append(press(station))
        station.aim(Target(patient, overview=True))
        shots.append(press(station))
    assert [captures.filed(stocked, shot.capture).label for shot in shots] == ["1", "1", "2", None]
    assert (shots[-1].stage, stocked.db["showings"].count) == (Stage.OVERVIEW, 3)


def test_a_diagnosed_lesion_is_found_at_once_but_never_for_its_own_patient(stocked):
    own, other = add_patient(stocked), add_patient(stocked, "B2")
    with bedside(stocked) as (station, _):
        station.open_patient(own)
        capture = stocked.get(Capture, press(station).capture)
        atlas = station.worker.atlas
        specimen = confirm(stocked, capture, "melanoma")
        assert capture.lesion not in {n.case.lesion for n in press(station).answer.neighbours}
        station.open_patient(other)
        assert press(station).answer.neighbours[0].case.diagnosis == "melanoma"
        report(stocked, specimen, "dermatofibroma", capture)  # the screen follows by itself
        until(
            lambda: (
                (a := station.display.screen.answer)
                and a.neighbours[0].case.diagnosis == "dermatofibroma"
            )
        )
        assert station.worker.atlas is atlas
        assert atlas.mix == signatures.load_atlas(stocked).mix


def test_imported_lesions_with_the_patients_code_are_not_their_neighbours(store, tmp_path):
    run_import(store, make_collection(tmp_path / "old", [100, 101], patient_id=lambda n: f"a{n}"))
    with bedside(store) as (station, _):
        station.open_patient(add_patient(store, "A100"))
        assert [n.case.name for n in press(station).answer.neighbours] == ["101.jpg"]


def test_a_search_keeps_to_a_region_and_a_nail_is_not_covered(store, tmp_path):
    sites = ("head/neck", "palms/soles", "back")
    run_import(store, make_collection(tmp_path / "set", range(9), site=lambda n: sites[n % 3]))
    with bedside(store) as (station, _):
        station.open_patient(add_patient(store))
        shot = press(station)
        station.review(shot.capture, Question("colour", "acral"))
        answer = settled(station).answer
        assert ([n.case.site for n in answer.neighbours], answer.weights.by) == (
            ["palms/soles"] * 3,
            "colour",
        )
        lesions.place(store, shot.target.lesion, "nail", ("", ""), DOCTOR)
        assert press(station).stage == Stage.NOT_COVERED


def test_idleness_locks_and_closes_the_patient_but_a_press_puts_it_off(stocked):
    with bedside(stocked) as (station, _):
        station.open_patient(add_patient(stocked))
        station.session._ends = time.monotonic() + 5
        press(station)
        assert station.session._ends > time.monotonic() + 200
        station.session._ends = 0
        station._last_press = float("-inf")
        station.press()
        screen = station.display.screen
        assert (screen.clinician, screen.target, screen.answer) == (None, Target(), None)
        assert stocked.get(Capture, screen.capture).lesion is None
        station.sign_in(NAME, PIN)
        assert settled(station).answer


def test_looking_at_another_patient_closes_the_open_one(store):
    first, second = add_patient(store), add_patient(store, "B2")
    with bedside(store) as (station, _):
        station.open_patient(first)
        station.look_at_patient(first)
        assert station.display.screen.target.patient == first
        station.look_at_patient(second)
        assert station.display.screen.target.patient is None


def test_a_press_goes_to_the_lesion_that_is_looked_at_and_warns_if_it_is_another(stocked):
    patient = add_patient(stocked)
    _, second = (photograph_of(stocked, photograph(seed)[0], patient) for seed in (1, 2))
    with bedside(stocked) as (station, _):
        station.open_patient(patient)
        station.review(second.id)
        assert stocked.get(Capture, press(station).capture).lesion == second.lesion
        until(lambda: station.display.screen.differs)


def test_one_patients_result_leaves_the_screen_when_another_is_looked_at(stocked):
    capture = photograph_of(stocked, photograph(1)[0], add_patient(stocked))
    with bedside(stocked) as (station, _):
        station.review(capture.id)
        station.look_at_patient(add_patient(stocked, "B2"))
        assert station.display.screen.capture is None


def test_a_result_leaves_the_screen_when_another_lesion_becomes_the_current_one(stocked):
    with bedside(stocked) as (station, _):
        patient, found = add_patient(stocked), []
        for _ in range(2):
            station.aim(Target(patient))
            found.append(press(station).target.lesion)
        station.look_at_lesion(found[1])
        assert station.display.screen.answer
        station.look_at_lesion(found[0])
        screen = station.display.screen
        assert (screen.target.lesion, screen.capture) == (found[0], None)


def test_a_picture_that_is_not_dermoscopy_is_kept_and_gets_its_own_message(stocked):
    with bedside(stocked) as (station, camera):
        camera.file = flower()
        screen = press(station)
    assert (screen.stage, screen.answer) == (Stage.NOT_DERMOSCOPY, None)
    assert stocked.get(Capture, screen.capture)


def test_preparing_the_atlas_says_how_long_is_left_at_this_devices_pace():
    assert Preparation(0, 10_000).minutes_left is None
    assert Preparation(100, 10_000, seconds=20).minutes_left == 33
