"""Every figure, against a small clinic that is worked out by hand."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clinic.common.audit import NOBODY, Clinician, trail
from clinic.figures import behind
from clinic.figures.figure import Scope
from clinic.figures.figures import Choices, choices, figures
from clinic.records import (
    captures,
    diagnoses,
    erasure,
    follow_ups,
    lesions,
    patients,
    reports,
    specimens,
)
from clinic.records.captures import Target
from lesionary.cli import main
from store.clock import now, today
from store.db import change_log
from store.db.change import IMPORT
from store.db.records import Capture, Diagnosis, FirstImpression, Lesion, Showing
from store.ids import random_id
from tests.records import DOCTOR, OPTICS, add_patient, day, report

ANNA, BRUNO = Clinician("Anna"), Clinician("Bruno")
KINDS = {"nevus": "benign", "melanoma": "malignant", "basal cell carcinoma": "malignant"}


class Clinic:
    """Each lesion is its own patient's, and is known by that patient's code."""

    def __init__(self, store, clock):
        self.store, self.clock, self.shots, self.taken = store, clock, {}, {}
        self.atlas = {word: [self._case(word) for _ in range(10)] for word in KINDS}

    def _case(self, diagnosis):
        key = random_id()
        self.write(
            Lesion(key),
            Diagnosis(key, diagnosis, KINDS[diagnosis], "as published"),
            Capture(key, "0" * 64, key, True, collection=diagnosis),
        )
        return key

    def write(self, *records, who=DOCTOR):
        with self.store.transaction():
            for each in records:
                change_log.write(self.store, each, who.name)

    def on(self, date):
        self.clock.time = datetime.fromisoformat(f"{date}T12:00").replace(tzinfo=UTC)

    def lesion(self, code):
        return self.shots[code].lesion

    def photograph(self, code, who, nevi=None, melanomas=0, first=None):
        known = code in self.shots
        target = (
            Target(lesion=self.lesion(code)) if known else Target(add_patient(self.store, code))
        )
        self.shots[code] = captures.save(self.store, random_id().encode(), target, OPTICS, who)
        if first:
            said = FirstImpression(
                random_id(), self.shots[code].id, first, KINDS[first], who.name, now()
            )
            self.write(said, who=who)
        if nevi is not None:
            self.show(code, nevi, melanomas)
        return self.shots[code]

    def show(self, code, nevi, melanomas):
        """So many nevi and melanomas, and carcinomas for the rest."""
        found = self.atlas["nevus"][:nevi] + self.atlas["melanoma"][:melanomas]
        ten = json.dumps([(c, 0.3) for c in (found + self.atlas["basal cell carcinoma"])[:10]])
        self.write(Showing(random_id(), self.shots[code].id, '{"by": "overall"}', ten))

    def think(self, code, who, diagnosis):
        diagnoses.diagnose(
            self.store, self.lesion(code), who, diagnosis=diagnosis, confirmed_by=None
        )

    def excise(self, code, who, procedure="excision", offset=0):
        made = specimens.record(self.store, self.lesion(code), procedure, day(offset), "", who)
        self.taken[code] = made.id

    def report(self, code, diagnosis, **fields):
        shown = [] if diagnosis == "scar" else [self.shots[code]]
        report(self.store, self.taken[code], diagnosis, *shown, **fields)

    def book(self, code, who, days):
        return follow_ups.book(self.store, self.lesion(code), day(days), who).id

    def told(self, **scope):
        """Each figure's value and base, and the codes in each of its groups that is not empty."""
        found = figures(self.store, Scope(**scope))
        codes = {shot.lesion: code for code, shot in self.shots.items()}
        return {
            name: (
                figure.value,
                figure.out_of,
                {
                    key: "".join(sorted(codes[each] for each in group.lesions))
                    for key, group in figure.groups.items()
                    if group.lesions
                },
            )
            for name, figure in (found.own | found.audit).items()
        }


