"""Time `fibe run` and `fibe predict` from start to exit, and print a Markdown table.

The model is ridge, the quickest, so reading takes as large a share here as it ever does.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from real_tables import print_table

from fibe import read_table

N_COLUMNS, N_PLANTED = 100, 5
BYTES_PER_ROW = 700


def write_cohort(path, n_rows):
    """Measurements with gaps, a category and an id; the outcome follows the first few."""
    rng = np.random.default_rng(0)
    values = rng.normal(50, 10, (n_rows, N_COLUMNS)).round(3)
    table = pd.DataFrame(values, columns=[f"lab_{j}" for j in range(N_COLUMNS)])
    table.mask(rng.random(values.shape) < 0.01).assign(
        patient_id=[f"P{row:07}" for row in range(n_rows)],
        ward=rng.choice(["east", "west", "north"], n_rows),
        outcome=(values[:, :N_PLANTED].sum(axis=1) + rng.normal(0, 10, n_rows)).round(2),
    ).to_csv(path, index=False)


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def command(*words):
    subprocess.run([sys.executable, "-m", "fibe", *words], check=True, stdout=subprocess.DEVNULL)


def run(file, out):
    command("run", file, "--target", "outcome", "--model", "ridge", "--out", out, "--quiet")


def measure(folder, n_rows):
    file, out = folder / f"{n_rows}.csv", folder / str(n_rows)
    write_cohort(file, n_rows)
    reading = seconds(read_table, file)
    running = seconds(run, file, out)
    predicting = seconds(command, "predict", out, file, "--out", out / "new.csv")
    return (
        f"{n_rows:,}",
        f"{file.stat().st_size / 1e6:.1f}",
        f"{reading:.2f}",
        f"{running:.1f}",
        f"{reading / running:.0%}",
        f"{predicting:.1f}",
        f"{reading / predicting:.0%}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="make the large file 2 MB, not 100")
    megabytes = 2 if parser.parse_args().quick else 100
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_cohort(folder / "warm.csv", 100)
        run(folder / "warm.csv", folder / "warm")  # fills the cache of compiled code
        print_table(
            ["Rows", "MB", "Reading (s)", "`run` (s)", "Share", "`predict` (s)", "Share"],
            (measure(folder, n_rows) for n_rows in (300, megabytes * 10**6 // BYTES_PER_ROW)),
        )
    print(f"`fibe --help`: {seconds(command, '--help'):.2f} s")


if __name__ == "__main__":
    main()
