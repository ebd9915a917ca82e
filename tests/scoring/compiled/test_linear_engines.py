"""The linear machines, ridge and logistic regression against scikit-learn."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.svm import SVC, SVR

from fibe.models.estimators import LinearMachineClassifier, LinearMachineRegressor, NewtonLogistic
from fibe.scoring.compiled.linear_svm import LinearSvmEngine
from fibe.scoring.compiled.logistic import LogisticEngine
from fibe.scoring.compiled.ridge import RidgeEngine
from fibe.scoring.compiled.sigmoid import fit_sigmoids, smoothed_targets
from tests.scoring.cases import HARD_TABLES, make_fits, ordinary

SUBSETS = [(0,), (2,), (0, 1, 2), (1, 3), (0, 1, 2, 3, 4), (3, 4), (0, 1, 4)]
EXACT_LOGISTIC = LogisticRegression(solver="newton-cholesky", tol=1e-10)
CASES = {
    "SVC": (LinearSvmEngine, 2, SVC(kernel="linear", tol=1e-5), 1e-3),
    "SVR": (LinearSvmEngine, 0, SVR(kernel="linear", epsilon=0.2, tol=1e-5), 1e-3),
    "ridge": (RidgeEngine, 0, Ridge(), 1e-9),
    "logistic": (LogisticEngine, 2, EXACT_LOGISTIC, 1e-4),
    "multinomial": (LogisticEngine, 3, EXACT_LOGISTIC, 1e-4),
}


def oracle_outputs(estimator, X, y, folds):
    X = X - X.mean(axis=0)  # libsvm keeps its kernel in single precision
    outputs = []
    for train, test in folds:
        estimator.fit(X[train], y[train])
        outputs.append(getattr(estimator, "decision_function", estimator.predict)(X[test]))
    return np.atleast_2d(np.concatenate(outputs).T)


@pytest.mark.parametrize("table", HARD_TABLES)
@pytest.mark.parametrize("model", CASES)
def test_outputs_match_scikit_learn(model, table):
    engine, n_classes, estimator, tolerance = CASES[model]
    X, y = HARD_TABLES[table](n_classes)
    folds = list(KFold(3, shuffle=True, random_state=0).split(X))
    outputs = engine(make_fits(X, y, folds, n_classes)).predict(SUBSETS, (0, 1))
    expected = [oracle_outputs(estimator, X[:, subset], y, folds) for subset in SUBSETS]
    np.testing.assert_allclose(outputs, expected, atol=tolerance)


@pytest.mark.parametrize("model", CASES)
def test_dividing_a_step_changes_no_digit(model):
    engine, n_classes, *_ = CASES[model]
    X, y = ordinary(n_classes)
    fits = make_fits(X, y, list(KFold(3).split(X)), n_classes)
    singly = engine(fits)
    parts = [singly.predict([subset], (0, 1))[0] for subset in SUBSETS]
    np.testing.assert_array_equal(parts, engine(fits).predict(SUBSETS, (0, 1)))


@st.composite
def awkward_tables(draw):
    """Few distinct values, repeated rows, and columns on very different scales."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    n, k = draw(st.integers(4, 150)), draw(st.integers(1, 12))
    X = np.round(rng.normal(size=(n, k)) * draw(st.sampled_from([0.4, 1, 100])))
    X = X[rng.integers(n, size=n)] / X.std(axis=0).clip(1)
    X *= 10.0 ** rng.integers(-2, draw(st.sampled_from([1, 2, 5])), size=k)
    return X, X[:, 0] / X[:, 0].std().clip(1e-9) + rng.normal(size=n)


@given(awkward_tables(), st.sampled_from([None, "balanced"]), st.sampled_from([0.1, 0.5]))
def test_classifier_objective_is_no_worse_than_libsvm(table, class_weight, share):
    X, signal = table
    y = (signal > np.quantile(signal, 1 - share)).astype(int)
    costs = (len(y) / 2 / np.bincount(y))[y] if class_weight else 1

    def objective(model):
        hinges = np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X))
        return np.sum(model.coef_**2) / 2 + np.sum(costs * hinges)

    theirs = quietly(SVC(kernel="linear", class_weight=class_weight, max_iter=50_000), X, y)
    assert objective(LinearMachineClassifier(1, class_weight).fit(X, y)) <= objective(theirs) + 1e-4


@given(awkward_tables())
def test_regressor_objective_is_no_worse_than_libsvm(table):
    X, y = table[0], np.round(table[1])

    def objective(model):
        return np.sum(model.coef_**2) / 2 + np.maximum(0, abs(y - model.predict(X)) - 0.2).sum()

    theirs = quietly(SVR(kernel="linear", epsilon=0.2, max_iter=50_000), X, y)
    assert objective(LinearMachineRegressor().fit(X, y)) <= objective(theirs) + 1e-4


def quietly(estimator, X, y):
    """libsvm may not converge on these tables; any point that it reaches bounds the optimum."""
    with warnings.catch_warnings(action="ignore"):
        return estimator.fit(X, y)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_logistic_estimator_copes_with_a_column_in_the_billions(n_classes):
    X, y = ordinary(n_classes)
    # At either scale the penalty on the first coefficient is negligible.
    large, huge = X * [1e3, 1, 1, 1, 1], X * [1e9, 1, 1, 1, 1]
    expected = EXACT_LOGISTIC.fit(large, y).predict_proba(large)
    np.testing.assert_allclose(
        NewtonLogistic().fit(huge, y).predict_proba(huge), expected, atol=1e-4
    )


def test_an_absent_class_gets_no_probability():
    X, y = ordinary(3)
    train, test = np.flatnonzero(y != 1), np.arange(20)
    logits = LogisticEngine(make_fits(X, y, [(train, test)], 3)).predict([(0, 1)], ())[0]
    assert softmax(logits, axis=0)[1].max() < 1e-4


@given(st.integers(0, 1000), st.sampled_from([0.5, 3, 50]), st.sampled_from([0.03, 0.5]))
def test_sigmoid_minimises_the_loss_on_platts_targets(seed, separation, share):
    rng = np.random.default_rng(seed)
    is_event = np.arange(200) < 200 * share
    scores = 7 + rng.standard_t(2, 200) + separation * is_event
    n_in = is_event.sum()
    targets = np.where(is_event, (n_in + 1) / (n_in + 2), 1 / (200 - n_in + 2))

    def loss(line):
        logits = line[0] * scores + line[1]
        return np.sum(np.logaddexp(0, logits) - targets * logits)

    def gradient(line):
        errors = expit(line[0] * scores + line[1]) - targets
        return np.array([errors @ scores, errors.sum()])

    best = minimize(loss, [0, 0], jac=gradient, bounds=[(0, None), (None, None)], tol=1e-12)
    ours = fit_sigmoids(scores[None, None], smoothed_targets(is_event[None]), np.array([[0, 200]]))
    assert loss(ours.ravel()) == pytest.approx(best.fun, abs=1e-4)
