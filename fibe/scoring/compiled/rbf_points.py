"""The *points* of each fit of an RBF machine: its distinct training rows, then its other queries.

Repeats of a row are one point whose C is their sum, which leaves the machine as it was. Training
points are shuffled: in a table sorted by outcome, running sums would outgrow float32's precision.
"""

from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.scoring.compiled.kernel_budget import check_kernel_memory
from fibe.scoring.engine import Fits, offsets


class Points(NamedTuple):
    """Every fit's points, end to end. The first four arrays have an entry for each point."""

    rows: Ints
    counts: Floats  # how often the row trains the fit
    costs: Floats  # the sum of its weights
    targets: Floats  # class codes, or outcomes less the fit's centre; 0 for a mere query
    starts: Ints
    n_training: Ints
    centres: Floats  # each fit's median outcome, which float32 should not carry; 0 for classes
    of_rows: Ints  # the point of each of `Fits.rows`, counted from the start of its fit
    row_starts: Ints
    of_queries: Ints  # likewise
    query_starts: Ints


def find_points(fits: Fits) -> Points:
    """Lay out the points, refusing a fit with more than the memory budget allows."""
    parts = zip(*(_lay_out(fits, fit) for fit in range(len(fits))), strict=True)
    rows, counts, costs, targets, centres, of_rows, of_queries = parts
    return Points(
        rows=np.concatenate(rows),
        counts=np.concatenate(counts),
        costs=np.concatenate(costs),
        targets=np.concatenate(targets),
        starts=offsets(rows),
        n_training=np.array([np.count_nonzero(part) for part in counts], dtype=np.int64),
        centres=np.array(centres),
        of_rows=np.concatenate(of_rows),
        row_starts=fits.starts,
        of_queries=np.concatenate(of_queries),
        query_starts=fits.query_starts,
    )


def _lay_out(fits: Fits, fit: int) -> tuple[Ints, Floats, Floats, Floats, float, Ints, Ints]:
    part = slice(fits.starts[fit], fits.starts[fit + 1])
    rows, queries = fits.rows[part], fits.queries[slice(*fits.query_starts[fit : fit + 2])]
    counts = np.bincount(rows, minlength=fits.columns.shape[1]).astype(float)
    training = np.random.default_rng(0).permutation(np.flatnonzero(counts))
    points = np.concatenate([training, np.unique(queries[counts[queries] == 0])])
    check_kernel_memory(len(points))
    place = np.empty(len(counts), dtype=np.int64)
    place[points] = np.arange(len(points))
    centre = 0.0 if fits.n_classes else float(np.median(fits.targets[part]))
    targets = np.zeros(len(points))
    targets[place[rows]] = fits.targets[part] - centre
    costs = np.bincount(place[rows], fits.weights[part], minlength=len(points)).astype(float)
    return points, counts[points], costs, targets, centre, place[rows], place[queries]
