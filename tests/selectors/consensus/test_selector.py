import inspect

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from fibe import ConsensusSelector
from fibe.plot_style import off_screen

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(90, 4)), columns=list("abcd"), index=range(200, 110, -1))
Y = (X @ [2, 0, 4, 1]).to_numpy()  # so the order is c, a, d, b
LABELS = np.where(Y > 0, "case", "control")
ALL_METHODS = ["correlation", "permutation", "shap", "lofo"]


class NeverFitted(LinearRegression):
    def fit(self, X, y):
        pytest.fail("A model was fitted before the arguments were refused.")


def selector(estimator=None, **options):
    estimator = LinearRegression() if estimator is None else estimator
    return ConsensusSelector(estimator, **{"n_jobs": 1} | options)


@pytest.fixture(scope="module")
def fitted():
    return selector(n_features_to_select=3).fit(X, Y)


def test_the_first_parameters_are_those_of_consensusfs():
    parameters = inspect.signature(ConsensusSelector).parameters.values()

    assert [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD] == [
        *("estimator", "methods", "aggregation", "n_features_to_select"),
        *("weights", "n_jobs", "scoring"),
    ]


def test_results_are_best_first_and_the_mask_is_not(fitted):
    assert fitted.best_features_ == list(fitted.get_feature_names_out()) == ["c", "a", "d"]
    assert list(fitted.get_feature_names_out(X.columns)) == ["c", "a", "d"]
    assert list(fitted.importance_df_.index) == ["c", "a", "d", "b"]
    assert list(fitted.importance_df_) == ["correlation", "permutation", "shap", "meta_score"]
    assert fitted.feature_names_ == ["a", "b", "c", "d"]
    assert fitted.get_support().tolist() == [True, False, True, True]
    assert not hasattr(fitted.estimator, "coef_")


def test_a_frames_columns_are_found_by_name(fitted):
    shuffled = X[["d", "c", "a"]].assign(note="text")

    pd.testing.assert_frame_equal(fitted.transform(shuffled), X[["c", "a", "d"]])
    with pytest.raises(ValueError, match="lacks the selected columns 'c', 'd'"):
        fitted.transform(X[["a", "b"]])


def test_numbered_columns_are_found_by_their_numbers():
    numbered = X.set_axis([7, 5, 3, 1], axis=1)

    chosen = selector(n_features_to_select=2).fit(numbered, Y)

    assert chosen.best_features_ == [3, 7]
    pd.testing.assert_frame_equal(chosen.transform(numbered.iloc[:, ::-1]), numbered[[3, 7]])


def test_an_array_gives_an_array_and_a_refit_forgets_the_names():
    chosen = selector().fit(X, -X["b"])

    np.testing.assert_array_equal(chosen.fit_transform(X.to_numpy(), Y), X[list("cadb")])
    assert chosen.best_features_ == ["feature_2", "feature_0", "feature_3", "feature_1"]
    assert list(chosen.get_feature_names_out()) == chosen.best_features_
    with pytest.warns(UserWarning, match="fitted without feature names"):
        assert list(chosen.transform(X)) == list("cadb")


def test_inverse_transform_puts_columns_back(fitted):
    restored = fitted.inverse_transform(fitted.transform(X).to_numpy())

    np.testing.assert_array_equal(restored, X.assign(b=0))


def test_weights_and_aggregation_reach_the_meta_score():
    options = {"aggregation": "minmax_mean", "weights": {"permutation": 0, "shap": 0}}

    table = selector(**options).fit(X, Y).importance_df_

    shifted = table["correlation"] - table["correlation"].min()
    np.testing.assert_allclose(table["meta_score"], shifted / shifted.max())


def test_asking_for_too_many_keeps_all():
    with pytest.warns(UserWarning, match="all are kept"):
        assert selector(n_features_to_select=9).fit(X, Y).get_support().all()


@pytest.mark.parametrize("name", ["linearSVC", "RandomForest", "consensus"])
def test_a_named_model_finds_the_strongest_feature(name):
    chosen = selector(name, methods=ALL_METHODS[1:], cv=2, n_repeats=2).fit(X[:40], LABELS[:40])

    assert (chosen.importance_df_[ALL_METHODS[1:]].idxmax() == "c").all()


