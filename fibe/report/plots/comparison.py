"""Several procedures side by side."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fibe.plot_style import BLUE, GREY, LIGHT_GREY, SMALL_TEXT, new_axes, short_labels, wrapped
from fibe.report.numbers import decimals_for, estimate_text
from fibe.report.plots.parts import column_beside, label_rows, text_width

_POINTS_PER_INCH = 72


def plot_comparison(
    table: pd.DataFrame, metric: str = "Score", chance: float | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each procedure's score and interval, with the figures and its size alongside.

    Overlapping intervals do not show that two procedures are alike: see their paired difference.

    Parameters
    ----------
    table : DataFrame
        A row for each procedure, drawn in this order and named by the index. Its columns are
        `score`, `low` and `high` (NaN where undefined) and `n_features`, the mean size.
    metric : str
        The label of the score axis, such as "AUC (higher is better)".
    chance : float, optional
        The score without any feature, drawn as a dashed line.
    ax : matplotlib.axes.Axes, optional
    """
    numbers = table[["score", "low", "high"]].to_numpy(dtype=float)
    labels, decimals = (
        short_labels(table.index),
        decimals_for(np.nanmax(np.abs(numbers[:, 0]), initial=0)),
    )
    figures = [estimate_text(score, low, high, decimals) for score, low, high in numbers]
    heading = "Score (95% interval)"
    figures_width = text_width([heading, *figures]) + 0.1
    ax = new_axes(ax, (text_width(labels) + figures_width + 4.3, 1.1 + 0.34 * len(table)))

    rows, (scores, lows, highs) = np.arange(len(table)), numbers.T
    ax.hlines(rows, lows, highs, color=BLUE, linewidth=1.8)
    ax.plot(scores, rows, "o", color=BLUE, markersize=7)
    if chance is not None:
        ax.axvline(chance, color=GREY, linestyle="--", linewidth=1)
        on_top = ax.get_xaxis_transform()
        ax.text(chance, 1, "Chance", transform=on_top, ha="center", va="bottom", size=SMALL_TEXT)
    label_rows(ax, labels)
    ax.grid(axis="y", color=LIGHT_GREY, linewidth=0.5)
    ax.set_axisbelow(True)
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.set_xlabel(wrapped(metric, 40))
    column_beside(ax, heading, figures)
    sizes = [f"{size:,.1f}".removesuffix(".0") for size in table["n_features"]]
    column_beside(ax, "Features", sizes, offset=8 + _POINTS_PER_INCH * figures_width)
    return ax
