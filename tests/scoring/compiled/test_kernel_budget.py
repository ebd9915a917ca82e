import tracemalloc

import numpy as np
import pytest

from fibe.scoring.compiled.boosted_rbf import BoostedRbfEngine
from fibe.scoring.compiled.kernel_budget import (
    KERNEL_BUDGET,
    MAX_KERNEL_ROWS,
    check_kernel_memory,
    kernel_bytes,
)
from fibe.scoring.compiled.rbf_svm import RbfEngine
from tests.scoring.cases import make_fits, ordinary

ENGINES = pytest.mark.parametrize("engine", [RbfEngine, BoostedRbfEngine])


def fits_on(n_rows):
    X, y = ordinary(2, n_rows=n_rows)
    return make_fits(X, y, [(np.arange(10, n_rows), np.arange(10))], 2)


def test_the_limit_is_the_most_rows_within_the_budget():
    assert MAX_KERNEL_ROWS >= 10_000
    assert kernel_bytes(MAX_KERNEL_ROWS) <= KERNEL_BUDGET < kernel_bytes(MAX_KERNEL_ROWS + 1)
    check_kernel_memory(MAX_KERNEL_ROWS)
    with pytest.raises(ValueError, match="linear model.*forest"):
        check_kernel_memory(MAX_KERNEL_ROWS + 1)


@ENGINES
def test_engines_refuse_too_many_rows(engine):
    with pytest.raises(ValueError, match="50,000"):
        engine(fits_on(50_000))


@ENGINES
def test_engines_allocate_what_the_budget_counts(engine):
    fits = fits_on(2000)
    tracemalloc.start()
    engine(fits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak == pytest.approx(kernel_bytes(2000), rel=0.05)
