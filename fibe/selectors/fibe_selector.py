"""FIBE's search and vote as a scikit-learn selector."""

from typing import Any, Self

import numpy as np
import pandas as pd

from fibe.checks import job_count, verbosity
from fibe.cohort.arguments import plain_name
from fibe.method.design import make_design
from fibe.method.features import make_layout
from fibe.method.outer_loop import select
from fibe.method.procedure import Options, check_on_all_rows, implied_kind, make_procedure
from fibe.method.record import make_record
from fibe.parallel import Workers
from fibe.scoring.sample import Sample
from fibe.selectors.base import Selector


class FIBESelector(Selector):
    """Forward inclusion and backward elimination in outer folds, and a vote between them.

    It reports no score. Cross-validate a pipeline around it, or call `fibe()`.

    Parameters
    ----------
    estimator : str or estimator, optional
        As `model_name` in `fibe()`; a linear support vector machine by default.
    task : {"auto", "regression", "classification"}
    scoring : str or callable, optional
        As `metric`.
    voting : str
        As `voting_strictness`.
    cv : int or splitter
        For the outer and the inner folds.
    max_iter, tolerance, patience : int, float, int
        As `maxIter`, `tolerance` and `maxFeatures`.
    fixed_features : list, optional
        Names of columns, or their indices for an array.
    feature_groups, max_selected, prefilter, balance, search_loss, min_gain, scale, n_jobs, \
random_state, verbose
        As in `fibe()`.

    Attributes
    ----------
    selected_features_ : list
        The fixed features and then the voted ones, best first: names, or indices for an array.
    fold_features_ : list of lists
        What each outer fold chose, in order of inclusion.
    weights_, history_ : DataFrame
        Each listed feature's count and weight, and every step of the searches.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        task: str = "auto",
        scoring: Any = None,
        voting: str = "weighted",
        cv: Any = 5,
        max_iter: int = 3,
        tolerance: float = 0.05,
        patience: int = 3,
        fixed_features: Any = None,
        feature_groups: Any = None,
        max_selected: int | None = None,
        prefilter: Any = None,
        balance: Any = False,
        search_loss: str = "auto",
        min_gain: float | None = None,
        scale: bool = True,
        n_jobs: int | None = -1,
        random_state: Any = 99,
        verbose: int = False,
    ) -> None:
        self.estimator = estimator
        self.task = task
        self.scoring = scoring
        self.voting = voting
        self.cv = cv
        self.max_iter = max_iter
        self.tolerance = tolerance
        self.patience = patience
        self.fixed_features = fixed_features
        self.feature_groups = feature_groups
        self.max_selected = max_selected
        self.prefilter = prefilter
        self.balance = balance
        self.search_loss = search_loss
        self.min_gain = min_gain
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search and vote. No group in `groups` is split between folds."""
        options = Options(vars(self), {})
        table = X
        X, y, groups, task = self._checked(table, y, groups, implied_kind(options))
        procedure = make_procedure(options, task, y)
        names = self._names_of(range(X.shape[1]))
        if isinstance(table, pd.DataFrame):  # scikit-learn ignores integer names
            names = [plain_name(name) for name in table.columns]
        layout = make_layout(names, self.fixed_features, self.feature_groups)
        n_searches = check_on_all_rows(procedure, Sample.of(X, y, task), groups)
        n_jobs = procedure.model.affordable_jobs(job_count(self.n_jobs), len(y))
        verbose = verbosity(self.verbose)

        positions = {name: [column] for column, name in enumerate(names)}
        design = make_design(X, y, groups, positions, layout, procedure)
        threads = procedure.model.is_compiled
        with Workers(n_jobs, threads=threads, verbose=verbose > 0, total=n_searches) as workers:
            selection = select({"all": design}, procedure, workers)["all"]
            record = make_record(design, selection)
            workers.say("\n".join(record.progress_lines(with_steps=verbose > 1)))
        record.warn_if_empty()

        self._keep(design.columns_of(design.fixed + selection.voted))
        self.selected_features_, self.fold_features_ = record.features, record.fold_features
        self.weights_, self.history_ = record.weights, record.history
        self.n_iter_ = int(np.max(record.history["round"].to_numpy(), initial=1))
        return self
