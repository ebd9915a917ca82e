"""The methods section, written from the settings that were in force."""

from typing import Any

from fibe.report.numbers import counted, number_text
from fibe.study.findings import Findings
from fibe.study.measures.validated import INTERVAL_NAMES
from fibe.study.reporting.finding import in_words, spoken
from fibe.voting import BEST_FOLD, TWO_STAGE_UNION, TWO_STAGE_WEIGHTED

_MODELS = {
    "linearSVR": "a linear support vector regression (epsilon = 0.2)",
    "gaussianSVR": "a support vector regression with a Gaussian kernel (C = 1, epsilon = 0.1)",
    "RegressionForest": "a random forest of 100 regression trees of depth 5",
    "AdaBoostDT": "AdaBoost over decision trees (50 rounds)",
    "AdaBoostSVR": "AdaBoost over Gaussian support vector regressions (50 rounds)",
    "ridge": "a ridge regression (penalty 1)",
    "linearSVC": "a linear support vector machine",
    "gaussianSVC": "a support vector machine with a Gaussian kernel (C = 1)",
    "RandomForest": "a random forest of 100 trees of depth 5",
    "AdaBoostSVC": "AdaBoost over Gaussian support vector machines (50 rounds)",
    "logistic": "a logistic regression with an L2 penalty (C = 1)",
    "consensus": "the mean of a linear support vector machine, a Gaussian one and a random forest",
}
_WEIGHTED = (
    "a weighted vote, in which earlier places in a list earn more, and which keeps the features "
    "that earn as much as one first place or are in 60% of the lists"
)
_SECOND_STAGE = "a second round of searches on their union, with new folds, followed by"
_VOTES = {
    "strict": "keeping the features in at least 60% of them",
    "loose": "keeping the features in at least 40% of them",
    "weighted": _WEIGHTED,
    "union": "taking their union",
    "conditional": "keeping the features in 60% of them or, if those were few, in 40% or in any",
    TWO_STAGE_UNION: f"{_SECOND_STAGE} the union of the new lists",
    TWO_STAGE_WEIGHTED: f"{_SECOND_STAGE} {_WEIGHTED}, over both rounds' lists",
    BEST_FOLD: "keeping the list that scored best on the other outer folds' training rows",
}


def methods_paragraphs(findings: Findings) -> list[str]:
    """Data, selection, final model and validation, a paragraph each."""
    parts = (_data, _selection, _final_model, _validation)
    return [" ".join(filter(None, part(findings))) for part in parts]


def stopping_rule(settings: dict[str, Any]) -> str:
    """When the search takes a feature, drops one, and stops."""
    gain = settings["min_gain"]
    earns = f"by more than {_percent(gain)}" if gain else "at all"
    if gain is None:
        earns = (
            "by the equivalent of 2 in deviance, as in Akaike's criterion, or for the first "
            "feature 2 ln p, with p candidates"
        )
    cap = settings["max_selected"]
    return (
        f"A feature was kept if it lowered the loss {earns}. Inclusion stopped after "
        f"{counted(settings['maxFeatures'], 'step')} in a row without such a gain, "
        f"{f'at {cap:,} features, ' if cap else ''}or when the loss would exceed the best by over "
        f"{_percent(settings['tolerance'])}. The two phases alternated until nothing changed, for "
        f"at most {counted(settings['maxIter'], 'round')}."
    )


def threshold_rule(findings: Findings) -> str:
    """How probabilities become a predicted class."""
    model, settings = findings.predictor.model, findings.settings
    if model.threshold is None:
        relative = ", relative to its prevalence" if model.is_balanced else ""
        return f"The predicted class is the likeliest one{relative}."
    origin = ""
    if model.is_balanced:
        origin = ", the prevalence in the training rows"
    elif model.threshold != 0.5:
        origin = f", which gave the best {spoken(settings['metric'])} on out-of-fold scores"
    again = "; each validation run set its own in the same way" if origin else ""
    return (
        f"The event is predicted from a probability of {number_text(model.threshold)} "
        f"upwards{origin}{again}."
    )


