"""The base of the five selectors: shared parameters, and the steps of a fit."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

from pyspark.ml import Estimator
from pyspark.ml.param import TypeConverters
from pyspark.sql import DataFrame

from fibe.arrays import Floats
from fibe.selectors.cutoffs import NUM_TOP_FEATURES, PERCENTILE, RANDOM_CUTOFF, Cutoff, read_cutoff
from fibe.spark.models import FeaturesStage, SelectorModel
from fibe.spark.stage import declare
from fibe.spark.vectors import check_output_is_new, read_slots

# Each feature's score, and a function that scores the probe if the cut-off asks for it.
Scored = tuple[Floats, Callable[[], float]]


class Selector(FeaturesStage, Estimator):
    """Scores the features of a vector column and keeps the best."""

    _model: ClassVar[type[SelectorModel]]

    labelCol, getLabelCol, setLabelCol = declare(
        "labelCol", "the numeric outcome column", TypeConverters.toString, "label"
    )
    selectorType, getSelectorType, setSelectorType = declare(
        "selectorType",
        "the cut-off: 'percentile', 'numTopFeatures' or 'randomCutOff'",
        TypeConverters.toString,
        "percentile",
    )
    numTopFeatures, getNumTopFeatures, setNumTopFeatures = declare(
        "numTopFeatures", "the number of features to keep", TypeConverters.toInt, NUM_TOP_FEATURES
    )
    percentile, getPercentile, setPercentile = declare(
        "percentile",
        "the fraction of features to keep, from 0 to 1",
        TypeConverters.toFloat,
        PERCENTILE,
    )
    randomCutOff, getRandomCutOff, setRandomCutOff = declare(
        "randomCutOff",
        "the fraction to keep of the features that score below the probe",
        TypeConverters.toFloat,
        RANDOM_CUTOFF,
    )
    seed, getSeed, setSeed = declare(
        "seed", "the seed of the random probe", TypeConverters.toInt, 0
    )

    @abstractmethod
    def _score(self, dataset: DataFrame, names: list[str], cutoff: Cutoff) -> Scored:
        """Check the stage's own parameters, then score the features called `names`."""

    def _fit(self, dataset: DataFrame) -> SelectorModel:
        spelling = ("selectorType", "numTopFeatures", "percentile", "randomCutOff")
        cutoff = read_cutoff({name: self.getOrDefault(name) for name in spelling}, spelling)
        check_output_is_new(dataset, self.getOutputCol())
        names = [slot.name for slot in read_slots(dataset, self.getFeaturesCol())]
        scores, probe = self._score(dataset, names, cutoff)
        return self._model(
            featuresCol=self.getFeaturesCol(),
            outputCol=self.getOutputCol(),
            names=names,
            scores=scores.tolist(),
            selection=cutoff.choose(scores, probe),
        )
