"""A file as UTF-8, which is what Arrow parses."""

import codecs
import io
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import IO

from rtree.base.errors import ArgumentError, FileError, LimitError
from rtree.files.atomic import PathLike, as_path
from rtree.files.compression import UNPACKING_ERRORS, compression_of

CsvFile = PathLike | IO[bytes] | IO[str]
MAX_UNPACKED_BYTES = 2**31
MOST_BYTES_UNMEASURED = 2**28
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def utf8_pieces(
    file: CsvFile, encoding: str | None, usual_encoding: str | None, size: int | None = None
) -> Iterator[bytes]:
    """Decode by `encoding`, or else a byte-order mark, or else `usual_encoding`, or else UTF-8.

    Without a `size`, the caller means to hold every piece, so what is unpacked has a limit.
    """
    content = file.read() if hasattr(file, "read") else as_path(file)
    if isinstance(content, str):
        content, encoding = content.encode(errors="replace"), "utf-8"
    try:
        with closing(_unpacked_pieces(content, size)) as pieces:
            first = next(pieces, b"")
            marked = _MARKS.get(first[:3]) or _MARKS.get(first[:2])
            chosen = encoding or marked or usual_encoding or "utf-8"
            yield from _decoded(chain([first], pieces), chosen)
    except UNPACKING_ERRORS as error:
        reason = getattr(error, "strerror", None) or error
        raise FileError(f"Cannot read {file}: {reason}.") from error


def _unpacked_pieces(file: Path | bytes, size: int | None) -> Generator[bytes, None, None]:
    length = len(file) if isinstance(file, bytes) else file.stat().st_size
    with io.BufferedReader(io.BytesIO(file)) if isinstance(file, bytes) else file.open("rb") as raw:
        packer = compression_of(raw)
        stream = packer.open(raw) if packer else raw
        can_measure = raw.seekable()
        # A plain file is one piece, which spares a copy.
        while piece := stream.read(size or max(0 if packer else length, 2**20)):
            end = stream.tell() if packer and not size else 0
            if end > MOST_BYTES_UNMEASURED and can_measure:
                # Seeking unpacks the rest without holding it.
                here, end, can_measure = end, stream.seek(MAX_UNPACKED_BYTES + 1), False
                stream.seek(here)
            if end > MAX_UNPACKED_BYTES:
                raise LimitError(
                    f"The file unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Unpack it first, or "
                    "give its path as a learner's data."
                )
            yield piece


def _decoded(pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        "a".encode(encoding)  # Some codecs, such as hex, are not for text.
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
    except (LookupError, TypeError):
        raise ArgumentError(f'Unknown encoding {encoding!r}. Try "cp1252".') from None
    decoder, n_bytes = codecs.getincrementaldecoder(encoding)(), 0
    try:
        for at, piece in enumerate(pieces):
            n_bytes += len(piece)
            if not (is_utf8 and piece.isascii()) or decoder.getstate()[0]:
                piece = decoder.decode(piece).encode(errors="replace")
            if 0 in piece:
                raise FileError('The file holds a NUL. If it is UTF-16, pass encoding="utf-16".')
            yield piece if at else piece.removeprefix(codecs.BOM_UTF8)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise FileError(
            f"The file is not {error.encoding} text ({error.reason} at byte "
            f"{n_bytes - len(error.object) + error.start:,}). Name its encoding, such as "
            'encoding="cp1252" (Western Windows), "gbk" or "shift_jis". A workbook or a Parquet '
            "file needs its suffix, and read_data()."
        ) from None
    except UnicodeError as error:  # UTF-16 without its byte-order mark
        raise FileError(f"The file is not {encoding} text: {error}.") from None
