"""Filters, which score each feature by itself against the outcome.

They follow Marc Kaminski's spark-FeatureSelection.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from fibe.arrays import Floats
from fibe.checks import listing, one_of, seed_from, warn_user
from fibe.selectors.base import Training
from fibe.selectors.cutoffs import NUM_TOP_FEATURES, PERCENTILE, RANDOM_CUTOFF, Cutoff, checked_bins
from fibe.selectors.ranking import RankingSelector
from fibe.selectors.scores import CORRELATIONS, Scorer, gini_gain, information_gain, probe_score
from fibe.task import CLASSIFICATION


class _Filter(RankingSelector):
    def _filter(self, data: Training, scorer: Scorer, cutoff: Cutoff) -> Self:
        y = data.y.astype(np.float64)
        probe = partial(probe_score, scorer, y, seed_from(self.random_state))
        self._keep_best(scorer(data.X, y), cutoff, probe)
        return self


class CorrelationSelector(_Filter):
    """Keep the features with the largest absolute correlation with the outcome.

    Parameters
    ----------
    correlation_type : {"spearman", "pearson"}, default="spearman"
        Spearman's uses ranks, so outliers and units matter less. A constant feature scores 0.
    <shared>
    """

    def __init__(
        self,
        *,
        correlation_type: str = "spearman",
        selector_type: str = "percentile",
        num_top_features: int = NUM_TOP_FEATURES,
        percentile: float = PERCENTILE,
        random_cutoff: float = RANDOM_CUTOFF,
        random_state: Any = None,
    ) -> None:
        super().__init__(selector_type, num_top_features, percentile, random_cutoff, random_state)
        self.correlation_type = correlation_type

    def fit(self, X: Any, y: Any) -> Self:
        """Score the columns of `X`. Text labels in `y` are numbered in sorted order."""
        cutoff = self._cutoff()
        scorer = CORRELATIONS[one_of(self.correlation_type, CORRELATIONS, "correlation_type")]
        data = self._checked(X, y)
        if data.task.n_classes > 2:
            warn_user(
                f"The classes are numbered in sorted order ({listing(data.task.classes)}), and "
                "correlation treats that order as a scale. Code them as numbers yourself, or, "
                "if they have no order, use InfoGainSelector."
            )
        return self._filter(data, scorer, cutoff)


class _BinnedFilter(_Filter):
    _gain: ClassVar[Callable[..., Floats]]

    def __init__(
        self,
        *,
        n_bins: int | None = 10,
        selector_type: str = "percentile",
        num_top_features: int = NUM_TOP_FEATURES,
        percentile: float = PERCENTILE,
        random_cutoff: float = RANDOM_CUTOFF,
        random_state: Any = None,
    ) -> None:
        super().__init__(selector_type, num_top_features, percentile, random_cutoff, random_state)
        self.n_bins = n_bins

    def fit(self, X: Any, y: Any) -> Self:
        """Score the columns of `X` against the class labels `y`."""
        cutoff = self._cutoff()
        scorer = partial(self._gain, n_bins=checked_bins(self.n_bins, cutoff, "n_bins"))
        return self._filter(self._checked(X, y, kind=CLASSIFICATION), scorer, cutoff)


class GiniSelector(_BinnedFilter):
    """Keep the features that most reduce the Gini impurity of the classes.

    Parameters
    ----------
    n_bins : int or None, default=10
        Features are scored in at most this many quantile bins. None takes each value as it is.
    <shared>
    """

    _gain = staticmethod(gini_gain)


class InfoGainSelector(_BinnedFilter):
    """Keep the features that share the most information with the classes, in bits.

    Parameters
    ----------
    n_bins : int or None, default=10
        Features are scored in at most this many quantile bins. None takes each value as it is.
    <shared>
    """

    _gain = staticmethod(information_gain)
