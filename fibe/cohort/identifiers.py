"""Column names that announce an identifier. Whole words decide, never letters inside one."""

import re

from fibe.arrays import Name
from fibe.cohort.columns import FEW_VALUES

_FEW_PATIENTS = 4
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PERSON = (
    "(?:patient|pat|pt|subject|subj|participant|person|individual|record|case|sample|specimen"
    "|volunteer|donor|animal)"
)
_SERIAL = "(?:id|identifier|no|nr|nbr|num|number|code|key|name)"
_PATIENT = re.compile(
    rf"(?:^| )(?:mrn|usubjid|{_PERSON} ?id|id ?{_PERSON})(?: |$)"
    rf"|(?:^| ){_PERSON} ?{_SERIAL}$"
    # "PT" alone is the prothrombin time.
    rf"|^(?:(?!pt$){_PERSON}|id|pid|eid|seqn|(?:nhs|hospital|study|chart) (?:no|number)|study ?id)$"
)
_ANYTHING = re.compile("(?:^| )(?:id|identifier|uid|uuid|guid)$")
_ROW = re.compile(r"unnamed \d+|row ?(?:names?|no|num|number|id)?|index|obs|no|nr|")


def _words(name: Name) -> str:
    return _WORD_BREAK.sub(" ", str(name).replace("#", " no ")).strip().lower()


def names_a_patient(name: Name) -> bool:
    """Tell whether a name is like `subject#`, `record_id`, `PatientID` or `MRN`."""
    return _PATIENT.search(_words(name)) is not None


def names_an_identifier(name: Name) -> bool:
    """Tell whether a name identifies patients or anything else, as `site_id` does."""
    words = _words(name)
    return bool(_PATIENT.search(words) or _ANYTHING.search(words))


def names_a_row(name: Name) -> bool:
    """Tell whether a name is one that programs give to their row numbers."""
    return _ROW.fullmatch(_words(name)) is not None


def is_identifier(name: Name, n_distinct: int) -> bool:
    """Tell whether a column of discrete values has an identifier's name and many values."""
    if n_distinct > FEW_VALUES:
        return names_an_identifier(name)
    return n_distinct > _FEW_PATIENTS and names_a_patient(name)
