"""What `compare` returns."""

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fibe.arrays import Name
from fibe.metrics import mean_of_defined
from fibe.report.numbers import estimate_text
from fibe.study.plan import Plan
from fibe.study.text import figure
from fibe.study.validation import Validation, fold_mean, fold_scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DIFFERENCE = ["difference", "difference_low", "difference_high", "p_value"]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """Several procedures' results on the same validation folds.

    Attributes
    ----------
    table : DataFrame
        A row per procedure: `score` with its 95% interval `low` to `high`; `n_features`, the mean
        number kept besides the fixed ones; `stability`; and its score minus the first
        procedure's, as `difference`, `difference_low`, `difference_high` and `p_value`.
    differences : DataFrame
        The last four for every pair, indexed by `procedure` and `minus`.
    fold_scores : DataFrame
        A row per validation fold and a column per procedure.
    features : dict
        For each procedure, what it kept in each fold.
    uninformed_score : float
        Of a model that knows no feature.
    """

    metric: str
    higher_is_better: bool
    table: pd.DataFrame
    differences: pd.DataFrame
    fold_scores: pd.DataFrame
    features: dict[str, list[list[Name]]]
    uninformed_score: float

    def __repr__(self) -> str:
        return self.summary()

    def summary(self) -> str:
        """The table in words and rounded figures."""
        table = self.table
        shown = pd.DataFrame(
            {
                "Score (95% interval)": _with_intervals(table[["score", "low", "high"]]),
                "Features": table["n_features"].round(1),
                "Stability": table["stability"].round(2),
                f"Minus {table.index[0]}": ["", *_with_intervals(table[_DIFFERENCE[:3]])[1:]],
                "p": table["p_value"].map(_p_cell, na_action="ignore"),
            }
        ).rename_axis(None)
        return (
            f"{self._axis_label} on the same {len(self.fold_scores)} validation folds\n"
            f"{shown.to_string(na_rep='')}\n"
            f"A model that knows nothing scores {figure(self.uninformed_score)}."
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each procedure's score, interval and size."""
        from fibe.report.plots import plot_comparison

        return plot_comparison(self.table, self._axis_label, self.uninformed_score, ax)

    @property
    def _axis_label(self) -> str:
        return f"{self.metric} ({'higher' if self.higher_is_better else 'lower'} is better)"


def summarise(
    plan: Plan, validations: dict[str, Validation], stabilities: dict[str, float]
) -> Comparison:
    """Score every procedure by the plan's metric."""
    cohort, metric = plan.cohort, plan.procedure.metric
    scores = {name: fold_scores(metric, cohort, each) for name, each in validations.items()}
    reference, first = next(iter(validations.items()))
    rows = {
        name: (
            *fold_mean(metric, scores[name], each, cohort.patients)[:3],
            np.mean([len(features) for features in each.features]),
            stabilities[name],
        )
        for name, each in validations.items()
    }
    pairs = [(later, earlier) for earlier, later in combinations(scores, 2)]
    tests = [first.difference(scores[later], scores[earlier]) for later, earlier in pairs]
    differences = pd.DataFrame(
        [(test.mean, test.low, test.high, test.p) for test in tests],
        index=pd.MultiIndex.from_tuples(pairs, names=["procedure", "minus"]),
        columns=_DIFFERENCE,
        dtype=float,
    )
    from_first = differences[differences.index.get_level_values("minus") == reference]
    columns = ["score", "low", "high", "n_features", "stability"]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    return Comparison(
        metric=metric.name,
        higher_is_better=metric.higher_is_better,
        table=table.join(from_first.droplevel("minus")).rename_axis("procedure"),
        differences=differences,
        fold_scores=pd.DataFrame(scores, index=pd.RangeIndex(1, first.n_folds + 1, name="fold")),
        features={name: each.features for name, each in validations.items()},
        uninformed_score=float(
            mean_of_defined(fold_scores(metric, cohort, first, uninformed=True))
        ),
    )


def _with_intervals(estimates: pd.DataFrame) -> list[str]:
    return [estimate_text(*row).replace("\N{MINUS SIGN}", "-") for row in estimates.to_numpy()]


def _p_cell(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
