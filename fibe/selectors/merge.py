"""The union of several selections, after the merger in Marc Kaminski's spark-FeatureSelection."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fibe.checks import flag, listing
from fibe.cohort.arguments import check_distinct_names
from fibe.method.design import group_argument
from fibe.selectors.base import Selector
from fibe.selectors.names import input_names, output_names


class MergeSelector(Selector):
    """Keep each feature that any of several selectors keeps. Features match by name.

    Parameters
    ----------
    selectors : list of (str, selector)
        The members. One may be a Pipeline that keeps the column names and ends in a selector.
        Their parameters are reached as `<name>__<parameter>`.
    use_original : bool, default=True
        Whether `transform` takes values from its input. If False, each comes from the first
        member that selected it, as that member's steps left it.

    Attributes
    ----------
    selectors_ : list of (str, selector)
        The fitted clones.
    selected_features_ : list
        Names, or indices if `X` had none, in input order. Names that a member made come last.
    """

    def __init__(self, selectors: list[tuple[str, Any]], *, use_original: bool = True) -> None:
        self.selectors = selectors
        self.use_original = use_original

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fit a clone of each member, which checks the data. Those that take `groups` get them."""
        self._check_members()
        use_original = flag(self.use_original, "use_original")
        if isinstance(X, pd.DataFrame):
            check_distinct_names(X.columns, "X")
        self.selectors_ = [
            (name, clone(member).fit(X, y, **group_argument(member, groups)))
            for name, member in self.selectors
        ]
        validate_data(self, X, skip_check_array=True)
        position = {name: index for index, name in enumerate(input_names(self))}
        chosen = self._sources()
        made = [name for name in chosen if name not in position]
        if made and use_original:
            raise ValueError(
                f"The members selected {listing(made)}, which X does not have. Use steps that "
                "keep the column names, or set use_original=False."
            )
        columns = sorted(position[name] for name in chosen if name in position)
        self._keep(columns)
        self._made_names = made
        self.selected_features_ = self._names_of(columns) + made
        return self

    def transform(self, X: Any) -> Any:
        """Reduce `X` to the union of the members' features."""
        check_is_fitted(self, "support_")
        if self.use_original:
            return super().transform(X)
        outputs = [_dense(member.transform(X)) for _, member in self.selectors_]
        sources = self._sources()
        places = [sources[name] for name in self.get_feature_names_out()]
        if not places:
            return outputs[0]
        return np.column_stack([outputs[member][:, column] for member, column in places])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns that `transform` returns."""
        kept = super().get_feature_names_out(input_features)
        return np.array([*kept, *self._made_names], dtype=object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters; if `deep`, also the members and theirs."""
        parameters = super().get_params(deep=False)
        for name, member in self._members().items() if deep else ():
            parameters[name] = member
            parameters |= {f"{name}__{key}": value for key, value in member.get_params().items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters, replace members by name, or set theirs as `<name>__<parameter>`."""
        self.selectors = parameters.pop("selectors", self.selectors)
        if parameters.keys() & self._members().keys():
            self.selectors = [(name, parameters.pop(name, old)) for name, old in self.selectors]
        return super().set_params(**parameters)

    def _members(self) -> dict[str, Any]:
        """The well-formed members. scikit-learn lets any value be set, and `fit` then objects."""
        pairs = self.selectors if isinstance(self.selectors, list | tuple) else []
        return dict(pair for pair in pairs if _is_member(pair))

    def _check_members(self) -> None:
        members = self._members()
        if not members or len(members) != len(self.selectors):
            raise ValueError(
                "selectors must be a list of one or more (name, selector) pairs with distinct "
                "names, such as [('gini', GiniSelector())]. A Pipeline must end in a selector."
            )
        taken = [name for name in members if "__" in name or name in self.get_params(deep=False)]
        if taken:
            raise ValueError(f"Rename {listing(taken)} in selectors: it reads as a parameter.")

    def _sources(self) -> dict[str, tuple[int, int]]:
        """For each selected name, the first member that has it, and its column there."""
        sources: dict[str, tuple[int, int]] = {}
        for index, (label, member) in enumerate(self.selectors_):
            names = output_names(member, input_names(self), f"Member '{label}'")
            for column, name in enumerate(names):
                sources.setdefault(name, (index, column))
        return sources

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        members = self._members().values()
        tags.target_tags.required = any(
            get_tags(_step(m, -1)).target_tags.required for m in members
        )
        tags.input_tags.allow_nan = all(get_tags(_step(m, 0)).input_tags.allow_nan for m in members)
        tags.input_tags.sparse = all(get_tags(member).input_tags.sparse for member in members)
        return tags


def _step(member: Any, end: int) -> Any:
    """The first (0) or last (-1) step that a member runs."""
    if not isinstance(member, Pipeline):
        return member
    steps = [step for _, step in member.steps if step not in (None, "passthrough")]
    return _step(steps[end], end)


def _is_member(pair: Any) -> bool:
    is_pair = isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str)
    return is_pair and not isinstance(pair[1], type) and hasattr(_step(pair[1], -1), "get_support")


def _dense(table: Any) -> np.ndarray:
    return table.toarray() if sparse.issparse(table) else np.asarray(table)
