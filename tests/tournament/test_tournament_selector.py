from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef
from sklearn.naive_bayes import GaussianNB

from fibe import TournamentSelector
from fibe.datasets import make_tree_rules
from fibe.tournament import holdout_split

USEFUL = [f"Useful{number}" for number in range(1, 6)]


def fitted(n_features, k, m, *estimator, **options):
    X, y = make_tree_rules(60, n_features, random_state=0)
    selector = TournamentSelector(*estimator, n_features_to_select=k, group_size=m, **options)
    return selector.set_params(random_state=0).fit(X, y)


@pytest.mark.parametrize(
    ("sizes", "survivors", "fits", "total"),
    [
        ((100, 5, 10), [50, 25, 15, 10, 5], [2520, 1260, 238, 77, 252], 4347),
        ((20, 2, 4), [10, 6, 4, 2], [30, 12, 6, 6], 54),
        ((23, 3, 6), [12, 6, 3], [70, 40, 20], 130),
        ((8, 5, 8), [5], [56], 56),
    ],
)
def test_survivors_and_fits_by_round(sizes, survivors, fits, total):
    selector = fitted(*sizes)
    history = selector.history_
    assert history["survivors"].map(len).tolist() == survivors
    assert (history["fits"].tolist(), selector.n_fits_) == (fits, total)
    assert history["survivors"].iloc[-1] == selector.get_feature_names_out().tolist()
    assert set().union(*history["groups"][0]) == set(selector.feature_names_in_)


@pytest.mark.parametrize("seed", range(12))
def test_the_default_finds_the_useful_features(seed):
    X, y = make_tree_rules(1000, 10, noise=0, random_state=seed)
    selector = TournamentSelector(random_state=seed).fit(X.iloc[:, ::-1], y)
    assert selector.get_feature_names_out().tolist() == USEFUL[::-1]


@pytest.mark.parametrize(
    "options",
    [
        {"aggregation": "mean"},
        {"aggregation": "median", "scope": "global"},
        {"penalty": 0.01},
        {"strategy": "importance"},
        {"strategy": "importance", "scope": "global", "estimator": "RandomForest"},
        {"strategy": "model"},
    ],
)
def test_each_rule_finds_an_interaction(options):
    X = np.random.default_rng(0).normal(size=(400, 6))
    selector = TournamentSelector(n_features_to_select=2, group_size=6, random_state=0, **options)
    selector.fit(X, (X[:, 1] > -0.5) & (X[:, 4] > -0.5))
    assert selector.get_support(indices=True).tolist() == [1, 4]


def test_one_group_equals_an_exhaustive_search_on_the_public_split():
    X, y = (part.to_numpy() for part in make_tree_rules(200, 6, noise=0.3, random_state=1))
    train, test = holdout_split(y, 0.3, random_state=7)

    def score(subset):
        model = GaussianNB().fit(X[train][:, subset], y[train])
        return matthews_corrcoef(y[test], model.predict(X[test][:, subset]))

    selector = TournamentSelector("naive_bayes", n_features_to_select=3, test_size=0.3)
    selector.set_params(random_state=7).fit(X, y)
    assert tuple(selector.get_support(indices=True)) == max(combinations(range(6), 3), key=score)


def test_few_features_are_all_kept_without_a_fit():
    selector = fitted(5, 5, 10)
    assert selector.get_support().all() and selector.n_fits_ == 0 and selector.history_.empty


def test_a_round_that_would_remove_everything_keeps_its_entrants():
    with pytest.warns(UserWarning, match="all 12 that entered it are kept"):
        selector = TournamentSelector(strategy="model").fit(np.ones((20, 12)), np.arange(20) % 2)
    assert selector.get_support().all() and selector.n_fits_ == 2


@pytest.mark.parametrize("options", [{"strategy": "model"}, {"penalty": 0.01}])
def test_variable_rules_take_groups_below_twice_k(options):
    assert len(fitted(20, 5, 8, **options).history_["groups"][0]) == 3


def test_verbose_reports_groups_and_rounds(capsys):
    fitted(20, 2, 4, verbose=1)
    printed = capsys.readouterr()
    assert "Round 2: 10 features in 3 group(s), 12 fit(s), 6 advance" in printed.out
    assert "0/11" in printed.err


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ((20, 5, 8), {}, "Use group_size=10"),
        ((20, 5, 8), {"scope": "global", "penalty": 0.1}, "Use group_size=10"),
        ((20, 5, 8), {"strategy": "importance"}, "Use group_size=10"),
        ((20, 0, 8), {}, "n_features_to_select must be a whole number"),
        ((20, 5, 5), {"strategy": "model"}, "must be larger than"),
        ((20, 2, 4), {"strategy": "model", "penalty": 0}, "penalty works only"),
        ((20, 2, 4), {"strategy": "importance", "penalty": 0.1}, "penalty works only"),
        ((20, 2, 4), {"penalty": -1}, "penalty must be"),
        ((20, 2, 4), {"strategy": "scores"}, "Did you mean 'score'"),
        ((20, 2, 4), {"aggregation": "min"}, "aggregation='min'"),
        ((20, 2, 4), {"scope": "all"}, "scope='all'"),
        ((100, 15, 30), {}, "A group of 30 features has too many subsets"),
        ((31, 2, 30), {"penalty": 0.1}, "A group of 30 features has too many subsets"),
        ((2000, 10, 20), {}, "fits, and the limit is 10,000,000"),
    ],
)
def test_bad_settings_are_refused(sizes, options, message):
    with pytest.raises(ValueError, match=message):
        fitted(*sizes, **options)


@pytest.mark.parametrize("strategy", ["importance", "model"])
@pytest.mark.parametrize("estimator", ["knn", "svm", "consensus", LogisticRegression()])
def test_gain_strategies_need_importances(estimator, strategy):
    with pytest.raises(ValueError, match="no feature_importances_"):
        fitted(8, 2, 4, estimator, strategy=strategy)
