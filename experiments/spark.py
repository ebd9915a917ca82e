"""Time the Spark stages beside UnivariateFeatureSelector, and print a Markdown table.

Each stage is first fitted on a tenth of the columns, which warms it up and shows whether its
number of jobs depends on the width.
"""

import argparse
import os
import sys
import time
from uuid import uuid4

from pyspark.ml.feature import UnivariateFeatureSelector
from pyspark.ml.functions import array_to_vector
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from real_tables import print_table

from fibe.spark import CorrelationSelector, GiniSelector, InfoGainSelector

N_PLANTED = 5


def local_session():
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()


def planted_table(spark, n_rows, n_columns):
    """Cached normal noise, in which the first columns are shifted by the class."""
    label = (F.col("id") % 2).cast("double")
    values = [F.randn(100 * i) + (0.2 * label if i < N_PLANTED else 0) for i in range(n_columns)]
    features = array_to_vector(F.array(values)).alias("features")
    table = spark.range(n_rows, numPartitions=4).select(features, label.alias("label")).cache()
    table.count()
    return table


def stages():
    """Name, stage and number of timings. The peer is first; its F-test ranks as Pearson does."""
    peer = UnivariateFeatureSelector(outputCol="kept").setSelectionThreshold(N_PLANTED)
    peer.setFeatureType("continuous").setLabelType("continuous")
    top = {"selectorType": "numTopFeatures", "numTopFeatures": N_PLANTED}
    return [
        ("`UnivariateFeatureSelector`, F-test", peer, 2),
        ("Pearson", CorrelationSelector(correlationType="pearson", **top), 2),
        ("Spearman", CorrelationSelector(**top), 1),
        ("Gini", GiniSelector(**top), 1),
        ("Information gain", InfoGainSelector(**top), 1),
    ]


def measure(stage, table):
    """Return the seconds and the jobs that a fit takes, and the planted columns that it finds."""
    context, group = table.sparkSession.sparkContext, uuid4().hex
    context.setJobGroup(group, type(stage).__name__)
    start = time.perf_counter()
    model = stage.fit(table)
    seconds = time.perf_counter() - start
    jobs = len(context.statusTracker().getJobIdsForGroup(group))
    return seconds, jobs, sum(index < N_PLANTED for index in model.selectedFeatures)


def report(spark, n_rows, n_columns):
    n_narrow = max(n_columns // 10, 1)
    narrow, wide = (planted_table(spark, n_rows, width) for width in (n_narrow, n_columns))
    narrow_jobs = [measure(stage, narrow)[1] for _, stage, _ in stages()]
    results = {
        name: min(measure(stage, wide) for _ in range(repeats)) for name, stage, repeats in stages()
    }
    peer_seconds = next(iter(results.values()))[0]
    print(f"{n_rows:,} cached rows by {n_columns:,} columns on `local[2]`; seconds to fit.\n")
    widths = f"Jobs at {n_narrow} columns", f"Jobs at {n_columns}"
    rows = [
        (name, f"{seconds:.1f}", f"{seconds / peer_seconds:.2f}×", fewer, jobs, found)
        for (name, (seconds, jobs, found)), fewer in zip(results.items(), narrow_jobs, strict=True)
    ]
    print_table(
        ["Stage", "Seconds", "Time against the F-test", *widths, f"Of {N_PLANTED} planted"], rows
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=100)
    size = parser.parse_args()
    with local_session() as session:
        report(session, size.rows, size.columns)
