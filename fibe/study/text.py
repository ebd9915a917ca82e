"""The summary of a study in plain words."""

import math
import textwrap

from fibe.metrics import mean_of_defined
from fibe.report.numbers import estimate_text, number_text
from fibe.stats.intervals import Estimate, PairedDifference
from fibe.study.findings import Findings
from fibe.voting import counts

_WIDTH = 88
_MOST_LEFT_OUT = 12
_LONG_LIST = 15


def summary_text(findings: Findings) -> str:
    """The features, the score beside that of a model that knows nothing, and what was left out."""
    sections = (_cohort, _features, _performance, _left_out, _cautions)
    return "\n\n".join("\n".join(lines) for section in sections if (lines := section(findings)))


def figure(value: float) -> str:
    """A number to three significant digits, with a minus sign that any terminal can show."""
    return number_text(value).replace("\N{MINUS SIGN}", "-")


def with_interval(estimate: Estimate | PairedDifference) -> str:
    value, low, high = estimate[:3]
    if math.isnan(low):
        return f"{figure(value)} (no interval)"
    return estimate_text(value, low, high, label="95% interval ").replace("\N{MINUS SIGN}", "-")


def _cohort(findings: Findings) -> list[str]:
    about, task = findings.about, findings.task
    size = f"{about['n_rows']:,} rows"
    if about["n_groups"]:
        size += f" in {about['n_groups']:,} groups ('{findings.settings['groups']}')"
    lines = [
        f"Predicting '{about['outcome']}' from {size}, with {findings.settings['model_name']}."
    ]
    sizes = dict(zip(task.classes, about["class_counts"], strict=True))
    if task.n_classes == 2:
        lines.append(
            f"The event is '{task.event}' ({sizes[task.event]:,} rows, "
            f"{sizes[task.event] / about['n_rows']:.0%}), as against '{task.classes[0]}'. It is "
            f"predicted from a probability of {figure(findings.predictor.model.threshold or 0)}."
        )
    elif task.n_classes:
        lines.append(
            "Classes: " + ", ".join(f"'{name}' ({n:,})" for name, n in sizes.items()) + "."
        )
    return [_wrapped(line) for line in lines]


def _features(findings: Findings) -> list[str]:
    record, n_candidates = findings.record, findings.about["n_candidates"]
    in_folds, in_runs = counts(record.fold_features), counts(findings.validation.features)
    width = min(max((len(str(name)) for name in record.features), default=0), 36)
    lines = [f"Selected {len(record.voted) or 'none'} of {n_candidates:,} candidate features"]
    lines += [f"  {name!s:{width}}  fixed" for name in record.fixed]
    lines += [
        f"  {name!s:{width}}  in {in_folds[name]} of {len(record.fold_features)} folds, "
        f"and in {in_runs[name]} of {findings.validation.n_folds} validation runs"
        for name in record.voted
    ]
    if not math.isnan(findings.stability.estimate):
        lines.append(
            f"  Stability {findings.stability.estimate:.2f} (1: the same list in every validation "
            "run; 0: random lists)"
        )
    is_long = min(findings.about.get("min_selected", 0), len(record.voted)) > _LONG_LIST
    if is_long and not findings.settings["max_selected"]:
        lines += [
            "  The list is long because shorter ones predicted worse in a pilot.",
            "  To cap it, set max_selected (in a terminal, --max-selected).",
        ]
    return lines


def _performance(findings: Findings) -> list[str]:
    performance, second = findings.performance, findings.second
    rows = {
        "Validated score": with_interval(performance.score),
        "A model that knows nothing": figure(float(mean_of_defined(performance.uninformed_scores))),
    }
    if performance.added_value and performance.fixed_only_scores is not None:
        rows["Fixed features alone"] = figure(float(mean_of_defined(performance.fixed_only_scores)))
        rows["Change from the selected ones"] = with_interval(performance.added_value)
    if test := performance.permutation:
        rows["Permutation test"] = f"p = {test.p_value:.3g} from {len(test.scores)} shuffles"
    if second and second.score is not None:
        rows["Second cohort"] = f"{figure(second.score)} in {len(second.scored):,} rows"
    rows["Apparent score"] = f"{figure(performance.apparent)} (optimistic: do not report it)"
    width, direction = max(map(len, rows)), "higher" if performance.higher_is_better else "lower"
    heading = f"{performance.metric} in held-out patients ({direction} is better)"
    return [heading, *(f"  {label:{width}}  {text}" for label, text in rows.items())]


def _left_out(findings: Findings) -> list[str]:
    lines = [f"  {name}: {reason}" for name, reason in findings.left_out.items()]
    if len(lines) > _MOST_LEFT_OUT:
        lines[_MOST_LEFT_OUT:] = [
            f"  and {len(lines) - _MOST_LEFT_OUT:,} more: see the cleaning log"
        ]
    if n_missing := findings.about["n_supplied"] - findings.about["n_rows"]:
        lines.insert(0, f"  {n_missing:,} row(s) with no outcome")
    return ["Left out", *lines] if lines else ["Nothing was left out."]


def _cautions(findings: Findings) -> list[str]:
    return [_wrapped(f"Caution: {caution}") for caution in findings.cautions]


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
