"""Random forests of 100 trees of depth 5.

Every subset gets the same bootstrap samples, and a column draws the same lots at each node whatever
its company. Two subsets' losses therefore differ by their columns far more than by luck.
"""

import numpy as np

from fibe.arrays import Floats
from fibe.scoring.compiled.growing import Tree, add_prediction, draw, grow, make_tree
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.compiled.presorted import Batch, PresortedEngine, Sample, subset_at

_N_TREES = 100
_DEPTH = 5
_SUBSETS_WORTH_A_BASE = 4


class ForestEngine(PresortedEngine):
    """`RandomForestClassifier` or `RandomForestRegressor`, with `max_depth=5`."""

    def _predict_fit(self, sample: Sample, batch: Batch, out: Floats) -> None:
        base = batch.base if len(out) >= _SUBSETS_WORTH_A_BASE else None
        tree = make_tree(sample, _DEPTH, batch.width, base)
        counts = np.empty(len(sample.targets))
        _sum_trees(tree, sample, batch, self._fits.n_classes > 0, counts, out)
        out /= _N_TREES


@kernel()
def _bootstrap(seed: int, counts: Floats) -> None:
    n_rows = len(counts)
    for row in range(n_rows):
        counts[row] = 0
    for i in range(n_rows):
        counts[(draw(seed, i) >> 31) * n_rows >> 32] += 1


@kernel()
def _sum_trees(
    tree: Tree, sample: Sample, batch: Batch, classifying: bool, counts: Floats, out: Floats
) -> None:
    for t in range(_N_TREES):
        _bootstrap(draw(sample.seed, 2 * t), counts)
        seed = draw(sample.seed, 2 * t + 1)
        for s in range(-1 if len(tree.base) else 0, len(out)):  # -1 stands for the base
            subset = tree.base if s < 0 else subset_at(batch, s)
            n_tried = int(np.sqrt(len(subset))) if classifying else len(subset)
            grow(tree, sample, subset, counts, n_tried, seed)
            if s >= 0:
                add_prediction(tree, sample, out[s])
