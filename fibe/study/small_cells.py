"""Keeping single patients out of what a study shares."""

import numpy as np

from fibe.arrays import Flags, Ints

SMALL_CELL = 5  # no count or mean of a characteristic is shared for fewer patients
FEWEST_TO_MEASURE = 10  # nor any measure of performance for fewer rows
_FEWEST_PATIENT_GROUPS = 20


def people_of(groups: Ints | None) -> Ints | None:
    """The groups, if they may be patients. A handful of groups are taken for sites."""
    if groups is None or len(np.unique(groups)) < _FEWEST_PATIENT_GROUPS:
        return None
    return groups


def are_few(rows: Flags | Ints, people: Ints | None) -> bool:
    """Whether some rows, marked or listed, belong to between 1 and `SMALL_CELL` - 1 patients."""
    if people is not None:
        return 0 < int(np.count_nonzero(np.bincount(people[rows]))) < SMALL_CELL
    return 0 < (int(rows.sum()) if rows.dtype == bool else len(rows)) < SMALL_CELL
