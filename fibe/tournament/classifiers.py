"""The classifiers that judge subsets, and how to read split gains from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from fibe.arrays import Flags, Floats
from fibe.checks import one_of
from fibe.models.catalogue import find_model, kind_of_model, model_names
from fibe.scoring.compiled.tree import TreeEngine
from fibe.scoring.model import Learner, Model, final_step
from fibe.task import CLASSIFICATION

XGBOOST = "xgboost"
_NAMES = ("tree", XGBOOST, "knn", "logistic", "naive_bayes", "svm")
_NEIGHBOURS = 10


class Gains(NamedTuple):
    """For each column of one fit: its total gain, and whether any split uses it."""

    totals: Floats
    used: Flags


@dataclass(frozen=True)
class Classifier:
    """A model, and what it needs.

    Attributes
    ----------
    standardise : bool
        Its columns are scaled on the training rows.
    read_gains : callable or None
        From the fitted estimator and its number of columns to `Gains`, if it has any.
    """

    model: Model
    standardise: bool = False
    read_gains: Callable[[Any, int], Gains] | None = None

    def model_for(self, n_training_rows: int) -> Model:
        """The model, with no more neighbours than there are rows."""
        if self.model.name != "knn" or n_training_rows >= _NEIGHBOURS:
            return self.model
        (learner,) = self.model.learners
        fewer = clone(learner.estimator).set_params(n_neighbors=n_training_rows)
        return replace(self.model, learners=(replace(learner, estimator=fewer),))


def find_classifier(estimator: Any, argument: str, boosting_rounds: int = 1) -> Classifier:
    """The classifier for a name, or for a user's estimator, which is used as it is."""
    if hasattr(estimator, "get_params"):
        if isinstance(estimator, type) or kind_of_model(estimator, argument) != CLASSIFICATION:
            raise ValueError(
                f"{argument} must be a classifier such as LogisticRegression(), not {estimator!r}."
            )
        return Classifier(find_model(estimator, CLASSIFICATION), read_gains=_own_importances)
    name = one_of(estimator, [*_NAMES, *model_names(CLASSIFICATION)], argument)
    if name == "tree":
        tree = DecisionTreeClassifier(max_depth=6)
        return Classifier(_model(name, tree, TreeEngine), read_gains=_tree_gains)
    if name == XGBOOST:
        return Classifier(_model(name, _booster(boosting_rounds)), read_gains=_booster_gains)
    if name == "knn":
        return Classifier(_model(name, KNeighborsClassifier(_NEIGHBOURS)), standardise=True)
    if name == "naive_bayes":
        return Classifier(_model(name, GaussianNB()))
    model = find_model("gaussianSVC" if name == "svm" else name, CLASSIFICATION)
    read_gains = _ensemble_importances if name in ("RandomForest", "AdaBoostDT") else None
    return Classifier(replace(model, name=name), standardise=True, read_gains=read_gains)


def no_gains_error(name: str) -> ValueError:
    """The error for a strategy that reads a classifier which has nothing to read."""
    return ValueError(
        f"estimator '{name}' has no feature_importances_ with a value for each column, which the "
        "strategies 'importance' and 'model' need. Use estimator='tree', or strategy='score'."
    )


def _model(name: str, estimator: Any, engine: Any = None) -> Model:
    return Model(name, (Learner(name, estimator, "probability", engine),))


def _booster(n_rounds: int) -> Any:
    try:
        from xgboost import XGBClassifier
    except ImportError as error:
        raise ImportError(
            "This needs the xgboost package. Install it with: pip install xgboost"
        ) from error
    return XGBClassifier(
        n_estimators=n_rounds, max_depth=6, learning_rate=0.3, base_score=0.5, n_jobs=1
    )


def _tree_gains(fitted: Any, n_columns: int) -> Gains:
    """The fall in Gini impurity times rows. `feature_importances_` would be normalised."""
    tree = fitted.tree_
    forks = np.flatnonzero(tree.children_left >= 0)
    impurity = tree.impurity * tree.weighted_n_node_samples
    left, right = tree.children_left[forks], tree.children_right[forks]
    falls, columns = impurity[forks] - impurity[left] - impurity[right], tree.feature[forks]
    totals = np.bincount(columns, falls, minlength=n_columns).astype(float)
    return Gains(totals, np.isin(np.arange(n_columns), columns))


def _booster_gains(fitted: Any, n_columns: int) -> Gains:
    gains = fitted.get_booster().get_score(importance_type="total_gain")
    names = [f"f{column}" for column in range(n_columns)]
    return Gains(np.array([gains.get(name, 0.0) for name in names]), np.isin(names, list(gains)))


def _ensemble_importances(fitted: Any, n_columns: int) -> Gains:
    """A booster that found nothing better than chance has no importances, and used no column."""
    return _as_gains(getattr(fitted, "feature_importances_", np.zeros(n_columns)))


def _own_importances(fitted: Any, n_columns: int) -> Gains:
    last = final_step(fitted)
    importances = getattr(last, "feature_importances_", ())
    if np.shape(importances) != (n_columns,):
        raise no_gains_error(type(last).__name__)
    return _as_gains(importances)


def _as_gains(importances: Any) -> Gains:
    totals = np.nan_to_num(np.asarray(importances, dtype=float))
    return Gains(totals, totals != 0)
