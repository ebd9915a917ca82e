"""A measure with the method behind its interval, and tables of them."""

from typing import NamedTuple

import pandas as pd

from fibe.stats.intervals import Estimate

FIGURES, NOTES = ["estimate", "low", "high"], ["method", "reason"]


class Measure(NamedTuple):
    """An `Estimate`, and the `method` of its 95% interval."""

    estimate: float
    low: float
    high: float
    reason: str | None
    method: str

    @classmethod
    def of(cls, estimate: Estimate, method: str) -> "Measure":
        return cls(*estimate, method)


Measures = dict[str, Measure]


def class_measure(name: str, label: object) -> str:
    """The name of a measure of one class against the rest."""
    return f"{name} ({label})"


def measure_table(measures: Measures, columns: list[str]) -> pd.DataFrame:
    """Some fields of the measures, indexed by name."""
    index = pd.Index(list(measures), name="measure")
    return pd.DataFrame(list(measures.values()), index, Measure._fields)[columns]
