"""The passes over a table. Rows stay on the executors; the driver gets numbers per feature."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from scipy import sparse

from fibe.arrays import Floats, Ints
from fibe.selectors.columns import Matrix
from fibe.selectors.moments import Moments, moments_of
from fibe.selectors.scores import Scorer, probe_score
from fibe.spark.batches import matrices

# Exact ranks and quantiles need a whole column in one task.
MAX_ROWS_IN_A_COLUMN = 50_000_000
_VALUES_IN_A_BLOCK = 4_000_000


@dataclass(frozen=True)
class Summary:
    """What one pass learns of some rows."""

    moments: Moments
    n_stored: Ints  # for each feature, its values apart from the zeros that sparse vectors imply


def summarise(rows: DataFrame, names: list[str]) -> Summary:
    """Check every value and take the moments, in one pass over `plain_rows`."""
    parts = rows.mapInArrow(partial(_summarise_partition, names=names), "summary binary")
    pooled = parts.repartition(1).mapInArrow(_pool_partitions, "summary binary").collect()
    summary = pickle.loads(pooled[0].summary) if pooled else None
    if summary is None:
        raise ValueError("The table has no rows. Check the filters that made it.")
    if isinstance(summary, ValueError):
        raise summary
    return summary


def score_columns(rows: DataFrame, summary: Summary, scorer: Scorer) -> Floats:
    """Score whole columns: one shuffle turns batches of rows into blocks of columns."""
    _check_column_fits(summary)
    pieces = rows.mapInArrow(
        partial(_cut_into_blocks, bounds=_block_bounds(summary)), "start long, piece binary"
    )

    def score_block(block: pa.Table) -> pa.Table:
        parts, labels = zip(*(pickle.loads(p.as_py()) for p in block["piece"]), strict=True)
        scores = scorer(_stack(parts), np.concatenate(labels))
        return pa.table({"start": block["start"][:1], "scores": [scores]})

    blocks = pieces.groupBy("start").applyInArrow(score_block, "start long, scores array<double>")
    return np.concatenate([scores for _, scores in sorted(blocks.collect())])


def score_probe(rows: DataFrame, summary: Summary, scorer: Scorer, seed: int) -> float:
    """Score a column of noise, in one task that reads only the labels."""
    _check_column_fits(summary)

    def score(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        y = np.concatenate([batch["label"].to_numpy() for batch in batches])
        yield pa.record_batch({"score": [probe_score(scorer, y, seed)]})

    return rows.select("label").repartition(1).mapInArrow(score, "score double").collect()[0].score


# Bad input travels as a value: raised in a task, it would be retried, then reach the user
# wrapped in a Java stack trace.
_Partial = Summary | ValueError | None


def _summarise_partition(
    batches: Iterable[pa.RecordBatch], names: list[str]
) -> Iterator[pa.RecordBatch]:
    summary: _Partial
    try:
        parts = (_summarise_batch(X, y, names) for X, y in matrices(batches, len(names)))
        summary = reduce(_pool, parts, None)
    except ValueError as problem:
        summary = problem
        deque(batches, maxlen=0)  # Spark discards a worker that leaves input unread
    yield pa.record_batch({"summary": [pickle.dumps(summary)]})


def _pool_partitions(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    parts = (pickle.loads(part.as_py()) for batch in batches for part in batch["summary"])
    yield pa.record_batch({"summary": [pickle.dumps(reduce(_pool, parts, None))]})


def _summarise_batch(X: Matrix, y: Floats, names: list[str]) -> Summary:
    if not np.isfinite(y).all():
        raise ValueError("The label has missing or infinite values. Drop those rows first.")
    with np.errstate(invalid="ignore"):
        moments = moments_of(X, y)
    unusable = ~np.isfinite(moments.magnitudes())
    if unusable.any():
        raise ValueError(
            f"Feature '{names[unusable.argmax()]}' has missing or infinite values. "
            "Impute them, or drop those rows, before selecting."
        )
    if isinstance(X, np.ndarray):
        n_stored = np.full(len(names), len(y))
    else:
        n_stored = np.bincount(X.indices, minlength=len(names))
    return Summary(moments, n_stored)


def _pool(first: _Partial, second: _Partial) -> _Partial:
    if first is None or isinstance(second, ValueError):
        return second
    if second is None or isinstance(first, ValueError):
        return first
    return Summary(first.moments + second.moments, first.n_stored + second.n_stored)


def _check_column_fits(summary: Summary) -> None:
    if summary.moments.n_rows > MAX_ROWS_IN_A_COLUMN:
        raise ValueError(
            f"The table has {summary.moments.n_rows:,} rows, but exact ranks, bins and the random "
            f"cut-off take at most {MAX_ROWS_IN_A_COLUMN:,}. Fit on a sample of the rows, or use "
            "Pearson correlation with another selectorType."
        )


def _block_bounds(summary: Summary) -> Ints:
    """Group columns by their stored values. Each block carries a copy of the label."""
    size = max(_VALUES_IN_A_BLOCK, summary.moments.n_rows)
    block_of_column = (np.cumsum(summary.n_stored) - summary.n_stored) // size
    return np.append(np.unique(block_of_column, return_index=True)[1], len(block_of_column))


def _cut_into_blocks(batches: Iterable[pa.RecordBatch], bounds: Ints) -> Iterator[pa.RecordBatch]:
    for X, y in matrices(batches, int(bounds[-1])):
        X = X if isinstance(X, np.ndarray) else X.tocsc()
        pieces = [
            pickle.dumps((X[:, start:stop], y))
            for start, stop in zip(bounds[:-1], bounds[1:], strict=True)
        ]
        yield pa.record_batch({"start": bounds[:-1], "piece": pieces})


def _stack(parts: tuple[Matrix, ...]) -> Matrix:
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    return sparse.vstack([sparse.coo_array(part) for part in parts], format="csc")
