"""The commands and their help."""

from pathlib import Path
from typing import Any

import click

from fibe import __version__
from fibe.cli.messages import PlainCommand
from fibe.cli.options import identifier_option, reading_options, study_options

_PATH = click.Path(path_type=Path)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="fibe")
def main() -> None:
    """Find the columns of a table that predict an outcome, and measure how well they do.

    \b
    Run a study, then apply its model to new patients:
      fibe run cohort.csv --target outcome --out results
      fibe predict results new_patients.csv

    Each command has its own help, such as: fibe run --help
    """


@main.command(cls=PlainCommand, short_help="Select features, validate the model, and save both.")
@click.argument("file", type=_PATH)
@click.option("--target", required=True, metavar="COLUMN", help="The outcome to predict.")
@click.option(
    "--out", type=_PATH, default="results", show_default=True, metavar="FOLDER",
    help="Where the study is saved.",
)  # fmt: skip
@click.option("--overwrite", is_flag=True, help="Replace a different study in that folder.")
@identifier_option
@study_options
@reading_options
def run(**options: Any) -> None:
    """Select the columns of FILE that predict an outcome, and score them on held-out patients.

    FILE is a CSV, TSV, Excel, SPSS, Stata or SAS table with a row per patient or visit. Gaps and
    text are cleaned for you, and identifiers, dates and free text are left out. The score comes
    from patients who had no part in choosing the features, so it is the one to publish.

    \b
    Before you start, ask:
      Is any column known only after the outcome?      Name it in --drop.
      Does a patient have several rows?                Name the patient's id in --groups.
      Must some columns be in the model regardless?    Name them in --fixed.

    \b
    Examples:
      fibe run cohort.csv --target died --drop discharge_status,length_of_stay
      fibe run visits.xlsx --target score --groups patient_id --fixed age,sex
      fibe run cohort.csv --target died --model logistic --metric AUC --inference other.csv

    Open report.html in the folder afterwards. If the run is interrupted, give the same command
    again and it goes on from there. Names ignore letter case; quote any that contain spaces.
    """
    from fibe.cli.running import run_study

    run_study(options)


@main.command(cls=PlainCommand, short_help="Apply a saved model to new patients.")
@click.argument("folder", type=_PATH)
@click.argument("file", type=_PATH)
@click.option(
    "--out", type=_PATH, metavar="FILE",
    help="A .csv or .xlsx file to write. For new.csv the default is new_predictions.csv, here.",
)  # fmt: skip
@click.option("--overwrite", is_flag=True, help="Replace that file if it exists.")
@identifier_option
@reading_options
def predict(**options: Any) -> None:
    """Predict the rows of FILE with the model in FOLDER.

    FOLDER is a study's folder, or just its sub-folder "model". FILE needs only the columns that
    the model uses, in any order, and is cleaned as the study's table was. Each prediction is
    written beside the row's identifiers.

    \b
    Example:
      fibe predict results new_patients.csv --out risks.xlsx
    """
    from fibe.cli.predicting import predict_file

    predict_file(options)


@main.command(cls=PlainCommand, short_help="Write the report of a saved study.")
@click.argument("folder", type=_PATH)
@click.option("--out", type=_PATH, metavar="FILE", help="By default, report.html in FOLDER.")
@click.option("--overwrite", is_flag=True, help="Replace a file of that name.")
def report(folder: Path, out: Path | None, overwrite: bool) -> None:
    """Write the study in FOLDER as one web page, with its figures and methods.

    `fibe run` does this already. Use it for a study saved from Python, or for another copy.

    \b
    Example:
      fibe report results --out for_coauthors.html
    """
    from fibe.cli.reporting import write_report

    write_report(folder, out, overwrite)
