"""A CSV file with a model's predictions added to its own cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, FileError, warn
from rtree.files.csv.cells import TextColumn
from rtree.files.csv.columns import ColumnTyper, usual_mark
from rtree.files.csv.decoding import CsvFile
from rtree.files.csv.labels import fold, is_word, tidy
from rtree.files.csv.layout import SEPARATORS
from rtree.files.csv.numbers import is_number
from rtree.files.csv.options import CsvOptions
from rtree.files.csv.reader import read_as_typed, unique_names
from rtree.formulas.syntax import names_in, parse
from rtree.frame.schema import Unseen, node_of
from rtree.models.ensemble_fit import EnsembleFit
from rtree.models.fit import Fit
from rtree.models.single_tree import TreeFit

CLASS_OF_KIND = {
    "numeric": "numeric",
    "logical": "logical",
    "date": "Date",
    "datetime": "POSIXct",
    "factor": "character",
    "text": "character",
}
FORMULA_SIGNS = "=+@＝＋＠－-"


def score_file(
    fit: Fit,
    file: CsvFile,
    options: CsvOptions,
    *,
    as_text: Collection[str] = (),
    sort: str | None = None,
    unseen: Unseen = "warn",
) -> tuple[str, int]:
    """Return the scored file's text, with the input's separator and decimal mark, and its rows."""
    response = fit.schema.response
    if response is None:
        raise ArgumentError("This model was fitted without an outcome, so it predicts nothing.")
    sort_class = None if sort is None else response.code(sort)
    table = read_as_typed(file, options)
    own = {name: cells for name, cells in table.columns.items() if isinstance(cells, TextColumn)}
    n_rows = len(next(iter(own.values())).cells)
    newdata = _model_columns(fit, table.typer, as_text, n_rows)

    sep = table.typer.sep if table.typer.sep in SEPARATORS else ","
    mark = options.dec or usual_mark(sep, table.typer.marks_shown)
    added, probabilities = _predictions(fit, newdata, unseen, mark)
    order = np.arange(n_rows)
    if sort_class is not None:
        order = np.argsort(-probabilities[:, sort_class], kind="stable")

    text = io.StringIO()
    writer = csv.writer(text, delimiter=sep, lineterminator="\n")
    writer.writerow(_as_inert(unique_names([*own, *added]), sep))
    columns = (
        np.array(_as_inert(column.distinct, sep), dtype=object)[column.codes[order]]
        for column in (*own.values(), *added.values())
    )
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue(), n_rows


def _model_columns(
    fit: Fit, typer: ColumnTyper, as_text: Collection[str], n_rows: int
) -> pd.DataFrame:
    """Return the columns that the model reads, typed as they were in its training data."""
    schema = fit.schema
    used = (
        fit.variables_used if isinstance(fit, TreeFit | EnsembleFit) else range(len(schema.names))
    )
    kinds: dict[str, str] = {}
    levels: dict[str, tuple[str, ...]] = {}
    for predictor in (schema.predictors[at] for at in used):
        for name in names_in(node_of(predictor)):
            kinds[name] = kinds.get(name, "") if predictor.expression else predictor.kind
            levels[name] = levels.get(name) or predictor.levels
    if not isinstance(fit, TreeFit):
        kinds |= {name: "numeric" for text in schema.offsets for name in names_in(parse(text))}
    kinds |= {name: read.kind for name, read in schema.memory.inputs.items() if name in kinds}

    columns = {}
    for name, kind in kinds.items():
        if header := _find_column(name, typer.columns, taken=schema.names):
            stated = "character" if header in as_text else CLASS_OF_KIND.get(kind)
            values = pd.Series(typer.typed(header, stated))
            is_text = stated == "character"
            columns[name] = _as_levels(values, levels.get(name, ()), header) if is_text else values
    # The others are there only to be suggested if a column is missing.
    others = {name: np.nan for name in typer.columns if name not in columns}
    return pd.DataFrame(columns | others, index=pd.RangeIndex(n_rows))


def _find_column(name: str, headers: Collection[str], taken: Collection[str]) -> str | None:
    """Return the header that spells `name`, perhaps in capitals or with spaces for R's dots."""
    if name in headers:
        return name

    def letters(text: str) -> str:
        return re.sub(r"[ ._-]+", ".", fold(text))

    alike = [text for text in headers if letters(text) == letters(name) and text not in taken]
    if len(alike) > 1:
        raise FileError(f"Both {alike[0]!r} and {alike[1]!r} could be {name!r}. Rename one.")
    return alike[0] if alike else None


def _as_levels(cells: pd.Series, levels: tuple[str, ...], name: str) -> pd.Series:
    """Spell each cell as the model's level that it stands for. A blank is missing, or a level."""
    if not levels:
        return cells
    as_read = tidy(levels)  # a model may have been fitted on labels with stray spaces
    exact = _unambiguous(as_read, levels)
    words = _unambiguous(list(map(fold, as_read)), levels)
    unknown = sorted(set(cells.dropna().unique()).difference(levels))
    respelled = {
        cell: words[fold(cell)]
        for cell in unknown
        if cell not in exact and fold(cell) in words and is_word(cell)
    }
    if respelled:
        changes = [f"{cell!r} as {level!r}" for cell, level in respelled.items()]
        warn(f"Column {name!r} is spelled differently in the model: read {', '.join(changes[:5])}.")
    if changed := respelled | {cell: exact[cell] for cell in unknown if cell in exact}:
        cells = cells.map(changed).fillna(cells)
    return cells if "" in levels else cells.mask(cells == "")


def _unambiguous(keys: list[str], levels: tuple[str, ...]) -> dict[str, str]:
    counts = Counter(keys)
    return {key: level for key, level in zip(keys, levels, strict=True) if counts[key] == 1}


def _predictions(
    fit: Any, newdata: pd.DataFrame, unseen: Unseen, mark: str
) -> tuple[dict[str, TextColumn], Floats]:
    """Return the columns to add, and the probabilities among them as numbers."""
    levels = fit.schema.response.levels
    if levels:
        classes = fit.predict(newdata, type="class", unseen=unseen)
        probabilities = fit.predict(newdata, type="prob", unseen=unseen).to_numpy()
        added = {"prediction": _labelled(levels, classes.cat.codes.to_numpy())}
        for level, column in zip(levels, probabilities.T, strict=True):
            added[f"prob_{level}"] = _spelled(column, mark)
    else:
        scale = "vector" if isinstance(fit, TreeFit) else "response"
        numbers = fit.predict(newdata, type=scale, unseen=unseen).to_numpy()
        added, probabilities = {"prediction": _spelled(numbers, mark)}, np.empty((0, 0))
    if isinstance(fit, TreeFit):
        added["reason"] = TextColumn(fit.reasons(newdata, unseen=unseen))
    return added, probabilities


def _spelled(numbers: Floats, mark: str) -> TextColumn:
    codes, distinct = pd.factorize(numbers)
    return _labelled([f"{number:.15g}".replace(".", mark) for number in distinct.tolist()], codes)


def _labelled(labels: Sequence[str], codes: Ints) -> TextColumn:
    """A code of -1 is missing, and gives a blank."""
    return TextColumn(np.array([*labels, ""], dtype=object)[codes])


def _as_inert(cells: list[str], sep: str) -> list[str]:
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
