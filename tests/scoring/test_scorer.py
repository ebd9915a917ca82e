import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import fbeta_score, log_loss, make_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, SVR

from fibe.metrics import find_metric
from fibe.models.catalogue import find_model
from fibe.scoring.sample import Sample
from fibe.scoring.scorer import Objective, SubsetScorer
from fibe.task import make_task
from tests.scoring.cases import ordinary

SUBSETS = [(0,), (1, 3), (0, 1, 2, 4)]
CV = KFold(3, shuffle=True, random_state=0)
LINEAR_SVC, LOGISTIC = SVC(kernel="linear", tol=1e-6), LogisticRegression(tol=1e-9)


def losses(X, y, model, metric, subsets=SUBSETS, splits=None, **options):
    task = make_task(y, "regression" if y.dtype.kind == "f" else "classification")
    objective = Objective(find_model(model, task.kind), find_metric(metric), **options)
    sample = Sample.of(X, task.encode(y), task)
    return SubsetScorer(sample, splits or list(CV.split(X)), objective).losses(subsets)


def oracle_losses(X, y, estimator, scoring):
    return [-cross_val_score(estimator, X[:, s], y, cv=CV, scoring=scoring).mean() for s in SUBSETS]


@pytest.mark.parametrize(
    ("model", "metric", "n_classes", "estimator", "scoring"),
    [
        ("linearSVR", "MAE", 0, SVR(kernel="linear", epsilon=0.2), "neg_mean_absolute_error"),
        ("gaussianSVR", "RMSE", 0, SVR(), "neg_root_mean_squared_error"),
        ("ridge", "neg_median_absolute_error", 0, Ridge(), "neg_median_absolute_error"),
        ("linearSVC", "Accuracy", 2, LINEAR_SVC, "accuracy"),
        ("linearSVC", "AUC", 2, LINEAR_SVC, "roc_auc"),
        ("linearSVC", "F1-score", 4, LINEAR_SVC, "f1_macro"),
        ("gaussianSVC", "MCC", 3, SVC(), "matthews_corrcoef"),
        ("logistic", "LogLoss", 3, LOGISTIC, "neg_log_loss"),
        ("logistic", "average_precision", 2, LOGISTIC, "average_precision"),
        (LINEAR_SVC, "BalancedAccuracy", 3, LINEAR_SVC, "balanced_accuracy"),
        (GaussianNB(), "Brier", 2, GaussianNB(), "neg_brier_score"),
        (Ridge(5), "MAE", 0, Ridge(5), "neg_mean_absolute_error"),
    ],
)
def test_losses_match_cross_val_score(model, metric, n_classes, estimator, scoring):
    X, y = ordinary(n_classes)
    expected = oracle_losses(X, y, estimator, scoring)
    np.testing.assert_allclose(losses(X, y, model, metric), expected, atol=1e-3)


def test_a_custom_scorer_sees_the_users_labels():
    X, codes = ordinary(2)
    y = np.array(["notckd", "ckd"])[codes]
    scorer = make_scorer(fbeta_score, beta=2, pos_label="ckd")
    np.testing.assert_allclose(
        losses(X, y, "logistic", scorer), oracle_losses(X, y, LOGISTIC, scorer)
    )


def platt(margins, is_member):
    """Platt's sigmoid as a logistic regression on weighted copies of the rows."""
    n_in, n_out = is_member.sum(), (~is_member).sum()
    targets = np.where(is_member, (n_in + 1) / (n_in + 2), 1 / (n_out + 2))
    sides, weights = np.repeat([1, 0], len(margins)), np.r_[targets, 1 - targets]
    fit = LogisticRegression(C=np.inf, tol=1e-10).fit(np.tile(margins, 2)[:, None], sides, weights)
    return lambda new: expit(fit.coef_[0, 0] * new + fit.intercept_[0])


def weighted_machine_log_loss(X, y):
    scores = []
    for train, test in CV.split(X):
        chances = []
        for code in np.unique(y):
            side = y[train] == code
            machine = SVC(kernel="linear", class_weight="balanced", tol=1e-6).fit(X[train], side)
            sigmoid = platt(machine.decision_function(X[train]), side)
            chances.append(sigmoid(machine.decision_function(X[test])))
        scores.append(log_loss(y[test], (chances / np.sum(chances, axis=0)).T))
    return np.mean(scores)


@pytest.mark.parametrize("model", ["linearSVC", LINEAR_SVC])
@pytest.mark.parametrize("merged", [[0, 0, 0, 1], [0, 0, 1, 2]])
def test_weighted_machine_with_a_sigmoid_matches_plain_parts(model, merged):
    X, quarters = ordinary(4)
    y = np.array(merged)[quarters]
    expected = [weighted_machine_log_loss(X[:, subset], y) for subset in SUBSETS]
    np.testing.assert_allclose(losses(X, y, model, "LogLoss", is_auto=True), expected, atol=1e-4)


@pytest.mark.parametrize(
    "sampler",
    [True, RandomUnderSampler(random_state=3), RandomOverSampler(shrinkage=1, random_state=3)],
)
def test_balancing_matches_an_imbalanced_learn_pipeline(sampler):
    X, quarters = ordinary(4)
    y, everything = (quarters == 3).astype(int), [tuple(range(5))]
    pipeline = make_pipeline(
        RandomOverSampler(random_state=0) if sampler is True else sampler, LOGISTIC
    )
    expected = cross_val_score(pipeline, X, y, cv=CV, scoring="f1").mean()
    assert losses(X, y, "logistic", "F1-score", everything, sampler=sampler) == pytest.approx(
        -expected
    )


@pytest.mark.parametrize("metric", ["Accuracy", "LogLoss"])
def test_a_class_absent_from_a_training_fold_costs_little(metric):
    X, y = ordinary(2)
    whole = losses(X, y, "linearSVC", metric)
    y[0] = 2
    np.testing.assert_allclose(losses(X, y, "linearSVC", metric), whole, atol=0.1)


def test_a_sampler_that_needs_more_rows_gives_way_to_random_oversampling():
    X, y = ordinary(2)
    y[:4] = 2
    smoted, repeated = (losses(X, y, "logistic", "Accuracy", sampler=s) for s in (SMOTE(), True))
    np.testing.assert_array_equal(smoted, repeated)


def test_consensus_is_the_mean_of_its_members():
    X, y = ordinary(0)
    members = [
        losses(X, y, name, "MAE") for name in ("linearSVR", "gaussianSVR", "RegressionForest")
    ]
    np.testing.assert_allclose(losses(X, y, "consensus", "MAE"), np.mean(members, axis=0))


def test_the_empty_subset_predicts_the_prevalence():
    X, y = np.zeros((8, 1)), np.array([0, 0, 0, 1, 0, 1, 1, 0])
    loss = losses(X, y, "logistic", "LogLoss", [()], [(np.arange(4), np.arange(4, 8))])
    assert loss == pytest.approx(log_loss(y[4:], [0.25] * 4))
