"""Strict JSON that keeps what it has no notation for: NaN, dates, tuples and the like."""

import datetime
import json
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import pandas as pd

from fibe.checks import warn_user

_TAG = "$type"


class _Notation(NamedTuple):
    kind: type
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


# A subclass comes before its parent.
_NOTATIONS = {
    "float": _Notation(float, str, float),
    "missing": _Notation(type(pd.NA), str, lambda _: pd.NA),
    "missing time": _Notation(type(pd.NaT), str, lambda _: pd.NaT),
    "timestamp": _Notation(pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": _Notation(datetime.datetime, str, datetime.datetime.fromisoformat),
    "date": _Notation(datetime.date, str, datetime.date.fromisoformat),
    "time": _Notation(datetime.time, str, datetime.time.fromisoformat),
    "duration": _Notation(datetime.timedelta, lambda v: str(pd.Timedelta(v)), pd.Timedelta),
    "period": _Notation(pd.Period, lambda v: [str(v), v.freqstr], lambda v: pd.Period(*v)),
    "interval": _Notation(
        pd.Interval, lambda v: [v.left, v.right, v.closed], lambda v: pd.Interval(*v)
    ),
    "decimal": _Notation(Decimal, str, Decimal),
    "uuid": _Notation(UUID, str, UUID),
    "bytes": _Notation(bytes, bytes.hex, bytes.fromhex),
    "tuple": _Notation(tuple, list, tuple),
    "mapping": _Notation(dict, lambda v: [list(item) for item in v.items()], dict),
}


def to_json(value: Any, *, indent: int | None = 1) -> bytes:
    """`value` as a JSON document. Arrays become lists, and floats keep every bit."""
    return json.dumps(_encoded(value), indent=indent, allow_nan=False).encode() + b"\n"


def from_json(document: bytes) -> Any:
    """The value that `to_json` wrote."""
    return json.loads(document, object_hook=_decoded)


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.number | np.bool_):
        return _encoded_array(np.asarray(value))
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list):
        return [_encoded(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) and key != _TAG for key in value):
        return {key: _encoded(item) for key, item in value.items()}
    for tag, notation in _NOTATIONS.items():
        if isinstance(value, notation.kind):
            return {_TAG: tag, "value": _encoded(notation.write(value))}
    warn_user(f"Labels of the type {type(value).__name__} are saved as text.")
    return str(value)


def _encoded_array(array: np.ndarray) -> Any:
    is_plain = array.dtype.kind in "biuf" and np.isfinite(array).all()
    return array.tolist() if is_plain else _encoded(array.tolist())


def _decoded(item: dict[str, Any]) -> Any:
    return _NOTATIONS[item[_TAG]].read(item["value"]) if _TAG in item else item


def floats(values: Any) -> np.ndarray:
    return np.array(values, dtype=np.float64)


def integers(values: Any) -> np.ndarray:
    return np.array(values, dtype=np.int64)
