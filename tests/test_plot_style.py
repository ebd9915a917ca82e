import os
import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.plot_style import line_style, new_axes, off_screen, short_labels, wrapped


def test_given_axes_are_used_as_they_are():
    with off_screen():
        ax = new_axes(None, (3, 2))
    assert new_axes(ax, (9, 9)) is ax
    assert ax.figure.get_size_inches().tolist() == [3, 2]


def test_drawing_needs_no_screen_and_changes_no_global_setting():
    script = """
import io, sys
from fibe.plot_style import new_axes, off_screen
assert "matplotlib" not in sys.modules
import matplotlib
def settings():
    return {key: matplotlib.rcParams[key] for key in matplotlib.rcParams.keys() - {"backend"}}
before = settings()
with off_screen():
    new_axes().figure.savefig(io.BytesIO())
assert "matplotlib.pyplot" not in sys.modules
ax = new_axes()
assert sys.modules["matplotlib.pyplot"].gcf() is ax.figure
assert settings() == before
"""
    hidden = {"DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND"}
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)


def test_neighbouring_lines_differ_without_their_colour():
    assert len({line_style(index)["linestyle"] for index in range(5)}) == 5
    assert len({tuple(line_style(index).values()) for index in range(35)}) == 35


def test_short_names_stay_and_long_ones_show_where_they_differ():
    long = "Left ventricular ejection fraction at {} by transthoracic echocardiography"
    labels = short_labels(["age", 7, long.format("baseline"), long.format("discharge"), "age"])
    assert labels[:2] + labels[4:] == ["age", "7", "age"]
    assert "baseline" in labels[2]
    assert "discharge" in labels[3]
    assert max(map(len, labels)) <= 40


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("ab \n\0(1)", max_size=5), unique=True), st.integers(0, 30))
def test_different_names_get_different_short_labels(middles, padding):
    labels = short_labels(["x" * padding + middle + "x" * padding for middle in middles], width=12)
    assert len(set(labels)) == len(middles)
    assert all(len(label) <= 24 and label.isprintable() for label in labels)


def test_wrapping_keeps_both_ends_of_a_name():
    assert wrapped("one two three", width=8) == "one two\nthree"
    lines = wrapped("first " + "word " * 99 + "last", width=20).split("\n")
    assert len(lines) <= 3
    assert lines[0].startswith("first")
    assert lines[-1].endswith("last")
