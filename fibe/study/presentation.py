"""The measures of a result."""

from fibe.study.findings import Findings


class Presentation:
    """The part of `FIBEResult` that measures, draws and reports."""

    findings: Findings
