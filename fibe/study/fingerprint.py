"""Digests of all that decides a study's result, the same in every process."""

import hashlib
import inspect
import os
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import sklearn

import fibe
from fibe.study.plan import Plan

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# The name of a user's model or scorer is its repr, which may say where it lies in memory.
_ADDRESS = re.compile(" at 0x[0-9a-fA-F]+")
_DATA = ("cohort", "recipe", "second")
_WITHOUT_EFFECT = ("output_dir", "n_jobs", "verbose")


class Fingerprint(NamedTuple):
    """A digest of each thing whose change makes another study."""

    software: str
    data: str
    settings: str

    def __str__(self) -> str:
        return "-".join(self)


def fingerprint(plan: Plan) -> Fingerprint:
    """Any field that `Plan` or `Cohort` gains is covered without a change here."""
    cohort = plan.cohort
    return Fingerprint(
        software=digest([package.__version__ for package in (fibe, np, pd, sklearn)]),
        data=digest([cohort.frame, cohort.patients, plan.second]),
        settings=digest(
            [_fields_of(plan, *_DATA, *_WITHOUT_EFFECT), _fields_of(cohort, "frame", "patients")]
        ),
    )


def digest(value: Any) -> str:
    """Sixteen hex digits that follow a value's content, and for the user's functions their code."""
    hasher = hashlib.sha256()
    for chunk in _chunks(value, ()):
        hasher.update(len(chunk).to_bytes(8) + chunk)
    return hasher.hexdigest()[:16]


def _chunks(value: Any, within: tuple[int, ...]) -> Iterator[bytes]:
    """`within` holds the ids of the enclosing values, so that a cycle ends."""
    if value is None or isinstance(value, str | bytes | int | float):
        yield ascii(_ADDRESS.sub("", value) if isinstance(value, str) else value).encode()
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield ascii(value.tolist()).encode() if value.dtype.hasobject else value.tobytes()
    elif id(value) not in within:
        parts = _parts(value)
        yield f"{type(value).__qualname__} of {len(parts)}".encode()
        for part in parts:
            yield from _chunks(part, (*within, id(value)))


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    if isinstance(value, pd.DataFrame):
        return [value.index, *(_column_parts(column) for _, column in value.items())]
    if isinstance(value, pd.Series | pd.Index):
        return _column_parts(value)
    if isinstance(value, ModuleType | type | CodeType) or inspect.isfunction(_unwrapped(value)):
        return _code_parts(value)
    return [type(value), _state(value)]


def _column_parts(column: pd.Series | pd.Index) -> list[Any]:
    names = list(column.names) if isinstance(column, pd.Index) else column.name
    return [names, str(column.dtype), getattr(column.dtype, "categories", None), column.to_numpy()]


def _state(value: Any) -> Any:
    if is_dataclass(value):
        return _fields_of(value)
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # an open file or a lock, say: it counts as changed in every process
        return [os.getpid(), id(value)]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _code_parts(value: Any) -> list[Any]:
    """A library's code is known by its name and version, and the user's by its content."""
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, ModuleType):
        return [value.__name__, _version_of(value.__name__)]
    if isinstance(value, type):
        name = [value.__module__, value.__qualname__, _version_of(value.__module__)]
        return name if _is_library(value.__module__) else [name, value.__bases__, _members(value)]
    function = _unwrapped(value)
    name = [function.__module__, function.__qualname__, _version_of(function.__module__)]
    return name if _is_library(function.__module__) else [name, _function_parts(function)]


def _function_parts(function: FunctionType) -> list[Any]:
    scope, code = function.__globals__, function.__code__
    used = {name: scope[name] for name in _names_in(code) if name in scope}
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return [code, function.__defaults__, function.__kwdefaults__, enclosed, used]


def _names_in(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _members(kind: type) -> dict[str, Any]:
    """A class's own methods, properties and constants."""
    members = {name: getattr(each, "fget", each) for name, each in vars(kind).items()}
    return {
        name: each
        for name, each in members.items()
        if inspect.isfunction(_unwrapped(each)) or not name.startswith("_")
    }


def _unwrapped(value: Any) -> Any:
    """The function behind a decorator, a compiled function or a static method."""
    return value if inspect.ismethod(value) else inspect.unwrap(value)


def _is_library(module: str | None) -> bool:
    if not module or module == "__main__":
        return False
    file = getattr(sys.modules.get(module), "__file__", None)
    return module.startswith("fibe.") or file is None or file.startswith(_INSTALLED)


def _version_of(module: str | None) -> str:
    package = sys.modules.get((module or "").partition(".")[0])
    return str(vars(package).get("__version__")) if package else ""


def _fields_of(instance: Any, *without: str) -> dict[str, Any]:
    return {f.name: getattr(instance, f.name) for f in fields(instance) if f.name not in without}
