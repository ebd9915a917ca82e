"""Lists and shrinkage that suit the table, judged by planted truth and by LASSO."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LassoCV
from sklearn.metrics import r2_score

from fibe import FIBESelector, fibe
from tests.cohorts import TRUE, planted

N_NEW = 1000


def many_weak_effects(rng):
    X = rng.normal(size=(120 + N_NEW, 25))
    return X, X[:, :15].sum(axis=1) + 3 * rng.normal(size=len(X))


def noisy_measurements_of_one_cause(rng):
    cause = rng.normal(size=80 + N_NEW)
    X = rng.normal(size=(len(cause), 400))
    X[:, :100] += 0.5 * cause[:, None]
    return X, cause + 0.3 * rng.normal(size=len(X))


def change_between_near_copies(rng):
    X = rng.normal(size=(150 + N_NEW, 12))
    change = rng.normal(size=len(X))
    X[:, 1] = X[:, 0] + 0.1 * change
    return X, change + 0.3 * rng.normal(size=len(X))


def selected(X, y, **options):
    return FIBESelector(n_jobs=1, **options).fit(X, y).selected_features_


def shortfall(X, y):
    """LASSO's R² on new patients, less ours."""
    known, new = slice(-N_NEW), slice(-N_NEW, None)
    lasso = LassoCV(max_iter=100_000, tol=1e-3).fit(X[known], y[known])
    result = fibe(X[known], y[known], validation_cv=2, verbose=False, n_jobs=1)
    return lasso.score(X[new], y[new]) - r2_score(y[new], result.predict(X[new]))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "draw", [many_weak_effects, noisy_measurements_of_one_cause, change_between_near_copies]
)
def test_predictions_keep_up_with_lasso_where_a_short_shrunken_model_cannot(draw):
    assert np.mean([shortfall(*draw(np.random.default_rng(seed))) for seed in range(4)]) < 0.05


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_a_few_strong_effects_still_give_a_short_list(n_classes):
    lists = [selected(*planted(n_classes, 200, 40, seed)) for seed in range(5)]
    assert all(set(features[:2]) == set(TRUE) for features in lists)
    assert np.mean([len(features) for features in lists]) <= 5


@pytest.mark.filterwarnings("ignore")
def test_noise_seldom_gives_a_feature():
    tables = np.random.default_rng(0).normal(size=(20, 150, 21))
    assert np.mean([bool(selected(table[:, 1:], table[:, 0])) for table in tables]) <= 0.35


@pytest.mark.filterwarnings("ignore")
def test_a_small_narrow_cohort_keeps_most_of_its_weak_effects():
    tables = np.random.default_rng(0).normal(size=(40, 60, 5))
    sizes = [len(selected(t[:, 1:], t[:, 1:].sum(axis=1) + 4 * t[:, 0])) for t in tables]
    assert np.mean(sizes) > 0.55 * 4


def test_a_cap_overrules_the_pilot():
    X, y = many_weak_effects(np.random.default_rng(0))
    selector = FIBESelector(max_selected=4, n_jobs=1).fit(X[:300], y[:300])
    assert {len(features) for features in selector.fold_features_} == {4}


def test_a_min_gain_overrules_the_pilot():
    X, y = many_weak_effects(np.random.default_rng(0))
    selector = FIBESelector(min_gain=0.2, n_jobs=1).fit(X[:300], y[:300])
    assert {len(features) for features in selector.fold_features_} == {1}


def test_a_set_of_columns_counts_as_one_feature():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 30))).add_prefix("x")
    panel = list(X.columns[:12])
    y = X[panel].sum(axis=1) + rng.normal(size=400)
    features = selected(X, y, feature_groups={"panel": panel})
    assert features[0] == "panel"
    assert len(features) <= 3


def test_what_fixed_features_explain_needs_no_further_ones():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 30))).add_prefix("x")
    X["total"] = X.iloc[:, :20].sum(axis=1)
    assert len(selected(X, X["total"] + 2 * rng.normal(size=300), fixed_features=["total"])) <= 3


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", ["linearSVR", "ridge"])
def test_visits_are_not_mistaken_for_further_patients(model):
    patients = np.repeat(np.arange(40), 25)
    tables = np.random.default_rng(0).normal(size=(10, 40, 16))[:, patients]
    tables += 0.1 * np.random.default_rng(1).normal(size=tables.shape)
    selector = FIBESelector(model, n_jobs=1)
    sizes = [len(selector.fit(t[:, 1:], t[:, 0], patients).selected_features_) for t in tables]
    assert np.mean(sizes) < 1


def test_a_few_sites_do_not_count_as_a_few_patients():
    X, y = many_weak_effects(np.random.default_rng(0))
    selector = FIBESelector(n_jobs=1).fit(X[:160], y[:160], groups=np.arange(160) % 5)
    assert selector.get_support()[:15].sum() >= 13


def test_a_prefilters_lucky_columns_do_not_lengthen_the_list():
    cohorts = [planted(n_rows=150, n_columns=1500, seed=seed, noise=2) for seed in range(3)]
    filtered, unfiltered = (
        np.mean([len(selected(X, y, prefilter=prefilter)) for X, y in cohorts])
        for prefilter in (SelectKBest(f_regression, k=40), None)
    )
    assert filtered <= unfiltered + 2
