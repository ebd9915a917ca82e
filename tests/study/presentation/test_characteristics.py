import json

import numpy as np
import pandas as pd
import pytest

from fibe.study.characteristics import MAX_OTHER_COLUMNS
from tests.study.presentation.studies import (
    EVENT,
    MESSY,
    MESSY2,
    READMITTED,
    WIDE,
    WIDE_SIGNAL,
    X,
    run,
    study,
)


def variables_of(result):
    cohort = json.loads(json.dumps(result.findings.about["cohort"], allow_nan=False))
    return {variable["name"]: variable for variable in cohort["variables"]}


def test_numbers_are_described_before_gaps_are_filled():
    bmi = variables_of(study("messy"))["bmi"]
    parts = [MESSY.bmi, MESSY.bmi[READMITTED == "no"], MESSY.bmi[READMITTED == "yes"], MESSY2.bmi]
    np.testing.assert_allclose(bmi["moments"], [[p.mean(), p.std()] for p in parts], atol=1e-3)
    assert bmi["missing"] == [part.isna().sum() for part in parts]


def test_levels_are_counted_whatever_their_spelling():
    smoking = variables_of(study("messy"))["smoking"]
    expected = MESSY.smoking.str.strip().str.lower().value_counts()
    assert smoking["missing"][0] == expected.pop("unknown")
    assert {level["label"]: level["counts"][0] for level in smoking["levels"]} == dict(expected)


@pytest.fixture(scope="module")
def rare():
    events, others = np.flatnonzero(EVENT == "yes"), np.flatnonzero(EVENT == "no")
    flag, assay = np.zeros(200), np.full(200, np.nan)
    flag[[events[0], *others[:22]]] = 1
    assay[others], assay[events[0]] = X.x2[others], 987.654
    name = pd.Series("common", range(200)).mask(X.index == 7, "only one")
    table = X.assign(flag=flag, assay=assay, name=name)
    fixed = ["flag", "assay", "name"]
    return variables_of(
        run(table, EVENT, data_cleaning=True, model_name="logistic", fixed_features=fixed)
    )


def test_a_small_count_cannot_be_worked_out_from_the_others(rare):
    absent, present = rare["flag"]["levels"]
    assert present["counts"] == [25, 20, None]
    assert all(count % 5 == 0 for count in absent["counts"])


def test_one_patients_number_or_level_is_withheld(rare):
    assert rare["assay"]["moments"][1:] == [None, None]
    assert "only one" not in json.dumps(rare)


def test_a_wide_table_is_described_in_part():
    result = run(WIDE, WIDE_SIGNAL, model_name="ridge", max_selected=2)
    assert len(variables_of(result)) == 1 + 2 + MAX_OTHER_COLUMNS
    assert result.findings.about["cohort"]["n_not_shown"] == 50 - MAX_OTHER_COLUMNS
