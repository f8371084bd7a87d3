"""Temporary files. They have no name, so only their owner reads them and none is left behind."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from rtree.base.errors import FileError


@contextmanager
def writing_temporary_data() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(
            f"Cannot write temporary data in {tempfile.gettempdir()}: {error.strerror or error}. "
            "Free some space there, or name another folder in the environment variable TMPDIR."
        ) from error


def discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing flushes, which fails again on a full disk.
        file.close()
