"""Evaluating expressions on a table, and remembering what new data will need."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rtree.base.caller import caller_variables
from rtree.base.errors import DataError, FormulaError, RtreeError
from rtree.base.messages import counted, suggest
from rtree.columns.coercion import as_labels, conform, numbers_if_meant, used_codes, without_blanks
from rtree.columns.column import Column, as_array, read_column
from rtree.columns.levels import (
    Novelty,
    code_levels,
    fold,
    labelled_as_numbers,
    note_unseen,
    respell_levels,
)
from rtree.columns.source import Source
from rtree.formulas.functions import FUNCTIONS, Function
from rtree.formulas.operators import CONSTANTS, apply_binary, apply_unary
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import (
    Call,
    Chain,
    Group,
    Keyword,
    Name,
    Node,
    Number,
    Text,
    Unary,
    names_in,
)
from rtree.formulas.tokens import tokenize

NO_ROWS = np.empty(0)
UNKNOWN_UNIT = (
    "A model from R does not record whether its cuts are in seconds, hours or days. In R, fit it "
    'on a column of plain numbers, such as as.numeric(b - a, units = "hours").'
)


@dataclass(frozen=True, eq=False)
class Memory:
    """What a fit's expressions need in order to compute any new row as they did in the fit."""

    # The caller's variables, such as k in I(x * k).
    constants: dict[str, Column] = field(default_factory=dict)
    # The type of each column that an expression read, without its rows. Of unordered levels, only
    # those are kept that the formula's text or the other two fields hold anyway.
    inputs: dict[str, Column] = field(default_factory=dict)
    # What calls such as scale(x) and mean(x) found in the training rows, by their text.
    learned: dict[str, Column] = field(default_factory=dict)


