import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fibe.cohort.sheets import write_sheet

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "#REF!"]
TABLE = pd.DataFrame({"=name": FORMULAS, "number": [-1.5, 2, np.nan, 4, 5]})


def test_formulas_stay_text_in_a_workbook(tmp_path):
    write_sheet(TABLE, tmp_path / "a.xlsx")
    text, numbers = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert [(cell.value, cell.data_type) for cell in text] == [
        (f, "s") for f in ["=name", *FORMULAS]
    ]
    assert [cell.value for cell in numbers] == ["number", -1.5, 2, None, 4, 5]


def test_formulas_stay_text_in_a_csv_file(tmp_path):
    write_sheet(TABLE.set_index("=name"), tmp_path / "a.csv", index=True)
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [row[0] for row in rows[:5]] == ["'=name", "'=1+1", "'+A1", "'-2+3", "'@SUM(A1)"]
    assert rows[1][1] == "-1.5"


def test_what_a_workbook_cannot_hold_is_written_as_text(tmp_path):
    write_sheet(pd.DataFrame({"a\x01": ["b\x1b\x00", np.inf, [1], pd.NA]}), tmp_path / "a.xlsx")
    values = [row[0] for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.values]
    assert values[:4] == ["a\ufffd", "b\ufffd\ufffd", "inf", "[1]"]


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(ValueError, match=".csv or .xlsx"):
        write_sheet(TABLE, tmp_path / "a.txt")


@given(
    st.lists(st.tuples(st.text("07ae.,'\" é", min_size=1), st.floats(allow_nan=False)), min_size=1)
)
def test_other_text_and_numbers_reach_a_csv_file_unchanged(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "sheet.csv"
    write_sheet(pd.DataFrame(rows), path)
    _, *written = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert [(text, float(number)) for text, number in written] == rows
