import sys

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fibe.datasets import make_tree_rules
from fibe.metrics import find_metric
from fibe.scoring.sample import Sample
from fibe.task import make_task
from fibe.tournament.classifiers import find_classifier
from fibe.tournament.judge import Judge

TABLE, TARGET = make_tree_rules(400, 6, random_state=0)
X, Y = TABLE.to_numpy() * [1, 1000, 0.01, 5, 1, 1] + 50, TARGET.to_numpy()
SPLIT = np.arange(300), np.arange(300, 400)
SUBSETS = [(0,), (0, 1, 2), (2, 3, 4, 5)]


def judge_of(estimator, X=X, y=Y, split=SPLIT, scoring="matthews_corrcoef"):
    sample = Sample.of(X, y, make_task(y, "classification"))
    return Judge.of(sample, split, find_classifier(estimator, "estimator"), find_metric(scoring), 0)


def oracle_scores(model, X=X, y=Y, split=SPLIT, scoring="matthews_corrcoef"):
    (train, test), scorer = split, get_scorer(scoring)
    tables = [X[:, subset] for subset in SUBSETS]
    return [scorer(model.fit(T[train], y[train]), T[test], y[test]) for T in tables]


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def one_round_of_xgboost():
    xgboost = pytest.importorskip("xgboost")
    return xgboost.XGBClassifier(n_estimators=1, max_depth=6, learning_rate=0.3, base_score=0.5)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("estimator", "oracle"),
    [
        ("knn", scaled(KNeighborsClassifier(10))),
        ("logistic", scaled(LogisticRegression(tol=1e-8))),
        ("naive_bayes", GaussianNB()),
        ("svm", scaled(SVC())),
        ("gaussianSVC", scaled(SVC())),
        (KNeighborsClassifier(3), KNeighborsClassifier(3)),
    ],
)
def test_scores_match_sklearn(estimator, oracle, n_classes):
    y = Y if n_classes == 2 else Y + (TABLE["Useful3"] > 0).to_numpy()
    expected = oracle_scores(oracle, y=y)
    np.testing.assert_allclose(judge_of(estimator, y=y).scores(SUBSETS), expected, atol=1e-9)


def test_the_tree_scores_as_sklearn_does_under_some_seed():
    trees = [DecisionTreeClassifier(max_depth=6, random_state=seed) for seed in range(20)]
    scores, ours = np.array(list(map(oracle_scores, trees))), judge_of("tree").scores(SUBSETS)
    assert (scores.min(axis=0) - 1e-9 <= ours).all() and (ours <= scores.max(axis=0) + 1e-9).all()


def test_xgboost_scores_and_gains():
    oracle, judge = one_round_of_xgboost(), judge_of("xgboost")
    np.testing.assert_allclose(judge.scores(SUBSETS), oracle_scores(oracle))
    nodes = oracle.fit(X[:300, 2:], Y[:300]).get_booster().trees_to_dataframe()
    expected = [nodes["Gain"][nodes["Feature"] == f"f{column}"].sum() for column in range(4)]
    np.testing.assert_allclose(judge.gains((2, 3, 4, 5)).totals, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("scoring", "name"),
    [("roc_auc", "roc_auc"), ("LogLoss", "neg_log_loss"), ("precision", "precision")],
)
def test_other_metrics_are_higher_when_better(scoring, name):
    expected = oracle_scores(scaled(LogisticRegression(tol=1e-8)), scoring=name)
    actual = judge_of("logistic", scoring=scoring).scores(SUBSETS)
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_scaling_learns_nothing_from_test_rows():
    wild = X.copy()
    wild[-1, 0] = 1e9
    expected = oracle_scores(scaled(KNeighborsClassifier(10)), wild)
    np.testing.assert_allclose(judge_of("knn", wild).scores(SUBSETS), expected)


def test_knn_makes_do_with_few_training_rows():
    split = np.arange(7), SPLIT[1]
    expected = oracle_scores(KNeighborsClassifier(7), split=split, scoring="accuracy")
    actual = judge_of("knn", split=split, scoring="accuracy").scores(SUBSETS)
    np.testing.assert_allclose(actual, expected)


def test_tree_gains_are_not_normalised():
    y = np.arange(400) % 2
    table = np.column_stack([np.zeros(400), y])
    gains = judge_of("tree", table, y).gains((0, 1))
    assert gains.totals.tolist() == [0, 300 * 0.5]  # all the training rows' Gini impurity
    assert gains.used.tolist() == [False, True]


def test_tree_gains_are_in_proportion_to_sklearn_importances():
    totals = judge_of("tree").gains(tuple(range(6))).totals
    oracle = DecisionTreeClassifier(max_depth=6, random_state=0).fit(X[:300], Y[:300])
    np.testing.assert_allclose(totals / totals.sum(), oracle.feature_importances_)


def test_a_split_without_gain_still_counts_as_use():
    table = np.tile([[0.0, 0], [0, 1], [1, 0], [1, 1]], (100, 1))
    gains = judge_of("tree", table, table.sum(axis=1).astype(int) % 2).gains((0, 1))
    assert gains.totals.min() == 0 and gains.used.all()


def test_other_estimators_give_their_importances_as_they_are():
    forest = RandomForestClassifier(5, random_state=1)
    totals = judge_of(scaled(forest)).gains((0, 1, 5)).totals
    oracle = scaled(forest).fit(X[:300, [0, 1, 5]], Y[:300])[-1]
    np.testing.assert_allclose(totals, oracle.feature_importances_)


@pytest.mark.parametrize("name", ["RandomForest", "AdaBoostDT"])
def test_named_ensembles_use_no_constant_column(name):
    assert not judge_of(name, np.ones((400, 2)), np.arange(400) % 2).gains((0, 1)).used.any()


def test_missing_xgboost_gets_an_install_hint(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(ImportError, match="pip install xgboost"):
        judge_of("xgboost")
