import errno
import json
import os
from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fibe
from fibe.method import outer_loop
from fibe.study.fingerprint import digest
from tests.study.storage.studies import assert_same, cohort, contents, study

X, Y = cohort()
N_SEARCHES = 12


@pytest.fixture
def resumable(tmp_path):
    return partial(study, save_intermediate=True, output_dir=tmp_path)


@pytest.fixture
def searches(monkeypatch):
    made, search = [], outer_loop.search
    monkeypatch.setattr(outer_loop, "search", lambda *args: made.append(1) or search(*args))
    return made


def test_only_missing_or_unreadable_records_are_redone(resumable, searches, tmp_path):
    first = resumable()
    records = sorted(tmp_path.glob("checkpoints/*/*.json"))
    assert len(records) == N_SEARCHES
    assert list(json.loads(records[0].read_text())) == ["features", "loss", "steps"]
    records[0].unlink()
    records[1].write_text("{")
    searches.clear()

    assert_same(resumable().findings, first.findings)
    assert len(searches) == 2


def scorer(power):
    return make_scorer(lambda y, guess: -np.mean(abs(y - guess) ** power))


@pytest.mark.parametrize(
    ("before", "after", "what"),
    [
        ({}, {"X": X.assign(age=X["age"].mask(X.index == 5, 1.0)), "y": Y}, "data"),
        ({}, {"X": X, "y": Y + (X.index == 5)}, "data"),
        ({}, {"tolerance": 0.1}, "settings"),
        ({"model_name": Ridge(1)}, {"model_name": Ridge(2)}, "settings"),
        ({"metric": scorer(1)}, {"metric": scorer(2)}, "settings"),
        ({}, {"validation_cv": list(KFold(3).split(X))}, "settings"),
    ],
)
def test_a_change_is_announced_and_nothing_reused(before, after, what, resumable, searches):
    resumable(max_selected=1, **before)
    searches.clear()
    with pytest.warns(UserWarning, match=f"The {what} changed"):
        resumable(max_selected=1, **after)
    assert len(searches) == N_SEARCHES


def test_an_equal_estimator_elsewhere_in_memory_resumes(resumable, searches):
    models = [make_pipeline(FunctionTransformer(lambda x: 2 * x), Ridge()) for _ in range(2)]
    resumable(model_name=models[0], max_selected=1)
    searches.clear()
    resumable(model_name=models[1], max_selected=1)
    assert not searches


def test_another_release_reuses_nothing(resumable, monkeypatch):
    resumable()
    monkeypatch.setattr(fibe, "__version__", "99")
    with pytest.warns(UserWarning, match="The software changed"):
        resumable()


def test_a_function_is_known_by_its_code_and_globals():
    def defined(source):
        scope = {"__name__": "__main__"}
        exec(source, scope)
        return digest(scope["f"])

    sources = ["k=1\nf=lambda x: x+k", "k=2\nf=lambda x: x+k", "k=1\nf=lambda x: x-k"]
    sources += [f"class f:\n def fit(self): return {n}" for n in (1, 2)]
    assert len({defined(source) for source in sources * 2}) == len(sources)


@pytest.mark.filterwarnings("ignore:The .* changed")
def test_no_file_of_an_earlier_study_survives(resumable, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    resumable(nFold=4)
    result = resumable(X.drop(columns="ward"), Y, data_cleaning=False)
    lists = [f"Selected_features_at_fold_{fold}.txt" for fold in (1, 2, 3)]
    assert sorted(os.listdir(tmp_path)) == [*lists, "checkpoints", "notes.txt"]
    assert [(tmp_path / name).read_text().split() for name in lists] == result.fold_features
    assert len(os.listdir(tmp_path / "checkpoints")) == 1


def test_a_full_disk_costs_no_finished_search(resumable, searches, tmp_path, monkeypatch):
    def fsync(descriptor):
        if len(searches) > 5:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="Free some disk space"):
        patch.setattr(os, "fsync", fsync)
        resumable()
    assert len([json.loads(record) for record in contents(tmp_path).values()]) == 5
    searches.clear()
    resumed = resumable()
    assert len(searches) == N_SEARCHES - 5
    assert_same(resumed.findings, study().findings)
