"""Batches as a CSV file in which no text can run as a formula."""

import codecs
import re
from collections.abc import Iterable
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rtree.base.threads import ordered_map
from rtree.files.cells.column import TEXT
from rtree.files.cells.numbers import is_number
from rtree.files.cells.table import FEWEST_ROWS_FOR_THREADS
from rtree.files.spelling import BYTES_PER_BATCH, as_text, decoded, decoded_size

FORMULA_SIGNS = "=+@＝＋＠－-"
BYTES_PER_MOVE = 2**22


def write_csv(file: IO[bytes], batches: Iterable[pa.Table], sep: str, dec: str) -> bool:
    """Write UTF-8, and tell whether all of it was ASCII."""
    is_ascii = True
    for at, batch in enumerate(chain.from_iterable(map(_in_pieces, batches))):
        header = [pa.chunked_array([[name]], TEXT) for name in batch.column_names]
        for columns in (header, batch.columns)[at > 0 :]:
            for lines in _lines(columns, sep, dec).chunks:
                text = _bytes_of(lines)
                is_ascii = is_ascii and text.max(initial=0) < 0x80
                file.write(text.data)
    return bool(is_ascii)


def _in_pieces(batch: pa.Table) -> list[pa.Table]:
    """Spelling a table takes several copies of its text, with every repeat of a level."""
    n_rows = max(len(batch) * BYTES_PER_BATCH // max(decoded_size(batch), 1), 1)
    return [batch.slice(start, n_rows) for start in range(0, len(batch) or 1, n_rows)]


def add_byte_order_mark(file: IO[bytes]) -> None:
    """Excel takes UTF-8 for a legacy encoding without one. The text moves along, end first."""
    for start in reversed(range(0, file.tell(), BYTES_PER_MOVE)):
        file.seek(start)
        text = file.read(BYTES_PER_MOVE)
        file.seek(start + len(codecs.BOM_UTF8))
        file.write(text)
    file.seek(0)
    file.write(codecs.BOM_UTF8)


def _lines(columns: list[pa.ChunkedArray], sep: str, dec: str) -> pa.ChunkedArray:
    n_jobs = None if len(columns[0]) >= FEWEST_ROWS_FOR_THREADS else 1
    *cells, last = ordered_map(lambda column: _cells(column, sep, dec), columns, n_jobs)
    return _joined(*cells, _joined(last, "\n"), sep=sep)


def _cells(column: pa.ChunkedArray, sep: str, dec: str) -> pa.ChunkedArray:
    kind = (column := decoded(column)).type
    text = as_text(column)
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        text = text if dec == "." else pc.replace_substring(text, ".", dec)
        if dec != sep:
            return text
    elif pa.types.is_integer(kind):
        return text
    elif _has_any(text, b"=+@-\xef"):  # The wide signs begin with that byte.
        text = _inert(text, sep)
    if not _has_any(text, f'{sep}"\r\n'.encode()):
        return text
    quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(text, f'[{sep}"\r\n]'), quoted, text)


def _inert(text: pa.ChunkedArray, sep: str) -> pa.ChunkedArray:
    """Put an apostrophe before whatever a spreadsheet would run as a formula.

    A spreadsheet that expects another separator starts cells inside ours, so those are covered too.
    """
    others = ",;\t".replace(sep, "")
    space = r"[\s\pZ\v\x1c-\x1f\x85]"
    formula = rf'(?s)(^{space}*|[{others}\r\n])("*[{FORMULA_SIGNS}].)'
    is_plain = pc.match_substring_regex(text, r"^[-+]\d[\d.,]*(?:[eE][-+]?\d+)?$")
    suspects = text.filter(pc.and_not(pc.match_substring_regex(text, formula), is_plain)).unique()
    if not len(suspects):
        return text
    starts = re.compile(rf'(?s)(?:^\s*|(?<=[{others}\r\n]))"*[{FORMULA_SIGNS}](?=.)')
    safe = [c if _is_amount(c) else starts.sub(r"'\g<0>", c) for c in suspects.to_pylist()]
    return pc.coalesce(pa.array(safe, TEXT).take(pc.index_in(text, suspects)), text)


def _is_amount(cell: str) -> bool:
    return is_number(cell.strip()) and any(map(str.isdigit, cell))


def _joined(*parts: pa.ChunkedArray | str, sep: str = "") -> pa.ChunkedArray:
    texts = (pa.scalar(own, TEXT) if isinstance(own, str) else own for own in (*parts, sep))
    return pc.binary_join_element_wise(*texts, null_handling="replace")


def _has_any(text: pa.ChunkedArray, signs: bytes) -> bool:
    """Look through the bytes, which is far quicker than a search of each cell."""
    return any(sign in own for own in map(bytes, map(_bytes_of, text.chunks)) for sign in signs)


def _bytes_of(text: pa.Array) -> np.ndarray:
    if not len(text):
        return np.empty(0, np.uint8)
    _, bounds, signs = text.buffers()
    start, end = np.frombuffer(bounds, np.int64)[[text.offset, text.offset + len(text)]]
    return np.frombuffer(signs or b"", np.uint8)[start:end]
