"""Fitting on one split of the rows at a time, for selectors that take a name or an estimator."""

from numbers import Integral
from typing import Any

from sklearn.multiclass import OneVsOneClassifier

from fibe.arrays import Ints, Split
from fibe.folds import check_enough_rows, make_splits
from fibe.method.design import on_training_scale
from fibe.models.estimators import LinearMachineClassifier
from fibe.scoring.model import Model
from fibe.scoring.sample import Sample, can_learn
from fibe.task import Task


def usable_splits(
    cv: Any, sample: Sample, groups: Ints | None, seed: int, argument: str
) -> list[Split]:
    """Exactly the folds asked for, provided that a model can be fitted in each."""
    if isinstance(cv, Integral):
        check_enough_rows(sample.task, sample.y, groups, int(cv), argument)
    splits = make_splits(cv, sample.task, sample.y, groups, seed, argument)
    if not all(can_learn(sample, train) for train, _ in splits):
        raise ValueError(
            f"A fold of {argument} has a single class to learn from. Use stratified folds, and "
            "check that each class is found in several groups."
        )
    return splits


def as_model_sees(sample: Sample, train: Ints, model: Model) -> Sample:
    """All rows on the training rows' scale for a named model; untouched for a user's estimator."""
    return on_training_scale(sample, train) if model.is_compiled else sample


def for_all_classes(estimator: Any, task: Task) -> Any:
    """The estimator or, if it only parts two classes of more, a vote between pairs as in libsvm."""
    is_two_class = isinstance(estimator, LinearMachineClassifier)
    return OneVsOneClassifier(estimator) if is_two_class and task.n_classes > 2 else estimator
