"""The front door: `fibe()`."""

import inspect
from collections.abc import Mapping
from typing import Any

from fibe.study.conduct import conduct
from fibe.study.intermediate import conduct_in_folder
from fibe.study.plan import Plan, make_plan
from fibe.study.result import FIBEResult


def fibe(
    feature_df: Any,
    score_df: Any,
    data_cleaning: bool = False,
    fixed_features: Any = None,
    columns_names: Any = None,
    task_type: str | None = None,
    probability: bool = False,
    balance: Any = False,
    model_name: Any = None,
    metric: Any = None,
    voting_strictness: str | None = "weighted",
    nFold: int | None = 5,
    maxIter: int | None = 3,
    tolerance: float | None = 0.05,
    maxFeatures: int | None = 3,
    save_intermediate: bool = False,
    output_dir: Any = None,
    inference_data_df: Any = None,
    inference_score_df: Any = None,
    verbose: int = True,
    *,
    groups: Any = None,
    feature_groups: Any = None,
    max_selected: int | None = None,
    prefilter: Any = None,
    search_loss: str = "auto",
    min_gain: float | None = None,
    scale: bool = True,
    pos_label: Any = None,
    cv: Any = None,
    validation_cv: Any = None,
    interval_method: str = "corrected-t",
    subgroups: Any = None,
    n_permutations: int = 0,
    n_jobs: int | None = -1,
    random_state: Any = 99,
) -> FIBEResult:
    """Select features, fit a model on them, and estimate how it will do on new patients.

    Each outer fold searches forward and backward, and the folds vote. That whole procedure,
    cleaning included, is then repeated without some patients and scored on those.
    `None` stands for any parameter's default. docs/parameters.md has the details.

    Parameters
    ----------
    feature_df : DataFrame, array or list of rows
    score_df : Series, one-column DataFrame, array or list
        The outcome. Rows pair by position.
    data_cleaning : bool
        Fill gaps, encode text and drop unusable columns. Otherwise these raise an error.
    fixed_features : list of names, DataFrame or array
        Features that are always in the model.
    columns_names : list
        Names for the columns of an array.
    task_type : {"regression", "classification"}
        By default, what the model, metric or outcome implies.
    probability : bool
        Also return probabilities in `predictedScore`.
    balance : bool or imbalanced-learn sampler
        Even out the classes in the training rows of every fit.
    model_name : str or scikit-learn estimator
        Regression: "linearSVR" (default), "gaussianSVR", "RegressionForest", "AdaBoostDT",
        "AdaBoostSVR", "ridge", "consensus". Classes: "linearSVC" (default), "gaussianSVC",
        "RandomForest", "AdaBoostDT", "AdaBoostSVC", "logistic", "consensus".
    metric : str or scikit-learn scorer
        Regression: "MAE" (default), "MAPE", "RMSE", "R2". Classes: "Accuracy" (default),
        "F1-score", "binaryROC", "AUC", "BalancedAccuracy", "MCC", "Brier", "LogLoss".
    voting_strictness : str
        "weighted", "strict", "loose", "union", "conditional", "best-fold",
        "2-stage-selection-with-union" or "2-stage-selection-with-weighted-voting".
    nFold : int
        Folds in each of the three loops.
    maxIter : int
        Most forward-backward rounds.
    tolerance : float
        How much worse than the best a forward step may be, as a share of it.
    maxFeatures : int
        How many such steps in a row. This is patience; `max_selected` caps the size.
    save_intermediate, output_dir : bool, path
        Write each fold's list and the cleaning logs there, and resume if interrupted.
    inference_data_df, inference_score_df : optional
        A second cohort for the final model, and its outcomes.
    verbose : bool or int
        Show progress and the summary; 2 adds every step.
    groups : column name, values or False
        The patient or site of each row. No group is split between folds.
    feature_groups : dict
        From a name to columns that enter and leave together.
    max_selected : int
        Most features to select, besides the fixed ones.
    prefilter : selector
        Fitted inside each run, before the search.
    search_loss : {"auto", "metric"}
        "metric" is the original's search.
    min_gain : float
        The share of the loss that a feature must save. By default it must save more than luck.
    scale : bool
        Standardise the features and a continuous outcome.
    pos_label : optional
        Which of two classes is the event.
    cv, validation_cv : splitter
        For the outer and inner loops, and for the third; the latter may be a list of splits.
    interval_method : {"corrected-t", "conservative-z", "bates"}
    subgroups : column names, values or DataFrame
        Also report performance within each level of these.
    n_permutations : int
        Shuffles in a permutation test of the whole procedure.
    n_jobs, random_state : int
        Results depend on the latter only.

    Returns
    -------
    FIBEResult

    Raises
    ------
    ValueError
        For bad input, before any search.
    """
    plan = plan_study(locals())
    folder = plan.output_dir
    result = FIBEResult(conduct_in_folder(plan, folder) if folder else conduct(plan))
    if plan.verbose:
        print(f"\n{result.summary()}")
    return result


def plan_study(arguments: Mapping[str, Any]) -> Plan:
    """Check some arguments of `fibe()`. Those that are absent or None take their defaults."""
    parameters = inspect.signature(fibe).parameters
    given = {name: value for name, value in arguments.items() if value is not None}
    for required in ("feature_df", "score_df"):
        if required not in given:
            raise ValueError(f"{required} is None. Pass the features and then the outcome.")
    return make_plan({name: given.get(name, each.default) for name, each in parameters.items()})
