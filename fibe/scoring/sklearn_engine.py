"""The engine for any scikit-learn estimator, which is also the oracle for the compiled ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from fibe.arrays import Floats, Subset
from fibe.parallel import stop_if_abandoned
from fibe.scoring.engine import Fits
from fibe.scoring.model import Output

_ABSENT_SCORE = -30.0


class SklearnEngine:
    """Fits a clone for each subset and fit. The estimator applies its own class weights."""

    def __init__(self, fits: Fits, estimator: Any, output: Output) -> None:
        self.fits, self.estimator, self.output = fits, estimator, output

    def predict(self, subsets: Sequence[Subset], base: Subset) -> Floats:
        return np.array([self._predict_one(self.fits.columns[list(s)].T) for s in subsets])

    def _predict_one(self, X: Floats) -> Floats:
        fits = self.fits
        targets = fits.targets.astype(np.int64) if fits.n_classes else fits.targets
        outputs = []
        for f in range(len(fits)):
            stop_if_abandoned()
            train = slice(fits.starts[f], fits.starts[f + 1])
            queries = fits.queries[fits.query_starts[f] : fits.query_starts[f + 1]]
            fitted = fit_on_codes(self.estimator, X[fits.rows[train]], targets[train])
            present = np.unique(targets[train]) if fits.n_classes else targets[:0]
            outputs.append(outputs_of(fitted, X[queries], self.output, present, fits.n_classes))
        return np.concatenate(outputs, axis=-1)


def fit_on_codes(estimator: Any, X: Floats, y: np.ndarray) -> Any:
    """Fit a clone. Class codes are renumbered without gaps, which XGBoost insists on."""
    return clone(estimator).fit(
        X, np.unique(y, return_inverse=True)[1] if y.dtype.kind == "i" else y
    )


def outputs_of(
    fitted: Any, X: Floats, output: Output, present: np.ndarray, n_classes: int
) -> Floats:
    """What `fit_on_codes` learned from the classes `present`, as (n_outputs, n_rows)."""
    if output == "value":
        return np.asarray(fitted.predict(X), dtype=float).reshape(1, -1)
    if output == "label":
        known = np.eye(len(present))[np.ravel(fitted.predict(X)).astype(np.int64)].T
    elif output == "probability":
        known = fitted.predict_proba(X).T
    else:
        known = np.asarray(fitted.decision_function(X)).reshape(len(X), -1).T
        if len(known) == 1:
            known = np.concatenate([-known, known]) / (1 if n_classes == 2 else 2)
    absent = 0.0 if output in ("label", "probability") else _ABSENT_SCORE
    outputs = np.full((n_classes, len(X)), absent)
    outputs[present] = known
    return outputs[1:] if n_classes == 2 else outputs
