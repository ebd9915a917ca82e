"""Learning the levels of a category."""

import numpy as np

from fibe.arrays import Name
from fibe.cohort.cells import level_key, trim
from fibe.cohort.columns import FEW_VALUES, Distinct
from fibe.cohort.identifiers import is_identifier
from fibe.cohort.rules import CategoryRule

MIN_ROWS = 5  # a value held by fewer rows is rare
MAX_LEVELS = 30
_POOL_LABEL = "(other)"
_SENTENCE_WORDS = 6


class Levels:
    """The levels of a column, commonest first, each with its commonest spelling."""

    def __init__(self, column: Distinct) -> None:
        sizes: dict[str, int] = {}
        spellings: dict[str, str] = {}
        counts = column.counts
        for position in np.argsort(-counts, kind="stable").tolist():
            key = level_key(column.cells[position])
            sizes[key] = sizes.get(key, 0) + int(counts[position])
            spellings.setdefault(key, trim(str(column.cells[position])))
        self.keys = sorted(sizes, key=lambda key: (-sizes[key], key))
        self.sizes = [sizes[key] for key in self.keys]
        self.spellings = [spellings[key] for key in self.keys]
        self.n_gaps = len(column.codes) - sum(self.sizes)
        self.n_common = min(MAX_LEVELS, sum(size >= MIN_ROWS for size in self.sizes))

    def label_reason(self, name: Name) -> str | None:
        """Say why these values label single rows or patients, if they do."""
        if is_identifier(name, len(self.keys)):
            return "identifier"
        if len(self.keys) <= FEW_VALUES and self.sizes[:1] != [1]:
            return None
        if np.mean([len(text.split()) for text in self.spellings]) >= _SENTENCE_WORDS:
            return "free text"
        if 2 * sum(self.sizes[: self.n_common]) < sum(self.sizes):
            return "identifier or free text: most of its values are rare"
        return None

    def rarity_reason(self) -> str | None:
        """Say why these levels vary too little to learn from, if they do."""
        if len(self.keys) == 1:
            return "constant"
        if not self.n_common:
            return f"no value has {MIN_ROWS} rows"
        n_others = sum(self.sizes[1:])
        return too_rare(n_others) if n_others < MIN_ROWS else None

    def rule(self) -> CategoryRule:
        """Give each common level a label, and pool the rare ones."""
        n_own = max(1, self.n_common)
        own = sorted(range(n_own), key=lambda level: (level > 0, self.keys[level]))
        if sorted(self.keys[:n_own]) == ["0", "1"]:  # "no" is the reference, however rare
            own.sort(key=self.keys.__getitem__)
        labels = [self.spellings[level] for level in own]
        positions = [own.index(level) for level in range(n_own)]
        rare = self.spellings[n_own:]
        # A pool that is itself rare would be an indicator of a few patients.
        if n_own == 1 or sum(self.sizes[n_own:]) >= MIN_ROWS:
            labels.append(rare[0] if len(rare) == 1 else _POOL_LABEL)
            positions += [n_own] * len(rare)
        else:
            positions += [positions[0]] * len(rare)
        levels = dict(zip(self.keys, positions, strict=True))
        spellings = dict(zip(self.keys, self.spellings, strict=True))
        return CategoryRule(labels, levels, spellings, positions[0], self.n_gaps)


def too_rare(n_rows: int) -> str:
    """Word the reason for dropping a column that all but a few rows agree on."""
    return f"only {n_rows} row(s) differ from the commonest value; {MIN_ROWS} are needed"