@pytest.fixture
def small(store, clock):
    c = Clinic(store, clock)
    c.on("2026-01-10")
    c.photograph("A", ANNA, nevi=2, melanomas=8, first="nevus")
    c.photograph("A", ANNA, nevi=7, melanomas=1, first="melanoma")  # a retake, which is the case
    c.show("A", 0, 10)  # searched again, which does not count
    c.think("A", ANNA, "melanoma")
    c.excise("A", ANNA, "biopsy")
    c.photograph("B", ANNA, nevi=10, first="nevus")
    c.excise("B", ANNA)
    c.photograph("C", BRUNO, nevi=5, melanomas=0)
    c.think("C", BRUNO, "nevus")
    c.excise("C", BRUNO)
    for code in "FGHI":
        c.photograph(code, BRUNO)
    kept, late, _, dropped = (c.book(code, BRUNO, 30) for code in "FGHI")
    follow_ups.set_cancelled(store, dropped, True, ANNA)
    c.on("2026-01-17")
    captures.assign(
        store, c.photograph("scar", ANNA, first="melanoma").id, Target(lesion=c.lesion("B")), ANNA
    )
    c.report("A", "melanoma", invasion="in situ")
    c.report("C", "nevus")  # it was another specimen's
    reports.withdraw(store, c.taken["C"], DOCTOR, replaces=reports.version(store, c.taken["C"]))
    c.on("2026-01-20")
    c.report("B", "nevus")
    c.on("2026-02-09")
    c.report("C", "melanoma", breslow_mm="1.0")
    c.think("C", BRUNO, "melanoma")  # with hindsight
    c.report("B", "nevus", subtype="blue")  # a correction is no new report
    follow_ups.accept(store, kept, c.photograph("F", ANNA).id, ANNA)
    c.excise("A", BRUNO, "re-excision")
    c.photograph("D", Clinician("ANNA"), nevi=3, melanomas=2)
    c.think("D", BRUNO, "melanoma")
    c.excise("D", ANNA)
    c.photograph("E", BRUNO, nevi=0)
    c.think("E", BRUNO, "nevus")
    diagnoses.withdraw_impression(store, c.lesion("E"), BRUNO)
    c.excise("E", BRUNO)
    c.on("2026-02-23")
    c.report("A", "melanoma", breslow_mm="0.5")  # the re-excision finds it invasive
    c.report("D", "nevus")
    diagnoses.withdraw_impression(store, c.lesion("D"), BRUNO)  # with hindsight too
    c.report("E", "basal cell carcinoma")
    c.on("2026-03-12")
    follow_ups.accept(store, late, c.photograph("G", BRUNO).id, BRUNO)
    for code in "JKLM":
        c.photograph(code, ANNA)
    c.excise("J", ANNA)
    c.excise("K", ANNA, offset=30)  # planned
    c.excise("L", ANNA)
    specimens.cancel(store, c.taken["L"], ANNA)
    c.book("L", ANNA, 90)
    captures.set_discarded(store, c.shots["M"].id, True, ANNA)
    captures.save(store, b"unassigned", Target(), OPTICS, ANNA)
    c.on("2026-03-20")
    return c


def test_the_whole_clinics_figures_are_those_worked_out_by_hand(small):
    assert small.told() == {
        "photographed": (12, 12, {"excised": "ABCDEJ", "not_excised": "FGHIKL"}),
        "excised": (6, 6, {"reported": "ABCDE", "awaited": "J"}),
        "number_needed_to_excise": (
            2.5,
            5,
            {"melanoma": "AC", "other_cancer": "E", "benign": "BD"},
        ),
        "in_situ": (0, 2, {"invasive": "AC"}),
        "breslow": (0.75, 2, {"under_0.8": "A", "to_1": "C"}),
        # A waited 7 days and then 14, B 10, C 30, and D and E 14.
        "days_to_histology": (14, 6, {"to_7": "A", "to_14": "ABDE", "longer": "C", "awaited": "J"}),
        "follow_ups_kept": (
            2 / 3,
            3,
            {"on_time": "F", "late": "G", "missed": "H", "cancelled": "I"},
        ),
        "impression_agreed": (
            0.5,
            4,
            {"same": "AB", "cancer_called_benign": "C", "benign_called_cancer": "D"},
        ),
        "first_impression_agreed": (0.5, 2, {"same": "B", "cancer_called_benign": "A"}),
        "audit_cancers": (
            1 / 3,
            3,
            {"benign_majority": "A", "no_majority": "C", "malignant_majority": "E"},
        ),
        "audit_benign": (0.5, 2, {"benign_majority": "B", "malignant_majority": "D"}),
        "audit_melanomas": (0.5, 2, {"found": "A", "not_found": "C"}),
    }
    found = figures(small.store, Scope())
    assert found.over_time == {"2026-01": (7, 3), "2026-02": (3, 2), "2026-03": (4, 1)}
    assert choices(small.store) == Choices(["Anna", "Bruno"], ["2026"])


def test_a_period_and_a_clinician_keep_to_their_own_work(small):
    january = small.told(first="2026-01-10", last="2026-01-10")
    assert january["photographed"][0] == 7
    assert january["number_needed_to_excise"] == (1.5, 3, {"melanoma": "AC", "benign": "B"})
    assert january["days_to_histology"][:2] == (10, 3)
    assert january["follow_ups_kept"] == (None, 0, {})
    anna, bruno = small.told(clinician="anna"), small.told(clinician="Bruno")
    assert anna["photographed"][2] == {"excised": "ABDJ", "not_excised": "FKL"}
    assert anna["number_needed_to_excise"] == (3, 3, {"melanoma": "A", "benign": "BD"})
    assert anna["impression_agreed"] == (1, 2, {"same": "AB"})
    assert bruno["impression_agreed"][2] == {
        "cancer_called_benign": "C",
        "benign_called_cancer": "D",
    }
    assert (anna["follow_ups_kept"][1], bruno["follow_ups_kept"][1]) == (0, 3)
    assert bruno["audit_cancers"][2] == {"no_majority": "C", "malignant_majority": "E"}


