import errno
import itertools
import json
import os
import shutil
from pathlib import Path

import pytest

from fibe import load
from tests.study.storage.studies import cohort, contents, study


@pytest.fixture(scope="module")
def first():
    return study(inference_data_df=cohort(10, seed=2)[0])


@pytest.fixture(scope="module")
def second():
    return study(*cohort(seed=1))


def test_a_different_study_is_replaced_only_on_request(first, second, tmp_path):
    first.save(tmp_path)
    (tmp_path / "patients/notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="different study.*overwrite=True"):
        second.save(tmp_path)
    assert contents(tmp_path) == before

    second.save(tmp_path, overwrite=True)

    assert load(tmp_path).score == second.score
    assert (tmp_path / "patients/notes.txt").read_text() == "mine"
    assert not (tmp_path / "patients/second_cohort_predictions.csv").exists()


@pytest.mark.parametrize("name", ["summary.txt", "manifest.json", "model"])
def test_a_file_of_the_users_is_not_replaced(name, first, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match=name):
        first.save(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_an_edited_table_neither_stops_loading_nor_is_lost(first, tmp_path):
    (first.save(tmp_path) / "patients/predictions.csv").write_text("annotated")
    assert load(tmp_path).score == first.score
    with pytest.raises(ValueError, match="predictions.csv"):
        first.save(tmp_path)


@pytest.mark.parametrize(
    "name", ["study.json", "model/model.json", "patients/patients.json", "manifest.json"]
)
def test_damage_is_reported(name, first, tmp_path):
    file = first.save(tmp_path) / name
    file.write_bytes(file.read_bytes().replace(b"1", b"2")[: 40 if "manifest" in name else None])
    with pytest.raises(ValueError, match=f"damaged: {name}"):
        load(tmp_path)


def test_a_newer_or_absent_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="not a saved study"):
        load(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"format": "fibe study", "version": 2}))
    with pytest.raises(ValueError, match="newer fibe"):
        load(tmp_path)


@pytest.mark.parametrize("n_writes", [0, 5, 10])
def test_a_full_disk_leaves_the_folder_as_it_was(n_writes, first, second, tmp_path, monkeypatch):
    before, calls = contents(first.save(tmp_path)), itertools.count()

    def fsync(descriptor):
        if next(calls) >= n_writes:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space left.*Free some disk space"):
        second.save(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_a_crash_at_any_rename_leaves_one_whole_study(first, second, tmp_path, monkeypatch):
    folder, crashes, replace = first.save(tmp_path / "study"), [], Path.replace

    def copy_and_replace(source, target):
        crashes.append(shutil.copytree(folder, tmp_path / f"crash{len(crashes)}"))
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_and_replace)
        second.save(folder, overwrite=True)

    assert {load(crash).score for crash in crashes} == {first.score, second.score}
    for crash in crashes[2::6]:
        assert contents(second.save(crash, overwrite=True)).keys() == contents(folder).keys()
