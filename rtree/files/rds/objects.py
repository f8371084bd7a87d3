"""R's objects as the rdata parser gives them, converted only where they are looked at.

rdata's own conversion fails on fitted models, which hold functions and environments.
"""

import sys
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import FileError
from rtree.files.atomic import PathLike, as_path
from rtree.files.model_file.damage import Damaged

# The parser recurses a few calls deep for each term of a formula.
PARSER_RECURSION_LIMIT = 100_000
_TYPES = {
    "LGL": "logical",
    "INT": "integer",
    "REAL": "numeric",
    "CPLX": "complex",
    "STR": "character",
    "VEC": "list",
    "LIST": "pairlist",
    "SYM": "name",
    "LANG": "call",
    "CLO": "function",
    "BUILTIN": "function",
    "ENV": "environment",
    "NILVALUE": "NULL",
}


class RValue:
    def __init__(self, parsed: Any, encoding: str | None) -> None:
        self._parsed, self._encoding = parsed.referenced_object or parsed, encoding
        self.type = _TYPES.get(self._parsed.info.type.name, self._parsed.info.type.name.lower())

    @cached_property
    def attributes(self) -> dict[str, "RValue"]:
        held = self._parsed.attributes
        return {} if held is None else self._child(held).members()

    @property
    def classes(self) -> list[str]:
        implied = ["matrix"] if "dim" in self.attributes else [self.type]
        return self.attribute_texts("class") or implied

    @property
    def names(self) -> list[str]:
        return self.attribute_texts("names")

    def attribute_texts(self, name: str) -> list[str]:
        return self.attributes[name].labels() if name in self.attributes else []

    def dimnames(self, axis: int) -> list[str]:
        names = self.attributes.get("dimnames")
        return [] if names is None else names.elements()[axis].labels()

    def pairs(self) -> Iterator[tuple[str, "RValue"]]:
        """Yield the tag and value of each cell of a pairlist or a call."""
        cell = self
        while cell.type in ("pairlist", "call"):
            head, tail = cell._parsed.value
            tag = cell._parsed.tag
            yield "" if tag is None else self._child(tag).symbol(), self._child(head)
            cell = self._child(tail)

    def elements(self) -> list["RValue"]:
        if self.type != "list":
            raise Damaged(f"it has a {self.type} in place of a list")
        return [self._child(element) for element in self._parsed.value]

    def members(self) -> dict[str, "RValue"]:
        """Return the named parts of a list or a pairlist that are not NULL."""
        named = (
            zip(self.names, self.elements(), strict=False) if self.type == "list" else self.pairs()
        )
        return {name: value for name, value in named if value.type != "NULL"}

    def symbol(self) -> str:
        return self._text(self._parsed.value) or ""

    def texts(self) -> list[str | None]:
        return [self._text(element) for element in self._parsed.value]

    def labels(self) -> list[str]:
        """Return text or a factor as text, with NA spelled out."""
        if "levels" in self.attributes:
            levels = self.attribute_texts("levels")
            return [levels[code - 1] for code in self.integers().tolist()]
        if self.type == "NULL":
            return []
        return ["NA" if text is None else text for text in self.texts()]

    def numbers(self) -> Floats:
        """Return a vector or an array in its own shape, with NaN for NA."""
        if self.type not in ("logical", "integer", "numeric"):
            raise Damaged(f"it has a {self.type} in place of numbers")
        values = np.ma.filled(self._parsed.value.astype(np.float64), np.nan)
        values[np.isnan(values)] = np.nan  # R's NA is a NaN that makes arithmetic warn
        if "dim" in self.attributes:
            return np.ascontiguousarray(
                values.reshape(self.attributes["dim"].integers(), order="F")
            )
        return values

    def integers(self) -> Ints:
        values = self.numbers()
        if not (np.abs(values) < 2**31).all():
            raise Damaged("it has a missing or huge value in place of a count")
        return values.astype(np.int64)

    def bits(self) -> Ints:
        """Return the bits of each double as an integer."""
        return np.array(self._parsed.value, np.float64).view(np.int64)

    def number(self) -> float:
        return float(self.numbers().item())

    def _child(self, parsed: Any) -> "RValue":
        return RValue(parsed, self._encoding)

    def _text(self, parsed: Any) -> str | None:
        from rdata.conversion import convert_char

        text = convert_char(parsed, default_encoding=self._encoding or "utf-8")
        return text.decode(errors="replace") if isinstance(text, bytes) else text


def parse_file(file: PathLike) -> RValue:
    try:
        from rdata.parser import parse_data
    except ImportError:
        raise FileError('readRDS() needs rdata: pip install "rtree-models[rds]".') from None
    path = as_path(file)
    usual_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual_limit, PARSER_RECURSION_LIMIT))
    try:
        parsed = parse_data(path.read_bytes(), extension=path.suffix.lower())
    except Exception as error:  # the parser has no error class of its own
        if isinstance(error, OSError) and error.strerror:
            raise FileError(f"Cannot read {file}: {error.strerror}.") from error
        raise FileError(
            f"{file} cannot be read as an R file ({error!r:.100}). It is damaged, or is not from "
            "saveRDS() or save(), or holds compiled functions, as a fitted glm does. "
            "In R, save just the data frame, rpart or randomForest with saveRDS()."
        ) from error
    finally:
        sys.setrecursionlimit(usual_limit)
    return RValue(parsed.object, parsed.extra.encoding)
