"""How many of the best-scoring features to keep, in scikit-learn and in Spark alike."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fibe.arrays import Floats, comparable
from fibe.checks import one_of, real_number, warn_user, whole_number

NUM_TOP_FEATURES, PERCENTILE, RANDOM_CUTOFF = 50, 0.5, 0.05


@dataclass(frozen=True)
class Cutoff:
    """A rule ("top", "share" or "probe") and the one number that it reads."""

    rule: str
    amount: float

    def choose(self, scores: Floats, probe: Callable[[], float]) -> list[int]:
        """Return the indices to keep, best first. `probe` scores noise, if the rule needs that."""
        rounded = comparable(scores)
        if self.rule == "top":
            count = int(self.amount)
        elif self.rule == "share":
            count = math.floor(len(scores) * self.amount + 1e-9)  # 100 * 0.29 is just under 29
        else:
            winners = int((rounded >= comparable(probe())).sum())
            count = winners + math.floor((len(scores) - winners) * self.amount + 0.5)
        return np.argsort(-rounded, kind="stable")[: max(count, 1)].tolist()


def read_cutoff(parameters: Mapping[str, Any], names: tuple[str, str, str, str]) -> Cutoff:
    """Check a selector's cut-off parameters, and warn of any that were set in vain.

    `names` spells them: the selector type, the number of top features, the percentile and the
    random cut-off. The values of the selector type are the other three names.
    """
    selector_type, top, share, probe = names
    cutoffs = {
        top: Cutoff("top", whole_number(parameters[top], top)),
        share: Cutoff("share", real_number(parameters[share], f"{share} (a fraction)", high=1)),
        probe: Cutoff("probe", real_number(parameters[probe], probe, high=1)),
    }
    chosen = one_of(parameters[selector_type], cutoffs, selector_type)
    for name, default in {top: NUM_TOP_FEATURES, share: PERCENTILE, probe: RANDOM_CUTOFF}.items():
        if name != chosen and parameters[name] != default:
            warn_user(
                f"{name}={parameters[name]} is ignored, because {selector_type} is '{chosen}'. "
                f"To use it, set {selector_type}='{name}'."
            )
    return cutoffs[chosen]


def checked_bins(n_bins: Any, cutoff: Cutoff, argument: str) -> int | None:
    """Check a number of bins, None being no binning, and that it suits the cut-off."""
    if n_bins is not None:
        return whole_number(n_bins, argument, minimum=2)
    if cutoff.rule == "probe":
        warn_user(
            "With binning off, the random probe has so many distinct values that it scores near "
            f"the maximum, and few features can beat it. Set {argument}, for example to 10."
        )
    return None
