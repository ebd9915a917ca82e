"""Narrowing the candidates before a linear model's search.

Among many useless columns, some will lower a cross-validated loss by luck. Least-angle
regression keeps the columns that help beside each other.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from fibe.arrays import Floats, Ints
from fibe.method.design import Design, standardised
from fibe.scoring.compiled.least_angle import least_angle_order

# How many useless columns may get through: a few, or a share of those that do.
_LUCKY_COLUMNS, _LUCKY_SHARE = 3, 0.25
_MOST_FEATURES = 100


def screened(design: Design, rows: Ints, candidates: list[int], fewest: int) -> list[int]:
    """The candidates worth searching, judged on these rows.

    Past the first `fewest`, columns enter until too many useless ones would do as well by luck.
    """
    columns = design.columns_of(candidates)
    n_offered = len(design.columns_of(design.offered))  # a prefilter keeps the luckiest
    if n_offered <= _LUCKY_COLUMNS or not columns:
        return candidates
    lines, outcomes = regression_lines(design, rows, columns)
    counts = np.arange(min(max(fewest, len(rows) // 3, 10), len(columns)))
    lucky, freedom = np.maximum(_LUCKY_COLUMNS, _LUCKY_SHARE * counts), degrees_of_freedom(outcomes)
    hurdles = np.where(counts < fewest, 0, chdtri(freedom, lucky / n_offered) / freedom)
    entrants = design.owners_of(candidates)[least_angle_order(lines, outcomes, hurdles)]
    return list(dict.fromkeys(entrants.tolist()))[:_MOST_FEATURES]


def degrees_of_freedom(outcomes: Floats) -> int:
    """Of a line's correlations with the outcome. Each of several classes follows from the rest."""
    return max(len(outcomes) - 1, 1)


def regression_lines(design: Design, rows: Ints, columns: list[int]) -> tuple[Floats, Floats]:
    """Some columns and the outcome, standardised on these rows, less what fixed ones explain."""
    sample = standardised(design.sample.restricted_to(rows))[0]
    outcomes = standardised(replace(sample, columns=sample.outcome_lines))[0].columns
    lines = sample.columns[columns]
    if design.fixed:
        fixed = sample.columns[design.columns_of(design.fixed)]
        projection = np.linalg.pinv(fixed)
        lines, outcomes = (part - part @ projection @ fixed for part in (lines, outcomes))
    return lines, outcomes
