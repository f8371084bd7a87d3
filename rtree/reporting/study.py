"""The rows and columns that a report works on, checked and dealt into three parts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import DataError, FormulaError
from rtree.base.messages import counted, listing
from rtree.columns.coercion import as_factor, used_codes
from rtree.columns.column import SECONDS_PER_DAY, Column
from rtree.evaluation.outcomes import rarer_class, read_outcome
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import variable_name
from rtree.formulas.syntax import Name
from rtree.formulas.terms import Formula, read_formula
from rtree.frame.model_frame import ModelFrame, Options, build, open_data
from rtree.frame.schema import Predictor, Response, Schema
from rtree.metrics.folds import grouped_folds
from rtree.rcompat.labels import quote_name
from rtree.reporting import checks, copies
from rtree.reporting.checks import Finding

TRAINING, TUNING, TEST = PARTS = ("training", "tuning", "test")
# The rows are dealt into equal folds, and these are the folds' parts.
_PART_OF_FOLD = np.array([0, 0, 0, 1, 2])


@dataclass(frozen=True, eq=False)
class Study:
    rows: ModelFrame
    event: int
    # Rows that record the same case share a group.
    groups: Ints
    # Each row's position in PARTS.
    parts: Ints
    findings: list[Finding]

    @property
    def response(self) -> Response:
        assert self.rows.schema.response is not None
        return self.rows.schema.response

    @property
    def event_name(self) -> str:
        return f"{self.response.name} = {self.response.levels[self.event]}"

    @property
    def formula(self) -> str:
        """The formula for a table from `labelled`."""
        return f"{quote_name(self.response.name)} ~ ."

    def within(self, part: str) -> Flags:
        return np.asarray(self.parts == PARTS.index(part))

    def is_event(self, part: str) -> Flags:
        return np.asarray(self.rows.y[self.within(part)] == self.event)

    def x(self, part: str) -> Floats:
        return self.rows.x[:, self.within(part)]

    def labelled(self, part: str) -> pd.DataFrame:
        """Return a part's predictors and outcome as a table."""
        codes = self.rows.y[self.within(part)].astype(np.int8)
        classes = pd.Categorical.from_codes(codes, dtype=self.response.dtype)
        outcome = pd.Series(classes, name=self.response.name)
        return pd.concat([as_table(self.rows.schema, self.x(part)), outcome], axis="columns")


def prepare_study(formula: str, data: Any, positive: object, rng: np.random.Generator) -> Study:
    source = open_data(formula, data)
    parsed, scope = read_formula(formula, source.names), Scope(source)
    outcome, known = _two_classes(formula, scope)
    _check_terms(parsed, source.names)
    columns = {}
    for node in parsed.variables:
        column = scope.variable(node)
        columns[variable_name(node)] = column._replace(values=column.values[..., known])
    groups, unusable = _screen(columns)
    terms = tuple((node,) for node in parsed.variables if variable_name(node) not in unusable)
    if not terms:
        raise DataError(
            f"No predictor is left: {listing(list(unusable))} can only be constant, empty or "
            "identify the rows. Add columns that describe them."
        )
    options = Options(None, None, "na_pass", "class", "missing", False)
    rows = build(replace(parsed, terms=terms, removed=()), scope, outcome, options)
    assert rows.schema.response is not None
    event = rarer_class(rows.y) if positive is None else rows.schema.response.code(positive)
    parts = _deal(rows, groups, rng)
    findings = [
        *checks.likely_leaks(rows, rows.y == event, parts == 0),
        *unusable.values(),
        *_row_findings(rows, groups),
        *checks.near_duplicates(rows),
        *checks.awkward_columns(rows, parts == 0),
    ]
    return Study(rows, event, groups, parts, findings)


def as_table(schema: Schema, x: Floats) -> pd.DataFrame:
    """Turn coded predictors back into columns of their own types."""
    columns = {p.name: as_column(p, row) for p, row in zip(schema.predictors, x, strict=True)}
    return pd.DataFrame(columns)


