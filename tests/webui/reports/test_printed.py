"""The visit report and the pathology request as they are printed, and the audit trail of lists."""

import shutil
import subprocess
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinic.access import accounts
from clinic.common.audit import CONSOLE, trail
from clinic.records import captures, follow_ups, lesions, notes, patients
from clinic.records.captures import Target
from clinic.reports import findings, identity, letterhead
from clinic.skin_check import pins
from store.formats import tables
from tests.bedside import NAME, PIN
from tests.records import DOCTOR, OPTICS, add_patient, confirm, day, excise, photograph_of, report
from tests.samples import photograph, skin_file, small_file
from webui.reports.maps import Mark, badge_places, find_crowds

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")


def pages_of(pdf):
    text = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


@needs_poppler
def test_thirty_lesions_fit_five_pages_and_each_page_says_whose_it_is(clock, client, store):
    patient = add_patient(store, "王1")
    identity.save(store, patient, "D'Angiò", "<b>Maria</b>", "2/3/1961", DOCTOR)
    letterhead.save(store, "Skin Unit", "1 High Street", "555 0100", "", DOCTOR)
    shots = [photograph_of(store, small_file(n % 3), patient) for n in range(30)]
    clock.wait(200)
    for n, shot in enumerate(shots):
        lesions.place(store, shot.lesion, "posterior torso", ("0.78", f"0.{200 + 5 * n}"), DOCTOR)
        shots[n] = photograph_of(store, small_file(n % 3 + 3), lesion=shot.lesion)
    overview = captures.save(store, skin_file(), Target(patient, overview=True), OPTICS, DOCTOR)
    pins.pin(store, overview.id, shots[0].lesion, ("0.5", "0.5"), DOCTOR)
    identity.set_accession_number(store, patient, day(), "ACC-1", DOCTOR)
    findings.tick(store, shots[0].lesion, ["veil"], DOCTOR)
    report(store, excise(store, shots[0].lesion, "S1"), "melanoma", shots[0], breslow_mm="0.8")
    notes.add_note(store, shots[0].lesion, "a private note", DOCTOR)
    notes.decide_no_action(store, shots[29].lesion, DOCTOR)
    for shot in shots[1:3]:
        follow_ups.book(store, shot.lesion, day(90), DOCTOR)

    client.post(f"/patients/{patient}/visit?day={day()}", data={"stick": "stick"})
    client.finish()
    (file,) = (store.folder.parent / "stick").rglob("*.pdf")
    pages = pages_of(file.read_bytes())
    assert (file.name, len(pages)) == (f"王1 - {day()}.pdf", 5)
    for page in pages:
        assert "D'Angiò, <b>Maria</b> · Born 2 Mar 1961 · Code [U+738B]1" in page
    for expected in (
        *("Skin Unit 1 High Street 555 0100", "Accession number ACC-1", "Seen by Doctor"),
        *("Lesion 1 · Needs further treatment", "Lesions 2, 3 · Follow-up due", "Overview of"),
        *("Findings: blue-whitish veil", "S1: Melanoma (histopathology). invasive, Breslow 0.8 mm"),
    ):
        assert expected in pages[0]
    assert " ".join(map(str, range(1, 31))) in pages[0]  # on the body map
    whole = " ".join(pages)
    assert (whole.count("23 Jul 2027 4 Jan 2027"), "private" in whole) == (30, False)
    assert "Lesion 30 · Back of trunk (right) No action" in pages[-1]
    assert trail(store)[0].action == "visit report"


@needs_poppler
def test_a_request_never_has_two_patients_on_one_page(client, store):
    for code, count in ("ONE", 3), ("TWO", 1):
        patient = add_patient(store, code)
        for n in range(count):
            shot = photograph_of(store, small_file(n), patient)
            lesions.place(store, shot.lesion, "palms/soles", (f"{n + 2}.25", "0.25"), DOCTOR)
            confirm(store, shot, "melanoma", None)
            excise(store, shot.lesion, f"{code}-{n}")
    client.post("/device/language", data={"language": "it"})
    pages = pages_of(client.get(f"/request.pdf?day={day()}").data)
    assert [("ONE" in page, "TWO" in page) for page in pages] == [(1, 0), (1, 0), (0, 1)]
    assert "ONE-1 · Palmo (sinistra)" in pages[0]
    assert "Richiesta di esame istologico" in pages[2]
    assert {line.patient for line in trail(store) if line.action == "pathology request"} == {
        "ONE",
        "TWO",
    }


