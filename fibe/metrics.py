"""The named metrics, each computed for every fold and a whole batch of predictions at once."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import get_scorer_names

from fibe.arrays import Flags, Floats, Ints, ratio
from fibe.checks import listing, one_of
from fibe.task import CLASSIFICATION, REGRESSION

PROBABILITY_FLOOR = 1e-6
# A recalibrating line may undo the shrinkage of a regression, but not blow up its noise.
STEEPEST_LINE = 2.0

Reading = Literal["value", "label", "probability", "ranking"]


@dataclass(frozen=True)
class Truth:
    """The outcomes of some folds laid end to end; fold f is ``y[starts[f]:starts[f + 1]]``."""

    y: np.ndarray
    starts: Ints
    n_classes: int

    @classmethod
    def of_one_fold(cls, y: np.ndarray, n_classes: int) -> "Truth":
        return cls(y, np.array([0, len(y)]), n_classes)

    def mean(self, values: np.ndarray) -> Floats:
        """Each fold's mean along the last axis."""
        totals = np.add.reduceat(values, self.starts[:-1], axis=-1, dtype=np.float64)
        return totals / (self.starts[1:] - self.starts[:-1])

    @property
    def varies(self) -> Flags:
        """By fold, whether it holds more than one outcome."""
        return np.minimum.reduceat(self.y, self.starts[:-1]) < np.maximum.reduceat(
            self.y, self.starts[:-1]
        )

    def indicators(self, codes: np.ndarray) -> np.ndarray:
        """Class codes of shape (..., n) as flags of shape (..., n_classes, n)."""
        return codes[..., None, :] == np.arange(self.n_classes)[:, None]


class Shares(NamedTuple):
    """The share of rows in each class, predicted in it, and both; (..., n_classes, n_folds)."""

    actual: Floats
    predicted: Floats
    both: Floats


@dataclass(frozen=True)
class Metric:
    """A measure of performance.

    Attributes
    ----------
    reads : {"value", "label", "probability", "ranking"}
        Values and class codes have shape (..., n). Probabilities have shape
        (..., n_outputs, n), with one output for two classes. A ranking is shaped like them,
        and only its order matters.
    by_fold : callable
        From a `Truth` and predictions to shape (..., n_folds); NaN where undefined.
    is_row_mean : bool
        Whether it is the mean of one term per row.
    from_shares : callable or None
        The same from `Shares`, for the metrics that choose their own threshold.
    """

    name: str
    reads: Reading
    by_fold: Callable[[Truth, np.ndarray], Floats]
    higher_is_better: bool
    bounds: tuple[float, float]
    is_row_mean: bool = False
    from_shares: Callable[[Shares], Floats] | None = None

    @property
    def kind(self) -> str:
        return REGRESSION if self.reads == "value" else CLASSIFICATION

    @property
    def twin(self) -> "Metric":
        return self

    def of(self, y: np.ndarray, predictions: np.ndarray, n_classes: int) -> Floats:
        """The metric over all the rows given."""
        return self.by_fold(Truth.of_one_fold(y, n_classes), predictions)[..., 0]

    def as_loss(self, score: Floats) -> Floats:
        """A score turned so that lower is better."""
        if self.name == "R2":
            return 1 - score
        return -score if self.higher_is_better else score


@dataclass(frozen=True)
class ScorerMetric:
    """A scikit-learn scorer, or its name. `twin` is our metric that ranks the same way."""

    name: str
    scorer: Callable[..., float] | str
    twin: Metric | None = None
    higher_is_better = True
    is_row_mean = False

    @property
    def bounds(self) -> tuple[float, float]:
        """What scikit-learn's named scorers keep to. Nothing is known of a callable."""
        if not isinstance(self.scorer, str) or self.name == "mutual_info_score":
            return -math.inf, math.inf
        if self.name.startswith("neg_"):
            return -math.inf, 0
        return (
            self.twin.bounds if self.twin else (-math.inf, math.inf if "ratio" in self.name else 1)
        )

    @property
    def kind(self) -> str | None:
        return self.twin.kind if self.twin else None

    def as_loss(self, score: Floats) -> Floats:
        return -score


