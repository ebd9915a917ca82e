"""The base of the selectors that give each feature one score and keep the best."""

from collections.abc import Callable
from typing import Any

from fibe.arrays import Floats
from fibe.selectors.base import Selector
from fibe.selectors.cutoffs import Cutoff, read_cutoff

_SHARED_DOC = """\
selector_type : {"percentile", "num_top_features", "random_cutoff"}, default="percentile"
        Which of the next three parameters decides how many features stay. At least one does.
    num_top_features : int, default=50
        Keep this many.
    percentile : float, default=0.5
        Keep this fraction, from 0 to 1, rounded down.
    random_cutoff : float, default=0.05
        Keep the features that score as high as a probe, and this fraction of the others.
        A filter's probe is a column of noise; for a model's weights it is their mean.
    random_state : int, RandomState or None, default=None
        Seeds a filter's probe, or a model that has no seed of its own.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        The score of each input column. Higher is better.
    selected_features_ : list
        Names, or indices if `X` had none, best first. `transform` keeps the input's order."""


class RankingSelector(Selector):
    """Applies the cut-off. `<shared>` in a subclass's docstring becomes the text they all share."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls.__doc__:
            cls.__doc__ = cls.__doc__.replace("<shared>", _SHARED_DOC)

    def __init__(
        self,
        selector_type: str,
        num_top_features: int,
        percentile: float,
        random_cutoff: float,
        random_state: Any,
    ) -> None:
        self.selector_type = selector_type
        self.num_top_features = num_top_features
        self.percentile = percentile
        self.random_cutoff = random_cutoff
        self.random_state = random_state

    def _cutoff(self) -> Cutoff:
        names = ("selector_type", "num_top_features", "percentile", "random_cutoff")
        return read_cutoff(self.get_params(deep=False), names)

    def _keep_best(self, scores: Floats, cutoff: Cutoff, probe: Callable[[], float]) -> None:
        best_first = cutoff.choose(scores, probe)
        self.scores_ = scores
        self.selected_features_ = self._names_of(best_first)
        self._keep(best_first)
