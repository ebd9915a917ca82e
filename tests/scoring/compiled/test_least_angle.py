import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.stats import chi2
from sklearn.linear_model import lars_path

from fibe.scoring.compiled.least_angle import least_angle_order

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 10_000)


def standard(lines):
    return (lines - lines.mean(axis=1, keepdims=True)) / lines.std(axis=1, keepdims=True)


def problem(seed, n_lines=30, n_rows=40, n_outcomes=1, shared=0.5):
    rng = np.random.default_rng(seed)
    lines = standard(rng.normal(size=(n_lines, n_rows)) + shared * rng.normal(size=n_rows))
    signal = rng.normal(size=(n_outcomes, 4)) @ lines[:4]
    return lines, standard(signal + rng.normal(size=signal.shape))


def first(count, lines, outcomes):
    return least_angle_order(lines, outcomes, np.zeros(count)).tolist()


def order_by_definition(lines, outcomes, count):
    """Move towards least squares until another line is as strong as those that are in."""

    def strengths(residuals):
        return np.linalg.norm(residuals @ lines.T, axis=0)

    def lead(share, residuals, fit):
        now = strengths(residuals - share * fit)
        return np.delete(now, order).max() - now[order[0]]

    order, residuals = [strengths(outcomes).argmax()], outcomes
    while len(order) < count:
        fit = residuals @ np.linalg.pinv(lines[order]) @ lines[order]
        residuals = residuals - brentq(lead, 0, 1, args=(residuals, fit)) * fit
        order.append(next(j for j in np.argsort(-strengths(residuals)) if j not in order))
    return order


@quick
@given(seeds, st.sampled_from([10, 300]))
def test_the_order_is_scikit_learns_until_a_coefficient_changes_sign(seed, n_lines):
    lines, outcomes = problem(seed, n_lines)
    _, expected, path = lars_path(lines.T, outcomes[0], method="lar", max_iter=10)
    flips = (path[:, 1:] * path[:, :-1] < 0).any(axis=0)
    count = np.argmax([*flips, True])
    assert first(10, lines, outcomes)[:count] == expected[:count]


@quick
@given(seeds, st.integers(1, 4), st.sampled_from([0, 1, 30]))
def test_the_order_follows_the_definition_for_any_number_of_outcomes(seed, n_outcomes, shared):
    lines, outcomes = problem(seed, n_outcomes=n_outcomes, shared=shared)
    expected = order_by_definition(lines, outcomes, 12)
    assert first(12, lines, outcomes) == expected


@quick
@given(seeds)
def test_constant_lines_and_later_copies_never_enter(seed):
    lines, outcomes = problem(seed, n_lines=8)
    padded = np.vstack([lines, np.zeros((1, 40)), standard(-7.3 * lines)])
    assert sorted(first(17, padded, outcomes)) == list(range(8))


def test_no_more_enter_than_the_rows_can_tell_apart():
    assert len(first(100, *problem(0, n_lines=100, n_rows=12))) <= 11


def test_nothing_enters_after_an_exact_fit_or_for_a_constant_outcome():
    lines, _ = problem(0)
    assert first(10, lines, 2 * lines[[7]]) == [7]
    assert not first(10, lines, np.zeros((1, 40)))


@pytest.mark.parametrize("share", [0.05, 0.5])
def test_a_hurdle_lets_noise_in_as_often_as_its_distribution_says(share):
    lines = standard(np.random.default_rng(0).normal(size=(2001, 200)))
    hurdles = chi2.isf([share], 1)
    entered = [len(least_angle_order(line[None], lines[:1], hurdles)) for line in lines[1:]]
    assert np.mean(entered) == pytest.approx(share, rel=0.25)


def test_the_path_ends_at_the_first_hurdle_that_is_missed():
    assert len(least_angle_order(*problem(0), np.array([0, 0, 0, 0, 0, 0, np.inf, 0]))) == 6
