"""Which fold chose which feature."""

from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from fibe.plot_style import BLUE, SMALL_TEXT, new_axes, short_labels
from fibe.report.plots.parts import column_beside, label_rows, say_instead, text_width

_EMPTY, _PALE_BLUE = "#F2F2F2", "#9CC8E3"


def plot_selection(
    chosen: ArrayLike,
    names: Sequence[object],
    final: Collection[object] | None = None,
    max_features: int = 60,
    ax: Axes | None = None,
    column: str = "Fold",
) -> Axes:
    """Draw a grid of features by folds, filled where the fold chose the feature.

    The final features come first, and then the most often chosen. Other features that no
    fold chose are left out.

    Parameters
    ----------
    chosen : array-like of bool, of shape (n_folds, n_features)
    names : sequence of length n_features
    final : collection of names, optional
        The final model's features, drawn dark with bold names.
    max_features : int
        Rows to draw at most. A note counts the rest.
    ax : matplotlib.axes.Axes, optional
    column : str
        What a column of the grid stands for.
    """
    marks, all_names = np.asarray(chosen, dtype=bool), list(names)
    n_folds, votes = len(marks), marks.sum(axis=0)
    is_final = np.array([final is not None and name in set(final) for name in all_names], bool)
    ranked = [k for k in np.lexsort((-votes, ~is_final)) if votes[k] or is_final[k]]
    if not ranked:
        return say_instead(new_axes(ax, (5.5, 1)), f"No {column.lower()} chose any feature.")

    shown = ranked[:max_features]
    labels = short_labels([all_names[k] for k in shown])
    grid_width = float(np.clip(0.3 * n_folds, 3, 6))
    ax = new_axes(ax, (1.1 * text_width(labels) + grid_width + 1, 1.2 + 0.2 * len(shown)))
    shades = marks[:, shown] * np.where(is_final[shown] | (final is None), 2, 1)
    ax.pcolormesh(
        np.arange(n_folds + 1) + 0.5,
        np.arange(len(shown) + 1) - 0.5,
        shades.T,
        cmap=ListedColormap([_EMPTY, _PALE_BLUE, BLUE]),
        vmin=0,
        vmax=2,
        edgecolors="white",
        linewidth=min(1.5, 30 / n_folds),
    )
    label_rows(ax, labels)
    for label, bold in zip(ax.get_yticklabels(), is_final[shown], strict=True):
        label.set_fontweight("bold" if bold else "normal")
    column_beside(ax, "Chosen", [f"{votes[k]} of {n_folds}" for k in shown])
    ax.spines[:].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ax.tick_params(axis="x", length=0)
    ax.set_xlabel(column)
    _add_key(ax, column, bool(is_final.any()), len(ranked) - len(shown))
    return ax


def _add_key(ax: Axes, column: str, has_final: bool, n_hidden: int) -> None:
    lines = [f"Blue: chosen by that {column.lower()}."]
    if has_final:
        lines.append("Dark, with a bold name: in the final model.")
    if n_hidden:
        lines.append(f"Not shown: {n_hidden:,} more.")
    ax.annotate(
        "\n".join(lines),
        (0, 0),
        (0, -6),
        xycoords="axes fraction",
        textcoords="offset points",
        va="top",
        fontsize=SMALL_TEXT,
    )
