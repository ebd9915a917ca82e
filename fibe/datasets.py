"""Simulated cohorts, for trying the package without patient data."""

import numpy as np
import pandas as pd
from scipy.special import expit

from fibe.checks import real_number, whole_number

_SMOKING_EFFECTS = {"never": 0.0, "former": 0.6, "current": 1.8}
_NOTES = ("Seen in clinic", "Lives alone", "Came with a relative", "Referred by family doctor")


def make_messy_cohort(
    n_patients: int = 400, random_state: int | np.random.Generator | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """Simulate a cohort as it might come out of a hospital's spreadsheet.

    The risk of readmission depends on five columns and on no other: it rises with `age`,
    `crp`, `smoking` and `diabetes`, and falls with `ejection_fraction`.

    The table has gaps in several spellings, stray spaces, mixed case, values below a detection
    limit, and five columns that cleaning drops: `patient_id`, `admission_date`, `notes`,
    `consent` (constant) and `troponin` (mostly missing).

    Parameters
    ----------
    n_patients : int, default=400
        The number of rows, one per patient.
    random_state : int, Generator or None, default=None
        Seeds the simulation.

    Returns
    -------
    features : DataFrame of shape (n_patients, 20)
    outcome : Series of shape (n_patients,)
        `readmitted`: "yes" for about a third of the patients, otherwise "no".
    """
    n_patients = whole_number(n_patients, "n_patients")
    rng = np.random.default_rng(random_state)
    patients = _simulate_patients(n_patients, rng)
    readmitted = rng.random(n_patients) < expit(_log_odds(patients))
    outcome = pd.Series(np.where(readmitted, "yes", "no"), name="readmitted")
    return _as_typed_by_hand(patients, rng), outcome


def _simulate_patients(n: int, rng: np.random.Generator) -> pd.DataFrame:
    admitted = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 1000, n), unit="D")
    reviews = zip(rng.choice(_NOTES, n), rng.integers(2, 120, n), strict=True)
    return pd.DataFrame(
        {
            "patient_id": [f"P{number:05d}" for number in rng.permutation(10 * n)[:n]],
            "admission_date": admitted.strftime("%d/%m/%Y"),
            "site": rng.choice(["North", "South", "East", "West"], n),
            "age": rng.normal(66, 11, n).clip(25, 98).astype(int),
            "sex": rng.choice(["Female", "Male"], n),
            "bmi": rng.normal(27.5, 4.5, n).clip(15).round(1),
            "smoking": rng.choice(list(_SMOKING_EFFECTS), n, p=[0.45, 0.3, 0.25]),
            "diabetes": np.where(rng.random(n) < 0.3, "yes", "no"),
            "hypertension": rng.random(n) < 0.5,
            "systolic_bp": rng.normal(134, 18, n).round(),
            "heart_rate": rng.normal(78, 12, n).round(),
            "ejection_fraction": rng.normal(50, 10, n).clip(15, 75).round(),
            "crp": rng.gamma(2.0, 4.0, n).round(1),
            "creatinine": rng.lognormal(0, 0.25, n).round(2),
            "sodium": rng.normal(139, 3, n).round(),
            "uric_acid": rng.normal(5.8, 1.3, n).clip(1).round(1),
            "platelets": rng.normal(250_000, 55_000, n).clip(20_000).astype(int),
            "troponin": rng.lognormal(2.5, 0.8, n).round(1),
            "consent": "yes",
            "notes": [f"{note}, review in {days} days" for note, days in reviews],
        }
    )


def _log_odds(patients: pd.DataFrame) -> pd.Series:
    return (
        -2.2
        + 0.085 * (patients["age"] - 66)
        - 0.1 * (patients["ejection_fraction"] - 50)
        + 0.15 * (patients["crp"] - 8)
        + 1.5 * (patients["diabetes"] == "yes")
        + patients["smoking"].map(_SMOKING_EFFECTS)
    )


def _as_typed_by_hand(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    def some(share: float) -> np.ndarray:
        return rng.random(len(patients)) < share

    messy = patients.copy()
    for name in ("sex", "smoking", "diabetes"):
        text = patients[name].mask(some(0.08), patients[name].str.upper())
        messy[name] = text.mask(some(0.05), text + " ").mask(some(0.03), "unknown")
    for name, share in {"bmi": 0.1, "ejection_fraction": 0.05, "troponin": 0.7}.items():
        messy[name] = patients[name].mask(some(share))
    crp = patients["crp"].astype(str).mask(patients["crp"] < 1, "<1")
    messy["crp"] = crp.mask(some(0.04), "N/A")
    messy["creatinine"] = patients["creatinine"].astype(str).mask(some(0.06), "?")
    messy["hypertension"] = patients["hypertension"].astype(object).mask(some(0.04))
    return messy


def make_tree_rules(
    n_samples: int = 1000,
    n_features: int = 100,
    noise: float = 0.1,
    random_state: int | np.random.Generator | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Simulate a two-class outcome that five features decide together.

    All features are independent standard normals. With U1 to U5 for `Useful1` to `Useful5`, the
    target is 1 if U1 and U2 are both positive, or if U3 is negative along with U4 or U5.

    Parameters
    ----------
    n_samples : int, default=1000
    n_features : int, default=100
        At least 5. The others are named `Useless001` and so on.
    noise : float, default=0.1
        The chance that a label is flipped. It does not change the features.
    random_state : int, Generator or None, default=None

    Returns
    -------
    features : DataFrame of shape (n_samples, n_features)
    target : Series of shape (n_samples,)
        0 or 1.
    """
    shape = whole_number(n_samples, "n_samples"), whole_number(n_features, "n_features", minimum=5)
    noise = real_number(noise, "noise", high=1)
    rng = np.random.default_rng(random_state)
    values = rng.standard_normal(shape)
    u1, u2, u3, u4, u5 = values[:, :5].T
    holds = ((u1 > 0) & (u2 > 0)) | ((u3 < 0) & ((u4 < 0) | (u5 < 0)))
    target = pd.Series(holds ^ (rng.random(n_samples) < noise), name="target").astype(int)
    digits = len(str(n_features))
    useful = [f"Useful{number}" for number in range(1, 6)]
    useless = [f"Useless{number:0{digits}d}" for number in range(1, n_features - 4)]
    return pd.DataFrame(values, columns=useful + useless), target
