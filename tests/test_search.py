"""The search's rules, on loss tables made by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fibe.search import Price, Rules, first_lowest, search

LETTERS = "abcdef"


def spelt(features):
    return "".join(LETTERS[feature] for feature in features)


def run(table, fixed="", price=None, other=99.0, **rules):
    """Search a table of losses by sorted letters. Sets that it lacks have the loss `other`."""

    def losses(sets, base):
        return np.array([table.get(spelt(sorted(each)), other) for each in sets], dtype=float)

    held = [LETTERS.index(letter) for letter in fixed]
    candidates = [feature for feature in range(len(LETTERS)) if feature not in held]
    return search(losses, candidates, held, Rules(**rules), price)


PLATEAU = {"a": 10, "ab": 10.2, "abc": 10.4, "abcd": 5}
REDUNDANT = {"a": 10, "ab": 8, "abc": 6, "bc": 5}


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        pytest.param({"c": 10, "ac": 9, "abc": 8}, {}, "cab", id="in order of inclusion"),
        pytest.param({"b": 10, "d": 10}, {}, "b", id="ties add the earlier column"),
        pytest.param({"b": 10, "d": 10 - 1e-9}, {}, "b", id="rounding breaks no tie"),
        pytest.param({}, {}, "a", id="the first step is always the best"),
        pytest.param(PLATEAU, {}, "abcd", id="crosses a plateau"),
        pytest.param(PLATEAU, {"patience": 2}, "a", id="runs out of patience"),
        pytest.param(PLATEAU, {"tolerance": 0.03}, "a", id="tolerance is from the best"),
        pytest.param(PLATEAU, {"tolerance": 0.04}, "abcd", id="tolerance is inclusive"),
        pytest.param(PLATEAU, {"max_selected": 3}, "a", id="cap"),
        pytest.param({"a": -0.8, "ab": -0.77, "abc": -0.9}, {}, "abc", id="negative losses"),
        pytest.param({"a": 10, "ab": 9.5}, {"min_gain": 0.1}, "a", id="too small a gain"),
        pytest.param(
            {"a": 10, "ab": 9.5, "abc": 8.5}, {"min_gain": 0.1}, "a", id="each feature must gain"
        ),
        pytest.param(
            {"a": 10, "ab": 9.5, "abc": 7.9}, {"min_gain": 0.1}, "abc", id="two gain together"
        ),
        pytest.param({"a": 10, "ac": 20}, {"min_selected": 2}, "ac", id="the fewest at any loss"),
        pytest.param({"a": 10}, {"min_selected": 3, "max_selected": 2}, "ab", id="the cap decides"),
        pytest.param({}, {"min_selected": 9}, "abcdef", id="fewer candidates than the fewest"),
        pytest.param(REDUNDANT, {"min_selected": 3}, "abc", id="no removal below the fewest"),
        pytest.param(REDUNDANT, {"min_selected": 2}, "bc", id="removal down to the fewest"),
        pytest.param(REDUNDANT, {}, "bc", id="removes what became redundant"),
        pytest.param(REDUNDANT | {"bc": 6}, {}, "abc", id="an equal loss removes nothing"),
        pytest.param(REDUNDANT | {"bc": 6.5}, {"min_gain": 0.1}, "bc", id="removes a poor gain"),
        pytest.param(
            {"a": 10, "ab": 9, "abc": 8, "abcd": 7, "bcd": 6, "acd": 6},
            {},
            "acd",
            id="ties remove the later column",
        ),
        pytest.param(REDUNDANT | {"bcd": 4}, {}, "bcd", id="goes on from the reduced set"),
        pytest.param(REDUNDANT | {"bcd": 4}, {"max_rounds": 1}, "bc", id="one round"),
        pytest.param({"a": 10, "ab": 8, "b": 1}, {"fixed": "a"}, "b", id="keeps the fixed"),
        pytest.param({"a": 10, "ab": 10.1}, {"fixed": "a"}, "", id="must beat the fixed"),
        pytest.param({}, {"other": math.inf}, "", id="nothing can be scored"),
    ],
)
def test_rules(table, options, expected):
    assert spelt(run(table, **options).features) == expected


def test_equal_losses_use_up_patience():
    found = run({}, other=1.0, patience=2, max_rounds=1)
    assert [(step.feature, step.kept) for step in found.steps] == [(0, 1), (1, 0), (2, 0)]


def test_the_steps_tell_the_way():
    found = run(REDUNDANT, max_rounds=1)
    moves = [(step.action, step.feature, step.loss, step.n_features) for step in found.steps]
    assert moves == [("add", 0, 10, 1), ("add", 1, 8, 2), ("add", 2, 6, 3), ("remove", 0, 5, 2)]
    assert found.loss == 5


def test_first_lowest_among_infinities():
    assert first_lowest(np.array([math.inf, 2, 2])) == 1
    assert first_lowest(np.full(2, math.inf)) == 0


@pytest.mark.parametrize("is_log_loss", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [(0.99, 0, ""), (1.01, 0.99, "a"), (1.01, 1.01, "ab"), (0.9, 2, "ab")],
)
def test_a_feature_must_save_its_price(is_log_loss, first, second, expected):
    """The savings are given as multiples of 2 ln p and of 2, in deviance."""
    n_rows, n_candidates = 100, 20
    saved = np.cumsum([0, first * 2 * math.log(n_candidates), second * 2]) / (2 * n_rows)
    losses = 0.7 - saved if is_log_loss else 30 * np.exp(-saved)
    table = dict(zip(["", "a", "ab"], losses, strict=True))
    found = run(table, price=Price(n_rows, n_candidates, is_log_loss), min_gain=None)
    assert spelt(found.features) == expected


@given(st.integers(0, 10_000), st.sampled_from(["", "c"]), st.integers(1, 6))
def test_the_result_is_no_worse_than_one_feature_or_any_removal(seed, fixed, cap):
    losses = np.random.default_rng(seed).integers(90, 110, 64)
    table = {spelt(f for f in range(6) if at >> f & 1): loss for at, loss in enumerate(losses)}
    found = run(table, fixed, max_selected=cap)
    final = "".join(sorted(spelt(found.features) + fixed))
    assert len(found.features) <= cap and found.loss == table[final]
    assert all(found.loss <= table["".join(sorted({*fixed, letter}))] for letter in LETTERS)
    smaller = [final.replace(letter, "") for letter in spelt(found.features)]
    assert all(found.loss <= table[each] for each in smaller if each)
