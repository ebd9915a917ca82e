"""A classifier on one holdout split: it scores subsets, or tells what its splits gained."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from fibe.arrays import Floats, Split, Subset
from fibe.method.design import on_training_scale
from fibe.metrics import Metric, ScorerMetric
from fibe.scoring.sample import Sample
from fibe.scoring.scorer import Objective, SubsetScorer
from fibe.scoring.sklearn_engine import fit_on_codes
from fibe.tournament.classifiers import Classifier, Gains, no_gains_error


@dataclass(frozen=True)
class Judge:
    """Keeps nothing from one call to the next, so tasks that run at once can share it."""

    sample: Sample
    split: Split
    classifier: Classifier
    metric: Metric | ScorerMetric
    seed: int

    @classmethod
    def of(
        cls,
        sample: Sample,
        split: Split,
        classifier: Classifier,
        metric: Metric | ScorerMetric,
        seed: int,
    ) -> "Judge":
        """From unscaled columns. Any scaling is learned from the split's training rows."""
        if classifier.standardise:
            sample = on_training_scale(sample, split[0])
        return cls(sample, split, classifier, metric, seed)

    def scores(self, subsets: Sequence[Subset]) -> Floats:
        """Each subset's test score. A loss is negated, and an undefined score is -inf."""
        model = self.classifier.model_for(len(self.split[0]))
        scorer = SubsetScorer(self.sample, [self.split], Objective(model, self.metric), self.seed)
        # Which of two equally near neighbours wins depends on the threads, and so on n_jobs.
        with nullcontext() if model.is_compiled else threadpool_limits(1, user_api="openmp"):
            return -scorer.losses(subsets)

    def gains(self, columns: Subset) -> Gains:
        """What each of these columns contributes to one fit on the training rows."""
        model, read_gains = self.classifier.model, self.classifier.read_gains
        if read_gains is None:
            raise no_gains_error(model.name)
        sample, train = self.sample, self.split[0]
        estimator = model.learners[0].fresh(sample.task, self.seed, weighted=False)
        X = sample.columns[list(columns)][:, train].T
        return read_gains(fit_on_codes(estimator, X, sample.y[train]), len(columns))