def mean_of_defined(values: np.ndarray, axis: int = -1) -> Floats:
    """The mean without NaNs; NaN, without a warning, where nothing else is left."""
    undefined = np.isnan(values)
    if not undefined.any():
        return values.sum(axis=axis) / values.shape[axis]
    return ratio(np.where(undefined, 0, values).sum(axis=axis), (~undefined).sum(axis=axis))


def by_output(per_class: np.ndarray) -> np.ndarray:
    """Along the class axis, second from last: of two classes keep the event; of more, all."""
    return per_class[..., 1:, :] if per_class.shape[-2] == 2 else per_class


def with_both_classes(probabilities: np.ndarray) -> Floats:
    """Probabilities of shape (..., n_outputs, n) as (..., n_classes, n)."""
    if probabilities.shape[-2] > 1:
        return probabilities
    return np.concatenate([1 - probabilities, probabilities], axis=-2)


def _mae(truth: Truth, values: np.ndarray) -> Floats:
    return truth.mean(np.abs(values - truth.y))


def _mape(truth: Truth, values: np.ndarray) -> Floats:
    return 100 * truth.mean(np.abs(ratio(values - truth.y, truth.y)))


def _rmse(truth: Truth, values: np.ndarray) -> Floats:
    return np.sqrt(truth.mean((values - truth.y) ** 2))


def best_slope(y: Floats, values: Floats, most: float) -> Floats:
    """The least-squares slope of y on each line of values, from 0 to `most`."""
    centred = values - values.mean(axis=-1, keepdims=True)
    squares = (centred**2).sum(axis=-1)
    return ((centred * (y - y.mean())).sum(axis=-1) / np.where(squares, squares, 1)).clip(0, most)


def _recalibrated_rmse(truth: Truth, values: np.ndarray) -> Floats:
    """RMSE about the best line through the predictions, so that bias and shrinkage cost nothing."""
    slopes = best_slope(truth.y, values, most=STEEPEST_LINE)[..., None]
    return _rmse(truth, truth.y.mean() + slopes * (values - values.mean(axis=-1, keepdims=True)))


def _r2(truth: Truth, values: np.ndarray) -> Floats:
    sizes = np.diff(truth.starts)
    shifted = truth.y - np.repeat(truth.y[truth.starts[:-1]], sizes)  # exactly 0 if constant
    variance = truth.mean((shifted - np.repeat(truth.mean(shifted), sizes)) ** 2)
    return 1 - ratio(truth.mean((values - truth.y) ** 2), variance)


def _accuracy(truth: Truth, labels: np.ndarray) -> Floats:
    return truth.mean(labels == truth.y)


def class_shares(truth: Truth, labels: np.ndarray) -> Shares:
    """The shares for some predicted class codes, by fold."""
    actual, predicted = truth.indicators(truth.y), truth.indicators(labels)
    return Shares(truth.mean(actual), truth.mean(predicted), truth.mean(actual & predicted))


def _f1(shares: Shares) -> Floats:
    actual, predicted, both = shares
    return mean_of_defined(by_output(ratio(2 * both, actual + predicted)), axis=-2)


def _roc_distance(shares: Shares) -> Floats:
    actual, predicted, both = shares
    missed, false_alarms = 1 - ratio(both, actual), ratio(predicted - both, 1 - actual)
    return mean_of_defined(by_output(missed**2 + false_alarms**2), axis=-2)


def _balanced_accuracy(shares: Shares) -> Floats:
    return mean_of_defined(ratio(shares.both, shares.actual), axis=-2)


def _mcc(shares: Shares) -> Floats:
    actual, predicted, both = shares
    covariance = both.sum(axis=-2) - (actual * predicted).sum(axis=-2)
    spread = (1 - (actual**2).sum(axis=-2)) * (1 - (predicted**2).sum(axis=-2))
    return np.nan_to_num(ratio(covariance, np.sqrt(spread)))


def _through_shares(
    formula: Callable[[Shares], Floats], truth: Truth, labels: np.ndarray
) -> Floats:
    return formula(class_shares(truth, labels))


def _of_shares(
    name: str, formula: Callable[[Shares], Floats], higher: bool, bounds: tuple[float, float]
) -> Metric:
    by_fold = partial(_through_shares, formula)
    return Metric(name, "label", by_fold, higher, bounds, from_shares=formula)


