"""Keeping single patients out of what a study shares."""

import numpy as np

from fibe.arrays import Ints

SMALL_CELL = 5  # no count or mean is shared for fewer patients
_FEWEST_PATIENT_GROUPS = 20


def people_of(groups: Ints | None) -> Ints | None:
    """The groups, if they may be patients. A handful of groups are taken for sites."""
    if groups is None or len(np.unique(groups)) < _FEWEST_PATIENT_GROUPS:
        return None
    return groups
