"""Predicted against observed, for a continuous outcome."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from fibe.arrays import Floats, Ints
from fibe.plot_style import BLACK, BLUE, new_axes, wrapped
from fibe.report.plots.parts import legend_beside, say_instead

MIN_PATIENTS_PER_BIN = 10
_MAX_BINS = 20
_MAX_DOTS = 3000


def plot_predicted_observed(
    observed: ArrayLike,
    predicted: ArrayLike,
    outcome: object = "outcome",
    binned: bool = False,
    groups: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the observed outcome against its held-out prediction, with the line of equality.

    Each row is a dot; above 3,000 rows, their density is shaded instead.

    Parameters
    ----------
    observed, predicted : array-like of shape (n_rows,)
    outcome : str
        The outcome's name, for the axis labels.
    binned : bool
        Draw no single row, so that the plot can be shared. Rows are put in up to 20 bins of
        similar prediction, each of at least 10 patients. Only the bins' means and standard
        deviations reach the figure, its axis limits included.
    groups : array-like of shape (n_rows,), optional
        The patient of each row, so that bins count patients and not visits.
    ax : matplotlib.axes.Axes, optional
    """
    y, x = np.asarray(observed, dtype=float), np.asarray(predicted, dtype=float)
    ax = new_axes(ax, (6.4, 4.3))
    if binned:
        patients = np.arange(len(y)) if groups is None else pd.factorize(np.asarray(groups))[0]
        if len(np.unique(patients)) < MIN_PATIENTS_PER_BIN:
            return say_instead(ax, "Too few patients to draw without showing single ones.")
        _draw_bins(ax, x, y, _bins(x, patients))
    elif len(y) <= _MAX_DOTS:
        size, alpha = (5, 0.6) if len(y) <= 300 else (3, 0.35)
        ax.plot(x, y, "o", color=BLUE, markersize=size, alpha=alpha, mew=0, label="One row")
    else:
        _draw_density(ax, x, y)

    ends = [*ax.get_xlim(), *ax.get_ylim()]
    limits = min(ends), max(ends)
    ax.plot(limits, limits, color=BLACK, linewidth=0.7, label="Ideal")
    ax.set(xlim=limits, ylim=limits)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    ax.set_xlabel(wrapped(f"Predicted {outcome}", 42, 3))
    ax.set_ylabel(wrapped(f"Observed {outcome}", 42, 3))
    legend_beside(ax)
    return ax


def _bins(predicted: Floats, patients: Ints) -> list[Ints]:
    """Cut the rows at quantiles of the prediction, merging bins that have too few patients."""
    n_cuts = min(_MAX_BINS, len(predicted) // MIN_PATIENTS_PER_BIN)
    order = np.argsort(predicted)
    ordered = predicted[order]
    cuts = np.searchsorted(ordered, ordered[np.arange(1, n_cuts) * len(order) // n_cuts])
    starts = [0]
    for cut in cuts:
        sides = order[starts[-1] : cut], order[cut:]
        if all(len(pd.unique(patients[rows])) >= MIN_PATIENTS_PER_BIN for rows in sides):
            starts.append(cut)
    return np.split(order, starts[1:])


def _draw_bins(ax: Axes, x: Floats, y: Floats, bins: list[Ints]) -> None:
    ax.errorbar(
        [x[rows].mean() for rows in bins],
        [y[rows].mean() for rows in bins],
        [y[rows].std(ddof=1) for rows in bins],
        fmt="o",
        color=BLUE,
        markersize=5,
        elinewidth=0.9,
        label="Mean \N{PLUS-MINUS SIGN} SD of rows\nwith similar\npredictions",
    )


def _draw_density(ax: Axes, x: Floats, y: Floats) -> None:
    shades = ListedColormap(colormaps["Blues"](np.linspace(0.2, 1, 64)))
    ax.hexbin(x, y, gridsize=45, bins="log", mincnt=1, cmap=shades, linewidths=0.2)
    ax.fill([], [], color=BLUE, label="Rows: darker is\nmore (log scale)")
