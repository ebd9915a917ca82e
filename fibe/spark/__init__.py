"""The filter selectors as PySpark ML stages, after Marc Kaminski's spark-FeatureSelection."""

try:
    import pyarrow  # noqa: F401
    import pyspark  # noqa: F401
except ImportError as error:
    raise ImportError(
        "fibe.spark needs PySpark and PyArrow, and Java 17 or later. "
        "They are the extra fibe[spark]: pip install pyspark pyarrow"
    ) from error

from fibe.spark.embedded import ImportanceSelector, LRSelector
from fibe.spark.filters import CorrelationSelector, GiniSelector, InfoGainSelector
from fibe.spark.merger import VectorMerger
from fibe.spark.models import (
    CorrelationSelectorModel,
    GiniSelectorModel,
    ImportanceSelectorModel,
    InfoGainSelectorModel,
    LRSelectorModel,
)

__all__ = [
    "CorrelationSelector",
    "CorrelationSelectorModel",
    "GiniSelector",
    "GiniSelectorModel",
    "ImportanceSelector",
    "ImportanceSelectorModel",
    "InfoGainSelector",
    "InfoGainSelectorModel",
    "LRSelector",
    "LRSelectorModel",
    "VectorMerger",
]
