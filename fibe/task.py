"""What kind of outcome a study has, and how its values are coded."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype

from fibe.arrays import Floats, Ints, plain
from fibe.checks import listing

REGRESSION, CLASSIFICATION = "regression", "classification"
MAX_CLASSES = 100

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal"}
_REFERENCE_WORDS = {
    *("no", "n", "not", "non", "none", "never", "false", "neg", "negative", "absent", "without"),
    *("control", "controls", "ctrl", "normal", "healthy", "benign", "alive", "living"),
    *("survived", "survivor", "censored", "reference", "placebo", "free", "low"),
    *("nein", "nee", "nej", "nei", "nie", "ne", "não", "nao", "negativ", "negativo", "négatif"),
}
_NEGATING_PREFIXES = ("not", "non", "no", "un")


@dataclass(frozen=True)
class Regression:
    """A continuous outcome."""

    kind: ClassVar[str] = REGRESSION
    default_model: ClassVar[str] = "linearSVR"
    default_metric: ClassVar[str] = "MAE"
    classes: ClassVar[tuple[Any, ...]] = ()
    n_classes: ClassVar[int] = 0
    event: ClassVar[None] = None

    def encode(self, values: ArrayLike, argument: str = "The outcome") -> Floats:
        """The outcome as floats."""
        series = pd.Series(np.asarray(values))
        numbers = pd.to_numeric(series, errors="coerce").to_numpy(dtype=float)
        if not np.isfinite(numbers).all():
            raise ValueError(
                f"{argument} must hold finite numbers for regression, but has "
                f"{listing(series[~np.isfinite(numbers)].unique(), limit=3)}. Correct or blank "
                "these values, or ask for classification."
            )
        return numbers

    def decode(self, values: np.ndarray) -> np.ndarray:
        """Predictions as the user sees them."""
        return values

    def strata(self, y: np.ndarray) -> Ints:
        """What folds keep in proportion: here, nothing."""
        return np.zeros(len(y), dtype=np.int64)

    def uninformed_output(self, y: np.ndarray) -> Floats:
        """What a model with no feature predicts: the mean."""
        return np.array([y.mean()])


@dataclass(frozen=True)
class Classification:
    """An outcome with classes.

    `classes` holds the user's labels by code. Of two, the event has code 1; more are sorted.
    """

    classes: tuple[Any, ...]
    kind: ClassVar[str] = CLASSIFICATION
    default_model: ClassVar[str] = "linearSVC"
    default_metric: ClassVar[str] = "Accuracy"

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def event(self) -> Any:
        """The class that a lone probability speaks for; None with more than two."""
        return self.classes[1] if self.n_classes == 2 else None

    @property
    def sorted_codes(self) -> list[int]:
        """The codes in the sort order of their labels."""
        return [self.classes.index(label) for label in _in_order(self.classes)]

    def encode(self, values: ArrayLike, argument: str = "The outcome") -> Ints:
        """Class codes. Text matches whatever its letter case, where that is unambiguous."""
        positions, labels = pd.factorize(np.asarray(values, dtype=object), use_na_sentinel=False)
        codes = [_code_of(label, self.classes) for label in labels]
        unknown = [label for label, code in zip(labels, codes, strict=True) if code is None]
        if unknown:
            raise ValueError(
                f"{argument} has {listing(unknown)}, but the study's classes are "
                f"{listing(self.classes)}. Use the same labels."
            )
        return np.array(codes, dtype=np.int64)[positions]

    def decode(self, values: np.ndarray) -> np.ndarray:
        """The user's labels for some codes."""
        return pd.Series(self.classes).to_numpy()[values.astype(np.int64)]

    def strata(self, y: np.ndarray) -> Ints:
        """What folds keep in proportion: the classes."""
        return y

    def uninformed_output(self, y: np.ndarray) -> Floats:
        """What a model with no feature predicts: the event's prevalence, or every class's."""
        shares = np.bincount(y, minlength=self.n_classes) / len(y)
        return shares[1:] if self.n_classes == 2 else shares


Task = Regression | Classification


