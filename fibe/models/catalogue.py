"""The model for a name or for a user's estimator."""

from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.base import is_classifier, is_regressor
from sklearn.ensemble import (
    AdaBoostRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import Ridge
from sklearn.svm import SVC, SVR

from fibe.checks import listing, one_of
from fibe.models.estimators import (
    AbstainingAdaBoost,
    LinearMachineClassifier,
    LinearMachineRegressor,
    NewtonLogistic,
    RescaledSVC,
)
from fibe.models.huber import HuberRidge
from fibe.models.own_estimator import check_parameters, learner_for
from fibe.scoring.compiled.boosted_rbf import BoostedRbfEngine
from fibe.scoring.compiled.boosted_trees import BoostedTreesEngine
from fibe.scoring.compiled.forest import ForestEngine
from fibe.scoring.compiled.linear_svm import LinearSvmEngine
from fibe.scoring.compiled.logistic import LogisticEngine
from fibe.scoring.compiled.rbf_svm import RbfEngine
from fibe.scoring.compiled.ridge import RidgeEngine
from fibe.scoring.model import Learner, Model
from fibe.task import CLASSIFICATION, REGRESSION

CONSENSUS = "consensus"
# A final fit's penalty is this over C: about a quarter of the shrinkage that suits a search.
_FINAL_PENALTY_TIMES_COST = 0.2

# The first three of each kind make up its consensus.
_LEARNERS = {
    REGRESSION: (
        Learner("linearSVR", LinearMachineRegressor(), "value", LinearSvmEngine, is_linear=True),
        Learner("gaussianSVR", SVR(), "value", RbfEngine, holds_rows=True),
        Learner("RegressionForest", RandomForestRegressor(max_depth=5), "value", ForestEngine),
        Learner("AdaBoostDT", AdaBoostRegressor(), "value", BoostedTreesEngine),
        Learner(
            "AdaBoostSVR", AdaBoostRegressor(SVR()), "value", BoostedRbfEngine, holds_rows=True
        ),
        Learner("ridge", Ridge(), "value", RidgeEngine, is_linear=True),
    ),
    CLASSIFICATION: (
        Learner("linearSVC", LinearMachineClassifier(), "margin", LinearSvmEngine, is_linear=True),
        Learner("gaussianSVC", SVC(), "margin", RbfEngine, holds_rows=True),
        Learner("RandomForest", RandomForestClassifier(max_depth=5), "probability", ForestEngine),
        Learner("AdaBoostDT", AbstainingAdaBoost(), "score", BoostedTreesEngine),
        Learner(
            "AdaBoostSVC", AbstainingAdaBoost(RescaledSVC()), "score", BoostedRbfEngine,
            holds_rows=True,
        ),
        Learner("logistic", NewtonLogistic(max_iter=2000), "logit", LogisticEngine, is_linear=True),
    ),
}  # fmt: skip


def model_names(kind: str | None = None) -> list[str]:
    """The names for regression or classification, or all of them."""
    kinds = [kind] if kind else list(_LEARNERS)
    names = [learner.name for each in kinds for learner in _LEARNERS[each]]
    return [*dict.fromkeys(names), CONSENSUS]


def kind_of_model(model: Any, argument: str) -> str | None:
    """Whether a name or an estimator is for regression or classification; None if for both."""
    if hasattr(model, "get_params") and not isinstance(model, type):
        if is_classifier(model) or is_regressor(model):
            return CLASSIFICATION if is_classifier(model) else REGRESSION
        raise ValueError(f"{argument} must be a classifier or a regressor, not {model!r}.")
    name = one_of(model, model_names(), argument)
    kinds = [kind for kind in _LEARNERS if name in model_names(kind)]
    return kinds[0] if len(kinds) == 1 else None


def find_model(model: Any, kind: str, argument: str = "model_name") -> Model:
    """The model for a name or a scikit-learn estimator, in a task of this kind."""
    own_kind = kind_of_model(model, argument)
    if own_kind not in (None, kind):
        raise ValueError(
            f"{argument}={model!r} is for {own_kind}, but this task is {kind}. "
            f"Choose from {listing(model_names(kind))}, or change the task."
        )
    if not isinstance(model, str):
        check_parameters(model, argument)
        return Model(" ".join(repr(model).split()), (learner_for(model),))
    name = one_of(model, model_names(kind), argument)
    if name == CONSENSUS:
        return Model(name, _LEARNERS[kind][:3])
    return Model(name, tuple(learner for learner in _LEARNERS[kind] if learner.name == name))


def is_linear_machine(learner: Learner) -> bool:
    """Whether it is linearSVC or linearSVR."""
    return isinstance(learner.estimator, LinearMachineClassifier | LinearMachineRegressor)


def with_cost(model: Model, C: float) -> Model:
    """The model with this C in its linearSVC or linearSVR, if it has one."""

    def changed(learner: Learner) -> Learner:
        estimator = type(learner.estimator)(C)
        return replace(learner, estimator=estimator, engine=partial(LinearSvmEngine, C=C))

    learners = tuple(changed(each) if is_linear_machine(each) else each for each in model.learners)
    return replace(model, learners=learners)


def with_huber_loss(learner: Learner) -> Learner:
    """linearSVR as it is fitted once the features are chosen. Other learners stay as they are."""
    if not isinstance(learner.estimator, LinearMachineRegressor):
        return learner
    estimator = HuberRidge(_FINAL_PENALTY_TIMES_COST / learner.estimator.C)
    return replace(learner, estimator=estimator, engine=None)
