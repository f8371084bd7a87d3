"""What the user has said about a file. Whatever is None is worked out from the file itself."""

from dataclasses import dataclass

from rtree.base.arguments import check_choice, check_count, check_flag
from rtree.base.errors import ArgumentError


@dataclass(frozen=True, kw_only=True)
class CsvOptions:
    header: bool | None = None
    sep: str | None = None
    quote: str = '"'
    dec: str | None = None
    na_strings: tuple[str, ...] = ("NA",)
    nrows: int | None = None
    skip: int | None = None
    dayfirst: bool | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        check_choice("quote", self.quote, ('"', "'", ""))
        if self.sep is not None and not is_separator(self.sep):
            raise ArgumentError(
                f'sep must be one ASCII sign, such as ";" or "\\t", not {self.sep!r}.'
            )
        if self.dec is not None:
            check_choice("dec", self.dec, (".", ","))
        if not all(isinstance(text, str) for text in self.na_strings):
            raise ArgumentError(f'na_strings must be text, as in ["NA", "-99"]: {self.na_strings}.')
        for name in ("header", "dayfirst"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, check_flag(name, getattr(self, name)))
        for name in ("nrows", "skip"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, check_count(name, getattr(self, name)))


def is_separator(sep: object) -> bool:
    if not isinstance(sep, str) or len(sep) != 1:
        return False
    return sep.isascii() and not sep.isalnum() and sep not in "\"'\r\n\0"
