"""Folds that agree exactly must not give an interval of no width."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneGroupOut

from fibe.method.final_model import Predictions
from fibe.metrics import METRICS
from fibe.stats.intervals import Estimate
from fibe.study.interval_guards import guards, units_of
from tests.cohorts import planted
from tests.study.quick import study

N, N_EVENTS = 400, 20
Y = (np.arange(N) < N_EVENTS).astype(int)


def guard_for_a_constant_risk(name, units=None):
    labels, risks = np.zeros(N, dtype=int), np.full((1, N), N_EVENTS / N)
    predictions, metric = Predictions(labels, risks, labels[None], risks[None]), METRICS[name]
    value = metric.of(Y, predictions.read(metric.reads), 2)
    score = Estimate(value, value, value)
    return guards(metric, score, Y, np.arange(N) if units is None else units, predictions)[-1]


def test_the_brier_guard_spans_the_scores_at_plausible_prevalences():
    risk, guard = N_EVENTS / N, guard_for_a_constant_risk("Brier")
    for prevalence in stats.binomtest(N_EVENTS, N).proportion_ci():
        assert guard.low < prevalence * (1 - risk) ** 2 + (1 - prevalence) * risk**2 < guard.high


def test_folds_that_agree_by_luck_leave_the_patients_own_sampling_error():
    risks = np.random.default_rng(0).uniform(0.05, 0.95, N)
    y, labels = np.arange(N) % 2, (risks > 0.5).astype(int)
    losses = -stats.bernoulli.logpmf(y, risks)
    predictions = Predictions(labels, risks[None], labels[None], risks[None, None])
    score = Estimate(*[losses.mean()] * 3)
    (guard,) = guards(METRICS["LogLoss"], score, y, np.arange(N), predictions)
    expected = stats.norm.interval(0.95, losses.mean(), stats.sem(losses))
    assert guard == pytest.approx(expected, abs=1e-3)


def test_no_event_caught_of_twenty_leaves_room_for_some():
    most_sensitive = stats.beta(0.5, N_EVENTS + 0.5).ppf(0.975)
    guard = guard_for_a_constant_risk("BalancedAccuracy")
    assert guard.high == pytest.approx((1 + most_sensitive) / 2, abs=0.01)


@pytest.mark.parametrize("name", ["Brier", "LogLoss", "F1-score"])
def test_repeated_visits_widen_a_guard(name):
    visits, patients = (
        guard_for_a_constant_risk(name, units) for units in (None, np.arange(N) // 4)
    )
    assert np.ptp(patients) > 1.8 * np.ptp(visits)


def test_the_r2_guard_is_centred_on_the_pooled_value():
    y = np.random.default_rng(0).normal(size=30)
    values = y / 2
    predictions = Predictions(values, values[None], values[None], values[None, None])
    (guard,) = guards(METRICS["R2"], Estimate(0.6, 0.5, 0.7), y, np.arange(30), predictions)
    assert guard == pytest.approx(r2_score(y, values) + np.array([-0.1, 0.1]))


@pytest.mark.parametrize("n_sites", [3, 8])
@pytest.mark.parametrize("metric", ["AUC", "Accuracy", "MCC", "Brier"])
def test_a_few_sites_do_not_count_as_a_few_patients(metric, n_sites):
    options = {"groups": np.arange(480) % n_sites, "validation_cv": LeaveOneGroupOut()}
    result = study(*planted(2, 480, 3), metric=metric, model_name="logistic", **options)
    low, high = result.interval
    assert not low <= result.findings.performance.uninformed_scores.mean() <= high
    assert "No better than chance" not in result._repr_html_()


@pytest.mark.parametrize(
    ("n_groups", "outcome_varies", "n_units"), [(8, True, N), (8, False, 8), (40, True, 40)]
)
def test_groups_are_patients_if_they_are_many_or_have_one_outcome(
    n_groups, outcome_varies, n_units
):
    groups = np.arange(N) // (N // n_groups)
    y = np.arange(N) % 2 if outcome_varies else groups % 2
    assert len(np.unique(units_of(y, groups))) == n_units