def test_figures_follow_corrections_merges_and_erasures(small):
    store = small.store
    small.report("C", "melanoma", invasion="in situ")
    small.report("J", "melanoma")
    assert small.told()["in_situ"] == (0.5, 2, {"in_situ": "C", "invasive": "A", "unstated": "J"})
    owner = {code: lesions.root(store, small.lesion(code)).patient for code in "ABC"}
    patients.merge(store, owner["B"], owner["A"], DOCTOR)
    lesions.merge(store, small.lesion("B"), small.lesion("A"), DOCTOR)
    erasure.erase_patient(store, owner["C"], DOCTOR)
    assert small.told()["excised"] == (4, 4, {"reported": "ADEJ"})
    erasure.remove_import(store, "nevus", DOCTOR)
    assert small.told()["audit_cancers"] == (0, 1, {"unknown": "A", "malignant_majority": "E"})
    review = behind.review_view(store, lesions.chart(store, small.lesion("A")))
    assert ([each.rank for each in review.neighbours], review.gone) == ([8, 9, 10], 7)


def test_a_retakes_impression_may_be_the_last_but_is_never_the_first(store, clock):
    c = Clinic(store, clock)
    for code in "AB":
        blurred = c.photograph(code, ANNA, first="nevus")
        c.photograph(code, ANNA, first="melanoma")  # after seeing the ten
        captures.set_discarded(store, blurred.id, code == "B", ANNA)
        c.excise(code, ANNA)
        c.report(code, "melanoma")
    assert c.told()["first_impression_agreed"] == (0, 1, {"cancer_called_benign": "A"})
    assert c.told()["impression_agreed"] == (1, 2, {"same": "AB"})


def test_a_withdrawn_impression_leaves_none_however_often_it_was_saved(store, clock):
    c = Clinic(store, clock)
    c.photograph("A", ANNA)
    for _ in range(2):
        c.think("A", ANNA, "nevus")
    diagnoses.withdraw_impression(store, c.lesion("A"), ANNA)
    c.excise("A", ANNA)
    c.report("A", "melanoma")
    assert c.told()["impression_agreed"] == (None, 0, {})


def test_a_locked_screen_and_an_import_are_not_offered_as_clinicians(store, clock):
    c = Clinic(store, clock)
    for code, who in ("A", ANNA), ("B", NOBODY):
        c.photograph(code, who)
    c.excise("A", Clinician(f"{IMPORT}archive"))
    assert choices(store).clinicians == ["Anna"]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(-75, 0))
def test_two_periods_that_meet_add_up_to_the_whole(small, cut):
    scopes = Scope(last=day(cut)), Scope(first=day(cut + 1)), Scope()
    before, after, whole = (f.own | f.audit for f in (figures(small.store, s) for s in scopes))
    for name in whole.keys() - {"photographed"}:  # a lesion may be photographed in both
        for key, group in whole[name].groups.items():
            parts = before[name].groups[key].lesions + after[name].groups[key].lesions
            assert sorted(parts) == sorted(group.lesions)


def test_the_command_gives_the_same_and_audits_a_list_of_patients(small):
    def run(*arguments):
        return CliRunner().invoke(main, ["--data", str(small.store.folder), "figures", *arguments])

    printed = json.loads(run("--json", "--to", "31/01/2026", "--clinician", "Anna").stdout)
    told = small.told(last="2026-01-31", clinician="Anna")
    assert {name: (f["value"], f["out_of"]) for name, f in printed["figures"].items()} == {
        name: figure[:2] for name, figure in told.items()
    }
    assert "Number needed to excise: 2.5 (Lesions: 5. Melanomas: 2)" in run().stdout
    assert run("--list", "audit_cancers.benign_majority").stdout == "A, lesion 1: melanoma\n"
    assert (trail(small.store)[0].action, trail(small.store)[0].patient) == ("listed", "A")
    unknown = run("--clinician", "Ana")
    assert (unknown.exit_code, "Anna, Bruno" in unknown.stderr) == (1, True)
    for wrong in ("--from", "soon"), ("--from", today(), "--to", day(-1)), ("--list", "x"):
        assert run(*wrong).exit_code == 2


def test_an_empty_clinic_has_no_shares_and_loads_no_heavy_library(store):
    command = [sys.executable, "-X", "importtime", "-m", "lesionary", "--data", store.folder]
    done = subprocess.run(
        [*command, "figures", "--json"], capture_output=True, text=True, check=True
    )
    assert {each["value"] for each in json.loads(done.stdout)["figures"].values()} == {0, None}
    assert not any(name in done.stderr for name in ("numba", "cv2", "flask", "onnxruntime"))
