"""Checks of single arguments, each with a message that names the remedy."""

import inspect
import math
import warnings
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np


def listing(names: Iterable[Any], limit: int = 8) -> str:
    """Quote some names for a message, and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def nearest(name: Any, known: Iterable[Any]) -> str:
    """A sentence that offers the known names most like a misspelt one; empty if none is."""
    by_lower_case = {str(option).lower(): option for option in known}
    close = get_close_matches(str(name).strip().lower(), by_lower_case)
    return f" Did you mean {listing(by_lower_case[match] for match in close)}?" if close else ""


def warn_user(message: str) -> None:
    """Warn, pointing at the user's own line of code."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("fibe."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UserWarning, stacklevel=level)


def one_of(value: Any, options: Iterable[str], argument: str) -> str:
    """The option that `value` spells, whatever its letter case."""
    by_lower_case = {option.lower(): option for option in options}
    if isinstance(value, str) and value.strip().lower() in by_lower_case:
        return by_lower_case[value.strip().lower()]
    known = by_lower_case.values()
    raise ValueError(
        f"{argument}={value!r} is not known.{nearest(value, known)} "
        f"Choose from {listing(known, limit=20)}."
    )


def whole_number(value: Any, argument: str, minimum: int = 1) -> int:
    """`value` as an int of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{argument} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def real_number(value: Any, argument: str, low: float = 0.0, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`."""
    is_finite = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not is_finite or not low <= value <= high:
        bounds = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{argument} must be a number {bounds}, not {value!r}.")
    return float(value)


def flag(value: Any, argument: str) -> bool:
    """`value` as a bool. Text is refused, since 'False' would count as true."""
    if value is not None and not (np.isscalar(value) and value in (0, 1)):
        raise ValueError(f"{argument} must be True or False, not {value!r}.")
    return bool(value)


def seed_from(random_state: Any) -> int:
    """One seed from a scikit-learn `random_state`, so that tasks can be seeded beforehand."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return whole_number(random_state, "random_state", minimum=0) % 2**31


def job_count(n_jobs: Any) -> int | None:
    """`n_jobs` as joblib takes it."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a number of cores, or -1 for all, not {n_jobs!r}.")
    return None if n_jobs is None else int(n_jobs)


def known_names(names: Iterable[Hashable], known: Iterable[Hashable], argument: str) -> None:
    """Raise if one of `names` is not a column."""
    columns = dict.fromkeys(known)
    for name in names:
        if name not in columns:
            hint = nearest(name, columns) or f" The columns are {listing(columns)}."
            raise ValueError(f"{argument} names '{name}', which is not a column.{hint}")


def verbosity(verbose: Any) -> int:
    """`verbose` as 0 for silence, 1 for progress, or more for detail."""
    if verbose is None or isinstance(verbose, bool | np.bool_):
        return int(bool(verbose))
    return whole_number(verbose, "verbose", minimum=0)
