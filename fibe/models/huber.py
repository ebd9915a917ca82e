"""Ridge regression with Huber's loss, which gives linearSVR its final coefficients."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from fibe.arrays import Floats

# The loss turns from squared to absolute at this many mean absolute errors of plain ridge.
# For normal errors that is 1.6 standard deviations.
_BEND = 2.0
_TOLERANCE, _MOST_STEPS = 1e-6, 100


class HuberRidge(RegressorMixin, BaseEstimator):
    """Minimises the sum of Huber's loss, r² near 0, plus `alpha` times the squared coefficients.

    It wastes less of a small cohort than the machine's own loss does, and still resists outliers.
    """

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Floats, y: Floats) -> Self:
        """Repeat one ridge regression, on outcomes pulled to within the bend of the last fit."""
        means = X.mean(axis=0)
        left, singular, right = np.linalg.svd(X - means, full_matrices=False)
        gains = singular / (singular**2 + self.alpha)

        def ridge(targets: Floats) -> Floats:
            return targets.mean() + left @ (singular * gains * (targets @ left))

        fitted = ridge(y)
        bend = _BEND * np.abs(y - fitted).mean()
        for _ in range(_MOST_STEPS):
            pulled = fitted + (y - fitted).clip(-bend, bend)
            previous, fitted = fitted, ridge(pulled)
            if np.linalg.norm(fitted - previous) <= _TOLERANCE * bend * len(y) ** 0.5:
                break
        self.coef_ = (gains * (pulled @ left)) @ right
        self.intercept_ = pulled.mean() - means @ self.coef_
        return self

    def predict(self, X: Floats) -> Floats:
        return X @ self.coef_ + self.intercept_
