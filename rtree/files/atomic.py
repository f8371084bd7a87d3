"""Write a file whole or not at all."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO

from rtree.base.errors import FileError, UnknownArgumentError

PathLike = str | os.PathLike[str]
BYTES_IN_MEMORY = 2**23


def as_path(path: object) -> Path:
    """Return the path that the user means, with ``~`` expanded as in R."""
    if not isinstance(path, str | os.PathLike):
        raise UnknownArgumentError(f"path must be a file's name, not a {type(path).__name__}.")
    return Path(os.path.expanduser(path))


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Give a binary file that takes the place of `path` only if the block ends without an error.

    A file that is replaced passes on its permissions, and a symbolic link is written through.
    """
    named = as_path(path)
    check_writable(named)
    target = Path(os.path.realpath(named))
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with open(draft, "x+b") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def held_back(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Give a file whose content goes to `stream` only if the block ends without an error."""
    with tempfile.SpooledTemporaryFile(BYTES_IN_MEMORY) as held:
        try:
            yield held
            held.seek(0)
        except OSError as error:
            where = tempfile.gettempdir()
            raise FileError(f"Cannot hold the output in {where}: {error.strerror}.") from error
        while text := memoryview(held.read(BYTES_IN_MEMORY)):
            while text:  # An unbuffered stream may take only a part.
                text = text[stream.write(text) :]


def check_writable(path: PathLike) -> None:
    """Refuse a path that cannot be written. Call it before long work whose result goes there."""
    named = as_path(path)
    target = Path(os.path.realpath(named))
    if not os.path.isdir(target.parent):
        raise FileError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not os.access(target.parent, os.W_OK):
        raise FileError(f"Cannot write {path}: its folder is read-only.")
    if os.path.exists(named) and not os.path.isfile(named):
        raise FileError(f"Cannot write {path}: it is a folder or a device. Give a file's name.")
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise FileError(f"Cannot write {path}: the file is read-only.")
