"""Limits on arguments that several learners take, and on the size of their results."""

from rtree.base.arguments import check_count, check_number
from rtree.base.errors import ArgumentError, LimitError

MAX_TREES = 1_000_000
MAX_PROXIMITY_ROWS = 20_000
# In-bag counts, local importance and each tree's predictions: 8 GB of doubles.
MAX_TABLE_CELLS = 10**9


def check_tree_count(name: str, value: object) -> int:
    if (ntree := check_count(name, value, 1)) > MAX_TREES:
        raise LimitError(f"{name} is {ntree:,}; the limit is {MAX_TREES:,} trees.")
    return ntree


def check_proximity_size(n_rows: int, n_columns: int, remedy: str) -> None:
    if n_rows * n_columns > MAX_PROXIMITY_ROWS**2:
        raise LimitError(
            f"A proximity matrix of {n_rows:,} × {n_columns:,} would take "
            f"{8e-9 * n_rows * n_columns:,.1f} GB; the limit is {MAX_PROXIMITY_ROWS:,} × "
            f"{MAX_PROXIMITY_ROWS:,}. {remedy}"
        )


def check_table_size(argument: str, n_rows: int, ntree: int) -> None:
    if n_rows * ntree > MAX_TABLE_CELLS:
        raise LimitError(
            f"{argument} asks for a table of {n_rows:,} rows × {ntree:,} trees; the limit is "
            f"{MAX_TABLE_CELLS:,} cells. Leave it out, or use fewer rows or trees."
        )


def check_positive(name: str, value: object, high: float = 1) -> float:
    """Return a number that is above 0 and at most `high`."""
    if (number := check_number(name, value, 0, high)) == 0:
        raise ArgumentError(f"{name} must be above 0.")
    return number