def make_task(outcome: ArrayLike, kind: str | None = None, pos_label: Any = None) -> Task:
    """The task for an outcome without gaps.

    With no `kind`, text, booleans, pandas categories and two-valued numbers are classes.
    """
    labels = [plain(label) for label in pd.unique(np.asarray(outcome, dtype=object))]
    if infer_dtype(labels) in ("timedelta", "timedelta64", "datetime", "datetime64", "date"):
        raise ValueError("The outcome holds dates or durations. Give it as numbers, such as days.")
    if len(labels) < 2:
        raise ValueError(
            f"The outcome has only one class or value ({listing(labels)}), so there is nothing "
            "to predict. Check that it is the right column."
        )
    if kind is None:
        is_category = isinstance(getattr(outcome, "dtype", None), pd.CategoricalDtype)
        is_quantity = infer_dtype(labels) in _NUMBER_KINDS and len(labels) > 2 and not is_category
        kind = REGRESSION if is_quantity and pos_label is None else CLASSIFICATION
    if kind == CLASSIFICATION:
        return _classification(labels, pos_label)
    if pos_label is not None:
        raise ValueError("pos_label names a class, but this is regression. Leave it out.")
    return Regression()


def _classification(labels: list[Any], pos_label: Any) -> Classification:
    _check_are_classes(labels)
    classes = tuple(_in_order(labels))
    if len(classes) > 2:
        if pos_label is not None:
            raise ValueError(
                f"pos_label is for two classes, but the outcome has {len(classes)}. Leave it out, "
                f"or recode the outcome as '{pos_label}' against the rest."
            )
        return Classification(classes)
    event = _likely_event(classes) if pos_label is None else _code_of(pos_label, classes)
    if event is None:
        raise ValueError(f"pos_label={pos_label!r} is not a class. Choose from {listing(classes)}.")
    return Classification((classes[1 - event], classes[event]))


def _check_are_classes(labels: list[Any]) -> None:
    words = [label for label in labels if np.isnan(pd.to_numeric(str(label), errors="coerce"))]
    fractional = any(isinstance(label, float) and not label.is_integer() for label in labels)
    if len(labels) > 20 and 0 < len(words) < len(labels) / 5:
        raise ValueError(
            f"The outcome is mostly numbers, but also has {listing(words, limit=3)}. "
            "Correct or blank these values."
        )
    if len(labels) > MAX_CLASSES or (fractional and len(labels) > 10):
        raise ValueError(
            f"The outcome has {len(labels)} distinct values, so it looks continuous and not like "
            f"classes (at most {MAX_CLASSES}). Use regression, or recode it into a few classes."
        )
    if any(isinstance(label, float) and np.isinf(label) for label in labels):
        raise ValueError("The outcome holds infinity. Correct or blank these values.")


def _likely_event(classes: tuple[Any, ...]) -> int:
    """Of two sorted labels, the one that is no negation or reference; otherwise the later."""
    first, second = (str(label).lower() for label in classes)
    strength = _reference_strength(first, second), _reference_strength(second, first)
    return 0 if strength[1] > strength[0] else 1


def _reference_strength(label: str, other: str) -> int:
    """2 if `label` negates `other`, 1 if it holds a word for 'no event', otherwise 0."""
    words, other_words = (re.findall(r"[^\W_]+", text) for text in (label, other))
    if any("".join(words) == prefix + "".join(other_words) for prefix in _NEGATING_PREFIXES):
        negates_a_reference = bool(_REFERENCE_WORDS.intersection(other_words))
        return 0 if negates_a_reference else 2  # 'unhealthy' and 'non-survivor' are events
    return int(bool(_REFERENCE_WORDS.intersection(words)))


def _code_of(label: Any, classes: tuple[Any, ...]) -> int | None:
    if label in classes:
        return classes.index(label)
    matches = [code for code, known in enumerate(classes) if _spelling(known) == _spelling(label)]
    return matches[0] if len(matches) == 1 else None


def _spelling(label: Any) -> str:
    return str(label).strip().lower().removesuffix(".0")


def _in_order(labels: Any) -> list[Any]:
    """Sorted, with numbers before text when the labels mix them."""
    return sorted(labels, key=lambda label: (isinstance(label, str), label))
