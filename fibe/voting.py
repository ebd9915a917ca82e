"""The votes that turn the outer folds' lists into one. Each list is in order of inclusion."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

F = TypeVar("F", bound=Hashable)
Lists = Sequence[Sequence[F]]

TWO_STAGE_UNION = "2-stage-selection-with-union"
TWO_STAGE_WEIGHTED = "2-stage-selection-with-weighted-voting"
BEST_FOLD = "best-fold"
WEIGHTED_VOTES = ("weighted", TWO_STAGE_WEIGHTED)
TWO_STAGE_VOTES = (TWO_STAGE_UNION, TWO_STAGE_WEIGHTED)


def counts(lists: Lists[F]) -> Counter[F]:
    """In how many lists each feature is."""
    return Counter(feature for features in lists for feature in features)


def weights(lists: Lists[F]) -> dict[F, int]:
    """Each feature's total, heaviest first and then by first appearance.

    A list's first feature earns the length of the longest list, and each later one earns 1 less.
    """
    longest, totals = _longest(lists), Counter[F]()
    for features in lists:
        totals.update({feature: longest - position for position, feature in enumerate(features)})
    return dict(totals.most_common())


def strict(lists: Lists[F]) -> list[F]:
    """The features in at least 60% of the lists."""
    return _in_share_of(lists, 0.6)


def loose(lists: Lists[F]) -> list[F]:
    """The features in at least 40% of the lists."""
    return _in_share_of(lists, 0.4)


def weighted(lists: Lists[F]) -> list[F]:
    """The features whose weight is worth one first place, and those that `strict` keeps."""
    frequent, longest = set(strict(lists)), _longest(lists)
    return [f for f, total in weights(lists).items() if total >= longest or f in frequent]


def union(lists: Lists[F]) -> list[F]:
    """Every feature, most frequent first."""
    frequency = counts(lists)
    return sorted(weights(lists), key=lambda feature: -frequency[feature])


def conditional(lists: Lists[F]) -> list[F]:
    """The strictest of `strict`, `loose` and `union` that keeps enough features."""
    usual_length = sum(map(len, lists)) // max(len(lists), 1)
    if 3 * len(strict(lists)) >= 2 * usual_length:
        return strict(lists)
    return union(lists) if len(loose(lists)) <= 2 and usual_length > 4 else loose(lists)


def by_weight(features: Sequence[F], lists: Lists[F]) -> list[F]:
    """Some of the lists' features, heaviest first."""
    return [feature for feature in weights(lists) if feature in features]


def _in_share_of(lists: Lists[F], share: float) -> list[F]:
    needed, frequency = max(1, round(share * len(lists))), counts(lists)
    return [feature for feature in weights(lists) if frequency[feature] >= needed]


def _longest(lists: Lists[F]) -> int:
    return max(map(len, lists), default=0)


# The votes that need nothing but one stage's lists.
SIMPLE_VOTES: dict[str, Callable[[Lists], list]] = {
    vote.__name__: vote for vote in (weighted, strict, loose, union, conditional)
}
VOTES = (*SIMPLE_VOTES, *TWO_STAGE_VOTES, BEST_FOLD)
