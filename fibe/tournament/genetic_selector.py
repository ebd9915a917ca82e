"""The genetic search as a scikit-learn selector."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.utils.validation import check_is_fitted

from fibe.arrays import Floats, Split, Subset, comparable
from fibe.checks import one_of, real_number, whole_number
from fibe.parallel import Workers
from fibe.selectors.base import Selector
from fibe.task import CLASSIFICATION
from fibe.tournament.evolution import Breeding, Champion, evolve
from fibe.tournament.genetic_report import ALL_ROWS, TRAINING_ROWS, describe, plot_generations
from fibe.tournament.judge import Judge
from fibe.tournament.limits import check_fits, check_listed
from fibe.tournament.search import Search

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class GeneticSelector(Selector):
    """Breed feature subsets that score well on a holdout and are small.

    For classification. A subset's fitness is its score, less its share of all the features.

    Parameters
    ----------
    estimator : str or classifier, default="knn"
        As for `TournamentSelector`.
    population_size, n_generations : int, default=50 and 10
    crossover_prob : float, default=0.8
        The chance that a pair of parents swaps tails.
    mutation_prob : float, default=0.1
        The chance that an individual gains or loses one feature.
    elite : int, default=0
        How many of the fittest distinct subsets pass unchanged to the next generation.
    choose_by : {"external", "internal"}, default="external"
        Which generation's champion is selected. "internal" takes the fittest. "external" first
        runs without an outer holdout, to see which generation scores best on it.
    scoring, test_size, n_jobs, random_state
        As for `TournamentSelector`.
    verbose : int, default=0
        Print each generation's best fitness and size.

    Attributes
    ----------
    best_generation_ : int
        The generation, from 1, whose champion on all rows is selected.
    """

    def __init__(
        self,
        estimator: Any = "knn",
        *,
        population_size: int = 50,
        n_generations: int = 10,
        crossover_prob: float = 0.8,
        mutation_prob: float = 0.1,
        elite: int = 0,
        choose_by: str = "external",
        scoring: Any = "matthews_corrcoef",
        test_size: float = 0.2,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.population_size = population_size
        self.n_generations = n_generations
        self.crossover_prob = crossover_prob
        self.mutation_prob = mutation_prob
        self.elite = elite
        self.choose_by = choose_by
        self.scoring = scoring
        self.test_size = test_size
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Run the search. Rows with one value in `groups` stay on one side of every holdout."""
        breeding = self._breeding()
        choose_by = one_of(self.choose_by, ("external", "internal"), "choose_by")
        search = Search.of(self, self._checked(X, y, groups, CLASSIFICATION))
        n_runs = 2 if choose_by == "external" else 1
        _check_size(breeding, n_runs, self.n_features_in_)
        split, history = search.holdout(), []
        with search.workers(n_runs * breeding.n_generations, "generation") as workers:
            if choose_by == "external":
                trial, merits = _trial_run(search, breeding, workers)
                history += self._records(TRAINING_ROWS, trial, merits)
            champions = _run(ALL_ROWS, search, split, breeding, workers)
        if choose_by == "internal":
            merits = np.array([champion.fitness for champion in champions])

        self.best_generation_ = int(comparable(merits).argmax()) + 1
        self._keep(champions[self.best_generation_ - 1].subset)
        self._history = history + self._records(ALL_ROWS, champions, [math.nan] * len(champions))
        self._facts = {
            "n_rows": len(search.sample.y),
            "n_classes": search.sample.task.n_classes,
            "n_features": self.n_features_in_,
            "estimator": search.classifier.model.name,
            "scoring": search.metric.name,
            "is_negated": not search.metric.higher_is_better,
            "settings": {**asdict(breeding), "choose_by": choose_by, "test_size": search.test_size},
        }
        return self

    @property
    def history_(self) -> pd.DataFrame:
        """A row for each `run` and `generation`, describing its champion.

        The run is "training rows", whose champions have an `external_score`, or "all rows".
        The other columns are `features`, `score` and `fitness`.
        """
        return pd.DataFrame(self._history)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the champions' internal and external scores against the generation."""
        check_is_fitted(self, "support_")
        return plot_generations(self.history_, self.best_generation_, self._facts, ax)

    def summary(self) -> str:
        """Describe the data, the settings, the chosen generation, its features and its scores."""
        check_is_fitted(self, "support_")
        return describe(self.history_, self.best_generation_, self._facts)

    def _breeding(self) -> Breeding:
        return Breeding(
            population_size=whole_number(self.population_size, "population_size", minimum=2),
            n_generations=whole_number(self.n_generations, "n_generations"),
            crossover_prob=real_number(self.crossover_prob, "crossover_prob", high=1),
            mutation_prob=real_number(self.mutation_prob, "mutation_prob", high=1),
            elite=whole_number(self.elite, "elite", minimum=0),
        )

    def _records(self, run: str, champions: list[Champion], external: Any) -> list[dict[str, Any]]:
        return [
            {
                "run": run,
                "generation": at + 1,
                "features": self._names_of(champion.subset),
                "score": champion.score,
                "fitness": champion.fitness,
                "external_score": float(external[at]),
            }
            for at, champion in enumerate(champions)
        ]


def _check_size(breeding: Breeding, n_runs: int, n_features: int) -> None:
    size = breeding.population_size
    check_fits(n_runs * size * breeding.n_generations, "Lower population_size or n_generations.")
    remedy = "Lower population_size, or filter the features first."
    check_listed(size * n_features // 2, f"A population of {size:,}", remedy)


def _trial_run(
    search: Search, breeding: Breeding, workers: Workers
) -> tuple[list[Champion], Floats]:
    """The champions of a run that never sees an outer holdout, and their scores on it."""
    outer = search.holdout(draw=1)
    try:
        inner = search.holdout(outer[0], draw=2)
    except ValueError as error:
        raise ValueError(
            "choose_by='external' splits the rows twice, and there are too few for that. Use "
            f"choose_by='internal'. After the first split: {error}"
        ) from None
    champions = _run(TRAINING_ROWS, search, inner, breeding, workers)
    subsets = [champion.subset for champion in champions]
    return champions, _shared_out(search.judge(outer), workers, subsets)


def _run(
    name: str, search: Search, split: Split, breeding: Breeding, workers: Workers
) -> list[Champion]:
    score = partial(_shared_out, search.judge(split), workers)
    rng, champions = search.random(int(name == TRAINING_ROWS)), []
    for champion in evolve(score, len(search.sample.columns), breeding, rng):
        champions.append(champion)
        workers.advance()
        workers.say(
            f"Generation {len(champions)} on {name}: best fitness {champion.fitness:.4f} "
            f"with {len(champion.subset)} feature(s)"
        )
    return champions


def _shared_out(judge: Judge, workers: Workers, subsets: Sequence[Subset]) -> Floats:
    """The subsets' scores. They are dealt to the workers in turn, since their sizes may rise."""
    n_tasks = min(effective_n_jobs(workers.n_jobs), len(subsets))
    tasks = [(subsets[first::n_tasks],) for first in range(n_tasks)]
    scores = np.empty(len(subsets))
    for first, part in workers.as_completed(judge.scores, tasks, counted=False):
        scores[first::n_tasks] = part
    return scores
