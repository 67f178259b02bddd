"""Bytes on disk: paths, bounded reading and atomic writing."""

import errno
import os
import secrets
import shutil
from pathlib import Path
from typing import IO, TypeAlias

from .._checks import within_limit

PathLike: TypeAlias = str | os.PathLike[str]

MAX_TEXT_BYTES = 2**25  # of a network file
MAX_TABLE_BYTES = 2**28  # of a matrix that is read whole: as text, as sound, or from a pipe


def as_path(path: PathLike) -> Path:
    """Validate a file name."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path comes first and must be a file name, not a {type(path).__name__}.")
    return Path(path).expanduser()


def read_bytes(file: IO[bytes], advice: str, limit: int = MAX_TEXT_BYTES) -> bytes:
    """Read a whole file or pipe, unless it is too large."""
    size = limit  # read allocates all that it is asked for
    if file.seekable():
        size = file.seek(0, os.SEEK_END)
        within_limit(size, "bytes in the file", advice, limit)
        file.seek(0)
    data = file.read(size + 1)
    within_limit(len(data), "bytes or more in the file", advice, limit)
    return data


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file so that a failure at any moment leaves the old one whole."""
    target = path.resolve()  # through a link, not over it
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "The file is read-only")
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
