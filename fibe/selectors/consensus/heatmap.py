"""The picture of where the methods agree."""

import pandas as pd
from matplotlib.axes import Axes

from fibe.plot_style import SMALL_TEXT, literal, new_axes, short_labels
from fibe.selectors.consensus.aggregation import rescaled


def plot_heatmap(scores: pd.DataFrame, title: str, ax: Axes | None) -> Axes:
    """Draw raw scores, a feature to a row, with each method rescaled to run from 0 to 1."""
    ax = new_axes(ax, (10, max(6, 0.4 * len(scores))))
    shades = rescaled(scores.to_numpy())
    image = ax.imshow(shades, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    for row, line in enumerate(shades):
        for column, shade in enumerate(line):
            colour = "white" if shade > 0.6 else "black"
            ax.text(
                column, row, f"{shade:.2f}", ha="center", va="center", color=colour, size=SMALL_TEXT
            )
    ax.set_xticks(range(scores.shape[1]), scores.columns)
    ax.set_yticks(range(len(scores)), short_labels(scores.index))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.set_title(literal(title))
    ax.figure.colorbar(image, ax=ax, label="Importance, rescaled over the features shown")
    return ax
