"""A user's own estimator: what kind of learner it is, and whether its settings are valid."""

from typing import Any

from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC, LinearSVR, NuSVC

from fibe.scoring.model import Learner, Output, final_step

_LINEAR = (LinearRegression, LogisticRegression, Ridge, LinearSVC, LinearSVR)
_SCALERS = (StandardScaler, RobustScaler, MinMaxScaler, MaxAbsScaler)


def learner_for(estimator: Any) -> Learner:
    """The estimator as the scorer takes it."""
    return Learner(
        type(final_step(estimator)).__name__,
        estimator,
        _output_of(estimator),
        is_linear=_is_linear(estimator),
        holds_rows=True,  # nothing is known about what it keeps
    )


def _output_of(estimator: Any) -> Output:
    last = final_step(estimator)
    if is_regressor(estimator):
        return "value"
    if isinstance(last, SVC | NuSVC | LinearSVC):
        return "margin"
    if isinstance(last, LogisticRegression):
        return "logit"
    # AdaBoost's probabilities all lie close to one half.
    if hasattr(estimator, "predict_proba") and not isinstance(last, AdaBoostClassifier):
        return "probability"
    return "score" if hasattr(estimator, "decision_function") else "label"


def _is_linear(estimator: Any) -> bool:
    """Whether it is a linear model, with nothing before it that could bend the columns."""
    if isinstance(estimator, Pipeline):
        *earlier, last = (step for _, step in estimator.steps)
        return all(isinstance(step, _SCALERS) for step in earlier) and _is_linear(last)
    return isinstance(estimator, _LINEAR) or getattr(estimator, "kernel", None) == "linear"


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