def as_column(predictor: Predictor, values: Floats) -> Any:
    if predictor.levels:
        codes = np.nan_to_num(values, nan=-1).astype(np.int32)
        return pd.Categorical.from_codes(codes, list(predictor.levels), predictor.ordered)
    if predictor.kind == "logical":
        return pd.arrays.BooleanArray(values == 1, np.isnan(values))
    if predictor.kind in ("date", "datetime"):
        seconds = values * (SECONDS_PER_DAY if predictor.kind == "date" else 1)
        return np.round(seconds * 1e6).astype("datetime64[us]")
    return values


def _two_classes(formula: str, scope: Scope) -> tuple[Column, Ints]:
    """Return the outcome of every row, without unused levels, and the rows where it is known."""
    response, y, known = read_outcome(formula, scope, "class")
    if len(classes := used_codes(y)) != 2:
        raise DataError(
            f"A report needs an outcome of two classes, but {response.name} has {len(classes):,}: "
            f"{listing([response.levels[code] for code in classes])}. Correct the labels, or put "
            f'a comparison on the left of the formula, as in I(y == "a") ~ .'
        )
    values = np.full(scope.n_rows, np.nan)
    values[known] = y
    column = Column(values, "factor", response.levels, originals=response.originals)
    return as_factor(column, response.name), known


def _check_terms(formula: Formula, names: list[str]) -> None:
    if formula.offsets or not formula.terms or len(formula.terms[-1]) > 1:
        raise FormulaError(
            "A report gives the same predictors to three models, so its formula lists at least "
            'one, without interactions or offsets: "churn ~ ." or "churn ~ age + log(income)".'
        )
    for node in formula.removed:
        if isinstance(node, Name) and node.name not in names:
            raise FormulaError(f"The formula removes {node.name!r}, which is not a column.")


def _screen(columns: dict[str, Column]) -> tuple[Ints, dict[str, Finding]]:
    """Group the rows that record one case, and find the columns to leave out."""

    def vectors(names: Any) -> list[Floats]:
        return [row for name in names for row in np.atleast_2d(columns[name].values)]

    whole_rows = copies.find_copies(vectors(columns))
    # An identifier is known by its values all differing, which copied rows would hide.
    unusable = checks.unusable_columns(columns, whole_rows == np.arange(len(whole_rows)))
    links = [whole_rows]
    if unusable and (kept := [name for name in columns if name not in unusable]):
        links.append(copies.find_copies(vectors(kept)))
    for name, finding in unusable.items():
        if finding.check == checks.IDENTIFIER:
            links.append(copies.find_repeats(columns[name].values))
    return copies.join(links), unusable


def _deal(rows: ModelFrame, groups: Ints, rng: np.random.Generator) -> Ints:
    assert rows.schema.response is not None
    rarer = rarer_class(rows.y)
    is_rarer = rows.y == rarer
    parts = _PART_OF_FOLD[grouped_folds(groups, is_rarer.astype(int), len(_PART_OF_FOLD), rng)]
    fewest = len(np.unique(groups[is_rarer]))
    if fewest < len(_PART_OF_FOLD) or len(np.unique(parts[~is_rarer])) < len(PARTS):
        raise DataError(
            f"A report needs at least {len(_PART_OF_FOLD)} different rows of each class, to fit, "
            f"tune and test on separate rows. {rows.schema.response.name} is "
            f"{rows.schema.response.levels[rarer]!r} in {fewest:,}."
        )
    return parts


def _row_findings(rows: ModelFrame, groups: Ints) -> list[Finding]:
    assert rows.schema.response is not None
    findings = []
    if rows.n_dropped:
        detail = f"The outcome is missing in {counted(rows.n_dropped, 'row')}."
        findings.append(
            Finding("Gaps", rows.schema.response.name, detail, "Those rows are left out.")
        )
    if repeats := len(groups) - len(np.unique(groups)):
        detail = f"{counted(repeats, 'row')} with the predictors or identifier of an earlier row."
        action = "Kept with that row, so that no model is tested on a row it has seen."
        findings.append(Finding("Duplicate rows", "", detail, action))
    return findings
