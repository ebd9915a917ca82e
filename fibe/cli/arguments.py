"""From the options of `fibe run` to a checked study."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.model_selection import LeaveOneGroupOut

from fibe.api import fibe, plan_study
from fibe.checks import warn_user
from fibe.cli.prefilters import make_prefilter
from fibe.cli.tables import find_column, find_columns, labelled, read_file, spelt_like
from fibe.cohort.guards import looks_like_identifier, repeated_identifiers
from fibe.study.plan import Plan

Options = Mapping[str, Any]


def plan_from(options: Options) -> Plan:
    """Read the files, and check everything that can be checked before a search."""
    _check_combination(options)
    same_named = {n: options[n] for n in inspect.signature(fibe).parameters if n in options}
    arguments = same_named | _table_arguments(read_file(options["file"], options), options)
    arguments |= {
        "data_cleaning": not options["no_cleaning"],
        "scale": not options["no_scale"],
        "verbose": 0 if options["quiet"] else 1 + options["verbose"],
        "prefilter": None,  # it depends on the task, which the plan settles
    }
    if options["leave_one_group_out"]:
        arguments["validation_cv"] = LeaveOneGroupOut()
    plan = plan_study(arguments)
    if not options["prefilter"]:
        return plan
    n_candidates = len(plan.recipe.blocks) - len(plan.cohort.fixed_columns)
    keep, task = options["prefilter_keep"], plan.cohort.task
    prefilter = make_prefilter(options["prefilter"], keep, task, n_candidates)
    return replace(plan, procedure=replace(plan.procedure, prefilter=prefilter))


def _check_combination(options: Options) -> None:
    if options["groups"] and options["independent_rows"]:
        raise ValueError("--groups and --independent-rows contradict each other. Keep one.")
    if options["leave_one_group_out"] and (not options["groups"] or options["validation_cv"]):
        raise ValueError("--leave-one-group-out needs --groups, and no --validation-folds.")
    if options["prefilter_keep"] and not options["prefilter"]:
        raise ValueError("--prefilter-keep needs --prefilter.")
    if options["inference_sheet"] and not options["inference_data_df"]:
        raise ValueError("--inference-sheet needs --inference.")


def _table_arguments(table: pd.DataFrame, options: Options) -> dict[str, Any]:
    """The arguments of `fibe()` that are columns, or name them."""
    columns = list(table.columns)
    target = find_column(options["target"], columns, "--target")
    groups = options["groups"] and find_column(options["groups"], columns, "--groups")
    named = find_columns(options["identifiers"], columns, "--id")
    dropped = find_columns(options["drop"], columns, "--drop")
    blocks = dict(_feature_group(text, columns) for text in options["feature_groups"])
    fixed = find_columns(options["fixed_features"], [*columns, *blocks], "--fixed")
    ignored = [name for name in dict.fromkeys(named + dropped) if name not in (groups, target)]
    _check_roles(target, groups, ignored, fixed + sum(blocks.values(), []))
    if not groups and not options["independent_rows"]:
        _check_rows_are_independent(table[ignored], named)

    identifiers = named or looks_like_identifier(table.drop(columns=target))
    identifiers = list(dict.fromkeys([*identifiers, groups] if groups else identifiers))
    table = labelled(table, identifiers)
    subgroups = find_columns(options["subgroups"], columns, "--subgroups")
    return {
        "feature_df": table.drop(columns=[target, *ignored]),
        "score_df": table[target],
        "groups": False if options["independent_rows"] else groups or None,
        "fixed_features": fixed or None,
        "feature_groups": blocks or None,
        "subgroups": table[subgroups] if subgroups else None,
        **_second_cohort(options, target, identifiers),
    }


def _feature_group(text: str, columns: list[Any]) -> tuple[str, list[Any]]:
    name, _, members = text.partition("=")
    if not name.strip() or not members.strip():
        raise ValueError(
            f"--feature-group takes a name and columns, as in bp=sbp,dbp, not '{text}'."
        )
    return name.strip(), find_columns([members], columns, "--feature-group")


def _check_roles(target: Any, groups: Any, ignored: list[Any], features: list[Any]) -> None:
    if target == groups or target in features:
        raise ValueError(f"'{target}' is the --target, so it cannot be a feature or --groups too.")
    for name in features:
        if name in ignored:
            raise ValueError(f"'{name}' cannot be a feature and also in --drop or --id.")


def _check_rows_are_independent(ignored: pd.DataFrame, named: list[Any]) -> None:
    """Dropping a patient's id must not hide that the patient has several rows."""
    repeating = repeated_identifiers(ignored)
    if named and ignored.filter(named).dropna().duplicated().any():
        repeating = named
    if repeating:
        raise ValueError(
            f"The identifier '{repeating[0]}' repeats. Rows of one patient must stay in one fold, "
            f"or the score is flattered. Pass --groups '{repeating[0]}', or --independent-rows."
        )


def _second_cohort(options: Options, target: Any, identifiers: list[Any]) -> dict[str, Any]:
    if not (path := options["inference_data_df"]):
        return {"inference_data_df": None}
    table = read_file(path, {**options, "sheet": options["inference_sheet"] or options["sheet"]})
    outcome = spelt_like(target, table.columns)[:1]
    shared = [found for name in identifiers for found in spelt_like(name, table.columns)]
    table = labelled(table, shared or looks_like_identifier(table.drop(columns=outcome)))
    is_scored = bool(outcome) and table[outcome[0]].notna().any()
    if not is_scored:
        warn_user(f"'{path}' has no values of '{target}', so it is predicted but not scored.")
    return {
        "inference_data_df": table.drop(columns=outcome),
        "inference_score_df": table[outcome[0]] if is_scored else None,
    }