def auc_by_output(truth: Truth, ranking: np.ndarray) -> Floats:
    """Each output's AUC against the other classes, of shape (..., n_outputs, n_folds)."""
    is_member = by_output(truth.indicators(truth.y))
    folds = np.split(ranking, truth.starts[1:-1], axis=-1)
    ranks = np.concatenate([rankdata(fold, axis=-1) for fold in folds], axis=-1)
    share, sizes = truth.mean(is_member), np.diff(truth.starts)
    mean_rank = ratio(truth.mean(ranks * is_member), share)
    return ratio(mean_rank - (share * sizes + 1) / 2, (1 - share) * sizes)


def _auc(truth: Truth, ranking: np.ndarray) -> Floats:
    return mean_of_defined(auc_by_output(truth, ranking), axis=-2)


def _brier(truth: Truth, probabilities: np.ndarray) -> Floats:
    errors = probabilities - by_output(truth.indicators(truth.y))
    return truth.mean((errors**2).sum(axis=-2))


def _log_loss(truth: Truth, probabilities: np.ndarray) -> Floats:
    if truth.n_classes == 2:
        given = np.abs(probabilities[..., 0, :] - (truth.y == 0))
    else:
        given = probabilities[..., truth.y, np.arange(len(truth.y))]
    return -truth.mean(np.log(given.clip(PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR)))


_INF = math.inf
METRICS = {
    metric.name: metric
    for metric in (
        Metric("MAE", "value", _mae, False, (0, _INF), is_row_mean=True),
        Metric("MAPE", "value", _mape, False, (0, _INF), is_row_mean=True),
        Metric("RMSE", "value", _rmse, False, (0, _INF)),
        Metric("R2", "value", _r2, True, (-_INF, 1)),
        Metric("Accuracy", "label", _accuracy, True, (0, 1), is_row_mean=True),
        _of_shares("F1-score", _f1, True, (0, 1)),
        _of_shares("binaryROC", _roc_distance, False, (0, 2)),
        Metric("AUC", "ranking", _auc, True, (0, 1)),
        _of_shares("BalancedAccuracy", _balanced_accuracy, True, (0, 1)),
        _of_shares("MCC", _mcc, True, (-1, 1)),
        Metric("Brier", "probability", _brier, False, (0, 2), is_row_mean=True),
        Metric("LogLoss", "probability", _log_loss, False, (0, _INF), is_row_mean=True),
    )
}
RECALIBRATED_RMSE = Metric("recalibrated RMSE", "value", _recalibrated_rmse, False, (0, _INF))
_EQUIVALENTS = {
    "neg_mean_absolute_error": "MAE",
    "neg_root_mean_squared_error": "RMSE",
    "roc_auc": "AUC",
    "roc_auc_ovr": "AUC",
    "balanced_accuracy": "BalancedAccuracy",
    "matthews_corrcoef": "MCC",
    "neg_brier_score": "Brier",
    "neg_log_loss": "LogLoss",
}


def find_metric(metric: Any, argument: str = "metric") -> Metric | ScorerMetric:
    """The metric for one of our names, a scikit-learn scorer's name, or a scorer."""
    if callable(metric):
        return ScorerMetric(getattr(metric, "__name__", None) or repr(metric), metric)
    name = str(metric).strip().lower()
    if name == "f1":
        return METRICS["F1-score"]
    if name in get_scorer_names() and name not in map(str.lower, METRICS):
        return ScorerMetric(name, name, METRICS.get(_EQUIVALENTS.get(name, "")))
    return METRICS[one_of(metric, METRICS, argument)]


def metrics_for(kind: str) -> list[Metric]:
    """The named metrics that suit regression, or classification."""
    return [metric for metric in METRICS.values() if metric.kind == kind]


def check_metric_suits(metric: Metric | ScorerMetric, kind: str, y: np.ndarray) -> None:
    """Raise if the metric cannot be computed for this outcome."""
    if metric.kind not in (None, kind):
        suitable = listing(other.name for other in metrics_for(kind))
        raise ValueError(
            f"The metric '{metric.name}' is for {metric.kind}, but this task is {kind}. "
            f"Choose from {suitable}, or change the task."
        )
    if metric.name in ("MAPE", "neg_mean_absolute_percentage_error") and (y == 0).any():
        raise ValueError(
            f"MAPE divides by the outcome, which is 0 in {(y == 0).sum()} row(s). Use 'MAE'."
        )
