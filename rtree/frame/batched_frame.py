"""A formula evaluated on a table that is larger than memory, a batch at a time.

A first pass finds examples of every level and type, which give a provisional schema. The second
codes the rows by it, and finds examples among the rows that are kept. `model_frame` then settles
the schema on the examples and a sample, so its rules and checks are those of a frame in memory.
"""

import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError, FormulaError, RtreeError, RtreeWarning
from rtree.base.limits import MAX_CLASSES
from rtree.base.repeated_warnings import warnings_once
from rtree.columns.coercion import check_level_count
from rtree.columns.column import SECONDS_PER_DAY
from rtree.columns.levels import code_levels
from rtree.columns.source import Source
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import spell, variable_name
from rtree.formulas.syntax import Call, Chain, Group, Name, Node, Unary, names_in
from rtree.formulas.terms import read_formula
from rtree.frame.examples import Examples, Sample, stacked
from rtree.frame.incomplete_rows import complete_rows, keep_rows
from rtree.frame.model_frame import (
    ModelFrame,
    Options,
    check_terms,
    free_columns,
    missing_in_removed,
    model_frame,
    open_data,
)
from rtree.frame.na_actions import rule_of
from rtree.frame.predictors import read_predictors
from rtree.frame.response import ResponseMode
from rtree.frame.rows import node_for, read_numbers, read_subset
from rtree.frame.schema import Schema
from rtree.sources.table import Batches, LazyTable

MOST_SAMPLED_ROWS, FEWEST_SAMPLED_ROWS, SAMPLED_CELLS = 2**17, 2**12, 2**22
SAMPLE_MARGIN = 1.2
_TOO_LARGE = "A table that is larger than memory="


class Rows(NamedTuple):
    """As in a `ModelFrame`."""

    x: Floats
    y: Floats
    weights: Floats | None
    offset: Floats | None


class Recoding(NamedTuple):
    """From the provisional codes of a factor, or values of a response, to the final codes."""

    old: Floats  # ascending
    new: Floats

    @classmethod
    def of(cls, old: Floats, new: Floats) -> "Recoding | None":
        distinct, first = np.unique(old, return_index=True)  # NaN comes last, and stays NaN.
        return None if np.array_equal(old, new, equal_nan=True) else cls(distinct, new[first])

    def __call__(self, values: Floats) -> Floats:
        return np.append(self.new, np.nan)[self.old.searchsorted(values)]


# By the position of a predictor, or under None for the response.
Recodings = dict[int | None, Recoding]


class Settled(NamedTuple):
    # The sample, a row of each level and class, one that lacks each predictor if any does, and the
    # rows with the least and greatest response, weight and offset. It has the final schema.
    examples: ModelFrame
    sample: ModelFrame
    n_rows: int
    n_dropped: int
    recodings: Recodings


@dataclass(eq=False)
class _Found:
    """What the kept rows of one part of the table show."""

    sample: Sample
    examples: Examples = field(default_factory=Examples)
    n_rows: int = 0
    n_dropped: int = 0


