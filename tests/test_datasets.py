import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif

from fibe.cohort.recipe import learn_recipe
from fibe.datasets import make_messy_cohort


def test_a_seed_fixes_the_cohort():
    features, outcome = make_messy_cohort(50, random_state=3)
    pd.testing.assert_frame_equal(features, make_messy_cohort(50, random_state=3)[0])
    assert features.shape == (50, 20)
    assert features["patient_id"].is_unique
    assert set(outcome) == {"yes", "no"}


def test_cleaning_drops_the_documented_columns():
    recipe = learn_recipe(make_messy_cohort(random_state=0)[0], clean=True)
    assert set(recipe.dropped) == {"patient_id", "admission_date", "notes", "consent", "troponin"}


def test_only_the_documented_predictors_matter():
    features, outcome = make_messy_cohort(4000, random_state=0)
    recipe = learn_recipe(features, clean=True)
    p_values = f_classif(recipe.apply(features), outcome)[1]
    found = {name for name, block in recipe.blocks.items() if np.min(p_values[block]) < 1e-4}
    assert found == {"age", "crp", "smoking", "diabetes", "ejection_fraction"}
