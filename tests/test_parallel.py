"""Cores, Ctrl-C and start-up, in this process and in new ones."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from sklearn.linear_model import Ridge

import fibe
from fibe.parallel import Abandoned, Workers, stop_if_abandoned
from tests.cohorts import planted
from tests.study.quick import assert_same_result, study

TABLE = """
import sys, numpy as np
from fibe import fibe
X = np.random.default_rng(0).normal(size=(60, 4))
y = X[:, 0] + X[:, 1]
"""
NOTICE = "Compiling"


def python(code, folder, **environment):
    done = subprocess.run(
        [sys.executable, "-c", TABLE + code],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done


def test_results_come_in_the_order_of_the_tasks():
    second_is_done = threading.Event()
    tasks = [(lambda: second_is_done.wait(60),), (second_is_done.set,)]
    assert Workers(2, threads=True).map(lambda task: task(), tasks) == [True, None]


def test_a_failure_ends_the_other_tasks():
    started, ended = threading.Event(), threading.Event()

    def endless():
        started.set()
        with pytest.raises(Abandoned):
            for _ in range(6000):
                ended.wait(0.01)
                stop_if_abandoned()
        ended.set()

    def failing():
        started.wait(60)
        raise KeyError

    with pytest.raises(KeyError):
        Workers(2, threads=True).map(lambda task: task(), [(endless,), (failing,)])
    assert ended.wait(60)


@pytest.mark.parametrize("threads", [True, False], ids=["threads", "processes"])
@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
@pytest.mark.parametrize("place", ["caller", "bar"])
def test_an_error_between_results_is_all_that_is_said(place, error, threads, monkeypatch, recwarn):
    def fail(*_):
        raise error

    workers = Workers(2, threads=threads)
    if place == "bar":
        monkeypatch.setattr(workers, "advance", fail)
    with pytest.raises(error):
        for _ in workers.as_completed(time.sleep, [(0.02,)] * 5000):
            fail()
    assert not [str(warning.message) for warning in recwarn]
    assert Workers(2, threads=threads).map(abs, [(-1,), (-2,)]) == [1, 2]


@pytest.mark.parametrize(
    ("n_classes", "options"),
    [
        (0, {"model_name": "gaussianSVR", "voting_strictness": "best-fold"}),
        (0, {"model_name": Ridge(), "nFold": 2}),
        (2, {"balance": True, "n_permutations": 2}),
        (3, {"model_name": "RandomForest", "nFold": 2}),
    ],
    ids=["kernel", "processes", "linear", "forest"],
)
def test_results_do_not_depend_on_n_jobs(n_classes, options):
    X, y = planted(n_classes, n_rows=60, n_columns=4)
    assert_same_result(*(study(X, y, n_jobs=n_jobs, **options) for n_jobs in (1, 2)))


INTERRUPTED = """
import os, signal, threading
from fibe.method import outer_loop
signal.signal(signal.SIGINT, signal.default_int_handler)
running, first = threading.Semaphore(2), threading.Lock()

def endless(losses, candidates, *_):
    with running:
        losses([[0]], [])
        if first.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        while True:
            losses([np.flatnonzero(np.random.random(200) < 0.1).tolist() for _ in range(99)], [])

outer_loop.search = endless
try:
    fibe(np.random.random((60, 200)), y, model_name="ridge", n_jobs=2, verbose=False)
except KeyboardInterrupt:
    print("interrupted; idle:", all(running.acquire(timeout=60) for _ in range(2)))
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_ctrl_c_ends_searches_that_would_never_end(tmp_path):
    assert python(INTERRUPTED, tmp_path).stdout == "interrupted; idle: True\n"


def test_a_later_process_compiles_nothing_and_loads_nothing_heavy(tmp_path):
    for n_classes in (0, 2):
        study(*planted(n_classes))
    done = python("fibe(X, y); fibe(X, y > 0); print(*sys.modules)", tmp_path)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert NOTICE not in done.stderr and "numba" in loaded
    assert not loaded & {"matplotlib", "shap", "pyspark", "skops", "imblearn", "statsmodels"}


def test_compiling_is_announced_once(tmp_path):
    code = "for _ in 1, 2: fibe(X, y, model_name='ridge')"
    assert python(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path)).stderr.count(NOTICE) == 1


def test_a_silent_call_works_where_no_cache_can_be_written(tmp_path):
    """A file stands where each cache folder would go, which stops even the superuser."""
    package, ignore = tmp_path / "fibe", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(fibe.__file__).parent, package, ignore=ignore)
    for module in list(package.rglob("__init__.py")):
        (module.parent / "__pycache__").touch()
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), f"{package}/__pycache__")
    code = "result = fibe(X, y, model_name='ridge', verbose=False)\n"
    code += "print(sorted(result.final_features[:2]), sys.modules['fibe'].__path__)"
    done = python(code, tmp_path, **blocked)
    assert (done.stdout, done.stderr) == (f"[0, 1] {[str(package)]}\n", "")
    assert not list(tmp_path.rglob("*.nbi"))
