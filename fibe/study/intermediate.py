"""The files that `save_intermediate` writes."""

from pathlib import Path

from fibe.atomic import write_atomically
from fibe.cohort.sheets import write_sheet
from fibe.study.findings import Findings


def write_intermediate_files(findings: Findings, folder: Path) -> None:
    """Each outer fold's list, a name to a line, and the cleaning logs."""
    for fold, features in enumerate(findings.record.fold_features, start=1):
        text = "".join(f"{name}\n" for name in features)
        write_atomically(folder / f"Selected_features_at_fold_{fold}.txt", text.encode())
    if findings.settings["data_cleaning"]:
        for name, log in findings.cleaning_log.items():
            write_sheet(log, folder / f"{name}.xlsx")
