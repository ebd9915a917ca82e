"""model.json: the final model with its cleaning."""

from typing import Any

from fibe.cohort.recipe import Recipe
from fibe.method.final_model import FinalModel, Member
from fibe.study.findings import Findings
from fibe.study.predictor import Predictor
from fibe.study.storage.estimators import Archive, Archived, Coefficients, is_coefficients, probe
from fibe.study.storage.values import floats, integers
from fibe.task import Classification, Regression


def describe_model(findings: Findings) -> tuple[dict[str, Any], list[Any]]:
    """The content of model.json, and the estimators that it refers to by position."""
    predictor, model = findings.predictor, findings.predictor.model
    archived: list[Any] = []
    members = [_describe_member(member, len(model.means), archived) for member in model.members]
    document = {
        "outcome": findings.about["outcome"],
        "features": findings.record.features,
        "identifiers": [name for name in findings.patients.index.names if isinstance(name, str)],
        "holds_rows": any(m.holds_rows and not is_coefficients(m) for m in model.members),
        "versions": findings.about["versions"],
        "classes": list(model.task.classes),
        "input_columns": predictor.input_columns,
        "cleaning": predictor.recipe.to_dict(),
        "means": model.means,
        "spreads": model.spreads,
        "n_members": model.n_members,
        "members": members,
        "prior": model.prior,
        "threshold": model.threshold,
        "balanced": model.is_balanced,
    }
    return document, archived


def restore_predictor(document: dict[str, Any], archive: Archive) -> Predictor:
    classes = tuple(document["classes"])
    model = FinalModel(
        task=Classification(classes) if classes else Regression(),
        means=floats(document["means"]),
        spreads=floats(document["spreads"]),
        members=[_restore_member(member, archive) for member in document["members"]],
        n_members=document["n_members"],
        prior=floats(document["prior"]),
        threshold=document["threshold"],
        is_balanced=document["balanced"],
    )
    return Predictor(Recipe.from_dict(document["cleaning"]), model, document["input_columns"])


def _describe_member(member: Member, n_columns: int, archived: list[Any]) -> dict[str, Any]:
    def describe(estimator: Any) -> dict[str, Any] | None:
        if estimator is None:
            return None
        if is_coefficients(member):
            return {"coefficients": estimator.coef_, "intercept": estimator.intercept_}
        archived.append(estimator)
        return {"position": len(archived) - 1, "probe": probe(estimator, member.output, n_columns)}

    return {
        "name": member.name,
        "output": member.output,
        "linear": member.is_linear,
        "holds_rows": member.holds_rows and not is_coefficients(member),
        "classes_seen": member.present,
        "slopes": member.slopes,
        "offsets": member.offsets,
        "estimators": [describe(estimator) for estimator in member.estimators],
    }


def _restore_member(member: dict[str, Any], archive: Archive) -> Member:
    return Member(
        name=member["name"],
        output=member["output"],
        estimators=[each and _restore_estimator(each, archive) for each in member["estimators"]],
        present=integers(member["classes_seen"]),
        slopes=floats(member["slopes"]),
        offsets=floats(member["offsets"]),
        is_linear=member["linear"],
        holds_rows=member["holds_rows"],
    )


def _restore_estimator(estimator: dict[str, Any], archive: Archive) -> Coefficients | Archived:
    if "coefficients" in estimator:
        return Coefficients(floats(estimator["coefficients"]), floats(estimator["intercept"]))
    return Archived(archive, estimator["position"], estimator["probe"])
