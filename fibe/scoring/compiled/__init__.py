"""Numba engines, one module per model family."""
