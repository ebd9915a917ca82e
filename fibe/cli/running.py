"""`fibe run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from fibe.cli.arguments import plan_from
from fibe.cli.destinations import check_spares, files_of
from fibe.study.checkpoints import Checkpoints
from fibe.study.conduct import conduct
from fibe.study.fingerprint import fingerprint
from fibe.study.result import FIBEResult
from fibe.study.storage import layout
from fibe.study.storage.saving import add_report, check_can_save, save_study

_SIGNPOSTS = {
    layout.REPORT: "start here: findings, figures and methods",
    layout.FEATURE_TABLE: "the features, and how often each was chosen",
    layout.PREDICTIONS: "each patient's held-out prediction",
    layout.SECOND_PREDICTIONS: "the second cohort's predictions",
    "cleaning": "what was dropped, recoded and filled",
    "model": "all that `fibe predict` needs",
}


def run_study(options: Mapping[str, Any]) -> None:
    out, overwrite = options["out"].expanduser(), options["overwrite"]
    sources = filter(None, (options["file"], options["inference_data_df"]))
    check_spares([Path(file).expanduser() for file in sources], files_of(out))
    plan = plan_from(options)
    inputs = fingerprint(plan)
    check_can_save(out, str(inputs), overwrite)
    checkpoints = Checkpoints(out, inputs)
    checkpoints.begin(plan.n_searches, plan.verbose > 0)
    result = FIBEResult(conduct(plan, checkpoints))
    save_study(result.findings, out, overwrite, str(inputs))
    checkpoints.finish()
    add_report(out, result.report, overwrite)
    if plan.verbose:
        click.echo(f"\n{result.summary()}\n\n{_signposts(out)}")


def _signposts(out: Path) -> str:
    present = {name: text for name, text in _SIGNPOSTS.items() if (out / name).exists()}
    width = max(map(len, present))
    lines = (f"  {name:{width}}  {text}" for name, text in present.items())
    return "\n".join([f"Saved in {out}", *lines])
