"""Bad input is refused before any search, with its cause."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingRegressor
from sklearn.feature_selection import SelectKBest, chi2, f_regression
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fibe import fibe
from tests.cohorts import planted

X, VALUES = planted(n_rows=30, n_columns=3)
CLASSES, ROWS = planted(2, 30, 3)[1], np.arange(30)

CASES = [
    ({"feature_df": None}, "feature_df is None"),
    ({"feature_df": "cohort.csv"}, "read_table"),
    ({"feature_df": X[:0], "score_df": VALUES[:0]}, "empty"),
    ({"feature_df": [[1, 2], [3]]}, "equal length"),
    ({"feature_df": X[["a", "a"]]}, "duplicate"),
    ({"feature_df": X.assign(b=np.inf)}, "infinite values in 'b'"),
    ({"feature_df": X.assign(b=X["b"].shift())}, "'b'.*data_cleaning"),
    ({"feature_df": X.assign(sex=["f", "m"] * 15)}, "'sex'.*data_cleaning"),
    ({"feature_df": X.assign(patient_id=ROWS // 2)}, "groups='patient_id'"),
    ({"feature_df": X.set_axis(pd.Index(ROWS // 2, name="MRN"))}, "get_level_values.'MRN'"),
    ({"feature_df": X.assign(subject=ROWS // 2).set_index("subject", append=True)}, "'subject'"),
    ({"feature_df": X * 0, "data_cleaning": True}, "No column is left"),
    ({"columns_names": ["a", "b"]}, "2 names"),
    ({"score_df": VALUES[1:]}, "30 rows but score_df has 29"),
    ({"score_df": VALUES[::-1]}, "different order"),
    ({"score_df": "a"}, "score_df must be one column"),
    ({"score_df": 3}, "score_df must be one column"),
    ({"score_df": X}, "score_df must be one column"),
    ({"score_df": VALUES.shift()}, "missing in 1 row"),
    ({"score_df": VALUES * np.nan, "data_cleaning": True}, "no value in any row"),
    ({"score_df": VALUES.where(ROWS > 0, np.inf)}, "finite"),
    ({"score_df": ["ill"] * 30}, "only one class"),
    ({"score_df": ROWS < 4}, "4 row.*nFold to at most 4"),
    ({"score_df": ROWS, "metric": "MAPE"}, "MAPE"),
    ({"score_df": CLASSES, "task_type": "regression"}, "numbers for regression"),
    ({"score_df": CLASSES, "pos_label": "maybe"}, "pos_label"),
    ({"score_df": CLASSES, "balance": "smote"}, "balance must be"),
    ({"score_df": CLASSES, "balance": SMOTE}, "balance must be"),
    ({"score_df": ROWS < 5, "balance": SMOTE()}, "cannot resample"),
    ({"score_df": CLASSES, "metric": "AUC", "validation_cv": LeaveOneOut()}, "undefined in every"),
    ({"score_df": CLASSES, "metric": make_scorer(f1_score)}, "cannot score"),
    ({"score_df": ROWS < 6, "groups": ROWS // 6}, "only the class"),
    ({"task_type": "classification"}, "looks continuous"),
    ({"task_type": "regresion"}, "Did you mean 'regression'"),
    ({"task_type": "regression", "probability": True}, "probability"),
    ({"task_type": "regression", "balance": True}, "balance"),
    ({"model_name": "linearSVM"}, "model_name.*Did you mean"),
    ({"model_name": Ridge}, "model_name"),
    ({"model_name": StandardScaler()}, "classifier or a regressor"),
    ({"model_name": Ridge(alpha=-1)}, "model_name.*'alpha'"),
    ({"model_name": make_pipeline(PCA(-1), Ridge())}, "model_name.*'n_components'"),
    ({"model_name": BaggingRegressor(Ridge(solver="best"))}, "model_name.*'solver'"),
    ({"model_name": "ridge", "metric": "AUC"}, "AUC"),
    ({"metric": "MEA"}, "metric"),
    ({"voting_strictness": "strcit"}, "voting_strictness.*'strict'"),
    ({"search_loss": "hinge"}, "search_loss"),
    ({"fixed_features": ["A"]}, "Did you mean 'a'"),
    ({"fixed_features": ["a", "a"]}, "duplicate"),
    ({"fixed_features": X[1:]}, "fixed_features has 29"),
    ({"fixed_features": X[["a"]] + 1}, "different values"),
    ({"fixed_features": ["a"], "feature_groups": {"g": ["a", "b"]}}, "part of a feature group"),
    ({"feature_groups": [["a", "b"]]}, "must be a dict"),
    ({"feature_groups": {"g": ["a", "z"]}}, "'z'"),
    ({"feature_groups": {"g": ["a", "b"], "h": ["b"]}}, "'b'"),
    ({"feature_groups": {"g": []}}, "empty"),
    ({"feature_groups": {"c": ["a", "b"]}}, "column's name"),
    ({"groups": "site"}, "not a column"),
    ({"groups": True}, "groups"),
    ({"groups": ROWS[1:]}, "groups has 29"),
    ({"groups": ROWS % 4}, "4 group"),
    ({"groups": pd.Series(ROWS // 2).shift()}, "no value in 1 row"),
    ({"groups": ROWS % 10, "cv": KFold(3)}, "one group on both sides"),
    ({"groups": ROWS % 10, "validation_cv": KFold(3)}, "one group on both sides"),
    ({"groups": "a", "fixed_features": ["a"]}, "cannot also be a fixed"),
    ({"cv": GroupKFold(3)}, "groups"),
    ({"cv": [(ROWS[:20], ROWS[20:])]}, "cv must be"),
    ({"validation_cv": []}, "no split"),
    ({"validation_cv": [(ROWS[:20], ROWS[10:])]}, "both sides"),
    ({"validation_cv": [(ROWS[:20], ROWS[20:] + 1)]}, "from 0 to 29"),
    ({"validation_cv": "loo"}, "validation_cv"),
    ({"prefilter": make_pipeline(StandardScaler(), PCA(2))}, "prefilter must be"),
    ({"prefilter": make_pipeline(PCA(2), SelectKBest(f_regression, k=1))}, "made up"),
    ({"score_df": CLASSES, "prefilter": SelectKBest(chi2, k=1)}, "scale=False"),
    ({"groups": ROWS % 2, "nFold": 2}, "PredefinedSplit"),
    ({"prefilter": 10}, "prefilter must be"),
    ({"prefilter": SelectKBest}, "prefilter must be"),
    ({"prefilter": SelectKBest(k=-1)}, "'k'"),
    ({"inference_score_df": VALUES}, "inference_data_df"),
    ({"inference_data_df": X[["a"]]}, "inference_data_df.*'b'"),
    ({"inference_data_df": X.to_numpy()[:, :2]}, "2 unnamed columns"),
    ({"inference_data_df": X, "inference_score_df": VALUES[1:]}, "inference_score_df has 29"),
    ({"score_df": CLASSES, "inference_data_df": X, "inference_score_df": ROWS % 2}, "same labels"),
    ({"save_intermediate": True}, "output_dir"),
    ({"save_intermediate": True, "output_dir": __file__}, "output_dir"),
    ({"save_intermediate": True, "output_dir": 3}, "output_dir"),
    ({"interval_method": "bates", "metric": "R2"}, "mean over rows"),
    ({"interval_method": "conservative-z", "groups": ROWS % 6}, "at least 10"),
    ({"subgroups": "sex"}, "subgroups"),
    *(({name: "no"}, name) for name in ("data_cleaning", "probability", "scale", "verbose")),
    *(({name: 0}, name) for name in ("maxIter", "maxFeatures", "max_selected", "n_jobs")),
    *(({name: -1}, name) for name in ("tolerance", "min_gain", "n_permutations", "random_state")),
    *(({"nFold": value}, "nFold") for value in (1, 2.5, "5", 31)),
]


@pytest.mark.parametrize(("arguments", "message"), CASES, ids=[message for _, message in CASES])
def test_refused_before_any_search(arguments, message, monkeypatch):
    monkeypatch.setattr("fibe.method.outer_loop.search", lambda *_: pytest.fail("searched"))
    with pytest.raises(ValueError, match=message):
        fibe(**{"feature_df": X, "score_df": VALUES, "n_jobs": 1, **arguments})
