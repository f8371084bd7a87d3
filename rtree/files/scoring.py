"""A CSV file with a model's predictions added to its own cells."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, RtreeWarning, warn
from rtree.base.messages import counted
from rtree.files.cells.numbers import is_number
from rtree.files.cells.opening import unique_names
from rtree.files.cells.options import CsvOptions
from rtree.files.csv.decoding import CsvFile
from rtree.files.csv.reader import open_file
from rtree.files.csv.separator import SEPARATORS
from rtree.formulas.syntax import names_in, parse
from rtree.frame.schema import Unseen, node_of
from rtree.models.fit import Fit

FORMULA_SIGNS = "=+@＝＋＠－-"


class ScoredFile(NamedTuple):
    text: str  # with the input's separator and decimal mark
    n_rows: int
    n_unscored: int


class Cells(NamedTuple):
    """Row i holds ``distinct[codes[i]]``, or a blank where the code is -1."""

    codes: Ints
    distinct: Sequence[str]


def score_file(
    fit: Fit,
    file: CsvFile,
    options: CsvOptions,
    *,
    as_text: Collection[str] = (),
    sort: str | None = None,
    unseen: Unseen = "warn",
) -> ScoredFile:
    """Give a row for each row of the file, and warn of those that get no score."""
    response = fit.response
    sort_class = None if sort is None else response.code(sort)
    check_tells_rows_apart(fit, is_sorting=sort is not None)
    as_text = [*as_text, *_long_integer_columns(fit)]
    opened = open_file(file, options, dict.fromkeys(as_text, "character"), fit.schema)
    table, needed = opened.table, _columns_needed(fit)
    newdata = opened.frame(name for name in table.columns if name in needed)
    if not needed <= table.columns.keys():
        # The others are there only to be suggested in place of the column that is absent.
        newdata = newdata.reindex(columns=list(table.columns))

    sep = table.sep if table.sep in SEPARATORS else ","
    mark = table.file_format.get("dec", "," if sep == ";" else ".")
    added, scores = _predictions(fit, newdata, unseen, mark)
    is_unscored = np.isnan(scores[:, 0])
    n_unscored = _report_unscored(fit, newdata, is_unscored, int(opened.is_empty.sum()))

    rows = np.where(opened.is_empty, -1, np.cumsum(~opened.is_empty) - 1)
    if sort_class is not None:
        rows = rows[np.argsort(np.append(-scores[:, sort_class], np.nan)[rows], kind="stable")]
    own = [_factorized(column.cells.to_pandas()) for column in table.columns.values()]
    columns = (
        np.array([*_as_inert(distinct, sep), ""], dtype=object)[np.append(codes, -1)[rows]]
        for codes, distinct in (*own, *added.values())
    )
    text = io.StringIO()
    writer = csv.writer(text, delimiter=sep, lineterminator="\n")
    writer.writerow(_as_inert(unique_names([*opened.headers, *added]), sep))
    writer.writerows(zip(*columns, strict=True))
    return ScoredFile(text.getvalue(), len(rows), n_unscored)


def check_tells_rows_apart(fit: Fit, is_sorting: bool = False) -> None:
    """Warn of a model that scores everyone alike, and refuse a call list from it."""
    if not len(fit.variables_used) and not fit.schema.offsets:
        problem = "The model uses no predictor, so every row gets the same score"
        remedy = "Fit a larger tree, or another learner."
        if is_sorting:
            raise ArgumentError(f"{problem} and there is nothing to sort by. {remedy}")
        warn(f"{problem}. {remedy}")


def _columns_needed(fit: Fit) -> set[str]:
    terms = [node_of(fit.schema.predictors[at]) for at in fit.variables_used]
    terms += map(parse, fit.schema.offsets)
    return {name for term in terms for name in names_in(term)} - fit.schema.memory.constants.keys()


def _long_integer_columns(fit: Fit) -> list[str]:
    """Return the columns that a term makes levels of, and that would lose digits as numbers."""
    inputs = fit.schema.memory.inputs
    return [
        name
        for own in fit.schema.predictors
        if own.expression and any(re.search(r"\d{16}", level) for level in own.levels)
        for name in names_in(node_of(own))
        if name in inputs and inputs[name].held_as == "integer"
    ]


def _predictions(
    fit: Fit, newdata: pd.DataFrame, unseen: Unseen, mark: str
) -> tuple[dict[str, Cells], Floats]:
    """Return the columns to add, and ``scores[row, class]`` or the numbers in one column."""
    if fit.classes:
        classes = fit.predict_classes(newdata, unseen=unseen)
        scores = fit.predict_probabilities(newdata, unseen=unseen).to_numpy()
        added = {"prediction": Cells(classes.cat.codes.to_numpy(), fit.classes)}
        for level, column in zip(fit.classes, scores.T, strict=True):
            added[f"prob_{level}"] = _spelled(column, mark)
    else:
        scores = fit.predict_numbers(newdata, unseen=unseen).to_numpy()[:, None]
        added = {"prediction": _spelled(scores[:, 0], mark)}
    if fit.has_survival_curves:
        added["median"] = _spelled(fit.predict(newdata, "median", unseen=unseen).to_numpy(), mark)
    if (reasons := fit.reasons(newdata, unseen=unseen)) is not None:
        added["reason"] = _factorized(reasons)
    return added, scores


def _report_unscored(fit: Fit, newdata: pd.DataFrame, is_unscored: Flags, n_empty: int) -> int:
    """Warn of the rows that have no score, with the causes, and return their number."""
    causes: dict[str, Any] = {"the row is empty": n_empty}
    if is_unscored.any():
        rows = newdata[is_unscored]
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            x, _ = fit.schema.encode(rows, fit.variables_used)
        for name, is_lost in zip(fit.schema.names, np.isnan(x), strict=True):
            is_blank = (rows[name].isna() | (rows[name] == "")) if name in rows else False
            causes[f"{name} is missing"] = np.sum(is_lost & is_blank)
            other = "has a level that the model never saw" if name in rows else "has no value"
            causes[f"{name} {other}"] = np.sum(is_lost > is_blank)
        causes["the model gives no value"] = np.sum(~np.isnan(x).any(axis=0))
    if n_unscored := n_empty + int(is_unscored.sum()):
        why = "; ".join(f"{cause} in {count:,}" for cause, count in causes.items() if count)
        warn(f"Could not score {counted(n_unscored, 'row')}: {why}.")
    return n_unscored


def _factorized(values: Any) -> Cells:
    codes, distinct = pd.factorize(values)
    return Cells(codes, distinct.tolist())


def _spelled(numbers: Floats, mark: str) -> Cells:
    codes, distinct = pd.factorize(numbers)
    return Cells(codes, [f"{number:.15g}".replace(".", mark) for number in distinct.tolist()])


def _as_inert(cells: Sequence[str], sep: str) -> list[str]:
    """Put an apostrophe before whatever a spreadsheet would run as a formula.

    A spreadsheet that expects another separator starts cells inside ours, so those are covered too.
    """
    others = ",;\t".replace(sep, "")
    formula = re.compile(rf"""(?:^\s*|(?<=[{others}\n]))"*[{FORMULA_SIGNS}](?=.)""", re.DOTALL)
    return [
        formula.sub(r"'\g<0>", cell) if formula.search(cell) and not _is_amount(cell) else cell
        for cell in cells
    ]


def _is_amount(cell: str) -> bool:
    return is_number(cell.strip()) and any(map(str.isdigit, cell))
