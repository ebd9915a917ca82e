import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, LeaveOneOut
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fibe import FeSCSelector
from fibe.plot_style import off_screen
from fibe.selectors.fesc.clustering import Selection
from fibe.selectors.fesc.nested import OuterFold, winning_fold
from tests.selectors.fesc.families import BOTH_HIGH, FAMILIES

FOLDS = KFold(3, shuffle=True, random_state=0)
FRAME = pd.DataFrame(FAMILIES, columns=list("abcdefghi"))


def noisy_cohort(n_classes=2):
    rng = np.random.default_rng(2)
    sources = rng.normal(size=(100, 3))
    X = (np.repeat(sources, 3, axis=1) + rng.normal(0, 0.5, (100, 9))) * np.geomspace(1, 900, 9)
    grades = np.digitize(sources[:, 0] + sources[:, 1], [-0.5, 0.7][: n_classes - 1])
    return X, np.array(["ill", "not ill", "unsure"])[grades]


def in_threes(similarity, n_clusters):
    return np.arange(len(similarity)) // 3


def quick(**options):
    defaults = {"n_features_to_select": [1, 3], "outer_cv": FOLDS, "inner_cv": FOLDS}
    return FeSCSelector(**defaults | {"clusterers": [in_threes] * 2} | options)


@pytest.fixture(scope="module")
def worked():
    return FeSCSelector([3, 1], random_state=0).fit(FAMILIES, BOTH_HIGH)


def test_worked_example_of_a_full_fit(worked):
    assert worked.fold_features_ == [[1, 6, 7]] * 5
    assert (worked.best_fold_, worked.best_n_features_) == (0, 3)
    assert worked.clusters_ == [[0, 1, 2, 3], [4, 5, 6], [7, 8]]
    assert worked.outer_errors_.tolist() == [0] * 5
    assert worked.inner_errors_.shape == (5, 2, 5)
    assert not worked.inner_errors_[:, 1].any()
    assert 0.2 <= worked.inner_errors_[:, 0].mean() <= 0.3
    assert worked.score(FAMILIES, BOTH_HIGH) == 1
    np.testing.assert_array_equal(worked.transform(FAMILIES), FAMILIES[:, [1, 6, 7]])


def plain_trial(model, X, y, train, test, n_clusters):
    """The medoids that `in_threes` leads to on the training rows, and their test error."""
    similarity = np.abs(np.corrcoef(X[train].T))
    clusters = np.split(np.arange(9), n_clusters)
    features = [int(c[similarity[c][:, c].sum(axis=0).argmax()]) for c in clusters]
    fitted = clone(model).fit(X[train][:, features], y[train])
    return features, 1 - fitted.score(X[test][:, features], y[test])


