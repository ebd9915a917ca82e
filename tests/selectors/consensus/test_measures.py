"""Each method's raw scores against scikit-learn, SciPy and shap."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import shap
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeRegressor

from fibe import ConsensusSelector
from fibe.selectors.consensus import permutation
from fibe.selectors.consensus.explaining import mean_sizes

FOLDS = KFold(2, shuffle=True, random_state=0)
FOREST = RandomForestClassifier(4, random_state=0)
CUBE = np.array([*product([-1.0, 1], repeat=3)] * 3)
CUBE_Y = 3 * CUBE[:, 0] + CUBE[:, 1]


def cohort(n_classes, n_columns=3):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(90, n_columns))
    y = 2 * X[:, 0] + X[:, -1] + rng.normal(size=90)
    y = np.digitize(y, [-0.8, 1][: n_classes - 1]) if n_classes else 50 + 10 * y
    return X * np.geomspace(1, 5, n_columns) + 2, y


def raw(method, estimator, X, y, **options):
    selector = ConsensusSelector(estimator, [method], **{"cv": FOLDS, "n_jobs": 1} | options)
    return selector.fit(X, y).importance_df_.loc[selector.feature_names_, method].to_numpy()


def fold_fits(model, X, y):
    return [(clone(model).fit(X[a], y[a]), X[a], X[b], y[b]) for a, b in FOLDS.split(X)]


def sklearn_lofo(model, X, y, scoring):
    tables = [X, *(np.delete(X, column, axis=1) for column in range(X.shape[1]))]
    scores = [cross_val_score(model, part, y, cv=FOLDS, scoring=scoring).mean() for part in tables]
    return scores[0] - np.array(scores[1:])


def sklearn_permutation(model, X, y, scoring):
    options = {"scoring": scoring, "n_repeats": 2, "random_state": 42}
    results = [
        permutation_importance(fitted, rows, truth, **options).importances_mean
        for fitted, _, rows, truth in fold_fits(model, X, y)
    ]
    return np.mean(results, axis=0)


ORACLES = {"lofo": sklearn_lofo, "permutation": sklearn_permutation}


@pytest.mark.parametrize("method", ORACLES)
@pytest.mark.parametrize(
    ("model", "n_classes", "scoring", "meaning"),
    [
        (Ridge(), 0, None, "r2"),
        (Ridge(), 0, "MAE", "neg_mean_absolute_error"),
        (KNeighborsRegressor(), 0, "neg_mean_squared_error", None),
        (FOREST, 2, None, "roc_auc"),
        (FOREST, 2, "neg_log_loss", None),
        (FOREST, 3, None, "roc_auc_ovr"),
        (FOREST, 3, "accuracy", None),
        (SVC(), 2, None, "roc_auc"),
        (SVC(), 2, "average_precision", None),
        (SVC(), 3, None, "balanced_accuracy"),
        (LogisticRegression(), 2, "f1", None),
        (LogisticRegression(), 3, "neg_brier_score", None),
        (LinearDiscriminantAnalysis(), 2, "matthews_corrcoef", None),
        (GaussianNB(), 3, "f1_macro", None),
        (GaussianNB(), 2, make_scorer(fbeta_score, beta=2), None),
        (AdaBoostClassifier(n_estimators=3, random_state=0), 3, None, "roc_auc_ovr"),
        (AdaBoostClassifier(n_estimators=3, random_state=0), 2, "neg_log_loss", None),
    ],
    ids=str,
)
def test_scores_match_sklearn(method, model, n_classes, scoring, meaning):
    X, y = cohort(n_classes)

    actual = raw(method, model, X, y, scoring=scoring, n_repeats=2)

    np.testing.assert_allclose(actual, ORACLES[method](model, X, y, meaning or scoring), atol=1e-9)


def scaled(model):
    return make_pipeline(StandardScaler(), model)


@pytest.mark.parametrize("method", ORACLES)
@pytest.mark.parametrize(
    ("name", "model", "n_classes", "scoring", "tolerance"),
    [
        ("ridge", scaled(Ridge()), 0, "neg_mean_absolute_error", 1e-6),
        ("logistic", scaled(LogisticRegression(tol=1e-8)), 3, "neg_log_loss", 1e-4),
        ("linearSVC", scaled(SVC(kernel="linear")), 3, "accuracy", 0.025),
        (
            "gaussianSVR",
            TransformedTargetRegressor(scaled(SVR()), transformer=StandardScaler()),
            *(0, "r2", 2e-3),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_named_model_is_scaled_on_each_folds_training_rows(
    method, name, model, n_classes, scoring, tolerance
):
    X, y = cohort(n_classes)

    actual = raw(method, name, X, y, scoring=scoring, n_repeats=2)

    np.testing.assert_allclose(actual, ORACLES[method](model, X, y, scoring), atol=tolerance)


def test_lofo_covers_a_table_of_several_batches():
    X, y = cohort(0, n_columns=19)

    np.testing.assert_allclose(raw("lofo", Ridge(), X, y), sklearn_lofo(Ridge(), X, y, "r2"))


@pytest.mark.parametrize(
    ("model", "dummy", "n_classes"),
    [(Ridge(), DummyRegressor(), 0), (GaussianNB(), DummyClassifier(), 2)],
)
def test_a_lone_feature_is_compared_with_a_dummy(model, dummy, n_classes):
    X, y = cohort(n_classes, n_columns=1)
    full, empty = (cross_val_score(one, X, y, cv=FOLDS).mean() for one in (model, dummy))

    actual = raw("lofo", model, X, y, scoring="accuracy" if n_classes else "r2")

    assert actual == pytest.approx([full - empty])


@pytest.mark.parametrize("cells_per_batch", [1, 1000, 10**6])
def test_permutation_on_the_training_rows_matches_sklearn(monkeypatch, cells_per_batch):
    monkeypatch.setattr(permutation, "_CELLS_PER_BATCH", cells_per_batch)
    X, y = cohort(2)
    expected = permutation_importance(clone(FOREST).fit(X, y), X, y, random_state=42)

    actual = raw("permutation", FOREST, X, y, importance_on="train", scoring="accuracy")

    np.testing.assert_allclose(actual, expected.importances_mean, atol=1e-12)


def test_noise_looks_important_only_on_the_training_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 5)), rng.normal(size=200)
    options = {"estimator": DecisionTreeRegressor(), "X": X, "y": y}

    held_out = raw("permutation", **options)

    assert raw("permutation", importance_on="train", **options).min() > max(held_out.max(), 0.2)
    assert held_out.min() < 0


def tree_values(fitted, _, rows):
    return shap.TreeExplainer(fitted).shap_values(rows)


def linear_values(fitted, background, rows):
    return shap.LinearExplainer(fitted, background).shap_values(rows)


def kernel_values(method):
    def values(fitted, background, rows):
        explainer = shap.KernelExplainer(getattr(fitted, method), background)
        return explainer.shap_values(rows, silent=True)

    return values


@pytest.mark.parametrize(
    ("model", "n_classes", "explain"),
    [
        (FOREST, 2, tree_values),
        (FOREST, 3, tree_values),
        (GradientBoostingClassifier(n_estimators=3, random_state=0), 2, tree_values),
        (Ridge(), 0, linear_values),
        (LogisticRegression(), 3, linear_values),
        (GaussianNB(), 3, kernel_values("predict_proba")),
        (SVC(), 2, kernel_values("decision_function")),
        (SVR(), 0, kernel_values("predict")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_shap_matches_the_shap_package(model, n_classes, explain):
    X, y = cohort(n_classes)
    by_fold = [np.atleast_3d(explain(*fit[:3])) for fit in fold_fits(model, X, y)]
    expected = np.mean([np.abs(values).mean(axis=(0, 2)) for values in by_fold], axis=0)

    np.testing.assert_allclose(raw("shap", model, X, y), expected, atol=1e-9)


def test_shap_of_xgboost_matches_its_own_contributions():
    xgboost = pytest.importorskip("xgboost")
    (X, y), model = cohort(3), xgboost.XGBClassifier(n_estimators=3, n_jobs=1)
    X, y = np.tile(X, (3, 1)), np.tile(y, 3)  # several blocks of rows
    booster = clone(model).fit(X, y).get_booster()
    contributions = booster.predict(xgboost.DMatrix(X), pred_contribs=True)[..., :-1]

    actual = raw("shap", model, X, np.array(["a", "b", "c"])[y], importance_on="train")

    np.testing.assert_allclose(actual, np.abs(contributions).mean(axis=(0, 1)), rtol=1e-5)


def test_shap_of_a_named_model_is_in_the_outcomes_units():
    X, y = cohort(0)
    Z = StandardScaler().fit_transform(X)
    expected = np.abs(Z * Ridge().fit(Z, y).coef_).mean(axis=0)

    np.testing.assert_allclose(raw("shap", "ridge", X, y, importance_on="train"), expected)


def test_sampled_shap_is_seeded_and_spares_the_global_generator():
    X, y = (part[:24] for part in cohort(0, n_columns=12))
    state = np.random.get_state()

    first = raw("shap", scaled(Ridge()), X, y)

    assert np.random.get_state()[2] == state[2]
    assert np.array_equal(np.random.get_state()[1], state[1])
    assert np.array_equal(raw("shap", SVR(), X, y), raw("shap", SVR(), X, y))
    fits = fold_fits(scaled(Ridge()), X, y)
    exact = [np.abs(fit[0].transform(rows) * fit[1].coef_).mean(axis=0) for fit, _, rows, _ in fits]
    np.testing.assert_allclose(first, np.mean(exact, axis=0), atol=1e-6)


def test_every_layout_of_shap_values_is_read():
    values = np.array([[1.0, -2, 0], [-3, 4, 0]])

    for layout in (values, [values, -values], np.stack([values, -values], axis=-1)):
        assert mean_sizes(layout).tolist() == [2, 3, 0]


def test_correlation_pairs_rows_by_position():
    X = pd.DataFrame({"u": [1, 2, 3, 4, 5], "v": [2, 1, 4, 3, 9], "w": 7}, index=range(14, 9, -1))

    actual = raw("correlation", LinearRegression(), X, np.array([1, 3, 2, 5, 4]))

    np.testing.assert_allclose(actual, [0.8, 0.355371, 0], atol=1e-6)


def test_correlation_skips_each_features_own_gaps():
    X, y = cohort(2, n_columns=5)
    X[:20, 0] = X[50:, 1] = X[:, 2] = X[y == 1, 3] = np.nan
    known = pd.DataFrame(X[:, [0, 1, 4]]).corrwith(pd.Series(y)).abs().tolist()

    actual = raw("correlation", FOREST, X, y)

    np.testing.assert_allclose(actual, [*known[:2], 0, 0, known[2]])


@pytest.mark.parametrize(
    ("labels", "numbers"), [(["mild", "grave", "none"], [1, 0, 2]), ([0, 1, 10], [0, 1, 10])]
)
def test_correlation_warns_that_it_orders_classes(labels, numbers):
    X, y = cohort(3)

    with pytest.warns(UserWarning, match="treats the classes as ordered"):
        actual = raw("correlation", FOREST, X, np.array(labels)[y])

    np.testing.assert_allclose(actual, np.abs(np.corrcoef(X.T, np.array(numbers)[y])[-1, :-1]))


@pytest.mark.parametrize("model", [LinearRegression(), make_pipeline(LinearRegression())])
def test_worked_example_of_all_four_methods(model):
    methods = ["correlation", "shap", "lofo", "permutation"]

    selector = ConsensusSelector(model, methods, cv=KFold(3), n_jobs=1).fit(CUBE, CUBE_Y)

    table = selector.importance_df_
    assert list(table) == [*methods, "meta_score"]
    expected = [[0.948683, 0.316228, 0], [3, 1, 0], [0.9, 0.1, 0], [1, 2, 3]]
    np.testing.assert_allclose(table.drop(columns="permutation").T, expected, atol=1e-6)
    first, second, third = table["permutation"]
    assert first > second > 0.01
    assert third == pytest.approx(0, abs=1e-6)
    with pytest.raises(ValueError, match="'lofo' with the scorer 'roc_auc'"):
        selector.set_params(scoring="roc_auc").fit(CUBE, CUBE_Y)
