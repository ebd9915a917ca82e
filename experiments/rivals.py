"""The methods of the LASSO benchmark, as candidates for `compare`.

A selector's columns go to fibe's default final model, so that only the selection differs.
"""

from importlib.util import find_spec

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV, SelectorMixin
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils.validation import validate_data

import fibe

MAIN = {"fibe": {}, "LASSO": "LASSO", "All features": "All features"}
# Boruta's forests, the tournament's subsets and FeSC's clusterings take minutes past this width.
_WIDEST_FOR_SLOW = 100


class Wrapped(SelectorMixin, BaseEstimator):
    """A selector from a function that gives the mask."""

    def __init__(self, choose):
        self.choose = choose

    def fit(self, X, y):
        is_classes = y.dtype == "category"
        self.support_ = self.choose(validate_data(self, X), np.asarray(y), is_classes)
        return self

    def _get_support_mask(self):
        return self.support_


def _boruta(X, y, is_classes):
    from boruta import BorutaPy

    forest = RandomForestClassifier if is_classes else RandomForestRegressor
    learner = forest(max_depth=5, max_features="sqrt")
    return BorutaPy(learner, n_estimators=50, max_iter=30, random_state=0).fit(X, y).support_


def _abess(X, y, is_classes):
    from abess import linear

    kind = linear.LinearRegression
    if is_classes:
        kind = linear.LogisticRegression if y.max() == 1 else linear.MultinomialRegression
    return kind().fit(X, y).coef_.reshape(X.shape[1], -1).any(axis=1)


def rivals_for(plan):
    """The further methods that suit this study's task and width."""
    n_classes, width = plan.cohort.task.n_classes, len(plan.recipe.output_names)
    linear = LogisticRegression(max_iter=1000) if n_classes else Ridge()
    scoring = "neg_log_loss" if n_classes else "neg_mean_squared_error"
    top_five = {"selector_type": "num_top_features", "num_top_features": 5}
    rivals = {
        "The original's search": {"search_loss": "metric"},
        "RFECV": RFECV(linear, step=max(1, width // 40), scoring=scoring),
        "Correlation, top 5": fibe.CorrelationSelector(**top_five),
        "Importance, top 5": fibe.ImportanceSelector(**top_five),
    }
    if find_spec("abess"):
        rivals["abess"] = Wrapped(_abess)
    if n_classes:
        rivals["Gini, top 5"] = fibe.GiniSelector(**top_five)
        rivals["Information gain, top 5"] = fibe.InfoGainSelector(**top_five)
        rivals["LR, top 5"] = fibe.LRSelector(**top_five)
    if width <= _WIDEST_FOR_SLOW:
        rivals |= _slow_rivals(linear, n_classes)
    return rivals


def _slow_rivals(linear, n_classes):
    rivals = {"Consensus, top 5": fibe.ConsensusSelector(linear, n_features_to_select=5, n_jobs=1)}
    if find_spec("boruta"):
        rivals["Boruta"] = Wrapped(_boruta)
    if n_classes:
        rivals["Tournament, 5"] = fibe.TournamentSelector("logistic")
        rivals["Genetic"] = fibe.GeneticSelector("logistic")
        rivals["FeSC"] = fibe.FeSCSelector([3, 5, 8], min_cluster_size=1, outer_cv=3, inner_cv=3)
    return rivals
