"""A saved folder: its manifest, whose files are whose, and replacing them all at once.

New files are written to a draft, which one rename makes `.fibe-ready`. From then on they count
as the folder's content, and readers look there first until each has been moved into place.
"""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from fibe.atomic import write_atomically
from fibe.checks import listing
from fibe.study.storage.layout import ALL_FILES, MANIFEST
from fibe.study.storage.values import from_json, to_json

FORMAT_VERSION = 1
STUDY_FORMAT, MODEL_FORMAT = "fibe study", "fibe model"
_READY = ".fibe-ready"


@dataclass(frozen=True)
class Manifest:
    """What a folder holds.

    Attributes
    ----------
    checksums : dict
        The SHA-256 of each file, by its path within the folder.
    inputs : str or None
        The fingerprint of the study's data and settings, if `fibe run` made it.
    """

    format: str
    checksums: dict[str, str]
    inputs: str | None = None

    def write(self, folder: Path) -> None:
        document = {
            "format": self.format,
            "version": FORMAT_VERSION,
            "inputs": self.inputs,
            "sha256": self.checksums,
        }
        write_atomically(folder / MANIFEST, to_json(document))


def checksums_in(folder: Path) -> dict[str, str]:
    """The checksum of every file under a folder."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): _checksum(path.read_bytes()) for path in files}


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Folder:
    """A folder that holds a saved study or model, or is about to."""

    path: Path

    def manifest(self) -> Manifest:
        """Raises ValueError unless this release can read the folder."""
        if not self._place(MANIFEST).is_file():
            absent = "it is not a folder" if self.path.exists() else "there is no such folder"
            fault = f"it has no {MANIFEST}" if self.path.is_dir() else absent
            raise ValueError(f"'{self.path}' is not a saved study: {fault}.")
        return self._parse_manifest(self._place(MANIFEST))

    def manifest_if_any(self) -> Manifest | None:
        try:
            return self.manifest()
        except ValueError:
            return None

    def intact(self, name: str, manifest: Manifest) -> bytes | None:
        """A file's content, if it is as the manifest says."""
        if not self._place(name).is_file():
            return None
        data = self._place(name).read_bytes()
        # Git and some transfers change the line ends of text.
        forms = (data, data.replace(b"\r\n", b"\n")) if name.endswith(".json") else (data,)
        return data if manifest.checksums.get(name, "") in map(_checksum, forms) else None

    def damage(self, fault: str) -> ValueError:
        return ValueError(f"'{self.path}' is damaged: {fault}. Restore it from a copy.")

    def check_replaceable(self, names: Iterable[str], same: Mapping[str, str] | str) -> None:
        """Raise if writing `names` would replace another study, or a file that is not ours.

        A study is recognised by `same`: the checksums of some files, or its inputs' fingerprint.
        """
        manifest = self.manifest_if_any()
        if manifest and not is_same_study(manifest, same):
            raise ValueError(
                f"'{self.path}' holds a different study: its data, settings or software differ. "
                "Choose another folder, or pass overwrite=True to replace it."
            )
        self.check_ours(names)

    def check_ours(self, names: Iterable[str]) -> None:
        """Raise if one of these files exists, but not as fibe wrote it."""
        manifest = self.manifest_if_any()

        def is_ours(name: str) -> bool:
            return manifest is not None and (
                name == MANIFEST or self.intact(name, manifest) is not None
            )

        if foreign := [name for name in names if self._place(name).exists() and not is_ours(name)]:
            raise ValueError(
                f"'{self.path}' already has {listing(foreign, 3)}, which fibe did not write or "
                "which changed since. Choose another place, or pass overwrite=True to replace that."
            )

    def check_nothing_blocks(self, names: Iterable[str]) -> None:
        """Raise if a folder stands where a file belongs, or a file where a folder does."""
        for path in (self.path / name for name in names):
            blocked = path if path.is_dir() else path.parent if path.parent.is_file() else None
            if blocked:
                raise ValueError(f"'{blocked}' is in the way. Move it, or choose another folder.")

    def commit(self, files: Path, manifest: Manifest) -> None:
        """Make `manifest` the folder's content, with the files under `files` as its new ones."""
        replace(manifest, checksums=manifest.checksums | checksums_in(files)).write(files)
        self._settle()
        files.rename(self.path / _READY)
        self._settle()

    def _settle(self) -> None:
        """Move committed files into place, the manifest last. Safe to repeat after a crash."""
        ready = self.path / _READY
        if (ready / MANIFEST).exists():
            self._remove_outdated(self.manifest())
            for name in ALL_FILES:
                if (ready / name).exists():
                    (self.path / name).parent.mkdir(exist_ok=True)
                    (ready / name).replace(self.path / name)
        if ready.exists():
            shutil.rmtree(ready)

    def _remove_outdated(self, new: Manifest) -> None:
        """Remove the former study's files that have no successor, unless they were edited."""
        try:
            old = self._parse_manifest(self.path / MANIFEST)
        except (FileNotFoundError, ValueError):
            return
        for name in ALL_FILES:
            if name not in new.checksums and self.intact(name, old) is not None:
                (self.path / name).unlink()

    def _place(self, name: str) -> Path:
        waiting = self.path / _READY / name
        return waiting if waiting.exists() else self.path / name

    def _parse_manifest(self, file: Path) -> Manifest:
        try:
            document = from_json(file.read_bytes())
            kind, version = document["format"], int(document["version"])
            if version <= FORMAT_VERSION and kind in (STUDY_FORMAT, MODEL_FORMAT):
                return Manifest(kind, dict(document["sha256"]), document["inputs"])
        except (ValueError, LookupError, TypeError):
            raise self.damage(f"{MANIFEST} cannot be read") from None
        if kind not in (STUDY_FORMAT, MODEL_FORMAT):
            raise ValueError(f"'{self.path}' is not a saved study: its {MANIFEST} is not fibe's.")
        raise ValueError(
            f"'{self.path}' was saved by a newer fibe, in format version {version}; this one reads "
            f"up to {FORMAT_VERSION}. Upgrade fibe to open it."
        )


def is_same_study(manifest: Manifest, same: Mapping[str, str] | str) -> bool:
    if isinstance(same, str):
        return manifest.inputs == same
    return same.items() <= manifest.checksums.items()
