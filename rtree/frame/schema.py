"""What a fit remembers of its columns, and the coding of new data to match."""

import datetime as dt
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice
from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError, FormulaError
from rtree.base.messages import counted, listing, suggest
from rtree.columns.coercion import as_labels, conform, without_blanks
from rtree.columns.column import Column, HeldAs, Scalar
from rtree.columns.levels import Novelty, code_levels, match_respelled, report_unseen
from rtree.columns.source import BLANK_OF, Source, matrix_names
from rtree.formulas.scope import NO_ROWS, Memory, Scope, refuse_durations
from rtree.formulas.spelling import spell, variable_name
from rtree.formulas.syntax import Name, Node, names_in, parse
from rtree.rcompat.labels import label_of
from rtree.sources.opening import is_source, load_source

Kind = Literal["numeric", "logical", "date", "datetime", "factor"]
ResponseKind = Literal["class", "numeric", "cbind", "surv"]
NaRule = Literal["na_pass", "na_rpart", "na_omit", "na_fail", "na_roughfix"]
Unseen = Literal["warn", "error"]

EVENT_WORDS = (("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1", "0"), ("1.0", "0.0"))
FEWEST_COLUMNS_FOR_BLOCKS = 100
_PLAIN_CELLS = (np.float64, np.int64)


class Predictor(NamedTuple):
    name: str
    levels: tuple[str, ...] = ()
    ordered: bool = False
    kind: Kind = "numeric"
    # The R expression that computes it. Empty for the column called `name`.
    expression: str = ""
    # Which column it is of a matrix such as poly(x, 2).
    part: int = 0
    # The user's own value for each level, where that is not the label itself.
    originals: tuple[Any, ...] = ()
    held_as: HeldAs = ""
    # Whether some labels were left out on saving, so that an unknown one need not be new.
    withholds_levels: bool = False
    # An unused level that stands for any unknown label. None if those count as missing.
    other_level: int | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of its codes: a factor's levels, or FALSE and TRUE."""
        return ("FALSE", "TRUE") if self.kind == "logical" else self.levels


@dataclass(frozen=True)
class Response:
    name: str
    # R's labels of the classes. Empty unless `kind` is "class".
    levels: tuple[str, ...] = ()
    kind: ResponseKind = "numeric"
    # The user's own value for each class, where that is not the label itself.
    originals: tuple[Any, ...] = ()
    ordered: bool = False
    expression: str = ""
    # Whether R would hold it as integers, whose mean it rounds differently.
    is_integer: bool = False

    def __post_init__(self) -> None:
        if self.levels:
            object.__setattr__(self, "kind", "class")

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        """The classes as the user's own values."""
        classes = pd.Index(list(self.originals or self.levels), tupleize_cols=False)
        return pd.CategoricalDtype(classes, ordered=self.ordered)

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        """The classes as the user's own numbers or booleans, and otherwise as labels."""
        are_plain = all(isinstance(value, Scalar) for value in self.originals)
        return (self.originals if are_plain else ()) or self.levels

    def value(self, code: int) -> Any:
        """Return the user's own value for the class at this position."""
        return self.dtype.categories.tolist()[code]

    def event(self, counts: Floats | Ints, positive: object = None) -> int:
        """Return the position of the class of interest, given how many rows each class has.

        That is `positive`; or else "yes", "true" or 1 against its opposite; or else the rarest
        class that occurs, the last of them on a tie.
        """
        if positive is not None:
            return self.code(positive)
        present = np.flatnonzero(counts) if len(counts) > 2 else np.arange(len(counts))
        words = {self.levels[code].strip().casefold(): int(code) for code in present}
        for event, other in EVENT_WORDS:
            if words.keys() == {event, other} and len(present) == 2:
                return words[event]
        return int(present[::-1][np.argmin(np.asarray(counts)[present][::-1])])

    def code(self, label: object) -> int:
        """Return the position of a class, given R's label or the user's own value."""
        text = label_of(label)
        code = match_respelled(text, not isinstance(label, str), self.levels)
        if code is None and isinstance(label, dt.date | dt.timedelta) and label in self.originals:
            code = self.originals.index(label)
        if code is None:
            raise ArgumentError(
                f"{label!r} is not a class of {self.name}, which has "
                f"{listing(self.levels) or 'none'}.{suggest(text, self.levels)}"
            )
        return code


