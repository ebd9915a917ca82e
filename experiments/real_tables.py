"""Real tables for the experiments: scikit-learn's, and any in a folder."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine

from fibe import read_table


class Table(NamedTuple):
    name: str
    X: pd.DataFrame
    y: pd.Series
    options: dict


def _heart(table):
    return table.drop(columns=["id", "num"]), table["num"] > 0, {}


def _cervical(table):
    other_tests = ["Hinselmann", "Schiller", "Cytology", "Dx", "Dx:Cancer", "Dx:CIN", "Dx:HPV"]
    return table.drop(columns=["Biopsy", *other_tests]), table["Biopsy"], {}


def _parkinsons(table):
    features = table.drop(columns=["total_UPDRS", "motor_UPDRS"])
    return features, table["total_UPDRS"], {"groups": "subject#"}


def _pbc(table):
    """Death within five years, without those who were censored earlier."""
    died = (table["status"] == 2) & (table["time"] <= 1826)
    known = died | (table["time"] > 1826)
    return table.drop(columns=["rownames", "id", "time", "status"])[known], died[known], {}


def _with_outcome(name):
    return lambda table: (table.drop(columns=name), table[name], {})


# Public tables by their usual file names. None marks one that has no outcome.
_KNOWN = {
    "heart_disease_uci": _heart,
    "chronic_kidney_disease": _with_outcome("class"),
    "risk_factors_cervical_cancer": _cervical,
    "hcvdat0": _with_outcome("Category"),
    "parkinsons_updrs": _parkinsons,
    "colon_alon": _with_outcome("labels"),
    "riboflavin": _with_outcome("y"),
    "pbc": _pbc,
    "covican_redcap": None,
}


def bundled_tables():
    for name, load, options in [
        ("breast cancer", load_breast_cancer, {}),
        ("diabetes", load_diabetes, {}),
        ("wine", load_wine, {"task_type": "classification"}),
    ]:
        yield Table(name, *load(return_X_y=True, as_frame=True), options)


def folder_tables(folder):
    """Each CSV file in a folder. In one that is not known by name, the outcome comes last."""
    for path in sorted(Path(folder).glob("*.csv")) if folder else []:
        table = read_table(path)
        if split := _KNOWN.get(path.stem, _with_outcome(table.columns[-1])):
            yield Table(path.stem, *split(table))


def print_table(header, rows):
    """As Markdown, a row as soon as it is known."""
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
