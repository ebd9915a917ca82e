import numpy as np
import pytest

import fibe
from tests.selectors import filter_cases as cases
from tests.selectors.filter_cases import IRIS, SPECIES

pytest.importorskip("pyspark", reason="PySpark is not installed")
pytestmark = pytest.mark.xdist_group("spark")

from pyspark.ml.linalg import DenseMatrix, Vectors  # noqa: E402

import fibe.spark as stages  # noqa: E402
from fibe.spark import passes  # noqa: E402

SPARK_NAMES = {
    "selector_type": "selectorType",
    "num_top_features": "numTopFeatures",
    "random_cutoff": "randomCutOff",
    "random_state": "seed",
    "n_bins": "numBins",
    "correlation_type": "correlationType",
    "feature_weights": "featureWeights",
    "coefficient_matrix": "coefficientMatrix",
    "scale_coefficients": "scaleCoefficients",
}


def stage(name, options):
    """The Spark twin of a scikit-learn selector."""
    parameters = {SPARK_NAMES.get(key, key): value for key, value in options.items()}
    if (kind := parameters.get("selectorType")) in SPARK_NAMES:
        parameters["selectorType"] = SPARK_NAMES[kind]
    if options.get("n_bins", 10) is None:
        parameters["numBins"] = 0
    return getattr(stages, name)(**parameters)


def scores_of(model):
    return list(model.featureImportances.values())


@pytest.mark.parametrize(("name", "options", "X", "y", "expected"), cases.SCORES)
def test_worked_scores(table, name, options, X, y, expected):
    model = stage(name, options).fit(table(X, y))
    assert type(model) is getattr(stages, f"{name}Model")
    np.testing.assert_allclose(scores_of(model), expected, atol=1e-6)


@pytest.mark.parametrize(("weights", "options", "expected"), cases.SELECTIONS)
def test_worked_selections(table, weights, options, expected):
    selector = stage("ImportanceSelector", options).setFeatureWeights(weights)
    assert selector.fit(table([weights])).selectedFeatures == expected


@pytest.mark.parametrize(("name", "options", "culprit"), cases.BAD_PARAMETERS)
def test_bad_parameters_are_named(table, name, options, culprit):
    with pytest.raises(ValueError, match=SPARK_NAMES.get(culprit, culprit)):
        stage(name, options).fit(table(IRIS, SPECIES, "abcd"))


@pytest.mark.parametrize(
    ("name", "options", "oracle"),
    [
        ("CorrelationSelector", {"correlation_type": "pearson"}, cases.expected_pearson),
        ("CorrelationSelector", {}, cases.expected_spearman),
        ("InfoGainSelector", {}, cases.expected_information),
    ],
)
def test_mixed_vectors_in_several_blocks_are_exact(spark, monkeypatch, name, options, oracle):
    monkeypatch.setattr(passes, "_VALUES_IN_A_BLOCK", 400)
    X, y = cases.awkward_table(1, 200)
    vectors = [
        Vectors.sparse(8, row.nonzero()[0], row[row != 0])
        if i > 60 and i % 3
        else Vectors.dense(row)
        for i, row in enumerate(X)
    ]
    frame = spark.createDataFrame(zip(vectors, y.tolist(), strict=True), ["features", "label"])
    np.testing.assert_allclose(scores_of(stage(name, options).fit(frame)), oracle(X, y), atol=1e-8)


def test_probe_selects_as_in_scikit_learn_however_the_rows_are_spread(table):
    X = np.random.default_rng(0).normal(size=(100, 60))
    y = X[:, 0] ** 3
    options = {"selector_type": "random_cutoff", "random_state": 7}
    expected = fibe.CorrelationSelector(**options).fit(X, y).selected_features_
    model = stage("CorrelationSelector", options).fit(table(X, y).repartition(3))
    assert model.selectedFeatures == expected
    assert 1 < len(expected) < len(model.featureImportances) == 60


