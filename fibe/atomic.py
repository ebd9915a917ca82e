"""Writing a file so that it is either complete or untouched."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace the file at `path` with `data`. Its folder must exist.

    After a crash or a full disk, the path holds the old content or the new, never a part.
    """
    target = Path(path)
    # A draft in a folder of its own gets ordinary permissions; a temporary file's are private.
    with TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
