"""Validating several procedures on identical folds."""

from fibe.comparison.api import compare

__all__ = ["compare"]
