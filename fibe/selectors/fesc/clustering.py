"""The consensus step: one feature from each family on which all the clusterers agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import AgglomerativeClustering, SpectralClustering
from threadpoolctl import ThreadpoolController

from fibe.arrays import Floats, Ints, Subset, comparable
from fibe.checks import one_of
from fibe.parallel import stop_if_abandoned

Clusterer = Callable[[Floats, int], Any]

_SMALLEST_AFFINITY = 1e-6  # keeps the graph connected
_thread_pools = cache(ThreadpoolController)


class Selection(NamedTuple):
    """The clusters that were kept, largest first, and their medoids in column order."""

    clusters: list[list[int]]
    features: Subset


@dataclass(frozen=True)
class Consensus:
    """The settings of the consensus step."""

    clusterers: list[Clusterer]
    min_cluster_size: int

    def select(self, columns: Floats, candidates: Sequence[int]) -> list[Selection]:
        """A selection for each candidate number of clusters, from (n_columns, n_rows) values."""
        varying = np.flatnonzero(np.ptp(columns, axis=1) > 0)
        if not len(varying):
            return [Selection([], ()) for _ in candidates]
        similarity = np.abs(np.atleast_2d(np.corrcoef(columns[varying])))
        min_size, selections = min(self.min_cluster_size, len(varying)), []
        for candidate in candidates:
            stop_if_abandoned()
            n_clusters = min(candidate, len(varying))
            partitions = self._partitions(similarity, n_clusters)
            clusters, medoids = agreed_selection(partitions, similarity, n_clusters, min_size)
            in_table = [varying[cluster].tolist() for cluster in clusters]
            selections.append(Selection(in_table, tuple(varying[list(medoids)].tolist())))
        return selections

    def _partitions(self, similarity: Floats, n_clusters: int) -> list[Ints]:
        if n_clusters in (1, len(similarity)):
            return [np.arange(len(similarity)) % n_clusters]
        return [_labels(clusterer, similarity, n_clusters) for clusterer in self.clusterers]


def agreed_selection(
    partitions: Sequence[Any], similarity: Floats, n_clusters: int, min_size: int
) -> Selection:
    """The largest clusters that every partition keeps whole. Ties go to the lowest index."""
    agreed: dict[tuple, list[int]] = {}
    for feature, labels in enumerate(zip(*partitions, strict=True)):
        agreed.setdefault(labels, []).append(feature)
    large_enough = [cluster for cluster in agreed.values() if len(cluster) >= min_size]
    kept = sorted(large_enough, key=len, reverse=True)[:n_clusters]
    return Selection(kept, tuple(sorted(_medoid(cluster, similarity) for cluster in kept)))


def find_clusterers(clusterers: Any, seed: int) -> list[Clusterer]:
    """The function for each name or callable."""
    if not isinstance(clusterers, list | tuple) or len(clusterers) < 2:
        raise ValueError(
            "clusterers must list two or more, such as ('spectral', 'hierarchical'), so that "
            f"they have something to agree on. It is {clusterers!r}."
        )
    named: dict[str, Clusterer] = {
        "spectral": partial(_spectral, seed=seed),
        "hierarchical": _hierarchical,
    }
    return [one if callable(one) else named[one_of(one, named, "clusterers")] for one in clusterers]


def _medoid(cluster: list[int], similarity: Floats) -> int:
    return cluster[comparable(similarity[np.ix_(cluster, cluster)].sum(axis=1)).argmax()]


def _labels(clusterer: Clusterer, similarity: Floats, n_clusters: int) -> Ints:
    labels = np.asarray(clusterer(similarity.copy(), n_clusters))
    if labels.shape != (len(similarity),):
        raise ValueError(
            f"Each of clusterers must return a label for each of the {len(similarity)} features "
            f"that it is given, but {clusterer!r} returned shape {labels.shape}."
        )
    return labels


def _spectral(similarity: Floats, n_clusters: int, seed: int) -> Ints:
    model = SpectralClustering(n_clusters, affinity="precomputed", random_state=seed)
    # With more threads, its k-means adds up in another order and may settle ties differently.
    with _thread_pools().limit(limits=1, user_api="openmp"):
        return model.fit_predict(np.maximum(similarity, _SMALLEST_AFFINITY))


def _hierarchical(similarity: Floats, n_clusters: int) -> Ints:
    model = AgglomerativeClustering(n_clusters, metric="precomputed", linkage="average")
    return model.fit_predict(1 - similarity)
