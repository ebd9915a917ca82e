"""How well single columns predict an outcome, judged on ranks so that outliers do not decide."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc, gammaln

from fibe.arrays import Flags, Floats, Ints

_MIN_STRENGTH = 0.95  # a rank correlation; for two classes, 2 AUC - 1
_MIN_CLASS_STRENGTH = 0.96
_MIN_FLAG_STRENGTH = 0.9  # for a two-valued column, sensitivity + specificity - 1
_FALSE_ALARM_RATE = 0.01  # for the whole table
_SAMPLE_ROWS = 3000


def sample_rows(y: Floats, n_classes: int) -> Ints:
    """Pick enough rows of each class, or of a continuous outcome, to judge by."""
    rng = np.random.default_rng(0)
    strata = [np.flatnonzero(y == code) for code in range(n_classes)] or [np.arange(len(y))]
    return np.sort(np.concatenate([rng.permutation(rows)[:_SAMPLE_ROWS] for rows in strata]))


def level_scores(levels: Ints, y: Floats, n_classes: int) -> tuple[Floats, int]:
    """Replace each level by the outcome that it suggests, and count the parameters this fits.

    Gaps (-1) and levels with a single row suggest nothing, and get NaN.
    """
    sizes = np.bincount(levels + 1)
    usable = sizes > 1
    usable[0] = False
    if n_classes > 2:
        shares = [
            np.bincount(levels + 1, weights=y == code) / max(1, (y == code).sum())
            for code in range(n_classes)
        ]
        scores = np.argmax(shares, axis=0)
    else:
        scores = np.bincount(levels + 1, weights=_ranks(y[None])[0]) / np.maximum(sizes, 1)
    return np.where(usable, scores, np.nan)[levels + 1], max(1, int(usable.sum()) - 1)


def predict_almost_perfectly(
    values: Floats, y: Floats, n_classes: int, n_parameters: Floats
) -> Flags:
    """Mark the rows of `values`, one per column, that follow `y` closely and beyond chance.

    Each is judged where it has no gap, which must be in at least half of the patients.
    """
    present = (~np.isnan(values)).astype(np.float64)
    n_rows = present.sum(axis=1)
    ranks = np.nan_to_num(_ranks(values) - (n_rows[:, None] + 1) / 2)
    total = (ranks**2).sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        if n_classes:
            explained, strong, log_orders = _separation(ranks, present, y, n_classes)
        else:
            explained, strong, log_orders = _correlation(ranks, present, y)
        fitted = n_parameters * max(1, n_classes - 1)
        free = n_rows - fitted - 1
        ratio = (explained / fitted) / (np.maximum(total - explained, 0) / free)
        # On ranks the F test is too bold near a perfect match: allow for that by a factor, and
        # never go below the chance of ordering the patients perfectly by luck.
        chance = n_rows * np.maximum(fdtrc(fitted, free, ratio), 2 * np.exp(-log_orders))
    return strong & (2 * n_rows >= len(y)) & (chance * len(values) < _FALSE_ALARM_RATE)


def _ranks(values: Floats) -> Floats:
    return pd.DataFrame(values.T).rank().to_numpy(dtype=np.float64).T


def _log_orders(sizes: Floats) -> Floats:
    """The logarithm of the number of ways to order patients who tie in groups of these sizes."""
    return gammaln(sizes.sum(axis=-1) + 1) - gammaln(sizes + 1).sum(axis=-1)


def _separation(
    ranks: Floats, present: Floats, y: Floats, n_classes: int
) -> tuple[Floats, Flags, Floats]:
    """Compare the spread of the classes' mean ranks with that of classes that never overlap."""
    members = (y[:, None] == np.arange(n_classes)).astype(np.float64)
    sizes = present @ members
    explained = np.nansum((ranks @ members) ** 2 / sizes, axis=1)
    attainable = (sizes.sum(axis=1) ** 3 - (sizes**3).sum(axis=1)) / 12
    extreme = (ranks == ranks.min(axis=1)[:, None]) | (ranks == ranks.max(axis=1)[:, None])
    two_valued = (extreme | (present == 0)).all(axis=1)
    needed = np.where(two_valued, _MIN_FLAG_STRENGTH, _MIN_CLASS_STRENGTH)
    return explained, explained / attainable >= needed**2, _log_orders(sizes)


def _correlation(ranks: Floats, present: Floats, y: Floats) -> tuple[Floats, Flags, Floats]:
    y_ranks, n_rows = _ranks(y[None])[0], present.sum(axis=1)
    spread = present @ y_ranks**2 - (present @ y_ranks) ** 2 / n_rows
    explained = (ranks @ y_ranks) ** 2 / spread
    strong = explained / (ranks**2).sum(axis=1) >= _MIN_STRENGTH**2
    ties = np.unique(y, return_counts=True)[1].astype(np.float64)
    return explained, strong, _log_orders(ties) * n_rows / len(y)