def model_in_words(settings: dict[str, Any]) -> str:
    return _MODELS.get(settings["model_name"], settings["model_name"])


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _data(findings: Findings) -> list[str]:
    about, settings, task = findings.about, findings.settings, findings.task
    kind = f"{task.n_classes} classes" if task.n_classes else "continuous"
    if task.n_classes == 2:
        kind = f"{task.event} as against {task.classes[0]}"
    n_excluded = about["n_supplied"] - about["n_rows"]
    excluded = f", after excluding {n_excluded:,} with no outcome" if n_excluded else ""
    scaled = "Features" if task.n_classes else "Features and the outcome"
    return [
        f"We modelled {about['outcome']} ({kind}) in {counted(about['n_rows'], 'row')}{excluded}, "
        f"with {counted(about['n_candidates'], 'candidate feature')}.",
        f"Every model included {in_words(findings.record.fixed)}." if findings.record.fixed else "",
        "Columns that were over 40% missing, nearly constant, dates, free text or identifiers "
        "were dropped. Each category was coded as indicators that entered and left the model "
        "together, with rare levels pooled. Missing values were replaced by the median or the "
        "commonest level (single imputation)."
        if settings["data_cleaning"]
        else "The features were numeric and complete, so nothing was imputed.",
        f"{scaled} were {'standardised' if settings['scale'] else 'not rescaled'}.",
        _balancing(settings["balance"]) if task.n_classes else "",
    ]


def _balancing(balance: bool | str) -> str:
    if not balance:
        return "Classes were not resampled."
    how = "random oversampling" if balance is True else balance
    return f"Classes were balanced by {how}, in the training rows of each fit only."


def _selection(findings: Findings) -> list[str]:
    settings, versions = findings.settings, findings.about["versions"]
    n_outer, effect = _n_outer_folds(findings), findings.about.get("design_effect", 1)
    grouped = in_words(list(settings["feature_groups"]))
    splitter = f" Outer and inner folds came from {settings['cv']}."
    return [
        "Features were selected by forward inclusion and backward elimination (FIBE; fibe "
        f"{versions['fibe']}), with {model_in_words(settings)}.",
        f"Candidates were first screened by {settings['prefilter']}."
        if settings["prefilter"]
        else "",
        *_pilot(findings),
        "A LASSO-type path on each outer fold's training rows narrowed the candidates before its "
        "search."
        if findings.about["is_screened"]
        else "",
        f"The columns within each of these sets moved together: {grouped}." if grouped else "",
        f"In the training part of each of {n_outer} outer folds, the search minimised "
        f"{_loss(findings)} in an inner cross-validation."
        + ("" if isinstance(settings["cv"], int) else splitter),
        stopping_rule(settings),
        f"To allow for grouped rows, deviance was divided by a design effect of {effect:.1f}."
        if effect >= 1.05 and settings["min_gain"] is None
        else "",
        f"The folds' lists were combined by {_VOTES[settings['voting_strictness']]}.",
    ]


def _pilot(findings: Findings) -> list[str]:
    about, is_scaled = findings.about, findings.settings["scale"]
    if not about.get("has_pilot"):
        return []
    settled = ["the least length of a fold's list"] if about["is_screened"] else []
    settled += ["the linear machine's C"] if about["machine_cost"] and is_scaled else []
    fewest = about["min_selected"]
    return [
        "A pilot cross-validation of ridge regressions along the least-angle path set "
        f"{in_words(settled)}.",
        f"Each search then took its first {counted(fewest, 'feature')} whatever they saved."
        if fewest
        else "",
    ]


def _n_outer_folds(findings: Findings) -> int:
    is_two_stage = findings.settings["voting_strictness"] in (TWO_STAGE_UNION, TWO_STAGE_WEIGHTED)
    n_lists = len(findings.record.fold_features)
    return n_lists // 2 if is_two_stage and findings.record.history["stage"].max() == 2 else n_lists


