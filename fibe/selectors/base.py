"""What every selector shares: the checks of its data, and scikit-learn's interface.

Checks of single parameters are in `fibe.checks`.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fibe.arrays import Flags, Floats, Ints
from fibe.cohort.arguments import check_distinct_names, check_numeric, check_rows_pair
from fibe.selectors.labels import checked_groups, checked_labels
from fibe.task import CLASSIFICATION, Task, make_task


class Training(NamedTuple):
    """Checked training data. `y` holds floats or class codes, and `groups` integer codes."""

    X: Floats
    y: np.ndarray
    groups: Ints | None
    task: Task


class Selector(SelectorMixin, BaseEstimator):
    """Base of the selectors. `fit` sets `support_`, a mask over the input columns."""

    support_: Flags

    def _checked_table(self, X: Any) -> Floats:
        """`X` as floats, noting its width and names. Gaps pass if the `allow_nan` tag is set."""
        allow_gaps = get_tags(self).input_tags.allow_nan
        if isinstance(X, pd.DataFrame):
            check_distinct_names(X.columns, "X")
            check_numeric(X, "X", allow_gaps=allow_gaps)
        finite = "allow-nan" if allow_gaps else True
        return validate_data(
            self, X, dtype=np.float64, ensure_all_finite=finite, ensure_min_samples=2
        )

    def _checked(self, X: Any, y: Any, groups: Any = None, kind: str | None = None) -> Training:
        """Check the arguments of `fit`. `kind` is as for `make_task`."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        table = self._checked_table(X)
        outcome = checked_labels(y, "y", as_numbers=kind != CLASSIFICATION)
        codes = None if groups is None else checked_groups(groups)
        for argument, given, read in (("y", y, outcome), ("groups", groups, codes)):
            if given is not None:
                check_rows_pair(table, read, "X", argument)
                if isinstance(X, pd.DataFrame) and isinstance(given, pd.DataFrame | pd.Series):
                    self._check_order(X, given, argument)
        task = make_task(outcome, kind)
        return Training(table, task.encode(outcome, "y"), codes, task)

    def _check_order(self, X: pd.DataFrame, column: Any, argument: str) -> None:
        """Raise if the indexes show that the rows were sorted or shuffled apart."""
        check_rows_pair(X, column, "X", argument)

    def _names_of(self, columns: Iterable[int]) -> list[Any]:
        """Column names if `fit` was given them, otherwise the indices."""
        names = getattr(self, "feature_names_in_", None)
        return [int(column) if names is None else names[column] for column in columns]

    def _keep(self, columns: Iterable[int]) -> None:
        """Set `support_` from the indices of the selected columns."""
        self.support_ = np.isin(np.arange(self.n_features_in_), list(columns))

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
