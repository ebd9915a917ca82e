"""Errors and warnings for a terminal: no traceback, and options in place of Python's arguments."""

import re
import warnings
from collections.abc import Mapping
from typing import Any

import click

_INTERRUPTED = 130
_QUOTED = r"(?<!\w)'[^']*'(?!\w)"
_PHRASES = {
    "groups=False": "--independent-rows",
    "set data_cleaning=True": "omit --no-cleaning",
    "data_cleaning=True": "cleaning on (omit --no-cleaning)",
    "inference_data_df": "the --inference file",
    "inference_score_df": "the --inference file's outcome",
    "feature_df": "the table",
    "score_df": "the --target column",
    ", say with pandas.cut": "",
}


def in_terminal_terms(message: str, flags: Mapping[str, str]) -> str:
    """Reword a message of the library. `flags` gives each argument's option; quotations stay."""
    names = "|".join(flags)
    pattern = (
        rf"(?P<phrase>{'|'.join(map(re.escape, _PHRASES))})|{_QUOTED}"
        rf"|(?<![\w-])(?P<tick>`?)(?P<name>{names})(?![\w-])(?P=tick)(?P<value>=True|=)?"
    )

    def reword(match: re.Match[str]) -> str:
        if match["phrase"]:
            return _PHRASES[match["phrase"]]
        if not (name := match["name"]):
            return match[0]
        is_a_word = name.isalpha() and name.islower()
        is_announced = match.start() == 0 or message.endswith("option ", 0, match.start())
        if is_a_word and not (match["value"] or match["tick"] or is_announced):
            return match[0]
        return flags[name] + (" " if match["value"] == "=" else "")

    reworded = re.sub(pattern, reword, message)
    return "The" + reworded[3:] if reworded.startswith("the ") else reworded


class PlainCommand(click.Command):
    """A command whose warnings and expected failures each take a line."""

    def invoke(self, ctx: click.Context) -> Any:
        flags = {p.name: p.opts[0] for p in self.params if p.name and isinstance(p, click.Option)}
        shown: set[str] = set()

        def show(message: Warning | str, *_: Any, **__: Any) -> None:
            if (text := in_terminal_terms(str(message), flags)) not in shown:
                shown.add(text)
                click.echo(f"Note: {text}", err=True)

        try:
            with warnings.catch_warnings():
                warnings.showwarning = show
                return super().invoke(ctx)
        except BrokenPipeError:  # click ends quietly
            raise
        except (ValueError, OSError) as error:
            raise click.ClickException(in_terminal_terms(str(error), flags)) from None
        except MemoryError:
            raise click.ClickException("Memory ran out. Use fewer rows or columns.") from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Give the same command again to go on.", err=True)
            ctx.exit(_INTERRUPTED)
