"""What the two selectors have in common."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from fibe import FIBESelector, GeneticSelector, TournamentSelector
from fibe.datasets import make_tree_rules
from fibe.scoring.compiled.kernel_budget import MAX_KERNEL_ROWS
from fibe.tournament.judge import Judge

X, Y = make_tree_rules(120, 9, random_state=0)
SMALL = [
    TournamentSelector(n_features_to_select=1, group_size=3, random_state=0),
    GeneticSelector("tree", population_size=4, n_generations=2, random_state=0),
]


@pytest.fixture(params=SMALL, ids=["tournament", "genetic"])
def selector(request):
    return clone(request.param)


@pytest.mark.parametrize("estimator", ["tree", "logistic", "svm", "knn"])
def test_n_jobs_changes_nothing(selector, estimator):
    selector.set_params(estimator=estimator)
    histories = [selector.set_params(n_jobs=n).fit(X.round(), Y).history_ for n in (None, 2)]
    pd.testing.assert_frame_equal(*histories, check_exact=True)


def test_groups_stay_whole_in_every_holdout(selector, monkeypatch):
    splits, judge_of = [], Judge.of
    monkeypatch.setattr(Judge, "of", lambda *given: splits.append(given[1]) or judge_of(*given))
    patients = np.array([f"patient {row % 30}" for row in range(120)])
    selector.fit(X, Y, groups=patients)
    assert len(splits) == (3 if isinstance(selector, GeneticSelector) else 1)
    assert not any(set(patients[train]) & set(patients[test]) for train, test in splits)


def test_three_text_classes_in_a_pipeline(selector):
    y = pd.cut(X["Useful3"], [-9, -0.5, 0.5, 9], labels=["low", "middle", "high"]).astype(str)
    pipeline = make_pipeline(selector, LogisticRegression()).fit(X, y)
    assert "Useful3" in pipeline[0].get_feature_names_out() and pipeline.score(X, y) > 0.9


def test_as_a_prefilter(selector):
    outer = FIBESelector("logistic", prefilter=selector, cv=3, n_jobs=None)
    outer.fit(X, np.where(X["Useful3"] > 0, "yes", "no"), groups=np.arange(120) // 2)
    assert outer.selected_features_[0] == "Useful3"


def test_a_callable_scorer_sees_the_labels_given(selector):
    def recall_of_cases(model, X, y):
        return np.mean(model.predict(X)[y == "case"] == "case")

    labels = np.where(Y, "case", "control")
    histories = [
        selector.set_params(scoring=scoring).fit(X, y).history_
        for scoring, y in [(recall_of_cases, labels), ("recall", Y)]
    ]
    pd.testing.assert_frame_equal(*histories)


def test_a_kernel_matrix_too_large_is_refused(selector):
    table, y = make_tree_rules(MAX_KERNEL_ROWS + 1, 6, random_state=0)
    with pytest.raises(ValueError, match=f"limited to {MAX_KERNEL_ROWS:,} rows"):
        selector.set_params(estimator="svm").fit(table, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "trees"}, "Did you mean 'tree'"),
        ({"estimator": "ridge"}, "estimator='ridge' is not known"),
        ({"estimator": LinearRegression()}, "must be a classifier"),
        ({"estimator": LogisticRegression}, "must be a classifier"),
        ({"scoring": "MAE"}, "is for regression"),
        ({"scoring": "best"}, "scoring='best'"),
        ({"scoring": lambda y, predicted: 0}, "cannot score"),
        ({"test_size": 1}, "test_size"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"random_state": "seed"}, "random_state"),
    ],
)
def test_bad_settings_are_refused(selector, options, message):
    with pytest.raises(ValueError, match=message):
        selector.set_params(**options).fit(X, Y)


@pytest.mark.parametrize(
    ("table", "y", "message"),
    [
        (X, X["Useful1"], "continuous"),
        (X, np.zeros(120), "only one class"),
        (X, Y.mask(Y.index == 0, 2), "Class '2' of y has only one row"),
        (X.assign(site="north"), Y, "non-numeric columns: 'site'"),
        (X.assign(crp=np.nan), Y, "missing values .* 'crp'"),
    ],
)
def test_bad_data_are_refused(selector, table, y, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(table, y)
