"""The plot and the text that describe a genetic search."""

import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from fibe.plot_style import GREY, MARKERS, SMALL_TEXT, line_style, new_axes, wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TRAINING_ROWS, ALL_ROWS = "training rows", "all rows"

_CURVES = (
    (ALL_ROWS, "score", "Internal, all rows"),
    (TRAINING_ROWS, "score", "Internal, training rows"),
    (TRAINING_ROWS, "external_score", "External"),
)


def plot_generations(
    history: pd.DataFrame, chosen: int, facts: Mapping[str, Any], ax: "Axes | None"
) -> "Axes":
    """Draw each run's scores, and mark the chosen generation."""
    from matplotlib.ticker import MaxNLocator

    ax = new_axes(ax, (7, 4))
    for index, (run, column, label) in enumerate(_CURVES):
        rows = history[history["run"] == run]
        if len(rows):
            style = {**line_style(index), "marker": MARKERS[index], "markersize": 4}
            ax.plot(rows["generation"], rows[column], label=label, **style)
    ax.axvline(chosen, color=GREY, linewidth=1, zorder=0, label="Chosen generation")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="Generation", ylabel=wrapped(f"Champion's score ({_score_name(facts)})"))
    ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize=SMALL_TEXT)
    return ax


def describe(history: pd.DataFrame, chosen: int, facts: Mapping[str, Any]) -> str:
    """A few lines on the search and its result."""
    by_run = history[history["generation"] == chosen].set_index("run")
    best = by_run.loc[ALL_ROWS]
    settings = ", ".join(f"{name}={value}" for name, value in facts["settings"].items())
    names = ", ".join(map(str, best["features"]))
    lines = [
        "Genetic search on {n_rows:,} rows, {n_features:,} features and {n_classes} classes".format(
            **facts
        ),
        f"Classifier: {facts['estimator']}, scored by {_score_name(facts)}",
        f"Settings: {settings}",
        f"Chosen generation: {chosen}",
        f"Selected {len(best['features'])} feature(s): {names}",
        f"Internal score: {best['score']:.4f} (fitness {best['fitness']:.4f})",
    ]
    if TRAINING_ROWS in by_run.index:
        external = by_run.loc[TRAINING_ROWS, "external_score"]
        lines.append(f"External score of this generation, in the first run: {external:.4f}")
    lines.append("Scores that steered the search are optimistic. Test the features on other rows.")
    wrapper = textwrap.TextWrapper(
        88, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(wrapper.fill, lines))


def _score_name(facts: Mapping[str, Any]) -> str:
    return f"negated {facts['scoring']}" if facts["is_negated"] else facts["scoring"]
