"""One decision tree of depth 6, the tournament's default judge."""

import numpy as np

from fibe.arrays import Floats
from fibe.scoring.compiled.growing import Tree, add_prediction, grow, make_tree
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.compiled.presorted import Batch, PresortedEngine, Sample, subset_at

_DEPTH = 6


class TreeEngine(PresortedEngine):
    """`DecisionTreeClassifier(max_depth=6)`. The seed settles ties between columns."""

    def _predict_fit(self, sample: Sample, batch: Batch, out: Floats) -> None:
        tree = make_tree(sample, _DEPTH, batch.width)
        _predict(tree, sample, batch, np.ones(len(sample.targets)), out)


@kernel()
def _predict(tree: Tree, sample: Sample, batch: Batch, weights: Floats, out: Floats) -> None:
    for s in range(len(out)):
        subset = subset_at(batch, s)
        grow(tree, sample, subset, weights, len(subset), sample.seed)
        add_prediction(tree, sample, out[s])