@dataclass(frozen=True, eq=False)
class Schema:
    formula: str
    predictors: tuple[Predictor, ...]
    response: Response | None
    # The R expressions whose sum is the offset.
    offsets: tuple[str, ...] = ()
    na_rule: NaRule = "na_pass"
    memory: Memory = field(default_factory=Memory)
    # How the training file was read, to settle what a file of new data leaves open.
    file_format: dict[str, Scalar] = field(default_factory=dict)

    @classmethod
    def from_terms(
        cls,
        formula: str,
        terms: Sequence[str],
        response: Response | None,
        *,
        levels: Mapping[str, Sequence[str]] | None = None,
        ordered: Collection[str] = (),
        kinds: Mapping[str, Kind] | None = None,
        predvars: Mapping[str, str] | None = None,
        widths: Mapping[str, int] | None = None,
    ) -> Self:
        """Build the schema of a model that was fitted in R.

        `terms` are R's term labels, such as ``log(x)``, with odd names in backticks. The mappings
        are keyed by the same labels, less the backticks around a whole name. `predvars` gives
        the calls that hold a fit's state, such as ``scale(x, center = 2, scale = 3)``, and
        `widths` the number of columns of a matrix term.
        """
        predictors = []
        for term in terms:
            node = parse(term)
            name = variable_name(node)
            own = tuple((levels or {}).get(name, ()))
            kind = "factor" if own else (kinds or {}).get(name, "numeric")
            expression = (predvars or {}).get(name) or expression_of(node)
            predictor = Predictor(name, own, name in ordered, kind, expression)
            predictors += matrix_parts(predictor, (widths or {}).get(name, 1))
        return cls(formula, tuple(predictors), response)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(predictor.name for predictor in self.predictors)

    @cached_property
    def n_levels(self) -> Ints:
        """The number of levels of each predictor, 0 where it is not a factor."""
        return np.array([len(predictor.levels) for predictor in self.predictors], dtype=np.int64)

    @cached_property
    def is_ordered(self) -> Flags:
        return np.array([predictor.ordered for predictor in self.predictors], dtype=bool)

    @cached_property
    def inputs(self) -> dict[str, Column]:
        """The type, without rows, of each column that a predictor or an expression reads."""
        plain = {
            p.name: Column(NO_ROWS, p.kind, p.levels, p.ordered, p.originals, held_as=p.held_as)
            for p in self.predictors
            if not p.expression
        }
        return self.memory.inputs | plain

    @cached_property
    def inputs_with_blanks(self) -> frozenset[str]:
        """The columns in which a missing value stands for the training file's blank."""
        marked = (key for key in self.file_format if key.startswith(BLANK_OF))
        return frozenset(key.removeprefix(BLANK_OF) for key in marked).intersection(self.inputs)

    @cached_property
    def _plain_numbers(self) -> tuple[pd.Index, Ints, Flags]:
        """The predictors that are columns of numbers: names, positions, and which had 4 bytes."""
        is_plain = [
            p.kind == "numeric" and not p.expression and p.held_as != "duration"
            for p in self.predictors
        ]
        were_float32 = np.array([p.held_as == "float32" for p in self.predictors])[is_plain]
        return pd.Index(self.names)[is_plain], np.flatnonzero(is_plain), were_float32

    def encode(
        self, newdata: Any, used: Iterable[int] | None = None, unseen: str = "warn"
    ) -> tuple[Floats, pd.Index]:
        """Return ``x[variable, row]`` and the rows' index.

        `used` holds the positions of the predictors that are needed, or a flag for each one.
        The others may be absent, and their entries are zero.
        """
        scope = self.open(newdata)
        return self.encode_predictors(scope, used, unseen), scope.source.index

    def in_memory(self, data: Any, with_response: bool = True) -> Any:
        """Load the fit's columns, if `data` is a source. Anything else is returned as it is."""
        if not is_source(data):
            return data
        terms = [*map(node_of, self.predictors), *map(parse, self.offsets)]
        terms += [node_of(self.response)] if self.response and with_response else []
        return load_source(data, {name for node in terms for name in names_in(node)}, self)

    def open(self, data: Any, argument: str = "newdata") -> Scope:
        """Prepare to evaluate the fit's expressions on other data."""
        data = self.in_memory(data, with_response=argument != "newdata")
        source = Source(data, argument, self.inputs_with_blanks)
        is_bare = isinstance(data, np.ndarray | list) and source.names[:1] == matrix_names(1)
        if is_bare and not self.formula and len(source.names) != len(self.predictors):
            raise DataError(
                f"{argument} has {counted(len(source.names), 'column')}, "
                f"but the model was fitted on {len(self.predictors)}."
            )
        return Scope(source, self.memory)

    def encode_predictors(self, scope: Scope, used: Iterable[int] | None, unseen: str) -> Floats:
        check_choice("unseen", unseen, ("warn", "error"))
        x = np.empty((len(self.predictors), scope.n_rows))
        is_wanted = np.zeros(len(x), bool)
        is_wanted[_positions(used, len(x))] = True
        is_unread = is_wanted.copy()
        if np.count_nonzero(is_wanted) >= FEWEST_COLUMNS_FOR_BLOCKS:
            names, lines, were_float32 = self._plain_numbers
            is_unread[scope.source.read_plain_numbers(names, x, lines, were_float32)] = False
        x[~is_wanted] = 0.0
        for position in is_unread.nonzero()[0].tolist():
            x[position] = encode_predictor(self.predictors[position], scope)
        report_unseen(scope.novelties, unseen)
        return x

    def encode_offset(self, scope: Scope) -> Floats | None:
        if not self.offsets:
            return None
        return np.sum([scope.variable(parse(text)).values for text in self.offsets], axis=0)