class BatchedFrame:
    """Takes the arguments of `model_frame`. Go through `batches` once, and then `settle`."""

    def __init__(
        self,
        formula: str,
        table: LazyTable,
        *,
        weights: Any = None,
        subset: Any = None,
        na_action: Any = None,
        response: ResponseMode = "auto",
        recode: Callable[[ModelFrame], ModelFrame] | None = None,
    ) -> None:
        """`recode` is a learner's own change to the levels or classes of a frame."""
        self.table, self._recode = table, recode
        self._options = Options(weights, subset, rule_of(na_action), response, "missing", True)
        _refuse_what_needs_all_rows(self._options)
        header = open_data(formula, pd.DataFrame(columns=table.selected))
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            self._formula = read_formula(formula, free_columns(header, weights=weights))
            check_terms(self._formula, interactions=False, allow_offset=True, needs_response=True)
            assert self._formula.response is not None
            self._response = self._formula.response
            self._texts = {
                name: node_for(text, header)
                for name, text in (("weights", weights), ("subset", subset))
                if text is not None
            }
            self._of_all_rows = self._survey(header)
            self._provisional = self._provisional_schema()
        size = SAMPLED_CELLS // len(table.selected)
        self._n_sampled = min(max(size, FEWEST_SAMPLED_ROWS), MOST_SAMPLED_ROWS)
        self._found: list[_Found] = []

    def __getstate__(self) -> dict[str, Any]:
        """A worker needs only what codes a batch."""
        unsent = ("table", "_recode", "_of_all_rows", "_found")
        return {name: value for name, value in vars(self).items() if name not in unsent}

    @property
    def n_predictors(self) -> int:
        return len(self._provisional.predictors)

    def batches(self) -> Generator[Rows, None, None]:
        """Yield the rows that are kept, in provisional codes."""
        self._found = [_Found(Sample(self._n_sampled))]
        with warnings_once():
            yield from self.encoded(self.table.numbered_batches(), self._found[0])

    def count_parts(self) -> list[int]:
        """In place of `batches`, leave the rows where they lie, and count those of each part."""
        share = SAMPLE_MARGIN * self._n_sampled / self.table.n_rows
        while True:
            self._found = self.table.map_parts(partial(self._examine, share))
            sizes = [own.n_rows for own in self._found]
            n_sampled = sum(len(part) for own in self._found for part in own.sample.parts)
            if n_sampled >= min(self._n_sampled, sum(sizes)):
                return sizes
            share = max(2 * share, SAMPLE_MARGIN * self._n_sampled / sum(sizes))

    def encoded(self, batches: Batches, found: _Found | None = None) -> Generator[Rows, None, None]:
        for batch in batches:
            rows, kept, n_dropped = self._encode(batch)
            if found:
                found.n_rows, found.n_dropped = (
                    found.n_rows + len(kept),
                    found.n_dropped + n_dropped,
                )
                found.sample.add(batch, kept)
            if found and len(kept):
                self._note_kept(found.examples, rows)
                found.examples.keep(batch, kept)
            if len(kept):
                rows.x[np.isinf(rows.x)] = np.nan
                yield rows

    def _examine(self, share: float, batches: Batches) -> _Found:
        found = _Found(Sample(self._n_sampled, share))
        deque(self.encoded(batches, found), maxlen=0)
        return found

    def settle(self) -> Settled:
        united, options = Sample(self._n_sampled), self._options
        united.parts = [part for own in self._found for part in own.sample.parts]
        sample, kept = united.rows(), (part for own in self._found for part in own.examples.parts)
        data = stacked([self._of_all_rows, *kept, sample])
        final = model_frame(
            self._formula.text,
            data,
            weights=options.weights,
            subset=options.subset,
            na_action=options.na_rule,
            response=options.response,
            allow_offset=True,
        )
        final = self._recode(final) if self._recode else final
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            old = self._encode(data)[0]
        factors = np.flatnonzero(final.schema.n_levels).tolist()
        recodings: dict[int | None, Recoding | None]
        recodings = {at: Recoding.of(old.x[at], final.x[at]) for at in factors}
        recodings[None] = Recoding.of(old.y, final.y)
        return Settled(
            final,
            final.take(final.index.isin(sample.index)),
            sum(own.n_rows for own in self._found),
            sum(own.n_dropped for own in self._found),
            {at: own for at, own in recodings.items() if own is not None},
        )

    def _survey(self, header: Source) -> pd.DataFrame:
        formula = self._formula
        nodes = [self._response, *formula.variables, *formula.offsets, *self._texts.values()]
        names = {name for node in nodes for name in names_in(node) if name in header.positions}
        calls = {call for node in nodes for call in _calls_in(node)}
        return stacked(chain(*self.table.map_parts(partial(_examples_in, names, calls))))

    def _provisional_schema(self) -> Schema:
        formula, scope = self._formula, Scope(open_data(self._formula.text, self._of_all_rows))
        if not formula.terms:
            raise FormulaError(f"The formula {formula.text!r} leaves no predictors.")
        predictors = read_predictors(formula.variables, scope, slice(None), scope.n_rows)[0]
        for own in predictors:
            check_level_count(len(own.levels), own.name)
        outcome = scope.outcome(self._response)
        if outcome.values.ndim > 1:
            raise DataError(f"{_TOO_LARGE} needs a response of one column. Use a sample of rows.")
        self._classes = outcome.levels if outcome.has_levels else None
        if "subset" in self._texts:
            read_subset(self._options.subset, scope.source)
        if "weights" in self._texts:
            read_numbers(self._options.weights, "weights", scope.source)
        # In brackets, a column counts as an expression, so the scope remembers its type and reads
        # it alike in every batch.
        for node in (self._response, *formula.offsets, *self._texts.values()):
            scope.variable(Group(node))
        for term, learned in scope.memory.learned.items():
            if not learned.has_levels:
                raise FormulaError(
                    f"{term} depends on all rows at once. {_TOO_LARGE} cannot have such a term. "
                    "Write its numbers into the formula, or compute it as a column."
                )
        offsets = tuple(spell(node, exact=True) for node in formula.offsets)
        return Schema(formula.text, tuple(predictors), None, offsets, memory=scope.memory)

    def _encode(self, batch: pd.DataFrame) -> tuple[Rows, Ints, int]:
        """Return the rows that are kept, their positions, and how many were incomplete."""
        schema, name = self._provisional, variable_name(self._response)
        scope = schema.open(batch, "data")
        x, offset = schema.encode_predictors(scope, None, "error"), schema.encode_offset(scope)
        if self._classes is not None:
            y = code_levels(scope.outcome(self._response), self._classes, name, [])
        elif isinstance(self._response, Name):
            y = scope.variable(Group(self._response)).values
        else:
            y = scope.outcome(self._response).values
        given = {name: scope.variable(Group(node)).values for name, node in self._texts.items()}
        weights, kept = given.get("weights"), np.arange(len(batch))
        if "subset" in given:
            x, kept = keep_rows(x, given["subset"] == 1), kept[given["subset"] == 1]
        extras = {"weights": weights, "offset": offset}
        keep = self._complete(
            x,
            {name: y[kept]},
            {name: own[kept] for name, own in extras.items() if own is not None},
            missing_in_removed(self._formula, scope.source, kept, self._options),
        )
        kept = kept[keep]
        weights, offset = (None if own is None else own[kept] for own in (weights, offset))
        return Rows(keep_rows(x, keep), y[kept], weights, offset), kept, len(keep) - len(kept)

    def _complete(self, x: Floats, *others: Any) -> Flags:
        rule = self._options.na_rule
        try:
            return complete_rows(rule, x, self._provisional.names, *others)[0]
        except DataError:  # One batch may well keep no rows.
            if rule == "na_fail" and x.shape[1]:
                raise
            return np.zeros(x.shape[1], bool)

    def _note_kept(self, examples: Examples, rows: Rows) -> None:
        for at, predictor in enumerate(self._provisional.predictors):
            examples.note_first((at, "missing"), np.isnan(rows.x[at]))
            if predictor.levels:
                examples.note_distinct(at, rows.x[at], predictor.levels)
            else:
                examples.note_first((at, "infinite"), np.isinf(rows.x[at]))
        examples.note_distinct("y", rows.y, self._classes or (), MAX_CLASSES)
        examples.note_first("fraction", rows.y != np.floor(rows.y))
        for name, values in ("y", rows.y), ("weights", rows.weights), ("offset", rows.offset):
            if values is not None:
                examples.note_extremes(name, values)
        if rows.weights is not None:
            weighty = np.where(rows.weights > 0, rows.y, np.nan)
            examples.note_distinct("y with weight", weighty, self._classes or (), MAX_CLASSES)


