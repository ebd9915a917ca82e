"""The report as a file, and the short form that a notebook shows."""

import os
from pathlib import Path

from fibe.atomic import write_atomically
from fibe.report.page import render
from fibe.study.findings import Findings
from fibe.study.measures.appraisal import Appraisal
from fibe.study.text import summary_text


def write_report(appraisal: Appraisal, path: str | os.PathLike[str]) -> Path:
    target = Path(path).expanduser()
    if target.is_dir():
        raise ValueError(f"'{target}' is a folder. Name a file, such as '{target / 'study.html'}'.")
    if not target.parent.is_dir():
        raise ValueError(f"The folder '{target.parent}' does not exist. Create it first.")
    summary = {"text": summary_text(appraisal.findings), "measures": appraisal.validated}
    write_atomically(target, render("report.html", summary).encode())
    return target


def notebook_html(findings: Findings) -> str:
    return render("report.html", {"text": summary_text(findings), "measures": {}})
