"""The quiz, a learner's progress, teaching notes, and "my impression first"."""

from collections import Counter
from datetime import date

import pytest

from clinic.atlas.browse import case_of
from clinic.atlas.signatures import load_atlas
from clinic.bedside import impressions
from clinic.bedside.case_views import answer_on_screen
from clinic.common.audit import Clinician
from clinic.records import captures, lesions, patients, timeline
from clinic.records.captures import Target
from clinic.teaching import notes, progress, quiz
from clinic.teaching.progress import Score, Share
from pipeline.errors import NotFoundError, RecordError
from store.db.records import FirstImpression, Impression
from tests.bedside import bedside, press, settled, until
from tests.records import DOCTOR, add_patient, confirm, photograph_of
from tests.samples import photograph

LEARNER = Clinician("Learner")


def answer_rightly(store, case, who=LEARNER):
    action = "excise" if case.malignancy == "malignant" else "none"
    return quiz.answer(store, case.capture, case.diagnosis, action, who)


def test_the_quiz_favours_cases_whose_neighbours_disagree_and_asks_cancers_as_often(stocked):
    atlas = load_atlas(stocked)
    cases = {atlas.cases[row]: quiz.disagreement(stocked, atlas, row) for row in range(atlas.size)}
    asked = [quiz.next_case(stocked, atlas, Clinician(f"Learner {n}")) for n in range(200)]
    kinds = Counter(case.malignancy for case in asked)
    assert (kinds["uncertain"], 75 < kinds["malignant"] < 125) == (0, True)
    benign = [hardness for case, hardness in cases.items() if case.malignancy == "benign"]
    chosen = [cases[case] for case in asked if case.malignancy == "benign"]
    assert sum(chosen) / len(chosen) > sum(benign) / len(benign) + 0.05


def test_the_quiz_prefers_cases_whose_age_and_site_it_can_show(stocked):
    patient = patients.save(stocked, None, "A1", "", "1960", DOCTOR).id
    for seed, diagnosis in enumerate(["nevus", "melanoma"], 100):
        confirm(stocked, shot := photograph_of(stocked, photograph(seed)[0], patient), diagnosis)
        lesions.place(stocked, shot.lesion, "face", ("", ""), DOCTOR)
    atlas = load_atlas(stocked)
    asked = {quiz.next_case(stocked, atlas, Clinician(f"Learner {n}")) for n in range(10)}
    assert [case.patient for case in asked] == [patient] * 2


def test_a_miss_comes_back_to_its_own_learner_until_it_is_answered_rightly(stocked, clock):
    atlas = load_atlas(stocked)
    missed = quiz.next_case(stocked, atlas, LEARNER)
    assert quiz.next_case(stocked, atlas, LEARNER) == missed  # reloading brings no other
    quiz.answer(stocked, missed.capture, "other", "none", LEARNER)
    later = {LEARNER: [], DOCTOR: []}
    for who, asked in later.items():
        for _ in range(20):
            asked.append(case := quiz.next_case(stocked, atlas, who))
            answer_rightly(stocked, case, who)
    assert [n for n, case in enumerate(later[LEARNER]) if case == missed] == [5]
    assert (len({*later[LEARNER]}), len({*later[DOCTOR]})) == (20, 20)
    assert progress.progress(stocked, LEARNER).to_repeat == 0


def test_progress_scores_each_case_once_week_by_week(stocked, clock):
    cases = list(load_atlas(stocked).cases)
    melanomas, nevi = ([c for c in cases if c.diagnosis == d] for d in ("melanoma", "nevus"))
    for case, chosen, action in [
        (melanomas[0], "nevus", "follow up"),
        (melanomas[1], "basal cell carcinoma", "excise"),
        (nevi[0], "nevus", "excise"),
    ]:
        quiz.answer(stocked, case.capture, chosen, action, LEARNER)
    clock.wait(8)
    for case in melanomas[0], nevi[1], nevi[2]:
        answer_rightly(stocked, case, Clinician("LEARNER"))  # as another room has spelt it
    found = progress.progress(stocked, LEARNER)
    assert found.overall == Score(Share(1, 2), Share(2, 3), Share(3, 5))
    assert found.weeks == {
        date(2027, 1, 4): Score(Share(1, 2), Share(0, 1), Share(1, 3)),
        date(2027, 1, 11): Score(Share(0, 0), Share(2, 2), Share(2, 2)),
    }
    assert found.to_repeat == 1
    assert progress.progress(stocked, DOCTOR, "learner").overall == found.overall
    colleague = progress.progress(stocked, Clinician("Colleague"), "learner")
    assert (colleague.learners, colleague.weeks) == (["Colleague"], {})


