"""Selectors that read a model's weights, after Marc Kaminski's spark-FeatureSelection."""

from abc import abstractmethod
from contextlib import nullcontext
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags

from fibe.arrays import Floats
from fibe.checks import flag, known_names, one_of, seed_from
from fibe.scoring.model import seeded
from fibe.selectors.cutoffs import NUM_TOP_FEATURES, PERCENTILE, RANDOM_CUTOFF
from fibe.selectors.liblinear import LIBLINEAR_LOCK, uses_liblinear
from fibe.selectors.names import input_names, output_names
from fibe.selectors.ranking import RankingSelector
from fibe.selectors.weights import NORMALIZERS, checked_weights, coefficient_scores
from fibe.task import CLASSIFICATION, Task


class _WeightSelector(RankingSelector):
    """Takes weights from the parameter `_argument`, or from a fitted model's `_attribute`."""

    _argument: ClassVar[str]
    _attribute: ClassVar[str]
    _default_kind: ClassVar[str | None]
    estimator: Any

    @abstractmethod
    def _default_model(self, task: Task) -> Any:
        """The model to fit when the user gives neither weights nor an estimator."""

    def _weights(self, X: Any, y: Any, *, rows: bool) -> tuple[Floats, Any]:
        """The weights, and the data to which they apply."""
        supplied = getattr(self, self._argument)
        if supplied is None:
            self.estimator_ = self._fitted_model(X, y)
            weights, seen = self._read_model(X)
            source = f"The estimator's {self._attribute}"
        elif self.estimator is None:
            seen = self._checked_table(X)
            weights, source = self._in_column_order(supplied), self._argument
        else:
            raise ValueError(f"Give {self._argument} or estimator, not both.")
        return checked_weights(weights, self.n_features_in_, source, rows=rows), seen

    def _fitted_model(self, X: Any, y: Any) -> Any:
        if self.estimator is None:
            data = self._checked(X, y, kind=self._default_kind)
            model, outcome = self._default_model(data.task), data.y
        else:
            model = clone(self.estimator)
            data = self._checked(X, y, kind=CLASSIFICATION if is_classifier(model) else None)
            outcome = data.task.decode(data.y)  # the user's own labels, which class_weight may name
        with LIBLINEAR_LOCK if uses_liblinear(model) else nullcontext():
            return seeded(model, seed_from(self.random_state)).fit(X, outcome)

    def _read_model(self, X: Any) -> tuple[Any, Any]:
        model, names = self.estimator_, input_names(self)
        if isinstance(model, Pipeline):
            preparation, model = model[:-1], model[-1]
            if len(preparation):
                if output_names(preparation, names, "estimator") != names:
                    raise ValueError(
                        "The estimator's steps add, drop or reorder columns, so its weights do "
                        "not match those of X. Put those steps before the selector."
                    )
                X = preparation.transform(X)
        if not hasattr(model, self._attribute):
            raise ValueError(
                f"estimator {type(model).__name__} has no {self._attribute}. Use "
                "ImportanceSelector for forests and boosting, and LRSelector for linear models."
            )
        return getattr(model, self._attribute), X

    def _in_column_order(self, weights: Any) -> Any:
        """Match weights to columns by name, if both have names."""
        if isinstance(weights, pd.Series):
            weights = weights.to_frame().T
        if not isinstance(weights, pd.DataFrame) or not hasattr(self, "feature_names_in_"):
            return weights
        if not all(isinstance(name, str) for name in weights.columns):
            return weights
        known_names(weights.columns, self.feature_names_in_, self._argument)
        return weights.reindex(columns=self.feature_names_in_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = getattr(self, self._argument) is None
        return tags


class ImportanceSelector(_WeightSelector):
    """Keep the features with the largest importances.

    Parameters
    ----------
    feature_weights : array-like of shape (n_features,), optional
        Importances that you already have. A Series is matched by name. `fit` then needs no `y`.
    estimator : estimator with `feature_importances_`, optional
        Cloned and fitted as `estimator_`. With neither argument, a random forest of 100 trees:
        a classifier for text or two-valued outcomes, otherwise a regressor.
    <shared>
    """

    _argument, _attribute, _default_kind = "feature_weights", "feature_importances_", None

    def __init__(
        self,
        *,
        feature_weights: Any = None,
        estimator: Any = None,
        selector_type: str = "percentile",
        num_top_features: int = NUM_TOP_FEATURES,
        percentile: float = PERCENTILE,
        random_cutoff: float = RANDOM_CUTOFF,
        random_state: Any = None,
    ) -> None:
        super().__init__(selector_type, num_top_features, percentile, random_cutoff, random_state)
        self.feature_weights = feature_weights
        self.estimator = estimator

    def fit(self, X: Any, y: Any = None) -> Self:
        """Score the columns of `X`, fitting a model to `y` unless weights were given."""
        cutoff = self._cutoff()
        scores, _ = self._weights(X, y, rows=False)
        self._keep_best(scores, cutoff, scores.mean)
        return self

    def _default_model(self, task: Task) -> Any:
        forest = RandomForestClassifier if task.kind == CLASSIFICATION else RandomForestRegressor
        return forest(n_estimators=100)


class LRSelector(_WeightSelector):
    """Keep the features with the largest absolute coefficients, summed over classes.

    Parameters
    ----------
    coefficient_matrix : array-like of shape (n_classes, n_features) or (n_features,), optional
        Coefficients that you already have. A Series or DataFrame is matched by name. `fit` then
        needs no `y`.
    estimator : estimator with `coef_`, optional
        Cloned and fitted as `estimator_`; a Pipeline may scale the columns first. With neither
        argument, L1 logistic regression with C=1 on standardised features.
    scale_coefficients : bool, default=False
        Multiply by each feature's largest absolute value, in the data that the model saw.
    normalize : {"max", "sum"}, default="max"
        What the scores are divided by. The ranking is the same.
    <shared>
    """

    _argument, _attribute, _default_kind = "coefficient_matrix", "coef_", CLASSIFICATION

    def __init__(
        self,
        *,
        coefficient_matrix: Any = None,
        estimator: Any = None,
        scale_coefficients: bool = False,
        normalize: str = "max",
        selector_type: str = "percentile",
        num_top_features: int = NUM_TOP_FEATURES,
        percentile: float = PERCENTILE,
        random_cutoff: float = RANDOM_CUTOFF,
        random_state: Any = None,
    ) -> None:
        super().__init__(selector_type, num_top_features, percentile, random_cutoff, random_state)
        self.coefficient_matrix = coefficient_matrix
        self.estimator = estimator
        self.scale_coefficients = scale_coefficients
        self.normalize = normalize

    def fit(self, X: Any, y: Any = None) -> Self:
        """Score the columns of `X`, fitting a model to `y` unless coefficients were given."""
        cutoff = self._cutoff()
        normalize = one_of(self.normalize, NORMALIZERS, "normalize")
        scale = flag(self.scale_coefficients, "scale_coefficients")
        coefficients, seen = self._weights(X, y, rows=True)
        magnitudes = np.abs(np.asarray(seen, dtype=float)).max(axis=0) if scale else 1.0
        scores = coefficient_scores(coefficients, magnitudes, normalize)
        self._keep_best(scores, cutoff, scores.mean)
        return self

    def _default_model(self, task: Task) -> Any:
        solver = "liblinear" if task.n_classes == 2 else "saga"  # liblinear is faster, but binary
        model = LogisticRegression(C=1.0, l1_ratio=1.0, solver=solver, max_iter=5000)
        return make_pipeline(StandardScaler(), model)
