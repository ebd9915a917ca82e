import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, SVR

from fibe import FIBESelector
from tests.cohorts import planted


@pytest.mark.parametrize(
    ("name", "estimator", "n_classes"),
    [("ridge", Ridge(), 0), ("logistic", LogisticRegression(tol=1e-8), 2)],
)
def test_a_linear_estimator_selects_what_its_named_model_selects(name, estimator, n_classes):
    X, y = planted(n_classes, n_rows=80, n_columns=15, noise=1.5)
    named, given = (FIBESelector(model, cv=3, n_jobs=1).fit(X, y) for model in (name, estimator))
    assert named.fold_features_ == given.fold_features_


@pytest.mark.parametrize("last", [Ridge(), SVR(kernel="linear")])
def test_a_pipeline_that_bends_the_columns_finds_a_u_shape(last):
    X = np.random.default_rng(0).normal(size=(60, 25))
    X = np.vstack([X, -X])  # so no column has any straight-line relation to the outcome
    bent = make_pipeline(PolynomialFeatures(), StandardScaler(), last)
    selector = FIBESelector(bent, cv=2, max_selected=1, n_jobs=1).fit(X, X[:, 20] ** 2)
    assert selector.get_support(indices=True).tolist() == [20]


def test_the_selector_refuses_an_invalid_setting_by_its_own_argument():
    with pytest.raises(ValueError, match="estimator has an invalid setting.*'C'"):
        FIBESelector(SVC(C=-1)).fit(*planted(2))
