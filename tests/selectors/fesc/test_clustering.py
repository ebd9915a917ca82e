import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from fibe.selectors.fesc.clustering import Consensus, agreed_selection, find_clusterers
from tests.selectors.fesc.families import FAMILIES


def select(X, n_clusters, min_size, clusterers=("spectral", "hierarchical"), seed=0):
    return Consensus(find_clusterers(clusterers, seed), min_size).select(X.T, [n_clusters])[0]


def never_called(similarity, n_clusters):
    pytest.fail("A clusterer was called.")


@pytest.mark.parametrize(
    ("n_clusters", "min_size", "expected"),
    [(3, 2, (1, 4, 6)), (2, 2, (1, 4)), (3, 3, (1,)), (4, 1, (1, 3, 4, 6)), (3, 4, ())],
)
def test_worked_example_of_agreement(n_clusters, min_size, expected):
    partitions = [[0, 0, 0, 0, 1, 1, 2, 2], [1, 1, 1, 0, 0, 0, 2, 2]]
    similarity = np.full((8, 8), 0.1) + 0.9 * np.eye(8)
    for i, j, value in [(0, 1, 0.9), (1, 2, 0.8), (0, 2, 0.6), (4, 5, 0.7), (6, 7, 0.5)]:
        similarity[i, j] = similarity[j, i] = value

    assert agreed_selection(partitions, similarity, n_clusters, min_size).features == expected


@pytest.mark.parametrize("seed", range(10))
def test_the_families_are_found_from_any_seed(seed):
    assert select(FAMILIES, 3, 2, seed=seed).clusters == [[0, 1, 2, 3], [4, 5, 6], [7, 8]]


@pytest.mark.parametrize(
    ("min_size", "expected"), [(2, (1, 6, 7)), (3, (1, 6)), (4, (1,)), (5, ())]
)
def test_worked_example_of_the_whole_step(min_size, expected):
    assert select(FAMILIES, 3, min_size).features == expected


def test_a_clusterer_is_given_absolute_correlations():
    seen = []

    def spy(similarity, n_clusters):
        seen.append((*similarity[0, [1, 2, 4]], n_clusters))
        similarity[:] = 0  # which must not reach the next one
        return ["same"] * 9

    select(FAMILIES * [1, -1, 1, 1, 1, 1, 1, 1, 1], 3, 2, [spy, spy])

    np.testing.assert_allclose(seen, [[0.889988, 0.8, 0, 3]] * 2, atol=1e-6)


def test_constant_columns_are_set_aside_and_cap_the_settings():
    X = np.column_stack([np.full(80, 0.1), FAMILIES[:, :3]])
    unused = [never_called] * 2

    assert select(X, 1, 9, unused) == ([[1, 2, 3]], (2,))
    assert select(X, 4, 1, unused) == ([[1], [2], [3]], (1, 2, 3))
    assert select(X[:, :1], 1, 1, unused) == ([], ())


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.integers(0, 10**6), st.integers(2, 7))
def test_hierarchical_clusters_match_scipy(seed, n_clusters):
    X = np.random.default_rng(seed).normal(size=(15, 8))
    distances = 1 - np.abs(np.corrcoef(X.T))[np.triu_indices(8, 1)]
    labels = fcluster(linkage(distances, "average"), n_clusters, "maxclust")

    clusters, features = select(X, n_clusters, 1, ["hierarchical"] * 2)

    assert sorted(clusters) == sorted(np.flatnonzero(labels == k).tolist() for k in set(labels))
    assert sorted(labels[list(features)]) == sorted(set(labels))
