from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from fibe.metrics import METRICS, Truth, by_output, find_metric

STARTS = np.array([0, 25, 60])


def roc_distance(y, labels):
    return (1 - sk.recall_score(y, labels)) ** 2 + (
        1 - sk.recall_score(y, labels, pos_label=0)
    ) ** 2


REGRESSION = {
    "MAE": sk.mean_absolute_error,
    "MAPE": lambda y, values: 100 * sk.mean_absolute_percentage_error(y, values),
    "RMSE": sk.root_mean_squared_error,
    "R2": sk.r2_score,
}
EITHER = {
    "Accuracy": sk.accuracy_score,
    "BalancedAccuracy": sk.balanced_accuracy_score,
    "MCC": sk.matthews_corrcoef,
    "Brier": sk.brier_score_loss,
    "LogLoss": sk.log_loss,
}
TWO = EITHER | {"F1-score": sk.f1_score, "binaryROC": roc_distance, "AUC": sk.roc_auc_score}
THREE = EITHER | {
    "F1-score": partial(sk.f1_score, average="macro"),
    "AUC": partial(sk.roc_auc_score, multi_class="ovr"),
}


def by_fold(oracle, y, predictions):
    return [oracle(y[a:b], predictions[a:b]) for a, b in zip(STARTS, STARTS[1:], strict=False)]


@pytest.mark.parametrize("name", REGRESSION)
@given(seed=st.integers(0, 1000))
def test_regression_metrics_match_scikit_learn(name, seed):
    y, *batch = np.random.default_rng(seed).normal(50, 10, size=(3, 60))
    scores = METRICS[name].by_fold(Truth(y, STARTS, 0), np.array(batch))
    np.testing.assert_allclose(scores, [by_fold(REGRESSION[name], y, each) for each in batch])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_classes", "name"), [(2, n) for n in TWO] + [(3, n) for n in THREE])
def test_class_metrics_match_scikit_learn(n_classes, name, seed):
    rng, metric = np.random.default_rng(seed), METRICS[name]
    y, counts = rng.integers(n_classes, size=60), rng.integers(1, 5, size=(n_classes, 60))
    chances = counts / counts.sum(axis=0)  # with many ties
    ours = chances.argmax(axis=0) if metric.reads == "label" else by_output(chances)
    expected = by_fold((TWO if n_classes == 2 else THREE)[name], y, np.squeeze(ours.T))
    np.testing.assert_allclose(
        metric.by_fold(Truth(y, STARTS, n_classes), ours), expected, atol=1e-12
    )


def test_a_perfect_fit_has_no_percentage_error():
    y = np.array([1.0, 2, 4, 8])
    assert METRICS["MAPE"].of(y, y, 0) == 0


def test_roc_distance_is_minimised():
    metric, y = METRICS["binaryROC"], np.array([0, 0, 1, 1])
    assert metric.as_loss(metric.of(y, y, 2)) < metric.as_loss(metric.of(y, 1 - y, 2))


def test_undefined_scores_are_nan_and_never_zero():
    assert np.isnan(METRICS["AUC"].of(np.ones(4, int), np.array([[0.1, 0.2, 0.3, 0.4]]), 2))
    assert np.isnan(METRICS["R2"].of(np.full(3, 0.1), np.array([0.0, 1, 2]), 0))


def test_names_ignore_case_and_a_slip_gets_a_hint():
    assert find_metric("f1-SCORE") is METRICS["F1-score"]
    with pytest.raises(ValueError, match="Did you mean 'Accuracy'"):
        find_metric("acuracy")
