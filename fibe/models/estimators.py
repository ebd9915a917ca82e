"""scikit-learn estimators for the named models that it has no fitting class for."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from fibe.arrays import Floats
from fibe.scoring.compiled.linear_svm import LinearSvmEngine
from fibe.scoring.compiled.logistic import WIDEST_NEWTON, LogisticEngine
from fibe.scoring.engine import Fits


def _one_fit(X: Floats, targets: np.ndarray, weights: Floats, n_classes: int) -> Fits:
    rows, bounds = np.arange(len(X)), np.array([0, len(X)])
    columns, targets = (
        np.array(part, dtype=float, order="C") for part in (np.transpose(X), targets)
    )
    return Fits(columns, rows, targets, weights, bounds, rows[:0], 0 * bounds, n_classes, 0)


class _LinearMachine(BaseEstimator):
    """libsvm's linear problem through our solver, whose cost is not quadratic in the rows."""

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _solve(self, X: Floats, targets: np.ndarray, weights: Floats, n_classes: int) -> Self:
        engine = LinearSvmEngine(_one_fit(X, targets, weights, n_classes), self.C)
        (self.coef_,), (self.intercept_,) = engine.solve_on_all_columns()
        return self


class LinearMachineRegressor(RegressorMixin, _LinearMachine):
    """`SVR(kernel="linear", epsilon=0.2)`."""

    def fit(self, X: Floats, y: Floats) -> Self:
        return self._solve(X, y, np.ones(len(X)), n_classes=0)

    def predict(self, X: Floats) -> Floats:
        return X @ self.coef_ + self.intercept_


class LinearMachineClassifier(ClassifierMixin, _LinearMachine):
    """`SVC(kernel="linear")` for two classes."""

    def __init__(self, C: float = 1.0, class_weight: Any = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: Floats, y: np.ndarray) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"This machine separates two classes, not {len(self.classes_)}.")
        return self._solve(X, codes, compute_sample_weight(self.class_weight, y), n_classes=2)

    def decision_function(self, X: Floats) -> Floats:
        return X @ self.coef_ + self.intercept_

    def predict(self, X: Floats) -> np.ndarray:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


class NewtonLogistic(LogisticRegression):
    """`LogisticRegression()` by our solver. scikit-learn's stall on columns of unlike scale."""

    def fit(self, X: Floats, y: np.ndarray) -> Self:
        if X.shape[1] > WIDEST_NEWTON:
            return super().fit(X, y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        engine = LogisticEngine(_one_fit(X, codes, np.ones(len(X)), len(self.classes_)))
        self.coef_, self.intercept_ = engine.solve_on_all_columns()
        return self


class RescaledSVC(SVC):
    """An SVC for boosting. Weights that sum to 1 would divide its C by the number of rows."""

    def fit(self, X: Floats, y: np.ndarray, sample_weight: Floats | None = None) -> Self:
        if sample_weight is not None:
            sample_weight = sample_weight / np.mean(sample_weight)
        return super().fit(X, y, sample_weight)


class AbstainingAdaBoost(AdaBoostClassifier):
    """AdaBoost that abstains, where scikit-learn's raises, if no learner beats chance."""

    def fit(self, X: Floats, y: np.ndarray, sample_weight: Floats | None = None) -> Self:
        try:
            return super().fit(X, y, sample_weight)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
        self.estimators_ = [DummyClassifier().fit(X, y)]
        self.estimator_weights_ = np.ones(1)
        return self
