"""The report as a file, and the short form that a notebook shows."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from fibe.atomic import write_atomically
from fibe.report.page import picture, render
from fibe.study.measures.appraisal import Appraisal
from fibe.study.reporting.finding import has_second_measures
from fibe.study.reporting.summary import brief_summary, full_summary
from fibe.study.small_cells import FEWEST_TO_MEASURE

_MOST_CLASSES_DRAWN = 20


def write_report(appraisal: Appraisal, path: str | os.PathLike[str]) -> Path:
    target = Path(path).expanduser()
    if target.is_dir():
        raise ValueError(f"'{target}' is a folder. Name a file, such as '{target / 'study.html'}'.")
    if target.suffix.lower() not in ("", ".html", ".htm"):
        raise ValueError(
            f"The report is a web page, so '{target.name}' must end in .html. For a PDF, print "
            "the page from a browser."
        )
    if not target.parent.is_dir():
        raise ValueError(f"The folder '{target.parent}' does not exist. Create it first.")
    pictures = {name: picture(draw) for name, draw in _plots(appraisal).items()}
    page = render("report.html", full_summary(appraisal), pictures=pictures)
    write_atomically(target, page.encode(errors="replace"))
    return target


def notebook_html(appraisal: Appraisal) -> str:
    return render("notebook.html", brief_summary(appraisal))


def _plots(appraisal: Appraisal) -> dict[str, Callable]:
    """The plots that apply, in forms that show no single row."""
    from fibe.study.drawing import PredictionPlots, draw_search_path, draw_selection

    findings, n_classes = appraisal.findings, appraisal.findings.task.n_classes
    plots: dict[str, Callable] = {}
    if any(findings.validation.features) or findings.record.voted:
        plots["selection"] = partial(draw_selection, appraisal, None, validation=True)
    if len(findings.record.history):
        plots["search_path"] = partial(draw_search_path, appraisal, None)
    cohorts = {
        "": len(findings.validation.first_visits) >= FEWEST_TO_MEASURE,
        "second_": has_second_measures(findings),
    }
    for prefix, is_large_enough in cohorts.items():
        if not is_large_enough or n_classes > _MOST_CLASSES_DRAWN:
            continue
        held_out = PredictionPlots(appraisal, inference=bool(prefix))
        plots[f"{prefix}calibration"] = held_out.calibration
        if n_classes:
            plots[f"{prefix}roc"] = held_out.roc
        if n_classes and not prefix:
            plots["confusion"] = held_out.confusion
        if n_classes == 2:
            plots[f"{prefix}decision_curve"] = held_out.decision_curve
    return plots
