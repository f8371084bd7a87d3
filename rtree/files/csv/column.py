"""One column's cells, and what they show by themselves."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.columns.levels import tidy
from rtree.files.csv.dates import SHOWS_DAYFIRST, date_parts
from rtree.files.csv.numbers import CODE, MISSING_MARKERS, SHOWS_MARK, is_number

TEXT = pa.large_string()  # which pandas takes without a copy
_KINDS = {"numeric": "numeric", "integer": "numeric", "logical": "logical", "Date": "date"}
_KINDS |= {"POSIXct": "date", "character": "text", "factor": "text", "NULL": "text"}
COLUMN_CLASSES = tuple(_KINDS)
FIRST_ROWS = 2000
FIRST_VALUES = 10  # distinct ones, which are enough to rule a type out
# What `tidy` may change: outer spaces, marks, invisible signs, and letters that have two codes.
_UNTIDY = r"^ | $|[^\pL\pN\pP\pS ]|[\x{1100}-\x{11ff}\x{2126}-\x{212b}\x{f900}-\x{faff}]"


class Column:
    """The work on a clean column is all done on making it, where several threads share it."""

    def __init__(
        self, name: str, cells: pa.ChunkedArray, stated: str, missing: list[str], is_for_model: bool
    ) -> None:
        self.is_for_model = is_for_model
        self.name, self.cells, self.stated, self._missing = name, cells, stated, missing
        self.is_varied = len(cells[:FIRST_ROWS].unique()) > FIRST_ROWS // 2
        self.kind = _KINDS.get(stated) or self._likely_kind()
        # The decimal mark, or whether the day is first, if some cell proves it.
        proofs: Any = {"numeric": SHOWS_MARK, "date": SHOWS_DAYFIRST}.get(self.kind, {})
        self.plain = self._converted() if proofs else None
        if self.plain is not None and self.plain.dtype.kind != "f":
            proofs = {}  # Whole numbers and ISO dates leave nothing open.
        self.shown = next((own for own in proofs if matches(cells, proofs[own])), None)
        self._text = None if self.plain is not None else self._tidied()
        if self.kind == "numeric" and not stated and self._holds_codes():
            self.kind = "text"
        self._distinct: list[str] | None = None
        if self.kind == "text" and not self.is_varied:
            self.distinct()

    @property
    def text(self) -> pa.ChunkedArray:
        """The cells without what a reader cannot see, and null where they are `na_strings`."""
        self._text = self._tidied() if self._text is None else self._text
        return self._text

    def distinct(self) -> list[str]:
        """Return the cells that hold something, each once, in the order of the file."""
        if self._distinct is None:
            self._distinct = list(filter(None, self.text.unique().to_pylist()))
        return self._distinct

    def spread(self, cells: list[str], values: Any) -> Any:
        """Turn a value for each of `cells` into a value for each row."""
        positions = pc.index_in(self.text, pa.array(cells, TEXT)).fill_null(-1).to_numpy()
        return pd.api.extensions.take(values, positions, allow_fill=True)

    def locate(self, cell: str) -> str:
        row = pc.index(self.text, cell).as_py() + 1
        return f"Column {self.name!r} has {cell[:60]!r} in row {row}"

    def _likely_kind(self) -> str:
        """Go by most of the first values. Any cell that does not fit will make it text."""
        values: list[str] = []
        for cells in (self.cells[:FIRST_ROWS], self.cells):
            filled = map(tidy, [] if values else cells.unique()[: 2 * FIRST_VALUES].to_pylist())
            values += (
                c
                for c in filled
                if c and c.lower() not in MISSING_MARKERS and c not in self._missing
            )
        first = values[:FIRST_VALUES]
        if not first:
            return "text" if any(self._tidied().unique().to_pylist()) else "numeric"
        if {*first} == {"T", "F"}:  # Nothing but F is more likely a sex.
            return "logical"
        tests = {
            "numeric": is_number,
            "logical": lambda c: c.lower() in ("true", "false"),
            "date": date_parts,
        }
        fits = (
            kind
            for kind, test in tests.items()
            if 2 * sum(map(bool, map(test, first))) >= len(first)
        )
        return next(fits, "text")

    def _converted(self) -> np.ndarray | None:
        """Convert at once what most large files hold: plain numbers, or ISO dates."""
        types = [pa.int64(), pa.float64()] if self.kind == "numeric" else [pa.timestamp("us")]
        # The usual blanks make a cast fail, so they are looked for only then. -999 would not.
        for has_blanks in (False, True) if self._missing == ["NA"] else (True,):
            cells = respell(self.cells, dict.fromkeys(["", *self._missing] * has_blanks))
            for kind in types:
                with suppress(pa.ArrowInvalid):
                    cells[:FIRST_ROWS].cast(kind)  # Arrow is slow to fail.
                    parts = (own.to_numpy(zero_copy_only=False) for own in cells.cast(kind).chunks)
                    return np.concatenate([np.empty(0, kind.to_pandas_dtype()), *parts])
        return None

    def _holds_codes(self) -> bool:
        cells, plain = self.cells, self.plain
        if plain is None:
            return matches(self.text, CODE)
        is_long = (
            max(-float(np.fmin.reduce(plain, initial=0)), np.fmax.reduce(plain, initial=0)) >= 1e7
        )
        return (is_long or any(map(_has_leading_zero, cells.chunks))) and matches(cells, CODE)

    def _tidied(self) -> pa.ChunkedArray:
        if is_visible_ascii(self.cells):
            is_missing = pc.is_in(self.cells, pa.array(self._missing, TEXT))
            return (
                pc.if_else(is_missing, None, self.cells)
                if pc.any(is_missing).as_py()
                else self.cells
            )
        looked_at = self.cells if self.is_varied else pa.chunked_array([self.cells.unique()])
        is_odd = pc.match_substring_regex(looked_at, _UNTIDY)
        is_odd = pc.or_(is_odd, pc.is_in(looked_at, pa.array(self._missing, TEXT)))
        tidied = {cell: tidy(cell) for cell in looked_at.filter(is_odd).unique().to_pylist()}
        return respell(
            self.cells, {c: None if t in self._missing else t for c, t in tidied.items()}
        )


def respell(cells: pa.ChunkedArray, spellings: Mapping[str, str | None]) -> pa.ChunkedArray:
    if not spellings:
        return cells
    old, new = (pa.array(list(side), TEXT) for side in (spellings, spellings.values()))
    positions = pc.index_in(cells, old)
    return pc.if_else(positions.is_null(), cells, new.take(positions))


def is_visible_ascii(cells: pa.ChunkedArray) -> bool:
    """Tell whether the cells surely need no tidying, ten times quicker than a search."""
    chunks = (np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in cells.chunks)
    return all(ord("!") <= c.min() and c.max() <= ord("~") for c in chunks if len(c))


def _has_leading_zero(cells: pa.Array) -> bool:
    """Tell whether a 0 begins some cell and is not its whole part, quicker than a search."""
    bounds = np.frombuffer(cells.buffers()[1] or b"", np.int64)[cells.offset :][: len(cells) + 1]
    signs = np.frombuffer(cells.buffers()[2] or b" ", np.uint8)
    zeros = np.flatnonzero(signs.take(bounds[:-1], mode="clip") == ord("0"))
    second = bounds[zeros] + 1
    return bool(np.any(signs[second[second < bounds[zeros + 1]]] != ord(".")))


def matches(cells: pa.ChunkedArray, pattern: str) -> bool:
    """Tell whether any cell matches. If one does, it is usually among the first."""
    return any(
        pc.any(pc.match_substring_regex(own, pattern)).as_py()
        for own in (cells[:100], cells[100:])
        if len(own)
    )
