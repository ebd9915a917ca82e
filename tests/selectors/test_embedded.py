from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, scale
from sklearn.tree import DecisionTreeClassifier

from fibe import ImportanceSelector, LRSelector
from tests.selectors.filter_cases import IRIS, SPECIES, WEIGHTS

FRAME = pd.DataFrame(IRIS, columns=list("abcd"))
NAMED = np.array(["p", "q", "r"])[SPECIES]


@pytest.mark.parametrize(
    ("y", "forest"), [(NAMED, RandomForestClassifier), (IRIS[:, 0], RandomForestRegressor)]
)
def test_default_forest_suits_the_outcome(y, forest):
    expected = forest(n_estimators=100, random_state=3).fit(IRIS, y).feature_importances_
    np.testing.assert_allclose(ImportanceSelector(random_state=3).fit(IRIS, y).scores_, expected)


def test_estimator_is_cloned_and_keeps_its_seed_and_class_weights():
    tree = DecisionTreeClassifier(class_weight={"p": 1, "q": 9, "r": 1}, random_state=5)
    selector = ImportanceSelector(estimator=tree, random_state=0).fit(FRAME, NAMED)
    assert not hasattr(tree, "tree_")
    np.testing.assert_allclose(selector.scores_, tree.fit(IRIS, NAMED).feature_importances_)


@pytest.mark.parametrize("y", [SPECIES, SPECIES == 1])
@pytest.mark.parametrize("scaled", [False, True])
def test_default_lr_is_l1_on_standardised_features(y, scaled):
    oracle = LogisticRegression(l1_ratio=1, solver="saga", max_iter=5000, random_state=0)
    expected = abs(oracle.fit(scale(IRIS), y).coef_).sum(axis=0)
    expected *= abs(scale(IRIS)).max(axis=0) if scaled else 1
    scores = LRSelector(scale_coefficients=scaled, random_state=0).fit(IRIS, y).scores_
    np.testing.assert_allclose(scores, expected / expected.max(), atol=0.02)


def test_scaling_uses_the_data_that_a_pipeline_gave_its_model():
    model = make_pipeline(MinMaxScaler(), Ridge())  # every column's largest value is then 1
    selector = LRSelector(estimator=model, scale_coefficients=True).fit(FRAME, SPECIES)
    expected = abs(model.fit(IRIS, SPECIES)[-1].coef_)
    np.testing.assert_allclose(selector.scores_, expected / expected.max())


def test_zero_coefficients_score_zero():
    selector = LRSelector(coefficient_matrix=[0, 0, 0, 0]).fit(IRIS)
    assert selector.scores_.tolist() == [0, 0, 0, 0]
    assert selector.selected_features_ == [0, 1]


def test_named_weights_match_by_name():
    weights = pd.Series(WEIGHTS, index=list("dcba"))
    assert ImportanceSelector(feature_weights=weights).fit(FRAME).selected_features_ == ["a", "b"]


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (ImportanceSelector(feature_weights=WEIGHTS, estimator=Ridge()), "not both"),
        (LRSelector(coefficient_matrix=WEIGHTS, estimator=Ridge()), "not both"),
        (ImportanceSelector(estimator=Ridge()), "no feature_importances_"),
        (LRSelector(estimator=DecisionTreeClassifier()), "no coef_"),
        (LRSelector(estimator=make_pipeline(PCA(), Ridge())), "reorder columns"),
        (LRSelector(coefficient_matrix=[[1, 2], [1]]), "one number for each"),
        (LRSelector(scale_coefficients="no"), "True or False"),
        (ImportanceSelector(feature_weights=pd.Series(WEIGHTS, index=list("abcz"))), "'z'"),
    ],
)
def test_bad_models_and_weights_are_refused(selector, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(FRAME, SPECIES)


def test_fits_in_several_threads_equal_a_fit_alone():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(80, 1500)), np.tile([0, 1], 40)

    def scores(_):
        return LRSelector(random_state=0).fit(X, y).scores_

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(scores, range(8)))

    np.testing.assert_array_equal(together, [scores(None)] * 8)
