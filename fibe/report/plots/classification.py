"""How well the classes are told apart: ROC curves and the confusion matrix."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.metrics import roc_curve

from fibe.arrays import Flags, Floats
from fibe.plot_style import GREY, SMALL_TEXT, line_style, new_axes, short_labels
from fibe.report.plots.parts import (
    curves_by_class,
    label_rows,
    legend_beside,
    legend_width,
    text_width,
)

_MAX_ROC_POINTS = 600
_MAX_CLASSES_WITH_SHARES = 10


def plot_roc(
    event: ArrayLike,
    score: ArrayLike,
    names: Sequence[object] | None = None,
    notes: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one ROC curve, or one for each class against the rest.

    Parameters
    ----------
    event : array-like of bool, of shape (n_rows,) or (n_rows, n_classes)
        True where the row has the event, or belongs to the column's class.
    score : array-like of the same shape
        Held-out probabilities or scores; higher stands for the event.
    names : sequence, optional
        A name for each curve.
    notes : sequence of str, optional
        A second legend line for each curve, such as "AUC 0.81 (0.75 to 0.87)". No AUC is
        computed here, since the area under a pooled curve differs from the mean over folds.
    ax : matplotlib.axes.Axes, optional
    """
    events, scores, labels = curves_by_class(event, score, names)
    remarks = short_labels(notes or [""] * len(labels))
    ax = new_axes(ax, (4.4 + legend_width([*labels, "Chance"] + remarks[:1]), 4.2))
    for index, (y, values) in enumerate(zip(events, scores, strict=True)):
        drawable = y.any() and not y.all()
        remark = remarks[index] if drawable else "(only one outcome)"
        points = _roc_points(y, values) if drawable else np.empty((2, 0))
        ax.plot(*points, label=f"{labels[index]}\n{remark}".strip(), **line_style(index))
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, label="Chance", zorder=1)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    ax.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
    legend_beside(ax)
    return ax


def _roc_points(y: Flags, score: Floats) -> Floats:
    """Return the curve, thinned to points evenly spaced along it if it has many."""
    points = np.array(roc_curve(y, score)[:2])
    if points.shape[1] <= _MAX_ROC_POINTS:
        return points
    travelled, marks = points.sum(axis=0), np.linspace(0, 2, _MAX_ROC_POINTS)
    return np.array([np.interp(marks, travelled, coordinate) for coordinate in points])


def plot_confusion(counts: ArrayLike, classes: Sequence[object], ax: Axes | None = None) -> Axes:
    """Draw a confusion matrix, shaded by each cell's share of its observed class.

    Parameters
    ----------
    counts : array-like of int, of shape (n_classes, n_classes)
        Observed classes in rows and predicted ones in columns, as scikit-learn gives them.
    classes : sequence of length n_classes
    ax : matplotlib.axes.Axes, optional
    """
    table, labels = np.asarray(counts, dtype=int), short_labels(classes, 28)
    totals = table.sum(axis=1, keepdims=True)
    shares = table / np.maximum(totals, 1)
    with_shares = len(table) <= _MAX_CLASSES_WITH_SHARES
    side, names_width = max(2.6, len(table) * (0.6 if with_shares else 0.42)), text_width(labels)
    slanted = names_width > 0.9 * side / len(table)
    ax = new_axes(ax, (side + names_width + 0.6, side + 0.6 + slanted * 0.65 * names_width))

    edges = np.arange(len(table) + 1) - 0.5
    ax.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", lw=1)
    for (row, column), count in np.ndenumerate(table):
        share = shares[row, column]
        if with_shares or count:
            text = f"{count:,}\n{share:.0%}" if with_shares and totals[row, 0] else f"{count:,}"
            colour = "white" if share > 0.65 else "black"
            ax.text(column, row, text, ha="center", va="center", color=colour, size=SMALL_TEXT)
    label_rows(ax, labels)
    ax.set_xticks(range(len(labels)), labels)
    if slanted:
        for label in ax.get_xticklabels():
            label.set(rotation=40, ha="right", rotation_mode="anchor")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.set_xlabel("Predicted class (% of the row)" if with_shares else "Predicted class")
    ax.set_ylabel("Observed class")
    return ax
