"""A file for each finished search, from which an interrupted study goes on."""

import re
import shutil
from pathlib import Path

from fibe.atomic import write_atomically
from fibe.checks import warn_user
from fibe.search import Found, Step
from fibe.study.fingerprint import Fingerprint
from fibe.study.storage.drafts import writing_to
from fibe.study.storage.values import from_json, to_json

CHECKPOINTS = "checkpoints"
_FINGERPRINT = re.compile("[0-9a-f]{16}-[0-9a-f]{16}-[0-9a-f]{16}")


class Checkpoints:
    """A `Ledger` on disk. It holds positions of features and losses, and nothing of a patient.

    Each fingerprint has its own folder, so no study can read another's records.
    """

    def __init__(self, output_dir: Path, fingerprint: Fingerprint) -> None:
        self._fingerprint = fingerprint
        self._folder = output_dir / CHECKPOINTS / str(fingerprint)

    def begin(self, n_searches: int, verbose: bool) -> None:
        """Make the folder, and say what becomes of earlier work."""
        if not self._folder.exists() and (others := self.others()):
            warn_user(
                f"The {self._difference_from(others)} changed since the searches recorded in "
                f"'{self._folder.parent}', so none of them is reused."
            )
        with writing_to(self._folder.parent):
            self._folder.mkdir(parents=True, exist_ok=True)
        if verbose and (n_done := len(list(self._folder.glob("*.json")))):
            print(f"Resuming: {n_done} of {max(n_searches, n_done)} searches are already done.")

    def recall(self, key: str) -> Found | None:
        """The search's result; None if it has no record, or one that cannot be read."""
        try:
            record = from_json((self._folder / f"{key}.json").read_bytes())
            return Found(record["features"], record["loss"], [Step(*s) for s in record["steps"]])
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def record(self, key: str, found: Found) -> None:
        steps = [list(step) for step in found.steps]
        record = {"features": found.features, "loss": found.loss, "steps": steps}
        with writing_to(self._folder.parent):
            write_atomically(self._folder / f"{key}.json", to_json(record, indent=None))

    def others(self) -> list[Path]:
        """The folders of other studies that were recorded in the same place."""
        folders = self._folder.parent.glob("*-*-*")
        return [f for f in folders if f != self._folder and _FINGERPRINT.fullmatch(f.name)]

    def finish(self) -> None:
        """Remove other studies' records, and the drafts that a kill left among these."""
        for folder in [*self.others(), *self._folder.glob(".writing-*")]:
            shutil.rmtree(folder)

    def _difference_from(self, others: list[Path]) -> str:
        """The first part that differs from the latest study; the later parts follow from it."""
        latest = max(others, key=lambda folder: folder.stat().st_mtime)
        parts = zip(Fingerprint._fields, self._fingerprint, latest.name.split("-"), strict=True)
        return next(part for part, now, then in parts if now != then)