def test_jobs_do_not_grow_with_the_columns(spark, table, monkeypatch):
    monkeypatch.setattr(passes, "_VALUES_IN_A_BLOCK", 100)
    context, jobs = spark.sparkContext, []
    for width in (2, 200):
        context.setJobGroup(f"width {width}", "count the jobs of one fit")
        stages.GiniSelector().fit(table(np.eye(50, width), np.arange(50) % 2))
        jobs.append(len(context.statusTracker().getJobIdsForGroup(f"width {width}")))
    assert 0 < jobs[1] <= jobs[0]


def test_sparks_own_weights_are_accepted_and_their_zeros_score_zero(table):
    frame = table(IRIS, names="abcd")
    importance = stages.ImportanceSelector(featureWeights=Vectors.sparse(4, {2: 0.9}))
    assert importance.fit(frame).featureImportances == {"a": 0, "b": 0, "c": 0.9, "d": 0}
    matrix = DenseMatrix(2, 4, [1, -1, 0, 0, 2, 2, 0, 1])
    lr = stages.LRSelector(coefficientMatrix=matrix.toSparse())
    assert scores_of(lr.fit(frame)) == [0.5, 0, 1, 0.25]
    assert lr.getCoefficientMatrix() == matrix


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3, np.nan]], [0, 1], "'b' has missing"),
        ([[-np.inf, 2], [3, 4]], [0, 1], "'a' has missing or infinite"),
        ([[1, 2], [3, 4]], [0, None], "label has missing"),
        ([[1, 2], [3, 4]], [1, 1], "constant"),
        ([[1, 2], [3, 4]], ["no", "yes"], "must be numeric"),
        ([[1, 2], [3, 4]], None, "no column 'label'"),
        ([[1, 2, 3], [4, 5, 6]], [0, 1], "differ in length"),
    ],
)
def test_bad_data_is_refused(table, X, y, message):
    with pytest.raises(ValueError, match=message):
        stages.CorrelationSelector().fit(table(X, y, "ab"))


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (stages.GiniSelector(featuresCol="label"), "not pyspark.ml vectors"),
        (stages.GiniSelector(outputCol="Label"), "already exists"),
        (stages.ImportanceSelector(), "needs featureWeights"),
        (stages.LRSelector(), "needs coefficientMatrix"),
    ],
)
def test_bad_columns_and_absent_weights_are_refused(table, selector, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(table(IRIS, SPECIES, "abcd"))


@pytest.mark.parametrize("y", [IRIS[:, 0], np.arange(150)])
def test_gains_refuse_a_continuous_label(table, y):
    with pytest.raises(ValueError, match="continuous"):
        stages.GiniSelector().fit(table(IRIS, y, "abcd"))


def test_empty_tables_missing_vectors_and_repeated_names_are_refused(table):
    frame, selector = table(IRIS, SPECIES, "abcd"), stages.CorrelationSelector()
    with pytest.raises(ValueError, match="no rows"):
        selector.fit(frame.where("label > 2"))
    with pytest.raises(ValueError, match="missing feature vector"):
        selector.fit(frame.unionByName(frame.select("label"), allowMissingColumns=True))
    with pytest.raises(ValueError, match="2 features named 'a'"):
        selector.fit(table(IRIS, SPECIES, "abca"))


def test_too_many_rows_for_exact_ranks_are_refused(table, monkeypatch):
    monkeypatch.setattr(passes, "MAX_ROWS_IN_A_COLUMN", 149)
    with pytest.raises(ValueError, match="150 rows.*at most 149"):
        stages.CorrelationSelector().fit(table(IRIS, SPECIES))


def test_doubtful_settings_warn(table):
    selector = stages.GiniSelector(selectorType="randomCutOff", numBins=0, numTopFeatures=3)
    with (
        pytest.warns(UserWarning, match="binning off"),
        pytest.warns(UserWarning, match="numTopFeatures=3 is ignored"),
    ):
        selector.fit(table(IRIS, SPECIES, "abcd"))
