"""Cross-validating ridge regressions on the first 1, 2, 3, ... lines of the least-angle path."""

from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats, Ints, Split, comparable
from fibe.metrics import STEEPEST_LINE
from fibe.scoring.compiled.least_angle import least_angle_order

# For speed, a path is at most this long, and is traced among this many best-correlated lines.
_LONGEST, _WIDEST = 50, 1000


class RidgePaths(NamedTuple):
    """Each fold's order of entry, and the held-out variance that its leading lines explain.

    `explained` is by penalty, number of lines (from none) and outcome. As in the search,
    predictions are first rescaled by their best slope.
    """

    orders: list[Ints]
    explained: Floats


def cross_validate_paths(
    lines: Floats, outcomes: Floats, splits: list[Split], penalties: Floats
) -> RidgePaths:
    """Trace the path and fit along it in each fold's training rows, and score its test rows."""
    longest = min(len(lines), _LONGEST, max(2 * len(splits[0][0]) // 3, 1))
    orders, sums = [], np.zeros((2, len(penalties), longest + 1, len(outcomes)))
    for split in splits:
        target, truth = _centred(outcomes, split)
        strongest = _strongest(lines, split[0], target)
        known, new = _centred(lines[strongest], split)
        order = least_angle_order(known, target, hurdles=np.zeros(longest))
        terms = _ridge_terms((known[order], target), (new[order], truth), penalties)
        sums[:, :, 1 : len(order) + 1] += terms
        orders.append(strongest[order])
    with_truth, squares = sums.cumsum(axis=2) / sum(len(test) for _, test in splits)
    slopes = (with_truth / np.where(squares, squares, 1)).clip(0, STEEPEST_LINE)
    return RidgePaths(orders, slopes * (2 * with_truth - slopes * squares))


def _centred(lines: Floats, split: Split) -> tuple[Floats, Floats]:
    """The training and the test part, less the training means."""
    known, new = (np.take(lines, rows, axis=1) for rows in split)
    means = known.mean(axis=1, keepdims=True)
    known -= means
    return known, new - means


def _strongest(lines: Floats, train: Ints, target: Floats) -> Ints:
    """The lines that covary most with a centred target on the training rows, in table order."""
    if len(lines) <= _WIDEST:
        return np.arange(len(lines))
    padded = np.zeros((len(target), lines.shape[1]))
    padded[:, train] = target / len(train)
    # einsum, unlike BLAS, starts no threads to compete with the other runs.
    strengths = comparable((np.einsum("on,ln->ol", padded, lines) ** 2).sum(axis=0))
    return np.sort(np.argsort(-strengths, kind="stable")[:_WIDEST])


def _ridge_terms(
    train: tuple[Floats, Floats], test: tuple[Floats, Floats], penalties: Floats
) -> Floats:
    """What each line adds to the test rows' sums of prediction × outcome, and of prediction².

    Both are by penalty, line and outcome. In the basis of a Cholesky factor, a further line adds
    one term to the prediction and leaves the earlier ones alone.
    """
    (known, target), (new, truth) = train, test
    grams = known @ known.T + penalties[:, None, None] * np.eye(len(known))
    basis = np.linalg.inv(np.linalg.cholesky(grams))
    weights, overlaps = basis @ (known @ target.T), basis @ (new @ new.T) @ basis.mT
    with_earlier = (np.tril(overlaps) + np.tril(overlaps, -1)) @ weights
    return weights * np.array([basis @ (new @ truth.T), with_earlier])
