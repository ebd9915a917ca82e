"""Procedures that bring a model of their own: LASSO, and a user's estimator or pipeline."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoCV, LogisticRegressionCV
from sklearn.pipeline import Pipeline

from fibe.arrays import Flags, Floats, Name, Split
from fibe.folds import make_nested_splits
from fibe.method.calibration import fit_calibration, with_best_threshold
from fibe.method.design import Design, group_argument
from fibe.method.final_model import Predictions, calibrated
from fibe.method.fitting import blank_model
from fibe.method.procedure import Procedure
from fibe.metrics import by_output
from fibe.scoring.model import Learner, Output, final_step
from fibe.scoring.probabilities import through_sigmoid
from fibe.scoring.sklearn_engine import outputs_of
from fibe.selectors.liblinear import LIBLINEAR_LOCK
from fibe.study.cohort import Cohort
from fibe.study.run import Job, prepare
from fibe.study.validation import HeldOut

# A column stretched this much is as good as unpenalised.
_FIXED_STRETCH = 100.0
_N_PENALTIES = 20


def run_lasso(cohort: Cohort, procedure: Procedure, job: Job) -> HeldOut:
    """L1 regression or logistic regression on standardised columns, its penalty cross-validated."""
    procedure = replace(procedure, scale=True, prefilter=None)
    recipe, design = prepare(cohort, procedure, job)
    sample, task = design.sample, procedure.task
    stretch = np.ones(len(sample.columns))
    stretch[design.columns_of(design.fixed)] = _FIXED_STRETCH
    splits = make_nested_splits(procedure.cv, task, sample.y, design.groups, procedure.seed)
    X = sample.columns.T * stretch
    if task.n_classes:
        sides = by_output(sample.y == np.arange(task.n_classes)[:, None])
        lines = np.array(
            [_logistic_lasso(X, side, stretch, splits, procedure.seed) for side in sides]
        )
    else:
        lines = _linear_lasso(X, sample.targets, stretch, splits)[None]

    def outputs_for(rows: Floats) -> Floats:
        scores = lines[:, 1:] @ rows.T + lines[:, :1]
        if task.n_classes:
            return through_sigmoid(scores, np.ones(1), np.zeros(1))
        return scores * sample.spread + sample.centre

    model = blank_model(design, procedure, [])
    model = with_best_threshold(model, procedure, sample.y, outputs_for(X))
    new = (recipe.apply(cohort.frame.iloc[job.test], warn=False) - design.means) / design.spreads
    predictions = model.decide(outputs_for(new * stretch)[None])
    used = np.count_nonzero(lines[:, 1:], axis=0) > 0
    uninformed = model.predict_uninformed(len(new), procedure.metric.name)
    return HeldOut(_features_using(design, used), predictions, uninformed)


def _entry_penalty(X: Floats, y: np.ndarray, stretch: Floats) -> float:
    """The penalty, per row, below which the first penalised column enters."""
    return max(float(np.abs((y - y.mean()) @ X / stretch).max()) / len(y), 1e-6)


def _linear_lasso(X: Floats, y: Floats, stretch: Floats, splits: list[Split]) -> Floats:
    """The intercept and the coefficients. The grid of penalties is glmnet's."""
    lowest = 1e-2 if X.shape[1] > len(X) else 1e-4
    alphas = _entry_penalty(X, y, stretch) * np.geomspace(1, lowest, 100)
    lasso = LassoCV(alphas=alphas, cv=splits, max_iter=10_000, tol=1e-3).fit(X, y)
    return np.r_[lasso.intercept_, lasso.coef_]


def _logistic_lasso(
    X: Floats, side: Flags, stretch: Floats, splits: list[Split], seed: int
) -> Floats:
    """The same for one class against the rest."""
    usable = [split for split in splits if all(np.ptp(side[rows] * 1) for rows in split)]
    if not usable:
        share = (side.sum() + 0.5) / (len(side) + 1)
        return np.r_[np.log(share / (1 - share)), np.zeros(X.shape[1])]
    lowest = 1e-2 if X.shape[1] > len(X) else 3e-3
    penalties = _entry_penalty(X, side * 1.0, stretch) * np.geomspace(1, lowest, _N_PENALTIES)
    lasso = LogisticRegressionCV(
        Cs=1 / (len(X) * penalties),
        l1_ratios=[1.0],
        cv=usable,
        scoring="neg_log_loss",
        solver="liblinear",
        intercept_scaling=20,  # liblinear penalises the intercept too
        tol=1e-3,
        max_iter=1000,
        random_state=seed,
        use_legacy_attributes=False,
    )
    with LIBLINEAR_LOCK:
        lasso.fit(X, side)
    return np.r_[lasso.intercept_, lasso.coef_.ravel()]


def run_estimator(learner: Learner, cohort: Cohort, procedure: Procedure, job: Job) -> HeldOut:
    """Fit a user's estimator to the cleaned columns, and take its predictions as they are."""
    recipe, design = prepare(cohort, replace(procedure, scale=False, prefilter=None), job)
    task, y = procedure.task, design.sample.y
    X = pd.DataFrame(design.sample.columns.T, columns=recipe.output_names)
    new = pd.DataFrame(recipe.apply(cohort.frame.iloc[job.test], warn=False), columns=X.columns)
    present, target = np.unique(y, return_inverse=True) if task.n_classes else (y[:0], y)
    estimator = learner.fresh(task, procedure.seed, weighted=False)
    estimator.fit(X, target, **group_argument(estimator, design.groups))
    if task.n_classes:
        labels = present[np.ravel(estimator.predict(new)).astype(np.int64)]
        outputs = _chances(estimator, X, new, y, task.n_classes)
    else:
        outputs = outputs_of(estimator, new, "value", present, 0)
        labels = outputs[0]
    predictions = Predictions(labels, outputs, labels[None], outputs[None])
    uninformed = blank_model(design, procedure, []).predict_uninformed(
        len(new), procedure.metric.name
    )
    return HeldOut(_features_using(design, _columns_used(estimator, X)), predictions, uninformed)


def _chances(estimator: Any, X: Any, new: Any, y: np.ndarray, n_classes: int) -> Floats:
    """Its own probabilities, or else a sigmoid that is fitted to its training scores."""
    present = np.unique(y)
    if hasattr(estimator, "predict_proba"):
        return outputs_of(estimator, new, "probability", present, n_classes)
    output: Output = "score" if hasattr(estimator, "decision_function") else "label"
    known, unknown = (outputs_of(estimator, rows, output, present, n_classes) for rows in (X, new))
    return calibrated(unknown, output, *fit_calibration(known, output, y, n_classes))


def _columns_used(estimator: Any, X: pd.DataFrame) -> Flags:
    """The columns that reach the last step with a weight; all, if that cannot be traced."""
    names = X.columns
    if isinstance(estimator, Pipeline) and len(estimator) > 1:
        try:
            names = pd.Index(estimator[:-1].get_feature_names_out())
        except AttributeError:
            names = pd.Index([])
    if names.empty or not names.isin(X.columns).all():
        return np.ones(X.shape[1], dtype=bool)
    weights = np.atleast_2d(getattr(final_step(estimator), "coef_", np.ones(len(names))))
    return X.columns.isin(names[weights.any(axis=0)])


def _features_using(design: Design, used: Flags) -> list[Name]:
    return design.names_of(f for f in design.candidates if used[list(design.blocks[f])].any())
