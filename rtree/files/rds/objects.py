"""R's objects as they come out of a file."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.integrity import Damaged

NUMBERS = ("logical", "integer", "numeric")
NA_INTEGER = -(2**31)
NA_PAYLOAD = 1954  # the low bits that tell R's NA from another NaN
# The name of a level that is itself NA, as addNA() makes. R prints it so.
NA_LEVEL = "<NA>"


class RValue:
    """An object, with `content` by its type.

    That is an array for numbers, a list for text or a list, the tags and values of a pairlist or
    a call, and the text of a name. A function stands for content that is worked out when first
    needed, so that a part of the file that nobody asks for can neither fail nor take up room.
    """

    __slots__ = ("_content", "attributes", "length", "type")

    def __init__(self, type: str, content: Any | Callable[[], Any] = (), length: int = 0) -> None:
        self.type, self._content, self.length = type, content, length
        self.attributes: dict[str, RValue] = {}

    def with_attributes(self, attributes: dict[str, "RValue"]) -> "RValue":
        other = RValue(self.type, self._content, self.length)
        other.attributes = attributes
        return other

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

    def pairs(self) -> list[tuple[str, "RValue"]]:
        """Return the tag and value of each cell of a pairlist or a call."""
        return self._content_as("a pairlist", "pairlist", "call", "NULL")

    def elements(self) -> list["RValue"]:
        return self._content_as("a list", "list")

    def members(self) -> dict[str, "RValue"]:
        """Return the named parts of a list or a pairlist that are not NULL."""
        named = (
            zip(self.names, self.elements(), strict=False) if self.type == "list" else self.pairs()
        )
        return {name: value for name, value in named if value.type != "NULL"}

    def symbol(self) -> str:
        return self._content_as("a name", "name")

    def texts(self) -> list[str | None]:
        return self._content_as("text", "character", "NULL")

    def labels(self) -> list[str]:
        """Return text or a factor as text, with NA spelled out."""
        if self.type == "integer" and "levels" in self.attributes:
            levels = self.attributes["levels"].levels()
            return [levels[code - 1] for code in self.integers().tolist()]
        return ["NA" if text is None else text for text in self.texts()]

    def levels(self) -> list[str]:
        """Return text as the names of levels."""
        return [NA_LEVEL if text is None else text for text in self.texts()]

    def stored(self) -> np.ndarray:
        """Return numbers as the file has them: flat, with R's own NA, in either byte order."""
        return self._content_as("numbers", *NUMBERS)

    def numbers(self) -> Floats:
        """Return a vector or an array in its own shape, with NaN for NA."""
        stored = self.stored()
        values = stored.astype(np.float64)
        # R's NA among doubles is a NaN that makes arithmetic warn.
        values[np.isnan(values) if self.type == "numeric" else stored == NA_INTEGER] = np.nan
        if "dim" in self.attributes:
            shape = self.attributes["dim"].stored().tolist()
            return np.ascontiguousarray(values.reshape(shape, order="F"))
        return values

    def integers(self) -> Ints:
        values = self.numbers()
        if not (np.abs(values) < 2**31).all():
            raise Damaged("it has a missing or huge value in place of a count")
        return values.astype(np.int64)

    def number(self) -> float:
        return float(self.numbers().item())

    def _content_as(self, noun: str, *types: str) -> Any:
        if self.type not in types:
            raise Damaged(f"it has a {self.type} in place of {noun}")
        if callable(self._content):
            self._content = self._content()
        return self._content


Parts = dict[str, RValue]


def columns_of(held: RValue | None) -> Parts:
    """Return the columns of a data frame. A model may hold anything else in its place."""
    return held.members() if held is not None and "data.frame" in held.classes else {}
