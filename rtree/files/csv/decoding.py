"""A file as UTF-8, which is what Arrow parses."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

from rtree.base.errors import ArgumentError, FileError, LimitError
from rtree.files.atomic import PathLike, as_path

CsvFile = PathLike | IO[bytes] | IO[str]
MAX_UNPACKED_BYTES = 2**31
_COMPRESSIONS = {rb"\x1f\x8b": gzip, rb"BZh\d1AY&SY": bz2, rb"\xfd7zXZ\0": lzma}
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def utf8_pieces(
    file: CsvFile, encoding: str | None, usual_encoding: str | None, size: int | None = None
) -> Iterator[bytes]:
    """Decode by `encoding`, or else a byte-order mark, or else `usual_encoding`, or else UTF-8.

    Without a `size`, the caller means to hold every piece, so what is unpacked has a limit.
    """
    n_bytes, n_lines = 0, 1
    try:
        with ExitStack() as stack:
            if hasattr(file, "read"):
                if isinstance(content := file.read(), str):
                    content, encoding = content.encode(errors="replace"), "utf-8"
                raw: Any = io.BufferedReader(io.BytesIO(content))
                length = len(content)
            else:
                raw = stack.enter_context(open(as_path(file), "rb"))
                length = os.fstat(raw.fileno()).st_size
            packer = next((m for s, m in _COMPRESSIONS.items() if re.match(s, raw.peek(10))), None)
            stream = packer.open(raw) if packer else raw
            start = stream.peek(3)
            marked = _MARKS.get(start[:3]) or _MARKS.get(start[:2])
            codec = codecs.lookup(encoding or marked or usual_encoding or "utf-8").name
            decoder = codecs.getincrementaldecoder(codec)()
            while piece := stream.read(size or max(0 if packer else length, 2**20)):
                is_first, n_bytes = not n_bytes, n_bytes + len(piece)
                if packer and not size and n_bytes > MAX_UNPACKED_BYTES:
                    raise LimitError(f"The file unpacks to over {MAX_UNPACKED_BYTES:,} bytes.")
                if codec != "utf-8" or not piece.isascii() or decoder.getstate()[0]:
                    piece = decoder.decode(piece).encode(errors="replace")
                if (at := piece.find(0)) >= 0:
                    line = n_lines + piece.count(b"\n", 0, at)
                    raise FileError(
                        f'Line {line} holds a NUL. If the file is UTF-16, pass encoding="utf-16".'
                    )
                yield piece.removeprefix(codecs.BOM_UTF8) if is_first else piece
                n_lines += piece.count(b"\n") if stream.peek(1) else 0
            decoder.decode(b"", final=True)
    except (LookupError, TypeError):
        raise ArgumentError(f'Unknown encoding {encoding!r}. Try "cp1252".') from None
    except UnicodeDecodeError as error:
        raise FileError(
            f"The file is not {error.encoding} text ({error.reason} at byte "
            f"{n_bytes - len(error.object) + error.start:,}). Name its encoding, such as "
            'encoding="cp1252" (Western Windows), "gbk" or "shift_jis". A workbook or a Parquet '
            "file needs its suffix, and read_data()."
        ) from None
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError) as error:
        raise FileError(
            f"Cannot read {file}: {getattr(error, 'strerror', None) or error}."
        ) from error
