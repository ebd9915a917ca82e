"""Judging a selection once it is made: MCC on test rows, and each feature's share of gain."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import unique_labels

from fibe.arrays import Floats
from fibe.checks import listing, whole_number
from fibe.cohort.arguments import as_frame, as_series, check_numeric, check_rows_pair
from fibe.metrics import METRICS, Metric, Truth
from fibe.plot_style import BLUE, GREY, new_axes, short_labels
from fibe.scoring.sample import Sample
from fibe.selectors.labels import checked_labels, without_gaps
from fibe.task import CLASSIFICATION, Task, make_task
from fibe.tournament.arguments import column_positions
from fibe.tournament.classifiers import XGBOOST, Classifier, find_classifier
from fibe.tournament.judge import Judge
from fibe.tournament.ranking import top_features

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MCC = METRICS["MCC"]
_BOOSTING_ROUNDS = 20


def mcc(y_true: Any, y_pred: Any) -> float:
    """The Matthews correlation between true and predicted labels, of any number of classes.

    Returns
    -------
    float
        From -1 to 1. It is 0 if either side holds a single class.
    """
    truth = without_gaps(as_series(y_true, "y_true"), "y_true")
    predicted = without_gaps(as_series(y_pred, "y_pred"), "y_pred")
    check_rows_pair(y_true, y_pred, "y_true", "y_pred")
    sides = np.array(truth.tolist()), np.array(predicted.tolist())
    try:
        classes = unique_labels(*sides)
    except ValueError:
        raise ValueError(
            "y_true and y_pred must hold class labels of one kind, not probabilities or a mix of "
            f"text and numbers. They have {listing(truth.unique(), limit=3)} and "
            f"{listing(predicted.unique(), limit=3)}."
        ) from None
    actual, guessed = (np.searchsorted(classes, side) for side in sides)
    return float(_MCC.of(actual, guessed, len(classes)))


def penalized_mcc(y_true: Any, y_pred: Any, n_selected: int, n_total: int) -> float:
    """`mcc` less ``n_selected / n_total``: the fitness of the genetic search."""
    n_selected = whole_number(n_selected, "n_selected", minimum=0)
    n_total = whole_number(n_total, "n_total", minimum=max(n_selected, 1))
    return mcc(y_true, y_pred) - n_selected / n_total


def evaluate_subset(
    X_train: Any,
    y_train: Any,
    X_test: Any,
    y_test: Any,
    features: Any = None,
    classifiers: Any = ("knn", "svm", "xgboost"),
) -> pd.Series:
    """Fit several classifiers on some features, and score each on the test rows.

    Parameters
    ----------
    X_train, X_test : DataFrame or array of shape (n_rows, n_features)
        The columns of two DataFrames are matched by name.
    y_train, y_test : array-like of shape (n_rows,)
    features : list of names or indices, or a mask, optional
        All by default.
    classifiers : list of names or classifiers
        As `estimator` in `TournamentSelector`, except that "xgboost" boosts for 20 rounds and
        calls a probability of at least one half positive.

    Returns
    -------
    Series
        The test MCC, by classifier.
    """
    chosen = _classifiers(classifiers)
    train, test = _same_columns(X_train, X_test, features)
    task = make_task(checked_labels(y_train, "y_train"), CLASSIFICATION)
    parts = (
        _sample(X_train, train, y_train, task, "_train"),
        _sample(X_test, test, y_test, task, "_test"),
    )
    columns = np.hstack([part.columns for part in parts])
    sample = Sample(columns, np.concatenate([part.y for part in parts]), task)
    split = np.arange(len(train)), len(train) + np.arange(len(test))
    subset = tuple(range(len(columns)))
    scores = [
        Judge.of(sample, split, each, _test_metric(each, task), seed=0).scores([subset])[0]
        for each in chosen
    ]
    return pd.Series(scores, index=[each.model.name for each in chosen], name="MCC")


def plot_gain(
    X: Any, y: Any, features: Any = None, top_n: int = 10, ax: "Axes | None" = None
) -> "Axes":
    """Draw the features' shares of the total gain in a 20-round xgboost model.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
    features : list of names or indices, or a mask, optional
        The columns that the model may use. All by default.
    top_n : int, default=10
        How many bars to draw at most.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    top_n = whole_number(top_n, "top_n")
    booster = find_classifier(XGBOOST, "classifier", _BOOSTING_ROUNDS)
    table = as_frame(X, "X")
    table = table.iloc[:, column_positions(features, table.columns)]
    sample = _sample(X, table, y, make_task(checked_labels(y, "y"), CLASSIFICATION))
    rows, columns = np.arange(len(table)), tuple(range(table.shape[1]))
    gains = Judge.of(sample, (rows, rows[:0]), booster, _MCC, seed=0).gains(columns).totals
    shown = top_features(columns, gains, top_n)
    return _draw_shares(table.columns[shown], gains[shown] / (gains.sum() or 1), ax)


def _draw_shares(names: pd.Index, shares: Floats, ax: "Axes | None") -> "Axes":
    ax = new_axes(ax, (6, 1.2 + 0.25 * len(names)))
    ax.barh(range(len(names)), shares, color=BLUE)
    ax.set_yticks(range(len(names)), short_labels(names))
    ax.set(xlabel="Share of total gain", xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
    if not shares.any():
        message = "The model made no split."
        ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", color=GREY)
    return ax


def _classifiers(classifiers: Any) -> list[Classifier]:
    is_one = isinstance(classifiers, str) or hasattr(classifiers, "fit") or classifiers is None
    listed = [classifiers] if is_one else list(classifiers)
    if not listed:
        raise ValueError("classifiers is empty. Name at least one, such as 'knn'.")
    return [find_classifier(each, "classifiers", _BOOSTING_ROUNDS) for each in listed]


def _same_columns(X_train: Any, X_test: Any, features: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The chosen columns of both tables."""
    train, test = as_frame(X_train, "X_train"), as_frame(X_test, "X_test")
    positions = column_positions(features, train.columns)
    if isinstance(X_train, pd.DataFrame) and isinstance(X_test, pd.DataFrame):
        names = train.columns[positions]
        if absent := [name for name in names if name not in test.columns]:
            raise ValueError(f"X_test lacks {listing(absent)}. Give it the columns of X_train.")
        return train[names], test[names]
    if train.shape[1] != test.shape[1]:
        raise ValueError(
            f"X_train has {train.shape[1]} columns but X_test has {test.shape[1]}. Give both the "
            "same columns."
        )
    return train.iloc[:, positions], test.iloc[:, positions]


def _sample(X: Any, table: pd.DataFrame, y: Any, task: Task, suffix: str = "") -> Sample:
    """`table` holds the chosen columns of `X`. Only `X` tells whether the user gave an index."""
    labels = checked_labels(y, f"y{suffix}")
    check_numeric(table, f"X{suffix}")
    check_rows_pair(X, y, f"X{suffix}", f"y{suffix}")
    return Sample.of(table.to_numpy(dtype=float), task.encode(labels, f"y{suffix}"), task)


def _test_metric(classifier: Classifier, task: Task) -> Metric:
    if classifier.model.name == XGBOOST and task.n_classes == 2:
        return replace(_MCC, reads="probability", by_fold=_mcc_from_one_half)
    return _MCC


def _mcc_from_one_half(truth: Truth, probabilities: np.ndarray) -> Floats:
    return _MCC.by_fold(truth, (probabilities[..., 0, :] >= 0.5).astype(np.int64))
