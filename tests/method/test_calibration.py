import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB

from fibe.method.calibration import best_threshold
from fibe.metrics import METRICS
from tests.cohorts import planted
from tests.study.quick import study


def roc_closeness(y, labels):
    return -((1 - metrics.recall_score(y, labels, average=None)) ** 2).sum()


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("F1-score", metrics.f1_score),
        ("BalancedAccuracy", metrics.balanced_accuracy_score),
        ("MCC", metrics.matthews_corrcoef),
        ("binaryROC", roc_closeness),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_no_cut_beats_the_best_threshold(name, oracle, seed):
    rng = np.random.default_rng(seed)
    risks = rng.integers(1, 15, 50) / 20
    y = (rng.random(50) < risks).astype(int)
    best = max(oracle(y, (risks >= cut).astype(int)) for cut in np.unique(risks))
    threshold = best_threshold(METRICS[name], y, risks)
    assert oracle(y, (risks >= threshold).astype(int)) == pytest.approx(best)


def risky(n_rows, seed=0):
    """About a quarter of the rows have the event."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc"))
    return X, (rng.random(n_rows) < expit(1.5 * X["a"] - X["b"] - 1.5)).astype(int)


@pytest.mark.parametrize(
    ("model", "balance"),
    [
        *((model, False) for model in ("linearSVC", "gaussianSVC", "RandomForest", "AdaBoostDT")),
        *((model, False) for model in ("AdaBoostSVC", "logistic", "consensus", GaussianNB())),
        *((model, True) for model in ("linearSVC", "logistic")),
    ],
    ids=str,
)
def test_held_out_probabilities_are_calibrated(model, balance):
    X, y = risky(500)
    risks = study(X, y, model_name=model, balance=balance, maxIter=1).predictions["probability"]
    slope = LogisticRegression(C=np.inf).fit(logit(risks).to_frame(), y).coef_.item()
    assert 0.7 < slope < 1.4
    assert risks.mean() == pytest.approx(y.mean(), abs=0.03)


@pytest.mark.parametrize("options", [{}, {"balance": True}, {"metric": "BalancedAccuracy"}])
def test_the_event_is_predicted_from_the_threshold_up(options):
    X, y = risky(300)
    result = study(X, y, model_name="logistic", **options)
    if "metric" in options:
        assert result.threshold == pytest.approx(y.mean(), abs=0.15)
    else:
        assert result.threshold == (y.mean() if options else 0.5)
    np.testing.assert_equal(
        np.asarray(result.predict(X)), np.asarray(result.predict_proba(X))[:, 1] >= result.threshold
    )


def test_a_linear_machines_shrinkage_is_undone():
    X, y = planted(n_rows=200)
    assert np.polyfit(study(X, y).predictedScore, y, 1)[0] == pytest.approx(1, abs=0.1)


def test_the_default_model_uses_a_small_cohort_about_as_well_as_least_squares():
    ours, theirs = [], []
    for seed in range(30):
        X, y = planted(n_rows=530, n_columns=2, seed=seed, noise=1)
        result = study(X[:30], y[:30], fixed_features=["a"])
        least_squares = LinearRegression().fit(X[:30], y[:30])
        ours.append(metrics.r2_score(y[30:], result.predict(X[30:])))
        theirs.append(metrics.r2_score(y[30:], least_squares.predict(X[30:])))
    assert np.mean(ours) > np.mean(theirs) - 0.015
