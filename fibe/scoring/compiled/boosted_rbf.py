"""AdaBoost over RBF machines.

A classifier's rounds change only each point's C, so they share one kernel, as do the machines
for each pair of classes. A regressor's rounds each train on a bootstrap: the draws of a row add
up to its C, and gamma, which comes from the rows drawn, is new in every round.
"""

from collections.abc import Sequence

import numpy as np

from fibe.arrays import Flags, Floats, Ints, Subset
from fibe.scoring.compiled.boosting import (
    N_ROUNDS,
    draw_arrivals,
    draw_bootstrap,
    r2_update,
    samme_decision,
    samme_update,
    weighted_median,
)
from fibe.scoring.compiled.jit import kernel, subroutine
from fibe.scoring.compiled.lanes import as_pointers
from fibe.scoring.compiled.rbf_kernel import Kernel, Shape, make_kernel, reset_kernel
from fibe.scoring.compiled.rbf_points import Points, find_points
from fibe.scoring.compiled.smo import Dual, make_dual, pose_class, pose_regression, solve
from fibe.scoring.engine import Fits


class BoostedRbfEngine:
    """`AdaBoostRegressor(SVR())`, or `AdaBoostClassifier` over an SVC with weights of mean 1.

    Where the first classifier is no better than chance, every class present gets a decision of 0.
    A row on a machine's boundary, or an intercept that its problem leaves open, changes every later
    round. From there on, scikit-learn's own result depends on the order of the rows.
    """

    def __init__(self, fits: Fits, n_rounds: int = N_ROUNDS) -> None:
        self._fits, self._n_rounds = fits, n_rounds
        self._points = find_points(fits)
        self._room = make_kernel(self._points, len(fits.columns))
        self._dual = make_dual(self._room, fits.n_classes)
        if not fits.n_classes:
            self._arrivals = draw_arrivals(fits.seed, int(np.diff(fits.starts).max()))

    def predict(self, subsets: Sequence[Subset], base: Subset) -> Floats:
        """Decision values or predictions; see `Engine.predict`."""
        fits = self._fits
        out = np.empty((len(subsets), fits.n_outputs, len(fits.queries)))
        for subset, outputs in zip(subsets, out, strict=True):
            for fit in range(len(fits)):
                queries = slice(*fits.query_starts[fit : fit + 2])
                outputs[:, queries] = self._boost(np.array(subset, dtype=np.int64), fit)
        return out

    def _boost(self, subset: Ints, fit: int) -> Floats:
        fits = self._fits
        task = (self._room, self._dual, fits.columns, subset, self._points, fit)
        if fits.n_classes:
            votes, present = _boost_classifiers(*task, fits.n_classes, self._n_rounds)
            decisions = np.empty((fits.n_outputs, votes.shape[1]))
            samme_decision(votes, present, decisions)
            return decisions
        arrivals = self._arrivals[: self._n_rounds]
        return _boost_regressors(*task, arrivals) + self._points.centres[fit]


@subroutine(fast=False)
def _parts(points: Points, fit: int) -> tuple[Ints, Floats, Ints, Ints]:
    """One fit's rows, training targets, and the points of its training rows and of its queries."""
    first = points.starts[fit]
    return (
        points.rows[first : points.starts[fit + 1]],
        points.targets[first : first + points.n_training[fit]],
        points.of_rows[points.row_starts[fit] : points.row_starts[fit + 1]],
        points.of_queries[points.query_starts[fit] : points.query_starts[fit + 1]],
    )


@subroutine(fast=False)
def _add_by_point(values: Floats | Ints, of_rows: Ints, factor: float, totals: Floats) -> None:
    totals[:] = 0.0
    for row in range(len(of_rows)):
        totals[of_rows[row]] += values[row] * factor


