"""Permutation importance, with many shuffled copies of the table predicted in one call.

The shuffles are those of scikit-learn's `permutation_importance` for the same seed, and so are
the importances. That function predicts one copy at a time, which costs a forest most of its time.
"""

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.metrics import Metric, ScorerMetric
from fibe.parallel import Workers, stop_if_abandoned
from fibe.selectors.consensus.fold_model import FoldModel

_CELLS_PER_BATCH = 2**21
_UNSHUFFLED = (0, 0)


def permutation_importances(
    models: list[FoldModel],
    metric: Metric | ScorerMetric,
    n_repeats: int,
    seed: int,
    workers: Workers,
) -> Floats:
    """How much worse the metric gets with each column shuffled, averaged over the models."""
    n_columns = len(models[0].measured.columns)
    trials = [_UNSHUFFLED, *((c, r) for c in range(n_columns) for r in range(1, n_repeats + 1))]
    tasks = []
    for model in models:
        orders = _row_orders(len(model.measured.y), n_repeats, seed)
        size = max(1, _CELLS_PER_BATCH // model.measured.columns.size)
        batches = (trials[start : start + size] for start in range(0, len(trials), size))
        tasks += [(model, metric, orders, batch) for batch in batches]
    losses = np.concatenate(workers.map(_losses, tasks)).reshape(len(models), -1)
    harm = losses[:, 1:] - losses[:, :1]
    return harm.reshape(len(models), n_columns, n_repeats).mean(axis=(0, 2))


def _row_orders(n_rows: int, n_repeats: int, seed: int) -> Ints:
    """The rows as they stand, and then after each shuffle."""
    rng = np.random.RandomState(np.random.RandomState(seed).randint(2**31, dtype=np.int64))
    orders, step = [np.arange(n_rows)], np.arange(n_rows)
    for _ in range(n_repeats):
        rng.shuffle(step)
        orders.append(orders[-1][step])
    return np.array(orders)


def _losses(
    model: FoldModel, metric: Metric | ScorerMetric, orders: Ints, trials: list[tuple[int, int]]
) -> Floats:
    """The loss in each trial, which puts one column in one of the orders."""
    stop_if_abandoned()
    columns = model.measured.columns
    tables = np.tile(columns.T, (len(trials), 1, 1))
    for table, (column, order) in zip(tables, trials, strict=True):
        table[:, column] = columns[column, orders[order]]
    return metric.as_loss(model.scores(tables, metric))
