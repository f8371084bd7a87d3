"""A file as text."""

from typing import IO

import chardet

from rtree.errors import ArgumentError, FileError, warn
from rtree.files.atomic import PathLike, as_path

Source = PathLike | IO[bytes] | IO[str]


def read_text(file: Source, encoding: str | None) -> str:
    """Return the file's text, with one kind of line end."""
    try:
        content = file.read() if hasattr(file, "read") else as_path(file).read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {file}: {error.strerror or error}.") from error
    text = content if isinstance(content, str) else _decode(content, encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Fixed-width exports pad cells with NUL, where pandas would cut a cell short.
    return text.replace("\0", "").lstrip("\ufeff")


def _decode(content: bytes, stated: str | None) -> str:
    encoding = stated or _detect(content)
    try:
        text = content.decode(encoding)
    except (LookupError, TypeError):
        raise ArgumentError(f'Unknown encoding {encoding!r}. Try "utf-8" or "cp1252".') from None
    except UnicodeError as error:
        raise FileError(
            f'The file is not {encoding} text ({error}). Name its encoding: encoding="cp1252", say.'
        ) from None
    if not stated and not text.isascii() and not encoding.lower().startswith("utf"):
        warn(
            f"The file is not Unicode, and was read as {encoding}. If letters look wrong, name its "
            f'encoding; encoding="{encoding}" confirms this one.'
        )
    return text


def _detect(content: bytes) -> str:
    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        max_bytes=len(content) + 1,
    )
    if found["encoding"] is None:
        raise FileError(
            f"The file does not look like text ({found['mime_type']}). Unpack it, or save it as "
            'CSV. If it is text, name its encoding: encoding="utf-8", say.'
        )
    return found["encoding"]
