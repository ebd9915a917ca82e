"""`fibe()` against the original's results, and against a study built from scikit-learn alone."""

from collections import Counter

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from tests.cohorts import planted
from tests.study.quick import study

# What Y. Ou and M. A. Hussain's program (i3-research/fibe at e3778b9) selects in each outer fold.
ORIGINAL_LISTS = {
    "linearSVR": [
        "bmi s5 s1 bp s2 sex s4",
        "s5 bmi s1 bp sex s4",
        "s5 bmi s1 bp sex s2",
        "bmi s5 s1 bp sex s2 s4",
        "s5 bmi s3 bp sex s1",
    ],
    "gaussianSVR": [
        "s5 bmi sex s2 bp age s3 s4",
        "s5 bmi sex s1 bp",
        "s5 bmi s1 sex age s2 s4",
        "bmi s5 sex s3 bp age",
        "s5 bmi sex s1 bp s2",
    ],
}
FOLDS = KFold(3, shuffle=True, random_state=4)


@pytest.mark.parametrize("model", ORIGINAL_LISTS)
def test_the_originals_lists_are_reproduced(model):
    X, y = load_diabetes(as_frame=True, scaled=False, return_X_y=True)
    X, y = ((part - part.mean()) / part.std(ddof=0) for part in (X, y))
    cv = KFold(5, shuffle=True, random_state=99)
    options = {"maxIter": 1, "search_loss": "metric", "scale": False, "validation_cv": 2}
    result = study(X, y, model_name=model, metric="MAE", cv=cv, **options)
    assert [" ".join(names) for names in result.fold_features] == ORIGINAL_LISTS[model]


def stepwise(model, X, y, scoring):
    """One round with no tolerance: add while that helps, then remove while that helps."""

    def loss(columns):
        return -cross_val_score(model, X[:, columns], y, cv=FOLDS, scoring=scoring).mean()

    def larger(chosen):
        return [[*chosen, column] for column in range(X.shape[1]) if column not in chosen]

    def smaller(chosen):
        return [[kept for kept in chosen if kept != column] for column in chosen]

    chosen, best = [], np.inf
    for neighbours in (larger, smaller):
        while scored := [(loss(each), each) for each in neighbours(chosen) if each]:
            if min(scored)[0] >= best:
                break
            best, chosen = min(scored)
    return chosen


def strict_vote(model, X, y, scoring):
    lists = [stepwise(model, X[train], y[train], scoring) for train, _ in FOLDS.split(X)]
    return sorted(column for column, n in Counter(sum(lists, [])).items() if n >= 2)


def plain_study(X, y, **options):
    rules = {"tolerance": 0, "maxIter": 1, "maxFeatures": 1, "voting_strictness": "strict"}
    return study(X, y, cv=FOLDS, search_loss="metric", **rules, **options)


@pytest.mark.parametrize(
    ("name", "model", "atol"),
    [("ridge", Ridge(), 1e-6), ("linearSVR", SVR(kernel="linear", epsilon=0.2, tol=1e-6), 0.05)],
)
def test_regression_equals_plain_parts(name, model, atol):
    X, y = (part.to_numpy() for part in planted(n_rows=75, n_columns=4, noise=1.5))
    result = plain_study(X, y, model_name=name)
    expected = np.empty(len(y))
    for fold, (train, test) in enumerate(FOLDS.split(X)):
        Z, centre, spread = (
            StandardScaler().fit(X[train]).transform(X),
            y[train].mean(),
            y[train].std(),
        )
        target = (y[train] - centre) / spread
        kept = strict_vote(model, Z[train], target, "neg_mean_absolute_error")
        expected[test] = model.fit(Z[train][:, kept], target).predict(Z[test][:, kept])
        expected[test] = expected[test] * spread + centre
        assert sorted(result.validation_features[fold]) == kept
        error = mean_absolute_error(y[test], expected[test])
        assert result.validationPerformance[fold] == pytest.approx(error, abs=atol)
    np.testing.assert_allclose(result.predictedScore, expected, atol=atol)


def platt(scores, y):
    """A logistic fit to Platt's smoothed targets."""
    n_events = y.sum()
    targets = np.where(y, (n_events + 1) / (n_events + 2), 1 / (len(y) - n_events + 2))
    return LogisticRegression(C=np.inf, tol=1e-9).fit(
        np.tile(scores, 2)[:, None], np.repeat([1, 0], len(y)), np.r_[targets, 1 - targets]
    )


def test_classification_equals_plain_parts():
    X, y = planted(2, n_rows=90, n_columns=4, noise=1.5)
    X, y, model = X.to_numpy(), (y == "yes").to_numpy(), LogisticRegression(tol=1e-8)
    result = plain_study(X, y, model_name="logistic", metric="LogLoss", probability=True)
    expected = np.empty(len(y))
    for train, test in FOLDS.split(X):
        Z = StandardScaler().fit(X[train]).transform(X)
        Z = Z[:, strict_vote(model, Z[train], y[train], "neg_log_loss")]
        unseen = cross_val_predict(model, Z[train], y[train], cv=FOLDS, method="decision_function")
        scores = model.fit(Z[train], y[train]).decision_function(Z[test])
        expected[test] = platt(unseen, y[train]).predict_proba(scores[:, None])[:, 1]
    np.testing.assert_allclose(result.predictedScore[1], expected, atol=2e-3)
    assert result.predictedScore[0] == (expected >= 0.5).tolist()


def test_an_estimator_gives_what_its_named_model_gives():
    X, y = planted(n_rows=60, n_columns=3)
    named, given = (study(X, y, model_name=model) for model in ("ridge", Ridge()))
    assert named.fold_features == given.fold_features
    np.testing.assert_allclose(named.predictedScore, given.predictedScore)
