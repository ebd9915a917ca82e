"""Checks on where a command is about to write."""

from collections.abc import Iterable
from pathlib import Path

from fibe.study.storage.layout import ALL_FILES


def check_spares(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, under whatever name."""
    existing = [path for path in outputs if path.exists()]
    for source in inputs:
        if source.exists() and any(source.samefile(path) for path in existing):
            raise ValueError(f"'{source}' is an input and would be written over. Change --out.")


def check_output_file(out: Path, inputs: Iterable[Path], overwrite: bool) -> None:
    check_spares(inputs, [out])
    if out.is_dir():
        raise ValueError(f"--out '{out}' is a folder. Give the name of a file.")
    if not out.parent.is_dir():
        raise ValueError(f"--out '{out}' is in a folder that does not exist. Make that first.")
    if out.exists() and not overwrite:
        raise ValueError(f"'{out}' exists. Choose another name with --out, or pass --overwrite.")


def files_of(folder: Path) -> list[Path]:
    """Where a saved study's files are, or will be."""
    return [folder / name for name in ALL_FILES]
