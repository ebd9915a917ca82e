"""Feature selection for clinical cohorts, with an honestly validated score."""

import gc
from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Each public name loads its module on first use, so `import fibe` stays quick.
_HOMES = {
    "fibe": "api",
    "compare": "comparison",
    "FIBEResult": "study.result",
    "load": "study.result",
    "read_table": "cohort.reading",
    "CohortCleaner": "cohort.cleaner",
    "FIBESelector": "selectors.fibe_selector",
    "ConsensusSelector": "selectors.consensus",
    "FeSCSelector": "selectors.fesc",
    "CorrelationSelector": "selectors.filters",
    "GiniSelector": "selectors.filters",
    "InfoGainSelector": "selectors.filters",
    "ImportanceSelector": "selectors.embedded",
    "LRSelector": "selectors.embedded",
    "MergeSelector": "selectors.merge",
    "TournamentSelector": "tournament",
    "GeneticSelector": "tournament",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("datasets", "spark", "tournament"):
        return import_module(f"fibe.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'fibe' has no attribute '{name}'")
    # Importing the scientific stack makes many objects and no garbage: collecting only slows it.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return getattr(import_module(f"fibe.{_HOMES[name]}"), name)
    finally:
        if was_collecting:
            gc.enable()


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
