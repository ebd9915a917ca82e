"""Time `result.report()`, each in a new process, so that matplotlib's import is included.

Run: python experiments/report.py
"""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from real_tables import print_table

from fibe import fibe

SIZES = (1_000, 100_000)
OUTCOMES = ("two classes", "three classes", "continuous")


def time_report(outcome: str, n_rows: int) -> tuple[str, ...]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 4))
    signal = X @ [1.0, -0.7, 0.5, 0] + rng.logistic(size=n_rows)
    y = {
        "two classes": signal > 1,
        "three classes": np.digitize(signal, [-1, 1]),
        "continuous": signal,
    }[outcome]
    model = "ridge" if outcome == "continuous" else "logistic"
    result = fibe(X, y, model_name=model, max_selected=3, nFold=3, n_jobs=1, verbose=False)
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        size = result.report(Path(folder, "study.html")).stat().st_size
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return outcome, f"{n_rows:,}", f"{wall:.1f}", f"{cpu:.1f}", f"{size / 1000:.0f}"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print_table(
            ["Outcome", "Patients", "Seconds", "CPU seconds", "kB"],
            (pool.submit(time_report, kind, size).result() for size in SIZES for kind in OUTCOMES),
        )
