"""Whether predicted risks can be trusted and are worth acting on."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

from fibe.arrays import Floats
from fibe.plot_style import BLACK, BLUE, GREY, VERMILION, line_style, new_axes
from fibe.report.plots.parts import curves_by_class, legend_beside, legend_width, text_width
from fibe.stats.bootstrap import Bootstrap
from fibe.stats.calibration import calibration_curve
from fibe.stats.net_benefit import DecisionCurve, decision_curve

_BAND = "95% interval"
_STRIP = 0.08  # the height of one histogram, as a share of the calibration square
_RISK_STEP = 0.005


def plot_calibration(
    event: ArrayLike,
    risk: ArrayLike,
    names: Sequence[object] | None = None,
    bootstrap: Bootstrap | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the smoothed share of events against predicted risk, over histograms of the risks.

    One curve has a histogram for rows with the event and one for the rest; several curves
    have one each. Each histogram has its own scale. Low risks get shortened axes. The curve
    is drawn at round risks, so it holds no row's own.

    Parameters
    ----------
    event : array-like of bool, of shape (n_rows,) or (n_rows, n_classes)
        True where the row has the event, or belongs to the column's class.
    risk : array-like of the same shape
        Held-out probabilities.
    names : sequence, optional
        A name for each curve.
    bootstrap : Bootstrap, optional
        Resamples of the same rows, for a pointwise band around a single curve.
    ax : matplotlib.axes.Axes, optional
    """
    events, risks, labels = curves_by_class(event, risk, names)
    single = len(labels) == 1
    strips = [(labels[k], risks[k], line_style(k)["color"]) for k in range(len(labels))]
    if single:
        strips = [("Event", risks[0, events[0]], BLUE), ("No event", risks[0, ~events[0]], GREY)]
    margins = text_width([strip[0] for strip in strips]) + legend_width([*labels, _BAND])
    ax = new_axes(ax, (4 + margins, 0.6 + 3.5 * (1 + _STRIP * len(strips))))

    highest = risks.max()
    for index, (y, p) in enumerate(zip(events, risks, strict=True)):
        knots, smoothed, band = calibration_curve(y, p, bootstrap if single else None)
        grid = _round_risks(knots[0], knots[-1])
        observed = np.interp(grid, knots, smoothed)
        marker = "o" if len(grid) < 4 else ""
        ax.plot(grid, observed, label=labels[index], marker=marker, **line_style(index))
        if band is not None:
            _shade(ax, grid, *(np.interp(grid, knots, end) for end in band))
        highest = max(highest, np.nanmax([smoothed] if band is None else [smoothed, *band]))

    limit = min(math.floor(highest * 10 + 1) / 10, 1)
    ax.plot([0, limit], [0, limit], color=GREY, linewidth=0.7, label="Ideal", zorder=1)
    _draw_strips(ax, strips, limit)
    ax.set_xlabel("Predicted probability")
    ax.set_ylabel("Observed proportion")
    # Left to itself, the label would stand off by the length of the histograms' names.
    beside_numbers = ax.transAxes + ScaledTranslation(-0.45, 0, ax.figure.dpi_scale_trans)
    ax.yaxis.set_label_coords(0, 1 - 0.5 / (1 + _STRIP * len(strips)), beside_numbers)
    legend_beside(ax)
    return ax


def _round_risks(lowest: float, highest: float) -> Floats:
    return np.arange(round(lowest / _RISK_STEP), round(highest / _RISK_STEP) + 1.0) * _RISK_STEP


def _shade(ax: Axes, x: Floats, low: Floats, high: Floats) -> None:
    ax.fill_between(x, low, high, color=BLUE, alpha=0.18, linewidth=0, label=_BAND)


def _draw_strips(ax: Axes, strips: list[tuple[str, Floats, str]], limit: float) -> None:
    """Stack a labelled histogram for each set of risks under the square from 0 to `limit`."""
    height = _STRIP * limit
    floors = -height * (np.arange(len(strips)) + 1.3)
    for floor, (_, values, colour) in zip(floors, strips, strict=True):
        counts, edges = np.histogram(values, bins=40, range=(0, limit))
        tops = floor + 0.85 * height * counts / max(counts.max(), 1)
        ax.stairs(tops, edges, baseline=floor, fill=True, color=colour, linewidth=0)
    ax.hlines(floors, 0, limit, color=GREY, linewidth=0.4)
    ticks = np.array(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, limit))
    ticks = ticks[ticks <= limit + 1e-9]
    numbers = [f"{tick:.{1 if limit > 0.35 else 2}f}" for tick in ticks]
    ax.set_xticks(ticks, numbers)
    ax.set_yticks(ticks, numbers)
    # As minor ticks the strips' names go without tick marks.
    ax.set_yticks(floors + 0.4 * height, [strip[0] for strip in strips], minor=True)
    ax.tick_params(axis="y", which="minor", length=0, labelsize=8)
    ax.spines["left"].set_bounds(0, limit)
    ax.set(xlim=(-0.01 * limit, 1.01 * limit), ylim=(floors[-1] - 0.2 * height, 1.01 * limit))


def plot_decision_curve(
    event: ArrayLike, risk: ArrayLike, bootstrap: Bootstrap | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the net benefit of the model, of treating everyone and of treating no one.

    Thresholds run from 0.01 to 0.99. The view ends a little above the highest risk, from
    where on the model treats no one, and a little below a net benefit of zero.

    Parameters
    ----------
    event : array-like of bool, of shape (n_rows,)
        True where the event occurred.
    risk : array-like of shape (n_rows,)
        Held-out probabilities of the event.
    bootstrap : Bootstrap, optional
        Resamples of the same rows, for a pointwise band.
    ax : matplotlib.axes.Axes, optional
    """
    curve = decision_curve(event, risk, bootstrap)
    ax = new_axes(ax, (6.4, 4))
    ax.plot(curve.thresholds, curve.model, color=BLUE, linewidth=1.8, label="Model", zorder=3)
    if curve.band is not None:
        _shade(ax, curve.thresholds, *curve.band)
    ax.plot(curve.thresholds, curve.treat_all, "--", color=VERMILION, label="Treat all")
    ax.axhline(0, color=BLACK, linestyle=":", linewidth=1.2, label="Treat none")
    prevalence = np.asarray(event, dtype=float).mean()
    highest = max(np.asarray(risk, dtype=float).max(), prevalence)
    top = 1.08 * max(_highest_benefit(curve), prevalence, 0.01)
    ax.set(xlim=(0, min(math.ceil(highest * 10 + 0.5) / 10, 1)), ylim=(-0.2 * top, top))
    ax.set(xlabel="Threshold probability", ylabel="Net benefit")
    legend_beside(ax)
    return ax


def _highest_benefit(curve: DecisionCurve) -> float:
    return float(np.nanmax(curve.model if curve.band is None else [curve.model, curve.band[1]]))
