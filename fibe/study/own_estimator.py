"""Checking the parameters of a user's own estimator, without fitting anything."""

from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline


def check_parameters(estimator: Any, argument: str) -> None:
    """Raise if scikit-learn refuses a parameter of the estimator, or of one inside it."""
    for part in (estimator, *estimator.get_params().values()):
        if _is_scikit_learns(part) and (refusal := _refusal(part)):
            raise ValueError(f"{argument} has an invalid setting. {refusal}")


def _is_scikit_learns(part: Any) -> bool:
    """A pipeline's steps are checked one by one, since some may be the user's own code."""
    is_single = isinstance(part, BaseEstimator) and not isinstance(part, Pipeline)
    return is_single and type(part).__module__.startswith("sklearn.")


def _refusal(estimator: Any) -> Exception | None:
    """`fit` checks parameters before data, and only their error is of both these types."""
    try:
        clone(estimator).fit(None, None)
    except Exception as error:
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            return error
    return None
