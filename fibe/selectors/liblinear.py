"""liblinear has one random generator for a whole process, so fits that overlap are unrepeatable."""

import threading
from typing import Any

from sklearn.svm import LinearSVC, LinearSVR

LIBLINEAR_LOCK = threading.RLock()


def uses_liblinear(estimator: Any) -> bool:
    """Whether it, or an estimator inside it, is fitted by liblinear."""
    return any(
        isinstance(part, LinearSVC | LinearSVR) or getattr(part, "solver", None) == "liblinear"
        for part in (estimator, *estimator.get_params().values())
    )
