"""Stores and sticks that the released 0.3.0 wrote: see `tests/fixtures/0.3.0/make.py`."""

import json
import lzma
import os
import sqlite3
import tarfile
from collections import Counter
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from clinic.appliance.verify import verify
from clinic.common.audit import trail
from clinic.figures.figure import Scope
from clinic.figures.figures import figures
from clinic.records import erasure, follow_ups, lesions, patients, reports, specimens, work_lists
from clinic.reports import findings, identity
from pipeline.errors import StoreError
from store.db.data_folder import STORE
from store.db.database import Store
from tests.records import DOCTOR, carry, contents, photograph_of, report

OLD = Path(os.environ.get("LESIONARY_OLD", Path(__file__).parents[2] / "fixtures/0.3.0"))
SHOWN = json.loads((OLD / "lists.json").read_text())


def unpacked(folder, room):
    folder.mkdir(exist_ok=True)
    (folder / STORE).write_bytes(lzma.decompress((OLD / f"room-{room}.sqlite.xz").read_bytes()))
    return folder


@pytest.fixture
def old(tmp_path, clock, monkeypatch):
    """Room A, room B, and a stick with work of room B that room A has not seen."""
    clock.time = datetime(2026, 12, 7, 18, tzinfo=UTC)
    monkeypatch.setattr(work_lists, "PAGE", 10**6)
    with tarfile.open(OLD / "stick.tar.xz") as archive:
        archive.extractall(tmp_path / "stick", filter="data")
    with ExitStack() as stack:
        rooms = [stack.enter_context(Store(unpacked(tmp_path / name, name))) for name in "ab"]
        yield *rooms, tmp_path / "stick"


def chart(store, code):
    (lesion,) = lesions.numbered(store, patients.record_with_code(store, code))
    return lesions.chart(store, lesion)


def told(store, code):
    """Each specimen's number, with its diagnosis or its state."""
    found = chart(store, code)
    return sorted(
        (
            each.number or "",
            found.reports[key].diagnosis if key in found.reports else not each.cancelled,
        )
        for key, each in found.specimens.items()
    )


def assert_same_or_safer(store, shown):
    for name in "histology", "due":
        now = {(r.code, r.item.day, r.item.specimen or "") for r in work_lists.rows(store, name)}
        assert {*map(tuple, shown[name])} - now == set()
    for code, diagnosis, way in shown["diagnoses"]:
        found = chart(store, code)
        if way == "histopathology":
            assert (
                diagnosis in [each.diagnosis for each in found.reports.values()] or found.disputed
            )
        else:  # a report that 0.3.0 had overwritten may stand again
            assert (found.diagnosis if way else found.impression) or found.reports, code
    assert verify(store).problems == []


def test_an_upgraded_store_has_todays_schema_and_all_its_rows(tmp_path, store):
    def schema(opened):
        rows = opened.rows(
            "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"
        )
        columns = 'SELECT name, type, "notnull", pk FROM pragma_table_info(?) ORDER BY 1'
        return {n: opened.rows(columns, n) if kind == "table" else "" for kind, n, _ in rows}

    with closing(sqlite3.connect(unpacked(tmp_path / "a", "a") / STORE)) as old:
        tables = "changes", "images", "patients", "captures", "decisions", "events", "bundled"
        names = {t: ", ".join(c[1] for c in old.execute(f"PRAGMA table_info({t})")) for t in tables}
        before = {t: Counter(old.execute(f"SELECT {names[t]} FROM {t}")) for t in tables}
    with Store(tmp_path / "a") as upgraded:
        assert {t: Counter(upgraded.rows(f"SELECT {names[t]} FROM {t}")) for t in tables} == before
        assert schema(upgraded) == schema(store)


def test_a_failed_trial_leaves_the_store_as_it_was(tmp_path):
    with pytest.raises(ZeroDivisionError):
        Store(unpacked(tmp_path, "a"), trial=lambda _: 1 / 0)
    with closing(sqlite3.connect(tmp_path / STORE)) as old:
        assert old.execute("SELECT count(*) FROM _sqlite_migrations").fetchone() == (4,)
        assert not old.execute("SELECT 1 FROM sqlite_master WHERE name = 'specimens'").fetchone()


def test_a_store_from_before_the_first_release_is_refused_with_the_way_on(tmp_path):
    with closing(sqlite3.connect(unpacked(tmp_path, "a") / STORE)) as old, old:
        old.execute("DELETE FROM _sqlite_migrations WHERE id > 2")
    with pytest.raises(StoreError, match="open it once with that version"):
        Store(tmp_path)


