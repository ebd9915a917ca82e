"""How both searches compare scores and settle ties."""

from collections.abc import Sequence

import numpy as np

from fibe.arrays import Floats, Subset, comparable


def top_features(features: Sequence[int], merits: Floats, count: int) -> list[int]:
    """The `count` features of highest merit. A tie goes to the lower column."""
    return [features[at] for at in np.lexsort((np.array(features), -comparable(merits)))[:count]]


def ranked_subsets(subsets: Sequence[Subset], scores: Floats) -> list[int]:
    """Positions from best to worst. A tie goes to the smaller subset, then to the lower columns."""
    rounded = comparable(scores).tolist()
    return sorted(range(len(subsets)), key=lambda at: (-rounded[at], len(subsets[at]), subsets[at]))
