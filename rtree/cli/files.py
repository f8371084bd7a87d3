"""The files that the commands read and write."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import pandas as pd

import rtree as rt
from rtree.base.errors import ArgumentError, FileError
from rtree.base.messages import counted
from rtree.base.repeated_warnings import warnings_once
from rtree.files.atomic import as_path, atomic_write, check_writable, held_back
from rtree.files.cells.options import CsvOptions
from rtree.files.expected import Expected, expected_by
from rtree.files.formats import unused_options
from rtree.files.reading import open_table
from rtree.files.table_file import TableFile
from rtree.formulas.syntax import parse
from rtree.models.fit import Fit
from rtree.sources.files import FileSource

R_SUFFIXES = (".rds", ".rda", ".rdata")


def check_outputs(outputs: Sequence[str | None], inputs: Sequence[str | None]) -> None:
    """Refuse, before the work, outputs that cannot be written or would replace something given."""
    taken = {as_path(path): "input" for path in inputs if path is not None}
    for output in (path for path in outputs if path is not None):
        check_writable(output)
        target = as_path(output)
        for other, role in taken.items():
            if _are_same(target, other):
                raise FileError(f"{output} would replace the {role} {other}. Give another name.")
            if other.resolve() in target.resolve().parents:
                raise FileError(
                    f"{output} would become part of the input {other}. Put it elsewhere."
                )
        taken[target] = "other output"


def load_model(path: str) -> Fit:
    return _read_from_r(path, Fit, "model") if _is_from_r(path) else rt.load(path)


@contextmanager
def training_source(arguments: Namespace) -> Iterator[pd.DataFrame | FileSource]:
    """Give the data unread, for a learner to load or to stream, as often as is needed."""
    parse(arguments.formula)  # before a large file is read, in case it is mistyped
    if _is_from_r(arguments.data):
        if arguments.sheet is not None:
            raise ArgumentError(f"--sheet does not apply to {arguments.data}. Leave it out.")
        yield _read_from_r(arguments.data, pd.DataFrame, "data frame")
        return
    with _opened(arguments, Expected()) as file:
        yield FileSource(file)


def test_data(arguments: Namespace) -> pd.DataFrame:
    """Read --test with those of DATA's options that suit its format, and that count no rows."""
    unsuited = {"nrows", *unused_options(arguments.test)}
    options = {
        name: own for name, own in asdict(_options(arguments)).items() if name not in unsuited
    }
    if _is_from_r(arguments.test):
        return _read_from_r(arguments.test, pd.DataFrame, "data frame")
    try:
        return rt.read_data(
            arguments.test, arguments.test_sheet, colClasses=_classes(arguments), **options
        )
    except (ArgumentError, FileError) as error:
        raise type(error)(str(error).replace("sheet=", "--test-sheet ")) from None


def new_data(arguments: Namespace, model: Fit) -> AbstractContextManager[TableFile]:
    return _opened(arguments, expected_by(model)._replace(renamed=dict(arguments.rename)))


def file_or_screen(path: str | None) -> AbstractContextManager[IO[bytes]]:
    """Give a file for bytes, which appear only if the block ends without an error."""
    return held_back(sys.stdout.buffer) if path is None else atomic_write(path)


@contextmanager
def _opened(arguments: Namespace, expected: Expected) -> Iterator[TableFile]:
    options, classes = _options(arguments), _classes(arguments)
    with (
        warnings_once(),
        open_table(arguments.data, expected, options, classes, arguments.sheet) as own,
    ):
        yield own


def _are_same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return os.path.samefile(first, second)
    # Many file systems ignore letter case, and a file that is not there yet cannot be asked.
    are_new = not first.exists() and not second.exists()
    return are_new and str(first.resolve()).casefold() == str(second.resolve()).casefold()


def _classes(arguments: Namespace) -> dict[str, str]:
    return dict.fromkeys(arguments.text, "character")


def _options(arguments: Namespace) -> CsvOptions:
    names = ("header", "quote", "dec", "nrows", "skip", "dayfirst", "earliest_year", "encoding")
    return CsvOptions(
        sep="\t" if arguments.sep in ("tab", "\\t") else arguments.sep,
        na_strings=arguments.na and tuple(arguments.na),
        **{name: getattr(arguments, name) for name in names},
    )


def _is_from_r(path: str) -> bool:
    return path.lower().endswith(R_SUFFIXES)


def _read_from_r(path: str, kind: type, noun: str) -> Any:
    content = rt.readRDS(path)
    objects = content.values() if isinstance(content, dict) else [content]
    found = [held for held in objects if isinstance(held, kind)]
    if len(found) != 1:
        raise FileError(f"{path} holds {counted(len(found), noun)}. Save just one with saveRDS().")
    return found[0]
