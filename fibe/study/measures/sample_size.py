"""Riley's minimum sample size for a study, beside the size that it had."""

from typing import NamedTuple

import numpy as np

from fibe.stats.sample_size import SampleSize, binary_sample_size, continuous_sample_size
from fibe.study.findings import Findings


class StudySize(NamedTuple):
    """The rows that a study had and needed. The minimum is a lower bound.

    Attributes
    ----------
    actual : int
        The rows analysed.
    minimum : int or None
        The largest of `criteria`. None with more than two classes, which they do not cover.
    criteria : dict
        From each aim, in words, to the size that meets it.
    n_parameters : int
        Of all candidate and fixed features, selected or not.
    r2 : float or None
        Assumed beforehand, as 15% of the largest possible; never taken from the study's own fit.
    n_groups : int or None
        If the groups are patients, the study is worth fewer rows than it has.
    n_events : int or None
        The rows of the smallest class.
    """

    actual: int
    minimum: int | None
    criteria: dict[str, int]
    n_parameters: int
    r2: float | None
    n_groups: int | None
    n_events: int | None


def study_size(findings: Findings) -> StudySize:
    about, y = findings.about, findings.patients.y
    needed = _needed(about["n_parameters"], y, findings.task.n_classes)
    return StudySize(
        actual=about["n_rows"],
        minimum=needed.minimum if needed else None,
        criteria=needed.criteria if needed else {},
        n_parameters=about["n_parameters"],
        r2=float(needed.r2) if needed else None,
        n_groups=about["n_groups"],
        n_events=min(about["class_counts"], default=None),
    )


def _needed(n_parameters: int, y: np.ndarray, n_classes: int) -> SampleSize | None:
    if not n_classes:
        # Knowing the mean to within a tenth of itself is no aim for z-scores or changes.
        mean = 0.0 if y.min() < 0 < y.max() else float(y.mean())
        return continuous_sample_size(n_parameters, mean, float(y.std(ddof=1)))
    return binary_sample_size(n_parameters, float(y.mean())) if n_classes == 2 else None
