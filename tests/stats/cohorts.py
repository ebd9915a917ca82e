"""Predictions with known truth, shared by the tests of the statistics."""

import numpy as np
from scipy.special import expit

TEN_EVENTS = np.array([0, 0, 1, 0, 0, 1, 0, 1, 1, 1])
TEN_RISKS = np.array([0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])


def risks(n_rows, slope=0.8, seed=0):
    """Return events and risks whose true calibration slope is `slope`."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(-1, 1.5, n_rows)
    return rng.random(n_rows) < expit(slope * logits), expit(logits)


def resampled_interval(bootstrap, measure, *columns):
    """Apply `measure` to the rows of each of the bootstrap's resamples, spelled out."""
    counts = bootstrap.sums(np.eye(len(columns[0]))).T[1:].astype(int)
    values = [measure(*(column.repeat(count) for column in columns)) for count in counts]
    return np.quantile(values, [0.025, 0.975], method="nearest", axis=0)