class Scope:
    """Names resolve to columns, then to the caller's variables. Functions have their own table.

    Without a `memory`, the scope is for a fit and fills a new one. With one, it is for new data.
    """

    def __init__(self, source: Source, memory: Memory | None = None) -> None:
        self.source = source
        self.n_rows = len(source.index)
        self.fitting = memory is None
        self.memory = memory or Memory()
        self._inputs: dict[str, Column] = {}
        # The labels that the variable being evaluated looks for.
        self._named: set[str] = set()
        # Descriptions of the levels met that the fit never saw.
        self.novelties: list[Novelty] = []

    def variable(self, node: Node) -> Column:
        """Evaluate a whole variable of a formula, which has a value for every row."""
        if isinstance(node, Name) and node.name in self.source.positions:
            column = self.source.read(node.name)
            return numbers_if_meant(column, node.name) if self.fitting else column
        with np.errstate(all="ignore"):
            column = self._evaluate(node, per_row=True)
        if column.values.shape[-1] != self.n_rows:
            raise DataError(
                f"{spell(node)} has {counted(column.values.shape[-1], 'value')}, "
                f"but {self.source.argument} has {counted(self.n_rows, 'row')}."
            )
        if self.fitting and self._named:
            self._keep_named_levels(node)
        return column

    def setting(self, node: Node) -> Column:
        """Evaluate an argument that sets a function up, such as the knots of a spline."""
        return self._evaluate(node, per_row=False)

    def outcome(self, node: Node) -> Column:
        """Like `variable`, for a response. It is missing wherever its text is blank."""
        column = without_blanks(self.variable(node))
        if isinstance(node, Name) or _asks_about_blanks(node):
            return column
        for name in self._inputs.keys() & set(names_in(node)):
            read = self._inputs[name]
            if (filled := without_blanks(read)) is not read:
                is_blank = np.isnan(filled.values) & ~np.isnan(read.values)
                column = column._replace(values=np.where(is_blank, np.nan, column.values))
        return column

    def _keep_named_levels(self, node: Node) -> None:
        """Remember how the data spelled the levels that a term such as ``g == "a"`` looks for."""
        named, self._named = set(map(fold, self._named)), set()
        for name in self._inputs.keys() & set(names_in(node)):
            column, noted = self._inputs[name], self.memory.inputs[name]
            if column.has_levels and not column.ordered:
                used = (column.levels[code] for code in used_codes(column.values))
                levels = {*noted.levels, *(level for level in used if fold(level) in named)}
                self.memory.inputs[name] = noted._replace(levels=tuple(sorted(levels)))

    def _evaluate(self, node: Node, per_row: bool) -> Column:
        """`per_row` is false inside a setting, such as the breaks of ``cut``."""
        match node:
            case Name(name):
                column = self._look_up(name, per_row)
                if name in self.memory.constants:
                    self._named.update(column.levels)
                return column
            case Number(value):
                return Column(np.array([value]))
            case Text(text):
                self._named.add(text)
                return Column(np.zeros(1), "text", (text,))
            case Keyword(word):
                return CONSTANTS[word]
            case Group(inner):
                return self._evaluate(inner, per_row)
            case Unary(operator, operand):
                return _explained(node, apply_unary, operator, self._evaluate(operand, per_row))
            case Chain(operands, operators):
                result = self._evaluate(operands[0], per_row)
                for operator, operand in zip(operators, operands[1:], strict=True):
                    right = self._evaluate(operand, per_row and operator != "%in%")
                    if operator == "-" and not self._inputs.keys() <= self.memory.inputs.keys():
                        _refuse_difference_of_times(result, right, node)
                    result = _explained(node, apply_binary, operator, result, right)
                return result
            case Call():
                function = _find_function(node.function)
                if function.summarises:
                    return self._remember(node, lambda: self._call(node, function, True))
                return self._call(node, function, per_row)

    def _call(self, node: Call, function: Function, per_row: bool) -> Column:
        positional, named = function.bind(node)
        read = self._as_labels if function.reads_labels else self._evaluate
        values = [read(argument, per_row) for argument in positional]
        settings = {
            name: read(argument, per_row and name not in function.settings)
            for name, argument in named.items()
        }
        compute = partial(function.compute, *values, **settings)
        if not function.learns:
            return _explained(node, compute)
        result = _explained(node, partial(compute, remember=partial(self._remember, node)))
        learned = self.memory.learned.get(spell(node, exact=True))
        if learned and learned.has_levels:
            note_unseen(as_labels(settings["x"]), result.values, spell(named["x"]), self.novelties)
        return result

    def _as_labels(self, node: Node, per_row: bool) -> Column:
        """Like `_evaluate`, but a column of long integers keeps all its digits, as levels."""
        column = self._evaluate(node, per_row)
        if isinstance(node, Name) and node.name in self.source.positions and column.has_lost_digits:
            exact = self.source.read(node.name, as_levels=True)
            return exact if exact.has_levels else column
        return column

    def _remember(self, node: Call, learn: Callable[[], Column]) -> Column:
        key = spell(node, exact=True)
        if key not in self.memory.learned:
            if not self.fitting:
                raise FormulaError(
                    f"{spell(node)} depends on the training rows, and this model does not hold "
                    "its value. Compute the term as a column and fit again."
                )
            self.memory.learned[key] = learn()
        self._named.update(self.memory.learned[key].levels)
        return self.memory.learned[key]

    def _look_up(self, name: str, per_row: bool) -> Column:
        if name in self.memory.constants:
            return self.memory.constants[name]
        if self.fitting and not per_row and name in self.source.positions and self.n_rows > 1:
            raise FormulaError(
                f"The column {name} stands where a fixed set of values is needed, so a row's "
                "result would depend on the other rows. List the values with c()."
            )
        if name not in self._inputs:
            if name in self.source.positions:
                self._inputs[name] = self._read_input(name)
            elif self.fitting:
                return self._from_caller(name, per_row)
            elif name in CONSTANTS and name not in self.memory.inputs:
                return CONSTANTS[name]
            else:
                raise DataError(self.source.describe_absence(name))
        return self._inputs[name]

    def _read_input(self, name: str) -> Column:
        noted = self.memory.inputs.get(name)
        column = self.source.read(name, as_levels=noted is not None and noted.kind == "factor")
        if self.fitting:
            return self._note_input(name, numbers_if_meant(column, name))
        if name not in self.memory.inputs:  # R records no type for the columns inside a term.
            refuse_durations(column, name)
            return conform(column, "datetime", name) if column.held_as == "zoned_time" else column
        fitted = self.memory.inputs[name]
        column = conform(column, fitted.kind, name, fitted.held_as)
        if not column.has_levels:
            column = column._replace(held_as=fitted.held_as)
        elif fitted.held_as in ("integer", "double") and column.held_as != "float32":
            column = labelled_as_numbers(column, fitted.held_as)
        if fitted.ordered:
            return fitted._replace(
                values=code_levels(
                    column, fitted.levels, name, self.novelties, held_as=fitted.held_as
                )
            )
        return respell_levels(column, fitted.levels, fitted.held_as) if fitted.levels else column

    def _note_input(self, name: str, column: Column) -> Column:
        levels = column.levels if column.ordered else ()
        self.memory.inputs[name] = column._replace(values=NO_ROWS, levels=levels, originals=())
        return column

    def _from_caller(self, name: str, per_row: bool) -> Column:
        value = caller_variables().get(name)
        if isinstance(value, set | frozenset) and not per_row:
            value = sorted(value, key=str)
        if not (np.isscalar(value) or is_vector(value) or hasattr(value, "isoformat")):
            if name in CONSTANTS:
                return CONSTANTS[name]
            raise FormulaError(self.source.describe_absence(name))
        column = read_column(as_array(value, name), name)
        if per_row and is_vector(value) and len(column.values) != 1:
            # It counts as a column: new data must bring their own, and it is not stored.
            self.source.pair(value, name)
            self._inputs[name] = self._note_input(name, column)
        else:
            self.memory.constants[name] = column._replace(values=column.values.copy())
        return column


def refuse_durations(column: Column, name: str) -> None:
    if column.held_as == "duration":
        raise DataError(f"{name!r} holds durations. {UNKNOWN_UNIT}")


def _refuse_difference_of_times(left: Column, right: Column, node: Node) -> None:
    if {left.kind, right.kind} in ({"datetime"}, {"datetime", "date"}):
        raise DataError(f"R picks the unit of {spell(node)} from the rows at hand. {UNKNOWN_UNIT}")


def is_vector(value: object) -> bool:
    if isinstance(value, list | tuple | range):
        return True
    is_array = hasattr(value, "__array__") and hasattr(value, "__len__")
    return is_array and not isinstance(value, type) and len(getattr(value, "shape", "1")) == 1


def _asks_about_blanks(node: Node) -> bool:
    """Say whether a blank is what an expression tests for, as in ``reason != ""``."""
    return any(
        token.text in ("nchar", "is.na") or (token.kind == "text" and not token.text[1:-1].strip())
        for token in tokenize(spell(node))
    )


def _find_function(name: str) -> Function:
    function = FUNCTIONS.get(name.removeprefix("np.").removeprefix("numpy."))
    # numpy's variance divides by n, and R's by n - 1.
    if function is None or name.endswith(".var"):
        raise FormulaError(
            f"Formulas have no function {name}().{suggest(name, FUNCTIONS)} "
            "Any other transformation can be computed as a column of the data."
        )
    return function


def _explained(node: Node, compute: Callable[..., Column], *operands: object) -> Column:
    """Name the expression in any error that computing it raises."""
    try:
        return compute(*operands)
    except RtreeError as error:
        raise type(error)(f"In {spell(node)}: {error}") from None
