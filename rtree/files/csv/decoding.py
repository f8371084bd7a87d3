"""A file as UTF-8. It stays bytes, so that a large file is not copied."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from typing import IO

from rtree.base.errors import ArgumentError, FileError, LimitError
from rtree.files.atomic import PathLike, as_path

CsvFile = PathLike | IO[bytes] | IO[str]
MAX_UNPACKED_BYTES = 2**31
UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COMPRESSIONS = {rb"\x1f\x8b": gzip, rb"BZh\d1AY&SY": bz2, rb"\xfd7zXZ\0": lzma}


def read_content(file: CsvFile) -> bytes | str:
    """Return what a file holds, unpacked."""
    try:
        content = file.read() if hasattr(file, "read") else as_path(file).read_bytes()
        for signature, module in _COMPRESSIONS.items():
            if isinstance(content, bytes) and re.match(signature, content):
                return _unpack(module.open(io.BytesIO(content)))
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"Cannot read {file}: {cause}.") from error
    return content


def _unpack(packed: IO[bytes]) -> bytes:
    unpacked = io.BytesIO()
    while unpacked.write(packed.read(2**20)):
        if unpacked.tell() > MAX_UNPACKED_BYTES:
            raise LimitError(f"The file unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Unpack it.")
    return unpacked.getvalue()


def as_utf8(content: bytes | str, encoding: str | None) -> bytes:
    if isinstance(content, str):
        content = content.encode(errors="replace")
    elif encoding or not content.isascii():
        encoding = encoding or ("utf-16" if content.startswith(UTF_16_MARKS) else "utf-8")
        try:
            text = content.decode(encoding)
            content = content if encoding == "utf-8" else text.encode()
        except (LookupError, TypeError):
            raise ArgumentError(f'Unknown encoding {encoding!r}. Try "cp1252".') from None
        except UnicodeError as error:
            raise FileError(
                f"The file is not {encoding} text ({error}). Name its encoding, such as "
                'encoding="cp1252" (Western Windows), "gbk" or "shift_jis". If it is a workbook '
                "or a zip archive, save it as CSV."
            ) from None
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise FileError(
            f'Line {line} holds a NUL. If the file is UTF-16, pass encoding="utf-16"; if it is '
            "other text, remove the NUL."
        )
    return content.removeprefix(codecs.BOM_UTF8)
