"""The genetic search. A population is an array of masks, one line for each individual."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fibe.arrays import Flags, Floats, Subset
from fibe.tournament.ranking import ranked_subsets


@dataclass(frozen=True)
class Breeding:
    """The settings of `GeneticSelector`. Raises if they contradict each other."""

    population_size: int
    n_generations: int
    crossover_prob: float
    mutation_prob: float
    elite: int

    def __post_init__(self) -> None:
        if self.elite >= self.population_size:
            raise ValueError(
                f"elite={self.elite} must be below population_size={self.population_size}, or no "
                "offspring would survive."
            )


class Champion(NamedTuple):
    """The fittest individual of a generation."""

    subset: Subset
    score: float
    fitness: float


def evolve(
    score: Callable[[Sequence[Subset]], Floats],
    n_features: int,
    breeding: Breeding,
    rng: np.random.Generator,
) -> Iterator[Champion]:
    """Each generation's champion. `score` is asked about no subset twice."""
    known: dict[Subset, float] = {}
    masks = first_population(breeding.population_size, n_features, rng)
    for _ in range(breeding.n_generations):
        fill_empty(masks, rng)
        subsets = [tuple(np.flatnonzero(mask).tolist()) for mask in masks]
        if unknown := [subset for subset in dict.fromkeys(subsets) if subset not in known]:
            known.update(zip(unknown, score(unknown).tolist(), strict=True))
        fitness = np.array([known[subset] for subset in subsets]) - masks.mean(axis=1)
        order = ranked_subsets(subsets, fitness)
        best = order[0]
        yield Champion(subsets[best], known[subsets[best]], float(fitness[best]))
        masks = offspring(masks[order], breeding, rng)


def first_population(size: int, n_features: int, rng: np.random.Generator) -> Flags:
    """Masks that run from sparse to dense."""
    return rng.random((size, n_features)) < np.linspace(0.1, 0.9, size)[:, None]


def fill_empty(masks: Flags, rng: np.random.Generator) -> None:
    """Turn on one random feature in each mask that has none."""
    empty = np.flatnonzero(~masks.any(axis=1))
    masks[empty, rng.integers(masks.shape[1], size=len(empty))] = True


def offspring(ranked: Flags, breeding: Breeding, rng: np.random.Generator) -> Flags:
    """The next population, from masks in order of falling fitness."""
    size = len(ranked)
    masks = ranked[rng.choice(size, size, p=rank_probabilities(size))]
    cross_over(masks, breeding.crossover_prob, rng)
    mutate(masks, breeding.mutation_prob, rng)
    if breeding.elite:
        best = list({mask.tobytes(): mask for mask in ranked}.values())[: breeding.elite]
        masks[rng.choice(size, len(best), replace=False)] = best
    return masks


def rank_probabilities(size: int) -> Floats:
    """The chance of being drawn as a parent, from the best rank to the worst."""
    return 2 * np.arange(size - 1, -1, -1) / (size * (size - 1))


def cross_over(masks: Flags, probability: float, rng: np.random.Generator) -> None:
    """Let neighbours swap tails. Parents are drawn independently, so these pairs are random."""
    n_pairs, n_features = len(masks) // 2, masks.shape[1]
    first, second = masks[0 : 2 * n_pairs : 2], masks[1::2]
    in_tail = np.arange(n_features) >= rng.integers(n_features + 1, size=(n_pairs, 1))
    swapped = in_tail & (rng.random((n_pairs, 1)) < probability)
    first[swapped], second[swapped] = second[swapped], first[swapped]


def mutate(masks: Flags, probability: float, rng: np.random.Generator) -> None:
    """Flip one random bit in some of the masks."""
    mutants = np.flatnonzero(rng.random(len(masks)) < probability)
    masks[mutants, rng.integers(masks.shape[1], size=len(mutants))] ^= True
