import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import huber
from sklearn.linear_model import Ridge

from fibe.models.huber import HuberRidge


def minimised_by_scipy(X, y, alpha):
    bend = 2 * np.abs(y - Ridge(alpha).fit(X, y).predict(X)).mean()

    def objective(weights):
        residuals = y - weights[0] - X @ weights[1:]
        return 2 * huber(bend, residuals).sum() + alpha * weights[1:] @ weights[1:]

    return minimize(objective, np.zeros(X.shape[1] + 1), jac="3-point", tol=1e-10).x


@given(st.integers(0, 1000), st.integers(5, 60), st.integers(1, 12), st.sampled_from([0.2, 4, 20]))
def test_it_minimises_its_objective(seed, n_rows, n_columns, alpha):
    rng = np.random.default_rng(seed)
    X = rng.normal(1, 1, (n_rows, n_columns))
    X[:, -1] = X[:, 0]
    y = 3 + X[:, 0] + rng.standard_t(2, n_rows)
    model = HuberRidge(alpha).fit(X, y)
    expected = minimised_by_scipy(X, y, alpha)
    np.testing.assert_allclose([model.intercept_, *model.coef_], expected, atol=2e-3)


def test_a_mistyped_outcome_hardly_moves_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = X @ [1, -1] + 0.3 * rng.normal(size=200)
    y[X[:, 0].argmax()] = 100
    assert Ridge().fit(X, y).coef_[0] > 1.8
    assert HuberRidge().fit(X, y).coef_ == pytest.approx([1, -1], abs=0.1)


def test_a_constant_outcome_is_predicted_as_it_is():
    X = np.arange(12.0).reshape(6, 2)
    assert HuberRidge().fit(X, np.full(6, 7.0)).predict(X) == pytest.approx(7)
