import io
from itertools import pairwise
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from fibe.plot_style import off_screen
from fibe.report import plots
from fibe.stats.bootstrap import Bootstrap
from tests.stats.cohorts import TEN_EVENTS, TEN_RISKS, risks

pytestmark = pytest.mark.filterwarnings("error")

ODD_NAMES = ["$a_1$", "_hidden", "<b>x</b>", r"$\nope$"]
LONG_NAMES = [
    f"SERUM_MARKER_MAXIMUM_WITHIN_WINDOW_{k}_MMOL_PER_LITRE_WINSORISED" for k in range(50)
]
PATH_COLUMNS = ["action", "feature", "loss", "n_features", "kept"]


@pytest.fixture(autouse=True)
def without_pyplot():
    with off_screen():
        yield


def path_of(steps, stage=1, fold=1):
    return pd.DataFrame(steps, columns=PATH_COLUMNS).assign(stage=stage, fold=fold)


def adding(names):
    return path_of([("add", name, 1 / (k + 1), k + 1, True) for k, name in enumerate(names)])


def by_class(names):
    probabilities = np.random.default_rng(0).dirichlet(np.ones(len(names)), size=60)
    return np.eye(len(names))[np.arange(60) % len(names)], probabilities, names


def comparison_of(names):
    return pd.DataFrame({"score": 0.8, "low": 0.7, "high": 0.9, "n_features": 4.5}, index=names)


NAMED_PLOTS = {
    "selection": lambda names, **more: plots.plot_selection(
        np.ones((5, len(names))), names, names[:2], **more
    ),
    "search path": lambda names, **more: plots.plot_search_path(adding(names), **more),
    "comparison": lambda names, **more: plots.plot_comparison(comparison_of(names), **more),
    "roc": lambda names, **more: plots.plot_roc(*by_class(names[:6]), **more),
    "calibration": lambda names, **more: plots.plot_calibration(*by_class(names[:6]), **more),
    "confusion": lambda names, **more: plots.plot_confusion(
        np.eye(len(names[:6])), names[:6], **more
    ),
}


def svg_of(ax):
    file = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}):
        ax.figure.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()


def words_in(ax):
    texts = ElementTree.fromstring(svg_of(ax)).iterfind(".//{*}text")
    return "\n".join(text.text or "" for text in texts)


