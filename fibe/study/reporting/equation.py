"""A linear final model as an equation in the original units, its calibration included."""

from typing import Any, Literal, NamedTuple

import numpy as np

from fibe.arrays import Floats
from fibe.cohort.recipe import Recipe
from fibe.cohort.rules import CategoryRule
from fibe.method.final_model import FinalModel, Member, calibrated
from fibe.scoring.sklearn_engine import outputs_of
from fibe.study.predictor import Predictor

Form = Literal["value", "logit", "one-against-rest", "softmax"]


class _Lines(NamedTuple):
    """A linear function for each output; `weights` is (n_outputs, n_columns)."""

    intercepts: Floats
    weights: Floats


def equation_of(predictor: Predictor) -> dict[str, Any] | None:
    """The model's equation, or None if it has no feature or is not linear.

    With z = intercept + the sum of coefficient times term for each output, `form` says what
    is predicted. "value": z. "logit": expit(z). "one-against-rest": expit(z), scaled to sum
    to 1. "softmax": expit(slope * logit(softmax(z)) + offset), scaled to sum to 1.
    """
    model = predictor.model
    if len(model.members) != 1:
        return None
    member = model.members[0]
    lines = _scaled_lines(model, member)
    if lines is None:
        return None
    form = _form(member, model.task.n_classes)
    intercepts = lines.intercepts - lines.weights @ (model.means / model.spreads)
    weights = lines.weights / model.spreads
    if form != "softmax":
        intercepts = member.slopes * intercepts + member.offsets
        weights = member.slopes[:, None] * weights
    terms = zip(_terms(predictor.recipe), weights.T.tolist(), strict=True)
    return {
        "form": form,
        "intercepts": intercepts.tolist(),
        "terms": [term | {"coefficients": coefficients} for term, coefficients in terms],
        "slopes": member.slopes.tolist(),
        "offsets": member.offsets.tolist(),
    }


def _form(member: Member, n_classes: int) -> Form:
    if n_classes <= 2:
        return "logit" if n_classes else "value"
    return "softmax" if member.output == "logit" else "one-against-rest"


def _scaled_lines(model: FinalModel, member: Member) -> _Lines | None:
    """Read the member's raw outputs at zero and one step along each column, then check them.

    The check turns away estimators that have coefficients but bend them, as a Poisson
    regression does.
    """
    is_straight = member.output not in ("probability", "label")
    if not is_straight or not all(hasattr(each, "coef_") for each in member.estimators):
        return None
    n_columns, n_classes = len(model.means), model.task.n_classes
    steps = np.vstack([np.zeros(n_columns), np.eye(n_columns)])
    if len(member.estimators) == 1:
        outputs = outputs_of(member.estimators[0], steps, member.output, member.present, n_classes)
    else:
        outputs = np.array([each.decision_function(steps) for each in member.estimators])
    lines = _Lines(outputs[:, 0], outputs[:, 1:] - outputs[:, :1])
    probes = np.random.default_rng(0).standard_normal((20, n_columns))
    raw = lines.intercepts[:, None] + lines.weights @ probes.T
    expected = calibrated(raw, member.output, member.slopes, member.offsets)
    return lines if np.allclose(expected, member.predict(probes, n_classes)) else None


def _terms(recipe: Recipe) -> list[dict[str, Any]]:
    """Each column of the model: its name, a category's level and reference, and its gap filling."""
    terms: list[dict[str, Any]] = []
    for name, rule in recipe.rules.items():
        if isinstance(rule, CategoryRule):
            terms += [
                {
                    "column": str(name),
                    "level": label,
                    "note": f"1 or 0; against {rule.labels[0]}",
                    "fill": float(rule.fill == position),
                }
                for position, label in enumerate(rule.labels[1:], start=1)
            ]
        else:
            note = "in days; a date counts from 1970-01-01" if rule.dates else rule.unit
            fill = float(rule.fill) if recipe.clean else None
            terms.append({"column": str(name), "level": None, "note": note, "fill": fill})
    return terms
