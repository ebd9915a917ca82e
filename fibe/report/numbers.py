"""Numbers as a paper prints them."""

import math

_MOST_DECIMALS = 10


def decimals_for(size: float) -> int:
    """Return the decimals that give a number of this size three significant digits."""
    if not math.isfinite(size) or abs(size) < 1e-12:
        return 2
    return min(max(2 - math.floor(math.log10(abs(size))), 0), _MOST_DECIMALS)


def number_text(value: float, decimals: int | None = None) -> str:
    """Return a number with a true minus sign, by default to three significant digits."""
    if not math.isfinite(value):
        return "undefined"
    places = decimals_for(value) if decimals is None else decimals
    return f"{value:z,.{places}f}".replace("-", "\N{MINUS SIGN}")


def estimate_text(
    value: float, low: float, high: float, decimals: int | None = None, label: str = ""
) -> str:
    """Return "0.812 (0.751 to 0.870)", with `label` opening the bracket, or the value alone."""
    if not math.isfinite(value) or (math.isnan(low) and math.isnan(high)):
        return number_text(value, decimals)
    if decimals is None:
        decimals = decimals_for(max(abs(value), (high - low) / 2))
    middle, *ends = (number_text(number, decimals) for number in (value, low, high))
    return f"{middle} ({label}{ends[0]} to {ends[1]})"


def p_text(p: float) -> str:
    """Return "p = 0.032", or "p < 0.001"."""
    if math.isnan(p):
        return "p undefined"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def counted(n: int, noun: str) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{n:,} {noun if n == 1 else noun + 's'}"
