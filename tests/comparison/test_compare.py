import re

import numpy as np
import pytest
from matplotlib import pyplot as plt
from scipy import stats
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LassoCV, LogisticRegression, LogisticRegressionCV, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from fibe import CorrelationSelector, FIBESelector, compare
from tests.cohorts import TRUE, planted
from tests.study.quick import Stranger, study, visits

FOLDS = KFold(3, shuffle=True, random_state=2)


def compared(X, y, candidates, **options):
    defaults = {"baselines": False, "cv": FOLDS, "n_jobs": 1, "verbose": False}
    return compare(X, y, candidates, **defaults | options)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_the_default_is_fibe_beside_two_baselines(n_classes, capsys):
    X, y = planted(n_classes, n_rows=60, n_columns=4)
    comparison = compare(X, y, nFold=3, n_jobs=1)
    result, table = study(X, y), comparison.table
    assert list(table.index) == ["FIBE", "LASSO", "All features"]
    assert comparison.fold_scores["FIBE"].tolist() == result.validationPerformance
    assert tuple(table.loc["FIBE", ["low", "high"]]) == result.interval
    assert table.loc["All features", "n_features"] == 4 and len(comparison.differences) == 3
    assert comparison.summary() in capsys.readouterr().out
    axes = comparison.plot()
    assert len(axes.get_yticklabels()) == 3
    plt.close(axes.figure)


def test_a_candidates_own_seed_and_folds_leave_the_validation_folds_alone():
    X, y = planted()
    own = {"nFold": 4, "random_state": 5, "cv": None}
    comparison = compared(X, y, {"dict": own, "selector": FIBESelector("ridge", max_selected=1)})
    expected = study(X, y, validation_cv=FOLDS, **own).validationPerformance
    assert comparison.fold_scores["dict"].tolist() == expected
    assert [len(names) for names in comparison.features["selector"]] == [1, 1, 1]


@pytest.mark.parametrize(
    ("n_classes", "last", "metric", "scoring"),
    [
        (0, Ridge(), "R2", "r2"),
        (2, LogisticRegression(), "AUC", "roc_auc"),
        (2, SVC(), "AUC", "roc_auc"),
        (3, SVC(), "F1-score", "f1_macro"),
        (3, LogisticRegression(), "Accuracy", "accuracy"),
    ],
)
def test_a_pipeline_scores_as_in_cross_val_score(n_classes, last, metric, scoring):
    X, y = planted(n_classes, noise=1.5)
    first = SelectKBest(k=3) if n_classes else SelectKBest(f_regression, k=3)
    pipeline = make_pipeline(StandardScaler(), first, last)
    comparison = compared(X, y, {"own": pipeline}, metric=metric)
    expected = cross_val_score(pipeline, X, y, cv=FOLDS, scoring=scoring)
    np.testing.assert_allclose(comparison.fold_scores["own"], expected)
    assert comparison.table.loc["own", "n_features"] == 3


def test_a_selector_gets_the_studys_model_and_a_paired_test():
    X, y = planted()
    candidates = {"one": SelectKBest(f_regression, k=1), "two": SelectKBest(f_regression, k=2)}
    comparison = compared(X, y, candidates, model_name="ridge", metric="R2")
    one, two = (
        cross_val_score(make_pipeline(StandardScaler(), each, Ridge()), X, y, cv=FOLDS)
        for each in candidates.values()
    )
    np.testing.assert_allclose(comparison.fold_scores.T, [one, two])
    t = np.mean(two - one) / np.sqrt((1 / 3 + 1 / 2) * np.var(two - one, ddof=1))
    assert comparison.table.loc["two", "p_value"] == pytest.approx(2 * stats.t.sf(t, 2))
    assert comparison.features["two"] == [TRUE] * 3 and comparison.table["stability"]["two"] == 1


def test_a_list_of_candidates_on_a_messy_table():
    X, y = planted(2)
    X = X.assign(c=X["c"].shift(), band=np.resize(["p", "q", "r"], 120))
    candidates = [CorrelationSelector(), CorrelationSelector(), {"model_name": "logistic"}, SVC()]
    table = compared(X, y, candidates, data_cleaning=True, fixed_features="b").table
    assert table.index.is_unique and len(table) == 4 and (table["score"] > 0.7).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n_classes", [0, 2])
def test_lasso_agrees_with_scikit_learns(n_classes):
    X, y = planted(n_classes, n_rows=150, n_columns=12, noise=1.2)
    peer, metric, scoring = LassoCV(cv=FOLDS), "RMSE", "neg_root_mean_squared_error"
    if n_classes:
        metric, scoring = "LogLoss", "neg_log_loss"
        options = {"l1_ratios": [1], "solver": "saga", "use_legacy_attributes": False}
        peer = LogisticRegressionCV(
            Cs=np.geomspace(0.02, 10, 20), cv=FOLDS, scoring=scoring, random_state=0, **options
        )
    expected = -cross_val_score(
        make_pipeline(StandardScaler(), peer), X, y, cv=FOLDS, scoring=scoring
    )
    scores = compared(X, y, "lasso", metric=metric).fold_scores["lasso"]
    np.testing.assert_allclose(scores, expected, rtol=0.05 if n_classes else 0.01)


