"""Pieces that several plots share: legends, labelled rows, and columns of text."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from fibe.arrays import Flags, Floats
from fibe.plot_style import GREY, SMALL_TEXT, short_labels

_INCHES_PER_CHARACTER = 0.075
_LEGEND_ROWS = 18


def text_width(labels: Sequence[str]) -> float:
    """Estimate the inches that the longest of some small labels takes."""
    return _INCHES_PER_CHARACTER * max(map(len, labels), default=0)


def legend_width(labels: Sequence[str]) -> float:
    """Estimate the inches that `legend_beside` takes for these labels."""
    return math.ceil(len(labels) / _LEGEND_ROWS) * (0.7 + text_width(labels))


def legend_beside(ax: Axes, handles: Sequence[Artist] | None = None) -> None:
    """Put the legend to the right of the axes, where it hides no data."""
    entries = ax.get_legend_handles_labels()[0] if handles is None else handles
    ax.legend(
        handles=entries,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize=SMALL_TEXT,
        handlelength=2.6,
        ncols=max(math.ceil(len(entries) / _LEGEND_ROWS), 1),
    )


def label_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Name the rows at y = 0, 1, ..., from the top down."""
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def column_beside(ax: Axes, heading: str, cells: Sequence[str], offset: float = 8) -> None:
    """Write a cell beside each row, `offset` points to the right of the axes."""
    places = [(heading, -0.5, "bottom"), *((cell, y, "center") for y, cell in enumerate(cells))]
    for text, y, alignment in places:
        ax.annotate(
            text,
            (1, y),
            (offset, 0),
            xycoords=ax.get_yaxis_transform(),
            textcoords="offset points",
            va=alignment,
            fontsize=SMALL_TEXT,
            annotation_clip=False,
        )


def say_instead(ax: Axes, message: str) -> Axes:
    """Show why there is nothing to draw."""
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", va="center", color=GREY)
    ax.set_axis_off()
    return ax


def curves_by_class(
    event: ArrayLike, score: ArrayLike, names: Sequence[object] | None
) -> tuple[Flags, Floats, list[str]]:
    """Return events and scores as one row per curve, and the curves' labels."""
    events = np.atleast_2d(np.asarray(event, dtype=bool).T)
    scores = np.atleast_2d(np.asarray(score, dtype=float).T)
    if names is None:
        names = ["Model"] if len(events) == 1 else [f"Class {k + 1}" for k in range(len(events))]
    return events, scores, short_labels(names, 28)
