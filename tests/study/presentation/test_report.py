import base64
import json
import os
import shutil
import subprocess
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit, softmax

from fibe import load
from fibe.report.numbers import estimate_text
from fibe.report.page import render
from fibe.study.measures.appraisal import Appraisal
from fibe.study.reporting.summary import full_summary
from tests.study.presentation.studies import (
    EVENT,
    EVENT2,
    MESSY2,
    NAMES,
    ODD_NAMES,
    SIGNAL,
    X2,
    X,
    beside,
    run,
    study,
)

DRAWN = ["classes", "regression", "noise", "empty", "repeats", "one by one"]


@cache
def summary_of(name):
    return full_summary(Appraisal(study(name).findings))


def text_page(name):
    return BeautifulSoup(render("report.html", summary_of(name), pictures={}), "html.parser")


def titles(summary):
    return [doubt["title"] for doubt in summary["doubts"]]


def number(text):
    return float(text.replace("\N{MINUS SIGN}", "-").replace(",", ""))


@pytest.mark.parametrize("name", NAMES)
def test_every_kind_of_study_opens_with_its_score(name):
    result, page = study(name), text_page(name)
    score = estimate_text(result.score, *result.interval, label="95% CI ")
    assert score in page.section.get_text()
    assert score in BeautifulSoup(result._repr_html_(), "html.parser").get_text()
    assert "nan" not in page.body.get_text(" ").lower().replace("(", " ").split()
    assert all(page.find(id=link["href"][1:]) for link in page.find_all("a"))
    json.dumps(summary_of(name))


@pytest.mark.parametrize("name", DRAWN)
def test_report_draws_the_plots_that_apply(name, tmp_path):
    page = BeautifulSoup(study(name).report(tmp_path / "a.html").read_bytes(), "html.parser")
    plots = [image["alt"] for image in page.find_all("img")]
    assert ("ROC curve in validation" in plots) == (name in ("classes", "noise", "empty"))
    assert ("Decision curve in validation" in plots) == (name in ("noise", "empty"))
    assert any("second cohort" in plot for plot in plots) == (name in ("classes", "regression"))
    assert os.listdir(tmp_path) == ["a.html"]


@pytest.mark.parametrize("name", ["binary", "classes", "regression", "one split", "scorer"])
def test_planted_signal_is_not_called_chance(name):
    assert "No better than chance" not in titles(summary_of(name))


def test_noise_is_called_chance_first():
    assert titles(summary_of("noise"))[0] == "No better than chance"
    assert summary_of("noise")["finding"][0].startswith("This study does not show")
    assert "Nothing was selected" in titles(summary_of("empty"))


def test_skewed_noise_is_called_chance_although_the_median_beats_the_mean():
    result = run(X, np.random.default_rng(0).lognormal(0, 1.5, 200), fixed_features=["x0"])
    assert "No better than chance" in result._repr_html_()


def test_few_events_are_doubted():
    result = run(X, np.quantile(SIGNAL, 0.94) < SIGNAL, model_name="logistic")
    assert "Too few events" in result._repr_html_()


def test_twins_that_take_turns_are_doubted():
    rng = np.random.default_rng(0)
    twins = SIGNAL[:, None] + 0.5 * rng.normal(size=(200, 60))
    result = run(twins, SIGNAL, model_name="ridge", max_selected=3)
    assert "Unstable features" in result._repr_html_()


def test_a_shifted_second_cohort_is_doubted():
    result = run(X, EVENT, model_name="logistic", **beside(X2.assign(x0=X2.x0 + 2), EVENT2))
    found = titles(full_summary(Appraisal(result.findings)))
    assert {"Worse in the second cohort", "Poor calibration in the second cohort"} <= set(found)


def printed_equation(name):
    """The page's table of terms, read back as numbers."""
    table = text_page(name).find(id="equation")
    for note in table.find_all("small"):
        note.decompose()
    rows = [[cell.get_text().strip() for cell in row.find_all(["th", "td"])] for row in table("tr")]
    cells = pd.DataFrame(rows[1:], columns=rows[0]).set_index("Term")
    return cells.map(lambda text: number(text or "nan"))


@pytest.mark.parametrize(
    "name", ["regression", "linear SVR", "own linear", "binary", "machine", "machines", "classes"]
)
def test_printed_equation_reproduces_the_model(name):
    result, table = study(name), printed_equation(name)
    z = (X2[result.columns] @ table.loc[result.columns] + table.loc["intercept"]).to_numpy()
    if not result.classes:
        np.testing.assert_allclose(z[:, 0], result.predict(X2), atol=2e-3)
        return
    if "slope" in table.index:
        z = logit(softmax(z, axis=1)) * table.loc["slope"].values + table.loc["offset"].values
    chances = expit(z) if z.shape[1] > 1 else expit(np.c_[-z, z])
    chances /= chances.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(chances, result.predict_proba(X2), atol=1e-3)


