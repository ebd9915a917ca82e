"""Nothing about a validation row reaches the run that predicts it."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GroupKFold, KFold, LeaveOneGroupOut

from tests.cohorts import planted
from tests.study.quick import Stranger, study, visits

SPLITS = list(KFold(3, shuffle=True, random_state=0).split(range(90)))
HELD_OUT = SPLITS[0][1]
SETTINGS = [
    (0, {}),
    (0, {"voting_strictness": "best-fold", "fixed_features": ["c"], "model_name": "gaussianSVR"}),
    (2, {"metric": "F1-score", "prefilter": SelectKBest(k=3)}),
    (2, {"balance": True, "voting_strictness": "2-stage-selection-with-union"}),
    (3, {"balance": SMOTE(), "model_name": "logistic", "search_loss": "metric"}),
]


def messy(n_classes):
    X, y = planted(n_classes, n_rows=90)
    X["band"] = np.where(X["b"] > 50, "high", "low")
    X.loc[::4, "a"] = X.loc[1::5, "band"] = np.nan
    return X, y


def predictions(X, y, options):
    result = study(X, y, data_cleaning=True, validation_cv=SPLITS, **options)
    return result.predictions.drop(columns="actual")


@pytest.mark.parametrize(("n_classes", "options"), SETTINGS)
def test_a_folds_outcomes_change_none_of_its_predictions(n_classes, options):
    X, y = messy(n_classes)
    changed = y.copy()
    changed[HELD_OUT] = y[0] if n_classes else -5 * y[HELD_OUT]
    before, after = predictions(X, y, options), predictions(X, changed, options)
    assert before.loc[HELD_OUT].equals(after.loc[HELD_OUT])
    assert not before.equals(after)


@pytest.mark.parametrize(("n_classes", "options"), SETTINGS)
def test_a_rows_prediction_ignores_the_features_of_its_fold_mates(n_classes, options):
    X, y = messy(n_classes)
    watched, mates, changed = HELD_OUT[:15], HELD_OUT[15:], X.copy()
    changed.loc[mates, ["a", "b", "c", "d", "band"]] = [900.0, -900.0, 0.0, np.nan, "other"]
    before, after = predictions(X, y, options), predictions(changed, y, options)
    assert X.loc[watched, "a"].isna().any()
    assert before.loc[watched].equals(after.loc[watched])
    assert not before.equals(after)


def test_a_second_cohort_changes_nothing_in_the_first():
    X, y = messy(0)
    alone = study(X, y, data_cleaning=True)
    both = study(X, y, data_cleaning=True, inference_data_df=X[:20], inference_score_df=-y[:20])
    assert both.predictedScore[:-1] == alone.predictedScore
    np.testing.assert_allclose(both.predictedScore[-1], alone.predict(X[:20]))


@pytest.mark.parametrize(
    "options",
    [
        {"voting_strictness": "best-fold"},
        {"voting_strictness": "2-stage-selection-with-union", "cv": GroupKFold(3)},
        {"validation_cv": LeaveOneGroupOut(), "nFold": 2},
        {"interval_method": "conservative-z", "nFold": 2},
        {"interval_method": "bates", "n_permutations": 2},
    ],
)
def test_no_group_is_on_both_sides_in_any_loop(options):
    X, patient, outcome = visits(20, 3, 1)
    options = {"model_name": Stranger(), "min_gain": 0, **options}
    assert study(X, outcome[patient], groups=patient, **options).final_features == [0]


def test_the_stranger_notices_a_divided_group():
    X, patient, outcome = visits(20, 3, 1)
    with pytest.raises(AssertionError, match="both sides"):
        study(X, outcome[patient], model_name=Stranger())


@pytest.mark.parametrize(
    "options", [{"search_loss": "metric"}, {}, {"balance": True, "min_gain": 0}], ids=str
)
def test_noise_scores_at_chance(options):
    y = np.arange(60) < (18 if "balance" in options else 30)
    tables = np.random.default_rng(0).normal(size=(8, 60, 50))
    results = [study(X, y, metric="BalancedAccuracy", **options) for X in tables]
    assert np.mean([result.score for result in results]) == pytest.approx(0.5, abs=0.06)
    if "search_loss" in options:
        assert np.mean([result.apparent_score for result in results]) > 0.6


def test_repeated_visits_score_at_chance_only_with_groups():
    scores = []
    for seed in range(6):
        X, patient, _ = visits(30, 4, 8, seed)
        options = {"model_name": "gaussianSVC", "search_loss": "metric"}
        scores.append([study(X, patient % 2, groups=g, **options).score for g in (patient, False)])
    grouped, ungrouped = np.mean(scores, axis=0)
    assert grouped == pytest.approx(0.5, abs=0.1) and ungrouped > 0.75


def test_a_row_number_cannot_give_a_sorted_outcome_away():
    X = pd.DataFrame({"n": range(60), "a": np.random.default_rng(0).normal(size=60)})
    result = study(X, np.arange(60) >= 30)
    assert "n" not in result.final_features and result.score < 0.7
