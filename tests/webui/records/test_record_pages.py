import csv
import html
import re
import shutil
import subprocess

import pytest

from clinic.records import captures, erasure, follow_ups, lesions, notes, patients, work_lists
from clinic.records.captures import Target
from store.db import change_log
from store.db.records import Lesion
from tests.records import (
    DOCTOR,
    add_patient,
    carry,
    clinic,
    confirm,
    day,
    excise,
    photograph_of,
    report,
)
from tests.samples import photograph

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")


@pytest.fixture
def rooms(tmp_path):
    with clinic(tmp_path) as made:
        yield made


@pytest.fixture
def store(rooms):
    return rooms[0]


def pdf_text(client, lesion):
    file = client.get(f"/lesions/{lesion}/lesion.pdf").data
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=file).decode()
    return " ".join(text.split()), text.count("\f")


@needs_poppler
def test_the_pdf_has_every_specimen_and_fills_its_page_with_notes(client, store):
    capture = photograph_of(store, photograph(100)[0], add_patient(store, "ŁÈ-1"))
    for seed in range(5):
        photograph_of(store, photograph(seed)[0], lesion=capture.lesion)
        notes.add_note(store, capture.lesion, "a long note " * 70, DOCTOR)
    report(store, excise(store, capture.lesion, "S1"), "melanoma", capture, breslow_mm="0.8")
    report(store, excise(store, capture.lesion, "S2", procedure="re-excision"), "scar")
    follow_ups.book(store, capture.lesion, day(90), DOCTOR)
    text, pages = pdf_text(client, capture.lesion)
    assert pages == 1
    for expected in (
        *("ŁÈ-1", "Diagnosis Melanoma (histopathology). invasive, Breslow 0.8 mm", "S1: Melanoma"),
        *("S2: Scar", "Follow-up", "Older notes", "Not a certified"),
    ):
        assert expected in text
    for number in range(30):
        excise(store, capture.lesion, f"MORE-{number}.")
    text, pages = pdf_text(client, capture.lesion)
    assert (text.count("MORE-"), text.count("Not a certified"), pages) == (30, 2, 2)


@needs_poppler
def test_the_pdf_drops_no_character_unseen(client, store):
    lesion = photograph_of(store, photograph(1)[0], add_patient(store, "王A1")).lesion
    notes.add_note(store, lesion, "❌ ulceration", DOCTOR)
    text, _ = pdf_text(client, lesion)
    for expected in "[U+738B]A1", "[U+274C] ulceration", "cannot be printed":
        assert expected in text


@needs_poppler
def test_a_pdf_is_named_for_its_lesion_and_gives_both_sides_of_a_conflict(client, rooms):
    a, b, stick = rooms
    capture = photograph_of(a, photograph(1)[0], add_patient(a, "A/1"))
    specimen = excise(a, capture.lesion)
    carry(stick, a, b)
    report(a, specimen, "melanoma", capture)
    report(b, specimen, "nevus", capture)
    carry(stick, b, a)
    client.post(f"/lesions/{capture.lesion}/pdf", data={"stick": "stick"})
    client.finish()
    (file,) = stick.rglob("*.pdf")
    text = subprocess.check_output(["pdftotext", file, "-"], text=True)
    assert (file.name, "Melanoma" in text, "Nevus" in text) == ("A_1 - 1.pdf", True, True)


def test_a_reports_details_are_offered_again_only_for_the_same_diagnosis(client, store):
    capture = photograph_of(store, photograph(1)[0], add_patient(store))
    specimen = excise(store, capture.lesion)
    report(store, specimen, "melanoma", capture, subtype="Nodular", text="Breslow 0.8")
    path = f"/lesions/{capture.lesion}/report?item={specimen}&diagnosis="
    same, other = client.get(path + "melanoma").text, client.get(path + "nevus").text
    assert ("Nodular" in same, "Breslow 0.8" in same, "This replaces" in same) == (
        True,
        True,
        False,
    )
    assert ("Nodular" in other, "Breslow" in other, "This replaces" in other) == (
        False,
        False,
        True,
    )


