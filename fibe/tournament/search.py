"""The checked data and arguments that both selectors start from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fibe.arrays import Ints, Split
from fibe.checks import job_count, seed_from, verbosity
from fibe.metrics import Metric, ScorerMetric, check_metric_suits, find_metric
from fibe.parallel import Workers
from fibe.scoring.custom import check_scorer
from fibe.scoring.sample import Sample
from fibe.selectors.base import Training
from fibe.task import CLASSIFICATION
from fibe.tournament.classifiers import Classifier, find_classifier
from fibe.tournament.holdout import checked_test_size, split_codes
from fibe.tournament.judge import Judge


@dataclass(frozen=True)
class Search:
    """One call of `fit`."""

    sample: Sample
    groups: Ints | None
    classifier: Classifier
    metric: Metric | ScorerMetric
    test_size: float
    seed: int
    n_jobs: int | None
    verbose: bool

    @classmethod
    def of(cls, selector: Any, data: Training) -> "Search":
        """Check the parameters that the two selectors have in common."""
        sample = Sample.of(data.X, data.y, data.task)
        metric = find_metric(selector.scoring, "scoring")
        check_metric_suits(metric, CLASSIFICATION, data.y)
        if isinstance(metric, ScorerMetric) and metric.twin is None:
            check_scorer(metric, sample)
        return cls(
            sample=sample,
            groups=data.groups,
            classifier=find_classifier(selector.estimator, "estimator"),
            metric=metric,
            test_size=checked_test_size(selector.test_size),
            seed=seed_from(selector.random_state),
            n_jobs=job_count(selector.n_jobs),
            verbose=verbosity(selector.verbose) > 0,
        )

    def holdout(self, rows: Ints | None = None, draw: int = 0) -> Split:
        """A split of some rows, or of all. Each `draw` is independent of the others."""
        rows = np.arange(len(self.sample.y)) if rows is None else rows
        y, groups = self.sample.y[rows], None if self.groups is None else self.groups[rows]
        seed = self.seed + (draw << 32)
        train, test = split_codes(y, self.sample.task.classes, groups, self.test_size, seed)
        return rows[train], rows[test]

    def judge(self, split: Split) -> Judge:
        return Judge.of(self.sample, split, self.classifier, self.metric, self.seed)

    def random(self, stream: int = 0) -> np.random.Generator:
        """Random numbers that are independent of the splits, and of the other streams."""
        return np.random.default_rng(self.seed).spawn(stream + 1)[stream]

    def workers(self, total: int, unit: str) -> Workers:
        """As many workers as memory allows. Raises if even one kernel matrix cannot fit."""
        model = self.classifier.model
        n_jobs = model.affordable_jobs(self.n_jobs, len(self.sample.y))
        return Workers(
            n_jobs, threads=model.is_compiled, verbose=self.verbose, total=total, unit=unit
        )
