"""All the measures of a study, each computed when first needed."""

from functools import cached_property

from fibe.study.findings import Findings
from fibe.study.measures.inference import Inference
from fibe.study.measures.pooled import other_measures
from fibe.study.measures.rows import validation_rows
from fibe.study.measures.sample_size import study_size
from fibe.study.measures.table import Measures
from fibe.study.measures.validated import Subgroup, named_measures, subgroup_measures


class Appraisal:
    """Shared by a result's tables, plots and report, so that they agree and compute once."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.size = study_size(findings)
        self.inference = Inference(findings) if findings.second else None

    @cached_property
    def named(self) -> Measures:
        """The quick part of `validated`."""
        return named_measures(self.findings)

    @cached_property
    def validated(self) -> Measures:
        return self.named | other_measures(validation_rows(self.findings))

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        return subgroup_measures(self.findings)

    @property
    def second(self) -> Measures:
        """Empty without a second cohort that has outcomes."""
        return self.inference.measures if self.inference else {}
