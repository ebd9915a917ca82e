import os
import shutil
import sys

import pytest


@pytest.fixture(scope="session")
def spark():
    """One small session that listens on the loopback interface only."""
    sql = pytest.importorskip("pyspark.sql", reason="PySpark is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java, which is not installed")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "40",  # several batches in a partition
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # short jobs repay no more
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def table(spark):
    """Build a DataFrame of dense vectors, quickly since Arrow needs no Python worker."""
    import numpy as np
    import pyarrow as pa
    from pyspark.ml.functions import array_to_vector

    def build(features, label=None, names=None):
        columns = {"features": np.asarray(features, dtype=float).tolist()}
        if label is not None:
            columns["label"] = np.asarray(label).tolist()
        frame = spark.createDataFrame(pa.table(columns))
        frame = frame.withColumn("features", array_to_vector("features"))
        if names is None:
            return frame
        slots = [{"idx": index, "name": name} for index, name in enumerate(names)]
        group = {"attrs": {"numeric": slots}, "num_attrs": len(names)}
        return frame.withMetadata("features", {"ml_attr": group})

    return build
