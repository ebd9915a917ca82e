"""Riley's minimum sample size for developing a prediction model.

The criteria were derived for regression models with prespecified predictors. For a search
over features, or a more flexible model, they are a lower bound. None covers three or more
classes.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

from scipy import special

DEFAULT_SHARE_EXPLAINED = 0.15  # of the largest possible R2: Riley's advice when none is known
_SHRINKAGE = 0.9
_OPTIMISM = 0.05
_OVERFITTING = "coefficients need shrinking by at most 10%"
_SMALL_OPTIMISM = "the apparent R2 is optimistic by at most 5% of its range"


class SampleSize(NamedTuple):
    """A minimum sample size and what it rests on.

    Attributes
    ----------
    minimum : int
        The largest of the criteria's sizes.
    criteria : dict of str to int
        Each aim, in words, and the size that meets it.
    r2 : float
        The R2 assumed: Cox-Snell for a binary outcome, adjusted for a continuous one.
    """

    minimum: int
    criteria: dict[str, int]
    r2: float


def largest_r2(prevalence: float) -> float:
    """Return the Cox-Snell R2 of a perfect model for a binary outcome."""
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2


def binary_sample_size(n_parameters: int, prevalence: float, r2: float | None = None) -> SampleSize:
    """Return the minimum number of patients for a binary outcome.

    Parameters
    ----------
    n_parameters : int
        Candidate parameters, selected or not. A feature with k categories has k - 1.
    prevalence : float
        The share of patients with the event.
    r2 : float, optional
        The anticipated Cox-Snell R2; by default 15% of `largest_r2(prevalence)`.
    """
    _require_between("n_parameters", n_parameters, math.inf)
    _require_between("prevalence", prevalence, 1)
    ceiling = largest_r2(prevalence)
    assumed = DEFAULT_SHARE_EXPLAINED * ceiling if r2 is None else r2
    _require_between("r2", assumed, ceiling)

    def size_for(shrinkage: float) -> int:
        return _round_up(n_parameters / ((shrinkage - 1) * math.log1p(-assumed / shrinkage)))

    criteria = {
        _OVERFITTING: size_for(_SHRINKAGE),
        _SMALL_OPTIMISM: size_for(assumed / (assumed + _OPTIMISM * ceiling)),
        "the overall risk is known to within 0.05": _round_up(
            (1.96 / 0.05) ** 2 * prevalence * (1 - prevalence)
        ),
    }
    return SampleSize(max(criteria.values()), criteria, assumed)


def continuous_sample_size(
    n_parameters: int, mean: float, sd: float, r2: float = DEFAULT_SHARE_EXPLAINED
) -> SampleSize:
    """Return the minimum number of patients for a continuous outcome.

    Parameters
    ----------
    n_parameters : int
        Candidate parameters, selected or not. A feature with k categories has k - 1.
    mean, sd : float
        The outcome's mean and standard deviation. The last criterion asks for the mean to
        within 10% of itself, so it is huge for a mean near zero, as with z-scores or
        changes, and is left out for a mean of zero.
    r2 : float
        The anticipated adjusted R2.
    """
    _require_between("n_parameters", n_parameters, math.inf)
    _require_between("sd", sd, math.inf)
    _require_between("r2", r2, 1)
    criteria = {
        _OVERFITTING: _size_for_shrinkage(n_parameters, r2),
        _SMALL_OPTIMISM: _round_up(1 + n_parameters * (1 - r2) / _OPTIMISM),
        "the residual standard deviation is known to within 10%": 234 + n_parameters,
    }
    if abs(mean) > 1e-6 * sd:  # a centred outcome's mean is zero only up to rounding
        criteria["the mean outcome is known to within 10%"] = _size_for_mean(
            n_parameters, sd * math.sqrt(1 - r2) / (0.1 * abs(mean)), max(criteria.values())
        )
    return SampleSize(max(criteria.values()), criteria, r2)


def _size_for_shrinkage(n_parameters: int, r2: float) -> int:
    """Return the least size from which on the expected shrinkage is small enough.

    The search comes down from above, since a nearly saturated model meets the inequality too.
    """
    required = (n_parameters - 2) / (1 - _SHRINKAGE)  # of the likelihood-ratio statistic
    smallest = n_parameters + 2
    size = max(smallest, _round_up(required / -math.log1p(-r2)))
    while size > smallest:
        fewer = size - 1
        unexplained = (1 - r2) * (fewer - n_parameters - 1) / (fewer - 1)
        needed = _round_up(required / -math.log(unexplained))
        if needed > fewer:
            break
        size = max(smallest, needed)
    return size


def _size_for_mean(n_parameters: int, sd_to_margin: float, start: int) -> int:
    def least_size(size: int) -> float:
        return (special.stdtrit(size - n_parameters - 1, 0.975) * sd_to_margin) ** 2

    sizes = range(start, math.ceil(least_size(start)) + 1)
    return start + bisect_left(sizes, True, key=lambda size: size >= least_size(size))


def _round_up(size: float) -> int:
    return math.ceil(round(size, 9))


def _require_between(name: str, value: float, upper: float) -> None:
    if not 0 < value < upper:
        bound = "" if math.isinf(upper) else f" and below {upper:.3g}"
        raise ValueError(f"A minimum sample size needs {name} above 0{bound}, but it is {value}.")
