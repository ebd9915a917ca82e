"""The two selectors that read a model's weights, as Spark estimators. They need no label."""

from typing import Any

import numpy as np
from pyspark.ml.linalg import DenseMatrix, DenseVector, Matrix, Vector
from pyspark.ml.param import TypeConverters
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from fibe.checks import one_of
from fibe.selectors.cutoffs import Cutoff
from fibe.selectors.moments import Moments
from fibe.selectors.weights import NORMALIZERS, checked_weights, coefficient_scores
from fibe.spark.batches import plain_rows
from fibe.spark.models import ImportanceSelectorModel, LRSelectorModel
from fibe.spark.passes import summarise
from fibe.spark.selector import Scored, Selector
from fibe.spark.stage import declare


def _as_lists(weights: Any) -> list[Any]:
    """Convert weights to nested lists, since Spark saves the parameters as JSON."""
    values = weights.toArray() if isinstance(weights, Vector | Matrix) else weights
    return np.atleast_1d(np.asarray(values, dtype=float)).tolist()


class _WeightSelector(Selector):
    def _checked_moments(self, dataset: DataFrame, names: list[str]) -> Moments:
        """Pass over the features once, which refuses the same values as the filters do."""
        return summarise(plain_rows(dataset, self.getFeaturesCol(), F.lit(0)), names).moments


class ImportanceSelector(_WeightSelector):
    """Keep the features with the largest importances.

    Parameters
    ----------
    featureWeights : Vector or list of float
        Required: one for each feature, such as a fitted forest's `featureImportances`.
    **parameters
        Those of every selector; `explainParams()` lists them.
    """

    _model = ImportanceSelectorModel

    featureWeights, _, setFeatureWeights = declare(
        "featureWeights", "the importance of each feature", _as_lists
    )

    def getFeatureWeights(self) -> DenseVector:
        """Get the importance of each feature."""
        return DenseVector(self._required("featureWeights"))

    def _score(self, dataset: DataFrame, names: list[str], cutoff: Cutoff) -> Scored:
        scores = checked_weights(self._required("featureWeights"), len(names), "featureWeights")
        self._checked_moments(dataset, names)
        return scores, scores.mean


class LRSelector(_WeightSelector):
    """Keep the features with the largest absolute coefficients, summed over classes.

    Parameters
    ----------
    coefficientMatrix : Matrix, Vector or nested list
        Required: a row for each class, or one row, as a fitted logistic regression has it.
    scaleCoefficients : bool, default=False
        Multiply by each feature's largest absolute value. Fit on the data that the model saw.
    normalize : {"max", "sum"}, default="max"
        What the scores are divided by. The ranking is the same.
    **parameters
        Those of every selector; `explainParams()` lists them.
    """

    _model = LRSelectorModel

    coefficientMatrix, _, setCoefficientMatrix = declare(
        "coefficientMatrix", "the coefficients, classes by features", _as_lists
    )
    scaleCoefficients, getScaleCoefficients, setScaleCoefficients = declare(
        "scaleCoefficients",
        "whether to multiply by each feature's largest absolute value",
        TypeConverters.toBoolean,
        False,
    )
    normalize, getNormalize, setNormalize = declare(
        "normalize", "what divides the scores: 'max' or 'sum'", TypeConverters.toString, "max"
    )

    def getCoefficientMatrix(self) -> DenseMatrix:
        """Get the coefficients, classes by features."""
        rows = np.atleast_2d(self._required("coefficientMatrix"))
        return DenseMatrix(rows.shape[0], rows.shape[1], rows.ravel(order="F"))

    def _score(self, dataset: DataFrame, names: list[str], cutoff: Cutoff) -> Scored:
        normalize = one_of(self.getNormalize(), NORMALIZERS, "normalize")
        supplied = self._required("coefficientMatrix")
        coefficients = checked_weights(supplied, len(names), "coefficientMatrix", rows=True)
        moments = self._checked_moments(dataset, names)
        magnitudes = moments.magnitudes() if self.getScaleCoefficients() else 1.0
        scores = coefficient_scores(coefficients, magnitudes, normalize)
        return scores, scores.mean
