"""The rows and columns that a report works on, checked and dealt into three parts."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError, FormulaError, RtreeError
from rtree.base.messages import counted, listing, suggest
from rtree.columns.coercion import as_factor, used_codes
from rtree.columns.column import Column
from rtree.columns.levels import fold, relabel
from rtree.columns.source import Source
from rtree.evaluation.outcomes import rarer_class, read_outcome
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import variable_name
from rtree.formulas.syntax import Name, names_in
from rtree.formulas.terms import Formula, read_formula
from rtree.frame.decoding import decoded
from rtree.frame.model_frame import ModelFrame, Options, build, open_data
from rtree.frame.schema import Predictor, Response
from rtree.metrics.folds import grouped_folds
from rtree.rcompat.labels import quote_name
from rtree.reporting import checks, leaks, people
from rtree.reporting.checks import Finding
from rtree.reporting.screening import screen_by_outcome, screen_rows

TRAINING, TUNING, TEST = PARTS = ("training", "tuning", "test")
# The rows are dealt into equal folds, and these are the folds' parts.
_PART_OF_FOLD = np.array([0, 0, 0, 1, 2])
# Columns are judged by the outcome on at most this many rows, none of them for testing.
MOST_ROWS_JUDGED = 50_000


@dataclass(frozen=True, eq=False)
class Study:
    rows: ModelFrame
    event: int
    # The rows of one customer, and copies of one row, share a group.
    groups: Ints
    # Each row's position in PARTS.
    parts: Ints
    findings: list[Finding]
    # Whether customers were found to have several rows.
    has_repeats: bool
    # The predictors whose levels the page must not show, and every level that it must not.
    private: frozenset[str]
    private_levels: frozenset[str]
    # The likely leaks that the models use, and those that they do not.
    kept_leaks: list[str]
    dropped_leaks: list[str]
    # The same rows with the dropped leaks among the predictors.
    rows_with_leaks: ModelFrame | None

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

    def groups_in(self, part: str) -> Ints:
        return self.groups[self.within(part)]

    def clusters(self, rows: Ints | slice = slice(None)) -> Ints | None:
        """Number the groups of some test rows, or return None if each row is one of its own."""
        codes, distinct = pd.factorize(self.groups_in(TEST)[rows])
        return codes if len(distinct) < len(codes) else None

    def n_groups(self) -> int:
        return len(pd.unique(self.groups))

    def fewest_tested(self) -> int:
        """Return how many different customers the smaller class has among the test rows."""
        groups, is_event = self.groups_in(TEST), self.is_event(TEST)
        return min(len(pd.unique(groups[each])) for each in (is_event, ~is_event))

    def x(self, part: str) -> Floats:
        return self.rows.x[:, self.within(part)]

    def labelled(self, part: str) -> pd.DataFrame:
        """Return a part's predictors and outcome as a table."""
        return self.table(self.rows.schema.predictors, self.x(part), self.rows.y[self.within(part)])

    def table(self, predictors: Sequence[Predictor], x: Any, y: Floats) -> pd.DataFrame:
        """Turn coded rows back into columns."""
        columns = {p.name: decoded(p, row) for p, row in zip(predictors, x, strict=True)}
        classes = pd.Categorical.from_codes(y.astype(np.int8), dtype=self.response.dtype)
        return pd.DataFrame(columns | {self.response.name: classes})


def prepare_study(
    formula: str, data: Any, positive: object, keep: Sequence[str], rng: np.random.Generator
) -> Study:
    source = open_data(formula, data)
    parsed, scope = read_formula(formula, source.names), Scope(source)
    outcome, known = _two_classes(formula, scope)
    _check_terms(parsed, source.names)
    columns = {
        variable_name(node): _rows_of(scope.variable(node), known) for node in parsed.variables
    }
    kept = _kept_terms(parsed, keep)
    table = _whole_table(source, parsed, columns, known)
    is_rarer = outcome.values[known] == rarer_class(outcome.values[known])
    groups, repeats, unusable = screen_rows(columns, table, is_rarer, kept)

    def without(left_out: Collection[str]) -> ModelFrame:
        terms = tuple((node,) for node in parsed.variables if variable_name(node) not in left_out)
        if not terms:
            raise DataError(
                f"No predictor is left: {listing(list(left_out))} can only be constant, empty, or "
                "identify rows or people. Add columns that describe them."
            )
        # A fresh scope remembers nothing of the columns that are left out.
        own, options = Scope(source), Options(None, None, "na_pass", "class", "missing", False)
        return build(
            replace(parsed, terms=terms, removed=()), own, _two_classes(formula, own)[0], options
        )

    rows = every = without(unusable)
    assert rows.schema.response is not None
    event = rows.schema.response.event(np.bincount(rows.y.astype(np.intp)), positive)
    folds = _deal(rows, groups, rng)
    parts = _PART_OF_FOLD[folds]
    judged = _some_groups(np.flatnonzero(parts != PARTS.index(TEST)), groups, is_rarer)
    sample = leaks.Sample(rows.y[judged] == event, groups[judged], folds[judged])
    usable = {
        name: _rows_of(each, judged) for name, each in columns.items() if name not in unusable
    }
    private = {
        name
        for name in usable
        if people.could_name_people(name, columns[name]) or people.names_people(name, columns[name])
    }
    by_outcome, dropped = screen_by_outcome(usable, sample, private, kept)
    found_leaks = [each.column for each in by_outcome if each.check == checks.LEAK]
    dropped_leaks = [name for name in found_leaks if name in dropped]
    if dropped:
        rows = without({*unusable, *dropped})
    findings = [
        *by_outcome,
        *repeats,
        *_missing_outcomes(rows),
        *unusable.values(),
        *checks.near_duplicates(rows),
        *checks.awkward_columns(rows, parts == 0),
    ]
    return Study(
        rows,
        event,
        groups,
        parts,
        findings,
        any(each.check == checks.REPEATS for each in repeats),
        frozenset(private),
        frozenset(level for name in (*private, *unusable) for level in columns[name].levels),
        [name for name in found_leaks if name not in dropped],
        dropped_leaks,
        every if dropped_leaks else None,
    )


