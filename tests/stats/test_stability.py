import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fibe.stats.stability import stability


def selections(text):
    return np.array([[mark == "1" for mark in row] for row in text.split()])


def test_matches_the_authors_code():
    actual = stability(selections("110000 111000 101000 110000 110100"))
    assert actual[:4] == pytest.approx((0.513889, 0.319824, 0.707954, 0.00980385), abs=1e-6)
    assert actual.reason is None


@pytest.mark.parametrize(("text", "expected"), [("10 01", -1), ("101 101 101", 1)])
def test_extremes_have_no_variance(text, expected):
    assert stability(selections(text))[:4] == pytest.approx((expected, expected, expected, 0))


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        (selections("101"), "fewer than two"),
        (selections("00 00"), "no selection"),
        (np.zeros((3, 0), dtype=bool), "no selection"),
        (selections("11 11"), "every candidate"),
    ],
)
def test_undefined_stability_says_why(chosen, words):
    actual = stability(chosen)
    assert np.isnan(actual[:4]).all()
    assert words in actual.reason


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(arrays(bool, st.tuples(st.integers(2, 6), st.integers(1, 8))))
def test_interval_is_ordered_in_range_and_blind_to_order(chosen):
    assume(chosen.any() and not chosen.all())
    actual = stability(chosen)
    assert -1 - 1e-12 <= actual.low <= actual.estimate <= actual.high <= 1
    assert stability(chosen[::-1, ::-1])[:4] == pytest.approx(actual[:4], abs=1e-7)
