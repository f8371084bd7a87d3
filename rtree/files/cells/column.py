"""One column's cells, and what they show by themselves."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.columns.levels import tidy
from rtree.files.cells.dates import SHOWS_DAYFIRST, date_parts
from rtree.files.cells.numbers import CODE, MISSING_MARKERS, SHOWS_MARK, is_number

TEXT = pa.large_string()  # which pandas takes without a copy
_KINDS = {"numeric": "numeric", "integer": "numeric", "logical": "logical", "Date": "date"}
_KINDS |= {"POSIXct": "date", "character": "text", "factor": "text", "NULL": "text"}
COLUMN_CLASSES = tuple(_KINDS)
_FITS: dict[str, Any] = {
    "numeric": is_number,
    "logical": re.compile("(?i)true|false").fullmatch,
    "date": date_parts,
}
_PLAIN_TYPES = {"numeric": (pa.int64(), pa.float64()), "date": (pa.timestamp("us"),)}
PROOFS: dict[str, dict[Any, str]] = {"numeric": SHOWS_MARK, "date": SHOWS_DAYFIRST}
FIRST_ROWS, FIRST_CELLS = 20_000, 100
# Without such a cell, decimal commas could as well join the answers to a question, as in 1,3.
_NO_LIST = r"(?:^|,)0\d|\d.*[^\d, ]|^-\d"


class Column:
    """The cells, the `kind` that they seem to be, and the convention that is `shown`, if any.

    For speed, work is done on `text`, which has each distinct cell once unless most cells differ.
    Those are without spare spaces, and null where they are among the `missing` ones. `plain` has
    the rows' values if Arrow could convert them as they stand.
    """

    def __init__(self, name: str, cells: pa.ChunkedArray, stated: str, missing: list[str]) -> None:
        self.name, self.cells, self.stated, self._codes = name, cells, stated, None
        self.rows: Any = None  # in a batch, each cell's place in the file
        self.is_varied = len(cells[:FIRST_ROWS].unique()) > FIRST_ROWS // 2
        text = cells.combine_chunks()
        if not self.is_varied:
            coded = text.dictionary_encode()
            text, self._codes = coded.dictionary, coded.indices.to_numpy()
        self.kind = _KINDS.get(stated) or _likely_kind(_tidied(text[:FIRST_CELLS], missing))
        # Cells that convert as they stand need no tidying, unless a number means missing.
        plain = _converted(text, self.kind) if missing == ["NA"] else None
        self.text = _tidied(text, missing) if plain is None else text
        if plain is None:
            plain = _converted(respell(self.text, {"": None}), self.kind)
        self.plain = None if plain is None else self._by_row(plain)
        # The decimal mark, or whether the day is first, if some cell proves it.
        proofs = PROOFS.get(self.kind, {})
        is_open = plain is None or plain.dtype.kind == "f"
        self.shown = next(
            (own for own in proofs if is_open and matches(self.text, proofs[own])), None
        )
        if self.kind == "numeric" and not stated:
            whole = self.text if plain is None else self.text.filter(plain == np.floor(plain))
            self.kind = "text" if matches(whole, CODE) else self.kind

    def distinct(self) -> list[str]:
        """Return the cells that hold something, each once, in the order of the file."""
        return list(filter(None, self.text.unique().to_pylist()))

    def could_be_lists(self) -> bool:
        return self.shown == "," and not self.stated and not matches(self.text, _NO_LIST)

    def as_text(self, spellings: Mapping[str, str]) -> pa.Array:
        return self._by_row(respell(self.text, spellings))

    def spread(self, cells: list[str], values: Any) -> Any:
        """Turn a value for each of `cells` into a value for each row."""
        positions = pc.index_in(self.text, pa.array(cells, TEXT)).fill_null(-1).to_numpy()
        return pd.api.extensions.take(values, self._by_row(positions), allow_fill=True)

    def locate(self, cell: str) -> str:
        at = pc.index(self.as_text({}), cell).as_py()
        row = at if self.rows is None else self.rows[at].as_py()
        return f"Column {self.name!r} has {cell[:60]!r} in row {row + 1}"

    def _by_row(self, values: Any) -> Any:
        return values if self._codes is None else values.take(self._codes)


def respell(cells: pa.Array, spellings: Mapping[str, str | None]) -> pa.Array:
    old, new = (pa.array(list(side), TEXT) for side in (spellings, spellings.values()))
    if not spellings or (positions := pc.index_in(cells, old)).null_count == len(cells):
        return cells
    return pc.if_else(positions.is_null(), cells, new.take(positions))


def matches(cells: pa.Array, pattern: str) -> bool:
    """Tell whether any cell matches. Arrow is quick to search, but slow to start."""
    first, rest = cells[:FIRST_CELLS].drop_null().to_pylist(), cells[FIRST_CELLS:]
    return any(map(re.compile(pattern, re.ASCII).search, first)) or bool(
        len(rest) and pc.any(pc.match_substring_regex(rest, pattern)).as_py()
    )


def _tidied(cells: pa.Array, missing: list[str]) -> pa.Array:
    is_tidy = pc.and_(pc.ascii_is_printable(cells), pc.equal(pc.ascii_trim(cells, " "), cells))
    tidied = {cell: tidy(cell) for cell in cells.filter(pc.invert(is_tidy)).to_pylist()}
    changes = {cell: None if new in missing else new for cell, new in tidied.items()}
    return respell(cells, changes | dict.fromkeys(missing))


def _likely_kind(cells: pa.Array) -> str:
    """Go by most of the first values. Any cell that does not fit will make the column text."""
    filled = list(dict.fromkeys(filter(None, cells.to_pylist())))
    if not (first := [cell for cell in filled if cell.lower() not in MISSING_MARKERS][:10]):
        return "text" if filled else "numeric"
    if {*first} == {"T", "F"}:  # Nothing but F is more likely a sex.
        return "logical"
    n_fitting = {kind: sum(map(bool, map(fits, first))) for kind, fits in _FITS.items()}
    return next((kind for kind, n in n_fitting.items() if 2 * n >= len(first)), "text")


def _converted(cells: pa.Array, kind: str) -> np.ndarray | None:
    """Convert at once what most large files hold: plain numbers, or ISO dates."""
    for plain_type in _PLAIN_TYPES.get(kind, ()):
        with suppress(pa.ArrowInvalid):
            cells[:FIRST_CELLS].cast(plain_type)  # Arrow is slow to fail.
            return cells.cast(plain_type).to_numpy(zero_copy_only=False, writable=True)
    return None
