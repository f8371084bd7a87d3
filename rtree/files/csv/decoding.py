"""A file as UTF-8, which is what Arrow parses."""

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
_COMPRESSIONS = {rb"\x1f\x8b": gzip, rb"BZh\d1AY&SY": bz2, rb"\xfd7zXZ\0": lzma}
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def read_utf8(file: CsvFile, encoding: str | None, usual_encoding: str | None) -> bytes:
    """Decode by `encoding`, or else a byte-order mark, or else `usual_encoding`, or else UTF-8."""
    try:
        text = _unpacked(file.read() if hasattr(file, "read") else as_path(file).read_bytes())
        if isinstance(text, str):
            text, encoding = text.encode(errors="replace"), "utf-8"
        marked = _MARKS.get(text[:3]) or _MARKS.get(text[:2])
        codec = codecs.lookup(encoding or marked or usual_encoding or "utf-8").name
        if codec != "utf-8":
            text = text.decode(codec).encode(errors="replace")
        elif not text.isascii():
            text.decode()  # only to refuse what is not UTF-8
    except (LookupError, TypeError):
        raise ArgumentError(f'Unknown encoding {encoding!r}. Try "cp1252".') from None
    except UnicodeDecodeError as error:
        raise FileError(
            f"The file is not {error.encoding} text ({error.reason} at byte {error.start:,}). Name "
            'its encoding, such as encoding="cp1252" (Western Windows), "gbk" or "shift_jis". If '
            "it is a workbook or a zip archive, save it as CSV."
        ) from None
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError) as error:
        raise FileError(
            f"Cannot read {file}: {getattr(error, 'strerror', None) or error}."
        ) from error
    if (at := text.find(0)) >= 0:
        line = text.count(b"\n", 0, at) + 1
        raise FileError(f'Line {line} holds a NUL. If the file is UTF-16, pass encoding="utf-16".')
    return text.removeprefix(codecs.BOM_UTF8)


def _unpacked(content: bytes | str) -> bytes | str:
    for signature, module in _COMPRESSIONS.items():
        if isinstance(content, bytes) and re.match(signature, content):
            packed, unpacked = module.open(io.BytesIO(content)), io.BytesIO()
            while unpacked.write(packed.read(2**20)):
                if unpacked.tell() > MAX_UNPACKED_BYTES:
                    raise LimitError(f"The file unpacks to over {MAX_UNPACKED_BYTES:,} bytes.")
            return unpacked.getvalue()
    return content
