"""The largest table that is read."""

LIMITS = {"bytes": 1_000_000_000, "rows": 2_000_000, "columns": 100_000, "cells": 200_000_000}


def check_size(**sizes: int) -> None:
    """Raise if a count of bytes, rows, columns or cells is over its limit."""
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise ValueError(
                f"It has {size:,} {unit} or more, and the limit is {LIMITS[unit]:,}. "
                "Export only the rows and columns that the study needs."
            )
