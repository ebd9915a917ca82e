"""Opening a saved study, or its model alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fibe.checks import warn_user
from fibe.study.findings import Findings
from fibe.study.saved_model import SavedModel
from fibe.study.storage import layout
from fibe.study.storage.estimators import Archive
from fibe.study.storage.folder import MODEL_FORMAT, Folder
from fibe.study.storage.model_format import restore_predictor
from fibe.study.storage.study_format import restore_findings
from fibe.study.storage.values import from_json


class Saved:
    """A folder whose manifest has been read. Each file is checked as it is needed."""

    def __init__(self, path: Path, trusted: Sequence[str] = ()) -> None:
        self._folder, self._trusted = Folder(path), trusted
        self._manifest = self._folder.manifest()
        self.is_model_alone = self._manifest.format == MODEL_FORMAT
        self._model_folder = "" if self.is_model_alone else layout.MODEL_FOLDER

    def model(self) -> SavedModel:
        """The model, for which no file about patients is read."""
        data = self._read(self._model_folder + layout.MODEL)
        with self._parsing():
            document = from_json(data)
            return SavedModel(
                predictor=restore_predictor(document, self._archive(document)),
                outcome=document["outcome"],
                final_features=document["features"],
                identifiers=document["identifiers"],
                holds_rows=document["holds_rows"],
            )

    def findings(self) -> Findings:
        study, patients = self._read(layout.STUDY), self._read(layout.PATIENTS)
        predictor = self.model().predictor
        with self._parsing():
            return restore_findings(from_json(study), from_json(patients), predictor)

    def _archive(self, document: dict[str, Any]) -> Archive:
        name = self._model_folder + layout.ESTIMATORS
        data = self._folder.intact(name, self._manifest)
        if data is None and name in self._manifest.checksums:
            warn_user(
                f"'{self._folder.path / name}' is missing or damaged: the model cannot predict."
            )
        return Archive(data, self._trusted, document["versions"])

    def _read(self, name: str) -> bytes:
        data = self._folder.intact(name, self._manifest)
        if data is None:
            fault = "has changed since it was saved" if self._has(name) else "is missing"
            spare = " (the folder 'model' opens without it)" if name == layout.PATIENTS else ""
            raise self._folder.damage(f"{name} {fault}{spare}")
        return data

    def _has(self, name: str) -> bool:
        return (self._folder.path / name).exists()

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._folder.damage(f"its files do not follow the format ({error!r})") from error
