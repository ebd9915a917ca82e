"""Searching in the outer folds of several runs at once, and voting."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from fibe import voting
from fibe.arrays import Floats, Ints, Split
from fibe.folds import count_units, make_nested_splits, reseeded
from fibe.method.design import Design
from fibe.method.pilot import piloted
from fibe.method.procedure import Procedure
from fibe.method.screening import screened
from fibe.parallel import Workers
from fibe.scoring.scorer import SubsetScorer
from fibe.search import Found, first_lowest, search

_SECOND_STAGE_SHIFT = 1000


class Ledger(Protocol):
    """Remembers finished searches, so that an interrupted study can go on."""

    def recall(self, key: str) -> Found | None: ...

    def record(self, key: str, found: Found) -> None: ...


@dataclass
class Selection:
    """One run's searches, by stage and outer fold, and the features that they voted for.

    `procedure` is the caller's, as the run's pilot left it.
    """

    procedure: Procedure
    splits: list[Split]
    stages: list[list[Found]] = field(default_factory=list)
    voted: list[int] = field(default_factory=list)

    @property
    def has_list_per_fold(self) -> bool:
        """Whether each of `splits` had a search of its own."""
        return bool(self.stages) and len(self.stages[0]) == len(self.splits)

    @property
    def lists(self) -> list[list[int]]:
        return [found.features for stage in self.stages for found in stage]


def select(
    designs: dict[str, Design], procedure: Procedure, workers: Workers, ledger: Ledger | None = None
) -> dict[str, Selection]:
    """Search and vote for each named run. All their searches share one list of tasks."""
    starts = [(design, procedure) for design in designs.values()]
    selections = dict(zip(designs, workers.map(_start, starts, counted=False), strict=True))
    if not procedure.searches:
        return {run: replace(selections[run], voted=designs[run].candidates) for run in designs}
    for stage in range(procedure.n_stages):
        tasks = {run: _stage_tasks(designs[run], stage, selections[run]) for run in designs}
        keyed = {
            f"{run}-stage{stage + 1}-fold{fold}": task
            for run in tasks
            for fold, task in enumerate(tasks[run], start=1)
        }
        found = iter(_search_all(keyed, workers, ledger))
        for run, selection in selections.items():
            selection.stages.append([next(found) for _ in tasks[run]])
    for run, selection in selections.items():
        voted = _vote(designs[run], selection, workers)
        selection.voted = voted[: procedure.rules.max_selected]
    return selections


def _start(design: Design, procedure: Procedure) -> Selection:
    return Selection(piloted(design, procedure), _outer_splits(design, procedure, stage=0))


def _stage_tasks(design: Design, stage: int, selection: Selection) -> list[tuple]:
    """The arguments of each outer fold's search. A second stage has the first one's union."""
    procedure = selection.procedure
    splits = _outer_splits(design, procedure, stage) if stage else selection.splits
    candidates = voting.union(selection.lists) if stage else design.candidates
    trains = [train for train, _ in splits]
    if any(count_units(train, design.groups) < 2 for train in trains):
        trains = [np.arange(len(design.sample.y))]  # too few groups for two loops: search once
    return [(design, procedure, stage, train, candidates) for train in trains]


def _search_all(tasks: dict[str, tuple], workers: Workers, ledger: Ledger | None) -> list[Found]:
    found = {key: known for key in tasks if ledger and (known := ledger.recall(key))}
    workers.advance(len(found))
    pending = [key for key in tasks if key not in found]
    for index, result in workers.as_completed(_search_fold, [tasks[key] for key in pending]):
        found[pending[index]] = result
        if ledger:
            ledger.record(pending[index], result)
    return [found[key] for key in tasks]


def _search_fold(
    design: Design, procedure: Procedure, stage: int, train: Ints, candidates: list[int]
) -> Found:
    scorer = _inner_scorer(design, procedure, stage, train)

    def losses(sets: list[list[int]], base: list[int]) -> Floats:
        return scorer.losses([design.subset_of(each) for each in sets], design.subset_of(base))

    if procedure.screens:
        candidates = screened(design, train, candidates, procedure.rules.min_selected)
    price = procedure.price(len(train) / design.clustering, len(design.offered))
    return search(losses, candidates, design.fixed, procedure.rules, price)


def _inner_scorer(design: Design, procedure: Procedure, stage: int, train: Ints) -> SubsetScorer:
    """Cross-validates within an outer fold's training rows."""
    inner = _split_rows(design, procedure, stage, train)
    return SubsetScorer(
        design.sample.restricted_to(train), inner, procedure.objective, procedure.seed
    )


def _outer_splits(design: Design, procedure: Procedure, stage: int) -> list[Split]:
    return _split_rows(design, procedure, stage, np.arange(len(design.sample.y)))


def _split_rows(design: Design, procedure: Procedure, stage: int, rows: Ints) -> list[Split]:
    """Splits of some rows, as positions among them."""
    cv, seed = procedure.cv, procedure.seed
    if stage:
        cv, seed = reseeded(cv, _SECOND_STAGE_SHIFT, seed), seed + _SECOND_STAGE_SHIFT
    y, groups = design.sample.y[rows], design.groups_of(rows)
    return make_nested_splits(cv, procedure.task, y, groups, seed)


def _vote(design: Design, selection: Selection, workers: Workers) -> list[int]:
    procedure, lists = selection.procedure, selection.lists
    if procedure.vote == voting.BEST_FOLD:
        return voting.by_weight(_best_list(design, selection, workers), lists)
    if procedure.vote == voting.TWO_STAGE_UNION:
        return voting.union([found.features for found in selection.stages[-1]])
    if procedure.vote == voting.TWO_STAGE_WEIGHTED:
        return voting.weighted(lists)
    return voting.SIMPLE_VOTES[procedure.vote](lists)


def _best_list(design: Design, selection: Selection, workers: Workers) -> list[int]:
    """The list that does best, on average, in the other outer folds' training rows."""
    lists = selection.lists
    if len(lists) < 2:
        return voting.union(lists)
    tasks = [(design, selection.procedure, train, lists) for train, _ in selection.splits]
    losses = np.array(workers.map(_score_lists, tasks, counted=False))
    # Rows that cannot be scored give every list an infinite loss, and so say nothing.
    counts = ~np.eye(len(lists), dtype=bool) & np.isfinite(losses)
    means = np.where(counts, losses, 0).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    return lists[first_lowest(np.where(counts.any(axis=0), means, np.inf))]


def _score_lists(
    design: Design, procedure: Procedure, train: Ints, lists: Sequence[list[int]]
) -> Floats:
    subsets = [design.subset_of(design.fixed + features) for features in lists]
    return _inner_scorer(design, procedure, 0, train).losses(subsets)
