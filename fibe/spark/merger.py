"""The union of several vector columns, matched by feature name."""

from typing import Any, Self

from pyspark.ml import Transformer
from pyspark.ml.param import TypeConverters
from pyspark.sql import DataFrame

from fibe.checks import listing
from fibe.spark.stage import Stage, declare
from fibe.spark.vectors import Slot, append_slots, check_output_is_new, read_slots


class VectorMerger(Stage, Transformer):
    """Add a vector column that has each feature of `inputCols` once, by first appearance.

    Parameters
    ----------
    inputCols : list of str
        Required: the vector columns to merge, usually the outputs of selectors.
    outputCol : str, optional
        The column to add.
    useFeaturesCol : bool, default=True
        Whether values come from `featureCol`. If False, from the first input that has the name.
    featureCol : str, default="features"
        The original vector column. `featuresCol` means the same.
    """

    inputCols, getInputCols, setInputCols = declare(
        "inputCols", "the vector columns to merge", TypeConverters.toListString, ()
    )
    useFeaturesCol, getUseFeaturesCol, setUseFeaturesCol = declare(
        "useFeaturesCol", "whether values come from featureCol", TypeConverters.toBoolean, True
    )
    featureCol, getFeatureCol, setFeatureCol = declare(
        "featureCol", "the original vector column", TypeConverters.toString, "features"
    )
    getFeaturesCol, setFeaturesCol = getFeatureCol, setFeatureCol

    def setParams(self, **parameters: Any) -> Self:
        """Set several parameters, and return the stage."""
        if "featuresCol" in parameters:
            parameters["featureCol"] = parameters.pop("featuresCol")
        return super().setParams(**parameters)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        if not self.getInputCols():
            raise ValueError("inputCols is empty. Name at least one vector column to merge.")
        check_output_is_new(dataset, self.getOutputCol())
        inputs = {source: read_slots(dataset, source) for source in self.getInputCols()}
        union: dict[str, Slot] = {}
        for slots in inputs.values():
            for slot in slots:
                union.setdefault(slot.name, slot)
        merged = list(union.values())
        if self.getUseFeaturesCol():
            original = inputs[self.getFeatureCol()] = read_slots(dataset, self.getFeatureCol())
            merged = _find(list(union), original)
        widths = {source: len(slots) for source, slots in inputs.items()}
        return append_slots(dataset, merged, widths, self.getOutputCol())


def _find(names: list[str], original: list[Slot]) -> list[Slot]:
    by_name = {slot.name: slot for slot in original}
    absent = [name for name in names if name not in by_name]
    if absent:
        raise ValueError(
            f"Column '{original[0].source}' has no feature named {listing(absent)}. Give the "
            "inputs the original's names, or set useFeaturesCol=False."
        )
    return [by_name[name] for name in names]
