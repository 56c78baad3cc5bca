"""The quiz: which case a learner is asked about, and what their answer is shown beside."""

import random
from dataclasses import dataclass

import numpy as np

from clinic.atlas.browse import case_of
from clinic.atlas.weights import current
from clinic.bedside.answering import people_of
from clinic.bedside.station import Station
from clinic.common.audit import Clinician
from clinic.neighbours.search import TEN
from clinic.records.captures import NOWHERE
from clinic.teaching import notes, progress
from pipeline.arrays import Array
from pipeline.errors import NotFoundError, RecordError
from store.atlas.atlas import Atlas
from store.clock import now
from store.db import change_log
from store.db.cases import Case
from store.db.database import Store
from store.db.queries import teaching
from store.db.queries.cases import find_case
from store.db.records import ACTIONS, QuizAnswer
from store.formats.vocabulary import VERDICTS
from store.ids import name_key, random_id
from store.sites import NOT_COVERED

_DRAWN = 5  # cases that are searched, to choose one question from
_SAMPLED = 400  # rows that those are drawn from
_EASY = 0.1  # the weight of a case whose ten all agree with it; one with none that does has 1.1
_REPEAT_EVERY = 3  # questions
_REPEAT_AFTER = 4  # other questions must come between a miss and its return
_SHOWN = 3  # look-alikes of each diagnosis


@dataclass(frozen=True)
class Question:
    """The case that a learner is asked about."""

    case: Case | None  # None if there is none to ask about
    is_preparing: bool = False  # the atlas is


@dataclass(frozen=True)
class Lesson:
    """An answer, beside the truth and the cases that look most like it."""

    answer: QuizAnswer
    case: Case
    note: str | None
    of_truth: list[Case]
    # Those of the diagnosis that was chosen or, if that was right, of any other.
    of_others: list[Case]


def ask(station: Station, clinician: Clinician) -> Question:
    """Return the next question. The open patient is closed, so that no code stays on the screen."""
    close_patient(station)
    with station.worker.atlas_at_rest() as atlas:
        if atlas is None:
            return Question(None, is_preparing=True)
        return Question(next_case(station.store, atlas, clinician))


def close_patient(station: Station) -> None:
    if station.screen.target.patient:
        station.aim(NOWHERE)


def next_case(store: Store, atlas: Atlas, clinician: Clinician) -> Case | None:
    """Choose a case, which stays the same until the learner answers or the atlas changes.

    Every third question returns to the oldest miss. The others are new cases, malignant as often
    as benign, and the more likely the more of their ten nearest have another diagnosis. Those whose
    age and site are known come first.
    """
    learner = name_key(clinician.name)
    answers = teaching.answers_of(store, learner)
    if len(answers) % _REPEAT_EVERY == 0 and (repeated := _oldest_miss(store, answers)):
        return repeated
    chance = random.Random(f"{learner} {len(answers)}")
    rows = atlas.one_of_each_lesion(atlas.in_order(atlas.candidates()))
    sampled = (int(rows[n]) for n in chance.sample(range(len(rows)), min(_SAMPLED, len(rows))))
    cases = {row: case for row in sampled if _is_fair(case := atlas.cases[row])}
    seen = {each.capture for each in answers}
    new = [row for row in cases if cases[row].capture not in seen]
    just_seen = {each.capture for each in answers[-1:]}
    pool = new or [row for row in cases if cases[row].capture not in just_seen] or list(cases)
    if not pool:
        return None
    wanted = chance.choice(["benign", "malignant"])
    pool = [row for row in pool if cases[row].malignancy == wanted] or pool
    drawn = ([row for row in pool if cases[row].age and cases[row].site] or pool)[:_DRAWN]
    weights = [_EASY + disagreement(store, atlas, row) for row in drawn]
    return cases[chance.choices(drawn, weights)[0]]


def _is_fair(case: Case) -> bool:
    """Tell whether a case has a right answer. What to do with an uncertain one is a judgement."""
    return case.malignancy != "uncertain" and case.site not in NOT_COVERED


def _oldest_miss(store: Store, answers: list[QuizAnswer]) -> Case | None:
    recent = {each.id for each in answers[-_REPEAT_AFTER:]}
    due = (each.capture for each in progress.missed(answers) if each.id not in recent)
    found = (find_case(store, capture) for capture in due)
    return next((case for case in found if case and _is_fair(case)), None)


def _others(store: Store, atlas: Atlas, case: Case) -> Array:
    """Return the rows of every case of the skin that is not this patient's."""
    rows = atlas.candidates(people=[case.person, *people_of(store, case.patient)])
    return np.arange(len(atlas.live)) if rows is None else rows


def disagreement(store: Store, atlas: Atlas, row: int) -> float:
    """Return the share of a case's ten nearest that have another diagnosis."""
    case, weights = atlas.cases[row], current(store, atlas.model)
    ten = atlas.nearest(atlas.index.signature(row), weights, _others(store, atlas, case), top=TEN)
    return sum(atlas.diagnoses[each.row] != case.diagnosis for each in ten) / max(len(ten), 1)


def answer(store: Store, capture: str, chosen: str, action: str, clinician: Clinician) -> str:
    """Record an answer, and return its id."""
    if chosen not in {diagnosis for diagnosis, _ in VERDICTS} or action not in ACTIONS:
        raise RecordError("choose a diagnosis, and what you would do")
    with store.transaction():
        case, learner = case_of(store, capture), name_key(clinician.name)
        record = QuizAnswer(
            random_id(), capture, learner, now(), chosen, action, case.diagnosis, case.malignancy
        )
        change_log.write(store, record, clinician.name)
    return record.id


def lesson(station: Station, answer: str, clinician: Clinician) -> Lesson:
    """Return what one of this learner's own answers teaches."""
    close_patient(station)
    store, given = station.store, station.store.need(QuizAnswer, answer)
    if given.learner != name_key(clinician.name):
        raise NotFoundError
    case, signature = case_of(store, given.capture), station.pictures.signature(given.capture)
    alike: list[list[Case]] = [[], []]
    with station.worker.atlas_at_rest() as atlas:
        if atlas is not None:
            rows, weights = _others(store, atlas, case), current(store, atlas.model)
            is_true = atlas.diagnoses[rows] == case.diagnosis
            is_chosen = atlas.diagnoses[rows] == given.chosen
            groups = is_true, ~is_true if given.chosen == case.diagnosis else is_chosen
            found = (atlas.nearest(signature, weights, rows[each], top=_SHOWN) for each in groups)
            alike = [[atlas.cases[match.row] for match in matches] for matches in found]
    return Lesson(given, case, notes.note_of(store, case), *alike)
