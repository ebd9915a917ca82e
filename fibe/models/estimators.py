"""scikit-learn estimators for the named models that it has no fitting class for."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from fibe.arrays import Floats
from fibe.scoring.compiled.linear_svm import LinearSvmEngine
from fibe.scoring.engine import Fits


class _LinearMachine(BaseEstimator):
    """libsvm's linear problem through our solver, whose cost is not quadratic in the rows."""

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _solve(self, X: Floats, targets: np.ndarray, weights: Floats, n_classes: int) -> Self:
        rows, members = np.arange(len(X)), np.arange(X.shape[1])
        columns, bounds = np.ascontiguousarray(X.T, dtype=float), np.array([0, len(X)])
        targets = np.ascontiguousarray(targets, dtype=float)
        fits = Fits(columns, rows, targets, weights, bounds, rows[:0], 0 * bounds, n_classes, 0)
        engine = LinearSvmEngine(fits, self.C)
        solution = engine.solve(members, np.array([0, len(members)]), members[:0])[0, 0, 0]
        self.coef_ = solution[1:]
        self.intercept_ = solution[0] - self.coef_ @ engine.means[0]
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
