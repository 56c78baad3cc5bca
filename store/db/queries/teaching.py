"""Queries about first impressions, teaching notes and the quiz."""

import json
from collections.abc import Sequence

from store.db.database import Store
from store.db.records import FirstImpression, QuizAnswer, TeachingNote


def first_impressions(store: Store, captures: Sequence[str]) -> list[FirstImpression]:
    """Return the first impressions of these photographs, earliest first."""
    where = "capture IN (SELECT value FROM json_each(?)) ORDER BY time"
    return store.select(FirstImpression, where, json.dumps(captures))


def teaching_note(store: Store, lesion: str) -> TeachingNote | None:
    """Return a root's teaching note or, if it has none, that of a lesion merged into it."""
    where = "id IN (SELECT id FROM lesions WHERE root = ?1) ORDER BY id != ?1, id"
    return next(iter(store.select(TeachingNote, where, lesion)), None)


def answers_of(store: Store, learner: str) -> list[QuizAnswer]:
    """Return a learner's answers, earliest first."""
    return store.select(QuizAnswer, "learner = ? ORDER BY time, id", learner)


def learners(store: Store) -> dict[str, str]:
    """Map each learner who has answered, in any room, to their name as it was last written."""
    sql = """SELECT learner, json_extract(content, '$.clinician')
        FROM (SELECT learner, change, max(time) FROM quiz_answers GROUP BY learner)
        JOIN changes ON changes.id = change ORDER BY learner"""
    return dict(store.rows(sql))
