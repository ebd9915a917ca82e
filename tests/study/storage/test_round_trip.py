import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from fibe import load
from fibe.models.catalogue import find_model
from fibe.study.storage.estimators import archive_bytes, untrusted_types
from tests.study.storage.studies import assert_same, cohort, contents, study

pytestmark = pytest.mark.filterwarnings("ignore:.*(patients' rows|vote was empty|almost perfectly)")
X, Y = cohort()
HIGH = Y.median() < Y
NEW, NEW_Y = cohort(20, seed=1)
VERSION_1 = Path(__file__).with_name("version_1")


class Doubling(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.half_ = np.linalg.lstsq(X, y)[0] / 2
        return self

    def predict(self, X):
        return 2 * X @ self.half_


CASES = {
    "everything": lambda: study(
        X.set_axis(pd.MultiIndex.from_arrays([[f"{i:03}" for i in X.index], X["ward"]])),
        Y.mask(X.index == 3).to_numpy(),
        fixed_features=["age"],
        groups=np.arange(60) // 2,
        subgroups=["ward"],
        n_permutations=1,
        inference_data_df=NEW.set_axis(pd.date_range("2020-01-01", periods=20)),
        inference_score_df=NEW_Y.mask(NEW.index == 2).to_numpy(),
    ),
    "booleans": lambda: study(X, HIGH, model_name="logistic", probability=True),
    "three classes": lambda: study(X, pd.qcut(Y, 3, ["1", "b", "=c"]), model_name="linearSVC"),
    "kernel": lambda: study(X, HIGH * 2.0, model_name="gaussianSVC", inference_data_df=NEW),
    "own linear": lambda: study(X, Y, model_name=Lasso(0.01), maxIter=1),
    "consensus": lambda: study(X, Y, model_name="consensus", nFold=2, maxIter=1, max_selected=1),
}


@pytest.mark.parametrize("case", CASES)
def test_a_study_comes_back_whole(case, tmp_path):
    result = CASES[case]()
    loaded = load(result.save(tmp_path))

    assert_same(result.findings, loaded.findings)
    assert_same(tuple(result), tuple(loaded))
    assert_same(result.predictions, loaded.predictions)
    assert loaded.summary() == result.summary()
    assert_same(result.predict(NEW), loaded.predict(NEW))
    if result.classes:
        assert_same(result.predict_proba(NEW), loaded.predict_proba(NEW))
    assert (tmp_path / "model/estimators.skops").exists() == (case in ("kernel", "consensus"))
    assert_same(result.predict(NEW), load(loaded.save(tmp_path)).predict(NEW))


def test_an_array_keeps_its_integer_names(tmp_path):
    rows = X.iloc[:, :3].to_numpy()
    result = study(rows, Y.to_numpy())
    loaded = load(result.save(tmp_path))
    assert loaded.final_features[0] == 0
    assert_same(result.history, loaded.history)
    assert_same(result.predict(rows), loaded.predict(rows))


def test_the_model_predicts_alone_and_holds_no_patient(tmp_path):
    table = X.assign(town=["Aldwick", "Brayford"] * 30).set_axis([f"mrn{i}" for i in X.index])
    result = study(table, Y.to_numpy(), max_selected=2)
    shutil.move(result.save(tmp_path / "study") / "model", tmp_path / "shared")

    model = load(tmp_path / "shared")

    assert sorted(model.columns) == ["dose", "ward"] and not model.holds_rows
    assert_same(result.predict(NEW), model.predict(NEW[model.columns]))
    text = b"".join(contents(tmp_path / "shared").values()).decode().lower()
    secrets = ["aldwick", "mrn1", *(str(value) for value in [*X["dose"], *Y])]
    assert not [secret for secret in secrets if secret in text]
    assert "mrn1" not in (tmp_path / "study/study.json").read_text()


@pytest.fixture(scope="module")
def kernel_study():
    return study(model_name="gaussianSVR")


def test_a_kernel_model_says_that_it_holds_rows(kernel_study, tmp_path):
    with pytest.warns(UserWarning, match="gaussianSVR, holds patients' rows"):
        kernel_study.save(tmp_path)
    assert load(tmp_path / "model").holds_rows


@pytest.mark.parametrize("broken", ["skops.io.loads", "sklearn.svm.SVR.predict"])
def test_results_outlive_a_library_that_changed(broken, kernel_study, tmp_path, monkeypatch):
    kernel_study.save(tmp_path)
    monkeypatch.setattr(broken, lambda *args, **kwargs: np.zeros(8))
    loaded = load(tmp_path)
    assert loaded.score == kernel_study.score
    with pytest.raises(ValueError, match="cannot predict.*scikit-learn"):
        loaded.predict(NEW)


def test_results_outlive_a_damaged_estimator_file(kernel_study, tmp_path):
    (kernel_study.save(tmp_path) / "model/estimators.skops").write_bytes(b"PK")
    with pytest.warns(UserWarning, match="damaged"):
        loaded = load(tmp_path)
    assert loaded.score == kernel_study.score
    with pytest.raises(ValueError, match="cannot predict"):
        loaded.predict(NEW)


def test_an_unknown_type_needs_trust(tmp_path):
    result = study(model_name=Doubling())
    with pytest.warns(UserWarning, match="trusted="):
        result.save(tmp_path)
    with pytest.raises(ValueError, match="Doubling.*trusted="):
        load(tmp_path).predict(NEW)
    trusted = load(tmp_path, trusted=[f"{Doubling.__module__}.Doubling"])
    assert_same(result.predict(NEW), trusted.predict(NEW))


def test_results_are_saved_even_if_the_estimator_cannot_be(tmp_path, monkeypatch):
    result = study(model_name=SVR(), maxIter=1, max_selected=1)
    monkeypatch.setattr("skops.io.dumps", lambda *args, **kwargs: 1 / 0)
    with pytest.warns(UserWarning, match="cannot store"):
        assert load(result.save(tmp_path)).score == result.score


@pytest.mark.parametrize("name", ["RandomForest", "AdaBoostDT", "AdaBoostSVC"])
def test_the_named_models_need_no_trust(name):
    estimator = find_model(name, "classification").learners[0].estimator
    small = type(estimator)(**{**estimator.get_params(deep=False), "n_estimators": 2})
    assert untrusted_types(archive_bytes([small.fit(X[["dose"]].to_numpy(), HIGH)])) == []


def test_a_folder_of_format_version_1_opens(tmp_path):
    """It holds `study(*cohort())`, whose outcome follows `dose` and `ward`."""
    result = load(VERSION_1)

    def encoded(table):
        return table.assign(ward=table["ward"] == "west")[result.final_features].astype(float)

    oracle = make_pipeline(StandardScaler(), Ridge()).fit(encoded(X), Y)
    assert result.final_features[:2] == ["dose", "ward"]
    np.testing.assert_allclose(result.predict(NEW), oracle.predict(encoded(NEW)), rtol=1e-9)
    np.testing.assert_allclose(result.actualScore, Y, rtol=1e-12)
    errors = (result.predictions["predicted"] - Y).abs().groupby(result.predictions["fold"])
    assert result.score == pytest.approx(errors.mean().mean())
    assert result.metrics.loc["MAE", "estimate"] == pytest.approx(result.score)
    assert "ridge regression" in result.report(tmp_path / "report.html").read_text("utf-8")


def test_todays_files_have_the_keys_of_version_1(tmp_path):
    study().save(tmp_path)
    for name in ("study.json", "model/model.json", "patients/patients.json"):
        now, then = (json.loads((root / name).read_text()) for root in (tmp_path, VERSION_1))
        assert list(now) == list(then)
