"""Following columns by name through scikit-learn transformers."""

from typing import Any


def input_names(fitted: Any) -> list[str]:
    """The names of the columns that an estimator was fitted on, or scikit-learn's stand-ins."""
    if hasattr(fitted, "feature_names_in_"):
        return list(fitted.feature_names_in_)
    return [f"x{index}" for index in range(fitted.n_features_in_)]


def output_names(fitted: Any, names: list[str], argument: str) -> list[str]:
    """The names of the columns that a transformer makes from those called `names`."""
    try:
        return list(fitted.get_feature_names_out(names))
    except AttributeError as error:
        raise ValueError(
            f"{argument} has a step that does not name its output columns. Each step needs "
            "get_feature_names_out; for a FunctionTransformer, pass feature_names_out='one-to-one'."
        ) from error
