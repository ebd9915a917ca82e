"""How the final model did in a second cohort."""

import math
from functools import cached_property

import pandas as pd

from fibe.metrics import ScorerMetric, find_metric
from fibe.report.numbers import estimate_text
from fibe.study.findings import Findings
from fibe.study.measures.pooled import class_aucs, other_measures, pooled_metrics
from fibe.study.measures.rows import second_rows
from fibe.study.measures.table import FIGURES, NOTES, Measure, Measures, measure_table
from fibe.study.tables import second_cohort_table


class Inference:
    """The second cohort of a study. Without its outcomes, all but `predictions` is None.

    Attributes
    ----------
    predictions : DataFrame
        The final model's prediction for each row, on the cohort's own index.
    score : float
        The study's metric.
    interval : (float, float)
        The 95% interval of `score`.
    metrics, metric_notes : DataFrame
        As the result's own.
    """

    def __init__(self, findings: Findings) -> None:
        assert findings.second is not None
        self._findings, self._second = findings, findings.second
        self.score = findings.second.score

    def __repr__(self) -> str:
        size = f"Second cohort of {len(self._second.index):,} rows"
        if self.score is None or self.interval is None:
            return f"{size}, without outcomes"
        score = estimate_text(self.score, *self.interval)
        return f"{size}: {self._findings.performance.metric} {score}"

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return second_cohort_table(self._findings)

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.measures[self._findings.performance.metric][1:3] if self.measures else None

    @cached_property
    def metrics(self) -> pd.DataFrame | None:
        return measure_table(self.measures, FIGURES) if self.measures else None

    @property
    def metric_notes(self) -> pd.DataFrame | None:
        return measure_table(self.measures, NOTES) if self.measures else None

    @cached_property
    def measures(self) -> Measures:
        """What the tables are made of; empty without outcomes."""
        rows, name = second_rows(self._findings), self._findings.performance.metric
        if rows is None or self.score is None:
            return {}
        named = pooled_metrics(rows) | class_aucs(rows)
        if name not in named:
            named = {name: _scorer_measure(name, named)} | named
        named[name] = named[name]._replace(estimate=self.score)
        return named | other_measures(rows)


def _scorer_measure(name: str, named: Measures) -> Measure:
    """A scikit-learn scorer borrows the interval of the named metric that it equals."""
    try:
        scorer = find_metric(name)
    except ValueError:  # the user's own function, of which only the name is kept
        scorer = None
    if not isinstance(scorer, ScorerMetric) or scorer.twin is None:
        return Measure(math.nan, math.nan, math.nan, "a custom scorer is not resampled", "none")
    twin = named[scorer.twin.name]
    return twin if scorer.twin.higher_is_better else twin._replace(low=-twin.high, high=-twin.low)
