import numpy as np
import pandas as pd
import pytest

from fibe.cohort.guards import (
    looks_like_identifier,
    near_perfect_predictors,
    repeated_identifiers,
    row_number_columns,
)
from fibe.datasets import make_messy_cohort

pytestmark = pytest.mark.filterwarnings("error")


def test_row_numbers():
    rng = np.random.default_rng(0)
    platelets = rng.permutation(300_000)[:60] + 100_000
    counters = {
        "plain": np.arange(60),
        "shuffled": rng.permutation(60) + 500.0,
        "with gaps": np.cumsum(rng.integers(1, 6, 60)),
        "as text": [f"{row:03d}" for row in range(60)],
        "Unnamed: 0": rng.permutation(900)[:60],
    }
    measurements = {
        "platelets": platelets,
        "sorted platelets": np.sort(platelets),
        "sorted age": np.sort(rng.integers(20, 80, 60)),
        "halves": np.arange(60) / 2,
    }
    assert row_number_columns(pd.DataFrame(counters | measurements)) == list(counters)


@pytest.mark.parametrize(
    "name",
    [
        "subject#",
        "record_id",
        "PatientID",
        "MRN",
        "patientid",
        "ID",
        "Patient No.",
        "Subject",
        "Pt #",
    ],
)
def test_a_repeated_identifier_is_found(name):
    visits = np.repeat(np.arange(20), 3)
    assert repeated_identifiers(pd.DataFrame({name: visits})) == [name]
    assert repeated_identifiers(pd.DataFrame({name: [f"p{id}" for id in visits]})) == [name]
    assert repeated_identifiers(pd.DataFrame({name: [*range(20), None, None]})) == []


def test_it_takes_both_a_name_and_many_discrete_values():
    visits = np.repeat(np.arange(20), 3)
    names = ["patient_age", "lipid", "uric_acid", "visit_number", "COVID", "ID3", "PT", "PT (%)", 0]
    table = pd.DataFrame(dict.fromkeys(names, visits) | {"site_id": visits % 4, "id": visits / 7})
    assert repeated_identifiers(table) == []


@pytest.mark.parametrize("n_classes", [2, 4])
def test_copies_of_a_class_are_found_in_any_form(n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(0, n_classes, 200)
    leaks = {
        "recoded": (y * 3 + 1) % 4,
        "noisy": y + rng.normal(0, 0.1, 200),
        "gappy": np.where(rng.random(200) < 0.2, np.nan, y),
        "words": np.array(["a", "b", "c", "d"])[y],
        "as text": [f"{value:.2f}" for value in y + rng.random(200) / 2],
    }
    honest = {
        "useful": y + rng.normal(size=200),
        "distinct": [f"p{row}" for row in range(200)],
        "pairs": [f"p{row // 2}" for row in range(200)],
        "constant": 1,
        "empty": np.nan,
    }
    assert near_perfect_predictors(pd.DataFrame(leaks | honest), y, n_classes) == list(leaks)


def test_gaps_that_give_the_class_away():
    y = np.arange(100) % 5 == 0
    table = pd.DataFrame({"date_of_death": np.where(y, "2020-01-01", "")})
    assert near_perfect_predictors(table, y.astype(int), 2) == ["date_of_death"]


def test_copies_of_a_continuous_outcome():
    rng = np.random.default_rng(0)
    y = rng.normal(size=150)
    bands = pd.qcut(y, 8, labels=list("hcafbged"))
    table = pd.DataFrame({"curved": -np.exp(y), "band": bands, "fair": y + rng.normal(size=150)})
    assert near_perfect_predictors(table, y, 0) == ["curved", "band"]


@pytest.mark.parametrize("n_rows", [8, 14, 30])
@pytest.mark.parametrize("n_classes", [0, 2])
def test_wide_noise_seldom_raises_an_alarm(n_rows, n_classes):
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(20):
        noise = np.hstack([rng.normal(size=(n_rows, 1000)), rng.random((n_rows, 1000)) < 0.2])
        y = np.arange(n_rows) % 4 == 0 if n_classes else rng.normal(size=n_rows)
        alarms += bool(near_perfect_predictors(pd.DataFrame(noise), y.astype(float), n_classes))
    assert alarms <= 1


@pytest.mark.parametrize("n_classes", [0, 2])
def test_a_copy_is_found_in_a_small_wide_table(n_classes):
    table = np.random.default_rng(0).normal(size=(50, 5000))
    y = (table[:, 7] > 0).astype(int) if n_classes else table[:, 7]
    assert near_perfect_predictors(pd.DataFrame(table), y, n_classes) == [7]


@pytest.mark.parametrize("n_rows", [1, 3, 100])
def test_identifiers_to_copy_beside_predictions(n_rows):
    assert looks_like_identifier(make_messy_cohort(n_rows, random_state=0)[0]) == ["patient_id"]


def test_identifiers_without_a_telling_name():
    table = pd.DataFrame({"code": [f"{7 * n**2:05d}" for n in range(20)], "lab": "1.5"})
    table["who"] = [f"Name {n}" for n in range(20)]
    assert looks_like_identifier(table) == ["code", "who"]
