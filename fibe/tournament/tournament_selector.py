"""The tournament as a scikit-learn selector."""

from typing import Any, Self

import pandas as pd

from fibe.checks import one_of, real_number, whole_number
from fibe.selectors.base import Selector
from fibe.task import CLASSIFICATION
from fibe.tournament.rounds import Round, play_rounds
from fibe.tournament.rules import AGGREGATIONS, SCOPES, STRATEGIES, Rules
from fibe.tournament.search import Search


class TournamentSelector(Selector):
    """Deal the features into small random groups, promote the best of each, and repeat.

    For classification. Every comparison is made on one stratified holdout split.

    Parameters
    ----------
    estimator : str or classifier, default="tree"
        "tree", "xgboost", "knn", "logistic", "naive_bayes", "svm", a classifier's name in
        `fibe()`, or any scikit-learn classifier.
    n_features_to_select : int, default=5
        How many features win. With ``strategy="model"``, or a `penalty` under "max" and "local",
        play stops at or below this number, or earlier if a round removes nothing.
    group_size : int, default=10
        The most features in a group. Use at least twice `n_features_to_select`.
    strategy : {"score", "importance", "model"}, default="score"
        In each group, score every subset of `n_features_to_select`; or fit once and rank the
        features by split gain; or fit once and keep every feature that the model used.
    aggregation : {"max", "mean", "median"}, default="max"
        How a feature's merit follows from the scores of its subsets. For "score" only.
    scope : {"local", "global"}, default="local"
        Whether each group promotes its own best, or a round's features are ranked together.
    penalty : float, optional
        Score subsets of every size, less this much for each feature. For "score" only.
    scoring : str or callable, default="matthews_corrcoef"
        A metric's name in `fibe()`, or a scikit-learn scorer or its name.
    test_size : float, default=0.2
        The share of each class that is held out.
    n_jobs : int, optional
        How many groups play at once. It does not change the result.
    random_state : int or RandomState, optional
    verbose : int, default=0
        Show a bar over the groups, and a line for each round.

    Attributes
    ----------
    n_fits_ : int
        How many models were fitted.
    """

    def __init__(
        self,
        estimator: Any = "tree",
        *,
        n_features_to_select: int = 5,
        group_size: int = 10,
        strategy: str = "score",
        aggregation: str = "max",
        scope: str = "local",
        penalty: float | None = None,
        scoring: Any = "matthews_corrcoef",
        test_size: float = 0.2,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.group_size = group_size
        self.strategy = strategy
        self.aggregation = aggregation
        self.scope = scope
        self.penalty = penalty
        self.scoring = scoring
        self.test_size = test_size
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Play the tournament. Rows with one value in `groups` stay on one side of the holdout."""
        rules = self._rules()
        search = Search.of(self, self._checked(X, y, groups, CLASSIFICATION))
        n_features = self.n_features_in_
        rounds: list[Round] = []
        if n_groups := rules.plan(n_features):
            with search.workers(n_groups, "group") as workers:
                judge = search.judge(search.holdout())
                rounds = play_rounds(n_features, rules, judge, search.random(), workers)

        self._keep(rounds[-1].survivors if rounds else range(n_features))
        self.n_fits_ = sum(played.n_fits for played in rounds)
        self._history = [
            (number, list(map(self._names_of, dealt)), self._names_of(survivors), n_fits)
            for number, (dealt, survivors, n_fits) in enumerate(rounds, start=1)
        ]
        return self

    @property
    def history_(self) -> pd.DataFrame:
        """A row for each `round`: its `groups`, its `survivors` and its number of `fits`.

        Features are given by name, or by index if `X` had no names.
        """
        return pd.DataFrame(self._history, columns=["round", "groups", "survivors", "fits"])

    def _rules(self) -> Rules:
        return Rules(
            n_wanted=whole_number(self.n_features_to_select, "n_features_to_select"),
            group_size=whole_number(self.group_size, "group_size"),
            strategy=one_of(self.strategy, STRATEGIES, "strategy"),
            aggregation=one_of(self.aggregation, AGGREGATIONS, "aggregation"),
            scope=one_of(self.scope, SCOPES, "scope"),
            penalty=None if self.penalty is None else real_number(self.penalty, "penalty"),
        )
