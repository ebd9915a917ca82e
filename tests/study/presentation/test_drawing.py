import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix, roc_auc_score

from tests.study.presentation.studies import study

FOR_ALL = ["selection", "search_path", "calibration", "predictions"]
FOR_CLASSES = ["roc", "decision_curve", "confusion"]


def axes():
    return Figure().add_subplot()


@pytest.mark.parametrize(
    ("name", "plot"),
    [("binary", plot) for plot in FOR_ALL + FOR_CLASSES] + [("regression", p) for p in FOR_ALL],
)
def test_plots_draw_on_the_axes_given(name, plot):
    ax = axes()
    assert getattr(study(name), f"plot_{plot}")(ax) is ax
    assert ax.has_data()


@pytest.mark.parametrize("inference", [False, True])
def test_roc_curve_is_of_the_cohort_asked_for(inference):
    result = study("binary")
    rows = (result.inference if inference else result).predictions
    x, y = result.plot_roc(axes(), inference=inference).lines[0].get_data()
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(rows.actual, rows.probability))


def test_confusion_matrix_counts_the_validation_rows():
    result = study("classes")
    counts = [int(text.get_text().split()[0]) for text in result.plot_confusion(axes()).texts]
    rows = result.predictions
    assert counts == confusion_matrix(rows.actual, rows.predicted).ravel().tolist()


def test_decision_curve_takes_one_class_against_the_rest():
    rows = study("classes").predictions
    benefit = study("classes").plot_decision_curve(axes(), label="c").lines[0].get_ydata()
    expected = np.where(rows.actual == "c", 1, -1)[rows.probability_c >= 0.5].sum() / len(rows)
    assert benefit[49] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "plot", "options", "message"),
    [
        *(("regression", plot, {}, "this study is regression") for plot in FOR_CLASSES),
        ("classes", "decision_curve", {}, "Pass label="),
        ("visits", "roc", {"inference": True}, "second cohort with outcomes"),
        ("binary", "search_path", {"fold": 0}, "from 1 to 5"),
    ],
)
def test_a_plot_that_does_not_apply_says_why(name, plot, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(study(name), f"plot_{plot}")(axes(), **options)
