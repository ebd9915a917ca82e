"""Preparing several files out of sight, so that a failure leaves their folder as it was."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_PREFIX = ".fibe-draft-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Give a failure to write a message that names the place and the remedy."""
    try:
        yield
    except OSError as error:
        remedy = "Free some disk space" if error.errno in _NO_ROOM else "Choose another place"
        explained = type(error)(
            f"Cannot write to '{place}': {error.strerror or error}. {remedy}, and try again."
        )
        explained.errno = error.errno
        raise explained from None


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder`, gone afterwards, as are any that a crash left."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for abandoned in folder.glob(f"{_PREFIX}*"):
            shutil.rmtree(abandoned)
        with TemporaryDirectory(dir=folder, prefix=_PREFIX) as draft:
            yield Path(draft)
