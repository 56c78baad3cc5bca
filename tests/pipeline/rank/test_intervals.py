import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pipeline.rank import intervals


@pytest.mark.parametrize(("hits", "count"), [(0, 9), (9, 9), (1, 1), (1, 9), (4, 30), (250, 1000)])
def test_a_plain_count_has_the_clopper_pearson_interval(hits, count):
    found = intervals.mean((np.arange(count) < hits) * 1.0, np.arange(count))
    exact = stats.binomtest(hits, count).proportion_ci()
    assert (found.low, found.high) == pytest.approx((exact.low, exact.high))


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 6)), min_size=1, max_size=40))
def test_an_interval_has_width_and_holds_its_figure(rows):
    tenths, lesions = np.array(rows).T
    found = intervals.mean(tenths / 10, lesions)
    assert 0 <= found.low <= found.value <= found.high <= 1
    assert found.high - found.low > 0.1


@pytest.mark.parametrize("count", [5, 9, 60])
def test_intervals_cover_the_truth_of_skewed_shares_and_of_aucs(count):
    chance, covered = np.random.default_rng(count), []
    for _ in range(300):
        lesions = np.repeat(np.arange(count), chance.integers(1, 4, count))
        share = intervals.mean(chance.beta(0.1, 0.9, count)[lesions], lesions)
        positive = np.arange(count + 50) < count
        votes = chance.normal(2.0 * positive)
        auc = intervals.auc(votes, positive, np.arange(len(votes)))
        covered.append(
            [share.low <= 0.1 <= share.high, auc.low <= stats.norm.cdf(2**0.5) <= auc.high]
        )
    assert np.mean(covered, axis=0).min() >= 0.95


def test_with_many_lesions_an_aucs_interval_is_as_wide_as_its_true_spread():
    chance, positive = np.random.default_rng(0), np.arange(2000) < 400
    found = [
        intervals.auc(chance.normal(1.5 * positive), positive, np.arange(2000)) for _ in range(200)
    ]
    spread = 2 * 1.96 * np.std([each.value for each in found])
    assert np.mean([each.high - each.low for each in found]) == pytest.approx(spread, rel=0.15)
