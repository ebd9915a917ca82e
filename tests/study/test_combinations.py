"""Options run together in pairs, on compiled engines, with outputs of the right shape."""

import copy
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler

from fibe.models.huber import HuberRidge
from fibe.scoring.sklearn_engine import SklearnEngine
from fibe.voting import VOTES
from tests.cohorts import planted
from tests.study.quick import study

N_ROWS, N_NEW = 48, 12
COMMON = {
    "voting_strictness": list(VOTES),
    "fixed": [None, "names", "frame", "array"],
    "blocks": [False, True],
    "grouped": [False, True],
    "second": [None, "features", "scored"],
    "form": ["frame", "array", "lists", "named array", "integer names", "odd index"],
    "search_loss": ["auto", "metric"],
    "data_cleaning": [False, True],
    "scale": [True, False],
}
REGRESSION = {
    "n_classes": [0],
    "model_name": [
        *("linearSVR", "gaussianSVR", "RegressionForest", "AdaBoostDT", "AdaBoostSVR", "ridge"),
        "consensus",
    ],
    "metric": ["MAE", "MAPE", "RMSE", "R2"],
}
CLASSES = {
    "n_classes": [2, 3],
    "model_name": [
        *("linearSVC", "gaussianSVC", "RandomForest", "AdaBoostDT", "AdaBoostSVC", "logistic"),
        "consensus",
    ],
    "metric": [
        *("Accuracy", "F1-score", "binaryROC", "AUC", "BalancedAccuracy", "MCC", "Brier"),
        "LogLoss",
    ],
    "balance": [False, True, SMOTE(k_neighbors=2), RandomUnderSampler()],
    "probability": [False, True],
}
# These pairs hardly meet in the code, and covering them would take the most cases.
UNRELATED = [{"form", other} for other in ("model_name", "metric", "voting_strictness")]
UNRELATED += [{"voting_strictness", other} for other in ("model_name", "metric")]


def covering(levels, seed=0):
    """Cases, drawn greedily, until each pair of levels of two options has come up together."""
    rng, sizes = np.random.default_rng(seed), [len(each) for each in levels.values()]
    missing = {
        ((i, a), (j, b))
        for (i, first), (j, second) in combinations(enumerate(levels), 2)
        if {first, second} not in UNRELATED
        for a, b in np.ndindex(sizes[i], sizes[j])
    }
    while missing:
        draws = rng.integers(sizes, size=(60, len(sizes)))
        for option, level in min(missing):
            draws[:, option] = level
        best = max(draws.tolist(), key=lambda row: len(missing & _pairs(row)))
        missing -= _pairs(best)
        yield {name: levels[name][at] for name, at in zip(levels, best, strict=True)}


def _pairs(row):
    return set(combinations(enumerate(row), 2))


def in_form(X, y, form):
    """The table and outcome as a user might hold them, and the names that results then use."""
    names, numbers = list(X.columns), list(range(X.shape[1]))
    if form in ("array", "named array"):
        return X.to_numpy(), y.to_numpy(), numbers if form == "array" else names
    if form == "lists":
        return X.to_numpy().tolist(), y.tolist(), numbers
    if form == "integer names":
        return X.set_axis([30, 2, 1, 0], axis="columns"), y.to_frame(), [30, 2, 1, 0]
    index = [f"ward {row % 5}" for row in range(len(X))] if form == "odd index" else X.index
    return X.set_axis(index), y.set_axis(index), names


def arguments_for(case):
    """The arguments of `fibe()`, and the names that the fixed features should get."""
    options = dict(case)
    n_classes, form, fixed, second = map(options.pop, ("n_classes", "form", "fixed", "second"))
    table, outcome = planted(n_classes, N_ROWS + N_NEW, n_columns=4)
    X, y, names = in_form(table[:N_ROWS], outcome[:N_ROWS], form)
    extra = np.random.default_rng(1).normal(60, 9, (N_ROWS + N_NEW, 1))
    options["fixed_features"], fixed_names = {
        None: (None, []),
        "names": ([names[3]], [names[3]]),
        "frame": (pd.DataFrame({"age": extra[:N_ROWS, 0]}), ["age"]),
        "array": (extra[:N_ROWS], ["fixed_1"]),
    }[fixed]
    if options.pop("blocks"):
        options["feature_groups"] = {"panel": names[1:3]}
    if options.pop("grouped"):
        options["groups"] = np.arange(N_ROWS) // 3
    if form == "named array":
        options["columns_names"] = names
    if second:
        new, new_y, _ = in_form(table[N_ROWS:], outcome[N_ROWS:], form)
        if fixed in ("frame", "array") and isinstance(new, pd.DataFrame):
            new = new.assign(**{fixed_names[0]: extra[N_ROWS:, 0]})
        elif fixed in ("frame", "array"):
            new = np.hstack([new, extra[N_ROWS:]])
        options["inference_data_df"] = new
        options["inference_score_df"] = new_y if second == "scored" else None
    return {"X": X, "y": y, **options}, fixed_names


def assert_unchanged(now, before):
    if isinstance(now, pd.DataFrame | pd.Series):
        assert now.equals(before)
    elif hasattr(now, "get_params"):
        assert vars(now) == vars(before)
    else:
        np.testing.assert_equal(now, before)


def assert_prediction_shape(listed, n_entries, case):
    if case.get("probability"):
        labels, chances = listed
        assert len(labels) == n_entries
        assert np.shape(chances) == ((n_entries,) if case["n_classes"] == 2 else (n_entries, 3))
        assert np.min(chances) >= 0 and np.max(chances) <= 1
    else:
        assert np.shape(listed) == (n_entries,)


CASES = [*covering(REGRESSION | COMMON), *covering(CLASSES | COMMON)]


def engine_for_final_fits_only(fits, estimator, output):
    assert isinstance(estimator, HuberRidge), "a named model's search must be compiled"
    return SklearnEngine(fits, estimator, output)


@pytest.mark.parametrize(
    "case", CASES, ids=[f"{at}-{case['model_name']}" for at, case in enumerate(CASES)]
)
def test_the_options_run_together(case, monkeypatch, tmp_path, capfd):
    monkeypatch.setattr("fibe.scoring.cross_fit.SklearnEngine", engine_for_final_fits_only)
    monkeypatch.chdir(tmp_path)
    arguments, fixed_names = arguments_for(case)
    before = copy.deepcopy(arguments)

    result = study(**arguments, nFold=2, maxIter=1)

    features, subjects, actual, predicted, scores, weights = result
    each = 3 if case["model_name"] == "consensus" else 1
    if case["second"]:
        *predicted, appended = predicted
        assert_prediction_shape(appended, each * N_NEW, case)
    if case["second"] == "scored":
        (*actual, new_actual), (*scores, new_score) = actual, scores
        assert len(new_actual) == each * N_NEW and np.isfinite(new_score)
    assert features[: len(fixed_names)] == fixed_names and len(set(features)) == len(features)
    assert subjects == [f"sub{row + 1}" for row in range(N_ROWS) for _ in range(each)]
    assert actual == np.repeat(np.ravel(arguments["y"]), each).tolist()
    assert_prediction_shape(predicted, each * N_ROWS, case)
    assert len(scores) == 2 and result.score == pytest.approx(np.mean(scores))
    assert result.interval[0] <= result.score <= result.interval[1]
    assert (weights is not None) == ("weighted" in case["voting_strictness"])
    assert np.isfinite(result.apparent_score) and result.metrics.shape[1] == 3
    assert case["metric"] in result.summary()
    for name, value in arguments.items():
        assert_unchanged(value, before[name])
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")
