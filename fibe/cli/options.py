"""The commands' options. Each bears the name of the Python argument that it sets, if any."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

Decorator = Callable[[Any], Any]

PREFILTERS = (
    *("correlation", "gini", "info-gain", "importance", "lr"),
    *("consensus", "tournament", "genetic", "fesc"),
)


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda done, option: option(done), reversed(options), command)


def _option(names: str, metavar: str, text: str, **settings: Any) -> Decorator:
    kind = {"N": int, "SHARE": float}.get(metavar, str)
    settings = {"type": kind, "multiple": metavar.endswith("COLUMNS"), **settings}
    return click.option(*names.split(), metavar=metavar, help=text, **settings)


def _flag(names: str, text: str, **settings: Any) -> Decorator:
    return click.option(*names.split(), is_flag=True, help=text, **settings)


identifier_option = _option(
    "--id identifiers", "COLUMNS", "Columns that label the predictions. By default they are found."
)

reading_options = _together(
    _option("--sheet", "NAME", "The sheet to read, in a workbook that has several."),
    _option("--header-row", "N", "The row that holds the column names, if a message asks."),
    _option("--separator", "MARK", "What separates columns, if a message asks: ';' or tab, say."),
    _option("--decimal", "MARK", "The decimal mark, if a message asks: '.' or ','."),
    _option("--encoding", "NAME", "The text's encoding, if a message asks: shift_jis, say."),
)

study_options = _together(
    _option("--drop", "COLUMNS", "Columns to ignore. Separate with commas, or repeat the option."),
    _option("--fixed fixed_features", "COLUMNS", "Columns that are always in the model."),
    _option("--groups", "COLUMN", "The patient or site of each row. No group is split."),
    _flag("--independent-rows", "Accept that an identifier repeats, without grouping by it."),
    _option(
        "--feature-group feature_groups", "NAME=COLUMNS",
        "Columns that enter and leave together, as in pressure=systolic,diastolic.",
    ),
    _option("--subgroups", "COLUMNS", "Also report performance within each level of these."),
    _option(
        "--inference inference_data_df", "FILE",
        "A second cohort for the final model to predict. It is scored if it has the target.",
    ),
    _option("--inference-sheet", "NAME", "The second cohort's sheet, if it is not --sheet."),
    _option(
        "--task task_type", "NAME",
        "regression or classification. By default text or two values are classes, and other "
        "numbers a quantity.",
    ),
    _option("--event --pos-label pos_label", "LABEL", "Which of two classes is the event."),
    _option(
        "--model model_name", "NAME",
        "For classes: linearSVC (default), logistic, gaussianSVC, RandomForest, AdaBoostDT, "
        "AdaBoostSVC, consensus. For quantities: linearSVR (default), ridge, gaussianSVR, "
        "RegressionForest, AdaBoostDT, AdaBoostSVR, consensus.",
    ),
    _option(
        "--metric", "NAME",
        "For classes: Accuracy (default), AUC, BalancedAccuracy, F1-score, MCC, Brier, LogLoss, "
        "binaryROC. For quantities: MAE (default), RMSE, R2, MAPE.",
    ),
    _option(
        "--vote voting_strictness", "NAME",
        "How the folds' lists become one: weighted (default), strict, loose, union, conditional, "
        "best-fold, 2-stage-selection-with-union, 2-stage-selection-with-weighted-voting.",
    ),
    _flag("--balance", "Oversample the rarer classes, in training rows only."),
    _flag("--probability", "Put probabilities in the saved tuple too. The files always have them."),
    _option("--max-selected", "N", "Select at most this many, besides the fixed ones."),
    _option(
        "--prefilter", "NAME",
        f"Narrow a very wide table first, inside the validation: {', '.join(PREFILTERS)}.",
        type=click.Choice(PREFILTERS, case_sensitive=False),
    ),
    _option(
        "--prefilter-keep", "N",
        "How many columns it keeps: 50, or at most 5 for tournament and 10 for fesc.",
        type=click.IntRange(min=1),
    ),
    _option("--folds --nfold nFold", "N", "Folds in each of the three loops (default 5)."),
    _option("--validation-folds validation_cv", "N", "Another number for the validation loop."),
    _flag("--leave-one-group-out", "Validate on each of --groups in turn, such as each hospital."),
    _option(
        "--interval-method", "NAME",
        "corrected-t (default), or the much slower conservative-z or bates.",
    ),
    _option(
        "--permutations --n-permutations n_permutations", "N",
        "Repeat the study on this many shuffled outcomes, for a p-value.",
    ),
    _option("--max-iter maxIter", "N", "Most forward-backward rounds (default 3)."),
    _option("--tolerance", "SHARE", "How much worse a forward step may be (default 0.05)."),
    _option("--patience maxFeatures", "N", "Most steps in a row without a gain (default 3)."),
    _option("--min-gain", "SHARE", "How much of the loss a feature must save."),
    _option("--search-loss", "NAME", "auto (default), or metric to search on --metric itself."),
    _flag("--no-scale", "Do not standardise the columns."),
    _flag("--no-cleaning", "Stop at gaps and text instead of cleaning them."),
    _option("--seed --random-state random_state", "N", "Seeds the folds and models (default 99)."),
    _option("--jobs --n-jobs n_jobs", "N", "Cores to use (default all). The result is the same."),
    _flag("--quiet -q", "Print only warnings and errors."),
    _flag("--verbose -v", "Also print every step of the searches."),
)  # fmt: skip
