"""How much less rows say when they come in groups."""

import numpy as np
from scipy.sparse import csr_array

from fibe.arrays import Floats, Ints, ratio


def design_effect(columns: Floats, outcomes: Floats, groups: Ints | None) -> float:
    """Moulton's factor for a typical column: how many rows are worth one independent row.

    It is 1 unless the rows of a group are alike in both the columns and the outcome.
    """
    if groups is None:
        return 1.0
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) in (1, len(groups)):
        return 1.0
    alike = _intraclass(columns, codes, sizes).mean() * _intraclass(outcomes, codes, sizes).mean()
    return float(1 + ((sizes**2).sum() / len(groups) - 1) * alike)


def _intraclass(lines: Floats, codes: Ints, sizes: Ints) -> Floats:
    """Each line's intraclass correlation by one-way analysis of variance, from 0 to 1."""
    n_rows, n_groups = len(codes), len(sizes)
    centred = lines - lines.mean(axis=1, keepdims=True)
    sums = centred @ csr_array((np.ones(n_rows), (np.arange(n_rows), codes)))
    explained = (sums**2 / sizes).sum(axis=1)
    between = explained / (n_groups - 1)
    within = (np.einsum("ln,ln->l", centred, centred) - explained) / (n_rows - n_groups)
    usual_size = (n_rows - (sizes**2).sum() / n_rows) / (n_groups - 1)
    return np.nan_to_num(ratio(between - within, between + (usual_size - 1) * within)).clip(0, 1)
