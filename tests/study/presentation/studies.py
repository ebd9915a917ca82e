"""Small studies of every shape, each run once."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, RepeatedKFold, ShuffleSplit

from fibe import fibe
from fibe.datasets import make_messy_cohort

ODD_NAMES = ["<b>x</b>", "$a_1$", "{{ 7 * 7 }} & <i>", "年齢"]


def table(n_rows=200, n_columns=4, seed=0):
    """Columns on unlike scales, and a signal in the first two."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n_rows, n_columns))
    X = pd.DataFrame(50 + z * np.arange(1, n_columns + 1)).add_prefix("x")
    return X, 2 * z[:, 0] - 1.5 * z[:, 1] + rng.normal(size=n_rows)


X, SIGNAL = table()
X2, SIGNAL2 = table(120, seed=1)
EVENT, EVENT2 = (np.where(signal > 1, "yes", "no") for signal in (SIGNAL, SIGNAL2))
GRADE, GRADE2 = (np.array(["a", "b", "c"])[np.digitize(s, [-1, 1])] for s in (SIGNAL, SIGNAL2))
SITE = np.arange(200) % 4
MESSY, READMITTED = make_messy_cohort(250, random_state=0)
MESSY2, READMITTED2 = make_messy_cohort(80, random_state=1)
WIDE, WIDE_SIGNAL = table(150, 52)
NOISE = np.random.default_rng(3).random(200) < 0.3


def worst_error(estimator, X, y):
    return -np.abs(estimator.predict(X) - y).max()


def beside(features, outcome=None):
    return {"inference_data_df": features, "inference_score_df": outcome}


LOGISTIC, RIDGE = {"model_name": "logistic"}, {"model_name": "ridge"}
_STUDIES = {
    "binary": (X, EVENT, LOGISTIC | beside(X2, EVENT2) | {"subgroups": {"site": SITE}}),
    "classes": (X, GRADE, LOGISTIC | beside(X2, GRADE2) | {"subgroups": {"site": SITE}}),
    "regression": (X, SIGNAL + 20, RIDGE | beside(X2, SIGNAL2 + 20) | {"fixed_features": ["x3"]}),
    "noise": (X, NOISE, LOGISTIC | {"metric": "F1-score"}),
    "empty": (X, NOISE, LOGISTIC | {"min_gain": 0.9, "fixed_features": ["x3"]}),
    "messy": (MESSY, READMITTED, LOGISTIC | beside(MESSY2, READMITTED2) | {"data_cleaning": True}),
    "machine": (X, EVENT, {"balance": True, "n_permutations": 2}),
    "machines": (X, GRADE, {}),
    "linear SVR": (X, SIGNAL, {}),
    "own linear": (X, SIGNAL, {"model_name": LinearRegression(), "max_selected": 1, "nFold": 2}),
    "poisson": (
        X - 50,
        np.exp(SIGNAL / 4),
        {"model_name": PoissonRegressor(), "scale": False, "nFold": 2},
    ),
    "consensus": (X[:80], EVENT[:80], {"model_name": "consensus", "max_selected": 1, "nFold": 2}),
    "visits": (X, EVENT, LOGISTIC | beside(X2) | {"groups": np.arange(200) // 4}),
    "sites": (
        X,
        SIGNAL,
        RIDGE | {"groups": SITE, "validation_cv": LeaveOneGroupOut(), "subgroups": SITE},
    ),
    "repeats": (
        X.to_numpy(),
        SIGNAL,
        RIDGE | {"validation_cv": RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)},
    ),
    "one split": (
        X,
        SIGNAL,
        RIDGE | {"validation_cv": ShuffleSplit(1, test_size=0.3, random_state=0)},
    ),
    "one by one": (
        X[:20],
        SIGNAL[:20],
        RIDGE | beside(X2[:1], SIGNAL2[:1]) | {"validation_cv": LeaveOneOut(), "nFold": 2},
    ),
    "scorer": (
        X,
        SIGNAL,
        RIDGE | beside(X2, SIGNAL2) | {"metric": worst_error, "max_selected": 1, "nFold": 2},
    ),
    "scorer name": (X, SIGNAL, RIDGE | beside(X2, SIGNAL2) | {"metric": "neg_mean_absolute_error"}),
    "fifty": (WIDE, WIDE_SIGNAL, RIDGE | {"fixed_features": list(WIDE)[2:]}),
    "odd names": (
        X.set_axis(ODD_NAMES, axis="columns"),
        pd.Series(np.where(SIGNAL > 1, "<u>yes</u>", "$no$"), name="</title><em>y</em>"),
        LOGISTIC | {"subgroups": {"<s>site</s>": np.where(SITE, "<q>a</q>", "b")}},
    ),
}
NAMES = list(_STUDIES)


def run(features, outcome, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return fibe(features, outcome, verbose=False, n_jobs=1, **options)


@cache
def study(name):
    features, outcome, options = _STUDIES[name]
    return run(features, outcome, **options)
