import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler, scale

import fibe
from fibe import GiniSelector, ImportanceSelector, MergeSelector
from tests.selectors import filter_cases as cases
from tests.selectors.filter_cases import IRIS, SPECIES

FRAME = pd.DataFrame(IRIS, columns=list("abcd"))


def keeping(*weights):
    return ImportanceSelector(feature_weights=weights)


def test_worked_pipeline():
    members = [(name, getattr(fibe, name)()) for name in cases.TINY_SCORES]
    merger = MergeSelector(members).fit(cases.TINY, cases.TINY_LABELS)
    for name, member in merger.selectors_:
        assert member.selected_features_ == [2, 3]
        np.testing.assert_allclose(member.scores_, cases.TINY_SCORES[name], atol=1e-6)
    np.testing.assert_array_equal(merger.transform(cases.TINY), cases.TINY_MERGED)
    assert not hasattr(members[0][1], "scores_")


@pytest.mark.parametrize(("X", "names"), [(FRAME, ["a", "b", "c"]), (IRIS, [0, 1, 2])])
@pytest.mark.parametrize("use_original", [True, False])
def test_values_come_from_the_input_or_the_first_member(X, names, use_original):
    scaled = make_pipeline(StandardScaler(), keeping(1, 0, 2, 0))
    members = [("ca", scaled), ("ab", keeping(2, 1, 0, 0))]
    merger = MergeSelector(members, use_original=use_original).fit(X)
    expected = IRIS if use_original else np.where([1, 0, 1, 0], scale(IRIS), IRIS)
    assert merger.selected_features_ == names
    assert merger.get_support().tolist() == [True, True, True, False]
    np.testing.assert_allclose(merger.transform(X), expected[:, :3])


def test_names_that_a_member_made_need_use_original_off():
    members = [("squares", make_pipeline(PolynomialFeatures(), keeping(0, 0, 1, 1, 1, 0)))]
    with pytest.raises(ValueError, match=r"'a\^2', 'a b'.*use_original=False"):
        MergeSelector(members).fit(FRAME[["a", "b"]])
    merger = MergeSelector(members, use_original=False).set_output(transform="pandas")
    expected = pd.DataFrame({"b": FRAME.b, "a^2": FRAME.a**2, "a b": FRAME.a * FRAME.b})
    pd.testing.assert_frame_equal(merger.fit_transform(FRAME[["a", "b"]]), expected)


def test_members_that_impute_let_gaps_through():
    gappy = FRAME.mask(FRAME == 1.4)
    merger = MergeSelector([("gini", make_pipeline(SimpleImputer(), keeping(0, 0, 1, 1)))])
    np.testing.assert_array_equal(merger.fit_transform(gappy), gappy[["c", "d"]])


def test_groups_reach_the_members_that_take_them():
    class Grouped(GiniSelector):
        def fit(self, X, y, groups=None):
            self.groups_ = groups
            return super().fit(X, y)

    piped = make_pipeline(StandardScaler(), Grouped())
    merger = MergeSelector([("bare", Grouped()), ("piped", piped), ("plain", GiniSelector())])
    fitted = dict(merger.fit(IRIS, SPECIES, groups=range(150)).selectors_)
    assert fitted["bare"].groups_ == fitted["piped"][-1].groups_ == range(150)


def test_members_can_be_tuned_and_replaced():
    merger = MergeSelector([("only", GiniSelector())])
    tuned = clone(merger).set_params(only__percentile=0.25)
    assert tuned.fit(FRAME, SPECIES).selected_features_ == ["d"]
    replaced = clone(merger).set_params(only=keeping(1, 1, 0, 0))
    assert replaced.fit(FRAME).selected_features_ == ["a", "b"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ([], "one or more"),
        ([GiniSelector()], "pairs"),
        ([("a", GiniSelector)], "pairs"),
        ([("a", GiniSelector()), ("a", GiniSelector())], "distinct"),
        ([("a", make_pipeline(StandardScaler()))], "end in a selector"),
        ([("a__b", GiniSelector())], "Rename 'a__b'"),
        ([("log", make_pipeline(FunctionTransformer(np.log), GiniSelector()))], "Member 'log'"),
    ],
)
def test_bad_members_are_refused(members, message):
    with pytest.raises(ValueError, match=message):
        MergeSelector(members).fit(FRAME, SPECIES)
