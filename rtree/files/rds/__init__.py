"""Data frames and fitted models from R's own files."""

import codecs
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd

from rtree.base.arguments import check_choice, check_count, checked
from rtree.base.errors import ArgumentError, FileError, FormulaError, RtreeError, warn
from rtree.base.integrity import Damaged
from rtree.columns.column import read_column
from rtree.files.atomic import PathLike
from rtree.files.rds.frames import frame_from_r
from rtree.files.rds.language import Levels
from rtree.files.rds.models import IMPORTERS, model_from_r
from rtree.files.rds.objects import RValue
from rtree.files.rds.parser import parse_file
from rtree.formulas.scope import is_vector
from rtree.models.fit import Fit
from rtree.models.validation import validate_fit
from rtree.rcompat.collation import collate
from rtree.rcompat.labels import label_of

READABLE = frozenset({"data.frame", *IMPORTERS})
MODELS = ", ".join(IMPORTERS)
MAX_BYTES = 4 * 2**30


@checked
def readRDS(
    file: PathLike,
    name: str | None = None,
    *,
    levels: Levels | pd.DataFrame | None = None,
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Any:
    """Read a data frame, or a model of rpart, randomForest, gbm, glm, lm or train, that R saved.

    A frame keeps its factor levels, dates and row names. A model becomes an ordinary fit, without
    its training rows, whose predictions equal R's. Nothing in the file is run.

    Args:
        file: An .rds or .RData file.
        name: The object to read from an .RData file.
        levels: For a forest with text or ordered predictors, whose levels randomForest forgets: a
            dict of each one's levels in R's order, or the frame that the forest was fitted on.
        encoding: That of text that R left unmarked. By default, that of the R session that saved
            it.
        max_bytes: A file that unpacks to more than this, by default 4 GiB, is refused.

    Returns:
        The object. Without `name`, an .RData file gives a dict of all that can be read.

    >>> import rtree as rt
    >>> tree = rt.readRDS("tree.rds")  # doctest: +SKIP
    """
    known = _levels_by_name(levels)
    _check_encoding(encoding)
    limit = check_count("max_bytes", max_bytes, high=2**62)
    content, is_workspace = parse_file(file, encoding, limit)
    if not is_workspace:
        return _convert(content, str(file), known)
    with _explained(str(file)):
        objects = content.members()
        if name is None:
            return _all_readable(objects, file, known)
    return _convert(objects[check_choice("name", name, objects)], f"{name!r} in {file}", known)


def _all_readable(objects: dict[str, RValue], file: PathLike, levels: Levels) -> dict[str, Any]:
    visible = {label: held for label, held in objects.items() if not label.startswith(".")}
    others = ", ".join(
        f"{label} ({held.classes[0]})"
        for label, held in visible.items()
        if READABLE.isdisjoint(held.classes)
    )
    found, failures = {}, {}
    for label, held in visible.items():
        if not READABLE.isdisjoint(held.classes):
            try:
                found[label] = _convert(held, f"{label!r} in {file}", levels)
            except FileError as error:
                failures[label] = error
    if not found:
        only = f", only: {others}" if others else ""
        nothing = FileError(f"{file} holds no data frame or model ({MODELS}){only}.")
        raise next(iter(failures.values()), nothing)
    if others:
        warn(f"Left out what is no data frame or model ({MODELS}): {others}.")
    for label, failure in failures.items():
        warn(f"Left out {label}. {failure}")
    return found


def _convert(value: RValue, where: str, levels: Levels) -> pd.DataFrame | Fit:
    with _explained(where):
        if READABLE.isdisjoint(value.classes):
            raise FileError(
                f"{where} is an R object of class {', '.join(map(repr, value.classes))}. "
                f"readRDS() reads data frames and models ({MODELS}); if it contains one, save that."
            )
        if "data.frame" in value.classes:
            return frame_from_r(value)
        fit = model_from_r(value, levels)
        validate_fit(fit)
        return fit


@contextmanager
def _explained(where: str) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        raise FileError(f"{where} has a term that rtree cannot compute. {error}") from None
    except RtreeError:
        raise
    except Damaged as damage:
        raise FileError(f"{where} is not a sound object: {damage}.") from None
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        # R lets anyone give any list a model's class, or strip parts from a model to save space.
        raise FileError(
            f"{where} is an object whose parts are not as its class has them ({error!r})."
        ) from error


def _check_encoding(encoding: str | None) -> None:
    try:
        codecs.lookup("utf-8" if encoding is None else encoding)
    except (LookupError, TypeError):
        raise ArgumentError(
            f'encoding must be a name such as "cp1252", not {encoding!r}.'
        ) from None


def _levels_by_name(levels: object) -> Levels:
    if isinstance(levels, pd.DataFrame):
        columns = {str(name): read_column(held.array, str(name)) for name, held in levels.items()}
        return {
            name: collate(column.levels) if column.kind == "text" else column.levels
            for name, column in columns.items()
        }
    given = {} if levels is None else levels
    if not isinstance(given, Mapping) or not all(map(is_vector, given.values())):
        raise ArgumentError('levels must be a data frame, or a dict such as {"size": ["S", "L"]}.')
    return {str(name): list(map(label_of, own)) for name, own in given.items()}
