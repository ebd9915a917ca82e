import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold
from sklearn.svm import SVC, SVR

from fibe.scoring.compiled.rbf_svm import RbfEngine
from tests.scoring.cases import HARD_TABLES, make_fits, ordinary

# On a single column, libsvm at its default tolerance can stray this far too.
ATOL = 0.01
TASKS = pytest.mark.parametrize("n_classes", [0, 2])
STEPS = [
    ((), [(0,), (2,), (4,)]),
    ((2,), [(0, 2), (1, 2), (2, 3, 4)]),
    ((0, 1), [(0, 1, 2), (0, 1, 4)]),
    ((0, 2, 4), [(0, 2), (0, 4), (2, 4), (0, 1, 2, 4)]),
    ((), [(1, 3), (0, 1, 2, 3, 4), (3,)]),
]


def three_folds(y):
    """Shuffled folds that also predict some of their training rows."""
    splits = KFold(3, shuffle=True, random_state=0).split(y)
    return [(train, np.concatenate([test, train[:3]])) for train, test in splits]


def libsvm(X, y, folds, n_classes, subset, weights=None):
    X, outputs = X[:, subset], []
    for train, test in folds:
        model = SVC(tol=1e-6) if n_classes else SVR(tol=1e-6)
        model.fit(X[train], y[train], None if weights is None else weights[train])
        outputs.append(model.decision_function(X[test]) if n_classes else model.predict(X[test]))
    return np.concatenate(outputs)


def assert_matches_libsvm(X, y, folds, n_classes, steps=STEPS, weights=None, atol=ATOL):
    engine = RbfEngine(make_fits(X, y, folds, n_classes, weights))
    for base, subsets in steps:
        expected = [[libsvm(X, y, folds, n_classes, subset, weights)] for subset in subsets]
        np.testing.assert_allclose(engine.predict(subsets, base), expected, rtol=0, atol=atol)


@TASKS
@pytest.mark.parametrize("table", HARD_TABLES)
def test_hard_tables_match_libsvm(table, n_classes):
    X, y = HARD_TABLES[table](n_classes)
    assert_matches_libsvm(X, y, three_folds(y), n_classes)


def test_class_weights_match_libsvm():
    X, signal = ordinary(0)
    y = (signal > 1.2).astype(int)
    weights = len(y) / 2 / np.bincount(y)[y]
    assert_matches_libsvm(X, y, three_folds(y), 2, weights=weights)


@TASKS
def test_repeated_rows_count_towards_c_and_gamma(n_classes):
    X, y = ordinary(n_classes)
    extremes = np.flatnonzero(X[:80, 0] > 1)
    folds = [(np.concatenate([np.arange(80), *[extremes] * 4]), np.arange(70, 120))]
    assert_matches_libsvm(X, y, folds, n_classes)


@TASKS
def test_many_columns_match_libsvm(n_classes):
    X, y = ordinary(n_classes)
    X = np.hstack([X, np.random.default_rng(1).normal(size=(len(X), 35))])
    base = tuple(range(20))
    steps = [((), [tuple(range(40))]), (base, [(*base, 30), base[1:]])]
    assert_matches_libsvm(X, y, three_folds(y), n_classes, steps)


@TASKS
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_columns_of_any_size_match_libsvm(unit, n_classes):
    X, y = ordinary(n_classes)
    X = X * [unit, unit, 1, 1, 1]
    assert_matches_libsvm(X, y, three_folds(y), n_classes)


@TASKS
def test_a_wild_value_matches_libsvm_in_training_and_in_queries(n_classes):
    X, y = ordinary(n_classes)
    X[7, 0] = 999_999
    assert_matches_libsvm(X, y, three_folds(y), n_classes)


@TASKS
def test_a_column_that_varies_only_among_the_queries(n_classes):
    X, y = ordinary(n_classes)
    X[:100, 2] = 0.1
    assert_matches_libsvm(X, y, [(np.arange(100), np.arange(100, 120))], n_classes)


@pytest.mark.parametrize(("spread", "offset"), [(0, 5), (0.01, 0), (50, 1e9), (1e4, 0)])
def test_outcomes_in_any_units_match_libsvm(spread, offset):
    X, y = ordinary(0)
    assert_matches_libsvm(X, spread * y + offset, three_folds(y), 0)


def test_a_long_table_sorted_by_class_matches_libsvm():
    X, y = ordinary(2, n_rows=2200, noise=3)
    folds = [(np.argsort(y[:2100]), np.arange(2100, 2200))]
    assert_matches_libsvm(X, y, folds, 2, [((0,), [(0, 1)])])


def test_fits_that_share_rows_keep_their_own_targets():
    X, y = ordinary(3)
    folds = three_folds(y)
    stacked = make_fits(X, y, folds * 3, 2)
    stacked.targets[:] = np.concatenate([y[train] == c for c in range(3) for train, _ in folds])
    subsets = [(0, 1), (0, 2, 3)]
    expected = [
        np.concatenate([libsvm(X, y == c, folds, 2, subset) for c in range(3)])
        for subset in subsets
    ]
    actual = RbfEngine(stacked).predict(subsets, (0,))
    np.testing.assert_allclose(actual[:, 0], expected, atol=ATOL)


@TASKS
def test_answers_do_not_depend_on_earlier_calls_or_on_how_a_step_is_divided(n_classes):
    X, y = ordinary(n_classes)
    fits = make_fits(X, y, three_folds(y), n_classes)
    used = RbfEngine(fits)
    for base, subsets in STEPS:
        singly = [RbfEngine(fits).predict([subset], base)[0] for subset in subsets]
        np.testing.assert_array_equal(used.predict(subsets, base), singly)


@TASKS
def test_held_out_rows_do_not_reach_the_machine(n_classes):
    X, y = ordinary(n_classes)
    folds = three_folds(y)
    test = folds[-1][1][:-3]
    altered_X, altered_y = X.copy(), y.copy()
    altered_X[test[1:]] *= 5
    altered_y[test] = 1 - y[test]
    before = RbfEngine(make_fits(X, y, folds, n_classes)).predict([(0, 1)], (0,))
    after = RbfEngine(make_fits(altered_X, altered_y, folds, n_classes)).predict([(0, 1)], (0,))
    first_query = -len(folds[-1][1])
    assert before[0, 0, first_query] == after[0, 0, first_query]


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    seed=st.integers(0, 2**16),
    n_rows=st.integers(2, 70),
    decimals=st.sampled_from([0, 1, 8]),
    n_classes=st.sampled_from([0, 2]),
    base=st.sets(st.integers(0, 3)),
    subset=st.sets(st.integers(0, 3), min_size=1),
)
def test_random_problems_match_libsvm(seed, n_rows, decimals, n_classes, base, subset):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows + 5, 4)).round(decimals)
    y = X[:, 0] + rng.normal(size=len(X))
    if n_classes:
        y = np.r_[0, 1, y[2:] > 0]
    weights = rng.uniform(0.2, 5, len(X))
    steps = [(tuple(sorted(base)), [tuple(sorted(subset)), tuple(sorted(base | {3}))])]
    folds = [(np.arange(n_rows), np.arange(len(X)))]
    assert_matches_libsvm(X, y, folds, n_classes, steps, weights)
