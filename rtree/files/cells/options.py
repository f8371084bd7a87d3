"""What the user has said about a file. Whatever is None is worked out from the file itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtree.base.arguments import check_choice, check_count, check_flag
from rtree.base.errors import ArgumentError


@dataclass(frozen=True, kw_only=True)
class CsvOptions:
    header: bool | None = None
    sep: str | None = None
    quote: str | None = None
    dec: str | None = None
    na_strings: Sequence[str] | None = None
    nrows: int | None = None
    skip: int | None = None
    dayfirst: bool | None = None
    earliest_year: int | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.sep is not None and not is_separator(self.sep):
            raise ArgumentError(f'sep must be one ASCII sign, such as ";", not {self.sep!r}.')
        if self.na_strings is not None:
            object.__setattr__(self, "na_strings", tuple(np.array(self.na_strings, object).flat))
        if not all(isinstance(text, str) for text in self.na_strings or ()):
            raise ArgumentError(f'na_strings must be text, as in ["NA", "-99"]: {self.na_strings}.')
        check_choice("quote", self.quote_sign, ('"', "'", ""))
        check_choice("dec", self.dec or ".", (".", ","))
        for name in ("header", "dayfirst", "nrows", "skip", "earliest_year"):
            check = check_flag if name in ("header", "dayfirst") else check_count
            if getattr(self, name) is not None:
                object.__setattr__(self, name, check(name, getattr(self, name)))

    @property
    def quote_sign(self) -> str:
        return '"' if self.quote is None else self.quote


def is_separator(sep: object) -> bool:
    is_sign = isinstance(sep, str) and len(sep) == 1 and sep.isascii() and not sep.isalnum()
    return is_sign and sep not in ('"', "'", "\r", "\n", "\0")
