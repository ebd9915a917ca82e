import inspect
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from fibe import FIBEResult, fibe, load
from fibe.cli import main
from fibe.cli.options import PREFILTERS
from fibe.cli.prefilters import make_prefilter
from fibe.task import Classification
from tests.study.storage.studies import cohort, contents, study

X, Y = cohort()
IDS = [f"P{number}" for number in range(100, 160)]
TABLE = X.assign(response=Y.round(4), patient_id=IDS, site=["a", "b", "c", "d"] * 15)
RUN = "run cohort.csv --target RESPONSE --model ridge --folds 3 --jobs 1"
REPORT = FIBEResult.report


def command(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """A folder with the cohort in it. Drawing reports is slow, so only one test does it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(FIBEResult, "report", lambda self, path: path.write_text(self.summary()))
    TABLE.to_csv("cohort.csv", index=False)


def test_run_gives_what_python_gives():
    TABLE[:20].rename(columns=str.upper).to_csv("other.csv", index=False, sep=";", decimal=",")
    done = command(f"{RUN} --fixed Age --drop 'site, weight' --inference other.csv")
    expected = study(X.drop(columns="weight"), TABLE["response"], fixed_features=["age"])

    assert done.exit_code == 0 and "Validated score" in done.stdout
    assert load("results").final_features == expected.final_features
    written = pd.read_csv("results/patients/predictions.csv")
    assert written["patient_id"].tolist() == IDS
    np.testing.assert_allclose(written["predicted"], expected.predictedScore)
    second = pd.read_csv("results/patients/second_cohort_predictions.csv")
    assert second["PATIENT_ID"].tolist() == IDS[:20]
    np.testing.assert_allclose(second["predicted"], expected.predict(X[:20]))


def test_options_reach_the_study():
    TABLE.assign(response=(Y.median() < Y) * 1).to_csv("cohort.csv", index=False)
    done = command(
        f"{RUN} --model logistic --event 0 --metric auc --vote union --groups SITE --seed 5 -q "
        "--leave-one-group-out --feature-group body=age,weight --fixed body --subgroups ward "
        "--patience 2 --no-scale --prefilter correlation --prefilter-keep 1"
    )
    assert (done.exit_code, done.stdout) == (0, "")
    expected = {
        "pos_label": 0,
        "metric": "AUC",
        "voting_strictness": "union",
        "groups": "site",
        "random_state": 5,
        "validation_cv": "LeaveOneGroupOut()",
        "feature_groups": {"body": ["age", "weight"]},
        "subgroups": ["ward"],
        "maxFeatures": 2,
        "scale": False,
    }
    assert {name: load("results").settings[name] for name in expected} == expected
    assert load("results").final_features == ["body", "dose"]


def test_every_argument_of_fibe_is_covered():
    options = {parameter.name for parameter in main.commands["run"].params}
    from_the_file = {"feature_df", "score_df", "columns_names", "inference_score_df"}
    by_other_options = {"data_cleaning", "scale", "save_intermediate", "output_dir", "cv"}
    assert set(inspect.signature(fibe).parameters) - options == from_the_file | by_other_options


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PREFILTERS)
def test_each_prefilter_keeps_a_planted_column(name):
    rows = np.random.default_rng(0).normal(size=(60, 4))
    keep = None if name == "genetic" else 3
    selector = make_prefilter(name, keep, Classification((0, 1)), 4).set_params(random_state=0)
    assert selector.fit(rows, rows[:, 2] > 0).get_support()[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run absent.csv --target y", "no such file"),
        ("run cohort.csv --target respnse", "Did you mean 'response'"),
        (f"{RUN} --drop wieght", "--drop names 'wieght'"),
        (f"{RUN} --model rigde", "--model 'rigde' is not known. Did you mean 'ridge'"),
        (f"{RUN} --folds 1", "--folds must be"),
        (f"{RUN} --tolerance -1", "--tolerance must be"),
        (f"{RUN} --separator ab", "--separator must be"),
        (f"{RUN} --no-cleaning", "omit --no-cleaning"),
        (f"{RUN} --fixed response", "is the --target"),
        (f"{RUN} --prefilter gini", "is for classes"),
        (f"{RUN} --leave-one-group-out", "needs --groups"),
        (f"{RUN} --out cohort.csv", "in the way"),
        ("run visits.csv --target response", "--groups 'patient_id', or --independent-rows"),
        ("run visits.csv --target response --drop patient_id", "--groups 'patient_id'"),
        ("predict results cohort.csv", "not a saved study"),
        ("predict cohort.csv results", "it is not a folder"),
        ("run thousands.csv --target y", "Set the option --decimal to"),
    ],
)
def test_a_mistake_gets_one_line(line, message):
    pd.concat([TABLE, TABLE]).to_csv("visits.csv", index=False)
    Path("thousands.csv").write_text("x;y\n1.234;1\n2.500;2\n")
    done = command(line)
    assert done.exit_code == 1 and message in done.stderr
    assert len(done.stderr.splitlines()) == 1 and not Path("results").exists()


def test_another_study_is_noticed_before_any_search():
    command(RUN)
    assert "12 of 12" in command(RUN).stdout
    before = contents(Path("results"))
    refused = command(f"{RUN} --seed 1")
    assert refused.exit_code == 1 and "--overwrite" in refused.stderr
    assert contents(Path("results")) == before
    assert command(f"{RUN} --seed 1 --overwrite").exit_code == 0
    assert load("results").settings["random_state"] == 1


def test_predict_needs_only_the_model_and_spares_its_input():
    command(RUN)
    expected = load("results").predict(TABLE[:2])
    shutil.move("results/model", "shared")
    shutil.rmtree("results")
    TABLE[:2].assign(patient_id=["007", "=A1"]).to_csv("new.csv", index=False)
    before = Path("new.csv").read_bytes()

    assert command("predict shared new.csv --out out.xlsx").exit_code == 0
    written = pd.read_excel("out.xlsx")
    assert written["patient_id"].tolist() == ["007", "=A1"]
    np.testing.assert_allclose(written["predicted"], expected)
    assert "exists" in command("predict shared new.csv --out out.xlsx").stderr
    assert "is an input" in command("predict shared new.csv --out ./new.csv --overwrite").stderr
    assert Path("new.csv").read_bytes() == before
    TABLE.rename(columns={"dose": "doses"}).to_csv("misspelt.csv", index=False)
    assert "Did you mean 'doses'" in command("predict shared misspelt.csv").stderr


@pytest.mark.parametrize("empty", [0, 2])
@pytest.mark.parametrize("form", ["NA", "separators", "blank line", "workbook"])
def test_an_empty_row_does_not_shift_the_row_numbers(form, empty):
    result = study()
    result.save("results")
    new = X[result.columns].dropna()[:4].reset_index(drop=True)
    rows = new.drop(index=empty)
    lines = new.to_csv(index=False, lineterminator="\n").splitlines()
    marks = {"NA": ["NA"] * new.shape[1], "separators": [""] * new.shape[1]}
    lines[1 + empty] = ",".join(marks.get(form, []))
    Path("new.csv").write_text("\n".join(lines))
    rows.reindex(new.index).to_excel("new.xlsx", index=False)

    command(f"predict results new.{'xlsx' if form == 'workbook' else 'csv'}")
    written = pd.read_csv("new_predictions.csv")
    assert written["row"].tolist() == (rows.index + 1).tolist()
    np.testing.assert_allclose(written["predicted"], result.predict(rows))


def test_report_of_a_study_saved_from_python(monkeypatch):
    monkeypatch.setattr(FIBEResult, "report", REPORT)
    study().save("results")
    assert command("report results").exit_code == 0
    assert "dose" in Path("results/report.html").read_text(encoding="utf-8")
    assert "only a model" in command("report results/model").stderr


def test_help_imports_no_numerical_library():
    line = [sys.executable, "-X", "importtime", "-m", "fibe", "run", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "--target" in done.stdout and "numpy" not in done.stderr
