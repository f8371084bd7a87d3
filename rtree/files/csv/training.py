"""What a model knows about a file of new data: its columns, and how its training file was read."""

import codecs
import json
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from rtree.base.errors import FileError
from rtree.columns.column import Column
from rtree.columns.levels import fold
from rtree.files.csv.decoding import UTF_16_MARKS
from rtree.files.csv.options import CsvOptions
from rtree.frame.schema import Schema

INHERITED = ("encoding", "earliest_year", "quote", "header", "na_strings")
CLASS_OF_KIND = {"numeric": "numeric", "logical": "logical", "date": "Date", "datetime": "POSIXct"}


def recorded_options(options: CsvOptions) -> dict[str, Any]:
    """Return the options that no file shows by itself, as plain values for a model to keep."""
    recorded = {name: getattr(options, name) for name in INHERITED}
    recorded["na_strings"] = None if options.na_strings is None else json.dumps(options.na_strings)
    return {name: value for name, value in recorded.items() if value is not None}


def inherit_options(options: CsvOptions, schema: Schema, content: bytes | str) -> CsvOptions:
    """Fill the options that are not given with those of the training file."""
    trained: dict[str, Any] = dict(schema.file_format)
    if "na_strings" in trained:
        trained["na_strings"] = tuple(json.loads(trained["na_strings"]))
    if "encoding" in trained and _shows_unicode(content, trained["encoding"], schema):
        del trained["encoding"]
    names = trained.keys() & INHERITED
    return replace(options, **{n: trained[n] for n in names if getattr(options, n) is None})


def _shows_unicode(content: bytes | str, encoding: str, schema: Schema) -> bool:
    """A few rows can be valid UTF-8 by chance, as 女 in GBK is. The model's words reveal that."""
    if isinstance(content, str) or content.startswith((codecs.BOM_UTF8, *UTF_16_MARKS)):
        return True
    words = (word for name, read in schema.inputs.items() for word in (name, *read.levels))
    spelled = ((word.encode(encoding, "replace"), word.encode(errors="replace")) for word in words)
    head = content[: 2**16]
    if any(own != utf8 and b"?" not in own and own in head for own, utf8 in spelled):
        return False
    return content.decode(errors="ignore").encode() == content


def match_headers(names: Collection[str], headers: Collection[str]) -> dict[str, str]:
    """Return the name that each header spells, perhaps in capitals or with spaces for R's dots."""

    def letters(text: str) -> str:
        return re.sub(r"[ ._-]+", ".", fold(text))

    absent = {letters(name): name for name in names if name not in headers}
    found: dict[str, str] = {}
    for header in headers:
        name = header if header in names else absent.get(letters(header))
        if name is not None and found.setdefault(name, header) != header:
            raise FileError(f"Both {found[name]!r} and {header!r} could be {name!r}. Rename one.")
    return {header: name for name, header in found.items()}


def class_of(fitted: Column) -> str:
    """Return the class in which to read a column that a model was fitted on."""
    if fitted.originals and all(type(value) in (int, float) for value in fitted.originals):
        # A file may spell such levels in its own way, but as doubles long integers would merge.
        are_long = any(type(value) is int and abs(value) >= 2**53 for value in fitted.originals)
        return "character" if are_long else "numeric"
    if fitted.held_as == "duration":
        return "character"
    return CLASS_OF_KIND.get(fitted.kind, "character")
