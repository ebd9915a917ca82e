import numpy as np
import pytest

from fibe import FIBESelector
from tests.cohorts import TRUE, planted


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


def test_many_columns_of_one_feature_do_not_crowd_out_the_rest():
    X, y = planted(n_rows=1500, n_columns=130, noise=0.3)
    panel = list(X.columns[10:])
    y += 20 * (X[panel] / X[panel].std()).sum(axis=1)
    selector = FIBESelector("ridge", feature_groups={"panel": panel}, n_jobs=1).fit(X, y)
    assert selector.selected_features_[:3] == ["panel", *TRUE]


def test_units_do_not_decide_between_copies():
    X, y = planted(n_rows=80, n_columns=60)
    X["a in other units"], X["b in other units"] = 18.016 * X["a"], np.pi - X["b"] / 3
    assert FIBESelector(n_jobs=1).fit(X, y).selected_features_[:2] == TRUE