@pytest.mark.parametrize(
    "model", [RandomForestClassifier(5), make_pipeline(SimpleImputer(), LogisticRegression())]
)
def test_gaps_pass_through_to_the_estimator(model):
    gappy = X.mask(np.random.default_rng(1).random(X.shape) < 0.05)

    kept = selector(model, methods=ALL_METHODS, n_features_to_select=1).fit_transform(gappy, LABELS)

    pd.testing.assert_frame_equal(kept, gappy[["c"]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": []}, "one or more of"),
        ({"methods": "shap"}, "must be a list"),
        ({"methods": ["shap", "lofo", "shap"]}, "repeats 'shap'"),
        ({"methods": ["shapp"]}, "Did you mean 'shap'"),
        ({"aggregation": "median"}, "aggregation='median' is not known"),
        ({"weights": [1, 2, 3]}, "must be a dict"),
        ({"weights": {"shap": -1}}, r"weights\['shap'\] must be a number of at least 0"),
        ({"weights": {"gini": 1}}, "weights='gini' is not known"),
        ({"methods": ["shap"], "weights": {"shap": 0, "lofo": 1}}, "sum to 0"),
        ({"n_features_to_select": 0}, "n_features_to_select must be a whole number"),
        ({"importance_on": "test"}, "importance_on='test' is not known"),
        ({"n_repeats": 0}, "n_repeats must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"cv": 1}, "cv must be"),
        ({"cv": 91}, "set cv to at most 90"),
        ({"scoring": "precision"}, "'permutation' with the scorer 'precision'"),
        ({"estimator": "ridg"}, "Did you mean 'ridge'"),
    ],
)
def test_bad_arguments_are_refused_before_any_fit(options, message):
    with pytest.raises(ValueError, match=message):
        selector(**{"estimator": NeverFitted()} | options).fit(X, Y)


@pytest.mark.parametrize(
    ("table", "outcome", "message"),
    [
        (X.set_axis(list("abca"), axis=1), Y, "duplicate column names: 'a'"),
        (X.assign(site="north"), Y, "non-numeric columns: 'site'"),
        (X, np.where(Y > 3, np.nan, Y), "y is missing"),
    ],
)
def test_bad_data_are_refused_before_any_fit(table, outcome, message):
    with pytest.raises(ValueError, match=message):
        selector(NeverFitted()).fit(table, outcome)


@pytest.mark.parametrize("method", ["permutation", "lofo"])
def test_failures_name_the_method_and_the_scorer(method):
    with pytest.raises(ValueError, match=f"'{method}' with the scorer 'R2' failed.*NaN"):
        selector(methods=[method]).fit(X.mask(X > 2), Y)
    with pytest.raises(ValueError, match=f"'{method}' with the scorer 'roc_auc'.*NaN or infinite"):
        selector(SVC(), methods=[method], cv=KFold(9)).fit(X, np.arange(90) // 10 % 2)
    with pytest.raises(ValueError, match=f"'{method}' with the scorer 'LogLoss'.*predict_proba"):
        selector(SVC(), methods=[method], scoring="LogLoss").fit(X, LABELS)


def test_a_fold_with_one_class_to_learn_from_is_refused():
    with pytest.raises(ValueError, match="single class to learn from"):
        selector(SVC(), cv=KFold(2)).fit(X, np.arange(90) < 30)


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        selector().transform(X)
    with pytest.raises(NotFittedError):
        selector().plot()


def test_the_heatmap_rescales_the_rows_shown(fitted):
    with off_screen():
        ax = fitted.plot(3, "Cost in $ and $", show=False)

    shown = fitted.importance_df_.iloc[:3, :3]
    (image,) = ax.images
    np.testing.assert_allclose(image.get_array(), (shown - shown.min()) / np.ptp(shown, axis=0))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["c", "a", "d"]
    assert [label.get_text() for label in ax.get_xticklabels()] == list(shown)
    assert ax.yaxis_inverted()
    assert sum(image.to_rgba(1.0)) < sum(image.to_rgba(0.0))
    assert image.colorbar is not None
    assert ax.get_title() == r"Cost in \$ and \$"
    assert ax.figure.get_size_inches().tolist() == [10, 6]


def test_the_heatmap_grows_with_its_rows_and_can_share_axes(monkeypatch):
    shows = []
    monkeypatch.setattr(pyplot, "show", lambda: shows.append(True))
    wide = selector(methods=["correlation"]).fit(np.tile(X, 5), Y)

    with off_screen():
        ax = wide.plot(50, show=False)

    assert ax.figure.get_size_inches().tolist() == [10, 8]
    assert not shows
    assert wide.plot(ax=ax) is ax
    assert shows == [True]
