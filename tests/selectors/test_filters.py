import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import fibe
from fibe import CorrelationSelector, GiniSelector, InfoGainSelector
from tests.selectors import filter_cases as cases
from tests.selectors.filter_cases import IRIS, SPECIES

FILTERS = [CorrelationSelector, GiniSelector, InfoGainSelector]
FRAME = pd.DataFrame(IRIS, columns=list("abcd"))


@pytest.mark.parametrize(("name", "options", "X", "y", "expected"), cases.SCORES)
def test_worked_scores(name, options, X, y, expected):
    scores = getattr(fibe, name)(**options).fit(X, y).scores_
    np.testing.assert_allclose(scores, expected, atol=1e-6)


@pytest.mark.parametrize(("weights", "options", "expected"), cases.SELECTIONS)
def test_worked_selections(weights, options, expected):
    selector = fibe.ImportanceSelector(feature_weights=weights, **options)
    assert selector.fit(np.eye(len(weights))).selected_features_ == expected


@pytest.mark.parametrize(("name", "options", "culprit"), cases.BAD_PARAMETERS)
def test_bad_parameters_are_named(name, options, culprit):
    with pytest.raises(ValueError, match=culprit):
        getattr(fibe, name)(**options).fit(IRIS, SPECIES)


def test_names_are_best_first_but_columns_keep_their_order_and_values():
    selector = GiniSelector().fit(FRAME, SPECIES)
    assert selector.selected_features_ == ["d", "c"]
    assert selector.get_feature_names_out().tolist() == ["c", "d"]
    np.testing.assert_array_equal(selector.transform(FRAME), IRIS[:, 2:])


@pytest.mark.parametrize("selector", FILTERS)
def test_probe_keeps_planted_features_and_is_repeatable(selector):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 40))
    y = X[:, 3] + X[:, 7] > 0

    def selection(seed):
        options = {"selector_type": "random_cutoff", "random_cutoff": 0, "random_state": seed}
        return selector(**options).fit(X, y).selected_features_

    selections = [selection(seed) for seed in range(10)]
    assert all(set(chosen[:2]) == {3, 7} for chosen in selections)
    assert selection(4) == selections[4]
    assert len({len(chosen) for chosen in selections}) > 3
    assert 10 < np.mean([len(chosen) for chosen in selections]) < 32  # noise wins half the time


@pytest.mark.parametrize("selector", FILTERS)
def test_filters_work_in_a_pipeline(selector):
    model = make_pipeline(selector(), LogisticRegression())
    assert cross_val_score(model, FRAME, SPECIES).mean() > 0.9


def test_text_labels_are_coded_in_sorted_order_with_a_warning():
    labels = np.array(["b", "c", "a"])[SPECIES]
    with pytest.warns(UserWarning, match="sorted order"):
        scores = CorrelationSelector().fit(IRIS, labels).scores_
    np.testing.assert_allclose(scores, cases.expected_spearman(IRIS, (SPECIES + 1) % 3))


@pytest.mark.filterwarnings("error")
def test_two_text_labels_need_no_warning():
    scores = CorrelationSelector().fit(IRIS, np.where(SPECIES, "ill", "well")).scores_
    np.testing.assert_allclose(scores, cases.expected_spearman(IRIS, SPECIES > 0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_top_features": 2}, "num_top_features=2 is ignored"),
        ({"selector_type": "random_cutoff", "percentile": 0.1}, "percentile=0.1 is ignored"),
        ({"selector_type": "random_cutoff", "n_bins": None}, "binning off"),
    ],
)
def test_doubtful_settings_warn(options, message):
    with pytest.warns(UserWarning, match=message):
        GiniSelector(**options).fit(IRIS, SPECIES)


@pytest.mark.parametrize("selector", FILTERS)
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (FRAME.assign(b=np.nan), SPECIES, "missing.*'b'"),
        (FRAME.assign(c=np.inf), SPECIES, "infinite.*'c'"),
        (FRAME, np.where(SPECIES, SPECIES, np.nan), "missing"),
        (FRAME, np.where(SPECIES, SPECIES, np.inf), "finite|infinity"),
        (FRAME, np.ones(150), "only one"),
    ],
)
def test_bad_data_is_refused(selector, X, y, message):
    with pytest.raises(ValueError, match=message):
        selector().fit(X, y)


@pytest.mark.parametrize("selector", [GiniSelector, InfoGainSelector])
def test_gains_refuse_a_continuous_outcome(selector):
    with pytest.raises(ValueError, match="continuous"):
        selector().fit(IRIS, IRIS[:, 0])
