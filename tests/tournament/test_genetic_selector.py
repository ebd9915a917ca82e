import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import matthews_corrcoef
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fibe import GeneticSelector
from fibe.datasets import make_tree_rules
from fibe.plot_style import off_screen
from fibe.tournament import holdout_split
from fibe.tournament.judge import Judge

X, Y = make_tree_rules(200, 12, random_state=0)


def fitted(estimator="tree", **options):
    defaults = {"population_size": 9, "n_generations": 5, "mutation_prob": 0.8, "random_state": 3}
    return GeneticSelector(estimator, **defaults | options).fit(X, Y)


def run_of(selector, name):
    return selector.history_.query("run == @name").set_index("generation")


def knn_score(features, train, test):
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(10))
    model.fit(X.loc[train, features], Y[train])
    return matthews_corrcoef(Y[test], model.predict(X.loc[test, features]))


def test_internal_selects_the_fittest_champion():
    selector = fitted("knn", choose_by="internal")
    history, split = run_of(selector, "all rows"), holdout_split(Y, random_state=3)
    scores = np.array([knn_score(features, *split) for features in history["features"]])
    fitness = scores - history["features"].map(len) / 12
    np.testing.assert_allclose(history[["score", "fitness"]].T, [scores, fitness], atol=1e-12)
    assert selector.best_generation_ == fitness.round(12).idxmax()
    chosen = history["features"][selector.best_generation_]
    assert selector.get_feature_names_out().tolist() == chosen
    assert len(selector.history_) == 5 and history["external_score"].isna().all()


def test_external_picks_the_generation_on_rows_that_its_run_never_saw(monkeypatch):
    splits, judge_of = [], Judge.of
    monkeypatch.setattr(Judge, "of", lambda *given: splits.append(given[1]) or judge_of(*given))
    selector = fitted("knn")
    inner, outer, last = splits
    assert np.array_equal(np.sort(np.concatenate(inner)), outer[0])
    assert [len(np.union1d(*split)) for split in (outer, last)] == [200, 200]
    assert not np.array_equal(outer[1], last[1])

    trial = run_of(selector, "training rows")
    for column, split in (("score", inner), ("external_score", outer)):
        expected = [knn_score(features, *split) for features in trial["features"]]
        np.testing.assert_allclose(trial[column], expected, atol=1e-12)
    assert selector.best_generation_ == trial["external_score"].round(12).idxmax()
    chosen = run_of(selector, "all rows")["features"][selector.best_generation_]
    assert selector.get_feature_names_out().tolist() == chosen


def test_the_run_on_all_rows_is_the_same_either_way():
    runs = [run_of(fitted(choose_by=way), "all rows") for way in ("internal", "external")]
    pd.testing.assert_frame_equal(*runs)


@pytest.mark.parametrize("choose_by", ["internal", "external"])
def test_ties_go_to_the_first_generation(choose_by):
    selector = GeneticSelector("tree", choose_by=choose_by).fit(X[["Useful1"]], Y)
    assert selector.best_generation_ == 1


def test_it_finds_planted_features():
    table = np.random.default_rng(0).normal(size=(400, 10))
    selector = GeneticSelector("tree", elite=2, choose_by="internal", random_state=0)
    selector.fit(table, (table[:, 1] > -0.5) & (table[:, 7] > -0.5))
    assert selector.get_support(indices=True).tolist() == [1, 7]


@pytest.mark.parametrize(("choose_by", "n_curves"), [("internal", 1), ("external", 3)])
def test_plot_draws_each_score_and_marks_the_choice(choose_by, n_curves):
    selector = fitted(choose_by=choose_by)
    with off_screen():
        ax = selector.plot()
    *curves, mark = ax.lines
    trial, final = run_of(selector, "training rows"), run_of(selector, "all rows")
    expected = [final["score"], trial["score"], trial["external_score"]][:n_curves]
    np.testing.assert_allclose([curve.get_ydata() for curve in curves], expected)
    assert mark.get_xdata()[0] == selector.best_generation_
    assert selector.plot(ax) is ax


@pytest.mark.parametrize("choose_by", ["internal", "external"])
def test_summary_tells_data_settings_and_result(choose_by):
    selector = fitted(choose_by=choose_by, scoring="LogLoss")
    text, best = selector.summary(), selector.best_generation_
    scores = selector.history_.query("generation == @best")
    for part in (
        *("200 rows, 12 features", "tree", "negated LogLoss", "population_size=9"),
        *(f"Chosen generation: {best}", *selector.get_feature_names_out()),
        *(
            f"{score:.4f}"
            for score in [scores["score"].iloc[-1], *scores["external_score"].dropna()]
        ),
    ):
        assert part in text
    assert ("External" in text) == (choose_by == "external")


def test_verbose_prints_each_generation(capsys):
    last = fitted(verbose=1).history_.iloc[-1]
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 10
    assert f"best fitness {last.fitness:.4f} with {len(last.features)} feature" in lines[-1]


@pytest.mark.parametrize("method", ["plot", "summary"])
def test_reports_need_a_fit(method):
    with pytest.raises(NotFittedError):
        getattr(GeneticSelector(), method)()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"population_size": 1}, "population_size must be a whole number of at least 2"),
        ({"n_generations": 0}, "n_generations must be"),
        ({"crossover_prob": 1.5}, "crossover_prob must be"),
        ({"mutation_prob": -0.1}, "mutation_prob must be"),
        ({"elite": 9}, "elite=9 must be below population_size=9"),
        ({"elite": -1}, "elite must be"),
        ({"choose_by": "both"}, "choose_by='both'"),
        ({"n_generations": 10**6}, "needs 18,000,000 fits"),
        ({"population_size": 2 * 10**6, "n_generations": 1}, "too many subsets"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        fitted(**options)


def test_a_class_too_small_for_two_splits_is_pointed_to_internal():
    with pytest.raises(ValueError, match="Use choose_by='internal'.*Class 'True'"):
        GeneticSelector().fit(X, np.arange(200) < 2)
