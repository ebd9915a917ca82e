"""Which columns form a feature, and which features are always in the model."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fibe.arrays import Name
from fibe.checks import known_names, listing
from fibe.cohort.arguments import plain_name


@dataclass(frozen=True)
class Layout:
    """A study's features by name.

    Attributes
    ----------
    fixed : list
        Features that are always in the model.
    groups : dict
        From a feature's name to the several columns that it stands for.
    """

    fixed: list[Name]
    groups: dict[Name, list[Name]]

    def columns_of(self, features: Iterable[Name]) -> list[Name]:
        """The table's columns behind some features."""
        return [column for name in features for column in self.groups.get(name, [name])]

    def members(self, columns: Iterable[Name]) -> dict[Name, list[Name]]:
        """The features that these columns make up, in table order, each with its columns."""
        owner = {column: name for name, members in self.groups.items() for column in members}
        features: dict[Name, list[Name]] = {}
        for column in columns:
            features.setdefault(owner.get(column, column), []).append(column)
        return features


def make_layout(columns: Collection[Name], fixed: Any, feature_groups: Any) -> Layout:
    """Check `fixed_features` and `feature_groups` against a table's column names."""
    groups = _checked_groups(feature_groups, columns)
    layout = Layout(name_list(fixed, "fixed_features"), groups)
    known_names(layout.fixed, [*columns, *groups], "fixed_features")
    features = layout.members(columns)
    if inside := [name for name in layout.fixed if name not in features]:
        raise ValueError(
            f"fixed_features names {listing(inside)}, which is part of a feature group. "
            "Fix the group by its name, or take the column out of it."
        )
    return layout


def name_list(names: Any, argument: str) -> list[Name]:
    """None, one name or several, as a list without repeats."""
    if names is None:
        return []
    several = isinstance(names, Iterable) and not isinstance(names, str)
    ordered = sorted(names, key=str) if isinstance(names, set | frozenset) else names
    listed: list[Name] = [plain_name(name) for name in (ordered if several else [names])]
    if len(set(listed)) < len(listed):
        repeated = {name for name in listed if listed.count(name) > 1}
        raise ValueError(f"{argument} has duplicate names: {listing(repeated)}. Name each once.")
    return listed


def _checked_groups(groups: Any, columns: Collection[Name]) -> dict[Name, list[Name]]:
    if groups is None:
        return {}
    if not isinstance(groups, Mapping):
        raise ValueError(
            "feature_groups must be a dict from a name to its columns, such as "
            "{'blood pressure': ['systolic', 'diastolic']}."
        )
    checked: dict[Name, list[Name]] = {
        plain_name(name): name_list(members, "feature_groups") for name, members in groups.items()
    }
    grouped = name_list([c for members in checked.values() for c in members], "feature_groups")
    known_names(grouped, columns, "feature_groups")
    for name, members in checked.items():
        if not members:
            raise ValueError(f"The feature group '{name}' is empty. Give it columns, or remove it.")
        if name in columns and name not in members:
            raise ValueError(f"The feature group '{name}' has a column's name. Rename the group.")
    return checked
