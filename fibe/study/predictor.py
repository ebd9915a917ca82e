"""A run's final model with its cleaning: from raw rows to predictions."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from fibe.arrays import Name
from fibe.checks import listing, warn_user
from fibe.cohort.arguments import as_frame
from fibe.cohort.recipe import Recipe
from fibe.method.final_model import FinalModel, Predictions


@dataclass(frozen=True)
class Predictor:
    """`recipe` covers only the selected columns; `input_columns` names all that were supplied."""

    recipe: Recipe
    model: FinalModel
    input_columns: list[Name]

    @property
    def columns(self) -> list[Name]:
        """The columns that predictions need."""
        return list(self.recipe.blocks)

    def predict(self, rows: Any, *, warn: bool = True) -> Predictions:
        """Predict a frame by its column names, or an array with all or the selected columns."""
        frame = named_frame(rows, "X", self.input_columns, self.columns)
        X = self.recipe.apply(frame, warn=warn)
        if warn and self.recipe.clean and (missing := self.recipe.mostly_missing(frame)):
            warn_user(
                f"Most of the rows to predict have no value of {listing(missing)}, which the model "
                "uses. The study's typical values stand in, so these predictions are less reliable."
            )
        return self.model.predict(X)


def named_frame(rows: Any, argument: str, *layouts: list[Name]) -> pd.DataFrame:
    """Rows as a frame. An array gets the first list of names that fits its width."""
    if isinstance(rows, pd.DataFrame) and len(rows) and not rows.shape[1]:
        return rows  # enough for a model with no feature
    frame = as_frame(rows, argument)
    if isinstance(rows, pd.DataFrame | pd.Series):
        return frame
    for names in layouts:
        if len(names) == frame.shape[1]:
            return frame.set_axis(names, axis="columns")
    raise ValueError(
        f"{argument} has {frame.shape[1]} unnamed columns, but the study had {len(layouts[0])}. "
        "Pass the same columns in the same order, or a DataFrame with their names."
    )
