"""Runs that are stopped by a signal or a full disk."""

import errno
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from fibe import load, read_table
from fibe.cli import main
from tests.study.storage.studies import assert_same, cohort, study

OPTIONS = "run cohort.csv --target response --model ridge --folds 3 --jobs 2 --permutations 20"
N_SEARCHES = 3 * (1 + 3 * 21)
INTERRUPTED = "Interrupted. Give the same command again to go on."


@pytest.fixture(autouse=True)
def cohort_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = cohort()
    X.join(y).to_csv("cohort.csv", index=False)


def records(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("results/checkpoints/*/*.json")}


def stop_after_progress(folder, signal_number):
    wanted = len(records(folder)) + 3
    with subprocess.Popen(
        [sys.executable, "-m", "fibe", *OPTIONS.split(), "--quiet"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and len(records(folder)) < wanted:
            time.sleep(0.005)
        process.send_signal(signal_number)
        errors = process.communicate()[1]
    return process.returncode, errors


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_run_goes_on_after_kill_and_ctrl_c(tmp_path, monkeypatch):
    monkeypatch.setattr("fibe.FIBEResult.report", lambda self, path: path.write_text(""))

    assert stop_after_progress(tmp_path, signal.SIGKILL)[0] == -signal.SIGKILL
    status, errors = stop_after_progress(tmp_path, signal.SIGINT)
    assert (status, errors.strip()) == (130, INTERRUPTED)
    done = records(tmp_path)
    assert 6 <= len(done) < N_SEARCHES
    assert f"Resuming: {len(done)} of {N_SEARCHES}" in CliRunner().invoke(main, OPTIONS).stdout
    assert done.items() <= records(tmp_path).items()

    table, (X, y) = read_table("cohort.csv"), cohort()
    resumed, straight = load("results"), study(table[X.columns], table[y.name], n_permutations=20)
    assert_same(tuple(straight), tuple(resumed))
    assert_same(straight.findings.performance, resumed.findings.performance)
    assert_same(straight.history, resumed.history)


@pytest.mark.parametrize(
    ("error", "status", "ending"),
    [
        (KeyboardInterrupt(), 130, INTERRUPTED),
        (OSError(errno.ENOSPC, "No space left"), 1, "Free some disk space, and try again."),
    ],
    ids=["ctrl-c", "full disk"],
)
def test_a_stop_while_recording_a_search_takes_one_line(error, status, ending, monkeypatch):
    def write(*_):
        raise error

    monkeypatch.setattr("fibe.study.checkpoints.write_atomically", write)
    result = CliRunner().invoke(main, f"{OPTIONS} --quiet")
    lines = result.stderr.strip().splitlines()
    assert (result.exit_code, len(lines)) == (status, 1), lines
    assert lines[0].endswith(ending)
