"""One forward search by fibe, scikit-learn and mlxtend: same folds, model and steps, one core."""

import time
from dataclasses import dataclass

from simulation import Population
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from fibe import FIBESelector
from fibe.models.catalogue import find_model

CV = KFold(5, shuffle=True, random_state=0)
# Where fibe's final estimator is not what a scikit-learn user would write.
_USUAL = {
    "linearSVC": SVC(kernel="linear"),
    "linearSVR": SVR(kernel="linear", epsilon=0.2),
    "logistic": LogisticRegression(),
}


@dataclass(frozen=True)
class Race:
    model: str
    is_classes: bool
    n_rows: int
    n_columns: int
    steps: int
    target: int

    @property
    def is_either(self):
        return self.model in ("AdaBoostDT", "consensus")

    @property
    def task(self):
        return "classification" if self.is_classes else "regression"

    def table(self):
        rate, signal = (0.5, 2.2) if self.is_classes else (None, 1.0)
        draw = Population("", self.n_rows, self.n_columns, rate, signal).draw(1000)
        y = draw.y if self.is_classes else (draw.y - draw.y.mean()) / draw.y.std()
        return draw.X.to_numpy(), y

    def estimator(self):
        learners = find_model(self.model, self.task).learners
        members = [(each.name, _USUAL.get(each.name, each.estimator)) for each in learners]
        voting = VotingClassifier if self.is_classes else VotingRegressor
        return voting(members) if len(members) > 1 else members[0][1]


RACES = [
    Race(model, is_classes, *size)
    for models, size in [
        (("linearSVC", "linearSVR"), (500, 30, 8, 100)),
        (("linearSVC", "linearSVR"), (5000, 30, 2, 200)),
        (("gaussianSVC", "gaussianSVR"), (500, 30, 8, 100)),
        (("RandomForest", "RegressionForest"), (300, 15, 3, 50)),
        (("AdaBoostDT", "AdaBoostDT"), (300, 15, 3, 50)),
        (("consensus", "consensus"), (300, 15, 3, 50)),
        (("AdaBoostSVC", "AdaBoostSVR"), (200, 10, 3, 20)),
        (("logistic", None), (500, 30, 8, 100)),
        ((None, "ridge"), (500, 30, 8, 300)),
    ]
    for model, is_classes in zip(models, (True, False), strict=True)
    if model
]


def seconds_to_fit(selector, X, y):
    with threadpool_limits(1):
        started = time.perf_counter()
        selector.fit(X, y)
        return time.perf_counter() - started


def time_ours(race):
    """Seconds per outer fold under search_loss 'metric' and 'auto'; the median of three fits.

    Each search is made to take every step, and then also tries its backward steps.
    """
    X, y = race.table()
    every_step = {"max_selected": race.steps, "patience": race.steps, "tolerance": float("inf")}
    same = {"task": race.task, "cv": CV, "max_iter": 1, "min_gain": 0, "n_jobs": 1, **every_step}
    selectors = (FIBESelector(race.model, search_loss=loss, **same) for loss in ("metric", "auto"))
    times = ([seconds_to_fit(selector, X, y) for _ in range(4)][1:] for selector in selectors)
    return [sorted(three)[1] / CV.n_splits for three in times]


def time_peers(race):
    """Seconds for each peer on the training rows of the first outer fold."""
    from mlxtend.feature_selection import SequentialFeatureSelector as MlxtendSelector

    X, y = race.table()
    train = next(CV.split(X))[0]
    same = {"cv": CV, "scoring": "accuracy" if race.is_classes else "neg_mean_absolute_error"}
    selectors = (
        SequentialFeatureSelector(race.estimator(), n_features_to_select=race.steps, **same),
        MlxtendSelector(race.estimator(), k_features=race.steps, **same),
    )
    return [seconds_to_fit(selector, X[train], y[train]) for selector in selectors]
