"""Writing a study's folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from fibe.atomic import write_atomically
from fibe.checks import listing, warn_user
from fibe.cohort.sheets import write_sheet
from fibe.models.catalogue import model_names
from fibe.study.findings import Findings
from fibe.study.storage import layout
from fibe.study.storage.drafts import drafting
from fibe.study.storage.estimators import archive_bytes, untrusted_types
from fibe.study.storage.folder import (
    MODEL_FORMAT,
    STUDY_FORMAT,
    Folder,
    Manifest,
    checksums_in,
    is_same_study,
)
from fibe.study.storage.model_format import describe_model
from fibe.study.storage.patients_format import describe_patients
from fibe.study.storage.study_format import describe_findings
from fibe.study.storage.values import to_json
from fibe.study.tables import second_cohort_table, validation_table
from fibe.study.text import summary_text
from fibe.voting import counts

# Two studies are the same if these are.
_DEFINING = (layout.STUDY, layout.PATIENTS, layout.MODEL_FOLDER + layout.MODEL)


def save_study(findings: Findings, path: Path, overwrite: bool, inputs: str | None = None) -> None:
    """Save in one step or not at all. `inputs` is the fingerprint of the study's plan."""
    folder = Folder(path)
    with drafting(path) as draft:
        files = draft / "files"
        notices = _write_files(findings, files)
        checksums = checksums_in(files)
        defining = {name: checksums[name] for name in _DEFINING}
        names = [*checksums, layout.MANIFEST]
        folder.check_nothing_blocks(names)
        if not overwrite:
            folder.check_replaceable(names, inputs or defining)
        old = folder.manifest_if_any()
        kept = old if old and is_same_study(old, defining) else Manifest(STUDY_FORMAT, {})
        folder.commit(files, Manifest(STUDY_FORMAT, kept.checksums, inputs or kept.inputs))
    for notice in notices:
        warn_user(notice)


def check_can_save(path: Path, inputs: str, overwrite: bool) -> None:
    """Raise now if a study with this fingerprint, and its report, could not be saved later."""
    folder = Folder(path)
    folder.check_nothing_blocks(layout.ALL_FILES)
    if not overwrite:
        folder.check_replaceable(layout.ALL_FILES, inputs)


def add_report(path: Path, write: Callable[[Path], object], overwrite: bool) -> None:
    """Put the report that `write` makes into a saved study's folder."""
    folder = Folder(path)
    folder.check_nothing_blocks([layout.REPORT])
    if not overwrite:
        folder.check_ours([layout.REPORT])
    with drafting(path) as draft:
        write(_new_file(draft / "files", layout.REPORT))
        folder.commit(draft / "files", folder.manifest())


def _write_files(findings: Findings, root: Path) -> list[str]:
    """Write all but the manifest. Returns what the user must be told about the model."""
    write_atomically(_new_file(root, layout.STUDY), to_json(describe_findings(findings)))
    patients = to_json(describe_patients(findings), indent=None)
    write_atomically(_new_file(root, layout.PATIENTS), patients)
    write_atomically(root / layout.SUMMARY, f"{summary_text(findings)}\n".encode())
    write_sheet(_feature_table(findings), root / layout.FEATURE_TABLE)
    write_sheet(validation_table(findings), root / layout.PREDICTIONS, index=True)
    if findings.second:
        write_sheet(second_cohort_table(findings), root / layout.SECOND_PREDICTIONS, index=True)
    for name, file in layout.LOGS.items():
        write_sheet(findings.cleaning_log[name], _new_file(root, file))
    return _write_model(findings, root / layout.MODEL_FOLDER)


def _write_model(findings: Findings, root: Path) -> list[str]:
    document, estimators = describe_model(findings)
    write_atomically(_new_file(root, layout.MODEL), to_json(document))
    notices = _write_estimators(estimators, root / layout.ESTIMATORS) if estimators else []
    if document["holds_rows"]:
        name = findings.settings["model_name"]
        holds = "holds" if name in model_names() else "may hold"
        notices.append(
            f"The saved model, {name}, {holds} patients' rows, since kernel and neighbour models "
            "predict from them. Treat its folder as patient data. A linear model holds none."
        )
    Manifest(MODEL_FORMAT, checksums_in(root)).write(root)
    return notices


def _write_estimators(estimators: list[Any], file: Path) -> list[str]:
    try:
        data = archive_bytes(estimators)
        strangers = untrusted_types(data) if data else []
    except Exception as error:  # a user's estimator may hold anything; the results still count
        return [f"skops cannot store the estimator ({error!r}), so the saved study cannot predict."]
    if data:
        write_atomically(file, data)
    if not strangers:
        return []
    return [
        f"The saved model contains {listing(strangers)}. To predict with it, open it with "
        f"load(folder, trusted={strangers})."
    ]


def _feature_table(findings: Findings) -> pd.DataFrame:
    """The final features, and then the others that any outer fold or validation run chose."""
    record, in_runs = findings.record, counts(findings.validation.features)
    weights, in_folds = record.weights, counts(record.fold_features)
    weight = dict(zip(weights["Feature"], weights["Weight"], strict=True))
    roles = dict.fromkeys(record.fixed, "fixed") | dict.fromkeys(record.voted, "selected")
    rows = [
        (name, roles.get(name, "not selected"), weight.get(name, 0), in_folds[name], in_runs[name])
        for name in dict.fromkeys([*roles, *weight, *in_runs])
    ]
    columns = ["Feature", "Role", "Weight", "Outer folds", "Validation runs"]
    return pd.DataFrame(rows, columns=columns)


def _new_file(root: Path, name: str) -> Path:
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    return root / name