def _loss(findings: Findings) -> str:
    loss = findings.about["loss"]
    return loss if loss.startswith(("minus ", "1 ")) else f"the {spoken(loss)}"


def _final_model(findings: Findings) -> list[str]:
    members, settings = findings.predictor.model.members, findings.settings
    if not members:
        constant = "prevalence" if findings.task.n_classes else "mean"
        return [f"No feature was kept, so the final model predicts the {constant}."]
    fitted = "The final model was fitted to all rows, on the features kept."
    cost = findings.about["machine_cost"]
    if penalty := findings.about.get("huber_penalty"):
        fitted += (
            f" The linear machine had C = {cost:g} in the search. Its final coefficients minimised "
            "Huber's loss, bent at twice the mean absolute error of ridge regression, with a ridge "
            f"penalty of {penalty:.3g}."
        )
    elif cost:
        fitted += f" The linear machine had C = {cost:g}, as in the search."
    is_auto = settings["search_loss"] == "auto"
    allowance = (
        "To allow for the optimism of selection, the slope was lowered towards the one that "
        "each outer fold's own list gave on the rows it had not seen."
    )
    if not findings.task.n_classes:
        rescaled = f"Its predictions were rescaled by their out-of-fold slope. {allowance}"
        return [fitted, rescaled if is_auto and cost and settings["scale"] else ""]
    is_weighted = is_auto and any(m.output == "margin" for m in members)
    return [
        fitted,
        "Support vector machines were fitted with class weights." if is_weighted else "",
        "Its probabilities were calibrated by a sigmoid fitted to out-of-fold scores (Platt "
        "scaling), on rows that were not resampled.",
        allowance if is_auto else "",
        threshold_rule(findings),
    ]


def _validation(findings: Findings) -> list[str]:
    settings, test = findings.settings, findings.performance.permutation
    is_single = findings.validation.n_folds == 1
    score = (
        f"The primary measure was the {spoken(settings['metric'])}"
        if is_single
        else f"The primary measure was the {spoken(settings['metric'])}, averaged over the "
        f"folds, with {INTERVAL_NAMES[settings['interval_method']]} at 95%, which is approximate"
    )
    return [
        f"Performance was estimated by {validation_scheme(findings)}.",
        "The whole procedure, from preparing the data to fitting the final model, was repeated "
        "on the training rows alone, and then predicted the rows held out.",
        f"The rows of each group ({settings['groups']}) stayed together in every split."
        if settings["groups"]
        else "",
        f"{score}.",
        "Calibration was measured on the pooled held-out predictions, with bootstrap intervals "
        "that are conditional on the fitted models.",
        "" if is_single else "Stability was measured as by Nogueira, Sechidis and Brown.",
        "The model was compared with the fixed features alone on the same folds."
        if findings.record.fixed
        else "",
        f"For a permutation test, outcomes were shuffled {test.scheme} "
        f"{counted(len(test.scores), 'time')} and the whole validation was repeated; the null "
        f"hypothesis is that {test.null_hypothesis}."
        if test
        else "",
        f"The final model was applied, unchanged, to a second cohort of "
        f"{counted(len(findings.second.index), 'row')}."
        if findings.second
        else "",
    ]


def validation_scheme(findings: Findings) -> str:
    """Words that complete "Performance was estimated by"."""
    validation, scheme = findings.validation, findings.settings["validation_cv"]
    n_folds, n_tested = validation.n_folds, len(validation.first_visits)
    if isinstance(scheme, int):
        return f"{n_folds}-fold {'stratified ' if findings.task.n_classes else ''}cross-validation"
    if n_folds == 1:
        return f"a single split that held out {counted(n_tested, 'row')}"
    if scheme == "LeaveOneGroupOut()":
        return f"leaving out each of the {n_folds} groups in turn"
    text = f"{n_folds} validation folds"
    text += "" if scheme.endswith("given splits") else f" from {scheme}"
    if len(validation.rows) > n_tested:
        text += "; pooled measures and plots use each row's first held-out prediction"
    return text
