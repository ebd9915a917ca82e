import datetime
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer

from fibe.cohort.recipe import Recipe, learn_recipe
from fibe.datasets import make_messy_cohort

pytestmark = pytest.mark.filterwarnings("error")
DAYS = pd.date_range("2020-01-01", periods=40, freq="11D")


def learn(values, name="x", **options):
    return learn_recipe(pd.DataFrame({name: values}), clean=True, **options)


def replay(recipe, values, **options):
    return recipe.apply(pd.DataFrame({"x": values}), **options).tolist()


def test_gaps_get_the_medians_of_the_learning_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(80, 6))).mask(rng.random((80, 6)) < 0.15)
    original = table.copy()
    expected = SimpleImputer(strategy="median").fit(table[:50]).transform(table[50:])
    np.testing.assert_allclose(learn_recipe(table[:50], clean=True).apply(table[50:]), expected)
    pd.testing.assert_frame_equal(table, original)


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_a_category_is_one_block_whatever_its_spelling(dtype):
    values = pd.Series(["none"] * 9 + ["Mild"] * 3 + [" mild\t"] * 2 + ["bad"] * 6 + ["?", None])
    recipe = learn(values.astype(dtype))
    assert recipe.output_names == ["x = bad", "x = Mild"]
    assert recipe.blocks == {"x": [0, 1]}
    assert replay(recipe, ["MILD", "bad ", "None", "N/A"]) == [[0, 1], [1, 0], [0, 0], [0, 0]]


def test_rare_levels_are_pooled_and_unseen_ones_are_gaps():
    recipe = learn(["a"] * 20 + ["b"] * 9 + ["c"] * 3 + ["d"] * 2)
    assert recipe.output_names == ["x = b", "x = (other)"]
    assert replay(recipe, ["c", "d"]) == [[0, 1], [0, 1]]
    with pytest.warns(UserWarning, match="'z' in column 'x'"):
        assert replay(recipe, ["z"]) == [[0, 0]]
    assert replay(recipe, ["z"], warn=False) == [[0, 0]]


@pytest.mark.parametrize(
    "learned",
    [
        [True, False, True] * 5,
        [True, False, True, None, True] * 5,
        pd.array([True, False, None, True] * 5, dtype="boolean"),
        pd.array([1, 0, None, 1] * 5, dtype="Int64"),
        pd.Categorical([1, 0, 1] * 5),
        ["TRUE", "false", "", "True"] * 5,
        ["yes", "No", "yes"] * 5,
    ],
)
@pytest.mark.parametrize("new", [[1, 0], [1.0, 0.0], ["1", "0.0"], [True, False], ["Yes", "FALSE"]])
def test_every_spelling_of_a_flag_means_the_same(learned, new):
    assert replay(learn(learned), [*new, None]) == [[1], [0], [1]]
    assert replay(learn(learned), new) == [[1], [0]]


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["<0.1", "2.5", "> 500", "7"], [0.1, 2.5, 500, 7]),
        (["1,5", "2,25", "-3", "<0,5"], [1.5, 2.25, -3, 0.5]),
        (["1,5", "1.234", "2.345,5"], [1.5, 1234, 2345.5]),
        (["1.5", "1,234", "1,234,567"], [1.5, 1234, 1234567]),
        (["1.5", "2,5", "1.234"], [1.5, 2.5, 1.234]),
        (["1 234", "1'500", "−2"], [1234, 1500, -2]),
        (["45%", "50 %", "55"], [45, 50, 55]),
        (["70 kg", "81.5 KG", "66"], [70, 81.5, 66]),
    ],
)
def test_numbers_written_as_text(texts, numbers):
    assert np.ravel(replay(learn(texts * 5), texts)).tolist() == numbers


def test_a_comma_that_nothing_settles_is_refused():
    with pytest.raises(ValueError, match="'1,234'.*decimals or thousands"):
        learn(["1,234", "950", "720"] * 5)


@pytest.mark.parametrize(
    "values",
    [["<65", ">=65"], ["<40", "40-60", ">60"], ["1", "2", "3a"], ["1,2", "2", "1,2,3"]],
)
def test_bands_grades_and_code_lists_are_categories(values):
    assert all(" = " in name for name in learn(values * 10).output_names)


