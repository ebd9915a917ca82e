"""What a run's searches found, by feature name and as tables."""

from dataclasses import dataclass

import pandas as pd

from fibe import voting
from fibe.arrays import Name
from fibe.checks import warn_user
from fibe.method.design import Design
from fibe.method.outer_loop import Selection
from fibe.search import Step

_HISTORY_COLUMNS = [
    "stage",
    "fold",
    "round",
    "step",
    "action",
    "feature",
    "loss",
    "n_features",
    "kept",
]


@dataclass(frozen=True)
class Record:
    """A run's choice of features.

    Attributes
    ----------
    fold_features, fold_losses : list
        By outer fold; a second stage's folds follow the first's.
    history : DataFrame
        A row for every step of every search.
    """

    fixed: list[Name]
    voted: list[Name]
    fold_features: list[list[Name]]
    fold_losses: list[float]
    history: pd.DataFrame

    @property
    def features(self) -> list[Name]:
        return self.fixed + self.voted

    @property
    def weights(self) -> pd.DataFrame:
        """Every listed feature's count and weight, heaviest first."""
        totals, counts = voting.weights(self.fold_features), voting.counts(self.fold_features)
        rows = [(name, counts[name], total) for name, total in totals.items()]
        table = pd.DataFrame(rows, columns=["Feature", "Count", "Weight"])
        return table.astype({"Count": int, "Weight": int})

    def progress_lines(self, with_steps: bool) -> list[str]:
        """Each outer fold's loss and features, after its steps if they are wanted."""
        lines: list[str] = []
        for fold, features in enumerate(self.fold_features, start=1):
            if with_steps:
                lines += map(_step_line, self.history[self.history["fold"] == fold].itertuples())
            names = ", ".join(map(str, features)) or "no feature"
            lines.append(f"Outer fold {fold}: loss {self.fold_losses[fold - 1]:.4g} with {names}")
        return lines

    def warn_if_empty(self) -> None:
        if not self.voted:
            remains = "the fixed features only" if self.fixed else "no feature"
            message = f"The vote was empty: no feature was selected, so the model uses {remains}."
            warn_user(message)


def make_record(design: Design, selection: Selection) -> Record:
    """Put names to a selection."""
    searches = [(s, found) for s, stage in enumerate(selection.stages, start=1) for found in stage]
    rows = [
        {"stage": stage, "fold": fold, "step": number, **_named(step, design)}
        for fold, (stage, found) in enumerate(searches, start=1)
        for number, step in enumerate(found.steps, start=1)
    ]
    history = pd.DataFrame(rows, columns=_HISTORY_COLUMNS)
    history["feature"] = pd.Series([row["feature"] for row in rows], dtype=object)
    return Record(
        fixed=design.names_of(design.fixed),
        voted=design.names_of(selection.voted),
        fold_features=[design.names_of(features) for features in selection.lists],
        fold_losses=[found.loss for _, found in searches],
        history=history,
    )


def _named(step: Step, design: Design) -> dict:
    name = None if step.feature is None else design.names[step.feature]
    return {**step._asdict(), "feature": name}


def _step_line(step: Step) -> str:
    move = step.action if step.feature is None else f"{step.action} {step.feature}"
    return f"  round {step.round}: {move}, loss {step.loss:.4g}{'' if step.kept else ' (undone)'}"
