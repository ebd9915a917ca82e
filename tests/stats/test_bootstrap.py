import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.stats.bootstrap import MAX_KNOTS, MAX_UNITS, Bootstrap, on_knots


def interval_of_mean(bootstrap, values):
    n, total = bootstrap.sums([np.ones_like(values), values])
    return bootstrap.estimate(total / n, "never")


@pytest.mark.parametrize(("n_patients", "visits"), [(500, 1), (500, 4), (12_000, 1), (7000, 3)])
def test_interval_of_a_mean_has_the_width_that_theory_gives(n_patients, visits):
    patients = np.sort(np.random.default_rng(0).normal(size=n_patients))
    groups = np.arange(n_patients).repeat(visits)
    bootstrap = Bootstrap(len(groups), groups)

    actual = interval_of_mean(bootstrap, patients[groups])

    assert actual.estimate == pytest.approx(patients.mean())
    width = 2 * 1.96 * patients.std() / np.sqrt(n_patients)
    assert actual.high - actual.low == pytest.approx(width, rel=0.07)
    assert ("blocks" in bootstrap.method) == (n_patients > MAX_UNITS)
    assert ("groups" in bootstrap.method) == (visits > 1)


def test_patients_are_drawn_whole():
    counts = Bootstrap(5, ["b", "a", "b", "c", "a"]).sums(np.eye(5))
    np.testing.assert_array_equal(counts[[0, 1]], counts[[2, 4]])
    assert (counts[[0, 1, 3]].sum(axis=0) == 3).all()
    assert counts.max() == 3


def test_the_seed_decides_the_resamples():
    first, again, other = (Bootstrap(9, seed=seed).sums(np.eye(9)) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    ("odd", "count", "defined"),
    [(np.nan, 2, [True, True]), (np.nan, 3, [False, False]), (np.inf, 5, [True, False])],
)
def test_too_many_undefined_resamples_leave_no_limit(odd, count, defined):
    values = np.r_[0.5, np.linspace(0, 1, 100 - count), [odd] * count]
    actual = Bootstrap(10, n_resamples=100).estimate(values, "it failed")
    assert np.isfinite([actual.low, actual.high]).tolist() == defined
    assert actual.reason == (None if all(defined) else "in too many resamples it failed")


def test_one_patient_gives_no_interval():
    actual = interval_of_mean(Bootstrap(3, ["a"] * 3), np.arange(3.0))
    assert actual.estimate == 1
    assert np.isnan([actual.low, actual.high]).all()


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.integers(1, 2000), st.integers(0, 6))
def test_knots_keep_every_row_and_its_value(n_rows, decimals):
    values = np.random.default_rng(n_rows).lognormal(size=n_rows).round(decimals)
    knots, shares = on_knots(values)
    assert len(knots) <= MAX_KNOTS
    np.testing.assert_allclose(shares.sum(axis=0), 1)
    np.testing.assert_allclose(knots @ shares, values, atol=1e-9)
