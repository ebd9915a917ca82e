"""What every selector promises."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import has_fit_parameter

import fibe
from fibe.scoring.scorer import SubsetScorer

SEEDED = {"random_state": 0}
TREE = DecisionTreeClassifier(max_depth=2)
FILTERS = [fibe.CorrelationSelector, fibe.GiniSelector, fibe.InfoGainSelector, fibe.LRSelector]
TOURNAMENT = fibe.TournamentSelector("logistic", n_features_to_select=1, group_size=3, **SEEDED)
SELECTORS = [
    fibe.FIBESelector(cv=2, max_iter=1, patience=1, n_jobs=1),
    fibe.ConsensusSelector(
        DecisionTreeRegressor(max_depth=2),
        ["permutation", "shap", "lofo"],
        n_features_to_select=2,
        n_jobs=1,
        scoring="MAE",
        cv=2,
    ),
    TOURNAMENT,
    fibe.GeneticSelector("logistic", population_size=8, n_generations=2, **SEEDED),
    fibe.FeSCSelector(None, 1, 2, 2, ["hierarchical"] * 2, "logistic", **SEEDED),
    *(kind(**SEEDED) for kind in FILTERS),
    fibe.ImportanceSelector(estimator=TREE, **SEEDED),
    fibe.MergeSelector([("gini", fibe.GiniSelector()), ("tournament", TOURNAMENT)]),
]
EXPECTED_FAILURES = {
    fibe.FeSCSelector: {
        "check_supervised_y_2d": "Every selector takes a one-column outcome without a warning.",
        "check_fit2d_1feature": "Its ten rows have a class too small for two nested loops.",
    },
}

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(60, 4)), columns=list("abcd"), index=range(160, 100, -1))
Y = pd.Series(np.tile([0, 1], 30), index=X.index)
X["c"] += 4 * Y
GROUPS = np.arange(60) // 4
WORDS = Y.map({0: "no", 1: "yes"})


def each(selectors):
    return pytest.mark.parametrize("selector", list(selectors), ids=lambda s: type(s).__name__)


def as_typed_by_hand(text):
    return text.mask(X["a"] > 0.5, text.str.upper()).mask(X["b"] > 0.5, text + "\t")


def learned(fitted):
    details = ("scores_", "history_", "importance_df_", "outer_errors_", "support_")
    return [
        pd.DataFrame(getattr(fitted, name)).to_csv() for name in details if hasattr(fitted, name)
    ]


def job_parameters(selector):
    return [name for name in selector.get_params() if name.endswith("n_jobs")]


def test_every_public_selector_is_covered():
    public = {name for name in fibe.__all__ if name.endswith("Selector")}

    assert {type(selector).__name__ for selector in SELECTORS} == public


@each(SELECTORS)
@pytest.mark.filterwarnings("ignore")
def test_sklearn_estimator_checks(selector):
    expected = EXPECTED_FAILURES.get(type(selector))

    results = check_estimator(selector, expected_failed_checks=expected, on_fail=None)

    failures = {r["check_name"]: str(r["exception"]) for r in results if r["status"] == "failed"}
    assert not failures, failures


@each(SELECTORS)
def test_names_mask_and_columns_agree(selector):
    fitted = clone(selector).fit(X, Y)

    names = fitted.get_feature_names_out()

    assert "c" in names
    assert sorted(names) == list(X.columns[fitted.get_support()])
    pd.testing.assert_frame_equal(fitted.set_output(transform="pandas").transform(X), X[names])


@each(SELECTORS)
def test_a_pickle_keeps_the_fit_and_a_clone_does_not(selector):
    fitted = clone(selector).fit(X, Y)

    restored = pickle.loads(pickle.dumps(fitted))

    np.testing.assert_array_equal(restored.transform(X), fitted.transform(X))
    with pytest.raises(NotFittedError):
        clone(fitted).transform(X.to_numpy())


@each(SELECTORS)
def test_in_a_pipeline(selector):
    model = make_pipeline(clone(selector), LogisticRegression()).fit(X[:40], Y[:40])

    assert model.score(X[40:], Y[40:]) >= 0.9


@each(SELECTORS)
@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
def test_as_a_prefilter(selector, groups):
    search = fibe.FIBESelector(cv=2, prefilter=selector, n_jobs=1).fit(X, Y, groups)

    assert search.selected_features_[0] == "c"


@each(filter(job_parameters, SELECTORS))
@pytest.mark.filterwarnings("ignore:The vote was empty")
def test_n_jobs_changes_nothing(selector):
    noise = np.random.default_rng(1).permutation(Y)  # close calls

    one, two = (
        clone(selector).set_params(**dict.fromkeys(job_parameters(selector), n)).fit(X, noise)
        for n in (1, 2)
    )

    assert list(one.get_feature_names_out()) == list(two.get_feature_names_out())
    assert learned(one) == learned(two)


@each(SELECTORS)
@pytest.mark.parametrize("form", [pd.DataFrame.copy, np.array], ids=["frame", "array"])
def test_input_is_never_modified(selector, form):
    table, outcome = form(X), Y.to_numpy(dtype=float, copy=True)

    clone(selector).fit_transform(table, outcome)

    np.testing.assert_array_equal(table, X)
    np.testing.assert_array_equal(outcome, Y)


@each(SELECTORS)
@pytest.mark.parametrize(
    ("table", "outcome", "message"),
    [
        (X.assign(site="north"), Y, "non-numeric columns: 'site'"),
        (X.assign(b=np.inf), Y, "infinite values in 'b'"),
        (X.set_axis(list("abca"), axis=1), Y, "duplicate column names: 'a'"),
        (X, Y.mask(X["a"] > 1), "y is missing"),
        (X, WORDS.mask(X["a"] > 1, "?"), "y is missing"),
        (X, Y[:50], "X has 60 rows but y has 50"),
        (X, 0 * Y, "only one class or value"),
    ],
    ids=["text", "infinity", "twins", "no outcome", "a mark for none", "lengths", "constant"],
)
def test_bad_data_get_the_same_errors(selector, table, outcome, message):
    with pytest.raises(ValueError, match=message):
        clone(selector).fit(table, outcome)


@each(SELECTORS)
def test_an_outcome_is_the_same_however_it_is_typed(selector):
    if isinstance(selector, fibe.ConsensusSelector):  # words need a classifier
        selector = clone(selector).set_params(estimator=TREE, scoring=None)

    tidy, messy = (clone(selector).fit(X, y) for y in (WORDS, as_typed_by_hand(WORDS)))

    assert learned(messy) == learned(tidy)
    if hasattr(tidy, "score"):
        assert messy.score(X, as_typed_by_hand(WORDS).str.title()) == tidy.score(X, WORDS)


def test_numerals_are_an_outcome_of_numbers():
    days = (10 * X["c"]).round().astype(int)

    as_text, as_numbers = (fibe.CorrelationSelector().fit(X, y) for y in (days.astype(str), days))

    assert learned(as_text) == learned(as_numbers)


@each(SELECTORS)
def test_rows_that_were_sorted_apart_are_noticed(selector):
    only_warns = isinstance(selector, fibe.ConsensusSelector)
    notice = (
        partial(pytest.warns, UserWarning) if only_warns else partial(pytest.raises, ValueError)
    )
    mistakes = [{"y": Y.sort_index()}]
    if has_fit_parameter(selector, "groups"):
        mistakes.append({"y": Y, "groups": pd.Series(GROUPS, X.index).sort_index()})

    for arguments in mistakes:
        with notice(match="different order"):
            clone(selector).fit(X, **arguments)
    shuffled = X.set_axis(range(59, -1, -1))
    assert learned(clone(selector).fit(shuffled, Y.to_numpy())) == learned(
        clone(selector).fit(X, Y)
    )


@each(selector for selector in SELECTORS if has_fit_parameter(selector, "groups"))
@pytest.mark.parametrize(
    "groups",
    [GROUPS, as_typed_by_hand("p" + pd.Series(GROUPS, X.index).astype(str))],
    ids=["numbers", "typed by hand"],
)
def test_no_group_is_on_both_sides_of_a_split(selector, groups, monkeypatch):
    shared, build = [], SubsetScorer.__init__

    def spy(self, sample, splits, *arguments, **options):
        marker = sample.columns[0]  # one value for each group, however it is scaled
        shared.extend(np.isin(marker[test], marker[train]).any() for train, test in splits)
        build(self, sample, splits, *arguments, **options)

    monkeypatch.setattr(SubsetScorer, "__init__", spy)
    marked = X.assign(a=GROUPS)

    clone(selector).fit(marked, Y, groups=groups)
    assert shared and not any(shared)
    clone(selector).fit(marked, Y)
    assert any(shared)
