import numpy as np
import pytest

from tests.selectors import filter_cases as cases
from tests.selectors.filter_cases import IRIS

pytest.importorskip("pyspark", reason="PySpark is not installed")
pytestmark = pytest.mark.xdist_group("spark")

from py4j.protocol import Py4JJavaError  # noqa: E402
from pyspark.ml import Pipeline, PipelineModel  # noqa: E402
from pyspark.ml.feature import StringIndexer, VectorAssembler  # noqa: E402
from pyspark.ml.linalg import SparseVector, Vectors  # noqa: E402

import fibe.spark as stages  # noqa: E402
from fibe.spark import ImportanceSelector, LRSelector, VectorMerger  # noqa: E402

SHARED = {
    "featuresCol": "x",
    "labelCol": "y",
    "outputCol": "z",
    "selectorType": "randomCutOff",
    "numTopFeatures": 3,
    "percentile": 0.2,
    "randomCutOff": 0.3,
    "seed": 4,
}
PARAMETERS = {
    stages.CorrelationSelector: SHARED | {"correlationType": "pearson"},
    stages.GiniSelector: SHARED | {"numBins": 3},
    stages.InfoGainSelector: SHARED | {"numBins": 0},
    ImportanceSelector: SHARED | {"featureWeights": Vectors.dense(1, 2)},
    LRSelector: SHARED | {"scaleCoefficients": True, "normalize": "sum"},
    VectorMerger: {"inputCols": ["a"], "useFeaturesCol": False, "featuresCol": "x"},
}


def values(frame, name):
    return [row[name].toArray().tolist() for row in frame.select(f"`{name}`").collect()]


def names(frame, name):
    groups = frame.schema[name].metadata["ml_attr"]["attrs"].values()
    slots = sorted((slot["idx"], slot["name"]) for group in groups for slot in group)
    return [slot_name for _, slot_name in slots]


def settings(stage):
    return {param.name: value for param, value in stage.extractParamMap().items()}


@pytest.fixture(scope="module")
def model(table):
    selector = ImportanceSelector(featureWeights=cases.WEIGHTS, outputCol="kept")
    return selector.fit(table(IRIS, names="abcd"))


@pytest.mark.parametrize(("stage_type", "parameters"), PARAMETERS.items())
def test_each_parameter_has_a_keyword_a_setter_and_a_getter(stage_type, parameters):
    by_keyword, by_setter = stage_type(**parameters).copy(), stage_type()
    for name, value in parameters.items():
        title = name[0].upper() + name[1:]
        assert getattr(by_setter, f"set{title}")(value) is by_setter
        assert getattr(by_setter, f"get{title}")() == getattr(by_keyword, f"get{title}")() == value


@pytest.mark.parametrize(("stage_type", "parameters"), PARAMETERS.items())
def test_a_cleared_parameter_returns_to_its_default(stage_type, parameters):
    stage = stage_type(**parameters)
    for param in stage.params:
        stage.clear(param)
    assert settings(stage) == settings(stage_type()) | {"outputCol": f"{stage.uid}__output"}


def test_a_misspelt_parameter_is_refused():
    with pytest.raises(TypeError, match="Did you mean 'numBins'"):
        stages.GiniSelector(nBins=3)


def test_unfitted_stages_survive_saving(spark, tmp_path):
    saved = [stage_type(**parameters) for stage_type, parameters in PARAMETERS.items()]
    saved[4].setCoefficientMatrix(np.array(cases.COEFFICIENTS))
    Pipeline(stages=saved).save(str(tmp_path / "pipeline"))
    loaded = Pipeline.load(str(tmp_path / "pipeline")).getStages()
    assert [(type(s), s.uid, settings(s)) for s in loaded] == [
        (type(s), s.uid, settings(s)) for s in saved
    ]


def test_worked_pipeline_survives_saving(table, tmp_path):
    frame = table(cases.TINY, cases.TINY_LABELS)
    filters = [getattr(stages, name)() for name in cases.TINY_SCORES]
    merger = VectorMerger(inputCols=[f.getOutputCol() for f in filters], outputCol="merged")
    Pipeline(stages=[*filters, merger]).fit(frame).save(str(tmp_path / "model"))

    loaded = PipelineModel.load(str(tmp_path / "model"))

    for fitted, scores in zip(loaded.stages[:3], cases.TINY_SCORES.values(), strict=True):
        assert fitted.selectedFeatures == [2, 3]
        np.testing.assert_allclose(list(fitted.featureImportances.values()), scores, atol=1e-6)
    merged = loaded.transform(frame)
    assert values(merged, "merged") == cases.TINY_MERGED
    assert names(merged, "merged") == ["features_2", "features_3"]


