import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from fibe.stats.sample_size import binary_sample_size
from tests.study.presentation.studies import NAMES, SIGNAL, SITE, X, run, study

CLASS_ORACLES = {
    "Accuracy": lambda p: metrics.accuracy_score(p.actual, p.predicted),
    "BalancedAccuracy": lambda p: metrics.balanced_accuracy_score(p.actual, p.predicted),
    "MCC": lambda p: metrics.matthews_corrcoef(p.actual, p.predicted),
}
ORACLES = {
    "binary": CLASS_ORACLES
    | {
        "AUC": lambda p: metrics.roc_auc_score(p.actual == "yes", p.probability),
        "F1-score": lambda p: metrics.f1_score(p.actual, p.predicted, pos_label="yes"),
        "Brier": lambda p: metrics.brier_score_loss(p.actual == "yes", p.probability),
        "LogLoss": lambda p: metrics.log_loss(p.actual == "yes", p.probability),
    },
    "classes": CLASS_ORACLES
    | {
        "AUC": lambda p: metrics.roc_auc_score(p.actual, p.filter(like="prob"), multi_class="ovr"),
        "AUC (b)": lambda p: metrics.roc_auc_score(p.actual == "b", p.probability_b),
        "F1-score": lambda p: metrics.f1_score(p.actual, p.predicted, average="macro"),
    },
    "regression": {
        "MAE": lambda p: metrics.mean_absolute_error(p.actual, p.predicted),
        "MAPE": lambda p: 100 * metrics.mean_absolute_percentage_error(p.actual, p.predicted),
        "RMSE": lambda p: metrics.root_mean_squared_error(p.actual, p.predicted),
        "R2": lambda p: metrics.r2_score(p.actual, p.predicted),
    },
}
CASES = [(name, measure) for name, oracles in ORACLES.items() for measure in oracles]


@pytest.mark.parametrize(("name", "measure"), CASES)
def test_named_metrics_are_fold_means(name, measure):
    result = study(name)
    scores = [ORACLES[name][measure](fold) for _, fold in result.predictions.groupby("fold")]
    assert result.metrics.loc[measure, "estimate"] == pytest.approx(np.mean(scores), abs=1e-5)


@pytest.mark.parametrize(("name", "measure"), CASES)
def test_second_cohort_has_its_own_metrics(name, measure):
    second = study(name).inference
    estimate, low, high = second.metrics.loc[measure]
    assert estimate == pytest.approx(ORACLES[name][measure](second.predictions), abs=1e-5)
    assert low < estimate < high


def test_other_metrics_get_the_corrected_t_interval():
    result = study("regression")
    scores = [ORACLES["regression"]["RMSE"](fold) for _, fold in result.predictions.groupby("fold")]
    margin = stats.t.ppf(0.975, 4) * np.sqrt((1 / 5 + 1 / 4) * np.var(scores, ddof=1))
    assert result.metrics.loc["RMSE", "high"] == pytest.approx(np.mean(scores) + margin)


@pytest.mark.parametrize("name", NAMES)
def test_own_metric_is_the_score_and_every_gap_has_a_reason(name):
    result = study(name)
    table, notes = result.metrics, result.metric_notes
    own = table.loc[result.settings["metric"]]
    np.testing.assert_array_equal(own, [result.score, *result.interval])
    assert (table.isna().any(axis=1) == notes["reason"].notna()).all()
    assert not ((table.low > table.estimate + 1e-12) | (table.high < table.estimate - 1e-12)).any()


def test_sensitivity_and_slope_are_of_the_pooled_predictions():
    result = study("binary")
    p, table = result.predictions, result.metrics
    found = p.predicted[p.actual == "yes"] == "yes"
    wilson = stats.binomtest(int(found.sum()), len(found)).proportion_ci(method="wilson")
    np.testing.assert_allclose(table.loc["Sensitivity"], [found.mean(), *wilson])
    logits = np.log(p.probability / (1 - p.probability)).to_frame()
    slope = LogisticRegression(C=np.inf, tol=1e-10).fit(logits, p.actual == "yes").coef_[0, 0]
    assert table.loc["Calibration slope", "estimate"] == pytest.approx(slope, rel=1e-4)


def test_each_class_is_measured_against_the_rest():
    result = study("classes")
    p = result.predictions
    expected = metrics.precision_score(p.actual == "c", p.predicted == "c")
    assert result.metrics.loc["PPV (c)", "estimate"] == pytest.approx(expected)


def test_repeated_folds_count_each_row_once():
    result = study("repeats")
    errors = result.predictions.actual - result.predictions.predicted
    assert result.metrics.loc["Mean error", "estimate"] == pytest.approx(errors.mean())


def test_folds_of_one_row_give_no_rmse():
    assert study("one by one").metrics.loc["RMSE"].isna().all()


def test_groups_are_resampled_whole():
    assert "resamples of groups" in study("visits").metric_notes.loc["Sensitivity", "method"]


@pytest.mark.parametrize(("name", "subgroup"), [("binary", "site"), ("sites", "subgroup")])
def test_subgroups_are_measured_on_their_own_rows(name, subgroup):
    result, measure = study(name), {"binary": "AUC", "sites": "MAE"}[name]
    oracle = (ORACLES["binary"] | ORACLES["regression"])[measure]
    row = result.subgroup_metrics.loc[subgroup, "2", measure]
    assert row["estimate"] == pytest.approx(oracle(result.predictions[SITE == 2]))
    assert row["low"] < row["estimate"] < row["high"]
    assert row["n"] == 50


def test_mape_is_undefined_if_any_outcome_is_zero():
    result = run(X, np.r_[0, SIGNAL[1:]], model_name="ridge")
    assert result.metrics.loc["MAPE"].isna().all()
    assert result.metric_notes.loc["MAPE", "reason"] == "an outcome is 0"


def test_a_scorer_borrows_only_the_interval_of_its_equal():
    named, custom = study("scorer name").inference, study("scorer").inference
    assert named.interval == pytest.approx(tuple(-named.metrics.loc["MAE", ["high", "low"]]))
    errors = custom.predictions.actual - custom.predictions.predicted
    assert custom.score == pytest.approx(-errors.abs().max())
    assert np.isnan(custom.interval).all()


def test_what_was_not_asked_for_is_none():
    assert study("noise").inference is None
    assert study("noise").subgroup_metrics is None
    second = study("visits").inference
    assert (second.score, second.interval, second.metrics) == (None, None, None)
    assert len(second.predictions) == 120


def test_sample_size_counts_every_candidate_parameter():
    result = study("messy")
    size, n_events = result.sample_size, (result.predictions.actual == "yes").sum()
    n_parameters = 15 + 2 + 1  # site has four levels, and smoking three
    assert (size.actual, size.n_parameters, size.n_events) == (250, n_parameters, n_events)
    assert size.minimum == binary_sample_size(n_parameters, n_events / 250).minimum
    assert study("classes").sample_size.minimum is None
