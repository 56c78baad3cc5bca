import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from pipeline.rank import intervals, scores


def ranking(*ranks):
    return np.isin(np.arange(1, 101), ranks)


def test_a_worked_example_has_the_thesiss_measures():
    hits = ranking(2, 4, 30, 100)
    score = scores.score(hits, hits, True)
    expected = {
        "precision_at_5": 0.4,
        "precision_at_50": 0.06,
        "recall_at_10": 0.5,
        "recall_at_50": 0.75,
        "retrieval_efficiency": 0.5,
        "error_rate": 0.8,
        "rank": 2,
        "normalised_average_rank": (136 - 10) / 400,
        "sensitivity": 1,
        "missed_share": 0,
    }
    assert {name: score.measures[name] for name in expected} == pytest.approx(expected)
    assert (score.points, scores.chance_points(4, 100)) == (9 + 7, 2.2)
    assert score.precisions[[9, 19, 29, 39]] == pytest.approx([1 / 2, 2 / 4, 3 / 30, 4 / 100])


@given(st.lists(st.tuples(st.integers(-1, 56), st.booleans()), max_size=40))
def test_the_auc_is_scikit_learns(rows):
    votes, melanoma = map(np.array, zip(*rows, (3, True), (3, False), strict=True))
    expected = pytest.approx(roc_auc_score(melanoma, votes))
    assert scores.auc(votes, melanoma) == expected
    assert intervals.auc(votes, melanoma, np.arange(len(votes))).value == expected


def test_a_refusal_is_a_miss_and_is_not_dropped():
    perfect = [
        scores.score(ranking(1), ranking(1), True),
        scores.score(~ranking(99), ranking(99), False),
    ]
    summary = scores.summarise([*perfect, scores.refusal(True, 100)], ["a", "b", "c"])
    for name in "missed_share", "sensitivity", "melanoma_auc":
        assert summary[name].value == 0.5


def test_more_photographs_of_the_same_lesions_do_not_narrow_an_interval():
    each = [scores.score(hits, hits, True) for hits in [ranking(1), ranking(50)] * 15]
    lesions = [str(n) for n in range(30)]
    once = scores.summarise(each, lesions)["missed_share"]
    assert once.high - once.low == pytest.approx(2 * 1.96 * 0.5 / 30**0.5, rel=0.15)
    again = scores.summarise(each * 9, lesions * 9)["missed_share"]
    assert (again.low, again.high) == pytest.approx((once.low, once.high))


def test_majorities_and_the_cancer_vote_count_every_cancer_and_every_refusal():
    def asked(diagnosis, *cancers):
        is_melanoma = diagnosis == "melanoma"
        return scores.with_cancers(
            scores.score(ranking(1), ranking(99), is_melanoma),
            ranking(*cancers)[:10] if cancers else None,
            is_cancer=diagnosis != "nevus",
            is_nevus=diagnosis == "nevus",
        )

    each = [
        asked("melanoma", 1, 2, 3, 4),  # 34 points, and a benign majority
        asked("melanoma", 1, 2, 3, 4, 5),  # 40; five of ten is no majority
        asked("melanoma"),  # refused
        asked("basal cell carcinoma", 10),  # 1
        asked("nevus", 6, 7, 8, 9, 10),  # 15
        asked("nevus", 1, 5, 6, 7, 8, 9, 10),  # 31, and a malignant majority
    ]
    summary = scores.summarise(each, list("abcdef"))
    assert summary["benign_majority_share"].value == pytest.approx(2 / 3)
    assert summary["malignant_majority_share"].value == 0.5
    assert summary["cancer_auc"].value == 0.5
