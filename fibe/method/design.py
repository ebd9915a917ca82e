"""A run's rows, ready for the search: scaled, in features, and through the prefilter."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import has_fit_parameter

from fibe.arrays import Flags, Floats, Ints, Name, Subset
from fibe.checks import listing
from fibe.method.features import Layout
from fibe.method.procedure import Procedure
from fibe.scoring.model import final_step, seeded
from fibe.scoring.sample import Sample
from fibe.stats.clustering import design_effect


@dataclass(frozen=True)
class Design:
    """Features are numbered in table order. Each is a block of one or more columns of `sample`.

    Attributes
    ----------
    means, spreads : ndarray of shape (n_columns,)
        What was subtracted from each column, and what it was then divided by.
    candidates : list of int
        The features that the search may choose.
    clustering : float
        How many rows are worth one independent row: 1 without groups.
    """

    sample: Sample
    groups: Ints | None
    means: Floats
    spreads: Floats
    names: list[Name]
    blocks: list[Subset]
    fixed: list[int]
    candidates: list[int]
    clustering: float

    @property
    def offered(self) -> list[int]:
        """The features that there were to choose from, before any prefilter."""
        return [feature for feature in range(len(self.names)) if feature not in self.fixed]

    def columns_of(self, features: Iterable[int]) -> list[int]:
        """The columns of some features, in their order."""
        return [column for feature in features for column in self.blocks[feature]]

    def owners_of(self, features: list[int]) -> Ints:
        """The feature behind each of `columns_of(features)`."""
        return np.repeat(features, [len(self.blocks[feature]) for feature in features])

    def subset_of(self, features: Iterable[int]) -> Subset:
        """The same columns as the scorer takes them."""
        return tuple(sorted(self.columns_of(features)))

    def names_of(self, features: Iterable[int]) -> list[Name]:
        return [self.names[feature] for feature in features]

    def groups_of(self, rows: Ints) -> Ints | None:
        return None if self.groups is None else self.groups[rows]


def make_design(
    X: Floats,
    y: np.ndarray,
    groups: Ints | None,
    positions: Mapping[Any, Sequence[int]],
    layout: Layout,
    procedure: Procedure,
) -> Design:
    """Prepare these rows. `positions` gives the columns of X behind each of the table's names."""
    members = layout.members(positions)
    names = list(members)
    blocks = [tuple(at for name in group for at in positions[name]) for group in members.values()]
    fixed = [names.index(name) for name in layout.fixed]
    candidates = [feature for feature in range(len(names)) if feature not in fixed]
    sample, means, spreads = standardised(Sample.of(X, y, procedure.task), procedure.scale)
    if procedure.model.needs_positive_outcome:
        sample = replace(sample, centre=0.0)
    clustering = design_effect(sample.columns, sample.outcome_lines, groups) if candidates else 1.0
    design = Design(sample, groups, means, spreads, names, blocks, fixed, candidates, clustering)
    if procedure.prefilter is None or not candidates:
        return design
    return replace(design, candidates=_prefiltered(design, procedure))


def standardised(sample: Sample, scale: bool = True) -> tuple[Sample, Floats, Floats]:
    """The sample with columns and a continuous outcome scaled, and the columns' former scale."""
    if not scale:
        return sample, np.zeros(len(sample.columns)), np.ones(len(sample.columns))
    means, spreads = _location_and_spread(sample.columns)
    columns = sample.columns - means[:, None]
    columns /= spreads[:, None]
    sample = replace(sample, columns=columns)
    if not sample.task.n_classes:
        (centre,), (spread,) = _location_and_spread(sample.y[None])
        sample = replace(sample, centre=float(centre), spread=float(spread))
    return sample, means, spreads


def on_training_scale(sample: Sample, train: Ints) -> Sample:
    """All rows, standardised by the mean and spread of the training rows."""
    trained, means, spreads = standardised(sample.restricted_to(train))
    columns = (sample.columns - means[:, None]) / spreads[:, None]
    return replace(trained, columns=columns, y=sample.y)


def _location_and_spread(lines: Floats) -> tuple[Floats, Floats]:
    """A constant line becomes exactly 0."""
    is_constant = np.ptp(lines, axis=1) == 0
    means = np.where(is_constant, lines[:, 0], lines.mean(axis=1))
    return means, np.where(is_constant, 1.0, lines.std(axis=1))


def _prefiltered(design: Design, procedure: Procedure) -> list[int]:
    """The candidates of which the prefilter keeps any column."""
    columns = design.columns_of(design.candidates)
    offered = replace(design.sample, columns=design.sample.columns[columns])
    support = fit_support(procedure.prefilter, offered, design.groups, procedure.seed)
    kept = set(np.compress(support, columns).tolist())
    return [feature for feature in design.candidates if kept.intersection(design.blocks[feature])]


def fit_support(selector: Any, sample: Sample, groups: Ints | None, seed: int) -> Flags:
    """The columns that a clone of a selector, or of a pipeline that ends in one, keeps."""
    selector = seeded(selector, seed)
    X = pd.DataFrame(sample.columns.T, columns=[f"x{j}" for j in range(len(sample.columns))])
    y = pd.Series(sample.targets, dtype="category" if sample.task.n_classes else float)
    try:
        selector.fit(X, y, **group_argument(selector, groups))
    except ValueError as error:
        error.add_note("A selector is given standardised columns, unless scale=False.")
        raise
    kept = selector.get_feature_names_out()
    if made_up := [name for name in kept if name not in X]:
        raise ValueError(
            f"The selector keeps {listing(made_up, limit=3)}, which its pipeline made up. It must "
            "choose among the table's own columns: remove the steps that combine them."
        )
    return X.columns.isin(kept)


def group_argument(estimator: Any, groups: Ints | None) -> dict[str, Ints]:
    """The keywords that hand `groups` to an estimator, or to the steps that take them."""
    if groups is None:
        return {}
    if final_step(estimator) is estimator:
        return {"groups": groups} if has_fit_parameter(estimator, "groups") else {}
    return {
        f"{name}__{keyword}": groups
        for name, step in estimator.steps
        if hasattr(step, "fit")
        for keyword in group_argument(step, groups)
    }
