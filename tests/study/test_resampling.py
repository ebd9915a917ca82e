"""Intervals and the permutation test, through whole studies."""

import numpy as np
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import KFold, RepeatedKFold, cross_val_score

from fibe.api import plan_study
from fibe.parallel import Workers
from fibe.study import resampling
from fibe.study.run import Runner
from tests.cohorts import planted
from tests.study.quick import study


@pytest.mark.parametrize("n_repeats", [1, 2])
def test_the_default_interval_is_the_corrected_t(n_repeats):
    splitter = RepeatedKFold(n_splits=4, n_repeats=n_repeats, random_state=0)
    result = study(*planted(), validation_cv=splitter)
    scores = result.validationPerformance
    error = np.sqrt((1 / len(scores) + 1 / 3) * np.var(scores, ddof=1))
    expected = stats.t.interval(0.95, 4 * n_repeats - 1, np.mean(scores), error)
    assert result.interval == pytest.approx(expected)
    assert len(result.predictedScore) == 120 and result.predictions["fold"].max() == 4


def test_perfect_folds_still_have_an_interval():
    y = np.arange(100) < 20
    X = (10 * y + np.random.default_rng(0).random(100))[:, None]
    result = study(X, y, metric="AUC", validation_cv=10)
    assert result.interval == pytest.approx((0.838875, 1), abs=1e-6)


@pytest.mark.parametrize("n_visits", [1, 2])
@pytest.mark.parametrize(
    ("outcomes", "estimate", "error"),
    [
        ([1, 2, 3, 8, 4, 6], 2.416667, 1.047484),
        ([1, 3, 2, 6, 4, 9], 2.888889, 0.945484),
        ([1, 2, 4, 7, 11, 16], 6.222222, 2.721965),
    ],
)
def test_bates_for_a_model_that_predicts_the_mean(outcomes, estimate, error, n_visits, monkeypatch):
    y = np.repeat(outcomes, n_visits)
    monkeypatch.setattr(resampling, "BATES_REPEATS", 1)
    monkeypatch.setattr(resampling, "_split", lambda *_: list(KFold(3).split(y)))
    options = {"model_name": DummyRegressor(), "nFold": 3, "interval_method": "bates"}
    options["groups"] = np.repeat(range(6), n_visits) if n_visits > 1 else None
    plan = plan_study({"feature_df": np.sin(np.arange(len(y)))[:, None], "score_df": y, **options})
    runner = Runner(plan.cohort, plan.procedure, Workers(1, threads=True))
    expected = stats.norm.interval(0.95, estimate, error)
    assert resampling.other_interval(plan, runner, estimate) == pytest.approx(expected, abs=1e-5)


def test_conservative_z_cross_validates_inside_disjoint_halves(monkeypatch):
    designs, validate_each = [], resampling.validate_each

    def spy(runner, name, given):
        designs.extend(splits for _, splits in given)
        return validate_each(runner, name, given)

    monkeypatch.setattr(resampling, "validate_each", spy)
    X, y = planted(n_rows=40, n_columns=2)
    model = DummyRegressor()
    result = study(X[["a"]], y, model_name=model, nFold=2, interval_method="conservative-z")
    halves = [np.concatenate(splits[0]) for splits in designs]
    assert (np.sort(np.reshape(halves, (10, 40))) == np.arange(40)).all()
    scores = [
        cross_val_score(model, X, y, cv=cv, scoring="neg_mean_absolute_error") for cv in designs
    ]
    first, second = np.mean(scores, axis=1).reshape(10, 2).T
    error = np.sqrt(((first - second) ** 2).sum() / 20)
    assert result.interval == pytest.approx(stats.norm.interval(0.95, result.score, error))


@pytest.mark.parametrize("n_classes", [0, 2])
def test_a_real_signal_beats_every_shuffle(n_classes):
    assert study(*planted(n_classes, 60, 3), n_permutations=9).p_value == pytest.approx(0.1)


@pytest.mark.parametrize("is_per_patient", [True, False])
def test_shuffles_respect_groups(is_per_patient, monkeypatch):
    shuffled, validate_each = [], resampling.validate_each

    def spy(runner, name, given):
        shuffled.extend(y.reshape(20, 3) for y, _ in given)
        return validate_each(runner, name, given)

    monkeypatch.setattr(resampling, "validate_each", spy)
    X, y = planted(n_rows=60, n_columns=3)
    y = (y.to_numpy()[::3].repeat(3) if is_per_patient else y.to_numpy()).reshape(20, 3)
    study(X, y.ravel(), groups=np.arange(60) // 3, n_permutations=3)
    axis = 0 if is_per_patient else 1
    assert len(shuffled) == 3
    for each in shuffled:
        assert (np.sort(each, axis) == np.sort(y, axis)).all() and (each != y).any()
        assert not is_per_patient or not np.ptp(each, axis=1).any()


def test_a_shuffle_may_leave_one_class_to_learn_from():
    X, _ = planted(n_rows=24, n_columns=2)
    options = {"validation_cv": list(KFold(2).split(X)), "fixed_features": "a", "nFold": 2}
    result = study(X, np.arange(24) % 12 == 0, n_permutations=8, **options)
    assert 0 < result.p_value <= 1
