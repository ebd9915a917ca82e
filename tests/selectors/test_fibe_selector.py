import numpy as np
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

from fibe import FIBESelector
from tests.cohorts import TRUE, planted
from tests.study.quick import study


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_it_selects_what_fibe_selects(n_classes):
    (X, y), options = planted(n_classes), {"fixed_features": ["e"], "max_selected": 2}
    selector = FIBESelector(cv=3, **options).fit(X, y, groups=np.arange(120) // 2)
    result = study(X, y, groups=np.arange(120) // 2, **options)
    assert selector.selected_features_ == result.final_features
    assert selector.history_.equals(result.history) and selector.weights_.equals(result.weights)
    assert list(selector.get_feature_names_out()) == [*TRUE, "e"]


def test_an_array_gives_indices_and_a_block_gives_all_its_columns():
    X, y = planted()
    selector = FIBESelector(feature_groups={"pair": [1, 3]}, fixed_features=[4], max_selected=2)
    kept = selector.fit_transform(X.to_numpy(), y.to_numpy())
    assert set(selector.selected_features_) == {4, 0, "pair"}
    np.testing.assert_equal(kept, X.to_numpy()[:, [0, 1, 3, 4]])


def test_integer_column_names_are_names():
    X, y = planted()
    X = X.set_axis([40, 30, 2, 1, 0], axis="columns")
    selector = FIBESelector(fixed_features=[0], max_selected=2).fit(X, y)
    assert selector.selected_features_ == study(X, y, fixed_features=[0], max_selected=2)[0]
    assert selector.get_support(indices=True).tolist() == [0, 1, 4]


def test_each_fold_agrees_with_scikit_learns_sequential_search():
    (X, y), cv = planted(n_columns=6), KFold(3, shuffle=True, random_state=1)
    options = {"search_loss": "metric", "scale": False, "max_selected": 2, "cv": cv}
    lists = FIBESelector("ridge", **options).fit(X, y).fold_features_
    peer = SequentialFeatureSelector(
        Ridge(), n_features_to_select=2, cv=cv, scoring="neg_mean_absolute_error"
    )
    for found, (train, _) in zip(lists, cv.split(X), strict=True):
        assert sorted(found) == list(peer.fit(X.iloc[train], y[train]).get_feature_names_out())


def test_it_can_be_tuned_in_a_pipeline():
    pipeline = make_pipeline(FIBESelector("logistic", cv=3), LogisticRegression())
    grid = GridSearchCV(pipeline, {"fibeselector__max_selected": [1, 2]}, cv=3).fit(*planted(2))
    assert set(grid.best_estimator_[0].selected_features_) == set(TRUE)


@pytest.mark.parametrize(
    "options", [{"patience": 0}, {"voting": "most"}, {"scoring": "MEA"}, {"estimator": "svm"}]
)
def test_errors_use_the_selectors_own_names(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        FIBESelector(**options).fit(*planted())
