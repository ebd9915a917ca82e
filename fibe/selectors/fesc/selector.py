"""The scikit-learn selector that keeps one feature from each agreed cluster."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pandas.api.types import is_list_like
from sklearn.base import ClassifierMixin
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fibe.checks import job_count, seed_from, verbosity, warn_user, whole_number
from fibe.cohort import cells
from fibe.cohort.arguments import check_rows_pair
from fibe.folds import check_cv
from fibe.models.catalogue import find_model
from fibe.scoring.model import Model, seeded
from fibe.scoring.sample import Sample
from fibe.selectors.base import Selector
from fibe.selectors.fesc.clustering import Consensus, find_clusterers
from fibe.selectors.fesc.nested import OuterFold, Search, nested_splits, winning_fold
from fibe.selectors.fesc.outputs import performance_lines, plot_errors
from fibe.selectors.labels import checked_labels
from fibe.selectors.split_fit import for_all_classes
from fibe.task import CLASSIFICATION, Task

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_FEATURES = 5000
_MOST_BY_DEFAULT = 10


class FeSCSelector(ClassifierMixin, Selector):
    """Keep one feature from each family that several clusterings agree on. For classification.

    Clustering ignores the outcome, so a predictive feature that resembles no other can be
    dropped. `min_cluster_size=1` lets it through.

    Parameters
    ----------
    n_features_to_select : int or list of int, optional
        Candidates for the number of clusters (FeSC's Mr), which limits the number selected.
        By default 1 to 10.
    min_cluster_size : int, default=2
        The smallest agreed cluster that counts (FeSC's nu).
    outer_cv, inner_cv : int or splitter, default=5
        A number of folds is shuffled, stratified, and keeps groups whole.
    clusterers : sequence, default=("spectral", "hierarchical")
        Two or more of these names, or of callables ``(similarity, n_clusters) -> labels``.
    estimator : classifier or str, optional
        By default "gaussianSVC". A model named as in `fibe()` is given standardised columns.
    n_jobs : int, optional
        Never changes the result.
    random_state : int, RandomState or None, default=None
    verbose : bool, default=0
        Print `report()` after fitting.

    Attributes
    ----------
    selected_features_ : list
        Names, or indices if `X` had none, in input order.
    estimator_, classes_ : classifier, ndarray
        The model of the selected columns on all rows, and its classes.
    best_fold_, best_n_features_ : int
        The winning outer fold, counted from 0, and the candidate that it chose.
    clusters_ : list of lists
        That fold's clusters as column indices, largest first.
    fold_features_, outer_errors_ : list of lists, ndarray
        Each outer fold's selection and held-out error; empty and NaN if it found none.
    inner_errors_ : ndarray of shape (n_outer_folds, n_candidates, n_inner_folds)
        Candidates are in rising order. NaN marks an empty selection.
    """

    def __init__(
        self,
        n_features_to_select: Any = None,
        min_cluster_size: int = 2,
        outer_cv: Any = 5,
        inner_cv: Any = 5,
        clusterers: Any = ("spectral", "hierarchical"),
        estimator: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.min_cluster_size = min_cluster_size
        self.outer_cv = outer_cv
        self.inner_cv = inner_cv
        self.clusterers = clusterers
        self.estimator = estimator
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Select from the training set. No group in `groups` is split, in either loop."""
        X, y, groups, task = self._checked(X, y, groups, CLASSIFICATION)
        search, sample, verbose = self._search(), Sample.of(X, y, task), verbosity(self.verbose)
        loops = check_cv(self.outer_cv, "outer_cv"), check_cv(self.inner_cv, "inner_cv")
        nests = nested_splits(*loops, sample, groups, search.seed)
        self._record(search.run(sample, nests, job_count(self.n_jobs)), search)
        self.estimator_ = _final_estimator(search.model, task, search.seed)
        self.estimator_.fit(X[:, self.support_], task.decode(y))
        self.classes_ = self.estimator_.classes_
        if verbose:
            print(self.report())
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The final model's labels for a table with all the original columns."""
        check_is_fitted(self, "estimator_")
        table = validate_data(self, X, dtype=np.float64, reset=False)
        return self.estimator_.predict(table[:, self.support_])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The final model's accuracy. Labels match whatever their spacing and letter case."""
        predicted, labels = self.predict(X), checked_labels(y, "y")
        check_rows_pair(X, y, "X", "y")
        sides = [side.tolist() for side in (labels, predicted)]
        if all(isinstance(side[0], str) for side in sides):
            sides = [list(map(cells.fold, side)) for side in sides]
        return float(accuracy_score(*sides, sample_weight=sample_weight))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the winning outer fold's inner errors, a box for each feasible candidate."""
        check_is_fitted(self, "estimator_")
        title = f"Outer fold {self.best_fold_}, smallest cluster nu = {self._min_size}"
        return plot_errors(self._winner, self._candidates, title, ax)

    def report(self, X_test: Any = None, y_test: Any = None) -> str:
        """The selection and its performance as text, on a test set too if one is given."""
        check_is_fitted(self, "estimator_")
        if (X_test is None) != (y_test is None):
            raise ValueError("Give both X_test and y_test, or neither.")
        test_error = None if X_test is None else 1 - self.score(X_test, y_test)
        lines = [
            f"Selected features: {', '.join(map(str, self.selected_features_))}",
            f"Most features to select (Mr): {self.best_n_features_}",
            f"Smallest cluster (nu): {self._min_size}",
            f"Winning outer fold: {self.best_fold_} (of 0 to {len(self.outer_errors_) - 1})",
            "",
        ]
        return "\n".join(lines + performance_lines(self._winner, self.outer_errors_, test_error))

    def _search(self) -> Search:
        if self.n_features_in_ > MAX_FEATURES:
            raise ValueError(
                f"FeSCSelector compares every pair of features, so it is limited to "
                f"{MAX_FEATURES:,}, and X has {self.n_features_in_:,}. Put a filter such as "
                "InfoGainSelector before it in a Pipeline."
            )
        seed = seed_from(self.random_state)
        min_size = whole_number(self.min_cluster_size, "min_cluster_size")
        estimator = "gaussianSVC" if self.estimator is None else self.estimator
        return Search(
            _candidates(self.n_features_to_select, self.n_features_in_),
            Consensus(find_clusterers(self.clusterers, seed), min_size),
            find_model(estimator, CLASSIFICATION, "estimator"),
            seed,
        )

    def _record(self, folds: list[OuterFold], search: Search) -> None:
        _check_feasible(folds)
        self.best_fold_ = winning_fold(folds)
        self._winner = winner = folds[self.best_fold_]
        self._candidates, self._min_size = search.candidates, search.consensus.min_cluster_size
        assert winner.choice is not None
        self.best_n_features_ = search.candidates[winner.choice]
        self.clusters_ = winner.selection.clusters
        self.selected_features_ = self._names_of(winner.selection.features)
        self.fold_features_ = [self._names_of(fold.selection.features) for fold in folds]
        self.outer_errors_ = np.array([fold.error for fold in folds])
        self.inner_errors_ = np.array([fold.inner_errors for fold in folds])
        self._keep(winner.selection.features)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it may drop a lone predictive feature
        return tags


def _candidates(wanted: Any, n_features: int) -> list[int]:
    """The numbers of clusters to try, in rising order."""
    if wanted is None:
        return list(range(1, min(_MOST_BY_DEFAULT, n_features) + 1))
    listed = wanted if is_list_like(wanted) else [wanted]
    candidates = sorted({whole_number(number, "n_features_to_select") for number in listed})
    if not candidates or candidates[-1] > n_features:
        raise ValueError(
            f"n_features_to_select must be one or more numbers from 1 to {n_features}, because X "
            f"has {n_features} feature(s). It is {wanted!r}."
        )
    return candidates


def _check_feasible(folds: list[OuterFold]) -> None:
    failed = [at for at, fold in enumerate(folds) if not fold.feasible]
    remedy = "Lower min_cluster_size, or try a smaller n_features_to_select."
    if len(failed) == len(folds):
        raise ValueError(f"No outer fold found an agreed cluster of varying features. {remedy}")
    if failed:
        warn_user(f"Outer fold(s) {failed} found no agreed cluster, and are left out. {remedy}")


def _final_estimator(model: Model, task: Task, seed: int) -> Any:
    """An unfitted classifier for the user's own labels and units."""
    members = [
        (learner.name, for_all_classes(seeded(learner.estimator, seed), task))
        for learner in model.learners
    ]
    classifier = members[0][1] if len(members) == 1 else VotingClassifier(members)
    return make_pipeline(StandardScaler(), classifier) if model.is_compiled else classifier
