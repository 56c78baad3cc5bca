"""How a learner does in the quiz. A case that comes back is practice, and is not scored again."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from clinic.common.audit import Clinician
from store.db.database import Store
from store.db.queries import teaching
from store.db.records import EXCISE, QuizAnswer
from store.ids import name_key

WEEKS = 12  # that are shown


@dataclass(frozen=True)
class Share:
    """So many right, out of so many."""

    right: int
    out_of: int

    @property
    def value(self) -> float | None:
        return self.right / self.out_of if self.out_of else None


@dataclass(frozen=True)
class Score:
    """How some answers went."""

    sensitivity: Share  # the malignant cases that the learner would excise
    specificity: Share  # the benign cases that the learner would not
    diagnoses: Share  # the cases that the learner named rightly


@dataclass(frozen=True)
class Progress:
    """One learner's scores."""

    learner: str  # their name
    overall: Score
    weeks: dict[date, Score]  # the latest that have answers, by their Mondays, earliest first
    to_repeat: int  # cases whose last answer was a miss
    learners: list[str]  # whose progress this clinician may see


def is_miss(answer: QuizAnswer) -> bool:
    """Tell whether the diagnosis was wrong, or a cancer would have been left."""
    is_left = answer.malignancy == "malignant" and answer.action != EXCISE
    return answer.chosen != answer.diagnosis or is_left


def missed(answers: list[QuizAnswer]) -> list[QuizAnswer]:
    """Return each case's last answer if that was a miss, earliest first."""
    last = {each.capture: each for each in answers}
    return [each for each in answers if last[each.capture] is each and is_miss(each)]


def score(answers: list[QuizAnswer]) -> Score:
    def share(outcomes: list[bool]) -> Share:
        return Share(sum(outcomes), len(outcomes))

    return Score(
        share([each.action == EXCISE for each in answers if each.malignancy == "malignant"]),
        share([each.action != EXCISE for each in answers if each.malignancy == "benign"]),
        share([each.chosen == each.diagnosis for each in answers]),
    )


def progress(store: Store, clinician: Clinician, learner: str = "") -> Progress:
    """Return the clinician's own progress. An administrator may name another `learner`."""
    own = name_key(clinician.name)
    names = (teaching.learners(store) if clinician.admin else {}) | {own: clinician.name}
    key = name_key(learner) if name_key(learner) in names else own
    answers = teaching.answers_of(store, key)
    firsts = list({each.capture: each for each in reversed(answers)}.values())
    weeks = defaultdict(list)
    for each in firsts:
        day = datetime.fromisoformat(each.time).astimezone().date()
        weeks[day - timedelta(day.weekday())].append(each)
    return Progress(
        names[key],
        score(firsts),
        {monday: score(weeks[monday]) for monday in sorted(weeks)[-WEEKS:]},
        len(missed(answers)),
        list(names.values()),
    )
