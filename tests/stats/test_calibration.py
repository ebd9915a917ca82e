import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.nonparametric.smoothers_lowess import lowess

from fibe.stats.bootstrap import Bootstrap
from fibe.stats.calibration import calibration_curve, continuous_calibration, risk_calibration
from tests.stats.cohorts import TEN_EVENTS, TEN_RISKS, resampled_interval, risks


def calibrate(y, p):
    return risk_calibration(y, p, Bootstrap(len(y), n_resamples=200))


def oracle_curve(y, p):
    return lowess(y, p, frac=0.75, it=0, return_sorted=False).clip(0, 1)


def oracle(y, p):
    y, ones = y.astype(float), np.ones((len(y), 1))
    return (
        GLM(y, ones, Binomial(), offset=logit(p)).fit().params[0],
        GLM(y, np.c_[ones, logit(p)], Binomial()).fit().params[1],
        y.sum() / p.sum(),
        np.mean((y - p) ** 2),
        np.abs(oracle_curve(y, p) - p).mean(),
    )


def test_measures_match_worked_example():
    actual = [measure.estimate for measure in calibrate(TEN_EVENTS, TEN_RISKS)]
    assert actual == pytest.approx([0.264785, 1.117589, 1.098901, 0.16525, 0.073870], abs=1e-6)


def test_curve_matches_worked_example():
    predicted, observed, _ = calibration_curve(TEN_EVENTS, TEN_RISKS)
    actual = np.interp([0.05, 0.5, 0.9], predicted, observed)
    assert actual == pytest.approx([0.153940, 0.387175, 1], abs=1e-6)


@pytest.mark.parametrize(("n_rows", "tolerance"), [(101, 1e-9), (2000, 1e-3)])
def test_curve_matches_statsmodels(n_rows, tolerance):
    y, p = risks(n_rows)
    actual = np.interp(p, *calibration_curve(y, p)[:2])
    np.testing.assert_allclose(actual, oracle_curve(y, p), atol=tolerance)


def test_band_surrounds_the_same_curve_and_narrows_with_more_rows():
    widths = []
    for n_rows in (200, 3200):
        y, p = risks(n_rows)
        _, observed, (low, high) = calibration_curve(y, p, Bootstrap(n_rows, n_resamples=400))
        np.testing.assert_allclose(observed, calibration_curve(y, p)[1], atol=1e-9)
        assert ((low <= observed) & (observed <= high)).all()
        widths.append(np.median(high - low))
    assert widths[0] / widths[1] == pytest.approx(4, rel=0.3)


@pytest.mark.parametrize(("n_rows", "visits"), [(120, 3), (400, 1)])
def test_intervals_match_refitting_each_resample_with_statsmodels(n_rows, visits):
    y, p = risks(n_rows)
    bootstrap = Bootstrap(n_rows, np.arange(n_rows) // visits, n_resamples=80)
    expected = np.vstack([oracle(y, p), resampled_interval(bootstrap, oracle, y, p)]).T

    actual = np.array([measure[:3] for measure in risk_calibration(y, p, bootstrap)])

    np.testing.assert_allclose(actual[:4, 0], expected[:4, 0], atol=1e-7)
    np.testing.assert_allclose(actual[:4], expected[:4], atol=1e-3)
    np.testing.assert_allclose(actual[4], expected[4], rtol=0.1)


def test_large_cohort_recovers_the_planted_slope_with_the_wald_width():
    y, p = risks(30_000, slope=0.6)
    fit = GLM(y.astype(float), np.c_[np.ones(len(y)), logit(p)], Binomial()).fit()
    slope = risk_calibration(y, p, Bootstrap(len(y), n_resamples=1000)).slope
    assert slope.low < 0.6 < slope.high
    assert slope[1:3] == pytest.approx(fit.conf_int()[1], abs=0.3 * fit.bse[1])


def test_risks_of_exactly_zero_and_one_are_clipped():
    y, p = np.array([0] * 8 + [1] * 2 + [0] * 3 + [1] * 7), np.repeat([0.0, 1.0], 10)
    expected = (logit(0.7) - logit(0.2)) / (2 * logit(1 - 1e-6))
    assert calibrate(y, p).slope.estimate == pytest.approx(expected)


@pytest.mark.parametrize(
    ("y", "p", "words"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.6, 0.7], "separate"),
        ([1, 1, 0, 0], [0.1, 0.2, 0.2, 0.7], "separate"),
        ([0, 0, 0, 0], [0.1, 0.2, 0.6, 0.7], "one outcome"),
        ([0, 1, 0, 1], [0.3, 0.1 + 0.2, 0.3, 0.3], "are equal"),
    ],
)
def test_undefined_slope_says_why(y, p, words):
    slope = calibrate(y, p).slope
    assert np.isnan(slope[:3]).all()
    assert words in slope.reason


def test_nearly_separated_slope_has_no_upper_limit():
    y = np.r_[np.zeros(19), 1, 0, np.ones(19)]
    slope = calibrate(y, np.linspace(0.1, 0.9, 40)).slope
    assert slope.estimate > 1
    assert np.isnan(slope.high)
    assert "separate" in slope.reason


def test_curve_of_a_constant_risk_is_the_prevalence():
    predicted, observed, _ = calibration_curve([0, 0, 0, 1], [0.4] * 4)
    assert (predicted.tolist(), observed.tolist()) == ([0.4], [0.25])


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), min_size=1, max_size=25))
def test_any_risks_give_a_solved_intercept_and_numbers_or_reasons(rows):
    y, p = map(np.array, zip(*rows, strict=True))
    actual = calibrate(y, p)
    for measure in actual:
        assert (measure.reason is None) == np.isfinite(measure[:3]).all()
    if y.any() and not y.all():
        shifted = expit(actual.intercept.estimate + logit(p.clip(1e-6, 1 - 1e-6)))
        assert shifted.sum() == pytest.approx(y.sum(), abs=1e-6)


def test_continuous_calibration_matches_least_squares_on_each_resample():
    rng = np.random.default_rng(0)
    predicted = rng.normal(1e6, 1, 60)
    observed = 0.7 * predicted + rng.normal(size=60)
    bootstrap = Bootstrap(60, n_resamples=200)

    def measures(y, x):
        return np.mean(y - x), np.polyfit(x - x.mean(), y, 1)[0]

    limits = resampled_interval(bootstrap, measures, observed, predicted)
    actual = [measure[:3] for measure in continuous_calibration(observed, predicted, bootstrap)]
    np.testing.assert_allclose(actual, np.vstack([measures(observed, predicted), limits]).T)


def test_constant_predictions_have_no_slope():
    actual = continuous_calibration([1, 2, 3], [0.3, 0.1 + 0.2, 0.3], Bootstrap(3))
    assert actual.slope.reason == "all predictions are equal"
    assert actual.mean_error.estimate == pytest.approx(1.7)