def test_the_pages_say_what_a_move_or_a_merge_has_done(client, store):
    old = patients.save(store, None, "OLD", "XY", "1951", DOCTOR).id
    patient = add_patient(store, "KEPT")
    first, second = photograph_of(store, b"1", patient), photograph_of(store, b"2", old)
    confirm(store, first)
    client.post(f"/captures/{first.id}/file", data={"lesion": second.lesion})
    assert "covers no photograph" not in client.get(f"/lesions/{second.lesion}").text
    photograph_of(store, b"3", lesion=first.lesion)
    assert "covers no photograph" in client.get(f"/lesions/{first.lesion}").text
    assert "XY 1951" in client.get(f"/patients/{old}/merge?into={patient}").text
    client.post(f"/patients/{old}/merge", data={"into": patient})
    found = client.get("/patients?code=old").text
    assert ("KEPT = OLD" in found, "XY 1951" in found, "New patient" in found) == (
        True,
        True,
        False,
    )
    for path in "", "/erase":
        assert "OLD XY 1951" in client.get(f"/patients/{patient}{path}").text
    lesions.place(store, second.lesion, "face", ("", ""), DOCTOR)
    lesions.place(store, first.lesion, "nail", ("", ""), DOCTOR)
    client.post(f"/lesions/{second.lesion}/merge", data={"into": first.lesion})
    record = client.get(f"/lesions/{first.lesion}").text
    assert all(text in record for text in ("Face", "Nail", "Merged into lesion 1"))
    for form in "specimen", "booking", "diagnosis", "note", "place", "no-action":
        assert "Which of the merged" in client.get(f"/lesions/{first.lesion}/{form}").text
    refused = client.post(f"/lesions/{first.lesion}/note", data={"text": "Itches"})
    assert "which of the merged" in refused.text


def test_a_record_says_when_its_histology_is_overdue(client, store, clock):
    lesion = photograph_of(store, b"1", add_patient(store)).lesion
    excise(store, lesion, "S1", -21)
    assert "histology overdue" not in client.get(f"/lesions/{lesion}").text
    clock.wait(1)
    assert "histology overdue" in client.get(f"/lesions/{lesion}").text


def test_erasing_takes_only_the_imports_that_are_ticked_and_tells_of_a_twin(client, rooms):
    a, b, stick = rooms
    patient, _ = add_patient(a, "12"), add_patient(b, "12")
    carry(stick, b, a)
    with a.transaction():
        for source in "ours/12", "theirs/12":
            change_log.write(a, Lesion(source, source_patient=source), "tester")
    path = f"/patients/{patient}/erase"
    page = client.get(path).text
    assert ("theirs/12" in page, "checked" in page, "same code" in page) == (True, False, True)
    assert client.post(path, data={"code": "12"}).status_code == 422
    client.post(path, data={"code": "12", "parts": patient, "imported": "ours/12"})
    client.finish()
    assert a.column("SELECT id FROM lesions") == ["theirs/12"]


def test_the_register_can_be_exported_by_touch(client, rooms):
    photograph_of(rooms[0], b"1", add_patient(rooms[0]))
    assert 'value="register"' in client.get("/sticks/export").text
    client.post("/sticks/export", data={"stick": "stick", "kind": "register"})
    client.finish()
    (file,) = rooms[-1].rglob("register.csv")
    assert [row["patient"] for row in csv.DictReader(file.open(encoding="utf-8-sig"))] == ["A1"]


def test_every_link_from_the_lists_leads_to_a_page(client, rooms, clock):
    a, b, stick = rooms
    erased, other = add_patient(a, "ERASED"), add_patient(a, "OTHER")
    moved, left = (photograph_of(a, photograph(1)[0], erased) for _ in range(2))
    own, twin = (photograph_of(a, photograph(1)[0], other) for _ in range(2))
    specimen = excise(a, own.lesion, "S1")
    carry(stick, a, b)
    erasure.erase_patient(b, erased, DOCTOR)
    report(b, specimen, "nevus", own)
    report(a, specimen, "melanoma", own)
    captures.assign(a, moved.id, Target(other), DOCTOR)
    for capture in left, twin:
        confirm(a, capture, "melanoma", "expert consensus")
        confirm(a, capture, "nevus", None)
        excise(a, capture.lesion, "S2")
        follow_ups.book(a, capture.lesion, day(9), DOCTOR)
        notes.withdraw_note(a, notes.add_note(a, capture.lesion, "Itches", DOCTOR).id, DOCTOR)
    lesions.merge(a, twin.lesion, own.lesion, DOCTOR)
    carry(stick, b, a)
    clock.wait(10)
    kinds = {item.kind for item in work_lists.items(a, "conflicts")}
    assert kinds == {"reprieve", "lesion", "leftover"}
    waiting, seen = ["/lists"], set()
    while waiting:
        seen.add(path := waiting.pop())
        reply = client.get(path)
        assert reply.status_code == 200, path
        links = re.findall(r'href="(/(?:lists|lesions|patients/|kept|leftover)[^".]*)"', reply.text)
        waiting += {html.unescape(link) for link in links} - seen - {*waiting}
    assert len(seen) > 60
