"""Small studies, and ways to compare them and their folders."""

from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd

from fibe import fibe


def cohort(n=60, seed=0):
    """A table, and a quantity that follows its columns `dose` and `ward`."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(50, 10, (n, 3)).round(6), columns=["dose", "age", "weight"])
    X["ward"] = rng.choice(["east", "west"], n)
    return X, (X["dose"] + 12 * (X["ward"] == "east") + rng.normal(0, 4, n)).rename("response")


def study(X=None, y=None, **options):
    if X is None:
        X, y = cohort()
    quick = {"data_cleaning": True, "nFold": 3, "n_jobs": 1, "verbose": False}
    return fibe(X, y, **{"model_name": "ridge", **quick, **options})


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def assert_same(a, b):
    """Equal in value and type throughout, fitted estimators aside."""
    if is_dataclass(a):
        for field in fields(a):
            if field.name not in ("members", "recipe"):
                assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b, check_exact=True)
    elif isinstance(a, pd.Index):
        pd.testing.assert_index_equal(a, b, exact="equiv")
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, strict=True)
    elif isinstance(a, dict):
        assert_same(list(a.items()), list(b.items()))
    elif isinstance(a, list | tuple):
        assert type(a) is type(b)
        for x, y in zip(a, b, strict=True):
            assert_same(x, y)
    else:
        a = a.item() if isinstance(a, np.generic) else a
        assert type(a) is type(b) and (a is b or a == b or (a != a and b != b))
