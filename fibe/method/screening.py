"""Narrowing the candidates before a linear model's search.

Among many useless columns, some will lower a cross-validated loss by luck. Least-angle
regression keeps the columns that help beside each other.
"""

import numpy as np
from scipy.special import chdtri

from fibe.arrays import Floats, Ints
from fibe.method.design import Design, standardised
from fibe.metrics import by_output
from fibe.scoring.compiled.least_angle import least_angle_order
from fibe.scoring.sample import Sample

_LUCKY_COLUMNS = 3
_MOST_FEATURES = 100


def screened(design: Design, rows: Ints, candidates: list[int], fewest: int) -> list[int]:
    """The candidates worth searching, judged on these rows.

    Past the first `fewest`, columns enter until a few useless ones would do as well by luck.
    """
    columns = design.columns_of(candidates)
    if len(columns) <= _LUCKY_COLUMNS:
        return candidates
    lines, outcomes = regression_lines(design, rows, columns)
    most, freedom = max(fewest, len(rows) // 3, 10), max(len(outcomes) - 1, 1)
    lucky = chdtri(freedom, _LUCKY_COLUMNS / len(columns)) / freedom
    entrants = design.owners_of(candidates)[least_angle_order(lines, outcomes, most, fewest, lucky)]
    return list(dict.fromkeys(entrants.tolist()))[:_MOST_FEATURES]


def regression_lines(design: Design, rows: Ints, columns: list[int]) -> tuple[Floats, Floats]:
    """Some columns and the outcome, standardised on these rows, less what fixed features explain.

    Classes become a line for the event, or one for each of more classes.
    """
    sample = standardised(design.sample.restricted_to(rows))[0]
    lines, outcomes = sample.columns[columns], _outcome_lines(sample)
    if design.fixed:
        fixed = sample.columns[design.columns_of(design.fixed)]
        projection = np.linalg.pinv(fixed)
        lines, outcomes = (part - part @ projection @ fixed for part in (lines, outcomes))
    return lines, outcomes


def class_flags(sample: Sample) -> Floats:
    """1 for the rows with the event, or a line like it for each of more classes."""
    return by_output(sample.y == np.arange(sample.task.n_classes)[:, None]).astype(float)


def _outcome_lines(sample: Sample) -> Floats:
    if not sample.task.n_classes:
        return sample.targets[None]
    return standardised(Sample(class_flags(sample), sample.y, sample.task))[0].columns
