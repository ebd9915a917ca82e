"""Cleaning as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fibe.arrays import Floats, Name
from fibe.checks import known_names
from fibe.cohort.recipe import Recipe, learn_recipe
from fibe.cohort.rules import Rule


class CohortCleaner(TransformerMixin, BaseEstimator):
    """Turn a raw table of patients into numbers without gaps.

    Drops columns that are mostly gaps, constant, dates, free text or identifiers, encodes
    categories as indicators, and fills gaps. Everything is learned in `fit`.

    Parameters
    ----------
    keep : sequence of str or int, default=None
        Columns that are never dropped: names, or positions for an array.

    Attributes
    ----------
    blocks_ : dict
        From each kept column to the positions of its outputs.
    dropped_ : dict
        From each dropped column to the reason.
    logs_ : dict of DataFrame
        `dropped_features_log`, `mapping_list` and `imputation_log`.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only when all columns have text names.
    """

    def __init__(self, keep: Sequence[Name] | None = None) -> None:
        self.keep = keep

    def fit(self, X: Any, y: Any = None) -> "CohortCleaner":
        """Learn the cleaning from the rows of `X`. `y` is ignored."""
        if isinstance(X, pd.DataFrame):
            frame = validate_data(self, X, skip_check_array=True)
        else:
            frame = self._frame_from_array(X, reset=True)
        keep = [] if self.keep is None else np.atleast_1d(np.array(self.keep, object)).tolist()
        known_names(keep, frame.columns, "keep")
        recipe = learn_recipe(frame, clean=True, keep=keep)
        self.recipe_ = recipe.to_dict()  # lists and dicts, which any serialiser can store
        self.columns_ = frame.columns.tolist()
        self.blocks_, self.dropped_ = recipe.blocks, recipe.dropped
        return self

    def transform(self, X: Any) -> Floats:
        """Clean any rows. A DataFrame is matched by name, and needs only the kept columns."""
        recipe = self._recipe()
        if not isinstance(X, pd.DataFrame):
            X = self._frame_from_array(X, reset=False).set_axis(self.columns_, axis=1)
        return recipe.apply(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the outputs, such as "age" and "cp = typical angina"."""
        recipe = self._recipe()
        renamed = dict(zip(self.columns_, self._input_names(input_features), strict=True))
        rules: dict[Name, Rule] = {renamed[name]: rule for name, rule in recipe.rules.items()}
        return np.array(Recipe(rules, {}, clean=True).output_names, dtype=np.object_)

    @property
    def logs_(self) -> dict[str, pd.DataFrame]:
        """What was dropped, recoded and filled."""
        return self._recipe().logs()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _recipe(self) -> Recipe:
        check_is_fitted(self)
        return Recipe.from_dict(self.recipe_)

    def _frame_from_array(self, X: Any, reset: bool) -> pd.DataFrame:
        dtype = object if isinstance(X, list) else None
        array = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite=False)
        return pd.DataFrame(array).infer_objects()

    def _input_names(self, given: Any) -> list[str]:
        fitted = getattr(self, "feature_names_in_", None)
        if given is None:
            return [f"x{i}" for i in range(self.n_features_in_)] if fitted is None else list(fitted)
        if fitted is not None and list(given) != list(fitted):
            raise ValueError("input_features is not equal to feature_names_in_.")
        if len(given) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
        return list(given)