@pytest.mark.parametrize("stray", ["haemolysed", np.inf, "-inf", "1_2", "5 mg"])
def test_what_is_no_number_becomes_a_gap_with_a_warning(stray):
    recipe = learn([*range(21), "see note"])
    with pytest.warns(UserWarning, match="column 'x'"):
        assert replay(recipe, [3, stray]) == [[3], [10]]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", [np.nan] * 17 + list(range(23)), "17 of 40"),
        ("x", ["?"] * 17 + ["a", "b"] * 11 + ["a"], "17 of 40"),
        ("x", [None] * 40, "40 of 40"),
        ("x", [2.5] * 39 + [None], "constant"),
        ("x", ["a", "A "] * 20, "constant"),
        ("x", [1] * 4 + [0] * 36, "only 4"),
        ("x", ["m"] * 4 + ["f"] * 36, "only 4"),
        ("x", [f"P-{number}" for number in range(40)], "identifier"),
        ("x", [f"Name {number}" for number in range(20)] * 2, "identifier"),
        ("x", [f"P-{number}" for number in range(5000)], "identifier"),
        ("subject#", list(range(8)) * 5, "identifier"),
        ("x", [f"came in on day {day} with a cough" for day in range(40)], "free text"),
        ("x", DAYS, "date"),
        ("x", DAYS.date, "date"),
        ("x", [datetime.time(9), datetime.time(10)] * 20, "date"),
        ("x", DAYS.strftime("%Y%m%d").astype(int), "date"),
        *[
            ("x", list(DAYS[:4].strftime(spelling)) * 10, "date")
            for spelling in ("%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%d%b%Y", "%B %d, %Y", "%FT%TZ")
        ],
    ],
)
def test_dropped_with_its_reason_unless_fixed(name, values, reason):
    assert reason in learn(values, name).dropped[name]
    if reason != "date":
        kept = learn(values, name, keep=[name])
        outputs = kept.apply(pd.DataFrame({name: values}))
        assert outputs.shape[1] == len(kept.blocks[name]) > 0
        assert np.isfinite(outputs).all()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *[(name, range(40)) for name in ("lipid", "uric_acid", "protime", "patient_age", "update")],
        ("platelets", np.random.default_rng(0).permutation(300_000)[:40] + 100_000),
        ("site_id", [1, 2, 3, 4] * 10),
        ("rare_risk", [1] * 5 + [0] * 95),
        ("forty_percent_gaps", [np.nan] * 16 + list(range(24))),
    ],
)
def test_kept(name, values):
    assert learn(values, name).output_names == [name]


def test_fixed_dates_and_durations_are_days():
    assert replay(learn(DAYS, keep=["x"]), ["1970-01-11"]) == [[10]]
    assert replay(learn(DAYS - DAYS[0]), pd.to_timedelta([36], unit="h")) == [[1.5]]
    with pytest.raises(ValueError, match="year-month-day"):
        learn(DAYS.strftime("%d/%m/%Y"), keep=["x"])


def test_columns_are_matched_by_name():
    table = pd.DataFrame({"Age": range(9), "crp": range(10, 19), "CRP": range(20, 29)})
    recipe = learn_recipe(table, clean=True)
    new = pd.DataFrame([[3, "other", 1, 2]], columns=["CRP", "note", " age", "crp"])
    assert recipe.apply(new).tolist() == [[1, 2, 3]]
    with pytest.raises(ValueError, match=r"lacks the column\(s\) 'Age', 'crp'"):
        recipe.apply(new[["CRP"]])
    with pytest.raises(ValueError, match="Several columns could be 'Age'"):
        recipe.apply(new.assign(AGE=5))


@pytest.mark.parametrize("fault", [np.nan, np.inf, "high", "<5", pd.Timestamp("2020-01-01")])
def test_without_cleaning_faults_are_refused_by_name(fault):
    good = pd.DataFrame({"a": [1, 1], "b": [True, False], "c": [0.5, 2.0]})
    recipe = learn_recipe(good, clean=False)
    assert recipe.apply(good).tolist() == [[1, 1, 0.5], [1, 0, 2]]
    bad = good.assign(c=[0.5, fault])
    with pytest.raises(ValueError, match="in 'c'.*data_cleaning=True"):
        learn_recipe(bad, clean=False)
    with pytest.raises(ValueError, match="in 'c'.*data_cleaning=True"):
        recipe.apply(bad)


def test_a_restricted_recipe_knows_only_its_columns():
    table = make_messy_cohort(random_state=0)[0]
    recipe = learn_recipe(table, clean=True)
    small = recipe.restricted_to(["smoking", "age"])
    expected = recipe.apply(table)[:, recipe.blocks["smoking"] + recipe.blocks["age"]]
    np.testing.assert_array_equal(small.apply(table[["age", "smoking"]]), expected)
    stored = json.dumps(small.to_dict())
    assert {name for name in table if f'"{name}"' in stored} == {"smoking", "age"}


def test_logs_say_what_was_done():
    table = pd.DataFrame({"k": 1, "lab": ["<1", "?", *range(2, 12)], "sex": ["f"] * 7 + ["m"] * 5})
    logs = {
        name: log.values.tolist() for name, log in learn_recipe(table, clean=True).logs().items()
    }
    assert logs["dropped_features_log"] == [["k", "constant"]]
    assert logs["imputation_log"] == [["lab", 1, "median", 6]]
    assert ["sex", "f", "reference level 'f'"] in logs["mapping_list"]
    assert ["lab", "1 value(s) with < or >", "the bound"] in logs["mapping_list"]


CELLS = st.one_of(
    st.sampled_from([None, "?", "yes", "NO", True, "<2", "1,5", "a", "A ", "2020-01-01", "3 mg"]),
    st.floats(),
    st.integers(-3, 3),
    st.text("ab1. -", max_size=4),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(st.lists(CELLS, min_size=1, max_size=8), st.lists(CELLS, min_size=1, max_size=6))
def test_any_cells_give_finite_rows_that_survive_json(learned, new):
    recipe = learn_recipe(pd.DataFrame({0: learned * 5, 1: range(len(learned) * 5)}), clean=True)
    restored = Recipe.from_dict(json.loads(json.dumps(recipe.to_dict(), allow_nan=False)))
    table = pd.DataFrame({0: pd.Series(new, dtype=object), 1: 0})
    together = recipe.apply(table, warn=False)
    one_by_one = [restored.apply(table.iloc[[row]], warn=False)[0] for row in range(len(new))]
    assert np.isfinite(together).all()
    np.testing.assert_array_equal(together, one_by_one)
