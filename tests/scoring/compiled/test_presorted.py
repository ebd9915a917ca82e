"""What every tree engine promises."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold

from fibe.scoring.compiled.boosted_trees import BoostedTreesEngine
from fibe.scoring.compiled.forest import ForestEngine
from fibe.scoring.compiled.tree import TreeEngine
from tests.scoring.cases import HARD_TABLES, make_fits, ordinary
from tests.scoring.compiled.tree_oracles import engine_output, holdout

every_model = pytest.mark.parametrize(
    ("engine", "n_classes"),
    [
        *((engine, n) for engine in (ForestEngine, BoostedTreesEngine) for n in (0, 2, 3)),
        (TreeEngine, 2),
        (TreeEngine, 3),
    ],
)


@every_model
@settings(derandomize=True, deadline=None, database=None, max_examples=12)
@given(
    table=st.sampled_from(list(HARD_TABLES)),
    base=st.sets(st.integers(0, 4), max_size=4),
    changes=st.lists(st.sets(st.integers(0, 4), max_size=2), min_size=4, max_size=6),
)
def test_an_answer_depends_on_neither_the_base_nor_the_batch(
    engine, n_classes, table, base, changes
):
    X, y = HARD_TABLES[table](n_classes)
    fits = make_fits(X, y, [holdout(len(y))], n_classes)
    subsets = [tuple(sorted(base ^ change or {0})) for change in changes]

    together = engine(fits).predict(subsets, tuple(sorted(base)))

    alone = [engine(fits).predict([subset], ())[0] for subset in subsets]
    np.testing.assert_array_equal(together, alone)


@every_model
def test_a_fit_learns_nothing_from_its_queries(engine, n_classes):
    X, y = ordinary(n_classes, n_rows=62)
    folds = list(KFold(3, shuffle=True, random_state=0).split(X))
    held_out = folds[0][1]
    other_X, other_y = X.copy(), y.copy()
    other_X[held_out[1:]] *= -50
    other_y[held_out] = y[held_out[::-1]]

    before = engine(make_fits(X, y, folds, n_classes)).predict([(0, 1)], ())
    after = engine(make_fits(other_X, other_y, folds, n_classes)).predict([(0, 1)], ())

    np.testing.assert_array_equal(before[..., 0], after[..., 0])
    assert not np.array_equal(before[..., len(held_out) :], after[..., len(held_out) :])


@every_model
def test_each_fit_predicts_its_own_queries(engine, n_classes):
    y = np.arange(90) % (n_classes or 3)
    X = np.column_stack([y, np.ones(90)])
    rows = np.arange(90)
    folds = [(rows[:70], rows[70:]), (rows[:50], rows[:0]), (rows[25:], rows[3:40])]
    fits = make_fits(X, y, folds, n_classes)

    output = engine(fits).predict([(0,), (0, 1)], ())

    predicted = output.argmax(axis=1) if n_classes > 2 else output[:, 0].clip(0, n_classes or 2)
    predicted = predicted > 0.5 if n_classes == 2 else predicted
    np.testing.assert_allclose(predicted, [y[fits.queries]] * 2)


@every_model
def test_values_beyond_single_precision_keep_their_side(engine, n_classes):
    X, y = ordinary(n_classes)
    split, signs = holdout(len(y)), np.sign(X)

    huge = engine_output(engine, signs * 1e300, y, split, n_classes)

    np.testing.assert_array_equal(huge, engine_output(engine, signs, y, split, n_classes))


@every_model
def test_no_subsets_give_no_answers(engine, n_classes):
    fits = make_fits(*ordinary(n_classes), [holdout(120)], n_classes)
    assert engine(fits).predict([], ()).shape == (0, fits.n_outputs, 40)