def _refuse_what_needs_all_rows(options: Options) -> None:
    for name, value in ("weights", options.weights), ("subset", options.subset):
        if value is not None and not isinstance(value, str):
            raise ArgumentError(
                f"{_TOO_LARGE} needs {name} as text: a column's name, or an R expression."
            )
    if options.na_rule == "na_roughfix":
        raise ArgumentError(
            f"{_TOO_LARGE} cannot have na_roughfix, which needs all rows at once. "
            "Leave the missing values in: trees allow for them."
        )


def _examples_in(names: set[str], calls: set[Call], batches: Batches) -> list[pd.DataFrame]:
    examples = Examples()
    for batch in batches:
        source = Source(batch)
        for name in names:
            _note_column(examples, source, name)
        for call in calls:
            # A term may fail for want of a level that another batch has.
            with suppress(RtreeError):
                if (column := Scope(source).variable(call)).has_levels:
                    examples.note_distinct(call, column.values, column.levels)
        examples.note_first("any row", np.ones(1, bool))
        examples.keep(batch)
    return examples.parts


def _note_column(examples: Examples, source: Source, name: str) -> None:
    array = source.array(source.positions[name])
    examples.note_first((name, array.dtype), np.ones(1, bool))
    column = source.read(name)
    is_missing = np.isnan(column.values)
    examples.note_first((name, "missing"), is_missing)
    # The kind of a column of times depends on whether any has a time of day.
    if column.kind == "datetime":
        examples.note_first((name, "time of day"), column.values % SECONDS_PER_DAY > 0)
    examples.note_first((name, column.kind, column.held_as), ~is_missing)
    if column.has_levels:
        examples.note_distinct(name, column.values, column.levels)


def _calls_in(node: Node) -> Iterator[Call]:
    match node:
        case Unary(_, inner) | Group(inner):
            yield from _calls_in(inner)
        case Chain(parts, _) | Call(_, parts, _):
            yield from [node] if isinstance(node, Call) else []
            for part in parts:
                yield from _calls_in(part)
