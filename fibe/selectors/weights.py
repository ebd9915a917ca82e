"""Scores from a model's weights, for the scikit-learn selectors and the Spark stages."""

from typing import Any

import numpy as np
from scipy import sparse

from fibe.arrays import Floats

NORMALIZERS = ("max", "sum")


def checked_weights(weights: Any, n_features: int, argument: str, *, rows: bool = False) -> Floats:
    """Copy one weight for each feature; with `rows`, a matrix that has one or more such rows."""
    try:
        array = np.array(weights.toarray() if sparse.issparse(weights) else weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{argument} must hold one number for each feature.") from error
    shaped = np.atleast_2d(array)
    if shaped.shape[1:] != (n_features,) or len(shaped) == 0 or (len(shaped) > 1 and not rows):
        raise ValueError(
            f"{argument} has shape {array.shape}, but there are {n_features} features. "
            f"Give {'rows' if rows else 'a list'} of length {n_features}, in column order."
        )
    if not np.isfinite(shaped).all():
        raise ValueError(f"{argument} has missing or infinite values. Use 0 for no weight.")
    return shaped if rows else shaped[0]


def coefficient_scores(coefficients: Floats, magnitudes: Floats | float, normalize: str) -> Floats:
    """Sum each column's absolute coefficients, scale them, and divide by their "max" or "sum"."""
    scores = np.abs(coefficients).sum(axis=0) * magnitudes
    divisor = scores.max() if normalize == "max" else scores.sum()
    return scores / divisor if divisor else scores
