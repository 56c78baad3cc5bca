"""What a visit report and a pathology request hold, and what becomes of the records behind them."""

from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinic.appliance.verify import verify
from clinic.atlas.analysis_cache import Pictures
from clinic.atlas.inspection import inspect_capture
from clinic.bedside import impressions
from clinic.common import form_values
from clinic.common.audit import trail
from clinic.records import erasure, follow_ups, lesions, notes, patients, specimens
from clinic.records.optics import Optics
from clinic.reports import findings, identity, letterhead, plates, requests, visits
from clinic.skin_check import grading
from clinic.teaching import notes as teaching_notes
from clinic.teaching import quiz
from device.simulator import simulate
from pipeline.errors import NotFoundError, RecordError
from store.clock import now
from store.db import change_log, images
from store.db.records import FirstImpression
from store.ids import random_id
from tests.records import (
    DOCTOR,
    add_patient,
    carry,
    confirm,
    contents,
    day,
    excise,
    files_in,
    photograph_of,
    report,
)
from tests.samples import as_file, photograph, skin_file

CALIBRATED = Optics("polarised", 10.0, 0.02)
BLACK = as_file(simulate(1).image * 0, "JPEG")


def visit(store, patient, offset=0):
    return visits.visit(store, Pictures(store), patients.root(store, patient), day(offset))


def test_a_visit_has_its_best_pictures_and_what_was_entered_until_the_next(store, clock):
    patient = add_patient(store)
    old, looked_at, absent = (photograph_of(store, photograph(n)[0], patient) for n in (1, 2, 3))
    findings.tick(store, old.lesion, ["veil"], DOCTOR)
    follow_ups.book(store, absent.lesion, day(400), DOCTOR)
    clock.wait(100)
    good = photograph_of(store, photograph(1)[0], lesion=old.lesion)
    photograph_of(store, BLACK, lesion=old.lesion)  # a slip, after the good one
    notes.decide_no_action(store, looked_at.lesion, DOCTOR)
    planned = excise(store, old.lesion, "S1", 7)
    clock.wait(1)
    findings.tick(store, old.lesion, ["dots", "network"], DOCTOR)  # next morning, at the desk

    first, second = (seen := visit(store, patient, -1)).lesions
    assert (first.picture.capture, first.previous.capture) == (good, old)
    assert [each.ticked for each in first.checklists] == ["network dots"]
    assert (first.no_action, [each.id for each in first.chart.awaited]) == (False, [planned])
    assert (second.picture, second.previous.capture, second.no_action) == (None, looked_at, True)
    assert [each.label for each in seen.charts] == ["1", "2", "3"]
    before = visit(store, patient, -101).lesions
    assert [each.ticked for each in before[0].checklists] == ["veil"]
    assert not before[1].no_action  # that was decided at the next visit, with no photograph
    view = visits.visits_view(store, patients.root(store, patient), "")
    assert (view.days, view.day) == ({day(-1): 2, day(-101): 3}, day(-1))
    with pytest.raises(NotFoundError):
        visit(store, patient)


def test_a_printed_size_is_the_measured_one_and_a_doubtful_picture_has_none(store):
    patient, pictures = add_patient(store), Pictures(store)
    wide = as_file(simulate(4, size=(1920, 1080), round_field=True).image, "JPEG")
    for file in photograph(1)[0], wide:
        capture = photograph_of(store, file, patient, optics=CALIBRATED)
        measured = inspect_capture(store, pictures, capture).measures.diameter_mm
        for _ in "analysed", "from the stored signature":
            assert plates.plate(store, pictures, capture).diameter_mm == pytest.approx(measured)
    unscaled = replace(capture, mm_per_pixel=None)
    doubtful = [photograph_of(store, f, patient, optics=CALIBRATED) for f in (BLACK, skin_file())]
    for each in unscaled, *doubtful:
        found = plates.plate(store, pictures, each)
        assert (bool(found.jpeg), found.diameter_mm) == (True, None)
    with store.transaction():
        store.run("DELETE FROM images WHERE sha256 = ?", capture.image)
        images.mark_lacking(store, capture.image)
    assert visit(store, patient).lesions[1].picture.jpeg is None


def test_a_request_has_the_days_awaited_specimens_and_never_their_scars(store, clock):
    one, two = add_patient(store, "A"), add_patient(store, "B")
    shots = [photograph_of(store, photograph(n)[0], p) for n, p in enumerate([one, two, one, one])]
    taken = [excise(store, shot.lesion, f"S{n}") for n, shot in enumerate(shots)]
    specimens.cancel(store, taken[3], DOCTOR)
    clock.wait(2)
    photograph_of(store, photograph(9)[0], lesion=shots[0].lesion)
    excise(store, shots[3].lesion, "NEXT WEEK", 7)
    found = requests.requests(store, Pictures(store), day(-2))
    assert [
        (r.patient.code, [(s.specimen.number, s.picture.capture) for s in r.specimens])
        for r in found
    ] == [("A", [("S0", shots[0]), ("S2", shots[2])]), ("B", [("S1", shots[1])])]
    report(store, taken[1], "nevus", shots[1])
    view = requests.requests_view(store, "")
    assert (view.days, view.day, len(view.rows)) == ({day(7): 1, day(-2): 2}, day(-2), 2)
    with pytest.raises(RecordError, match="no specimen"):
        requests.requests(store, Pictures(store), day())


