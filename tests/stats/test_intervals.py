import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from fibe.stats.intervals import Z_95, bates, conservative_z, corrected_t, paired_difference, wilson

A = np.array([0.70, 0.80, 0.75, 0.65, 0.85, 0.75, 0.70, 0.80, 0.70, 0.80])
B = np.array([0.65, 0.80, 0.70, 0.65, 0.75, 0.70, 0.70, 0.70, 0.70, 0.75])


@pytest.mark.parametrize(
    ("n_folds", "expected"), [(10, (0.685183, 0.814817)), (5, (0.666542, 0.833458))]
)
def test_corrected_t_matches_worked_examples(n_folds, expected):
    assert corrected_t(A, 1 / (n_folds - 1)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("scores", [[], [0.7], [0.7, np.nan, 0.8]])
def test_corrected_t_needs_two_scores_and_no_gap(scores):
    assert np.isnan(corrected_t(scores, 0.25)).all()


def test_paired_difference_matches_worked_example():
    expected = (0.04, -0.000994, 0.080994, 2.207302, 0.054685)
    assert paired_difference(A - B, 1 / 9) == pytest.approx(expected, abs=1e-6)


def test_paired_difference_without_correction_is_the_paired_t_test():
    oracle = stats.ttest_rel(B, A)
    actual = paired_difference(B - A, 0)
    assert actual[1:] == pytest.approx((*oracle.confidence_interval(), *oracle))


def test_identical_procedures_do_not_differ():
    assert paired_difference([0, 0.1 + 0.2 - 0.3, 0], 0.5) == (0, 0, 0, 0, 1)


@pytest.mark.parametrize("differences", [[0.1], (A + 0.1) - A])
def test_a_difference_without_spread_cannot_be_tested(differences):
    mean, *rest = paired_difference(differences, 0.25)
    assert mean == pytest.approx(0.1)
    assert np.isnan(rest).all()


@pytest.mark.parametrize(
    ("successes", "n", "expected"), [(0, 10, (0, 0.277533)), (20, 20, (0.838875, 1))]
)
def test_wilson_at_the_ends(successes, n, expected):
    assert wilson(successes, n) == pytest.approx(expected, abs=1e-6)


def test_wilson_of_nothing_is_undefined():
    assert np.isnan(wilson(0, 0)).all()


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.floats(0, 1), st.integers(1, 10**6))
def test_wilson_matches_statsmodels_for_fractional_counts(share, n):
    expected = proportion_confint(share * n, n, method="wilson")
    assert wilson(share * n, n) == pytest.approx(expected, abs=1e-12)


def test_conservative_z_matches_worked_example():
    halves = [(0.70, 0.76), (0.74, 0.69), (0.68, 0.78)]
    assert conservative_z(0.75, halves) == pytest.approx((0.648472, 0.851528), abs=1e-6)


def losses_of_predicting_the_mean(folds):
    def held_out(tested, left_out):
        training = [fold for k, fold in enumerate(folds) if k not in (tested, left_out)]
        return np.abs(np.array(folds[tested]) - np.concatenate(training).mean())

    every = range(len(folds))
    inner = [np.concatenate([held_out(j, k) for j in every if j != k]) for k in every]
    return inner, [held_out(k, k) for k in every]


@pytest.mark.parametrize(
    ("folds", "estimate", "error"),
    [
        ([(1, 2), (3, 8), (4, 6)], 2.416667, 1.047484),
        ([(1, 3), (2, 6), (4, 9)], 2.888889, 0.945484),
        ([(1, 2), (4, 7), (11, 16)], 6.222222, 2.721965),
    ],
    ids=["unclamped", "lower clamp", "upper clamp"],
)
def test_bates_matches_worked_examples(folds, estimate, error):
    actual = bates(*losses_of_predicting_the_mean(folds), n_folds=3)
    assert actual.estimate == pytest.approx(estimate, abs=1e-6)
    assert (actual.high - actual.estimate) / Z_95 == pytest.approx(error, abs=1e-6)
    assert (actual.estimate - actual.low) / Z_95 == pytest.approx(error, abs=1e-6)


def test_bates_has_no_interval_with_a_fold_of_one():
    actual = bates(*losses_of_predicting_the_mean([(1,), (3, 8), (4, 6)]), n_folds=3)
    assert np.isnan([actual.low, actual.high]).all()
    assert "fewer than two" in actual.reason
