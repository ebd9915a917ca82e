"""A study with `save_intermediate`: resumed if it was interrupted, and its lists written."""

import re
from pathlib import Path

from fibe.atomic import write_atomically
from fibe.cohort.sheets import write_sheet
from fibe.study.checkpoints import Checkpoints
from fibe.study.conduct import conduct
from fibe.study.findings import Findings
from fibe.study.fingerprint import fingerprint
from fibe.study.plan import Plan
from fibe.study.storage.drafts import drafting

_LIST_NAME = re.compile(r"Selected_features_at_fold_\d+\.txt")


def conduct_in_folder(plan: Plan, folder: Path) -> Findings:
    """Carry out a study, recording each search, and write its intermediate files."""
    checkpoints = Checkpoints(folder, fingerprint(plan))
    checkpoints.begin(plan.n_searches, plan.verbose > 0)
    findings = conduct(plan, checkpoints)
    outdated = [path for path in folder.iterdir() if _LIST_NAME.fullmatch(path.name)]
    if checkpoints.others():
        outdated += [folder / f"{name}.xlsx" for name in findings.cleaning_log]
    with drafting(folder) as draft:
        _write_files(findings, draft)
        # The old go before any new one comes, so that two studies' lists never lie side by side.
        for path in outdated:
            path.unlink(missing_ok=True)
        for path in sorted(draft.iterdir()):
            path.replace(folder / path.name)
    checkpoints.finish()
    return findings


def _write_files(findings: Findings, folder: Path) -> None:
    """Each outer fold's list, a name to a line, and the cleaning logs."""
    for fold, features in enumerate(findings.record.fold_features, start=1):
        text = "".join(f"{name}\n" for name in features)
        write_atomically(folder / f"Selected_features_at_fold_{fold}.txt", text.encode())
    if findings.settings["data_cleaning"]:
        for name, log in findings.cleaning_log.items():
            write_sheet(log, folder / f"{name}.xlsx")
