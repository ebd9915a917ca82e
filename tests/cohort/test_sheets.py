import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.cohort.sheets import read_sheet, write_sheet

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


TEXT = st.one_of(
    st.sampled_from(["007", "NA", "", " ", "True", "nan", "1e5", "'a", "-", "\ufeffa", *FORMULAS]),
    st.text("ae1.,'\"=- \t\r\né", max_size=6),
)
ROWS = st.tuples(TEXT, st.floats(), st.integers(-(2**63), 2**63 - 1), st.booleans())


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(st.lists(ROWS, min_size=1, max_size=5), TEXT, st.integers(1, 4))
def test_a_csv_file_reads_back_exactly(tmp_path_factory, rows, name, width):
    path = tmp_path_factory.getbasetemp() / "sheet.csv"
    table = pd.DataFrame(rows, columns=[name, "float", 3, "flag"]).iloc[:, :width]
    write_sheet(table, path)
    pd.testing.assert_frame_equal(
        read_sheet(path), table, check_exact=True, check_column_type=False
    )
