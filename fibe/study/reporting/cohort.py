"""Who was studied: the cohort table, the validation folds and the cleaning."""

from collections import defaultdict
from typing import Any

import numpy as np

from fibe.report.numbers import decimals_for, number_text
from fibe.study.findings import Findings
from fibe.study.small_cells import SMALL_CELL, are_few, people_of

_NOTHING = "\N{EN DASH}"
_MOST_FOLDS = 50
_MOST_NAMES = 25
_MOST_GAP_ROWS = 40


def cohort_table(findings: Findings) -> dict[str, Any]:
    """`about["cohort"]` as rows of text. A row without cells heads a category's levels."""
    cohort = findings.about["cohort"]
    parts, variables = cohort["parts"], cohort["variables"]
    has_outcome_row = not any(part["role"] == "class" for part in parts) or findings.second
    sections = {
        "Outcome": variables[:1] if has_outcome_row else [],
        "In the final model": [v for v in variables if v["role"] == "model"],
        "Other candidates": [v for v in variables if v["role"] == "other"],
    }
    return {
        "parts": parts,
        "sections": {
            title: [row for variable in members for row in _rows(variable, parts)]
            for title, members in sections.items()
            if members
        },
        "n_not_shown": cohort["n_not_shown"],
        "has_small_cells": any(
            any(v.get("is_rounded", ())) or None in v.get("moments", ())[:-1]
            for members in sections.values()
            for v in members
        ),
    }


def _rows(variable: dict[str, Any], parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    name, missing = variable["name"], variable["missing"]
    is_blank = [variable["role"] == "outcome" and part["role"] == "class" for part in parts]

    def row(label: str, cells: list[str], is_inner: bool = False) -> dict[str, Any]:
        shown = ["" if blank else cell for cell, blank in zip(cells, is_blank, strict=False)]
        return {"label": label, "cells": shown, "is_inner": is_inner}

    if "moments" in variable:
        rows = [row(name, _moment_cells(variable["moments"]))]
    else:
        known = [part["n"] - n for part, n in zip(parts, missing, strict=True)]
        cells = {
            level["label"]: list(map(_count_cell, level["counts"], known, variable["is_rounded"]))
            for level in variable["levels"]
        }
        rows = [row(name, []), *(row(label, line, True) for label, line in cells.items())]
        if list(cells) == ["0", "1"]:
            rows = [row(f"{name} = 1", cells["1"])]
    return rows + ([row("missing", [f"{n:,}" for n in missing], True)] if any(missing) else [])


def _moment_cells(moments: list[list[float] | None]) -> list[str]:
    decimals = decimals_for(next((pair[1] for pair in moments if pair), 0))
    return [
        "{} ({})".format(*(number_text(x, decimals) for x in pair)) if pair else _NOTHING
        for pair in moments
    ]


def _count_cell(count: int | None, total: int, is_rounded: bool) -> str:
    if not total:
        return _NOTHING
    if count is None:
        return f"<{SMALL_CELL}"
    about = "\N{ALMOST EQUAL TO}" if is_rounded and count else ""
    return f"{about}{count:,} ({min(count / total, 1):.0%})"


def fold_table(findings: Findings) -> list[dict[str, Any]]:
    """Each validation fold's sizes and score; none if they are many, or hold single patients."""
    validation, patients = findings.validation, findings.patients
    tests, people = np.split(validation.rows, validation.starts[1:-1]), people_of(patients.groups)
    if len(tests) > _MOST_FOLDS or any(are_few(rows, people) for rows in tests):
        return []
    return [
        {
            "n_train": int(validation.train_sizes[fold]),
            "n_test": len(rows),
            "n_groups": None if patients.groups is None else len(np.unique(patients.groups[rows])),
            "n_events": int(patients.y[rows].sum()) if findings.task.n_classes == 2 else None,
            "n_selected": len(validation.features[fold]),
            "score": float(findings.performance.fold_scores[fold]),
            "uninformed": float(findings.performance.uninformed_scores[fold]),
        }
        for fold, rows in enumerate(tests)
    ]


def cleaning(findings: Findings) -> dict[str, Any]:
    """The columns left out, by reason, and the gaps that were filled, most first.

    The log's list of spellings stays out, since a rare one can name a patient.
    """
    by_reason = defaultdict(list)
    for name, reason in findings.left_out.items():
        by_reason[reason].append(str(name))
    gaps = findings.cleaning_log["imputation_log"].sort_values(
        "Gaps", ascending=False, kind="stable"
    )
    n_rows = findings.about["n_rows"]
    return {
        "left_out": [
            {"reason": reason, "names": names[:_MOST_NAMES], "n": len(names)}
            for reason, names in sorted(by_reason.items(), key=lambda item: -len(item[1]))
        ][:_MOST_GAP_ROWS],
        "n_left_out": len(findings.left_out),
        "gaps": [
            {"name": str(name), "n": int(n), "share": float(n / n_rows), "method": method}
            for name, n, method, _ in gaps.head(_MOST_GAP_ROWS).itertuples(index=False)
        ],
        "n_with_gaps": len(gaps),
    }
