"""Merging several methods' scores into one ranking."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from fibe.arrays import Floats, Ints, comparable
from fibe.checks import listing, one_of, real_number

METHODS = ("correlation", "permutation", "shap", "lofo")
AGGREGATIONS = ("rank_mean", "minmax_mean")


def checked_methods(methods: Any) -> list[str]:
    """The methods to run, in the user's order."""
    if methods is None:
        return list(METHODS[:3])
    if not pd.api.types.is_list_like(methods) or isinstance(methods, set) or not len(methods):
        raise ValueError(
            f"methods must be a list of one or more of {listing(METHODS)}, not {methods!r}."
        )
    names = [one_of(method, METHODS, "methods") for method in methods]
    if repeated := [name for name in METHODS if names.count(name) > 1]:
        raise ValueError(f"methods repeats {listing(repeated)}. List it once, and use weights.")
    return names


def method_weights(weights: Any, methods: list[str]) -> Floats:
    """The weight of each method in use."""
    if weights is not None and not isinstance(weights, Mapping):
        raise ValueError(f"weights must be a dict such as {{'shap': 2}}, not {weights!r}.")
    given = {
        one_of(method, METHODS, "A key of weights"): real_number(weight, f"weights[{method!r}]")
        for method, weight in (weights or {}).items()
    }
    in_use = np.array([given.get(method, 1.0) for method in methods])
    if not in_use.any():
        raise ValueError(f"The weights of {listing(methods)} sum to 0. Make one of them positive.")
    return in_use


def rescaled(scores: Floats) -> Floats:
    """Each column from 0 to 1, or 0 throughout if it does not vary."""
    varies = np.ptp(comparable(scores), axis=0) > 0
    above_lowest = scores - scores.min(axis=0)
    return np.divide(above_lowest, np.ptp(scores, axis=0), out=np.zeros_like(scores), where=varies)


def aggregate(scores: Floats, weights: Floats, aggregation: str) -> tuple[Floats, Ints]:
    """Each feature's meta-score, and the features from best to worst.

    Parameters
    ----------
    scores : ndarray of shape (n_features, n_methods)
        Larger is more important.
    weights : ndarray of shape (n_methods,)
    aggregation : {"rank_mean", "minmax_mean"}
        A low mean rank wins, and a high mean of rescaled scores. Ties keep the input order.
    """
    by_rank = aggregation == "rank_mean"
    values = rankdata(-comparable(scores), "min", axis=0) if by_rank else rescaled(scores)
    meta_scores = comparable(np.average(values, axis=1, weights=weights))
    return meta_scores, np.argsort(meta_scores if by_rank else -meta_scores, kind="stable")