def line_called(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata()


def row_names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


@pytest.mark.parametrize("plot", NAMED_PLOTS)
def test_odd_names_stay_text_on_the_callers_axes(plot):
    ax = Figure().add_subplot()
    assert NAMED_PLOTS[plot](ODD_NAMES, ax=ax) is ax
    words = words_in(ax)
    assert [name for name in ODD_NAMES if name not in words] == []


def test_odd_names_stay_text_in_axis_labels_and_legends():
    name = ODD_NAMES[0]
    assert name in words_in(plots.plot_predicted_observed([1, 2], [2, 1], name))
    assert name in words_in(plots.plot_comparison(comparison_of(["a"]), name))
    two_folds = pd.concat([adding("ab"), adding("ab").assign(fold="_$x$")])
    words = words_in(plots.plot_search_path(two_folds, name))
    assert name in words
    assert "_$x$" in words


@pytest.mark.parametrize("plot", NAMED_PLOTS)
def test_long_names_fit_the_figure_and_stay_apart(plot):
    ax = NAMED_PLOTS[plot](LONG_NAMES)
    ax.figure.draw_without_rendering()
    drawn, page = ax.get_tightbbox(), ax.figure.bbox.padded(1)
    assert page.contains(*drawn.p0) and page.contains(*drawn.p1)
    assert ax.bbox.width / ax.figure.dpi > 2
    rows = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert not any(upper.overlaps(lower) for upper, lower in pairwise(rows))
    assert len(set(row_names(ax))) == len(rows)


@pytest.mark.parametrize(("kind", "signature"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_plots_export_for_print(kind, signature):
    file = io.BytesIO()
    plots.plot_roc(*by_class(ODD_NAMES)).figure.savefig(file, format=kind)
    assert file.getvalue().startswith(signature)


def test_selection_puts_final_features_first_and_counts_what_it_hides():
    chosen = [[1, 0, 1, 0, 1], [0, 0, 1, 1, 1], [0, 0, 1, 0, 0]]
    ax = plots.plot_selection(chosen, list("abcde"), final=["d"], max_features=3)
    assert row_names(ax) == ["d", "c", "e"]
    assert ax.collections[0].get_array().tolist() == [[0, 2, 0], [1, 1, 1], [1, 1, 0]]
    assert "1 of 3\n3 of 3\n2 of 3" in words_in(ax)
    assert "Not shown: 1 more." in words_in(ax)


def test_plots_with_nothing_to_draw_say_so():
    assert "No fold chose" in words_in(plots.plot_selection(np.zeros((3, 2)), ["a", "b"]))
    assert "no step" in words_in(plots.plot_search_path(path_of([])))
    assert "only one outcome" in words_in(plots.plot_roc([0, 0], [0.1, 0.2]))


def test_undone_steps_branch_from_the_set_they_left():
    steps = [
        ("start", None, np.inf, 0, True),
        ("add", "a", 0.5, 1, True),
        ("add", "b", 0.3, 2, True),
        ("add", "c", 0.35, 3, False),
        ("add", "d", 0.36, 4, False),
        ("remove", "a", 0.45, 1, False),
    ]
    ax = plots.plot_search_path(path_of(steps))
    kept, branches, *_, end = ax.lines
    assert row_names(ax) == ["Add a", "Add b", "Add c", "Add d", "Remove a"]
    assert kept.get_xdata().tolist() == [0.5, 0.3]
    losses = branches.get_xdata().reshape(-1, 3)[:, :2]
    assert losses.tolist() == [[0.3, 0.35], [0.35, 0.36], [0.3, 0.45]]
    assert end.get_xdata().tolist() == [0.3]


@pytest.mark.parametrize(("n_folds", "entry"), [(2, "Stage 2, fold 1"), (6, "One of 12 searches")])
def test_several_searches_are_drawn_by_size(n_folds, entry):
    path = pd.concat(adding("ab").assign(stage=s, fold=f) for s in (1, 2) for f in range(n_folds))
    ax = plots.plot_search_path(path)
    assert ax.lines[0].get_xydata().tolist() == [[1, 1], [2, 0.5]]
    assert entry in words_in(ax)


@pytest.mark.parametrize("n_rows", [200, 100_000])
def test_roc_curve_has_sklearns_area_and_few_points(n_rows):
    y, p = risks(n_rows)
    x, height = line_called(plots.plot_roc(y, p, notes=["AUC 0.8"]), "Model\nAUC 0.8").T
    assert np.trapezoid(height, x) == pytest.approx(roc_auc_score(y, p), abs=1e-4)
    assert len(x) <= 600


def test_calibration_plot_draws_the_smoothed_curve_and_both_histograms():
    ax = plots.plot_calibration(TEN_EVENTS, TEN_RISKS, bootstrap=Bootstrap(10, n_resamples=100))
    actual = np.interp([0.05, 0.5, 0.9], *line_called(ax, "Model").T)
    assert actual == pytest.approx([0.153940, 0.387175, 1], abs=1e-6)
    for strip, outcome in zip(ax.patches, (1, 0), strict=True):
        tops, edges, floor = strip.get_data()
        assert edges[:-1][tops > floor] == pytest.approx(TEN_RISKS[outcome == TEN_EVENTS], abs=0.03)


def test_calibration_plot_holds_no_rows_own_risk():
    y, p = risks(50)
    drawn = line_called(plots.plot_calibration(y, p), "Model")
    assert not np.isin(drawn, p).any()


@pytest.mark.parametrize("plot", [plots.plot_calibration, plots.plot_decision_curve])
@pytest.mark.parametrize("n_events", [0, 3])
def test_low_constant_risks_get_a_short_axis(plot, n_events):
    y = np.arange(100) < n_events
    ax = plot(y, np.full(100, 0.03), bootstrap=Bootstrap(100, n_resamples=100))
    assert "95% interval" in words_in(ax)
    assert ax.get_xlim()[1] < 0.25


def test_decision_curve_draws_the_worked_example():
    ax = plots.plot_decision_curve(TEN_EVENTS, TEN_RISKS)
    for label, expected in (("Model", [0.425, 0.3]), ("Treat all", [0.375, 0])):
        assert np.interp([0.2, 0.5], *line_called(ax, label).T) == pytest.approx(expected)


def test_predictions_run_along_the_x_axis():
    ax = plots.plot_predicted_observed(observed=[1, 2], predicted=[5, 9])
    assert line_called(ax, "One row").tolist() == [[5, 1], [9, 2]]
    assert ax.get_xlim() == ax.get_ylim()


def test_binned_plot_depends_on_the_bins_summaries_alone():
    predicted = np.repeat([0.0, 10.0], 12)
    # Both have mean 0 and the same spread, but different extremes.
    even, spiked = np.tile([-2.0, 2.0], 6), np.r_[-4, 4, -2, 2, -2, 2, np.zeros(6)]
    first, second = (
        plots.plot_predicted_observed(predicted + np.tile(errors, 2), predicted, binned=True)
        for errors in (even, spiked)
    )
    assert first.lines[0].get_xydata().tolist() == [[0, 0], [10, 10]]
    assert svg_of(first) == svg_of(second)


@pytest.mark.parametrize(("visits", "n_bins"), [(1, 20), (10, 2), (12, 1), (25, 0)])
def test_bins_hold_ten_patients_however_many_their_visits(visits, n_bins):
    values = np.arange(200.0)
    ax = plots.plot_predicted_observed(values, values, binned=True, groups=values // visits)
    assert sum(len(bars.lines[0].get_xdata()) for bars in ax.containers) == n_bins
    assert ("Too few patients" in words_in(ax)) == (n_bins == 0)


@pytest.mark.parametrize("binned", [False, True])
@pytest.mark.parametrize("spread", [0, 1])
def test_a_large_cohort_makes_a_small_file(binned, spread):
    predicted, noise = np.random.default_rng(0).normal(size=(2, 100_000)) * [[spread], [1]]
    ax = plots.plot_predicted_observed(predicted + noise, predicted, binned=binned)
    assert len(svg_of(ax)) < 400_000


def test_confusion_matrix_has_observed_classes_in_rows():
    ax = plots.plot_confusion([[1500, 500], [0, 0]], ["no", "yes"])
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "1,500\n75%", (1, 0): "500\n25%", (0, 1): "0", (1, 1): "0"}


def test_comparison_prints_scores_intervals_and_sizes():
    rows = [(12.34, 10, 15.06, 4.25), (9, np.nan, np.nan, 1500), (np.nan, np.nan, np.nan, 0)]
    table = pd.DataFrame(rows, list("abc"), ["score", "low", "high", "n_features"])
    ax = plots.plot_comparison(table, "MAE", chance=20)
    assert ax.collections[0].get_segments()[0].tolist() == [[10, 0], [15.06, 0]]
    assert "12.3 (10.0 to 15.1)\n9.0\nundefined\nFeatures\n4.2\n1,500\n0" in words_in(ax)
    assert ax.get_xlim()[1] > 20
