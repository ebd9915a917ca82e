"""From a study's summary dict to HTML. Every value is escaped."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from fibe.plot_style import off_screen
from fibe.report.numbers import counted, estimate_text, number_text

if TYPE_CHECKING:
    from jinja2 import Environment
    from matplotlib.axes import Axes

# Text stays text, for the browser to draw in any script; the salt makes the bytes repeatable.
_SVG_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "fibe"}


def render(template: str, summary: Mapping[str, Any], **extras: Any) -> str:
    """Fill one of the templates."""
    return _environment().get_template(template).render(summary, **extras)


def picture(draw: Callable[[], "Axes"]) -> str:
    """Draw a plot, whatever the user's matplotlib style, and return it as an SVG data address."""
    from matplotlib import style

    buffer = io.BytesIO()
    with style.context(["default", _SVG_SETTINGS]), off_screen(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = draw().get_figure(root=True)
        assert figure is not None
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("fibe.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": number_text,
        "estimate": lambda figures, *options: estimate_text(*figures, *options),
        "letter": lambda number: chr(ord("a") + number - 1),
        "counted": counted,
        "thousands": "{:,}".format,
    }
    return environment