def test_another_room_does_not_print_the_next_mole_that_was_filed_by_a_slip(rooms):
    a, b, stick = rooms
    own = photograph_of(a, photograph(1)[0], add_patient(a))
    slip = photograph_of(a, photograph(2)[0], lesion=own.lesion)
    assert grading.looks_misfiled(a, Pictures(a), slip.id)  # which the bedside has warned of
    excise(a, own.lesion)
    carry(stick, a, b)
    for room in a, b:
        (request,) = requests.requests(room, Pictures(room), day())
        assert request.specimens[0].picture.capture == own


def test_findings_start_empty_each_day_and_a_second_save_corrects_the_first(store, clock):
    lesion = photograph_of(store, b"a picture", add_patient(store)).lesion
    assert findings.of_today(store, lesion) is None
    for ticked in ["veil"], []:
        findings.tick(store, lesion, ticked, DOCTOR)
    (only,) = findings.standing(store, lesion)
    assert only.ticked == ""
    clock.wait(1)
    assert findings.of_today(store, lesion) is None
    findings.correct(store, only.id, ["dots"], DOCTOR)
    assert findings.standing(store, lesion) == [replace(only, ticked="dots")]
    findings.withdraw(store, only.id, DOCTOR)
    assert findings.standing(store, lesion) == []
    with pytest.raises(RecordError):
        findings.tick(store, lesion, ["ulcer"], DOCTOR)


@given(st.dates(date(1900, 1, 1), date(2026, 1, 1)), st.sampled_from("/.- "))
def test_a_date_of_birth_is_read_as_people_type_it_but_its_century_is_never_guessed(born, gap):
    for text in f"{born.day}{gap}{born.month}{gap}{born.year}", f"{born:%d%m%Y}", str(born):
        assert form_values.birth_date(text) == born
    for text in f"{born:%d/%m/%y}", f"{born:%d/%m}/2999":
        with pytest.raises(RecordError, match="whole year"):
            form_values.birth_date(text)


def test_the_date_and_year_of_birth_never_disagree_and_merged_names_never_mix(rooms):
    a, b, stick = rooms
    patient, twin = add_patient(a, "A"), add_patient(a, "B")
    carry(stick, a, b)
    identity.save(a, patient, "Rossi", "", "2/3/1961", DOCTOR)
    with pytest.raises(RecordError, match="date of birth"):
        patients.save(a, patient, "A", "", "1962", DOCTOR)
    patients.save(b, patient, "A", "", "1962", DOCTOR)
    carry(stick, a, b, a)
    found = identity.identified(a, patient)
    assert (found.birth_date, found.birth_year) in [("1961-03-02", 1961), (None, 1962)]
    patients.merge(a, patient, twin, DOCTOR)
    assert (identity.identified(a, twin).family_name, identity.identified(a, twin).code) == (
        "Rossi",
        "B",
    )
    identity.save(a, twin, "", "Maria", "", DOCTOR)
    assert identity.identified(a, patient).family_name is None


def test_an_accession_number_that_two_rooms_entered_is_removed_at_once(rooms):
    a, b, stick = rooms
    patient = add_patient(a)
    carry(stick, a, b)
    for room, number in (a, "ACC-1"), (b, "ACC-2"):
        identity.set_accession_number(room, patient, day(), number, DOCTOR)
    carry(stick, a, b, a)
    identity.set_accession_number(a, patient, day(), "", DOCTOR)
    assert identity.accession_number(a, patient, day()) is None


def test_all_new_records_reach_the_other_room_and_are_erased_with_their_patient(rooms):
    a, b, stick = rooms
    patient = add_patient(a)
    shot = photograph_of(a, photograph(1)[0], patient)
    confirm(a, shot, "melanoma")
    identity.save(a, patient, "Verdicchio", "Ottavia", "17/11/1953", DOCTOR)
    identity.set_accession_number(a, patient, day(), "ACC-4471", DOCTOR)
    findings.tick(a, shot.lesion, ["regression"], DOCTOR)
    teaching_notes.save(a, shot.id, "Peppering at the edge", DOCTOR)
    quiz.answer(a, shot.id, "dermatofibroma", "none", DOCTOR)
    with a.transaction():
        said = FirstImpression(random_id(), shot.id, "vascular lesion", "benign", "Doctor", now())
        change_log.write(a, said, "Doctor")
    impressions.choose(a, True, DOCTOR)
    letterhead.save(a, "Skin Unit", "1 High Street", "", "Room 1", DOCTOR)
    letterhead.save(b, "", "", "", "Room 2", DOCTOR)  # it has not heard of the letterhead yet
    carry(stick, a, b, a)
    assert contents(a) == contents(b)
    assert (letterhead.letterhead(b).name, letterhead.names(b).room) == ("Skin Unit", "Room 2")
    assert {line.room for line in trail(b)} == {"Room 1", "Room 2"}
    assert impressions.gives_impression_first(b, replace(DOCTOR, name="DOCTOR"))
    assert (visit(b, patient).accession_number, lesions.chart(b, shot.lesion).label) == (
        "ACC-4471",
        "1",
    )

    secrets = "Verdicchio", "Ottavia", "1953-11-17", "ACC-4471", "regression", "Peppering"
    secrets += "dermatofibroma", "vascular lesion"

    def traces(store):
        raw = b"".join(files_in(store.folder).values())
        return [each for each in secrets if each.encode() in raw]

    assert traces(b) == list(secrets)
    erasure.erase_patient(b, patient, DOCTOR)
    carry(stick, b, a)
    assert (traces(a), traces(b), contents(a) == contents(b)) == ([], [], True)
    assert (verify(a).problems, letterhead.letterhead(a).name) == ([], "Skin Unit")
