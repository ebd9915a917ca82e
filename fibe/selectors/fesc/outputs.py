"""The box plot and the lines of the report."""

from typing import TYPE_CHECKING

import numpy as np

from fibe.arrays import Floats
from fibe.plot_style import BLUE, LIGHT_GREY, SKY, SMALL_TEXT, VERMILION, new_axes
from fibe.selectors.fesc.nested import OuterFold

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_errors(fold: OuterFold, candidates: list[int], title: str, ax: "Axes | None") -> "Axes":
    """Draw a box of inner errors for each feasible candidate, and mark the chosen one."""
    assert fold.choice is not None
    ax = new_axes(ax, (max(5.5, 0.3 * len(candidates)), 4.2))
    ax.boxplot(
        list(fold.inner_errors[fold.feasible]),
        positions=fold.feasible,
        widths=0.55,
        patch_artist=True,
        manage_ticks=False,
        boxprops={"facecolor": SKY, "edgecolor": BLUE},
        medianprops={"color": "black"},
    )
    label = f"Chosen: Mr = {candidates[fold.choice]}, mean error {fold.inner_error:.3f}"
    ax.plot(fold.choice, fold.inner_error, "D", color=VERMILION, label=label, zorder=3)
    ax.set_xticks(range(len(candidates)), map(str, candidates))
    ax.set_xlim(-0.6, len(candidates) - 0.4)
    ax.margins(y=0.15)
    ax.grid(axis="y", color=LIGHT_GREY, linewidth=0.5)
    ax.set_axisbelow(True)
    ax.set(title=title, xlabel="Most features to select (Mr)", ylabel="Error in the inner folds")
    ax.legend(frameon=False, fontsize=SMALL_TEXT)
    return ax


def performance_lines(
    winner: OuterFold, outer_errors: Floats, test_error: float | None
) -> list[str]:
    """A table of accuracies and errors, with a remark on each."""
    errors = outer_errors[~np.isnan(outer_errors)]
    spread = f"SD {errors.std(ddof=1):.3f}" if len(errors) > 1 else "no SD"
    rows = [
        ("Best training", winner.inner_error, "mean of the winner's inner folds"),
        ("Winning outer fold", winner.error, f"optimistic: the best of {len(errors)}"),
        ("Mean of outer folds", errors.mean(), f"{spread}; the estimate to quote"),
    ]
    if test_error is not None:
        rows.append(("Test set", test_error, "the final model"))
    lines = [f"{name:<20}{1 - error:>9.3f}{error:>7.3f}  {remark}" for name, error, remark in rows]
    return [f"{'':<20}{'Accuracy':>9}{'Error':>7}", *lines]
