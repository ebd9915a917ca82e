"""The three filters as Spark estimators."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from pyspark.ml.param import TypeConverters
from pyspark.sql import DataFrame
from pyspark.sql.types import NumericType

from fibe.arrays import Floats
from fibe.checks import one_of, seed_from, whole_number
from fibe.selectors.cutoffs import Cutoff, checked_bins
from fibe.selectors.scores import CORRELATIONS, Scorer, gini_gain, information_gain, pearson
from fibe.spark.batches import column, plain_rows
from fibe.spark.models import CorrelationSelectorModel, GiniSelectorModel, InfoGainSelectorModel
from fibe.spark.passes import score_columns, score_probe, summarise
from fibe.spark.selector import Scored, Selector
from fibe.spark.stage import declare
from fibe.spark.vectors import find_field
from fibe.task import CLASSIFICATION, MAX_CLASSES, make_task


class _Filter(Selector):
    def _filter(
        self, dataset: DataFrame, names: list[str], scorer: Scorer, *, classes: bool
    ) -> Scored:
        seed = seed_from(whole_number(self.getSeed(), "seed", minimum=0))
        label = find_field(dataset, self.getLabelCol())
        if not isinstance(label.dataType, NumericType):
            raise ValueError(
                f"Label '{label.name}' holds {label.dataType.simpleString()}, but must be numeric. "
                "Cast it, or code it with StringIndexer."
            )
        rows = plain_rows(dataset, self.getFeaturesCol(), column(label.name))
        if classes:
            _check_classes(rows)
        summary = summarise(rows, names)
        if summary.moments.lowest[-1] == summary.moments.highest[-1]:
            raise ValueError(
                f"Label '{label.name}' is constant, so there is nothing to predict. "
                "Check that it is the right column."
            )
        probe = partial(score_probe, rows, summary, scorer, seed)
        if scorer is pearson:
            return summary.moments.correlations(), probe
        return score_columns(rows, summary, scorer), probe


def _check_classes(rows: DataFrame) -> None:
    """Refuse a continuous label, having fetched just enough distinct values to tell."""
    labels = [row.label for row in rows.select("label").dropna().distinct().take(MAX_CLASSES + 1)]
    if len(labels) > MAX_CLASSES:
        raise ValueError(
            f"The label has over {MAX_CLASSES} distinct values, so it looks continuous and not "
            "like classes. Use CorrelationSelector, or recode it into a few classes."
        )
    if len(labels) > 1:
        make_task(labels, CLASSIFICATION)


class CorrelationSelector(_Filter):
    """Keep the features with the largest absolute correlation with the label.

    Parameters
    ----------
    correlationType : {"spearman", "pearson"}, default="spearman"
        Ranks are exact, with ties averaged. Pearson's takes a single pass, and no shuffle.
    **parameters
        Those of every selector; `explainParams()` lists them.
    """

    _model = CorrelationSelectorModel

    correlationType, getCorrelationType, setCorrelationType = declare(
        "correlationType",
        "the correlation: 'spearman' or 'pearson'",
        TypeConverters.toString,
        "spearman",
    )

    def _score(self, dataset: DataFrame, names: list[str], cutoff: Cutoff) -> Scored:
        scorer = CORRELATIONS[one_of(self.getCorrelationType(), CORRELATIONS, "correlationType")]
        return self._filter(dataset, names, scorer, classes=False)


class _BinnedFilter(_Filter):
    _gain: ClassVar[Callable[..., Floats]]

    numBins, getNumBins, setNumBins = declare(
        "numBins", "the number of quantile bins, or 0 for no binning", TypeConverters.toInt, 10
    )

    def _score(self, dataset: DataFrame, names: list[str], cutoff: Cutoff) -> Scored:
        n_bins = checked_bins(self.getNumBins() or None, cutoff, "numBins")
        return self._filter(dataset, names, partial(self._gain, n_bins=n_bins), classes=True)


class GiniSelector(_BinnedFilter):
    """Keep the features that most reduce the Gini impurity of the classes.

    Parameters
    ----------
    numBins : int, default=10
        Features are scored in at most this many exact quantile bins. 0 takes each value as it is.
    **parameters
        Those of every selector; `explainParams()` lists them.
    """

    _model = GiniSelectorModel
    _gain = staticmethod(gini_gain)


class InfoGainSelector(_BinnedFilter):
    """Keep the features that share the most information with the classes, in bits.

    Parameters
    ----------
    numBins : int, default=10
        Features are scored in at most this many exact quantile bins. 0 takes each value as it is.
    **parameters
        Those of every selector; `explainParams()` lists them.
    """

    _model = InfoGainSelectorModel
    _gain = staticmethod(information_gain)
