"""A file as UTF-8. It stays bytes, so that a large file is not copied."""

import codecs
import re
from pathlib import Path
from typing import IO, NamedTuple

import chardet

from rtree.base.errors import ArgumentError, FileError, warn
from rtree.files.atomic import PathLike, as_path

CsvFile = PathLike | IO[bytes] | IO[str]
_OLD_MAC_LINE_END = re.compile(rb"\r[^\n]")
FIRST_LOOK = 2**18  # bytes, which show what ends the lines


class Content(NamedTuple):
    text: bytes  # whose lines end in LF or CRLF
    path: Path | None  # of a file that holds these very bytes


def read_content(file: CsvFile, encoding: str | None) -> Content:
    try:
        raw = file.read() if hasattr(file, "read") else as_path(file).read_bytes()
        text = raw.encode() if isinstance(raw, str) else _as_utf8(raw, encoding)
    except OSError as error:
        raise FileError(f"Cannot read {file}: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise FileError(f"The text is not in the encoding that it was read in: {error}.") from None
    if _OLD_MAC_LINE_END.search(text, 0, FIRST_LOOK):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in text:  # pandas would cut a cell short there
        line = text.count(b"\n", 0, text.index(b"\0")) + 1
        raise FileError(
            f'Line {line} holds a NUL. If the file is UTF-16, pass encoding="utf-16"; if not, '
            "remove it."
        )
    is_on_disk = text is raw and not hasattr(file, "read") and as_path(file).is_file()
    return Content(text, as_path(file).absolute() if is_on_disk else None)


def _as_utf8(raw: bytes, stated: str | None) -> bytes:
    encoding = stated or _detect(raw)
    try:
        text = raw.decode(encoding)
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
    return raw if codecs.lookup(encoding).name in ("ascii", "utf-8") else text.encode()


def _detect(raw: bytes) -> str:
    found = chardet.detect(raw, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(raw) + 1)
    if found["encoding"] is None:
        raise FileError(
            f"The file does not look like text ({found['mime_type']}). Unpack it, or save it as "
            'CSV. If it is text, name its encoding: encoding="utf-8", say.'
        )
    return found["encoding"]
