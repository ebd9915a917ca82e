"""Small, silent studies, and what several tests of them share."""

import warnings

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from fibe import fibe


def study(X, y, **options):
    """`fibe()` on three folds and one core. Its warnings to the user are ignored."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", category=UserWarning, module="tests")
        return fibe(X, y, **{"nFold": 3, "n_jobs": 1, "verbose": False, **options})


def assert_same_result(first, second):
    assert first[:5] == second[:5] and first.p_value == second.p_value
    assert first.history.equals(second.history) and first.predictions.equals(second.predictions)


class Stranger(RegressorMixin, BaseEstimator):
    """Refuses to predict a value that it has learned from."""

    def fit(self, X, y):
        self.seen_, self.mean_ = X, y.mean()
        return self

    def predict(self, X):
        assert not np.isin(X, self.seen_).any(), "a patient is on both sides"
        return np.full(len(X), self.mean_)


def visits(n_patients, n_visits, n_columns, seed=0):
    """Features that are constant within a patient, each row's patient, and an unrelated outcome."""
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.repeat(np.arange(n_patients), n_visits))
    return rng.normal(size=(n_patients, n_columns))[patient], patient, rng.normal(size=n_patients)
