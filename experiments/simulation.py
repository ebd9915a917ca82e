"""Simulated cohorts whose true features are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.signal import lfilter
from scipy.special import expit


@dataclass(frozen=True)
class Population:
    """A kind of cohort.

    Neighbouring columns correlate by `correlation`. The true features sit at random places, with
    random signs and effects that fall evenly to half the largest. `signal` is the standard
    deviation of their sum: in log-odds, or relative to the noise of a continuous outcome.
    """

    name: str
    n_rows: int
    n_columns: int
    event_rate: float | None = None  # None for a continuous outcome
    signal: float = 2.2
    correlation: float = 0.3
    n_true: int = 5
    is_messy: bool = False  # a third of the columns are categories, and a tenth of cells are gaps
    has_interaction: bool = False
    has_outliers: bool = False
    n_pathways: int = 0  # hidden causes, each measured by many columns; then no column is true
    visits: int = 1  # rows per patient, who has features and a random effect of their own

    def draw(self, seed, n_new=0):
        """A cohort, `n_new` further rows from the same population, and the true columns."""
        rng = np.random.default_rng([seed, self.n_rows, self.n_columns])
        true = rng.choice(self.n_columns, self.n_true, replace=False)
        effects = np.linspace(1, 0.5, self.n_true) * rng.choice([-1, 1], self.n_true)
        n = self.n_rows + n_new
        patient = np.arange(n) // self.visits
        X = self._features(rng, n)
        if self.visits > 1:
            X = 0.9 * X[patient] + np.sqrt(1 - 0.9**2) * self._features(rng, n)
        if self.is_messy:
            X[:, ::3] = np.digitize(X[:, ::3], [-0.7, 0, 0.7]) / 1.2
        causes = X[:, true]
        if self.n_pathways:
            pathways = rng.normal(size=(n, self.n_pathways))
            loadings = rng.uniform(0, 0.9, self.n_columns)
            measured = pathways[:, rng.integers(self.n_pathways, size=self.n_columns)]
            X = loadings * measured + np.sqrt(1 - loadings**2) * X
            causes, true = pathways[:, : self.n_true], true[:0]
        y = self._outcome(rng, self._predictor(causes, effects), patient)
        table = pd.DataFrame(X, columns=[f"x{j}" for j in range(self.n_columns)])
        table = _messy(rng, table) if self.is_messy else table
        first = np.arange(n) < self.n_rows
        groups = patient[first] if self.visits > 1 else None
        return Draw(table[first], y[first], groups, table[~first], y[~first], table.columns[true])

    def _features(self, rng, n):
        noise, rho = rng.normal(size=(n, self.n_columns)), self.correlation
        noise[:, 1:] *= np.sqrt(1 - rho**2)
        return lfilter([1], [1, -rho], noise, axis=1)

    def _predictor(self, true_columns, effects):
        total = true_columns @ effects
        if self.has_interaction:
            total += true_columns[:, 0] * true_columns[:, 1]
        return self.signal * (total - total.mean()) / total.std()

    def _outcome(self, rng, predictor, patient):
        n = len(predictor)
        if self.visits > 1:
            predictor = predictor + rng.normal(size=n)[patient]
        if self.event_rate is None:
            noise = rng.standard_t(3, n) / np.sqrt(3) if self.has_outliers else rng.normal(size=n)
            return predictor + noise
        offset = brentq(lambda b: expit(predictor + b).mean() - self.event_rate, -30, 30)
        return (rng.random(n) < expit(predictor + offset)).astype(int)


@dataclass(frozen=True)
class Draw:
    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None
    new_X: pd.DataFrame
    new_y: np.ndarray
    true: pd.Index


def _messy(rng, table):
    levels = np.array(["c", "a", "d", "b"], dtype=object)
    for name in table.columns[::3]:
        table[name] = levels[np.rint(table[name] * 1.2).astype(int)]
    return table.mask(rng.random(table.shape) < 0.1)


SUITE = (
    Population("classes, 400 × 30", 400, 30, 0.5),
    Population("classes, strong, 50 × 8", 50, 8, 0.5, signal=5),
    Population("classes, 150 × 20", 150, 20, 0.4),
    Population("classes, 200 × 50", 200, 50, 0.5),
    Population("classes, 600 × 200", 600, 200, 0.3, signal=1.5),
    Population("classes, weak, 300 × 30", 300, 30, 0.3, signal=1.2),
    Population("classes, weak, 2,000 × 50", 2000, 50, 0.3, signal=1.0),
    Population("classes, correlated, 400 × 40", 400, 40, 0.4, correlation=0.8),
    Population("classes, 8% events, 400 × 40", 400, 40, 0.08),
    Population("classes, 2% events, 2,000 × 30", 2000, 30, 0.02),
    Population("classes, wide, 120 × 300", 120, 300, 0.5),
    Population("classes, wide, 250 × 5,000", 250, 5000, 0.5),
    Population("classes, categories and gaps, 500 × 30", 500, 30, 0.3, is_messy=True),
    Population("classes, interaction, 500 × 30", 500, 30, 0.4, has_interaction=True),
    Population("classes, 20 true, 300 × 50", 300, 50, 0.5, n_true=20),
    Population("classes, pathways, 80 × 2,000", 80, 2000, 0.4, signal=3, n_true=3, n_pathways=30),
    Population("continuous, 40 × 10", 40, 10, signal=1.5),
    Population("continuous, 200 × 30", 200, 30, signal=1.0),
    Population("continuous, weak, 500 × 30", 500, 30, signal=0.5),
    Population("continuous, correlated, 300 × 50", 300, 50, signal=1.0, correlation=0.8),
    Population("continuous, collinear, 1,000 × 20", 1000, 20, signal=3, correlation=0.95),
    Population("continuous, outliers, 300 × 40", 300, 40, signal=1.0, has_outliers=True),
    Population("continuous, categories and gaps, 400 × 30", 400, 30, signal=1.0, is_messy=True),
    Population("continuous, wide, 100 × 500", 100, 500, signal=1.5),
    Population("continuous, wide, 150 × 5,000", 150, 5000, signal=1.5),
    Population("continuous, 20 true, 300 × 50", 300, 50, signal=1.0, n_true=20),
    Population("continuous, 15 true, 120 × 25", 120, 25, signal=1.2, n_true=15),
    Population("continuous, 15 true, 200 × 1,000", 200, 1000, signal=2, n_true=15),
    Population("continuous, pathways, 80 × 2,000", 80, 2000, signal=2, n_true=3, n_pathways=30),
)
