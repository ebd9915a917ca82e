"""AdaBoost over trees: stumps on weighted rows for classes, depth 3 on resamples for regression.

Every subset's resamples come from the same random numbers, so subsets differ less by luck.
"""

import numpy as np

from fibe.arrays import Flags, Floats
from fibe.scoring.compiled.boosting import (
    N_ROUNDS,
    draw_arrivals,
    draw_bootstrap,
    r2_update,
    samme_decision,
    samme_update,
    weighted_median,
)
from fibe.scoring.compiled.growing import Tree, descend, draw, grow, make_tree
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.compiled.presorted import Batch, PresortedEngine, Sample, subset_at
from fibe.scoring.engine import Fits

_REGRESSION_DEPTH = 3


class BoostedTreesEngine(PresortedEngine):
    """`AdaBoostClassifier` or `AdaBoostRegressor`, with scikit-learn's defaults.

    Where the first stump is no better than chance scikit-learn raises; here the decision is 0.
    """

    def __init__(self, fits: Fits) -> None:
        super().__init__(fits)
        most_drawn = 0 if fits.n_classes else int(np.diff(fits.starts).max())
        self._arrivals = draw_arrivals(fits.seed, most_drawn)

    def _predict_fit(self, sample: Sample, batch: Batch, out: Floats) -> None:
        n_classes = self._fits.n_classes
        if n_classes:
            present = np.bincount(sample.targets.astype(np.int64), minlength=n_classes) > 0
            _classify(make_tree(sample, 1, batch.width), sample, batch, present, out)
        else:
            tree = make_tree(sample, _REGRESSION_DEPTH, batch.width)
            _regress(tree, sample, batch, self._arrivals, out)


@kernel(inline=True)
def _likeliest(means: Floats, leaf: int) -> int:
    if means.shape[1] == 1:
        return int(means[leaf, 0] > 0.5)
    likeliest = 0
    for label in range(1, means.shape[1]):
        if means[leaf, label] > means[leaf, likeliest]:
            likeliest = label
    return likeliest


@kernel()
def _classify(stump: Tree, sample: Sample, batch: Batch, present: Flags, out: Floats) -> None:
    n_rows, n_queries, n_present = len(sample.targets), out.shape[2], present.sum()
    weights, wrong = np.empty(n_rows), np.empty(n_rows, np.bool_)
    votes = np.empty((len(present), n_queries))
    for s in range(len(out)):
        subset = subset_at(batch, s)
        weights[:] = 1 / n_rows
        votes[:] = 0.0
        for turn in range(N_ROUNDS):
            grow(stump, sample, subset, weights, len(subset), draw(sample.seed, turn))
            leaves = descend(stump, sample.values, 0)
            left, right = _likeliest(stump.means, 2), _likeliest(stump.means, 3)
            for row in range(n_rows):
                wrong[row] = sample.targets[row] != (left if leaves[row] == 2 else right)
            say, go_on = samme_update(weights, wrong, n_present)
            for query in range(n_queries):
                votes[left if leaves[n_rows + query] == 2 else right, query] += say
            if not go_on:
                break
        samme_decision(votes, present, out[s])


@kernel()
def _regress(tree: Tree, sample: Sample, batch: Batch, arrivals: Floats, out: Floats) -> None:
    n_rows, n_queries = len(sample.targets), out.shape[2]
    weights, counts, errors = np.empty(n_rows), np.empty(n_rows), np.empty(n_rows)
    predictions, says = np.empty((n_queries, N_ROUNDS)), np.empty(N_ROUNDS)
    for s in range(len(out)):
        subset = subset_at(batch, s)
        weights[:] = 1 / n_rows
        n_trees, go_on = 0, True
        while go_on and n_trees < N_ROUNDS:
            draw_bootstrap(weights, arrivals[n_trees], counts)
            grow(tree, sample, subset, counts, len(subset), draw(sample.seed, n_trees))
            leaves = descend(tree, sample.values, 0)
            for row in range(n_rows):
                errors[row] = abs(tree.means[leaves[row], 0] - sample.targets[row])
            for query in range(n_queries):
                predictions[query, n_trees] = tree.means[leaves[n_rows + query], 0]
            says[n_trees], go_on = r2_update(weights, errors, n_trees == 0)
            n_trees += 1
        for query in range(n_queries):
            out[s, 0, query] = weighted_median(predictions[query, :n_trees], says[:n_trees])
