"""Mean absolute SHAP values, from the first explainer that suits the model."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fibe.arrays import Floats
from fibe.parallel import Workers, stop_if_abandoned
from fibe.selectors.consensus.fold_model import FoldModel
from fibe.selectors.consensus.forest_shap import FORESTS, ROWS_PER_BLOCK, forest_shap_values

_KERNEL_ROWS = 100
_KERNEL_ROWS_PER_TASK = 10
_GLOBAL_SEED_LOCK = threading.Lock()


class _Explanation(NamedTuple):
    """A function from some rows to their SHAP values, and the blocks of rows to give it."""

    values_of: Callable[[Floats], Any]
    rows: Floats
    block_size: int

    def blocks(self) -> list[Floats]:
        return np.split(self.rows, range(self.block_size, len(self.rows), self.block_size))


def shap_importances(models: list[FoldModel], seed: int, workers: Workers) -> Floats:
    """Each column's mean absolute SHAP value over rows and outputs, averaged over the models."""
    tasks, factors = [], []
    for model in models:
        explanation = _explanation(model, seed)
        for block in explanation.blocks():
            tasks.append((explanation.values_of, block))
            factors.append(model.trained.spread * len(block) / len(explanation.rows))
    sizes = np.array(workers.map(_explain_block, tasks))
    return (np.array(factors)[:, None] * sizes).sum(axis=0) / len(models)


def mean_sizes(values: Any) -> Floats:
    """By column, from (rows, columns), (rows, columns, outputs) or a list with one per class."""
    stacked = np.stack(values, axis=-1) if isinstance(values, list) else np.atleast_3d(values)
    return np.abs(stacked).mean(axis=(0, 2), dtype=np.float64)


def _explain_block(values_of: Callable[[Floats], Any], rows: Floats) -> Floats:
    stop_if_abandoned()
    return mean_sizes(values_of(rows))


def _explanation(model: FoldModel, seed: int) -> _Explanation:
    estimator, background, rows = model.estimator, model.trained.columns.T, model.measured.columns.T
    if isinstance(estimator, FORESTS):
        return _Explanation(partial(forest_shap_values, estimator), rows, ROWS_PER_BLOCK)
    if hasattr(estimator, "coef_") and np.shape(estimator.coef_)[-1] == rows.shape[1]:
        linear = partial(_linear_values, np.atleast_2d(estimator.coef_), background.mean(axis=0))
        return _Explanation(linear, rows, len(rows))
    import shap

    try:
        trees = shap.TreeExplainer(estimator)
    except ValueError:  # how it declines a model
        rng = np.random.default_rng(seed)
        background, rows = (rng.permutation(part)[:_KERNEL_ROWS] for part in (background, rows))
        sampled = partial(_kernel_values, estimator, background, seed)
        return _Explanation(sampled, rows, _KERNEL_ROWS_PER_TASK)
    return _Explanation(partial(trees.shap_values, check_additivity=False), rows, ROWS_PER_BLOCK)


def _linear_values(coefficients: Floats, means: Floats, rows: Floats) -> Floats:
    """What `shap.LinearExplainer` gives, with no need to load it."""
    return (rows - means)[:, :, None] * coefficients.T


def _kernel_values(estimator: Any, background: Floats, seed: int, rows: Floats) -> Any:
    import shap

    names = ("predict_proba", "decision_function", "predict")
    respond = next(getattr(estimator, name) for name in names if hasattr(estimator, name))
    # Each coalition costs a prediction of the whole background, and the noise of few coalitions
    # averages out over the rows. Left to itself, shap would zero all but ten features of a row.
    options = {"nsamples": 256 + 4 * rows.shape[1], "l1_reg": False, "silent": True}
    with _global_seed(seed):
        return shap.KernelExplainer(partial(respond), background).shap_values(rows, **options)


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """Borrow NumPy's global generator, the only one that `KernelExplainer` draws from."""
    with _GLOBAL_SEED_LOCK:
        state = np.random.get_state()
        np.random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(state)
