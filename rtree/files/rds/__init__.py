"""Data frames and fitted models from R's own files."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rtree.base.arguments import check_choice, checked
from rtree.base.errors import ArgumentError, FileError, RtreeError, warn
from rtree.columns.column import read_column
from rtree.files.atomic import PathLike
from rtree.files.model_file.damage import Damaged
from rtree.files.model_file.validation import validate_fit
from rtree.files.rds.forest import forest_from_r
from rtree.files.rds.frames import frame_from_r
from rtree.files.rds.language import Levels
from rtree.files.rds.objects import RValue, parse_file
from rtree.files.rds.rpart import rpart_from_r
from rtree.formulas.scope import is_vector
from rtree.models.fit import Fit
from rtree.rcompat.collation import collate
from rtree.rcompat.labels import label_of

READABLE = frozenset({"data.frame", "rpart", "randomForest"})


@checked
def readRDS(
    file: PathLike, name: str | None = None, *, levels: Levels | pd.DataFrame | None = None
) -> Any:
    """Read a data frame, or an rpart or randomForest model, that R saved.

    A frame keeps its factor levels, dates and row names. A model becomes an ordinary fit, without
    its training rows, whose predictions equal R's. Nothing in the file is run.

    An .rds file gives its one object. An .RData file gives the object called `name`, or else a
    dict of all that can be read. This needs the extra ``rtree-models[rds]``.

    randomForest forgets the levels of text and ordered predictors. For a forest that has any, give
    `levels`: a dict of each one's levels in R's order, or the frame that the forest was fitted on.

    >>> import pathlib, tempfile, rdata, rtree as rt
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rdata.write_rds(pathlib.Path(folder, "iris.rds"), rt.data("iris"))
    ...     rt.readRDS(pathlib.Path(folder, "iris.rds"))["Species"].cat.categories.tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    known = _levels_by_name(levels)
    try:
        content = parse_file(file)
        if content.type == "pairlist":
            return _from_workspace(content.members(), name, file, known)
        return _convert(content, str(file), known)
    except RtreeError:
        raise
    except Damaged as damage:
        raise FileError(f"{file} does not hold a sound object: {damage}.") from None
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        # R lets anyone give any list a model's class, or strip parts from a model to save space.
        raise FileError(
            f"{file} holds an object whose parts are not as its class has them ({error!r})."
        ) from error


def _from_workspace(
    objects: dict[str, RValue], name: str | None, file: PathLike, levels: Levels
) -> Any:
    if name is not None:
        return _convert(objects[check_choice("name", name, objects)], f"{name!r} in {file}", levels)
    visible = {label: held for label, held in objects.items() if not label.startswith(".")}
    readable = {label: held for label, held in visible.items() if READABLE & set(held.classes)}
    others = ", ".join(
        f"{label} ({held.classes[0]})" for label, held in visible.items() if label not in readable
    )
    if not readable:
        raise FileError(f"{file} holds no data frame, rpart or randomForest, only: {others}.")
    if others:
        warn(f"Left out what is no data frame, rpart or randomForest: {others}.")
    return {
        label: _convert(held, f"{label!r} in {file}", levels) for label, held in readable.items()
    }


def _convert(value: RValue, where: str, levels: Levels) -> pd.DataFrame | Fit:
    if READABLE.isdisjoint(value.classes):
        raise FileError(
            f"{where} is an R object of class {', '.join(map(repr, value.classes))}. readRDS() "
            "reads data frames and rpart and randomForest models; if it contains one, save that."
        )
    if "data.frame" in value.classes:
        return frame_from_r(value)
    fit = rpart_from_r(value) if "rpart" in value.classes else forest_from_r(value, levels)
    validate_fit(fit)
    return fit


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
