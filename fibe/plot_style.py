"""The look shared by all plots, and the handling of users' names in them.

Nothing here changes matplotlib's global settings, and matplotlib is loaded on first use.
"""

import os
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, BLACK = "#CC79A7", "#56B4E9", "#000000"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK)
GREY, LIGHT_GREY = "#666666", "#DDDDDD"
DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
MARKERS = ("o", "s", "^", "D", "v", "P")
SMALL_TEXT = 9  # points

_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_ZERO_WIDTH = "\N{ZERO WIDTH SPACE}"
_OFF_SCREEN = ContextVar("off_screen", default=False)


def new_axes(ax: "Axes | None" = None, size: tuple[float, float] = (5.5, 4.2)) -> "Axes":
    """Return `ax` untouched, or if it is None, axes on a new pyplot figure.

    The new figure shows in a notebook and under `pyplot.show()`, except inside `off_screen`.

    Parameters
    ----------
    ax : matplotlib.axes.Axes, optional
    size : (float, float)
        Width and height of the new figure, in inches.
    """
    if ax is not None:
        return ax
    if _OFF_SCREEN.get():
        from matplotlib.figure import Figure

        figure = Figure(figsize=size, layout="constrained")
    else:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=size, layout="constrained")
    ax = figure.add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL_TEXT)
    return ax


@contextmanager
def off_screen() -> Iterator[None]:
    """Keep the figures that `new_axes` makes away from pyplot, for writing to a file.

    They open no window, do not show in a notebook and need no closing.
    """
    token = _OFF_SCREEN.set(True)
    try:
        yield
    finally:
        _OFF_SCREEN.reset(token)


def line_style(index: int) -> dict[str, Any]:
    """Return the colour and dashes of the `index`-th line; dashes tell lines apart in grey."""
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": DASHES[index % len(DASHES)]}


def literal(name: object) -> str:
    """Return a string that matplotlib draws as `name` reads, in any label or legend.

    Dollar signs do not start maths, a leading underscore does not hide a legend entry, and
    control characters other than a line break become spaces.
    """
    text = _printable(str(name)).replace("$", r"\$")
    return _ZERO_WIDTH + text if text.startswith("_") else text


def wrapped(name: object, width: int = 50, max_lines: int = 2) -> str:
    """Return one name as `literal` text over about `max_lines`, for a title or axis label."""
    text = _without_middle(_one_line(str(name)), width * max_lines)
    return literal(textwrap.fill(text, width))


def short_labels(names: Iterable[object], width: int = 40) -> list[str]:
    """Return a `literal` one-line label for each name, for ticks and legends.

    Names longer than `width` characters lose their middle. Different names get different
    labels: where two would clash, they show the part that differs, or else are numbered.
    """
    texts = [str(name) for name in names]
    labels = {text: _without_middle(_one_line(text), width) for text in texts}
    for clashing in _clashes(labels):
        labels.update(_show_difference(clashing, width))
    while clashes := _clashes(labels):
        for number, text in enumerate(clashes[0], start=1):
            labels[text] += f" ({number})"
    return [literal(labels[text]) for text in texts]


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def _one_line(text: str) -> str:
    return " ".join(_printable(text).split())


def _without_middle(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    tail = width // 3
    return text[: width - tail - 1] + _ELLIPSIS + text[len(text) - tail :]


def _clashes(labels: dict[str, str]) -> list[list[str]]:
    """Group the names that share a label."""
    shared = [label for label, count in Counter(labels.values()).items() if count > 1]
    return [[text for text in labels if labels[text] == label] for label in shared]


def _show_difference(texts: list[str], width: int) -> dict[str, str]:
    """Label names by their opening and the stretch where they part."""
    opening, context = width // 3, width // 6
    start = len(os.path.commonprefix(texts)) - context
    if start <= opening:
        return {}
    room = width - opening - 1
    return {
        text: text[:opening] + _ELLIPSIS + _without_end(_one_line(text[start:]), room)
        for text in texts
    }


def _without_end(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + _ELLIPSIS
