"""`fibe report`."""

from pathlib import Path

import click

from fibe.cli.destinations import check_output_file, files_of
from fibe.study.result import FIBEResult, load
from fibe.study.storage.drafts import writing_to
from fibe.study.storage.layout import REPORT
from fibe.study.storage.saving import add_report


def write_report(folder: Path, out: Path | None, overwrite: bool) -> None:
    folder = folder.expanduser()
    result, usual = load(folder), folder / REPORT
    if not isinstance(result, FIBEResult):
        raise ValueError(f"'{folder}' holds only a model. A report needs the whole study's folder.")
    out = (out or usual).expanduser()
    if out.resolve() == usual.resolve():
        add_report(folder, result.report, overwrite)
    else:
        check_output_file(out, files_of(folder), overwrite)
        with writing_to(out):
            result.report(out)
    click.echo(f"Wrote {out}.")
