"""The scikit-learn selector that merges several measures of importance."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fibe.checks import job_count, listing, one_of, seed_from, warn_user, whole_number
from fibe.cohort.arguments import check_distinct_names
from fibe.folds import check_cv
from fibe.metrics import find_metric
from fibe.models.catalogue import find_model, kind_of_model
from fibe.scoring.sample import Sample
from fibe.selectors.base import Selector, Training
from fibe.selectors.consensus.aggregation import (
    AGGREGATIONS,
    aggregate,
    checked_methods,
    method_weights,
)
from fibe.selectors.consensus.measures import Measures, chosen_metric, read_as_by_sklearn
from fibe.selectors.split_fit import usable_splits

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ConsensusSelector(Selector):
    """Score the features in up to four ways, merge the scores, and keep the best.

    Parameters
    ----------
    estimator : estimator or str
        A classifier or regressor, which is cloned; or a model name as in `fibe()`, which is
        given standardised columns.
    methods : list of {"correlation", "permutation", "shap", "lofo"}, optional
        The first three by default. "lofo" refits the model without each feature.
    aggregation : {"rank_mean", "minmax_mean"}, default="rank_mean"
        Average the methods' ranks (lowest wins), or their scores rescaled to 0-1 (highest wins).
    n_features_to_select : int, optional
        By default every feature is kept, best first.
    weights : dict, optional
        From method to weight. A method that is left out weighs 1.
    n_jobs : int or None, default=-1
        Never changes the result.
    scoring : str or callable, optional
        For permutation and LOFO. By default "r2", "roc_auc" for two classes, and for more
        "roc_auc_ovr", or "balanced_accuracy" if the model gives no probabilities.
    cv : int or splitter, default=3
        A number of folds is shuffled, stratified for classes, and keeps groups whole.
    importance_on : {"heldout", "train"}, default="heldout"
        The rows that permutation and SHAP are measured on. "train" fits one model to all rows.
    n_repeats : int, default=5
        Shuffles for each feature and fold.
    random_state : int, RandomState or None, default=42
        Seeds the folds, shuffles and samples, and a model that has no seed of its own.

    Attributes
    ----------
    importance_df_ : DataFrame
        A row for each feature, best first: each method's raw score, and then `meta_score`.
    best_features_ : list
        The selected names, best first, which is the order that `transform` gives.
    feature_names_ : list
        All names in input order; "feature_0" and so on for an array.
    """

    def __init__(
        self,
        estimator: Any,
        methods: list[str] | None = None,
        aggregation: str = "rank_mean",
        n_features_to_select: int | None = None,
        weights: dict[str, float] | None = None,
        n_jobs: int | None = -1,
        scoring: Any = None,
        *,
        cv: Any = 3,
        importance_on: str = "heldout",
        n_repeats: int = 5,
        random_state: Any = 42,
    ) -> None:
        self.estimator = estimator
        self.methods = methods
        self.aggregation = aggregation
        self.n_features_to_select = n_features_to_select
        self.weights = weights
        self.n_jobs = n_jobs
        self.scoring = scoring
        self.cv = cv
        self.importance_on = importance_on
        self.n_repeats = n_repeats
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Score and rank the columns of `X`. No group in `groups` is split between folds."""
        methods = checked_methods(self.methods)
        weights = method_weights(self.weights, methods)
        aggregation = one_of(self.aggregation, AGGREGATIONS, "aggregation")
        data = self._checked(X, y, groups, self._kind())
        n_kept = self._n_kept()
        scores = self._measures(data, methods).scores(methods)
        meta_scores, best_first = aggregate(scores, weights, aggregation)

        self._has_names = isinstance(X, pd.DataFrame)
        stand_ins = (f"feature_{column}" for column in range(self.n_features_in_))
        self.feature_names_ = list(X.columns if self._has_names else stand_ins)
        table = pd.DataFrame(scores, index=self.feature_names_, columns=methods)
        self.importance_df_ = table.assign(meta_score=meta_scores).iloc[best_first]
        self._columns = best_first[:n_kept]
        self.best_features_ = [self.feature_names_[column] for column in self._columns]
        self._keep(self._columns)
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns, best first. A DataFrame's are found by name, and it stays one."""
        check_is_fitted(self, "support_")
        if not isinstance(X, pd.DataFrame):
            table = validate_data(self, X, dtype=None, ensure_all_finite=False, reset=False)
            return table[:, self._columns]
        if not self._has_names:
            validate_data(self, X, skip_check_array=True, reset=False)
            return X.iloc[:, self._columns]
        check_distinct_names(X.columns, "X")
        if missing := [name for name in self.best_features_ if name not in X.columns]:
            raise ValueError(
                f"X lacks the selected columns {listing(missing, limit=50)}. Give it the names "
                "that it had in fit."
            )
        return X[self.best_features_]

    def inverse_transform(self, X: Any) -> Any:
        """Put the selected columns back in their places, with zeros for the others."""
        restored = super().inverse_transform(X)
        restored[:, self._columns] = restored[:, self.support_]
        return restored

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns that `transform` returns, best first."""
        in_input_order = super().get_feature_names_out(input_features)
        if input_features is None:
            return np.array([str(name) for name in self.best_features_], dtype=object)
        return in_input_order[self._columns.argsort().argsort()]

    def plot(
        self,
        top_n: int = 15,
        title: str = "Consensus Feature Selection Heatmap",
        *,
        ax: "Axes | None" = None,
        show: bool = True,
    ) -> "Axes":
        """Draw each method's view of the best `top_n` features; darker is more important.

        With `show`, the figure is then displayed by `pyplot.show()`.
        """
        from matplotlib import pyplot

        from fibe.selectors.consensus.heatmap import plot_heatmap

        check_is_fitted(self, "support_")
        best = self.importance_df_.head(whole_number(top_n, "top_n"))
        ax = plot_heatmap(best.drop(columns="meta_score"), title, ax)
        if show:
            pyplot.show()
        return ax

    def _check_order(self, X: pd.DataFrame, column: Any, argument: str) -> None:
        """Only warn, since this selector promises to pair rows by position."""
        try:
            super()._check_order(X, column, argument)
        except ValueError as doubt:
            warn_user(f"{doubt} They are now paired by position.")

    def _kind(self) -> str | None:
        """Regression or classification, if the model or the metric says which."""
        kind = kind_of_model(self.estimator, "estimator")
        return kind or (None if self.scoring is None else find_metric(self.scoring, "scoring").kind)

    def _n_kept(self) -> int:
        if self.n_features_to_select is None:
            return self.n_features_in_
        wanted = whole_number(self.n_features_to_select, "n_features_to_select")
        if wanted > self.n_features_in_:
            warn_user(
                f"n_features_to_select={wanted}, but X has {self.n_features_in_} features, so "
                "all are kept."
            )
        return wanted

    def _measures(self, data: Training, methods: list[str]) -> Measures:
        sample, seed = Sample.of(data.X, data.y, data.task), seed_from(self.random_state)
        model = find_model(self.estimator, data.task.kind, "estimator")
        metric = chosen_metric(self.scoring, model, data.task.n_classes)
        cv = check_cv(self.cv)
        on_train = one_of(self.importance_on, ("heldout", "train"), "importance_on") == "train"
        uses_folds = "lofo" in methods or (not on_train and methods != ["correlation"])
        return Measures(
            sample=sample,
            model=read_as_by_sklearn(model, metric, sample),
            metric=metric,
            splits=usable_splits(cv, sample, data.groups, seed, "cv") if uses_folds else [],
            on_train=on_train,
            n_repeats=whole_number(self.n_repeats, "n_repeats"),
            seed=seed,
            n_jobs=job_count(self.n_jobs),
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = not isinstance(self.estimator, str)
        return tags
