"""What should make a reader doubt the finding. Each check yields its doubt, if it has one."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from fibe.metrics import METRICS
from fibe.report.numbers import counted, number_text, p_text
from fibe.stats.intervals import PairedDifference
from fibe.study.findings import Findings
from fibe.study.measures.appraisal import Appraisal
from fibe.study.measures.table import Measure, Measures
from fibe.study.measures.validated import scores_by_fold
from fibe.study.reporting.finding import has_second_measures, in_words, is_at_floor, quoted, spoken
from fibe.voting import counts

CHANCE = "No better than chance"
_SIGNIFICANCE = 0.05
_POOR_STABILITY = 0.4
_FEW_EVENTS, _EVENTS_PER_PARAMETER = 30, 10
_MANY_GAPS = 0.2
_LOW_SENSITIVITY = 0.5
_FAIR_RATIOS = (0.8, 1.25)  # of a calibration slope, or of observed to expected


class Doubt(NamedTuple):
    title: str
    text: str


def design_doubts(appraisal: Appraisal) -> list[Doubt]:
    """The doubts that the folds' scores and the study's size raise, gravest first."""
    findings = appraisal.findings
    chance = [*_chance(appraisal), *_permutation(findings)]
    return [
        *([Doubt(CHANCE, " ".join(chance))] if chance else _no_gain(findings)),
        *(Doubt("Warning", caution) for caution in findings.cautions),
        *_selection(findings),
        *_size(appraisal),
        *_gaps(findings),
        *_one_split(findings),
    ]


def all_doubts(appraisal: Appraisal) -> list[Doubt]:
    """With those about calibration and the threshold, which are moot without any signal."""
    doubts = design_doubts(appraisal)
    if any(doubt.title == CHANCE for doubt in doubts):
        return doubts
    doubts += _missed_events(appraisal)
    doubts += _miscalibration(appraisal.validated, "Poor calibration")
    if has_second_measures(appraisal.findings):
        doubts += _worse_elsewhere(appraisal)
        doubts += _miscalibration(appraisal.second, "Poor calibration in the second cohort")
    return doubts


def _may_be_no_gain(change: PairedDifference, higher_is_better: bool) -> bool:
    """Without an interval, the mean decides."""
    worst = change.low if higher_is_better else change.high
    worst = change.mean if math.isnan(worst) else worst
    return not (worst > 0 if higher_is_better else worst < 0)


def _chance(appraisal: Appraisal) -> Iterator[str]:
    """Judge by the AUC or a squared error, which no constant prediction can improve.

    The study's own metric can be: calling every row an event raises F1, and predicting the
    median of a skewed outcome lowers MAE.
    """
    findings, n_classes = appraisal.findings, appraisal.findings.task.n_classes
    name, floor = ("AUC", 0.5) if n_classes else ("R2", 0)
    measure = appraisal.named[name]
    if measure.low > floor:
        return
    if findings.validation.n_folds == 1 or (n_classes and not math.isnan(measure.low)):
        yield f"The {spoken(name)}, {quoted(measure)}, is not clearly above {floor}."
        return
    metric = METRICS["Brier" if n_classes else "MAE" if math.isnan(measure.estimate) else "RMSE"]
    scores = (scores_by_fold(findings, metric, uninformed) for uninformed in (False, True))
    change = findings.validation.difference(*scores)
    if _may_be_no_gain(change, metric.higher_is_better):
        yield (
            f"The {spoken(metric.name)} is not clearly below that of a model with no features: "
            f"the difference is {quoted(change)}."
        )


def _permutation(findings: Findings) -> Iterator[str]:
    """A test with too few shuffles to reach significance says nothing either way."""
    test = findings.performance.permutation
    if test and test.p_value > _SIGNIFICANCE and not is_at_floor(test):
        metric = spoken(findings.performance.metric)
        yield f"Shuffled outcomes could match the {metric} ({p_text(test.p_value)})."


def _no_gain(findings: Findings) -> Iterator[Doubt]:
    performance, validation = findings.performance, findings.validation
    if math.isnan(performance.score.estimate):
        return
    change = validation.difference(performance.fold_scores, performance.uninformed_scores)
    if _may_be_no_gain(change, performance.higher_is_better):
        metric = spoken(performance.metric)
        yield Doubt(
            f"No clear gain in {metric}",
            f"The features carry some signal, but the {metric} differs from that of a model with "
            f"no features by only {quoted(change)}.",
        )


def _selection(findings: Findings) -> Iterator[Doubt]:
    record, performance, n_runs = findings.record, findings.performance, findings.validation.n_folds
    if not record.voted:
        remains = "uses the fixed features only" if record.fixed else "predicts the same for all"
        yield Doubt("Nothing was selected", f"The vote was empty, so the final model {remains}.")
        return
    added = performance.added_value
    if added and _may_be_no_gain(added, performance.higher_is_better):
        yield Doubt(
            "No clear gain over the fixed features",
            f"Selection changed the {spoken(performance.metric)} by {quoted(added)}.",
        )
    in_runs, stability = counts(findings.validation.features), findings.stability.estimate
    shaky = [name for name in record.voted if 2 * in_runs[name] < n_runs > 1]
    is_poor = stability < _POOR_STABILITY
    if shaky or is_poor:
        text = "Another sample would probably give a different list."
        if not math.isnan(stability):
            text += f" Stability is {number_text(stability, 2)} (1: always the same; 0: random)."
        if shaky:
            text += f" Fewer than half of the {n_runs} validation runs selected {in_words(shaky)}."
        yield Doubt("Unstable features" if is_poor else "Some unstable features", text)


def _size(appraisal: Appraisal) -> Iterator[Doubt]:
    size, n_classes = appraisal.size, appraisal.findings.task.n_classes
    parameters = counted(size.n_parameters, "candidate parameter")
    text = ""
    if size.minimum and size.actual < size.minimum:
        text = (
            f"Riley's criteria ask for at least {size.minimum:,} rows for {parameters}, and the "
            f"study has {size.actual:,}. "
        )
    elif size.minimum and size.n_groups and size.n_groups < size.minimum:
        text = (
            f"Riley's criteria ask for at least {size.minimum:,} independent rows. The study has "
            f"{size.actual:,} rows, but from {size.n_groups:,} groups, which is too few if "
            "these are patients. "
        )
    events = size.n_events
    has_few_events = events is not None and (
        events < _FEW_EVENTS
        or (events < _EVENTS_PER_PARAMETER * size.n_parameters and (bool(text) or n_classes > 2))
    )
    if events is not None and has_few_events:
        each = number_text(events / size.n_parameters, 1)
        text += f"The smallest class has {counted(events, 'row')}, or {each} per parameter. "
    if text:
        yield Doubt(
            "Too few events" if has_few_events else "Small sample",
            f"{text}The model may change much from sample to sample.",
        )


def _gaps(findings: Findings) -> Iterator[Doubt]:
    limit = _MANY_GAPS * findings.about["n_rows"]
    variables = findings.about["cohort"]["variables"]
    if names := [v["name"] for v in variables if v["role"] == "model" and v["missing"][0] > limit]:
        yield Doubt(
            "Many missing values",
            f"Over {_MANY_GAPS:.0%} of the values of {in_words(names)} were missing, and were "
            "filled with one typical value.",
        )


def _one_split(findings: Findings) -> Iterator[Doubt]:
    if findings.validation.n_folds == 1:
        yield Doubt(
            "A single validation split",
            f"The score rests on one split with {counted(len(findings.validation.rows), 'row')} "
            "held out. It does not show how the score and the features vary with the split.",
        )


def _missed_events(appraisal: Appraisal) -> Iterator[Doubt]:
    sensitivity = appraisal.validated.get("Sensitivity")
    if sensitivity and sensitivity.estimate < _LOW_SENSITIVITY:
        yield Doubt(
            "Most events are missed",
            f"At the model's threshold the sensitivity is {quoted(sensitivity)}. The decision "
            "curve shows what other thresholds would give.",
        )


def _is_off(ratio: Measure) -> bool:
    """Whether a ratio is both surely and materially different from 1."""
    lowest, highest = _FAIR_RATIOS
    return (ratio.estimate < lowest and ratio.high < 1) or (
        ratio.estimate > highest and ratio.low > 1
    )


def _miscalibration(measures: Measures, title: str) -> Iterator[Doubt]:
    meanings = {"Calibration slope": ("too extreme", "too timid"), "O/E": ("too high", "too low")}
    sentences = [
        f"{name} is {quoted(measure)}, so predictions are {words[measure.estimate > 1]}."
        for name, measure in measures.items()
        if (words := meanings.get(name.partition(" (")[0])) and _is_off(measure)
    ]
    if sentences:
        yield Doubt(title, " ".join(sentences[:4]))


def _worse_elsewhere(appraisal: Appraisal) -> Iterator[Doubt]:
    performance = appraisal.findings.performance
    first, second = performance.score, appraisal.second[performance.metric]
    if performance.higher_is_better:
        is_worse = second.high < first.estimate and not second.estimate >= first.low
    else:
        is_worse = second.low > first.estimate and not second.estimate <= first.high
    if is_worse:
        yield Doubt(
            "Worse in the second cohort",
            f"There the {spoken(performance.metric)} is {quoted(second)}, against "
            f"{number_text(first.estimate)} in validation.",
        )
