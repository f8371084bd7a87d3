"""The sizes past which a formula or a column is refused."""

from collections.abc import Iterable

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, LimitError

MAX_FORMULA_LENGTH = 1_000_000
MAX_NESTING = 50
# Products formed while interactions are multiplied out. Plain sums of columns have no limit.
MAX_PRODUCTS = 100_000
# Terms that a formula goes over again: at each further `.`, and each change from + to -.
MAX_REPEATED_TERMS = 1_000_000
MAX_CART_ROWS = 2**30
MAX_LEVELS = 100_000
MAX_CLASSES = 1_000
MAX_LEVEL_CLASS_PAIRS = 2**26  # of one factor, which a tree's search holds at once
MAX_LEVEL_ENTRIES = 2**29  # in all of a tree's splits
MAX_DEGREE = 25
MAX_KNOTS = 500
MAX_CELLS = 10_000_000
# Learners square sums of weights × responses. Within these sizes that neither overflows nor
# underflows.
MAX_WEIGHT = 1e50
MAX_RESPONSE = 1e60
MAX_SQUARED = 1e150  # of a predictor whose variance or distances are taken


def check_squarable(columns: Iterable[Floats], names: Iterable[object]) -> None:
    for name, column in zip(names, columns, strict=True):
        if (abs(column) > MAX_SQUARED).any():
            raise DataError(f"{name!r} is too large to square. Rescale it.")


def check_cart_rows(n_rows: int) -> None:
    if n_rows > MAX_CART_ROWS:
        raise LimitError(f"A tree can be grown on at most {MAX_CART_ROWS:,} rows. Use a sample.")


def check_level_entries(n_entries: int, name: str, n_levels: int) -> None:
    """`n_entries` are those of a tree's splits so far, the last of which is on this factor."""
    if n_entries > MAX_LEVEL_ENTRIES:
        raise LimitError(
            f"{name} has {n_levels:,} levels, too many for a tree this large. "
            "Merge its rare levels, or leave it out."
        )


def check_level_class_pairs(n_levels: int, n_classes: int, name: str = "A factor") -> None:
    if n_levels * n_classes > MAX_LEVEL_CLASS_PAIRS:
        raise LimitError(
            f"{name} has {n_levels:,} levels, too many for {n_classes:,} classes. "
            "Merge its rare levels, or leave it out."
        )
