import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import matthews_corrcoef
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fibe.datasets import make_tree_rules
from fibe.plot_style import off_screen
from fibe.tournament import evaluate_subset, mcc, penalized_mcc, plot_gain

X, Y = make_tree_rules(300, 8, random_state=0)
PARTS = {"X_train": X[:200], "y_train": Y[:200], "X_test": X[200:], "y_test": Y[200:]}
TRUE, PREDICTED = [1] * 6 + [0] * 3 + [0] + [1] * 2, [1] * 6 + [0] * 3 + [1] + [0] * 2


@pytest.fixture
def booster():
    xgboost = pytest.importorskip("xgboost")
    return xgboost.XGBClassifier(n_estimators=20, max_depth=6, learning_rate=0.3, base_score=0.5)


def test_mcc_and_its_penalised_form():
    assert mcc(TRUE, PREDICTED) == pytest.approx(0.478091, abs=1e-6)
    assert penalized_mcc(TRUE, PREDICTED, 5, 100) == pytest.approx(0.428091, abs=1e-6)


def test_mcc_is_zero_for_a_constant_side():
    assert mcc(TRUE, [1] * 12) == mcc([0] * 12, PREDICTED) == mcc(["a"], ["a"]) == 0


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.tuples(*[st.sampled_from(["a", "b", "c", "D"])] * 2), min_size=1, max_size=30))
def test_mcc_matches_sklearn(pairs):
    sides = list(zip(*pairs, strict=True))
    assert mcc(*sides) == pytest.approx(matthews_corrcoef(*sides), abs=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], [0], 1, 2), "2 rows but y_pred has 1"),
        (([0, 1], [0.2, 0.9], 1, 2), "not probabilities"),
        (([0, 1], ["0", "1"], 1, 2), "mix of text and numbers"),
        (([0, np.nan], [0, 1], 1, 2), "y_true is missing"),
        (([0, 1], [0, 1], 3, 2), "n_total must be a whole number of at least 3"),
        (([0, 1], [0, 1], 0, 0), "n_total"),
        (([0, 1], [0, 1], -1, 2), "n_selected"),
    ],
)
def test_mcc_refuses_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        penalized_mcc(*arguments)


@pytest.mark.parametrize("features", [None, ["Useful1", "Useful3", "Useful4"]])
def test_the_final_comparison_matches_the_libraries(booster, features):
    table = X if features is None else X[features]
    oracles = {
        "knn": make_pipeline(StandardScaler(), KNeighborsClassifier(10)),
        "svm": make_pipeline(StandardScaler(), SVC()),
        "xgboost": booster,
    }
    expected = {
        name: matthews_corrcoef(Y[200:], model.fit(table[:200], Y[:200]).predict(table[200:]))
        for name, model in oracles.items()
    }
    actual = evaluate_subset(**PARTS, features=features)
    pd.testing.assert_series_equal(actual, pd.Series(expected, name="MCC"))


def test_xgboost_calls_one_half_positive(booster, monkeypatch):
    probabilities = np.array([[0.51, 0.49], [0.5, 0.5]])
    monkeypatch.setattr(type(booster), "predict_proba", lambda model, X: probabilities)
    x, y = [[0], [1]] * 5, [0, 1] * 5
    assert evaluate_subset(x, y, [[0], [1]], [0, 1], classifiers="xgboost")["xgboost"] == 1


@pytest.mark.parametrize(
    "changes",
    [
        {"features": [2, 0]},
        {"features": X.columns.isin(["Useful1", "Useful3"])},
        {"features": np.array([0, 2]), "X_train": X[:200].to_numpy()},
        {"X_test": X[200:].iloc[:, ::-1].assign(note="text")},
        {"y_train": Y[:200].map({0: "no", 1: "yes"}), "y_test": Y[200:].map({0: "no", 1: "yes"})},
    ],
)
def test_equivalent_ways_to_give_the_data(changes):
    arguments = PARTS | {"features": ["Useful1", "Useful3"], "classifiers": ["knn"]}
    assert evaluate_subset(**arguments | changes).equals(evaluate_subset(**arguments))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"features": ["useful1"]}, "Did you mean 'Useful1'"),
        ({"features": [8]}, "count from 0 to 7"),
        ({"features": []}, "features is empty"),
        ({"features": [True, False]}, "mask of length 2"),
        ({"classifiers": []}, "classifiers is empty"),
        ({"classifiers": ["forest"]}, "classifiers='forest'"),
        ({"X_test": X[200:].drop(columns="Useful2")}, "X_test lacks 'Useful2'"),
        ({"X_test": X[200:].to_numpy()[:, 1:]}, "8 columns but X_test has 7"),
        ({"X_test": X[200:].assign(Useful2=np.nan)}, "X_test has missing values"),
        ({"y_test": Y[200:] + 1}, "y_test has '2'"),
        ({"y_train": Y[:100]}, "200 rows but y_train has 100"),
    ],
)
def test_evaluate_subset_refuses_bad_input(changes, message):
    with pytest.raises(ValueError, match=message):
        evaluate_subset(**PARTS | {"classifiers": "knn"} | changes)


@pytest.mark.parametrize("features", [None, ["Useful2", "Useful5", "Useless1", "Useless2"]])
def test_plot_gain_draws_the_largest_shares(booster, features):
    table = X if features is None else X[features]
    shares = booster.set_params(importance_type="total_gain").fit(table, Y).feature_importances_
    expected = pd.Series(shares, table.columns).nlargest(3)
    with off_screen():
        ax = plot_gain(X, Y, features, top_n=3)
    assert [label.get_text() for label in ax.get_yticklabels()] == expected.index.tolist()
    np.testing.assert_allclose([bar.get_width() for bar in ax.patches], expected, rtol=1e-5)


@pytest.mark.usefixtures("booster")
def test_plot_gain_survives_odd_names_and_no_splits():
    with off_screen():
        ax = plot_gain(pd.DataFrame({r"$\cost$": np.ones(300)}), Y)
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.texts] == ["The model made no split."]


def test_plot_gain_refuses_a_bad_count():
    with pytest.raises(ValueError, match="top_n"):
        plot_gain(X, Y, top_n=0)
