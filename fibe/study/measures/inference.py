"""How the final model did in a second cohort."""

import math
from functools import cached_property

import pandas as pd
from sklearn.metrics import get_scorer_names

from fibe.metrics import find_metric
from fibe.report.numbers import estimate_text
from fibe.stats.intervals import ROUNDING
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
        own = {name: _own_measure(name, self.score, named)}
        return (named if name in named else own | named) | own | other_measures(rows)


def _own_measure(name: str, score: float, named: Measures) -> Measure:
    """The study's score, with the interval of the named metric that it equals, if there is one."""
    twin = find_metric(name).twin if name in named or name in get_scorer_names() else None
    if twin is not None:
        found = named[twin.name]
        if math.isnan(found.estimate) or math.isclose(found.estimate, score, abs_tol=ROUNDING):
            return found._replace(estimate=score)
        if math.isclose(found.estimate, -score):
            return found._replace(estimate=score, low=-found.high, high=-found.low)
    return Measure(score, math.nan, math.nan, "a custom scorer is not resampled", "none")