def test_what_the_old_version_overwrote_or_dropped_stands_again(old):
    a = old[0]
    assert told(a, "WIDE") == [("WIDE-1", "melanoma"), ("WIDE-2", "other")]
    wide = chart(a, "WIDE")
    assert (wide.in_atlas, wide.diagnosis.subtype) == ({wide.captures[0].id}, "Breslow 0.8 mm")
    assert told(a, "TWICE") == [("", True), ("TWICE-2", True)]
    assert told(a, "NUMBER") == [("NUMBER-1", "melanoma"), ("NUMBER-2", True)]
    assert told(a, "NEVER") == [("NEVER-1", False)]
    assert chart(a, "BRESLOW").diagnosis.subtype == "Breslow 0.9 mm"
    states = {c: [b.state for b in chart(a, c).bookings] for c in ("BRESLOW", "EVENING", "SEEN")}
    assert states == {"BRESLOW": ["overdue"], "EVENING": ["overdue"], "SEEN": ["done"]}
    assert (chart(a, "GUESS").diagnosis, chart(a, "GUESS").impression.diagnosis) == (None, "nevus")
    assert (bool(chart(a, "BRESLOW").untreated), wide.untreated) == (True, [])
    photograph_of(a, b"a black frame", lesion=chart(a, "EVENING").lesion.id)
    assert chart(a, "EVENING").open_bookings


def test_rooms_that_upgrade_apart_agree_and_their_lists_are_the_same_or_safer(old, tmp_path):
    a, b, stick = old
    assert_same_or_safer(a, SHOWN["room A"])
    assert_same_or_safer(b, SHOWN["room B"])
    carry(stick, a, b, a)
    assert contents(a) == contents(b)
    assert_same_or_safer(a, SHOWN["both"])
    assert told(a, "LATE") == [("LATE-1", "melanoma")]
    assert [each.follow_up.due for each in chart(a, "ROOMS").open_bookings] == [
        "2026-01-01",
        "2026-06-01",
    ]
    with Store(tmp_path / "blank") as blank:
        with blank.transaction():
            blank.set_setting("keys", a.setting("keys"))
        carry(stick, blank, a)
        assert contents(blank) == contents(a)


def test_an_old_erasure_that_arrives_late_spares_what_this_room_had_parted_or_refiled(old):
    a, b, stick = old
    carry(stick, a, b)
    codes = b.column("SELECT code FROM patients")
    assert {"PARTED", "MOVED", "GONE", "WRONG"} & {*codes} == {"WRONG"}
    assert (chart(b, "WRONG").diagnosis.diagnosis, len(chart(b, "SPARE").captures)) == (
        "melanoma",
        2,
    )
    asked = [item.id for item in work_lists.items(b, "conflicts") if item.kind == "reprieve"]
    assert sorted(erasure.question(b, each).kind for each in asked) == ["capture", "patient"]


def test_carried_records_can_be_amended_and_a_late_old_correction_is_a_conflict(old):
    a, b, stick = old
    rival, twice = chart(a, "RIVAL"), chart(a, "TWICE")
    report(a, rival.diagnosis.id, "nevus", *rival.captures, subtype="blue")
    specimens.cancel(a, twice.awaited[0].id, DOCTOR)
    follow_ups.set_cancelled(a, chart(a, "EVENING").bookings[0].follow_up.id, True, DOCTOR)
    number = chart(a, "NUMBER").diagnosis.id
    reports.withdraw(a, number, DOCTOR, replaces=reports.version(a, number))
    carry(stick, a, b, a)
    assert contents(a) == contents(b)
    assert (chart(b, "RIVAL").disputed, chart(b, "RIVAL").diagnosis.diagnosis) == (True, "melanoma")
    assert told(b, "TWICE") == [("", False), ("TWICE-2", True)]
    assert (chart(b, "EVENING").open_bookings, chart(b, "NUMBER").diagnosis) == ([], None)
    erasure.erase_patient(a, twice.patient.id, DOCTOR)
    carry(stick, a, b)
    assert not b.value("SELECT 1 FROM statements WHERE instr(content, 'TWICE')")
    assert verify(b).problems == []


def test_an_upgraded_store_has_figures_and_takes_names_and_findings(old):
    a, b, stick = old
    wide = chart(a, "WIDE")
    identity.save(a, wide.patient.id, "Verdi", "", "2/3/1961", DOCTOR)
    findings.tick(a, wide.lesion.id, ["veil"], DOCTOR)
    carry(stick, a, b, a)
    assert contents(a) == contents(b)
    assert chart(b, "WIDE").patient.family_name == "Verdi"
    found = figures(b, Scope()).own
    melanomas = found["number_needed_to_excise"].groups["melanoma"].lesions
    assert melanomas.count(wide.lesion.id) == 1
    assert chart(b, "SEEN").lesion.id in found["follow_ups_kept"].groups["on_time"].lesions
    assert found["days_to_histology"].out_of > 0
    assert len({line.device for line in trail(b)}) == 2
