"""`compare()`."""

import inspect
from collections.abc import Mapping
from typing import Any

from fibe.api import fibe, plan_study
from fibe.checks import flag, listing, nearest
from fibe.comparison.candidates import ALL_FEATURES, LASSO, Candidate, kind_implied, make_candidate
from fibe.comparison.result import Comparison, summarise
from fibe.parallel import Workers

# These options of `fibe()` shape one study's outputs, and mean nothing in a comparison.
_UNUSED = {
    *("probability", "save_intermediate", "output_dir", "inference_data_df", "inference_score_df"),
    *("interval_method", "subgroups", "n_permutations"),
}


def compare(
    feature_df: Any,
    score_df: Any,
    candidates: Any = None,
    *,
    baselines: bool = True,
    **options: Any,
) -> Comparison:
    """Validate several procedures on identical folds, each learning from its training rows alone.

    Parameters
    ----------
    feature_df, score_df
        As for `fibe()`.
    candidates : dict or list, optional
        The procedures, by name; FIBE alone by default. Differences are taken from the first.
        Each is one of:

        - a dict of `fibe()` settings, or a `FIBESelector`;
        - any other selector, or a pipeline that ends in one. The study's model is fitted to
          the columns that it keeps;
        - a classifier, a regressor, or a pipeline that ends in one. It is used as it is;
        - "LASSO" or "All features".
    baselines : bool
        Add "LASSO" and "All features", unless they are among the candidates, and with
        `fixed_features` "Fixed features alone".
    **options
        Options of `fibe()` that all candidates share, such as `data_cleaning`, `groups`,
        `metric` and `validation_cv`.

    Returns
    -------
    Comparison
    """
    _check_options(options)
    named = _named(candidates, flag(baselines, "baselines"))
    shared = {**options, "feature_df": feature_df, "score_df": score_df}
    if all(shared.get(name) is None for name in ("task_type", "model_name", "metric")):
        shared["task_type"] = next(filter(None, map(kind_implied, named.values())), None)
    plan = plan_study(shared)
    entrants: dict[str, Candidate] = {
        name: make_candidate(name, candidate, plan, shared) for name, candidate in named.items()
    }
    if baselines and plan.cohort.layout.fixed:
        entrants.setdefault("Fixed features alone", Candidate(plan.with_fixed_alone()))
    total = sum(entrant.n_tasks for entrant in entrants.values())
    with Workers(
        plan.n_jobs, threads=True, verbose=plan.verbose > 0, total=total, unit="task"
    ) as bar:
        validations = {name: entrant.validate(bar) for name, entrant in entrants.items()}
    stabilities = {name: entrants[name].stability(each) for name, each in validations.items()}
    comparison = summarise(plan, validations, stabilities)
    if plan.verbose:
        print(comparison.summary())
    return comparison


def _check_options(options: Mapping[str, Any]) -> None:
    known = [name for name in inspect.signature(fibe).parameters if name not in _UNUSED]
    for name in options:
        if name not in known:
            raise ValueError(f"compare() has no option '{name}'.{nearest(name, known)}")


def _named(candidates: Any, baselines: bool) -> dict[str, Any]:
    if candidates is None:
        candidates = {"FIBE": {}}
    if not isinstance(candidates, Mapping):
        listed = candidates if isinstance(candidates, list | tuple) else [candidates]
        names = [_name_of(candidate) for candidate in listed]
        numbered = [
            f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, 1)
        ]
        candidates = dict(zip(numbered, listed, strict=True))
    named = {str(name): candidate for name, candidate in candidates.items()}
    taken = [name.lower() for name in (*named, *named.values()) if isinstance(name, str)]
    if baselines:
        named |= {name: name for name in (LASSO, ALL_FEATURES) if name.lower() not in taken}
    if not named:
        raise ValueError(
            f"There is nothing to compare. Add candidates, such as {listing([LASSO])}."
        )
    return named


def _name_of(candidate: Any) -> str:
    if isinstance(candidate, Mapping):
        return ", ".join(["FIBE", *(f"{name}={value}" for name, value in candidate.items())])
    if hasattr(candidate, "steps"):
        return " + ".join(type(step).__name__ for _, step in candidate.steps)
    if isinstance(candidate, str):
        return candidate
    return (candidate if isinstance(candidate, type) else type(candidate)).__name__
