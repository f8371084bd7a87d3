"""The report's arguments about money, and the column that holds each row's value."""

import numpy as np

from rtree.base.arguments import check_count, check_number
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import suggest
from rtree.columns.coercion import conform
from rtree.columns.source import Source
from rtree.metrics.cutoffs import Stakes

LARGEST_AMOUNT = 1e100


def read_stakes(
    cost: float | None,
    benefit: float | None,
    value: str | None = None,
    save_rate: float | None = None,
    capacity: int | None = None,
) -> Stakes | None:
    if all(each is None for each in (cost, benefit, value, save_rate, capacity)):
        return None
    if value is not None and not isinstance(value, str):
        raise ArgumentError(
            f"value must be the name of a column, not a {type(value).__name__}. "
            "For one amount for every row, use benefit."
        )
    if benefit is not None and value is not None:
        raise ArgumentError(
            "Give benefit (one amount for every row) or value (a column with each row's own), "
            "not both."
        )
    if cost is None or (benefit is None and value is None):
        raise ArgumentError(
            "Profit needs both cost (of acting on one row) and benefit (of acting on a row that "
            "has the event) or value (a column with each row's own). Give both"
            + (", or neither." if save_rate is None and capacity is None else ", to use ")
            + ("save_rate." if save_rate is not None else "capacity." * (capacity is not None))
        )
    rate = 1.0 if save_rate is None else check_number("save_rate", save_rate)
    if not 0 < rate <= 1:
        raise ArgumentError(
            f"save_rate is a share, above 0 and at most 1 (0.3 for 30%), not {save_rate}."
        )
    return Stakes(
        check_number("cost", cost, 0, LARGEST_AMOUNT),
        None if benefit is None else check_number("benefit", benefit, 0, LARGEST_AMOUNT),
        value,
        rate,
        None if capacity is None else check_count("capacity", capacity, 1),
    )


def read_values(source: Source, name: str) -> Floats:
    """Return each row's value, or NaN where it is missing or infinite."""
    if name not in source.positions:
        raise ArgumentError(
            f"value names {name!r}, which is not a column.{suggest(name, source.names)}"
        )
    column = source.read(name)
    needed = f"value needs a column of amounts, but {name!r}"
    if column.has_levels:
        try:
            column = conform(column, "numeric", name)
        except DataError:
            raise DataError(
                f"{needed} holds text that is not a number. Remove any units and convert it, "
                "with pd.to_numeric."
            ) from None
    if column.kind != "numeric" or column.held_as == "duration":
        held = "true and false" if column.kind == "logical" else "dates or times"
        raise DataError(f"{needed} holds {held}.")
    values = np.where(np.isfinite(column.values), column.values, np.nan)
    if np.any(np.abs(values) > LARGEST_AMOUNT):
        raise DataError(f"{needed} has some beyond {LARGEST_AMOUNT:g}.")
    return values


def with_average_value(stakes: Stakes | None, values: Floats | None) -> Stakes | None:
    """Let the mean of `values`, those of the rows not tested, stand in for a missing one."""
    if stakes is None or values is None:
        return stakes
    if not np.any(values > 0):
        raise DataError(
            f"value names {stakes.value!r}, which has no amount above 0 outside the test rows. "
            "It should say what keeping each row is worth."
        )
    return stakes._replace(benefit=float(np.nanmean(values)))
