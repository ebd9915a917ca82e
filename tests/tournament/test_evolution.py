import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.tournament import evolution
from fibe.tournament.evolution import Breeding


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_rank_probabilities():
    np.testing.assert_allclose(evolution.rank_probabilities(4), [1 / 2, 1 / 3, 1 / 6, 0])


def test_parents_are_drawn_by_rank(rng):
    ranked, breeding = np.eye(4, dtype=bool), Breeding(4, 1, 0, 0, 0)
    drawn = np.vstack([evolution.offspring(ranked, breeding, rng) for _ in range(1000)])
    np.testing.assert_allclose(drawn.mean(axis=0), [1 / 2, 1 / 3, 1 / 6, 0], atol=0.025)


def test_the_first_population_runs_from_sparse_to_dense(rng):
    shares = evolution.first_population(5, 10_000, rng).mean(axis=1)
    np.testing.assert_allclose(shares, [0.1, 0.3, 0.5, 0.7, 0.9], atol=0.02)


def test_only_empty_masks_get_a_feature(rng):
    masks = np.array([[0, 0, 0], [1, 0, 1], [0, 0, 0]], dtype=bool)
    evolution.fill_empty(masks, rng)
    assert masks.sum(axis=1).tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("probability", "shares"), [(1, [0.25] * 4), (0.8, [0.4, 0.2, 0.2, 0.2]), (0, [1, 0, 0, 0])]
)
def test_pairs_swap_tails_at_a_uniform_cut(rng, probability, shares):
    masks = np.tile([[False], [True]], (4001, 3))[1:]
    masks[:] = ~masks
    evolution.cross_over(masks, probability, rng)
    first, second, odd = masks[:-1:2], masks[1::2], masks[-1]
    assert (first ^ second).all() and not odd.any()
    assert (np.sort(first, axis=1) == first).all()
    tails = np.bincount(first.sum(axis=1), minlength=4)
    np.testing.assert_allclose(tails / 4000, shares, atol=0.025)


def test_a_mutant_flips_one_bit(rng):
    before = rng.random((4000, 8)) < 0.5
    after = before.copy()
    evolution.mutate(after, 0.1, rng)
    flips = (before ^ after).sum(axis=1)
    assert flips.max() == 1 and flips.mean() == pytest.approx(0.1, abs=0.015)


def test_the_elite_are_the_best_distinct_masks(rng):
    ranked = np.eye(30, dtype=bool)[[0, 0, 0, 1, 2, 3]]
    masks = evolution.offspring(ranked, Breeding(6, 1, 0, 1, elite=3), rng)
    unmutated = masks[masks.sum(axis=1) == 1]
    assert sorted(unmutated.argmax(axis=1)) == [0, 1, 2]


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.integers(0, 10**6), st.integers(2, 9), st.integers(1, 8))
def test_with_an_elite_the_champion_is_the_fittest_subset_yet(seed, size, n_features):
    rng, asked = np.random.default_rng(seed), []
    worth = rng.normal(size=n_features)

    def score(subsets):
        asked.extend(subsets)
        return np.array([worth[list(subset)].sum() for subset in subsets])

    breeding, n_champions = Breeding(size, 6, 0.8, 0.5, elite=1), 0
    for champion in evolution.evolve(score, n_features, breeding, rng):
        fitness = {subset: (worth[list(subset)] - 1 / n_features).sum() for subset in asked}
        assert champion.subset == max(fitness, key=fitness.get)
        assert champion.fitness == pytest.approx(fitness[champion.subset])
        n_champions += 1
    assert n_champions == 6 and all(asked) and len(set(asked)) == len(asked)