@pytest.mark.parametrize(
    ("estimator", "model", "n_classes"),
    [
        (None, make_pipeline(StandardScaler(), SVC()), 2),
        ("logistic", make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8)), 3),
        (KNeighborsClassifier(), KNeighborsClassifier(), 3),
    ],
)
def test_errors_and_predictions_match_a_plain_nested_loop(estimator, model, n_classes):
    X, y = noisy_cohort(n_classes)

    fesc = quick(estimator=estimator).fit(X, y)

    for at, (train, test) in enumerate(FOLDS.split(X)):
        inner = [
            [plain_trial(model, X, y, train[a], train[b], n)[1] for a, b in FOLDS.split(train)]
            for n in (1, 3)
        ]
        chosen = (1, 3)[np.mean(inner, axis=1).round(12).argmin()]
        features, error = plain_trial(model, X, y, train, test, chosen)
        # The compiled machine may put a row that lies on the boundary on its other side.
        n_rows_apart = np.abs(fesc.inner_errors_[at] - inner).sum() * (len(train) // 3)
        assert n_rows_apart <= (estimator is None) + 1e-9
        assert (fesc.fold_features_[at], fesc.outer_errors_[at]) == (features, pytest.approx(error))
    assert fesc.selected_features_ == fesc.fold_features_[fesc.outer_errors_.argmin()]
    kept = fesc.transform(X)
    np.testing.assert_array_equal(fesc.predict(X), clone(model).fit(kept, y).predict(kept))
    assert fesc.classes_.tolist() == sorted(set(y))


@pytest.mark.parametrize("name", ["linearSVC", "logistic", "consensus"])
def test_a_named_model_predicts_several_classes(name):
    X, y = noisy_cohort(3)

    assert quick(estimator=name).fit(X, y).score(X, y) > 0.7


def test_equal_candidates_go_to_the_smaller():
    fesc = quick(n_features_to_select=[5, 4, 3]).fit(*noisy_cohort())

    assert np.ptp(fesc.inner_errors_, axis=1).max() == 0
    assert fesc.best_n_features_ == 3


@pytest.mark.parametrize(
    ("standings", "winner"),
    [
        ([(0.2, 0.0, 1), (0.1, 0.5, 3)], 1),
        ([(0.3, 0.2, 1), (0.1 + 0.2, 0.1, 3)], 1),
        ([(0.1, 0.1, 3), (0.1, 0.1, 2)], 1),
        ([(0.1, 0.1, 2), (0.1, 0.1, 2)], 0),
    ],
)
def test_ties_between_folds(standings, winner):
    folds = [
        OuterFold(np.array([[inner]]), [0], 0, Selection([], tuple(range(size))), outer)
        for outer, inner, size in standings
    ]

    assert winning_fold(folds) == winner


@pytest.mark.parametrize(("n_columns", "n_candidates"), [(1, 1), (9, 9), (18, 10)])
def test_up_to_ten_candidates_are_tried_by_default(n_columns, n_candidates):
    X, y = noisy_cohort()

    fesc = quick(n_features_to_select=None).fit(np.tile(X, 2)[:, :n_columns], y)

    assert fesc.inner_errors_.shape == (3, n_candidates, 3)


def test_a_lone_predictor_needs_a_cluster_size_of_one():
    lone = np.random.default_rng(0).normal(size=80)
    X, fesc = np.column_stack([FAMILIES, lone]), FeSCSelector(4, outer_cv=2, inner_cv=2)
    fesc.set_params(random_state=0)

    assert not fesc.fit(X, lone > 0).get_support()[-1]
    assert fesc.set_params(min_cluster_size=1).fit(X, lone > 0).get_support()[-1]


def test_a_fold_without_a_feasible_candidate_cannot_win():
    X = FAMILIES * (np.arange(80) < 40)[:, None]  # constant in the first fold's training rows
    fesc = quick(outer_cv=KFold(2))

    with pytest.warns(UserWarning, match=r"Outer fold\(s\) \[0\]"):
        fesc.fit(X, BOTH_HIGH)

    assert np.isnan(fesc.outer_errors_[0]) and np.isnan(fesc.inner_errors_[0]).all()
    assert (fesc.best_fold_, fesc.fold_features_[0]) == (1, [])
    assert "nan" not in fesc.report()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_features_to_select": 0}, "n_features_to_select must be a whole number"),
        ({"n_features_to_select": [2, 10]}, "from 1 to 9"),
        ({"n_features_to_select": []}, "one or more numbers"),
        ({"min_cluster_size": 0}, "min_cluster_size must be"),
        ({"clusterers": ["spectral"]}, "two or more"),
        ({"clusterers": "spectral"}, "two or more"),
        ({"clusterers": ["spectral", "kmeans"]}, "clusterers='kmeans' is not known"),
        ({"clusterers": ["spectral", lambda similarity, n: [0, 1]]}, "a label for each of the 9"),
        ({"outer_cv": 1}, "outer_cv must be"),
        ({"outer_cv": 21}, "Class '1' .* set outer_cv to at most 20"),
        ({"outer_cv": 2, "inner_cv": 11}, "outer fold's .* set inner_cv to at most 10"),
        ({"inner_cv": LeaveOneOut()}, "same number of folds"),
        ({"estimator": "ridge"}, "is for regression"),
        ({"n_features_to_select": 3, "min_cluster_size": 4}, "Lower min_cluster_size"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        quick(**options).fit(FAMILIES, BOTH_HIGH)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (FRAME.assign(b=np.nan), BOTH_HIGH, "missing values .* 'b'"),
        (FRAME.assign(b="text"), BOTH_HIGH, "non-numeric columns: 'b'"),
        (FRAME, np.linspace(0, 1, 80), "continuous"),
        (FRAME, np.ones(80), "only one class"),
        (np.zeros((80, 5001)), BOTH_HIGH, "limited to 5,000"),
    ],
)
def test_bad_data_are_refused(X, y, message):
    with pytest.raises(ValueError, match=message):
        quick().fit(X, y)


@pytest.mark.parametrize("method", ["plot", "report"])
def test_it_must_be_fitted_first(method):
    with pytest.raises(NotFittedError):
        getattr(FeSCSelector(), method)()


def test_the_report_gives_each_performance(capsys):
    X, y = noisy_cohort()
    X = pd.DataFrame(X, columns=FRAME.columns)
    fesc = quick(verbose=1).fit(X[:70], y[:70])

    lines = fesc.report(X[70:], y[70:]).splitlines()

    assert capsys.readouterr().out.splitlines() == lines[:-1]
    assert lines[:4] == [
        f"Selected features: {', '.join(fesc.get_feature_names_out())}",
        "Most features to select (Mr): 3",
        "Smallest cluster (nu): 2",
        f"Winning outer fold: {fesc.best_fold_} (of 0 to 2)",
    ]
    outer, test = fesc.outer_errors_, np.mean(fesc.predict(X[70:]) != y[70:])
    errors = [fesc.inner_errors_[fesc.best_fold_, 1].mean(), outer.min(), outer.mean(), test]
    for line, error in zip(lines[-4:], errors, strict=True):
        assert f"{1 - error:.3f}  {error:.3f}" in line
    assert "optimistic" in lines[-3]
    assert f"SD {outer.std(ddof=1):.3f}; the estimate to quote" in lines[-2]
    with pytest.raises(ValueError, match="both X_test and y_test"):
        fesc.report(X)


def test_the_plot_has_a_box_for_each_feasible_candidate():
    fesc = quick(n_features_to_select=[1, 3, 9]).fit(*noisy_cohort())  # 9 leaves only singletons

    with off_screen():
        ax = fesc.plot()

    errors = fesc.inner_errors_[fesc.best_fold_]
    heights = [box.get_path().get_extents().intervaly for box in ax.patches]
    np.testing.assert_allclose(heights, np.percentile(errors[:2], [25, 75], axis=1).T)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "3", "9"]
    np.testing.assert_allclose(ax.lines[-1].get_xydata(), [[1, errors[1].mean()]])
    assert ax.get_title() == f"Outer fold {fesc.best_fold_}, smallest cluster nu = 2"
    assert fesc.plot(ax) is ax
