"""The same call on a Dask cluster, made of processes on this machine."""

import os
from contextlib import suppress

import pytest
from joblib import parallel_config

from tests.cohorts import planted
from tests.study.quick import assert_same_result, study

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    folder = tmp_path_factory.mktemp("dask")
    with (
        distributed.LocalCluster(n_workers=2, local_directory=folder, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def watched_search(folder, loses_a_worker):
    """A search that leaves a file named after its process. A later call may end its process."""

    def search_fold(*task):
        from fibe.method.outer_loop import _search_fold

        n_calls = len(list(folder.iterdir()))
        (folder / f"{os.getpid()}.{n_calls}").touch()
        if loses_a_worker and n_calls >= 8:
            with suppress(FileExistsError):
                (folder / "lost").touch(exist_ok=False)
                os._exit(1)
        return _search_fold(*task)

    return search_fold


@pytest.mark.parametrize("loses_a_worker", [False, True])
def test_the_workers_search_and_give_the_same_result(client, loses_a_worker, tmp_path, monkeypatch):
    X, y = planted(2, n_rows=200)
    options = {"model_name": "logistic", "nFold": 5, "voting_strictness": "best-fold"}
    expected = study(X, y, **options)
    search = watched_search(tmp_path, loses_a_worker)
    monkeypatch.setattr("fibe.method.outer_loop._search_fold", search)
    workers = {str(pid) for pid in client.run(os.getpid).values()}

    with parallel_config(backend="dask"):
        result = study(X, y, n_jobs=-1, **options)

    assert_same_result(result, expected)
    processes = {path.stem for path in tmp_path.iterdir()}
    assert workers <= processes and str(os.getpid()) not in processes
    assert ("lost" in processes) == loses_a_worker