@needs_poppler
def test_a_report_alters_no_name_and_dates_the_findings_of_another_day(clock, client, store):
    patient = add_patient(store, "A1")
    identity.save(store, patient, "כץ", "علي", "", DOCTOR)  # unshaped, they would read backwards
    letterhead.save(store, "Ψ {nb} Клиника", "", "", "", DOCTOR)
    shot = photograph_of(store, small_file(1), patient)
    clock.wait(1)
    findings.tick(store, shot.lesion, ["veil"], DOCTOR)
    (page,) = pages_of(client.get(f"/patients/{patient}/visit.pdf?day={day(-1)}").data)
    for expected in (
        "Ψ {nb} Клиника",
        "[U+05DB][U+05E5], [U+0639][U+0644][U+064A]",
        "Findings of 5 Jan 2027: blue-whitish veil",
    ):
        assert expected in page


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 60), st.floats(0, 45)), max_size=30))
def test_no_number_on_a_map_covers_another_or_leaves_the_picture(points):
    places = badge_places([complex(*each) for each in points], 60 + 45j)
    assert len(places) == len(points)
    assert all(abs(a - b) > 4.4 for a, b in combinations(places, 2))
    assert all(0 < each.real < 60 and 0 < each.imag < 45 for each in places)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 0.999), st.floats(0, 1)), max_size=40))
def test_each_lesion_is_numbered_once_on_its_sheet_or_inside_a_close_up(points):
    marks = [Mark(x, y, str(n)) for n, (x, y) in enumerate(points)]
    crowds, rest = find_crowds(marks)
    assert sorted([*rest, *(mark for crowd in crowds for mark in crowd.marks)]) == sorted(marks)
    for crowd in crowds:
        assert all(0 <= m.x - crowd.x <= 0.421 and 0 <= m.y - crowd.y <= 0.421 for m in crowd.marks)


def test_lists_of_patients_and_wrong_pins_are_in_the_trail_with_their_room(clock, client, store):
    first, second = add_patient(store, "A1"), add_patient(store, "B2")
    excise(store, photograph_of(store, small_file(1), first).lesion)
    letterhead.save(store, "", "", "", "Room 3", DOCTOR)

    def listed_by(path):
        clock.wait(1)
        client.post("/sign-in", data={"name": NAME, "pin": PIN})
        for _ in range(2):  # the second look of a day adds nothing
            assert client.get(path).status_code == 200
        latest, before = trail(store)[:2]
        assert (latest.action, latest.room, before.action) == ("listed", "Room 3", "signed in")
        return sorted(latest.patient.split(", "))

    assert listed_by("/patients") == ["A1", "B2"]
    for path in "/lists", "/request", "/figures/lesions?figure=excised&group=awaited":
        assert listed_by(path) == ["A1"]
    assert [each.patient.id for each in patients.find(store, "").listed] == [second, first]
    assert [line.patient for line in trail(store, [second])] == ["B2", "B2"]
    client.post("/sign-in", data={"name": NAME, "pin": "0000"})
    page = " ".join(client.get("/device/audit").text.split())
    assert f"<td>?</td><td>Room 3</td> <td>entered a wrong PIN: {NAME}</td>" in page


def test_only_an_administrator_sees_a_colleagues_figures_or_names_the_clinic(client, store):
    accounts.add_account(store, "Junior", PIN, CONSOLE, admin=False)
    client.post("/sign-in", data={"name": "Junior", "pin": PIN})
    paths = "/figures", "/figures?clinician=junior", f"/figures?clinician={NAME}", "/device/clinic"
    assert [client.get(path).status_code for path in paths] == [200, 200, 403, 403]


def test_cases_exported_on_the_touchscreen_have_their_credit(client, store):
    patient = add_patient(store)
    confirm(store, photograph_of(store, photograph(1)[0], patient))
    patients.set_consent(store, patient, True, DOCTOR)
    letterhead.save(store, "Skin Unit", "", "", "", DOCTOR)
    assert 'name="credit" value="Skin Unit"' in client.get("/sticks/export").text
    client.post("/sticks/export", data={"stick": "stick", "kind": "cases", "credit": "Skin Unit"})
    client.finish()
    (table,) = (store.folder.parent / "stick").rglob("labels.csv")
    assert tables.read_text(table).strip().endswith(",Skin Unit")
