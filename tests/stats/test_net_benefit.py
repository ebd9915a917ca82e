import numpy as np
import pytest

from fibe.stats.bootstrap import Bootstrap
from fibe.stats.net_benefit import decision_curve
from tests.stats.cohorts import TEN_EVENTS, TEN_RISKS, resampled_interval, risks


def test_matches_dcurves_where_risks_equal_the_threshold():
    curve = decision_curve(TEN_EVENTS, TEN_RISKS)
    chosen = np.isin(curve.thresholds, [0.2, 0.5])
    assert curve.model[chosen] == pytest.approx([0.425, 0.3])
    assert curve.treat_all[chosen] == pytest.approx([0.375, 0])
    assert curve.thresholds[[0, -1]].tolist() == [0.01, 0.99]


def test_perfect_risks_gain_the_prevalence_everywhere():
    assert decision_curve(TEN_EVENTS, TEN_EVENTS).model == pytest.approx(0.5)


def test_band_matches_counting_in_each_resample():
    def by_definition(y, p):
        t = np.arange(1, 100)[:, None] / 100
        return ((p >= t) * np.where(y, 1, -t / (1 - t))).mean(axis=1)

    y, p = risks(90)
    bootstrap = Bootstrap(90, np.arange(90) // 2, n_resamples=200)
    curve = decision_curve(y, p, bootstrap)
    np.testing.assert_allclose(curve.model, by_definition(y, p), atol=1e-12)
    expected = resampled_interval(bootstrap, by_definition, y, p)
    np.testing.assert_allclose(curve.band, expected, atol=1e-12)
