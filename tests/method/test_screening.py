import numpy as np
import pytest
from sklearn.linear_model import lars_path

from fibe import FIBESelector
from fibe.method.screening import stagewise_entrants
from tests.cohorts import TRUE, planted


def standard(lines):
    return (lines - lines.mean(axis=1, keepdims=True)) / lines.std(axis=1, keepdims=True)


def wide(seed):
    rng = np.random.default_rng(seed)
    lines = standard(rng.normal(size=(1000, 100)))
    return lines, standard(([[3, -2, 1.5]] @ lines[[700, 5, 40]]) + rng.normal(size=100))


@pytest.mark.parametrize("seed", range(3))
def test_the_planted_lines_enter_first_as_on_the_lasso_path(seed):
    lines, outcomes = wide(seed)
    on_path = lars_path(lines.T, outcomes[0], max_iter=3)[1]
    assert set(stagewise_entrants(lines, outcomes, 30)[:3]) == set(on_path) == {700, 5, 40}


def test_no_more_enter_than_asked():
    assert len(stagewise_entrants(*wide(0), most=2)) == 2


def test_few_useless_lines_enter():
    lines = standard(np.random.default_rng(0).normal(size=(1020, 100)))
    counts = [len(stagewise_entrants(lines[20:], noise[None], 30)) for noise in lines[:20]]
    assert np.mean(counts) < 5


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_a_wide_table_gives_up_its_planted_features(n_classes):
    X, y = planted(n_classes, n_rows=120, n_columns=600, noise=0.3)
    X["constant"] = 1.0
    assert set(FIBESelector(n_jobs=1).fit(X, y).selected_features_[:2]) == set(TRUE)


def test_copies_of_a_fixed_feature_do_not_crowd_out_the_rest():
    X, y = planted(n_rows=60, n_columns=200, noise=0.3)
    X.iloc[:, 100:] = 0.01 * X.iloc[:, 100:] + X[["a"]].to_numpy()
    selector = FIBESelector("ridge", fixed_features=["a"], n_jobs=1).fit(X, y)
    assert selector.selected_features_[:2] == TRUE