def encode_predictor(predictor: Predictor, scope: Scope) -> Floats | float:
    name, kind, held_as = predictor.name, predictor.kind, predictor.held_as
    if predictor.expression:
        column = scope.variable(parse(predictor.expression))
    else:
        # In one row, a cell that needs no conversion is far cheaper than its column.
        cell = scope.source.only_cell(name)
        if type(cell) is str and cell in predictor.levels:
            return predictor.levels.index(cell)
        if (
            type(cell) in _PLAIN_CELLS
            and kind == "numeric"
            and held_as in ("", "double", "integer")
        ):
            return float(cell)
        column = scope.source.read(name, as_levels=kind == "factor")
        # R records durations and dates alike.
        if kind in ("date", "datetime") and held_as in ("", "time_or_duration"):
            refuse_durations(column, name)
            held_as = ""
    if kind == "factor":
        levels, originals = predictor.levels, predictor.originals
        novelties: list[Novelty] = []
        codes = code_levels(column, levels, name, novelties, originals, held_as)
        if not predictor.withholds_levels:
            is_pooled = predictor.other_level is not None
            scope.novelties += (own._replace(is_pooled=is_pooled) for own in novelties)
        if predictor.other_level is None:
            return codes
        is_label = ~np.isnan(without_blanks(as_labels(column)).values)
        return np.where(np.isnan(codes) & is_label, predictor.other_level, codes)
    if column.values.ndim == 1:
        return conform(column, kind, name, held_as).values
    if predictor.part >= len(column.values):
        raise FormulaError(f"{predictor.expression} does not have the column {name}.")
    return column.values[predictor.part]


def expression_of(node: Node) -> str:
    return "" if isinstance(node, Name) else spell(node, exact=True)


def node_of(variable: Predictor | Response) -> Node:
    """Return the syntax tree that computes a predictor or the response."""
    return parse(variable.expression) if variable.expression else Name(variable.name)


def matrix_parts(predictor: Predictor, width: int) -> list[Predictor]:
    """Return one predictor for each column of a term, named as R does."""
    if width == 1:
        return [predictor]
    return [
        predictor._replace(name=f"{predictor.name}{part + 1}", part=part) for part in range(width)
    ]


def _positions(used: Iterable[int] | None, count: int) -> Ints:
    if used is None:
        return np.arange(count)
    chosen = used if isinstance(used, np.ndarray) else np.array(list(used))
    return np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp, copy=False)