def test_a_lesson_shows_look_alikes_of_both_diagnoses_and_none_of_the_same_patient(stocked):
    patient = add_patient(stocked, "ROSSI-7")
    own = [photograph_of(stocked, photograph(100)[0], patient) for _ in range(2)]
    for each in own:
        confirm(stocked, each, "melanoma")
    with pytest.raises(RecordError, match="code"):
        notes.save(stocked, own[0].id, "As in rossi-7's other one", DOCTOR)
    notes.save(stocked, own[0].id, "A 7-point score would miss it", DOCTOR)
    with bedside(stocked) as (station, _):
        until(lambda: station.worker.ready)
        station.aim(Target(patient))
        wrong = quiz.answer(stocked, own[0].id, "nevus", "none", LEARNER)
        lesson = quiz.lesson(station, wrong, LEARNER)
        assert station.screen.target.patient is None
        right = quiz.lesson(station, answer_rightly(stocked, lesson.case), LEARNER)
        absent = quiz.answer(stocked, own[0].id, "other", "none", LEARNER)
        assert quiz.lesson(station, absent, LEARNER).of_others == []
        with pytest.raises(NotFoundError):
            quiz.lesson(station, wrong, DOCTOR)
    assert [(each.diagnosis, each.patient) for each in lesson.of_truth] == [("melanoma", None)] * 3
    assert [each.diagnosis for each in lesson.of_others] == ["nevus"] * 3
    assert [each.diagnosis != "melanoma" for each in right.of_others] == [True] * 3
    assert lesson.note == "A 7-point score would miss it"
    notes.save(stocked, own[0].id, " ", DOCTOR)
    assert notes.note_of(stocked, case_of(stocked, own[0].id)) is None


def test_a_note_that_was_written_during_a_merge_leaves_with_its_own_lesion(store):
    patient = add_patient(store)
    mole, cancer = (photograph_of(store, photograph(n)[0], patient) for n in (1, 2))
    confirm(store, mole, "nevus")
    confirm(store, cancer, "melanoma")
    lesions.merge(store, cancer.lesion, mole.lesion, DOCTOR)
    notes.save(store, cancer.id, "A veil", DOCTOR)
    lesions.unmerge(store, cancer.lesion, DOCTOR)
    found = [notes.note_of(store, case_of(store, each.id)) for each in (mole, cancer)]
    assert found == [None, "A veil"]


def test_an_empty_atlas_has_no_question(store):
    assert quiz.next_case(store, load_atlas(store), LEARNER) is None


def test_each_result_waits_for_a_first_impression_which_follows_its_photograph(stocked):
    patient = add_patient(stocked)
    with bedside(stocked) as (station, _):
        station.aim(Target(patient))
        assert answer_on_screen(station, press(station).capture)
        impressions.choose(stocked, True, DOCTOR)
        shot = press(station).capture
        assert answer_on_screen(station, shot) is None
        impressions.give_first(station, shot, "nevus", Clinician("Colleague"))
        assert answer_on_screen(station, shot) is None
        for word in "dermatofibroma", "melanoma":  # the second tap comes too late
            impressions.give_first(station, shot, word, DOCTOR)
        captures.assign(stocked, shot, Target(patient), DOCTOR)  # it was the next mole
        settled(station)
        assert answer_on_screen(station, shot)
        impressions.give_later(station, shot, "melanoma", DOCTOR)
        assert answer_on_screen(station, press(station).capture) is None
    chart = lesions.chart(stocked, captures.filed(stocked, shot).lesion.id)
    said = [
        (type(each.record), each.record.diagnosis)
        for each in timeline.of_chart(stocked, chart)
        if getattr(each, "clinician", None) == DOCTOR.name
    ]
    assert (chart.label, said) == (
        "2",
        [(Impression, "melanoma"), (FirstImpression, "dermatofibroma")],
    )
