import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fibe import read_table

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [["code", "age", "crp", "pain"], ["007", 61, 1.5, "None"], ["012", 47, "n/a", " mild "]]
TABLE = pd.DataFrame(
    {"code": ["007", "012"], "age": [61, 47], "crp": [1.5, np.nan], "pain": ["None", "mild"]}
)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def read(book, folder, **options):
    book.save(folder / "a.xlsx")
    return read_table(folder / "a.xlsx", **options)


def test_a_table_among_titles_margins_and_notes(tmp_path):
    rows = [["Our cohort"], [], *([None, *row] for row in ROWS), [], [" "]]
    book = workbook(about=[["Read this first"], ["Then this"]], data=rows)
    pd.testing.assert_frame_equal(read(book, tmp_path), TABLE)


def test_several_tables_need_a_choice(tmp_path):
    book = workbook(first=ROWS[:2], second=ROWS)
    with pytest.raises(ValueError, match="'first', 'second'.*option sheet"):
        read(book, tmp_path)
    pd.testing.assert_frame_equal(read(book, tmp_path, sheet="Second"), TABLE)


def test_zeros_that_only_the_format_shows(tmp_path):
    book = workbook(data=ROWS)
    book["data"]["A2"] = 7
    book["data"]["A2"].number_format = "000"
    pd.testing.assert_frame_equal(read(book, tmp_path), TABLE)


def test_formulas_without_results_are_not_read_as_gaps(tmp_path):
    with pytest.raises(ValueError, match="formulas in 'twice'"):
        read(workbook(data=[["a", "twice"], [1, "=A2*2"]]), tmp_path)


def test_a_header_alone(tmp_path):
    with pytest.raises(ValueError, match="no rows"):
        read(workbook(data=ROWS[:1]), tmp_path)


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "dta", "sas7bdat", "xls"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, suffix):
    (tmp_path / f"a.{suffix}").write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match="damaged|not supported|stats-files"):
        read_table(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_statistical_files_give_their_labels(tmp_path, suffix):
    write = getattr(pytest.importorskip("pyreadstat"), f"write_{suffix}")
    labels = {"pain": {1: "None", 2: "mild"}, "age": {61: "oldest"}}
    write(TABLE.assign(pain=[1, 2]), str(tmp_path / f"a.{suffix}"), variable_value_labels=labels)
    with pytest.warns(UserWarning, match="'age' keeps its codes"):
        table = read_table(tmp_path / f"a.{suffix}")
    pd.testing.assert_frame_equal(table, TABLE, check_dtype=False)


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    (tmp_path / "a.sav").write_text("any")
    with pytest.raises(ValueError, match="stats-files"):
        read_table(tmp_path / "a.sav")
