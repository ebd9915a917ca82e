"""A pilot on a run's rows, which suits a linear model's search to the table.

A search that makes each feature pay its way stops too soon where many weak effects add up, or
where many columns measure one thing with noise. So quick ridge regressions are cross-validated
first. They show how long a list must be, and how much shrinkage the table calls for.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtr
from scipy.stats import false_discovery_control

from fibe.arrays import Floats, Ints, Split, comparable
from fibe.folds import make_nested_splits, reseeded
from fibe.method.design import Design
from fibe.method.procedure import USUAL_COST, Procedure
from fibe.method.ridge_path import cross_validate_paths
from fibe.method.screening import degrees_of_freedom, regression_lines
from fibe.models.catalogue import with_cost
from fibe.scoring.sample import Sample

# What a shorter list may give up. It halves if this many columns are related to the outcome.
_R2_MARGIN, _AUC_MARGIN, _MANY_RELATED = 0.03, 0.015, 50
# The C that are tried, and the margins by which each must beat the others.
_COSTS = np.array([0.01, USUAL_COST, 0.2, 1, 20])
_HANDICAPS = np.array([0, 0, 0.25, 1.25, 1.75])
# A ridge penalty of this over C shrinks standardised columns about as a linear machine does.
_RIDGE_TIMES_COST = 0.75
# Past this many, features must pay their way whatever the pilot finds.
_MOST_ASKED = 40
# Small cohorts are split again, until about this many independent rows have been held out.
_HELD_OUT, _MOST_REPEATS = 1000, 4


def piloted(design: Design, procedure: Procedure) -> Procedure:
    """The procedure, with the shortest list and the C that suit these rows.

    It ignores a prefilter, which has seen the rows that the pilot holds out.
    """
    splits = _repeated_splits(design, procedure) if procedure.has_pilot else []
    if not (splits and design.candidates):
        return procedure
    rows = np.arange(len(design.sample.y))
    lines, outcomes = regression_lines(design, rows, design.columns_of(design.offered))
    orders, explained = cross_validate_paths(lines, outcomes, splits, _RIDGE_TIMES_COST / _COSTS)
    unexplained = outcomes.var(axis=1)
    luck = _lucky_r2(len(rows) / design.clustering, len(lines)) * unexplained.sum()
    if comparable(explained.sum(axis=-1).max() - luck) <= 0:
        return procedure
    scores = comparable(_in_margins(1 - unexplained + explained, design.sample))
    n_related = _count_related(lines, outcomes, design.clustering)
    leeway = max(1 / (1 + n_related / _MANY_RELATED), 1 / 3)
    enough = int(np.argmax(scores.max(axis=0) >= scores.max() - leeway))
    shares = _shares_of_folds(design, [order[:enough] for order in orders])
    if procedure.shrinks:
        procedure = replace(procedure, model=with_cost(procedure.model, _cost(scores, shares)))
    return _with_shortest_list(procedure, shares) if procedure.screens else procedure


def _repeated_splits(design: Design, procedure: Procedure) -> list[Split]:
    y, cv, seed = design.sample.y, procedure.cv, procedure.seed
    shifts = range(1, min(math.ceil(_HELD_OUT * design.clustering / len(y)), _MOST_REPEATS) + 1)
    return [
        split
        for shift in shifts
        for split in make_nested_splits(
            reseeded(cv, shift, seed), procedure.task, y, design.groups, seed + shift
        )
    ]


def _lucky_r2(n_rows: float, n_columns: int) -> float:
    """The cross-validated R² that noise seldom exceeds. In simulations it levels off with width."""
    return min(2 + 2 * math.log(n_columns), 10) / n_rows


def _in_margins(r2: Floats, sample: Sample) -> Floats:
    """R², or for classes the mean AUC that it implies of normal scores, in units of the margin."""
    if not sample.task.n_classes:
        return r2[..., 0] / _R2_MARGIN
    variances = sample.outcome_lines.var(axis=1)
    r2 = r2[..., variances > 0].clip(0, 1 - 1e-12)
    aucs = ndtr(np.sqrt(r2 / (1 - r2) / (2 * variances[variances > 0])))
    return aucs.mean(axis=-1) / _AUC_MARGIN


def _count_related(lines: Floats, outcomes: Floats, clustering: float) -> int:
    """How many lines are correlated with the outcome, at a false discovery rate of 5%.

    A handful speaks for a short list, whatever noisy scores say, and hundreds for a long one.
    """
    freedom = degrees_of_freedom(outcomes)
    squared_z = ((outcomes @ lines.T) ** 2).sum(axis=0) / (outcomes**2).sum() / clustering
    return int((false_discovery_control(chdtrc(freedom, freedom * squared_z)) < 0.05).sum())


def _shares_of_folds(design: Design, choices: list[Ints]) -> Floats:
    """For each feature, the share of the folds that chose any of its columns."""
    owners = design.owners_of(design.offered)
    chosen = np.concatenate([np.unique(owners[columns]) for columns in choices])
    return np.bincount(chosen) / len(choices)


def _cost(scores: Floats, shares: Floats) -> float:
    """A large C if it clearly does better, as when the signal lies between near copies.

    Otherwise the less the folds agree, the more of a coefficient is luck, and the smaller is C.
    """
    best = float(_COSTS[np.argmax(scores.max(axis=1) - _HANDICAPS)])
    if best > USUAL_COST:
        return best
    agreement = float(np.average(shares, weights=shares)) if shares.any() else 1.0
    return round(max(USUAL_COST * agreement**2, float(_COSTS[0])), 3)


def _with_shortest_list(procedure: Procedure, shares: Floats) -> Procedure:
    """As many features as two folds name between them, since a vote drops those in dispute."""
    rules, named = procedure.rules, round((1 - (1 - shares) ** 2).sum())
    fewest = min(named, _MOST_ASKED, rules.max_selected or named)
    return replace(procedure, rules=replace(rules, min_selected=fewest))
