import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe import read_table
from fibe.cohort.files.limits import LIMITS

pytestmark = pytest.mark.filterwarnings("error")

TABLE = pd.DataFrame(
    {
        "code": ["007", "012", "100", "101", "102"],
        "age": [61, 47, 55, 70, 38],
        "crp": [1.5, np.nan, 12.25, 0.125, 3.0],
        "pain": ["None", "sévère", "None", "mild", "mild"],
        "smoker": [True, False, False, True, False],
    }
)
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **options):
        path = tmp_path / "cohort.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return write_and_read


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "declared separator": "sep=;\n" + EUROPEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Cohort of 2024\n\n" + CLEAN,
    "title with a comma": "Cohort, 2024;;;;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n100", "\n,,,,\n  \n\n100") + ",,,,\n\n",
    "double spacing": CLEAN.replace("\n", "\r\r\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "some trailing separators": CLEAN.replace("True\n", "True,\n"),
    "all trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "quotes": TABLE.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "single quotes": "'" + HEADER.replace(",", "','") + "'\n" + BODY,
    "spaces": CLEAN.replace(",", " , "),
    "gap marker": CLEAN.replace(",,", ",\t?,"),
    "boolean case": CLEAN.replace("True", "TRUE").replace("False", "false"),
}
SAME_WITH_A_WARNING = {
    "Western European": CLEAN.encode("cp1252"),
    "from row 2": "Patient,,Laboratory,,\n" + CLEAN,
    "from row 3": "Exported,today\nBy,us\n" + CLEAN,
    "units": f"{HEADER}\n,years,mg/L,,\n{BODY}",
    "'Total'": CLEAN + "Total,271,16.875,,\n",
    "'271'": CLEAN + ",271,16.875,,\n",
    "'Values at admission'": CLEAN + "Values at admission,,,,\n",
    "repeat the column names": CLEAN.replace("\n100", f"\n{HEADER}\n100"),
}


@pytest.mark.parametrize("kind", SAME)
def test_gives_the_clean_table(read, kind):
    pd.testing.assert_frame_equal(read(SAME[kind]), TABLE)


@pytest.mark.parametrize("message", SAME_WITH_A_WARNING)
def test_gives_the_clean_table_and_says_how(read, message):
    with pytest.warns(UserWarning, match=message):
        pd.testing.assert_frame_equal(read(SAME_WITH_A_WARNING[message]), TABLE)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('a,b\n"1,234",1\n"2,500",2\n', {"decimal": "."}, [1234, 2500]),
        ('a,b\n"1,234",1\n"2,500",2\n', {"decimal": ","}, [1.234, 2.5]),
        ("a;b\n1.234;1\n2.500;2\n", {"decimal": ","}, [1234, 2500]),
        ("a;b\n1.234;1\n2.500;2\n", {"decimal": "."}, [1.234, 2.5]),
        ("a\n1,5\n2,5\n", {"separator": ";"}, [1.5, 2.5]),
        ("a b\nx 1\ny 2\n", {"separator": " "}, ["x", "y"]),
        ("a,1017,25\nx,1,2\ny,3,4\n", {"header_row": 1}, ["x", "y"]),
        ("a,b\nx,1\n".encode("utf-16-le"), {"encoding": "utf-16-le"}, ["x"]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, content, options, expected):
    with pytest.raises(ValueError, match=next(iter(options))):
        read(content)
    assert read(content, **options)["a"].tolist() == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a\nbanana\nbandana\n", ["banana", "bandana"]),
        ("a\n1.5\n2\n", [1.5, 2]),
        ("Title\na,b\nx,y\nx,z\nw,y\n", ["x", "x", "w"]),
        ("a,b\nx;y,1\ny;z,2\n", ["x;y", "y;z"]),
        ("a;b, kg\n1,5;2,5\n3,5;4,5\n", [1.5, 3.5]),
        ("a;b\n1.234;1,5\n950;2\n", [1234, 950]),
        ('a,b\n"250,000",1.5\n950,2\n', [250000, 950]),
        ("a;b\n<0,125;1,5\n1,234;2\n2;2\n", ["<0.125", "1.234", "2"]),
        ('a,b\n"x\ny",1\n5" tall,2\n', ["x y", '5" tall']),
        ("a,b\n12345678901234567,1\n,2\n", ["12345678901234567", np.nan]),
        ("a,b\n" + "1000,1\n" * 150 + "0999,2\n", ["1000"] * 150 + ["0999"]),
        ("a,b\nTotal,1\nPartial,2\nTotal,3\n", ["Total", "Partial", "Total"]),
    ],
)
def test_values(read, content, expected):
    pd.testing.assert_series_equal(read(content)["a"], pd.Series(expected, name="a"))


def test_ids_keep_their_spelling(read):
    assert read("id,a\n1.1,5\n1.10,6\n1E2,7\n")["id"].tolist() == ["1.1", "1.10", "1E2"]


def test_a_named_column_stays_even_if_empty(read):
    assert list(read(",a,b,\n1,,x,\n2,,y,\n")) == ["Unnamed: 0", "a", "b"]


def test_row_names_as_r_writes_them(read):
    with pytest.warns(UserWarning, match="row name"):
        table = read('"a"\t"b"\n"1"\t5\t"x"\n"2"\t6\t"y"\n')
    assert table.to_dict("list") == {"Unnamed: 0": [1, 2], "a": [5, 6], "b": ["x", "y"]}


def test_a_cut_off_line_is_reported(read):
    with pytest.warns(UserWarning, match="'6' have fewer values"):
        read(CLEAN[:-12])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n\n", "empty"),
        (HEADER, "no rows"),
        (BODY, "where column names belong"),
        (CLEAN.replace("12.25", "12,25"), "Line 4 has 6 values"),
        (CLEAN.replace("mild", '"mild', 1), "quotation mark"),
        (CLEAN.replace("crp", "age"), "named 'age'"),
        (b"PK\x03\x04\x00\x00binary", "not look like text"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"cohort.csv.*{message}"):
        read(content)


@pytest.mark.parametrize("unit", LIMITS)
def test_limits(read, monkeypatch, unit):
    monkeypatch.setitem(LIMITS, unit, 3)
    with pytest.raises(ValueError, match=f"{unit} or more, and the limit is 3"):
        read(CLEAN)


def test_a_wide_table(read):
    values = np.random.default_rng(0).integers(0, 99, (12, 25_000)) / 4
    lines = [[f"g{gene}" for gene in range(25_000)], *values.tolist()]
    table = read("\n".join(",".join(map(str, line)) for line in lines))
    np.testing.assert_array_equal(table, values)


WORDS = st.sampled_from(["x", "y z", "a,b", "a;b", 'say "no"', "é", "it's", "None", "a|b"])
ROWS = st.tuples(st.integers(-999, 999), WORDS, st.integers(0, 10**6).map(lambda n: n + 0.25))


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(
    st.lists(ROWS, min_size=1, max_size=6),
    st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|."]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.permutations(["count", "word", "level"]),
)
def test_reads_what_pandas_writes(tmp_path_factory, rows, marks, encoding, order):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    table = pd.DataFrame(rows, columns=["count", "word", "level"])[order]
    table.to_csv(path, index=False, sep=marks[0], decimal=marks[1], encoding=encoding)
    pd.testing.assert_frame_equal(read_table(path), table)
