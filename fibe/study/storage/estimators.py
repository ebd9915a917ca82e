"""Fitted estimators in storage: linear ones as coefficients, and the others through skops."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np
from sklearn import linear_model, svm

from fibe.arrays import Floats
from fibe.checks import listing
from fibe.method.final_model import Member

# What the named models need besides the estimators and arrays that skops itself trusts.
TRUSTED_TYPES = (
    "fibe.models.estimators.AbstainingAdaBoost",
    "fibe.models.estimators.RescaledSVC",
    "sklearn.tree._tree.Tree",
)
_METHODS = {"value": "predict", "label": "predict", "probability": "predict_proba"}
_PROBE_ROWS = 8


@dataclass(frozen=True)
class Coefficients:
    """A linear model that needs no library."""

    coef_: Floats
    intercept_: Floats

    def predict(self, X: Floats) -> Floats:
        return X @ self.coef_.T + self.intercept_

    decision_function = predict


# A subclass or a pipeline may do more than its coefficients say, so types must match exactly.
_LINEAR_TYPES = (
    Coefficients,
    linear_model.ElasticNet,
    linear_model.Lasso,
    linear_model.LinearRegression,
    linear_model.LogisticRegression,
    linear_model.Ridge,
    svm.LinearSVC,
    svm.LinearSVR,
)


def is_coefficients(member: Member) -> bool:
    """Whether coefficients say all that there is to a member's estimators."""
    is_named_linear = member.is_linear and not member.holds_rows
    return is_named_linear or all(e is None or type(e) in _LINEAR_TYPES for e in member.estimators)


def probe(estimator: Any, output: str, n_columns: int) -> dict[str, Any]:
    """An estimator's answers for made-up rows, by which a later reader can test it."""
    if isinstance(estimator, Archived):
        return estimator.probe
    method = _METHODS.get(output, "decision_function")
    rows = np.random.default_rng(0).uniform(0, 2, (_PROBE_ROWS, n_columns)).round(2)
    return {"method": method, "rows": rows, "answers": getattr(estimator, method)(rows)}


def archive_bytes(estimators: list[Any]) -> bytes | None:
    """The skops file for a list of estimators; None if they came from one that was lost."""
    if isinstance(estimators[0], Archived):
        return estimators[0].archive.data
    from skops import io

    return io.dumps(estimators, compression=ZIP_DEFLATED)


def untrusted_types(data: bytes, trusted: Sequence[str] = ()) -> list[str]:
    from skops import io

    return sorted(set(io.get_untrusted_types(data=data)) - {*TRUSTED_TYPES, *trusted})


@dataclass(frozen=True)
class Archive:
    """A skops file, or None for one that is lost. It is opened only for a prediction."""

    data: bytes | None
    trusted: Sequence[str]
    versions: dict[str, str]

    @cached_property
    def estimators(self) -> list[Any]:
        from skops import io

        if self.data is None:
            raise self.failure("its file estimators.skops is missing or damaged")
        try:
            if not (strangers := untrusted_types(self.data, self.trusted)):
                return io.loads(self.data, trusted=[*TRUSTED_TYPES, *self.trusted])
        except Exception as error:  # another release of a library can fail in any way
            raise self.failure(f"its estimators do not load here ({error!r})") from error
        raise ValueError(
            f"The saved model contains {listing(strangers)}, whose code would run if it were "
            f"used. If you trust its author, use Python's load(folder, trusted={strangers})."
        )

    def failure(self, reason: str) -> ValueError:
        versions = ", ".join(f"{name} {number}" for name, number in self.versions.items())
        return ValueError(
            f"The saved model cannot predict, because {reason}. Run the study again, or use an "
            f"intact copy with the versions that made it: {versions}."
        )


@dataclass(frozen=True)
class Archived:
    """Stands for one estimator of an archive."""

    archive: Archive
    position: int
    probe: dict[str, Any]

    @cached_property
    def estimator(self) -> Any:
        """The estimator itself, once it has given the answers that it gave when it was saved."""
        estimators, rows = self.archive.estimators, np.array(self.probe["rows"])
        try:
            answers = self._method(estimators[self.position])(rows)
            np.testing.assert_allclose(answers, self.probe["answers"], rtol=1e-5, atol=1e-7)
        except Exception as error:
            raise self.archive.failure("it no longer gives its original answers") from error
        return estimators[self.position]

    def predict(self, X: Floats) -> np.ndarray:
        """What the member reads from the estimator, which is one method and always the same."""
        return self._method(self.estimator)(X)

    predict_proba = decision_function = predict

    def _method(self, estimator: Any) -> Any:
        name = self.probe["method"]
        return getattr(estimator, name if name in _METHODS.values() else "decision_function")
