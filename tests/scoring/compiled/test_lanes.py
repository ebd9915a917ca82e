from collections import namedtuple

import numba
import numpy as np

from fibe.scoring.compiled import lanes
from fibe.scoring.compiled.lanes import WIDTH

Numbers = namedtuple("Numbers", "values size")


@numba.njit
def raise_in_place(numbers):
    values, size = lanes.as_pointers(numbers)
    for start in range(0, size, WIDTH):
        lanes.store(values, start, lanes.raise_two(lanes.split_power(lanes.load(values, start))))


@numba.njit
def argmax(numbers, mask):
    values, size = lanes.as_pointers(numbers)
    best, tags = lanes.spread(-np.inf), lanes.first_tags()
    for start in range(0, size, WIDTH):
        best = lanes.maximum(lanes.tag(lanes.load(values, start), tags, mask), best)
        tags = lanes.next_tags(tags)
    return lanes.read_tag(lanes.largest(best), mask)


def test_powers_of_two_match_numpy_and_level_off():
    powers = np.r_[np.linspace(-70, 0, 100 * WIDTH - 2), -np.inf, np.nan].astype(np.float32)
    expected = np.exp2(np.fmax(powers, -60))
    raise_in_place(Numbers(powers, len(powers)))
    np.testing.assert_allclose(powers, expected, rtol=1e-5)


def test_tags_find_the_maximum_wherever_it_lies():
    for shift in range(4 * WIDTH):
        values = np.roll(np.arange(-100, -100 + 4 * WIDTH, dtype=np.float32), shift)
        assert argmax(Numbers(values, len(values)), 4 * WIDTH - 1) == values.argmax()
