import numpy as np
import pytest
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from fibe.stats.bootstrap import Bootstrap
from fibe.stats.performance import auc, regression_errors, threshold_measures
from tests.stats.cohorts import resampled_interval, risks


def test_threshold_measures_match_worked_example():
    y, flagged = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [18, 2, 12, 68], axis=1)
    actual = threshold_measures(y, flagged, Bootstrap(100))
    assert actual.sensitivity[:3] == pytest.approx((0.9, 0.698966, 0.972134), abs=1e-6)
    assert actual.specificity[:3] == pytest.approx((0.85, 0.755868, 0.912060), abs=1e-6)
    assert actual.ppv[:3] == pytest.approx((0.6, 0.423204, 0.754094), abs=1e-6)
    assert actual.npv[:3] == pytest.approx((0.971429, 0.901677, 0.992129), abs=1e-6)


def test_grouped_threshold_measures_match_sklearn_on_each_resample():
    def measures(y, flagged):
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(y, flagged)
        return np.mean(y == flagged), recall[1], recall[0], precision[1], precision[0], f1[1]

    y, p = risks(150)
    bootstrap = Bootstrap(150, np.arange(150) // 3, n_resamples=80)
    expected = np.vstack(
        [measures(y, p > 0.4), resampled_interval(bootstrap, measures, y, p > 0.4)]
    )
    actual = [measure[:3] for measure in threshold_measures(y, p > 0.4, bootstrap)]
    np.testing.assert_allclose(actual, expected.T)


def test_perfect_predictions_keep_the_uncertainty_of_their_few_patients():
    groups = np.arange(90) // 3
    y, bootstrap = groups < 8, Bootstrap(90, groups)
    expected = (1, *proportion_confint(8, 8, method="wilson"))
    measures = threshold_measures(y, y, bootstrap)
    assert measures.sensitivity[:3] == pytest.approx(expected)
    assert auc(y, -groups, bootstrap)[:3] == pytest.approx(expected)
    assert expected[1] < measures.f1.low < 1


def test_a_measure_of_no_rows_is_undefined_not_zero():
    actual = threshold_measures([0, 1, 1], [0, 0, 0], Bootstrap(3))
    assert np.isnan(actual.ppv[:3]).all()
    assert "no row is predicted" in actual.ppv.reason
    assert auc([1, 1], [0.2, 0.4], Bootstrap(2)).reason == "only one outcome occurs"


@pytest.mark.parametrize(("n_rows", "decimals"), [(80, 1), (80, 9), (900, 9)])
def test_auc_matches_sklearn_on_each_resample(n_rows, decimals):
    y, p = risks(n_rows)
    p, bootstrap = p.round(decimals), Bootstrap(n_rows, n_resamples=80)
    actual = auc(y, p, bootstrap)
    assert actual.estimate == pytest.approx(metrics.roc_auc_score(y, p), abs=1e-12)
    expected = resampled_interval(bootstrap, metrics.roc_auc_score, y, p)
    assert actual[1:3] == pytest.approx(expected, abs=2e-4)


def test_regression_errors_match_sklearn_on_each_resample():
    def measures(y, x):
        scorers = metrics.mean_absolute_error, metrics.root_mean_squared_error, metrics.r2_score
        return [scorer(y, x) for scorer in scorers]

    predicted, noise = np.random.default_rng(0).normal(size=(2, 50))
    observed, bootstrap = predicted + noise, Bootstrap(50, n_resamples=80)
    limits = resampled_interval(bootstrap, measures, observed, predicted)
    actual = [measure[:3] for measure in regression_errors(observed, predicted, bootstrap)]
    np.testing.assert_allclose(actual, np.vstack([measures(observed, predicted), limits]).T)


def test_r2_of_a_constant_outcome_is_undefined():
    actual = regression_errors([0.1] * 3, [0, 1, 2], Bootstrap(3))
    assert actual.r2.reason == "all outcomes are equal"
