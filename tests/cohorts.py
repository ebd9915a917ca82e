"""Small cohorts with planted truth."""

import numpy as np
import pandas as pd

TRUE = ["a", "b"]
LABELS = {2: np.array(["no", "yes"]), 3: np.array(["mild", "moderate", "severe"])}


def planted(n_classes=0, n_rows=120, n_columns=5, seed=0, noise=0.7):
    """Columns a, b, c, ... in varied units, of which the first two drive the outcome."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(n_rows, n_columns))
    signal = 1.5 * Z[:, 0] - 1.2 * Z[:, 1] + noise * rng.normal(size=n_rows)
    names = [*"abcdefgh"[:n_columns], *(f"x{j}" for j in range(8, n_columns))]
    X = pd.DataFrame(Z * rng.uniform(0.5, 20, n_columns) + 50, columns=names)
    if not n_classes:
        return X, pd.Series(100 + 10 * signal, name="outcome")
    codes = signal.argsort().argsort() * n_classes // n_rows
    return X, pd.Series(LABELS[n_classes][codes], name="outcome")