def _rows_of(column: Column, rows: Ints) -> Column:
    is_whole = len(rows) == column.values.shape[-1]
    return column if is_whole else column._replace(values=column.values[..., rows])


def _kept_terms(formula: Formula, keep: Sequence[str]) -> set[str]:
    """Return the terms that `keep` names, by their own labels or by a column that they read."""
    labels = {
        variable_name(node): {variable_name(node), *names_in(node)} for node in formula.variables
    }
    known = set().union(*labels.values())
    for name in keep:
        if name not in known:
            raise ArgumentError(
                f"keep names {name!r}, which is not among the formula's predictors."
                f"{suggest(str(name), sorted(known))}"
            )
    return {term for term, own in labels.items() if own.intersection(keep)}


def _whole_table(
    source: Source, formula: Formula, columns: dict[str, Column], known: Ints
) -> dict[str, Column]:
    """Return every column but the outcome, and the index. Any of them can show the customer."""
    assert formula.response is not None
    table, outcome = {}, set(names_in(formula.response))
    for name in source.names:
        if name not in outcome:
            # A column that no model reads need not be readable.
            with suppress(RtreeError):
                column = columns.get(name) or _rows_of(source.read(name), known)
                if column.has_lost_digits:
                    column = _rows_of(source.read(name, as_levels=True), known)
                table[name] = _without_spelling(column)
    for place, label in enumerate(source.index.names):
        labels, name = source.index.get_level_values(place), f"{label or 'row label'}"
        if not labels.is_unique and name not in source.positions and name not in table:
            with suppress(RtreeError):
                column = Source({name: labels}).read(name, as_levels=True)
                table[name] = _without_spelling(_rows_of(column, known))
    return table


def _without_spelling(column: Column) -> Column:
    """Merge labels that differ in letter case or spaces, as a key may from one file to the next."""
    if column.kind != "text":
        return column
    folded = list(map(fold, column.levels))
    return relabel(column, folded) if len(set(folded)) < len(folded) else column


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


def _some_groups(rows: Ints, groups: Ints, is_rarer: Flags) -> Ints:
    """Thin out many rows evenly, unless that would leave few of the rarer class."""
    step = min(len(rows) // MOST_ROWS_JUDGED, np.count_nonzero(is_rarer[rows]) // 1000) or 1
    return rows[pd.util.hash_array(groups[rows]) % step == 0]


def _deal(rows: ModelFrame, groups: Ints, rng: np.random.Generator) -> Ints:
    assert rows.schema.response is not None
    rarer = rarer_class(rows.y)
    is_rarer = rows.y == rarer
    folds = grouped_folds(groups, is_rarer.astype(int), len(_PART_OF_FOLD), rng)
    parts = _PART_OF_FOLD[folds]
    fewest = len(np.unique(groups[is_rarer]))
    if fewest < len(_PART_OF_FOLD) or len(np.unique(parts[~is_rarer])) < len(PARTS):
        raise DataError(
            f"A report needs at least {len(_PART_OF_FOLD)} different rows of each class, to fit, "
            f"tune and test on separate rows. {rows.schema.response.name} is "
            f"{rows.schema.response.levels[rarer]!r} in {fewest:,}."
        )
    return folds


def _missing_outcomes(rows: ModelFrame) -> list[Finding]:
    assert rows.schema.response is not None
    detail = f"The outcome is missing in {counted(rows.n_dropped, 'row')}."
    finding = Finding(checks.MISSING, rows.schema.response.name, detail, "Those rows are left out.")
    return [finding] if rows.n_dropped else []
