"""Rows of Spark vectors as NumPy or SciPy matrices, on the executors."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from scipy import sparse

from fibe.arrays import Floats
from fibe.selectors.columns import Matrix


def plain_rows(dataset: DataFrame, features: str, label: Column) -> DataFrame:
    """Select the parts of a vector column, and the label, in the form that `matrices` reads."""
    vector = F.unwrap_udt(column(features))
    return dataset.select(
        vector["size"].alias("size"),
        # A dense vector's indices are null, and Spark writes a run of null lists to Arrow in
        # quadratic time.
        F.coalesce(vector["indices"], F.array().cast("array<int>")).alias("indices"),
        vector["values"].alias("values"),
        label.cast("double").alias("label"),
    )


def column(name: str) -> Column:
    """Refer to a top-level column, even if its name has a dot in it."""
    return F.col("`" + name.replace("`", "``") + "`")


def matrices(batches: Iterable[pa.RecordBatch], width: int) -> Iterator[tuple[Matrix, Floats]]:
    """Yield the features and the label of each batch; sparse if any of its vectors is."""
    for batch in batches:
        if batch.num_rows:
            yield _matrix(batch, width), batch["label"].to_numpy(zero_copy_only=False)


def _matrix(batch: pa.RecordBatch, width: int) -> Matrix:
    if batch["values"].null_count:
        raise ValueError("Some rows have a missing feature vector. Drop those rows first.")
    values = batch["values"].flatten().to_numpy()
    n_stored = batch["values"].value_lengths().to_numpy()
    is_sparse = batch["size"].is_valid().to_numpy(zero_copy_only=False)
    lengths = np.where(is_sparse, batch["size"].fill_null(0).to_numpy(), n_stored)
    if (lengths != width).any():
        raise ValueError(
            f"The feature vectors differ in length: expected {width}, found "
            f"{lengths[lengths != width][0]}. Assemble every row from the same columns."
        )
    if not is_sparse.any():
        return values.reshape(-1, width)
    starts = np.append(0, np.cumsum(n_stored))
    indices = np.arange(len(values)) - np.repeat(starts[:-1], n_stored)
    indices[np.repeat(is_sparse, n_stored)] = batch["indices"].flatten().to_numpy()
    return sparse.csr_array((values, indices, starts), shape=(batch.num_rows, width))