def test_no_candidate_sees_a_group_on_both_sides():
    X, patient, outcome = visits(20, 3, 1)
    candidates = [Stranger(), {"model_name": Stranger()}, "LASSO"]
    table = compared(X, outcome[patient], candidates, groups=patient, cv=None, nFold=3).table
    assert table["score"].notna().all()


def test_rare_events_and_missing_outcomes():
    X, y = planted(n_rows=30, n_columns=3)
    y = (y.rank() > 28).astype(float).mask(y.rank() == 1)
    options = {"baselines": True, "cv": None, "nFold": 2, "data_cleaning": True}
    assert compared(X, y, [{"maxIter": 1}], **options).table["score"].notna().all()


@pytest.mark.parametrize(
    ("candidates", "options", "message"),
    [
        ([], {}, "nothing to compare"),
        (None, {"nfold": 3}, "Did you mean 'nFold'"),
        (None, {"n_permutations": 3}, "no option"),
        ([{}, {"groups": "a"}], {}, "sets 'groups'"),
        ([{}, {"maxIter": 0}], {}, "maxIter"),
        ([{}, "laso"], {}, "Did you mean 'LASSO'"),
        ([{}, StandardScaler()], {}, "StandardScaler"),
        ([{}, Ridge], {}, "Ridge"),
        ([CorrelationSelector], {}, r"needs brackets: CorrelationSelector\(\)"),
        (["FIBE"], {}, "'FIBE': {}"),
        ({"max_selected": 3}, {}, "cannot be 3"),
        ([FIBESelector(task="classification")], {"metric": "MAE"}, "is for classification"),
        ([{}, Ridge(), SVC()], {}, "is for classification"),
    ],
)
def test_bad_input_is_refused_before_any_search(candidates, options, message, monkeypatch):
    monkeypatch.setattr("fibe.method.outer_loop.search", lambda *_: pytest.fail("searched"))
    with pytest.raises(ValueError, match=message):
        compared(*planted(), candidates, **options)


def test_fixed_features_alone_are_a_baseline():
    X, y = planted()
    options = {"fixed_features": ["a"], "model_name": "ridge", "baselines": True}
    alone = compared(X, y, None, **options).fold_scores["Fixed features alone"]
    oracle = make_pipeline(StandardScaler(), Ridge())
    expected = -cross_val_score(oracle, X[["a"]], y, cv=FOLDS, scoring="neg_mean_absolute_error")
    np.testing.assert_allclose(alone, expected)


@pytest.mark.parametrize("options", [{"task": "classification"}, {"scoring": "Accuracy"}])
def test_a_selectors_task_makes_classes_of_numbers(options):
    X, y = planted(3, n_rows=60, n_columns=4)
    grades = y.factorize()[0]
    assert compared(X, grades, [FIBESelector(**options)]).metric == "Accuracy"


@pytest.mark.parametrize(
    "rival", ["LASSO", LinearSVC(penalty="l1", C=10, max_iter=100_000)], ids=str
)
def test_n_jobs_changes_no_rival(rival):
    X, y = planted(2, n_rows=90, n_columns=4)
    X = np.column_stack([X, X, np.random.default_rng(0).normal(size=(90, 600))])
    one, two = (compared(X, y, [rival], metric="LogLoss", n_jobs=n) for n in (1, 2))
    assert one.fold_scores.equals(two.fold_scores) and one.features == two.features


def test_a_column_that_cleaning_drops_in_one_fold_is_no_unstable_selection():
    X, y = planted(n_rows=60, n_columns=4)
    X["rare"] = 0.0
    X.loc[next(FOLDS.split(X))[1], "rare"] = np.arange(20) % 3
    comparison = compared(X, y, ["All features", Ridge()], data_cleaning=True)
    assert [len(names) for names in comparison.features["Ridge"]] == [4, 5, 5]
    assert comparison.table["stability"].isna().all()


def test_stability_counts_a_candidates_own_features():
    X, y = planted(n_columns=8, noise=3)
    own = {"fixed_features": TRUE, "min_gain": 0}
    expected = study(X, y, cv=FOLDS, **own).stability
    assert compared(X, y, {"own": own}).table.loc["own", "stability"] == pytest.approx(expected)


def test_the_summary_rounds_a_difference_as_its_interval_and_shows_no_p_of_zero():
    comparison = compared(*planted(), ["All features", Ridge()])
    columns = ["difference", "difference_low", "difference_high", "p_value"]
    comparison.table.loc["Ridge", columns] = [-3.55e-6, -0.01281, 0.01279, 2e-5]
    assert re.search(r" 0\.0000 \(-0\.0128 to 0\.0128\) +<0\.001", comparison.summary())
