"""How fast fibe is: beside its peers, as whole calls, as tables grow, and at start-up.

Each measurement runs in a process of its own, which gives its peak memory. Run it on a quiet
machine.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

from peers import RACES, time_ours, time_peers
from real_tables import bundled_tables, folder_tables, print_table
from simulation import Population

from fibe import fibe

TINY_RUN = """
import numpy as np
from fibe import fibe
X = np.random.default_rng(0).normal(size=(60, 5))
fibe(X, X[:, 0] + X[:, 1] + np.arange(60) % 3 > 1, verbose=False)
"""


def in_own_process(function, *arguments):
    """The function's result, and the process's peak memory as text."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_with_peak_memory, function, *arguments).result()


def _with_peak_memory(function, *arguments):
    warnings.simplefilter("ignore")
    result = function(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, f"{peak / (2**20 if sys.platform == 'darwin' else 2**10):,.0f} MB"


def peer_rows(options):
    for race in RACES:
        if options.models and race.model not in options.models:
            continue
        (by_metric, by_auto), memory = in_own_process(time_ours, race)
        (sklearn, mlxtend), _ = in_own_process(time_peers, race)
        fastest = min(sklearn, mlxtend)
        yield (
            race.model + (", classes" if race.is_classes else ", continuous") * race.is_either,
            f"{race.n_rows:,} × {race.n_columns}, {race.steps} steps",
            *(f"{seconds:.3g}" for seconds in (sklearn, mlxtend, by_metric)),
            *(f"{fastest / seconds:,.0f}×" for seconds in (by_metric, by_auto)),
            f"{race.target}×",
            memory,
        )


def time_call(source, options):
    """Seconds for `fibe()`, once the solver is loaded: the best of three if it is quick."""
    options = {"verbose": False, **options}
    if isinstance(source, Population):
        small, draw = replace(source, n_rows=40, n_columns=5).draw(0), source.draw(0)
        fibe(small.X, small.y, nFold=2, **options)
        source = draw.X, draw.y
    X, y = source
    times = []
    while len(times) < 3 and sum(times) < 6:
        started = time.perf_counter()
        fibe(X, y, **options)
        times.append(time.perf_counter() - started)
    return min(times)


def call_rows(options):
    tables = [*bundled_tables(), *folder_tables(options.folder)]
    calls = [
        (
            f"{t.name}, {len(t.X):,} × {t.X.shape[1]:,}",
            (t.X, t.y),
            {"data_cleaning": True, **t.options},
        )
        for t in tables
    ]
    calls += [
        ("classes, 300 × 15, consensus", Population("", 300, 15, 0.5), {"model_name": "consensus"}),
        ("classes, 100 × 20,000", Population("", 100, 20_000, 0.5), {}),
        ("classes, 100,000 × 50", Population("", 100_000, 50, 0.5), {}),
        ("continuous, 100,000 × 50", Population("", 100_000, 50), {}),
    ]
    for name, source, settings in calls:
        seconds, memory = in_own_process(time_call, source, settings)
        yield name, f"{seconds:.3g}", memory


def growth_rows(options):
    def seconds(n_rows, n_columns, rate, n_jobs=1):
        population = Population("", n_rows, n_columns, rate)
        return in_own_process(time_call, population, {"n_jobs": n_jobs})[0]

    for model, rate in (("linearSVC", 0.5), ("linearSVR", None)):
        small, long, wide = (
            seconds(1000, 20, rate),
            seconds(10_000, 20, rate),
            seconds(1000, 200, rate),
        )
        two_cores = [
            one / seconds(n, 20, rate, n_jobs=2) for n, one in ((1000, small), (10_000, long))
        ]
        yield (
            model,
            f"{small:.3g}",
            *(f"{x:.2f}×" for x in (long / small, wide / small, *two_cores)),
        )


def start_up_rows(options):
    with tempfile.TemporaryDirectory() as cache:
        for name, code in (
            ("`import fibe`", "import fibe"),
            ("first", TINY_RUN),
            ("later", TINY_RUN),
        ):
            started = time.perf_counter()
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", code], env=environment, check=True)
            label = f"A tiny study, {name} process" if code == TINY_RUN else name
            yield label, f"{time.perf_counter() - started:.2g}"


PARTS = {
    "peers": (
        ["Model", "Size", "scikit-learn, s", "mlxtend, s", "fibe, s", "Ratio", "Ratio with 'auto'"]
        + ["Target", "Peak memory"],
        peer_rows,
    ),
    "calls": (["`fibe()` on all cores", "Seconds", "Peak memory"], call_rows),
    "growth": (
        ["Model", "1,000 × 20, s", "10× rows", "10× columns", "Two cores", "Two cores, 10× rows"],
        growth_rows,
    ),
    "start-up": (["Start-up", "Seconds"], start_up_rows),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--models", nargs="+", help="race only these")
    parser.add_argument("--folder", help="of real tables to time, as CSV files")
    options = parser.parse_args()
    for part in options.only:
        header, rows = PARTS[part]
        print_table(header, rows(options))


if __name__ == "__main__":
    main()
