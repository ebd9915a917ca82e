import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor
from sklearn.svm import SVR

from fibe.models.estimators import RescaledSVC
from fibe.scoring.compiled.boosted_rbf import BoostedRbfEngine
from tests.scoring.cases import HARD_TABLES, make_fits, ordinary

SUBSET = (0, 1, 2)


def boost(X, y, train, n_classes, seed=0, **options):
    """Our outputs for every row."""
    fits = make_fits(X, y, [(train, np.arange(len(X)))], n_classes, seed=seed)
    return BoostedRbfEngine(fits, **options).predict([SUBSET], ())[0]


def mean_gap(some, others):
    return np.mean([abs(a - b).mean() for a in some for b in others if a is not b])


def assert_as_close_as_its_own_seeds(X, y, train):
    ours = [boost(X, y, train, 0, seed) for seed in range(3)]
    models = [AdaBoostRegressor(SVR(), random_state=seed) for seed in range(3)]
    theirs = [model.fit(X[train][:, SUBSET], y[train]).predict(X[:, SUBSET]) for model in models]
    assert mean_gap(ours, theirs) <= 1.5 * mean_gap(theirs, theirs) + 0.02


class ExactSVC(RescaledSVC):
    """It notes whether rounding could change a training row's label."""

    def fit(self, X, y, sample_weight):
        self.set_params(tol=1e-8, decision_function_shape="ovo")
        super().fit(X, y, sample_weight)
        sizes, bounds = abs(self.dual_coef_), sample_weight[self.support_] / sample_weight.mean()
        has_open_intercept = np.minimum(sizes, bounds - sizes).max() < 1e-9
        self.is_close_call_ = has_open_intercept or abs(self.decision_function(X)).min() < 0.01
        return self


def boosted_classifier(X, y):
    return AdaBoostClassifier(ExactSVC()).fit(X[:, SUBSET], y)


def assert_same_until_rounding_decides(X, y, train, n_classes):
    model = boosted_classifier(X[train], y[train])
    present = model.classes_ if n_classes > 2 else [0]
    stages = zip(model.estimators_, model.staged_decision_function(X[:, SUBSET]), strict=True)
    for n_rounds, (machine, theirs) in enumerate(stages, 1):
        ours = boost(X, y, train, n_classes, n_rounds=n_rounds)[present]
        agrees = np.isclose(ours, theirs.T, atol=1e-6).all(axis=0)
        if not agrees[train].all():
            assert machine.is_close_call_
            return
        assert agrees.mean() > 0.95


@pytest.mark.parametrize("table", HARD_TABLES)
def test_regression_on_hard_tables_agrees_with_sklearn(table):
    X, y = HARD_TABLES[table](0)
    assert_as_close_as_its_own_seeds(X, y, np.arange(len(X) * 3 // 4))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("table", HARD_TABLES)
def test_classes_of_hard_tables_agree_with_sklearn(table, n_classes):
    X, y = HARD_TABLES[table](n_classes)
    assert_same_until_rounding_decides(X, y, np.arange(len(X) * 3 // 4), n_classes)


def test_repeated_rows_agree_with_sklearn():
    train = np.concatenate([np.arange(60), *[np.arange(10)] * 5])
    assert_as_close_as_its_own_seeds(*ordinary(0), train)
    assert_same_until_rounding_decides(*ordinary(2), train, 2)


def test_a_wild_value_that_some_bootstraps_miss_agrees_with_sklearn():
    X, y = ordinary(0)
    X[7, 0] = 999_999
    assert_as_close_as_its_own_seeds(X, y, np.arange(90))


def test_an_absent_class_ranks_last_and_leaves_the_others_alone():
    X, y = ordinary(4)
    train = np.flatnonzero(y != 1)
    ours = boost(X, y, train, 4)
    assert (ours[1] < ours[[0, 2, 3]].min(axis=0)).all()
    assert_same_until_rounding_decides(X, y, train, 4)


def test_a_first_learner_no_better_than_chance_gives_neutral_output():
    X, y, train = np.ones((16, 3)), np.arange(16) % 2, np.arange(16)
    with pytest.raises(ValueError, match="worse than random"):
        boosted_classifier(X, y)
    np.testing.assert_array_equal(boost(X, y, train, 2), 0)


def test_a_constant_outcome_is_predicted_exactly():
    X, _ = ordinary(0)
    np.testing.assert_allclose(boost(X, np.full(len(X), 7.5), np.arange(90), 0), 7.5, atol=1e-6)


@settings(derandomize=True, deadline=None, database=None, max_examples=15)
@given(seed=st.integers(0, 2**16), n_rows=st.integers(12, 50), n_classes=st.sampled_from([0, 2, 3]))
def test_each_fit_and_subset_stands_alone(seed, n_rows, n_classes):
    X, y = ordinary(n_classes, n_rows=n_rows, seed=seed)
    rows = np.arange(n_rows)
    folds = [(rows[2:], rows[:2]), (rows[:-2], rows[-5:])]
    subsets = [(0,), (1, 3, 4)]
    together = BoostedRbfEngine(make_fits(X, y, folds, n_classes)).predict(subsets, ())
    alone = BoostedRbfEngine(make_fits(X, y, folds[1:], n_classes)).predict(subsets[1:], (1, 3))
    assert np.isfinite(together).all()
    np.testing.assert_array_equal(together[1:, :, 2:], alone)
