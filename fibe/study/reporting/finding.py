"""What the study found, in plain words."""

import math
from collections.abc import Sequence

from fibe.metrics import mean_of_defined
from fibe.report.numbers import counted, estimate_text, number_text, p_text
from fibe.study.findings import Findings
from fibe.study.measures.appraisal import Appraisal
from fibe.study.resampling import PermutationTest
from fibe.study.small_cells import FEWEST_TO_MEASURE

_MOST_NAMES = 8
_NO_SIGNAL = "This study does not show that the features predict the outcome."
_SPOKEN_METRICS = {
    "MAE": "mean absolute error",
    "MAPE": "mean absolute percentage error",
    "RMSE": "root mean squared error",
    "R2": "R\N{SUPERSCRIPT TWO}",
    "Accuracy": "accuracy",
    "F1-score": "F1 score",
    "binaryROC": "squared ROC distance",
    "BalancedAccuracy": "balanced accuracy",
    "MCC": "Matthews correlation",
    "Brier": "Brier score",
    "LogLoss": "log-loss",
}


def spoken(metric: str) -> str:
    """A metric's name as it stands in a sentence."""
    return _SPOKEN_METRICS.get(metric, metric)


def in_words(names: Sequence[object]) -> str:
    """Names as "a, b and c"; many end in "and 12 more". A column's number says so."""
    words = [feature_label(name) for name in names]
    if len(words) > _MOST_NAMES:
        words[_MOST_NAMES - 1 :] = [f"{len(words) - _MOST_NAMES + 1:,} more"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def feature_label(name: object) -> str:
    return f"column {name}" if isinstance(name, int) else str(name)


def quoted(found: Sequence) -> str:
    """An estimate with its interval, for a sentence."""
    return estimate_text(found[0], found[1], found[2], label="95% CI ")


def is_at_floor(test: PermutationTest) -> bool:
    """Whether no shuffle scored as well as the study."""
    return round(test.p_value * (1 + len(test.scores))) == 1


def has_second_measures(findings: Findings) -> bool:
    return findings.second is not None and len(findings.second.scored) >= FEWEST_TO_MEASURE


def finding_sentences(appraisal: Appraisal, has_signal: bool) -> list[str]:
    """The features, the validated score beside a featureless model's, and any further test."""
    findings = appraisal.findings
    verdict = [] if has_signal else [_NO_SIGNAL]
    return [*verdict, _selection(findings), _score(appraisal), *_further(appraisal)]


def _selection(findings: Findings) -> str:
    about, record, task = findings.about, findings.record, findings.task
    cohort = counted(about["n_rows"], "row")
    if about["n_groups"]:
        cohort += f" from {counted(about['n_groups'], 'group')}"
    if task.n_classes == 2:
        n_events = about["class_counts"][1]
        share = f"{100 * n_events / about['n_rows']:.3g}%"
        cohort += f", of which {n_events:,} ({share}) had {about['outcome']} = {task.event}"
    elif task.n_classes:
        cohort += f", with {task.n_classes} classes of {about['outcome']}"
    candidates = counted(about["n_candidates"], "candidate feature")
    chosen = f"{len(record.voted):,} of {candidates}: {in_words(record.voted)}"
    fixed = f" The model always included {in_words(record.fixed)}." if record.fixed else ""
    chosen = chosen if record.voted else f"none of {candidates}"
    return f"In {cohort}, the search selected {chosen}.{fixed}"


def _score(appraisal: Appraisal) -> str:
    findings, performance = appraisal.findings, appraisal.findings.performance
    direction = "higher" if performance.higher_is_better else "lower"
    text = (
        f"In rows held out from the whole procedure, the {spoken(performance.metric)} was "
        f"{quoted(performance.score)}"
    )
    if performance.metric != "AUC":
        uninformed = number_text(float(mean_of_defined(performance.uninformed_scores)))
        text += f", against {uninformed} for a model with no features ({direction} is better)"
    companion, chance = ("AUC", "0.5") if findings.task.n_classes else ("R2", "0")
    if performance.metric == companion == "AUC":
        return f"{text}, where chance gives {chance}."
    measure = appraisal.named[companion]
    if performance.metric == companion or math.isnan(measure.estimate):
        return f"{text}."
    return f"{text}. The {spoken(companion)} was {quoted(measure)}, where chance gives {chance}."


def _further(appraisal: Appraisal) -> list[str]:
    findings, performance = appraisal.findings, appraisal.findings.performance
    metric, sentences = spoken(performance.metric), []
    if performance.added_value and performance.fixed_only_scores is not None:
        alone = number_text(float(mean_of_defined(performance.fixed_only_scores)))
        sentences.append(
            f"With the fixed features alone the {metric} was {alone}; selection changed it by "
            f"{quoted(performance.added_value)}."
        )
    if test := performance.permutation:
        shuffles = counted(len(test.scores), "shuffle")
        floor = ", the least that this many can give" if is_at_floor(test) else ""
        sentences.append(f"A permutation test with {shuffles} gave {p_text(test.p_value)}{floor}.")
    if findings.second and has_second_measures(findings):
        sentences.append(
            f"In a second cohort of {counted(len(findings.second.scored), 'row')}, the final "
            f"model's {metric} was {quoted(appraisal.second[performance.metric])}."
        )
    return sentences