def test_printed_equation_covers_categories_and_gaps():
    table = printed_equation("messy")
    z = table.loc["intercept", "Coefficient"]
    for term, (coefficient, fill) in table.drop("intercept").iterrows():
        column, _, level = term.partition(" = ")
        cells = MESSY2[column]
        if level:
            cells = cells.str.strip().str.lower()
            values = (cells == level.lower()).astype(float).mask(cells == "unknown")
        else:
            values = pd.to_numeric(cells.replace("<1", "1"), errors="coerce")
        z = z + coefficient * values.fillna(fill)
    assert any(" = " in term for term in table.index)
    np.testing.assert_allclose(expit(z), study("messy").predict_proba(MESSY2)[:, 1], atol=1e-4)


@pytest.mark.parametrize("name", ["poisson", "consensus"])
def test_a_model_that_is_not_linear_has_no_equation(name):
    assert study(name).final_features
    assert summary_of(name)["equation"] is None


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("machine", "balanced by random oversampling"),
        ("machine", "shuffled among rows 2 times"),
        ("sites", "leaving out each of the 4 groups"),
        ("repeats", "each row's first held-out prediction"),
        ("one split", "a single split that held out 60 rows"),
        ("empty", "by more than 90%"),
        ("messy", "single imputation"),
        ("machine", "the least length of a fold's list and the linear machine's C."),
    ],
)
def test_methods_follow_the_settings(name, phrase):
    assert phrase in " ".join(summary_of(name)["methods"])
    assert phrase not in " ".join(summary_of("binary")["methods"])


@pytest.mark.parametrize(("search_loss", "is_huber"), [("auto", True), ("metric", False)])
def test_methods_name_the_loss_of_the_final_fit(search_loss, is_huber):
    result = run(X, SIGNAL, model_name="linearSVR", search_loss=search_loss)
    methods = " ".join(full_summary(Appraisal(result.findings))["methods"])
    assert ("Huber's loss" in methods) == is_huber


def test_methods_give_the_design_effect_of_copied_rows():
    copies = np.repeat(np.arange(60), 3)
    result = run(X.iloc[copies].to_numpy(), SIGNAL[copies], model_name="ridge", groups=copies)
    assert "a design effect of 3.0." in " ".join(
        full_summary(Appraisal(result.findings))["methods"]
    )


def test_a_long_list_comes_with_its_reason_and_a_remedy():
    features = np.random.default_rng(0).normal(size=(200, 25))
    outcome = features[:, :22].sum(axis=1)
    assert "set max_selected" in str(run(features, outcome, model_name="ridge", nFold=2))
    assert "set max_selected" not in str(study("regression"))


def test_folds_and_cohorts_of_one_patient_are_not_shown():
    summary = summary_of("one by one")
    assert summary["folds"] == []
    assert summary["measures"]["overall"]["columns"] == ["Validation"]
    assert all(
        row["cells"][-1] == "\N{EN DASH}" for row in summary["cohort"]["sections"]["Outcome"]
    )


def test_a_loaded_study_gives_the_same_report(tmp_path):
    study("messy").save(tmp_path / "study")
    pages = [
        result.report(tmp_path / "a.html").read_text(encoding="utf-8")
        for result in (study("messy"), load(tmp_path / "study"))
    ]
    assert pages[0].splitlines() == pages[1].splitlines()


@pytest.mark.parametrize(
    ("path", "message"),
    [("", "is a folder"), ("no/a.html", "not exist"), ("a.pdf", "web page"), ("a.csv", "web page")],
)
def test_a_bad_path_is_refused(path, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        study("noise").report(tmp_path / path)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.floats(1e-6, 1e9), st.sampled_from([-1, 1]))
def test_printed_estimates_keep_three_digits(size, sign):
    value = sign * size
    printed = estimate_text(value, value - size / 2, value + size / 2).split()[0]
    assert number(printed) == pytest.approx(value, rel=0.0051)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_in_a_browser_names_stay_text_and_nothing_is_fetched(tmp_path):
    report = study("odd names").report(tmp_path / "a.html")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--dump-dom"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--enable-logging=stderr"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [shutil.which("chromium"), *flags, report.as_uri()]
    browser = subprocess.run(command, capture_output=True, timeout=120, check=True)
    page = BeautifulSoup(browser.stdout, "html.parser")

    assert page.h1.get_text() == "Predicting </title><em>y</em>"
    assert all(name in page.get_text() for name in [*ODD_NAMES, "<s>site</s>", "<q>a</q>"])
    assert not page.find_all(["b", "i", "u", "s", "q", "script"])
    drawings = [base64.b64decode(image["src"].partition(",")[2]) for image in page("img")]
    words = {word for svg in drawings for word in ElementTree.fromstring(svg).itertext()}
    assert {"<b>x</b>", "$a_1$", "<u>yes</u>", "$no$"} <= words

    addresses = [tag.get(key) for tag in page(True) for key in ("src", "href") if tag.get(key)]
    assert all(address.startswith(("data:", "#")) for address in addresses)
    # The page's policy would block any fetch, and the browser would log that.
    assert page.find("meta", content=lambda rule: rule and "default-src 'none'" in rule)
    assert b"Content Security Policy" not in browser.stderr
