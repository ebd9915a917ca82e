"""Fitted selectors: they add a vector column with the selected features, best first."""

from pyspark.ml import Model
from pyspark.ml.param import TypeConverters
from pyspark.sql import DataFrame

from fibe.spark.stage import Declaration, Stage, declare
from fibe.spark.vectors import append_slots, check_output_is_new, read_slots


class FeaturesStage(Stage):
    """A stage that reads one vector column."""

    featuresCol, getFeaturesCol, setFeaturesCol = declare(
        "featuresCol", "the vector column to select from", TypeConverters.toString, "features"
    )


class SelectorModel(FeaturesStage, Model):
    """The scores and the selection that a selector learned."""

    names = Declaration("each feature's name", TypeConverters.toListString)
    scores = Declaration("each feature's score", TypeConverters.toListFloat)
    selection = Declaration("the indices kept", TypeConverters.toListInt)

    @property
    def featureImportances(self) -> dict[str, float]:
        """The score of every feature, by name, in input order."""
        return dict(zip(self._required("names"), self._required("scores"), strict=True))

    @property
    def selectedFeatures(self) -> list[int]:
        """The indices of the selected features, best first."""
        return list(self._required("selection"))

    def _transform(self, dataset: DataFrame) -> DataFrame:
        source, trained = self.getFeaturesCol(), self._required("names")
        check_output_is_new(dataset, self.getOutputCol())
        slots = read_slots(dataset, source, fallback_width=len(trained))
        _check_like_training([slot.name for slot in slots], trained, source)
        selected = [slots[index] for index in self.selectedFeatures]
        return append_slots(dataset, selected, {source: len(slots)}, self.getOutputCol())


def _check_like_training(names: list[str], trained: list[str], source: str) -> None:
    renamed = {name for name, before in zip(names, trained, strict=False) if name != before}
    if len(names) != len(trained):
        problem = f"vectors of length {len(names)}, but the model was fitted on {len(trained)}"
    elif renamed.intersection(trained):
        problem = "features that the model was fitted on, but in another order"
    else:
        return
    raise ValueError(f"Column '{source}' has {problem}. Assemble it as you did for fit.")


class CorrelationSelectorModel(SelectorModel):
    """A fitted `CorrelationSelector`."""


class GiniSelectorModel(SelectorModel):
    """A fitted `GiniSelector`."""


class InfoGainSelectorModel(SelectorModel):
    """A fitted `InfoGainSelector`."""


class ImportanceSelectorModel(SelectorModel):
    """A fitted `ImportanceSelector`."""


class LRSelectorModel(SelectorModel):
    """A fitted `LRSelector`."""