def test_a_model_saves_alone_and_copies_independently(model, table, tmp_path):
    model.save(str(tmp_path / "model"))
    loaded = stages.ImportanceSelectorModel.load(str(tmp_path / "model"))
    copy = loaded.copy().setFeaturesCol("lab.values").setOutputCol("best.two")
    result = copy.transform(table(IRIS[:1]).withColumnRenamed("features", "lab.values"))
    assert result.columns == ["lab.values", "best.two"]
    assert values(result, "best.two") == [[0.2, 1.4]]
    assert settings(loaded) == settings(model)


def test_output_is_best_first_and_keeps_the_kind_of_vector(spark, model):
    vectors = [Vectors.dense(0, 0, 0, 4), Vectors.sparse(4, {0: 1, 2: 3, 3: 4})]
    result = model.transform(spark.createDataFrame([(v,) for v in vectors], ["features"]))
    kept = [row.kept for row in result.collect()]
    assert [vector.toArray().tolist() for vector in kept] == [[4, 0], [4, 3]]
    assert [isinstance(vector, SparseVector) for vector in kept] == [False, True]


def test_nominal_attributes_are_kept(spark):
    frame = spark.sql("VALUES (61, 'f', 7), (45, 'm', 8) AS t(age, text, dose)")
    steps = [
        StringIndexer(inputCol="text", outputCol="sex"),
        VectorAssembler(inputCols=["age", "sex", "dose"], outputCol="features"),
        ImportanceSelector(featureWeights=[0, 2, 1], percentile=0.7, outputCol="kept"),
    ]
    result = Pipeline(stages=steps).fit(frame).transform(frame)
    assert result.schema["kept"].metadata["ml_attr"]["attrs"] == {
        "nominal": [{"idx": 0, "name": "sex", "vals": ["f", "m"]}],
        "numeric": [{"idx": 1, "name": "dose"}],
    }


def test_a_model_refuses_vectors_unlike_those_of_training(model, table):
    with pytest.raises(ValueError, match="length 3.*fitted on 4"):
        model.transform(table(IRIS[:, :3]))
    for moved in ("dcba", "bcde"):
        with pytest.raises(ValueError, match="another order"):
            model.transform(table(IRIS, names=moved))
    with pytest.raises(ValueError, match="already exists"):
        model.transform(model.transform(table(IRIS)))
    with pytest.raises(Py4JJavaError, match="not of length 4"):
        model.transform(table(IRIS[:1]).union(table(np.ones((1, 5))))).collect()


def test_an_empty_table_stays_empty(model, table):
    assert model.transform(table(IRIS).limit(0)).collect() == []


@pytest.fixture(scope="module")
def overlapping(table):
    first = table([[30, 10]], names="ca").withColumnRenamed("features", "first")
    second = table([[100, np.inf]], names="ab").withColumnRenamed("features", "second")
    return table([[1, 2, 3]], names="abc").crossJoin(first).crossJoin(second)


@pytest.mark.parametrize(("original", "expected"), [(True, [3, 1, 2]), (False, [30, 10, np.inf])])
def test_merger_orders_by_first_appearance(overlapping, original, expected):
    merger = VectorMerger(inputCols=["first", "second"], outputCol="all", useFeaturesCol=original)
    merged = merger.transform(overlapping)
    assert merged.columns == [*overlapping.columns, "all"]
    assert names(merged, "all") == ["c", "a", "b"]
    assert values(merged, "all") == [expected]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"inputCols": []}, "empty"),
        ({"inputCols": ["third"]}, "no column 'third'"),
        ({"inputCols": ["first"], "featureCol": "second"}, "no feature named 'c'"),
        ({"inputCols": ["first"], "outputCol": "second"}, "already exists"),
    ],
)
def test_bad_merges_are_refused(overlapping, parameters, message):
    with pytest.raises(ValueError, match=message):
        VectorMerger(**parameters).transform(overlapping)
