import numpy as np
import pandas as pd
import pytest

from fibe.task import make_task


@pytest.mark.parametrize(
    ("other", "event"),
    [
        (0, 1),
        (False, True),
        ("no", "yes"),
        ("Nein", "Ja"),
        ("ne", "ano"),
        ("notckd", "ckd"),
        ("control", "case"),
        ("Normal", "Abnormal"),
        ("normal", "cancer"),
        ("non-responder", "responder"),
        ("no relapse", "relapse"),
        ("survived", "died"),
        ("survivor", "non-survivor"),
        ("healthy", "unhealthy"),
        ("stage a", "stage b"),
    ],
)
def test_the_event_is_the_label_that_is_no_negation_or_reference(other, event):
    for order in ([other, event], [event, other]):
        assert make_task(order).event == event


def test_pos_label_overrides_the_guess():
    task = make_task(["no", "yes"], pos_label="NO")
    assert task.encode(["no", "yes"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1.5, 2.5, 4.0], "regression"),
        ([0, 1, 2], "regression"),
        ([1.5, 2.5], "classification"),
        (list("abc"), "classification"),
        (pd.Series([0, 1, 2], dtype="category"), "classification"),
    ],
)
def test_the_outcome_implies_the_task(values, kind):
    assert make_task(values).kind == kind


def test_a_stray_word_among_measurements_is_named():
    with pytest.raises(ValueError, match="mostly numbers.*'refused'"):
        make_task([*np.arange(40.0), "refused"])
