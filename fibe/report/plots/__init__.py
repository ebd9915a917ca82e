"""The plots of a study.

Each takes plain data and an optional `ax`, and returns the axes; `ax.figure.savefig` exports
it. Without `ax` it makes a figure whose size suits its content. Inside
`fibe.plot_style.off_screen()` such figures stay away from pyplot. Users' names need no
escaping. No plot has a title, since a paper gives each a caption.
"""

from fibe.report.plots.classification import plot_confusion, plot_roc
from fibe.report.plots.comparison import plot_comparison
from fibe.report.plots.regression import plot_predicted_observed
from fibe.report.plots.risks import plot_calibration, plot_decision_curve
from fibe.report.plots.search_path import plot_search_path
from fibe.report.plots.selection import plot_selection

__all__ = [
    "plot_calibration",
    "plot_comparison",
    "plot_confusion",
    "plot_decision_curve",
    "plot_predicted_observed",
    "plot_roc",
    "plot_search_path",
    "plot_selection",
]
