"""`fibe predict`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import pandas as pd

from fibe.checks import listing, nearest
from fibe.cli.destinations import check_output_file, files_of
from fibe.cli.tables import find_columns, labelled, read_file, spelt_like
from fibe.cohort.guards import looks_like_identifier
from fibe.cohort.sheets import write_sheet
from fibe.study.saved_model import SavedModel
from fibe.study.storage.drafts import writing_to
from fibe.study.storage.loading import Saved
from fibe.study.tables import prediction_table


def predict_file(options: Mapping[str, Any]) -> None:
    folder, file = options["folder"].expanduser(), options["file"].expanduser()
    out = (options["out"] or Path(f"{file.stem}_predictions.csv")).expanduser()
    model = Saved(folder).model()
    check_output_file(out, [file, *files_of(folder)], options["overwrite"])
    table = read_file(file, options)
    _check_has_columns(table, model, file)
    named = find_columns(options["identifiers"], list(table.columns), "--id")
    index = labelled(table, named or _identifiers(table, model)).index
    predictions = model.predictor.predict(table)
    with writing_to(out):
        write_sheet(prediction_table(model.predictor.model.task, predictions, index), out, True)
    click.echo(f"Predicted '{model.outcome}' for {len(table):,} row(s), and wrote {out}.")
    if model.threshold is not None:
        click.echo(
            f"The probability is that of '{model.pos_label}', which is predicted from "
            f"{model.threshold:.3g} up."
        )


def _check_has_columns(table: pd.DataFrame, model: SavedModel, file: Path) -> None:
    if missing := [name for name in model.columns if not spelt_like(name, table.columns)]:
        spare = [name for name in table.columns if not spelt_like(name, model.columns)]
        raise ValueError(
            f"'{file}' lacks {listing(missing, 30)}, which the model needs. Add or rename "
            f"columns.{nearest(missing[0], spare)}"
        )


def _identifiers(table: pd.DataFrame, model: SavedModel) -> list[Any]:
    """The study's identifiers, and whatever else looks like one and is not a feature."""

    def present(names: list[Any]) -> set[Any]:
        return {found for name in names for found in spelt_like(name, table.columns)}

    others = table.drop(columns=list(present([*model.columns, model.outcome])))
    chosen = present(model.identifiers).union(looks_like_identifier(others))
    return [name for name in table.columns if name in chosen]
