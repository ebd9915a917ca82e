"""Narrowing a wide table before a linear model's search.

Among many useless columns, some will lower a cross-validated loss by luck. Forward
stagewise regression, a close relative of LASSO, keeps the columns that help beside each other.
"""

import numpy as np
from scipy.special import ndtri

from fibe.arrays import Floats, Ints, comparable
from fibe.method.design import Design, standardised
from fibe.metrics import by_output
from fibe.scoring.sample import Sample

_LUCKY_COLUMNS = 3
_STEP = 0.1
_STEPS_PER_COLUMN = 50
_FEWEST, _MOST = 10, 100
# Past this many candidates, more than a couple of useless ones would pay their price by luck.
_MOST_UNSCREENED = 50


def is_wide(n_candidates: int, n_rows: int) -> bool:
    return n_candidates > min(max(n_rows, _FEWEST), _MOST_UNSCREENED)


def screened(design: Design, rows: Ints, candidates: list[int]) -> list[int]:
    """The candidates worth searching, judged on these rows: all, unless the table is wide."""
    if not is_wide(len(candidates), len(rows)):
        return candidates
    sample = standardised(design.sample.restricted_to(rows))[0]
    columns, outcomes = design.columns_of(candidates), _outcome_lines(sample)
    lines = sample.columns[columns]
    if design.fixed:  # judge each column by what it adds to the fixed ones
        fixed = sample.columns[design.columns_of(design.fixed)]
        projection = np.linalg.pinv(fixed)
        lines, outcomes = (part - part @ projection @ fixed for part in (lines, outcomes))
    most = int(np.clip(len(rows) // 3, _FEWEST, _MOST))
    kept = {columns[at] for at in stagewise_entrants(lines, outcomes, most)}
    return [feature for feature in candidates if kept.intersection(design.blocks[feature])]


def _outcome_lines(sample: Sample) -> Floats:
    """The standardised outcome, or one standardised indicator per class."""
    if not sample.task.n_classes:
        return sample.targets[None]
    is_member = by_output(sample.y == np.arange(sample.task.n_classes)[:, None])
    return standardised(Sample(is_member.astype(float), sample.y, sample.task))[0].columns


def stagewise_entrants(lines: Floats, outcomes: Floats, most: int) -> list[int]:
    """The lines that enter when each step fits a little of the best-correlated one.

    It stops at `most` lines, or when a few useless lines would be as well correlated by luck.
    """
    n_rows = lines.shape[1]
    # einsum, unlike a threaded BLAS, sums in one order whatever the number of cores.
    covariances = np.einsum("on,pn->op", outcomes, lines) / n_rows
    variances = outcomes.var(axis=1) + 1e-12
    lucky_z = -ndtri(_LUCKY_COLUMNS / 2 / covariances.size)
    overlaps: dict[int, Floats] = {}
    for _ in range(_STEPS_PER_COLUMN * most):
        strengths = comparable(covariances**2 / variances[:, None])
        outcome, line = divmod(int(strengths.argmax()), len(lines))
        is_full = len(overlaps) == most and line not in overlaps
        if is_full or n_rows * strengths[outcome, line] <= lucky_z**2:
            break
        if line not in overlaps:
            overlaps[line] = np.einsum("pn,n->p", lines, lines[line]) / n_rows
        step = _STEP * covariances[outcome, line]
        variances[outcome] -= step * (2 * covariances[outcome, line] - step * overlaps[line][line])
        covariances[outcome] -= step * overlaps[line]
    return list(overlaps)
