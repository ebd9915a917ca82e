"""How the loss moved as the search added and removed features."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from fibe.arrays import Floats
from fibe.plot_style import (
    BLUE,
    GREY,
    LIGHT_GREY,
    line_style,
    new_axes,
    short_labels,
    wrapped,
)
from fibe.report.plots.parts import (
    label_rows,
    legend_beside,
    legend_width,
    say_instead,
    text_width,
)

_MAX_NAMED_STEPS = 80
_MAX_NAMED_SEARCHES = 10
_MARKERS = {"start": "o", "add": "^", "remove": "v"}
_END: dict[str, Any] = {"marker": "o", "markersize": 13, "fillstyle": "none"}


def plot_search_path(
    path: pd.DataFrame, loss_name: str = "Inner cross-validated loss", ax: Axes | None = None
) -> Axes:
    """Draw the loss after each step of the searches.

    Several searches are drawn as loss against number of features. A single one of up to 80
    steps is drawn step by step with the features' names, so pass one fold's rows to see those.
    The search minimised these losses, so they are optimistic and no measure of performance.

    Parameters
    ----------
    path : DataFrame
        A row for each step, in the order taken. `stage` and `fold` name its search and are
        shown as they are; `action` is "start", "add" or "remove"; `feature` is what moved;
        `loss` and `n_features` describe the set after the step; `kept` says whether the step
        survived the return to the best set. Steps without a finite loss are left out.
    loss_name : str
        The label of the loss axis.
    ax : matplotlib.axes.Axes, optional
    """
    steps = path[np.isfinite(path["loss"].to_numpy(dtype=float))]
    if steps.empty:
        return say_instead(new_axes(ax, (5.5, 1)), "The search took no step.")
    several_stages = steps["stage"].nunique() > 1
    searches = {
        f"Stage {stage}, fold {fold}" if several_stages else f"Fold {fold}": search
        for (stage, fold), search in steps.groupby(["stage", "fold"], sort=False)
    }
    if len(searches) == 1 and len(steps) <= _MAX_NAMED_STEPS:
        ax = _plot_named_steps(steps, ax)
        ax.set_xlabel(wrapped(loss_name, 40))
    else:
        ax = _plot_by_size(searches, ax)
        ax.set_ylabel(wrapped(loss_name, 40))
    return ax


def _plot_named_steps(steps: pd.DataFrame, ax: Axes | None) -> Axes:
    labels = [
        "Start" if action == "start" else f"{action.capitalize()} {name}"
        for action, name in zip(steps["action"], short_labels(steps["feature"]), strict=True)
    ]
    ax = new_axes(ax, (5.5 + text_width(labels), max(1 + 0.2 * len(labels), 2.2)))
    points = np.column_stack([steps["loss"].to_numpy(dtype=float), np.arange(len(steps))])
    _draw_search(ax, steps, points, {"color": BLUE})
    label_rows(ax, labels)
    ax.set_ylim(len(labels), -1)
    ax.grid(axis="y", color=LIGHT_GREY, linewidth=0.5)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    legend_beside(ax, _key(steps))
    return ax


def _plot_by_size(searches: dict[str, pd.DataFrame], ax: Axes | None) -> Axes:
    named = len(searches) <= _MAX_NAMED_SEARCHES
    labels = short_labels(searches) if named else [f"One of {len(searches)} searches"]
    ax = new_axes(ax, (5.2 + legend_width([*labels, "Tried, then undone"]), 4.2))
    styles = [
        line_style(index) if named else {"color": BLUE, "alpha": 0.4}
        for index in range(len(searches))
    ]
    for steps, style in zip(searches.values(), styles, strict=True):
        _draw_search(ax, steps, steps[["n_features", "loss"]].to_numpy(dtype=float), style)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.set_xlabel("Number of features")
    lines = [Line2D([], [], label=label, **styles[index]) for index, label in enumerate(labels)]
    legend_beside(ax, lines + _key(pd.concat(searches.values())))
    return ax


def _draw_search(ax: Axes, steps: pd.DataFrame, points: Floats, style: dict[str, Any]) -> None:
    kept, actions = steps["kept"].to_numpy(dtype=bool), steps["action"].to_numpy()
    ax.plot(*points[kept].T, linewidth=1.4, **style)
    branches = np.array([(points[a], points[b], (np.nan, np.nan)) for a, b in _undone(steps)])
    ax.plot(*branches.reshape(-1, 2).T, color=style["color"], linewidth=0.6, alpha=0.5)
    for action, marker in _MARKERS.items():
        for rows, face in ((kept, style["color"]), (~kept, "white")):
            if len(marked := points[rows & (actions == action)]):
                look: dict[str, Any] = {"marker": marker, "markerfacecolor": face, "linestyle": ""}
                ax.plot(*marked.T, markersize=5, markeredgewidth=0.8, **style | look)
    ax.plot(*points[kept][-1:].T, **style | _END)


def _undone(steps: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """Yield the row that each undone step set out from, and the step's own row.

    That is the row before, unless the sizes show that the search had gone back to its best set.
    """
    growth = steps["n_features"].diff().to_numpy()
    follows_on = growth == np.where(steps["action"] == "add", 1, -1)
    last_kept = None
    for row, kept in enumerate(steps["kept"]):
        origin = row - 1 if follows_on[row] else last_kept
        if kept:
            last_kept = row
        elif origin is not None:
            yield origin, row


def _key(steps: pd.DataFrame) -> list[Line2D]:
    """Explain the markers that occur."""
    actions = set(steps["action"])
    looks: dict[str, dict[str, Any]] = {
        word: {"marker": _MARKERS[action]}
        for action, word in (("start", "Start"), ("add", "Added"), ("remove", "Removed"))
        if action in actions
    }
    if not steps["kept"].all():
        looks["Tried, then undone"] = {"marker": "^", "markerfacecolor": "white"}
    looks["Chosen set"] = _END | {"markersize": 10}
    return [
        Line2D([], [], label=word, color=GREY, linestyle="", **look) for word, look in looks.items()
    ]
