"""The columns that a formula needs of a table that is not in memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rtree.base.errors import FormulaError
from rtree.formulas.syntax import names_in, parse
from rtree.formulas.terms import is_formula, split_formula
from rtree.sources.opening import columns_named, is_source, open_source
from rtree.sources.sizes import Memory, read_memory
from rtree.sources.table import LazyTable

TOO_LARGE = (
    "rpart and gbm can fit a table of any size. For this, use a sample of the rows or fewer "
    "columns, or {}."
)


@contextmanager
def formula_source(
    formula: Any, data: Any, per_row: Iterable[Any], memory: Memory = None
) -> Iterator[LazyTable]:
    """Open a source, and select the columns of a formula and of arguments such as `weights`."""
    left, right = split_formula(formula)
    names, limit = [*(names_in(left) if left else ()), *names_in(right)], read_memory(memory)
    with open_source(data) as table:
        for text in (value for value in per_row if isinstance(value, str)):
            with suppress(FormulaError):  # The learner says what is wrong with it.
                names += [text] if text in table.names else names_in(parse(text))
        yield table.select(table.names if "." in names else columns_named(table, names), limit)


def in_memory(formula: Any, data: Any, *per_row: Any) -> Any:
    """Load the columns that are needed, if `data` is a source. A frame is returned as it is."""
    if not (is_source(data) and is_formula(formula)):
        return data
    with formula_source(formula, data, per_row) as table:
        return table.load(TOO_LARGE.format("read it into a frame, as rt.read_data(path) does"))
