"""The selector that each name of `--prefilter` stands for."""

from importlib import import_module
from typing import Any

from fibe.task import Task

_RANKING = {
    "correlation": "CorrelationSelector",
    "gini": "GiniSelector",
    "info-gain": "InfoGainSelector",
    "importance": "ImportanceSelector",
    "lr": "LRSelector",
}
_FOR_CLASSES = ("gini", "info-gain", "lr", "tournament", "genetic", "fesc")
_USUAL_KEEP = {"tournament": 5, "fesc": 10}


def make_prefilter(name: str, keep: int | None, task: Task, n_candidates: int) -> Any:
    """A selector that keeps `keep` columns. It works on one core, since the runs share them all."""
    if name in _FOR_CLASSES and not task.n_classes:
        raise ValueError(
            f"--prefilter {name} is for classes, but this task is regression. Choose correlation, "
            "importance or consensus."
        )
    package = import_module("fibe")
    if name == "genetic":
        if keep:
            raise ValueError("--prefilter genetic finds its own size. Omit --prefilter-keep.")
        return package.GeneticSelector()
    keep = max(1, min(keep or _USUAL_KEEP.get(name, 50), n_candidates))
    if name in _RANKING:
        ranker = getattr(package, _RANKING[name])
        return ranker(selector_type="num_top_features", num_top_features=keep)
    if name == "consensus":
        model = "logistic" if task.n_classes else "ridge"
        return package.ConsensusSelector(model, n_features_to_select=keep, n_jobs=1)
    if name == "tournament":
        return package.TournamentSelector(n_features_to_select=keep, group_size=keep + 5)
    return package.FeSCSelector(list(range(1, keep + 1)), min_cluster_size=1)
