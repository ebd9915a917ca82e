import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from fibe import CohortCleaner
from fibe.datasets import make_messy_cohort


@estimator_checks.parametrize_with_checks([CohortCleaner()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
    ],
)
def test_scikit_learn_naming_contract(check):
    check("CohortCleaner", CohortCleaner())


def test_a_pipeline_learns_from_a_raw_table():
    features, outcome = make_messy_cohort(random_state=0)
    model = make_pipeline(CohortCleaner(), StandardScaler(), LogisticRegression())
    assert cross_val_score(model, features, outcome, scoring="roc_auc").mean() > 0.75


def test_pandas_output_and_kept_columns():
    features = make_messy_cohort(random_state=0)[0]
    cleaner = CohortCleaner(keep=["troponin"]).set_output(transform="pandas").fit(features)
    clean = cleaner.transform(features.drop(columns="notes"))
    np.testing.assert_array_equal(clean["age"], features["age"])
    assert {"troponin", "diabetes = yes"} <= set(clean)
    assert set(cleaner.logs_["dropped_features_log"]["Feature"]) == set(cleaner.dropped_)
    with pytest.raises(ValueError, match="Did you mean 'troponin'"):
        CohortCleaner(keep=["tropnin"]).fit(features)


def test_a_list_of_mixed_rows():
    rows = [[1.5, "f"], [None, "f"], [2.5, "m"]] * 5
    assert CohortCleaner().fit_transform(rows)[:3].tolist() == [[1.5, 0], [2, 0], [2.5, 1]]
