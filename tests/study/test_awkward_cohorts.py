"""Small, lopsided and oddly coded cohorts, and the faults of the original program."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Perceptron, PoissonRegressor
from sklearn.model_selection import (
    LeaveOneGroupOut,
    LeaveOneOut,
    PredefinedSplit,
    ShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fibe import fibe
from tests.cohorts import TRUE, planted
from tests.study.quick import study

CLASSIFIERS = ["linearSVC", "gaussianSVC", "RandomForest", "AdaBoostDT", "AdaBoostSVC", "logistic"]
REGRESSORS = ["linearSVR", "gaussianSVR", "RegressionForest", "AdaBoostDT", "AdaBoostSVR", "ridge"]


def assert_sound(result):
    assert np.isfinite(result.score) and result.predictions.notna().all(axis=None)
    assert "nan" not in result.summary().split() and len(result.metrics)


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize("options", [{"min_gain": 0, "balance": True}, {"search_loss": "metric"}])
def test_exactly_as_many_events_as_folds(model, options):
    X, y = planted(n_rows=20, n_columns=2)
    assert_sound(study(X, y.rank() > 18, model_name=model, nFold=2, **options))


@pytest.mark.parametrize("model", REGRESSORS)
def test_an_outcome_that_is_constant_in_some_training_folds(model):
    X, _ = planted(n_rows=12, n_columns=2)
    y = [0.0] * 11 + [4.0]
    assert_sound(study(X, y, model_name=model, nFold=2, fixed_features="a", task_type="regression"))


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("vote", ["best-fold", "2-stage-selection-with-union"])
def test_four_sites(n_classes, vote):
    options = {"groups": np.arange(60) % 4, "validation_cv": LeaveOneGroupOut(), "nFold": 5}
    result = study(*planted(n_classes, 60), voting_strictness=vote, **options)
    assert set(TRUE) <= set(result.final_features)
    assert result.predictions["fold"].tolist() == [1, 2, 3, 4] * 15


@pytest.mark.parametrize("vote", ["weighted", "best-fold", "2-stage-selection-with-union"])
@pytest.mark.parametrize("n_classes", [0, 2])
def test_each_of_three_sites_can_be_left_out(n_classes, vote):
    options = {"validation_cv": LeaveOneGroupOut(), "voting_strictness": vote}
    result = study(*planted(n_classes), groups=np.arange(120) % 3, **options)
    assert [{"a", "b"} <= set(features) for features in result.validation_features] == [True] * 3


def test_each_of_two_sites_can_be_held_out():
    rows = np.arange(120)
    result = study(*planted(), groups=rows // 2, validation_cv=PredefinedSplit(rows // 60))
    assert result.predictions["fold"].tolist() == [1] * 60 + [2] * 60


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_a_class_seen_at_one_site_only(model):
    X, y = planted(3, 36, 2)
    site = np.where(y == "severe", 0, np.arange(36) % 4)
    result = study(X, y, model_name=model, groups=site, validation_cv=LeaveOneGroupOut(), nFold=2)
    assert_sound(result)
    assert "severe" not in set(result.predictions["predicted"][site == 0])


def test_a_site_without_events_is_left_out_of_the_mean_auc():
    X, y = planted(2)
    site = np.where(y == "yes", np.arange(120) % 4, np.arange(120) % 5)
    with pytest.warns(UserWarning, match="undefined in 1 of the 5"):
        result = fibe(X, y, metric="AUC", groups=site, validation_cv=LeaveOneGroupOut())
    assert result.score == pytest.approx(np.mean(result.validationPerformance[:4]))


@pytest.mark.parametrize(
    "splitter", [LeaveOneOut(), ShuffleSplit(1, test_size=0.3), TimeSeriesSplit(2)], ids=str
)
@pytest.mark.parametrize("argument", ["cv", "validation_cv"])
@pytest.mark.parametrize("n_classes", [0, 2])
def test_splitters_that_do_not_test_each_row_once(splitter, argument, n_classes):
    X, y = planted(n_classes, 15, 2)
    result = study(X, y, **{argument: splitter})
    assert_sound(result)
    assert result.actualScore == [y[int(name[3:]) - 1] for name in result.subjectList]


@pytest.mark.parametrize("n_classes", [0, 2])
def test_an_empty_vote_warns_and_predicts_the_mean_or_prevalence(n_classes):
    X, y = pd.DataFrame({"a": [0.5, 1.5] * 24}), np.repeat([0, 0, 1 if n_classes else 2, 1], 12)
    with pytest.warns(UserWarning, match="vote was empty"):
        result = fibe(X, y, verbose=False)
    assert result.final_features == [] and result.dfw.empty
    predicted = np.asarray(result.predict_proba(X))[:, 1] if n_classes else result.predict(X)
    np.testing.assert_allclose(predicted, y.mean())


@pytest.mark.parametrize("vote", ["weighted", "best-fold", "2-stage-selection-with-union"])
def test_all_features_fixed(vote):
    result = study(*planted(n_columns=2), fixed_features=["b", "a"], voting_strictness=vote)
    assert result.final_features == ["b", "a"]
    assert result.added_value.mean == pytest.approx(0)


def test_a_single_column_as_a_series():
    X, y = planted()
    assert study(X["a"], y).final_features == ["a"]


def test_a_cap_holds_for_every_list():
    result = study(*planted(), max_selected=1, voting_strictness="union", fixed_features=["e"])
    assert len(result.final_features) == 2 and max(map(len, result.fold_features)) == 1


def test_a_block_enters_whole_and_is_enough_for_predictions():
    X, y = planted()
    result = study(X, y, feature_groups={"panel": ["b", "a"]}, max_selected=1)
    assert result.final_features == ["panel"]
    np.testing.assert_allclose(result.predict(X[["b", "a"]]), result.predict(X))


def test_a_prefilter_limits_the_candidates_but_not_the_fixed_features():
    result = study(*planted(), prefilter=SelectKBest(f_regression, k=1), fixed_features=["e"])
    assert len(result.final_features) == 2 and result.final_features[0] == "e"


@pytest.mark.parametrize(
    "model",
    [make_pipeline(StandardScaler(), SVC()), KNeighborsClassifier(3), Perceptron()],
    ids=["pipeline", "neighbours", "scores only"],
)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_any_classifier(model, n_classes):
    result = study(*planted(n_classes, 90, 2, noise=0.1), model_name=model, nFold=2)
    assert result.score > 1 / n_classes + 0.1


@pytest.mark.parametrize(
    ("scorer", "n_classes"),
    [
        (metrics.make_scorer(metrics.median_absolute_error, greater_is_better=False), 0),
        (metrics.make_scorer(metrics.explained_variance_score), 0),
        (metrics.make_scorer(metrics.recall_score, pos_label="no"), 2),
    ],
)
def test_any_scorer(scorer, n_classes):
    result = study(*planted(n_classes, 90, 3, noise=0.2), metric=scorer)
    assert set(TRUE) <= set(result.final_features) and np.isfinite(result.apparent_score)


def test_binary_roc_is_minimised():
    result = study(*planted(2), metric="binaryROC", search_loss="metric")
    assert set(result.final_features[:2]) == set(TRUE) and result.score < 0.1


def test_a_perfect_fit_has_no_percentage_error():
    X, _ = planted(n_rows=300)
    assert study(X, X[["a"]] + 100, metric="MAPE", model_name="ridge").score < 0.1


@pytest.mark.parametrize("model", ["linearSVR", "gaussianSVR", "ridge"])
def test_units_change_nothing(model):
    X, y = planted()
    first = study(X, y, model_name=model)
    second = study(X * [1e6, 1e-6, 1, 30, 1] - 7, y * 1e-4, model_name=model)
    assert second.fold_features == first.fold_features
    assert second.score == pytest.approx(first.score * 1e-4, rel=1e-3)


def test_balance_finds_rare_events_and_scores_each_patient_once():
    X, y = planted(n_rows=300, noise=2)
    is_event = y > y.quantile(0.9)
    plain, balanced = (study(X, is_event, balance=balance) for balance in (False, True))
    assert balanced.actualScore == is_event.tolist()
    assert metrics.recall_score(is_event, balanced.predictedScore) > 0.6
    assert metrics.recall_score(is_event, balanced.predict(X)) > 0.6
    assert metrics.recall_score(is_event, plain.predictedScore) < 0.4


def test_balance_keeps_both_classes_when_they_are_equal():
    assert study(*planted(2), balance=True).score > 0.8


def test_names_and_rarity_drop_no_risk_factor():
    X, y = planted(n_columns=3)
    X = X.set_axis(["lipid", "uric_acid", "protime"], axis="columns")
    X["smoker"] = (np.arange(120) % 10 == 0).astype(int)
    result = study(
        X, y + X["protime"] * 20 / X["protime"].std() + 60 * X["smoker"], data_cleaning=True
    )
    assert set(result.final_features) == set(X.columns)


def test_consensus_takes_any_labels_and_scores_the_members_mean():
    X, y = planted(2, 40, 2)
    y = y.map({"no": -3, "yes": 7})
    result = study(X, y, model_name="consensus", probability=True, metric="Brier", nFold=2)
    risks, in_first = (
        np.reshape(result[3][1], (40, 3)).mean(axis=1),
        result.predictions["fold"] == 1,
    )
    assert set(result[3][0]) == {-3, 7}
    expected = metrics.brier_score_loss(y[in_first], risks[in_first], pos_label=7)
    assert result.validationPerformance[0] == pytest.approx(expected, abs=1e-12)


def test_the_event_may_be_the_earlier_label():
    X, y = planted(2)
    result = study(X, y, pos_label="no", probability=True)
    assert metrics.roc_auc_score(y == "no", result.predictedScore[1]) > 0.9
    assert metrics.roc_auc_score(y == "no", np.asarray(result.predict_proba(X))[:, 0]) > 0.9
    assert result.predictedScore[0] == study(X, y, pos_label="no").predictedScore


def test_positions_refer_to_the_input_when_outcomes_are_missing():
    X, y = planted(n_rows=40)
    y[[0, 25]] = np.nan
    splits = [(range(20), range(20, 40)), (range(20, 40), range(20))]
    result = study(X, y, data_cleaning=True, validation_cv=splits)
    assert result.subjectList == [f"sub{row + 1}" for row in y.dropna().index]
    assert result.predictions["fold"].tolist() == [2] * 19 + [1] * 19
    assert "2 row(s) with no outcome" in result.summary()


def test_a_second_cohort_is_matched_by_name_and_cleaned_as_the_first():
    X, y = planted()
    new = X[:10].assign(a=["?", *X["a"][1:10]], note="x").iloc[:, ::-1]
    result = study(X, y, data_cleaning=True, inference_data_df=new, inference_score_df=y[:10])
    expected = result.predict(X[:10].assign(a=[X["a"].median(), *X["a"][1:10]]))
    np.testing.assert_allclose(result.predictedScore[-1], expected)
    assert result[4][-1] == pytest.approx(metrics.mean_absolute_error(y[:10], expected))


@pytest.mark.parametrize("dtype", ["Float64", "float32", "object"])
def test_other_dtypes(dtype):
    X, y = planted()
    assert study(X.astype(dtype), y.astype(dtype)).score == pytest.approx(study(X, y).score, 1e-3)


def test_the_summary_and_intermediate_files(tmp_path, capsys):
    X, y = planted(2)
    result = study(X, y, verbose=2, save_intermediate=True, output_dir=tmp_path)
    printed = capsys.readouterr().out
    for text in (
        "round 1: add",
        "Outer fold 3",
        "The event is 'yes'",
        "knows nothing",
        "optimistic",
    ):
        assert text in printed
    assert f"{result.score:.3f} (95% interval {result.interval[0]:.3f}" in printed
    written = (tmp_path / "Selected_features_at_fold_3.txt").read_text()
    assert all(name in written for name in result.fold_features[2])


def test_a_poisson_regression_gets_an_outcome_that_is_not_centred():
    X, y = planted()
    result = study(X, np.round(np.exp((y - 100) / 40)), model_name=PoissonRegressor(alpha=0.01))
    assert set(result.final_features) >= {"a", "b"}
    assert (result.predict(X) > 0).all()


def test_a_stray_word_among_numbers_is_named_once():
    X, y = planted()
    X["a"] = X["a"].astype(object).mask(X.index == 7, "haemolysed")
    with pytest.warns(UserWarning, match="'haemolysed' in column 'a'") as caught:
        fibe(X, y, data_cleaning=True, model_name="ridge", verbose=False)
    assert len(caught) == 1


def test_under_balance_the_yardstick_is_still_the_majority_class():
    X, y = planted(3)
    result = study(X, y == "severe", model_name="logistic", balance=True)
    assert result.findings.performance.uninformed_scores.mean() == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("gap", [np.nan, "?"])
def test_a_missing_outcome_leaves_whole_labels_whole(gap, n_classes):
    X, y = planted(n_classes, 60)
    labels = [gap, *pd.factorize(y)[0].tolist()[1:]]
    result = study(X, labels, data_cleaning=True, task_type="classification")
    assert list(map(str, result.classes)) == list("012"[:n_classes])


@pytest.mark.parametrize("in_index", [False, True])
@pytest.mark.parametrize("is_split", [False, True])
def test_a_patient_in_several_groups_is_a_caution(is_split, in_index):
    X, y = planted(n_rows=60)
    rows = np.arange(60)
    X = X.assign(patient_id=[f"p{row // 2}" for row in rows], doctor_id=rows % 15)
    X = X.set_index("patient_id") if in_index else X
    result = study(X, y.to_numpy(), groups=rows % 6 if is_split else rows // 10)
    assert ("'patient_id' occur in several groups" in result.summary()) == is_split
    assert len(result.findings.cautions) == is_split


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gap", [np.nan, "?"])
def test_predictions_that_rest_mostly_on_filled_values_warn(gap):
    X, y = planted()
    result = study(X, y, data_cleaning=True, fixed_features=TRUE, max_selected=1)
    result.predict(X[:3].assign(a=[gap, 50, 51], unused=gap))
    with pytest.warns(UserWarning, match="no value of 'a', which"):
        result.predict(X[:3].assign(a=[gap, gap, 51]))
    with pytest.warns(UserWarning, match="no value of 'b', which"):
        fibe(X, y, data_cleaning=True, inference_data_df=X.assign(b=gap), nFold=2, verbose=False)
