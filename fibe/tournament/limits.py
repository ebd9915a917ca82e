"""The sizes past which a search is refused."""

MAX_FITS = 10_000_000
# A group's or a generation's subsets are held in memory together.
MAX_LISTED = 10_000_000


def check_fits(n_fits: int, remedy: str) -> None:
    """Raise if a search would need too many fits to finish."""
    if n_fits > MAX_FITS:
        raise ValueError(
            f"This search needs {n_fits:,} fits, and the limit is {MAX_FITS:,}. {remedy}"
        )


def check_listed(n_listed: int, batch: str, remedy: str) -> None:
    """Raise if the sizes of the subsets in one batch add up to too much."""
    if n_listed > MAX_LISTED:
        raise ValueError(
            f"{batch} has too many subsets to try: their sizes add up to more than the limit of "
            f"{MAX_LISTED:,}. {remedy}"
        )
