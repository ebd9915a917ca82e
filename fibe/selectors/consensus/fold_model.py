"""A model fitted on one fold, and what it predicts for altered copies of the fold's rows."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from fibe.arrays import Floats, Split
from fibe.metrics import Metric, Reading, ScorerMetric, with_both_classes
from fibe.scoring.custom import apply_scorer
from fibe.scoring.model import Learner, Output
from fibe.scoring.sample import Sample
from fibe.scoring.sklearn_engine import fit_on_codes, outputs_of
from fibe.selectors.split_fit import for_all_classes


@dataclass(frozen=True)
class FoldModel:
    """A fitted estimator with the rows that it learned from, and those that it is measured on."""

    estimator: Any
    output: Output
    trained: Sample
    measured: Sample

    def scores(self, tables: Floats, metric: Metric | ScorerMetric) -> Floats:
        """The metric on each of some versions of the measured rows, from one prediction call.

        `tables` has shape (n_tables, n_rows, n_columns).
        """
        task, y = self.measured.task, self.measured.y
        read = cache(partial(self._read, tables))
        if isinstance(metric, Metric):
            return metric.of(y, read(metric.reads), task.n_classes)

        def read_one(at: int, reading: Reading) -> np.ndarray:
            return read(reading)[at]

        readers = (partial(read_one, at) for at in range(len(tables)))
        pairs = zip(tables, readers, strict=True)
        return np.array([apply_scorer(metric, task, table, y, one) for table, one in pairs])

    def _read(self, tables: Floats, reading: Reading) -> np.ndarray:
        """Predictions as `Metric` shapes them, with a leading axis over the tables."""
        n_tables, n_rows, n_columns = tables.shape
        rows, trained = tables.reshape(-1, n_columns), self.trained
        output, present = self._output_for(reading), np.unique(trained.y)
        flat = outputs_of(self.estimator, rows, output, present, trained.task.n_classes)
        outputs = flat.reshape(-1, n_tables, n_rows).swapaxes(0, 1)
        if reading == "value":
            return outputs[:, 0] * trained.spread + trained.centre
        return with_both_classes(outputs).argmax(axis=1) if reading == "label" else outputs

    def _output_for(self, reading: Reading) -> Output:
        if reading != "ranking":
            return reading
        ranks_classes = self.trained.task.n_classes > 2 and hasattr(self.estimator, "predict_proba")
        return "probability" if ranks_classes else self.output


def fit_fold(sample: Sample, split: Split, learner: Learner, seed: int) -> FoldModel:
    """Fit on a split's first part, to be measured on its second."""
    trained, measured = (sample.restricted_to(rows) for rows in split)
    fresh = for_all_classes(learner.fresh(sample.task, seed, weighted=False), sample.task)
    estimator = fit_on_codes(fresh, trained.columns.T, trained.targets)
    return FoldModel(estimator, learner.output, trained, measured)
