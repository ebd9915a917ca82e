import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.stats.sample_size import binary_sample_size, continuous_sample_size, largest_r2


def test_binary_matches_pmsampsize():
    actual = binary_sample_size(24, prevalence=0.174, r2=0.288)
    assert largest_r2(0.174) == pytest.approx(0.603209, abs=1e-6)
    assert (actual.minimum, list(actual.criteria.values())) == (662, [623, 662, 221])


def test_default_assumes_15_percent_of_the_largest_r2():
    assert binary_sample_size(10, prevalence=0.5).r2 == pytest.approx(0.15 * 0.75)


@pytest.mark.parametrize(
    ("mean", "last"), [(1.9, [918]), (0.2, [2769]), (-0.2, [2769]), (1e-17, [])]
)
def test_continuous_matches_worked_examples(mean, last):
    actual = continuous_sample_size(25, mean=mean, sd=0.6, r2=0.2)
    assert list(actual.criteria.values()) == [918, 401, 259, *last]
    assert actual.minimum == max([918, *last])


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.integers(1, 60) | st.just(20_000), st.floats(0.2, 0.95))
def test_shrinkage_size_is_one_past_the_last_that_fails(n_parameters, r2):
    n = np.arange(n_parameters + 2, 50 * n_parameters + 10)
    apparent = (r2 * (n - n_parameters - 1) + n_parameters) / (n - 1)
    failing = n[1 + (n_parameters - 2) / (n * np.log(1 - apparent)) < 0.9]
    actual = next(iter(continuous_sample_size(n_parameters, 1, 1, r2).criteria.values()))
    assert actual == failing.max(initial=n_parameters + 1) + 1


@pytest.mark.parametrize(
    ("function", "arguments", "name"),
    [
        (binary_sample_size, (5, 0.174, 0.7), "r2 above 0 and below 0.603"),
        (binary_sample_size, (5, 0.0), "prevalence"),
        (binary_sample_size, (0, 0.3), "n_parameters"),
        (continuous_sample_size, (5, 1.0, 0.0), "sd"),
        (continuous_sample_size, (5, 1.0, 1.0, -0.1), "r2"),
    ],
)
def test_impossible_assumptions_are_refused(function, arguments, name):
    with pytest.raises(ValueError, match=name):
        function(*arguments)