@kernel()
def _boost_regressors(
    kernel_room: Kernel,
    dual_room: Dual,
    columns: Floats,
    subset: Ints,
    points: Points,
    fit: int,
    arrivals: Floats,
) -> Floats:
    room, dual = as_pointers(kernel_room), as_pointers(dual_room)
    rows, targets, of_rows, of_queries = _parts(points, fit)
    n = len(of_rows)
    weights, errors, draws = np.empty(n), np.empty(n), np.empty(n, np.int64)
    costs = np.empty(len(targets))
    predictions, says = np.empty((len(of_queries), N_ROUNDS)), np.empty(N_ROUNDS)
    weights[:] = 1 / n
    kept = 0
    for turn in range(len(arrivals)):
        draw_bootstrap(weights, arrivals[turn], draws)
        _add_by_point(draws, of_rows, 1.0, costs)
        shape = reset_kernel(room, columns, subset, rows, costs, room.entries)
        for i in range(len(costs)):
            pose_regression(dual, i, targets[i], costs[i])
            dual.b[i] = 0.0
        intercept = solve(room, shape, dual)
        for row in range(n):
            errors[row] = abs(dual.sums[of_rows[row]] + intercept - targets[of_rows[row]])
        for query in range(len(of_queries)):
            predictions[query, turn] = dual.sums[of_queries[query]] + intercept
        says[turn], go_on = r2_update(weights, errors, turn == 0)
        kept += says[turn] > 0
        if not go_on:
            break
    medians = np.empty(len(of_queries))
    for query in range(len(of_queries)):
        medians[query] = weighted_median(predictions[query, :kept], says[:kept])
    return medians


@kernel()
def _boost_classifiers(
    kernel_room: Kernel,
    dual_room: Dual,
    columns: Floats,
    subset: Ints,
    points: Points,
    fit: int,
    n_classes: int,
    n_rounds: int,
) -> tuple[Floats, Flags]:
    """The summed say for each class and query, and the classes that the fit holds."""
    room, dual = as_pointers(kernel_room), as_pointers(dual_room)
    rows, targets, of_rows, of_queries = _parts(points, fit)
    n = len(of_rows)
    weights, wrong = np.empty(n), np.empty(n, np.bool_)
    costs = np.empty(len(targets))
    wins, labels = np.empty((n_classes, len(rows))), np.empty(len(rows), np.int64)
    votes, present = np.zeros((n_classes, len(of_queries))), np.zeros(n_classes, np.bool_)
    n_present = 0
    for target in targets:
        n_present += not present[int(target)]
        present[int(target)] = True
    weights[:] = 1 / n
    counts = points.counts[points.starts[fit] :][: len(costs)]
    shape = reset_kernel(room, columns, subset, rows, counts, room.entries)
    for _ in range(n_rounds):
        _add_by_point(weights, of_rows, float(n), costs)
        _play_pairs(room, shape, dual, targets, costs, present, wins)
        _pick_winners(wins, labels)
        for row in range(n):
            wrong[row] = labels[of_rows[row]] != targets[of_rows[row]]
        say, go_on = samme_update(weights, wrong, n_present)
        for query in range(len(of_queries)):
            votes[labels[of_queries[query]], query] += say
        if not go_on:
            break
    return votes, present


@subroutine(fast=False)
def _play_pairs(
    room: Kernel,
    shape: Shape,
    dual: Dual,
    targets: Floats,
    costs: Floats,
    present: Flags,
    wins: Floats,
) -> None:
    """Fit a machine to each pair of classes, and count each class's wins at every point."""
    wins[:] = 0.0
    for one in range(len(present)):
        for other in range(one + 1, len(present)):
            if not (present[one] and present[other]):
                continue
            for i in range(len(costs)):
                plays = targets[i] == one or targets[i] == other
                pose_class(dual, i, targets[i] == one, costs[i] * plays)
                dual.b[i] = 0.0
            intercept = solve(room, shape, dual)
            for point in range(wins.shape[1]):
                won = dual.sums[point] + intercept > 0
                wins[one, point] += won
                wins[other, point] += not won


@subroutine(fast=False)
def _pick_winners(wins: Floats, labels: Ints) -> None:
    """Ties go to the first class, as in libsvm."""
    for point in range(len(labels)):
        winner = 0
        for label in range(1, len(wins)):
            winner = label if wins[label, point] > wins[winner, point] else winner
        labels[point] = winner
