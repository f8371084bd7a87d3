"""Predictors sorted and coded once, for every tree that is grown on them."""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.jit import kernel, subroutine
from rtree.base.limits import check_cart_rows
from rtree.base.threads import ordered_map, progress, spans
from rtree.growing.cart.entries import KEY_SHIFT, MISSING_KEY, copy_entries, row_of
from rtree.growing.cart.tie_order import STACK_SIZE, order_ties
from rtree.growing.sorting import argsort_rows

CELLS_PER_TASK = 1 << 15


class Columns(NamedTuple):
    """What `prepare` returns. Growing only reads it, so threads can share one."""

    x: Floats  # [variable, row], with NaN for infinite values too
    # For each variable, its entries in scan order (ascending, or data order for an unordered
    # factor) with the missing ones last. If the first variable has any, one more list follows
    # that has them in place.
    orders: Ints
    n_levels: Ints  # 0 unless the variable is an unordered factor
    n_ordered_levels: Ints  # 0 unless it is an ordered one
    costs: Floats


def prepare(
    x: Floats,
    n_levels: Ints,
    ordered: Flags,
    *,
    costs: Floats | None = None,
    match_r: bool = True,
    n_jobs: int | None = None,
) -> Columns:
    """Sort ``x[variable, row]``. `n_levels` is 0 for numbers, and `ordered` marks ordered factors.

    With ``match_r=False`` tied rows are left in any order, which is quicker. The trees are as good,
    and they are still R's if the method's sums are exact.
    """
    n_variables, n_rows = x.shape
    check_cart_rows(n_rows)
    is_complete = bool(np.isfinite(x).all())
    if not is_complete and np.isinf(x).any():
        x = np.where(np.isinf(x), np.nan, x)
    first_has_missing = not is_complete and bool(np.isnan(x[0]).any())
    n_levels = np.asarray(n_levels, np.int64)
    columns = Columns(
        x,
        np.empty((n_variables + first_has_missing, n_rows), np.int64),
        np.where(ordered, 0, n_levels),
        np.where(ordered, n_levels, 0),
        np.ones(n_variables) if costs is None else np.array(costs, np.float64),
    )

    def sort(block: range) -> None:
        numeric = block.start + np.flatnonzero(columns.n_levels[block.start : block.stop] == 0)
        keys = x[numeric]
        if not is_complete:
            # R parity: a missing value sorts as 0, which comes before an ordered factor's levels.
            np.copyto(keys, np.where(ordered[numeric, None], -1.0, 0.0), where=np.isnan(keys))
        scratch = np.empty((2, n_rows), np.uint32), np.empty(STACK_SIZE + 4, np.int64)
        _fill_orders(columns, block.start, block.stop, keys, argsort_rows(keys), match_r, *scratch)
        if not is_complete:
            _move_missing_last(columns, block.start, block.stop, np.empty(n_rows, np.int64))

    blocks = spans(n_variables, max(1, CELLS_PER_TASK // max(n_rows, 1)))
    with progress(len(blocks), "sort") as advance_bar:
        for _ in ordered_map(sort, blocks, n_jobs if len(blocks) > 2 else 1):
            advance_bar(1)
    return columns


@kernel
def _fill_orders(
    columns: Columns,
    start: int,
    stop: int,
    keys: Floats,
    sorted_rows: Ints,
    match_r: bool,
    positions: Ints,
    stack: Ints,
) -> None:
    """`keys` and `sorted_rows` hold only those variables that are not unordered factors."""
    at = 0
    for variable in range(start, stop):
        entries = columns.orders[variable]
        if columns.n_levels[variable] > 0:
            for row in range(len(entries)):
                code = columns.x[variable, row]
                entries[row] = ((0 if math.isnan(code) else int(code)) << KEY_SHIFT) | row
            continue
        n_distinct = _attach_ranks(sorted_rows[at], keys[at])
        if match_r and n_distinct < len(entries):
            order_ties(sorted_rows[at], entries, positions, stack)
        else:
            copy_entries(sorted_rows[at], entries)
        at += 1


@subroutine
def _attach_ranks(rows: Ints, keys: Floats) -> int:
    """Turn sorted rows into entries, and return the number of distinct keys."""
    rank, previous = -1, np.nan
    for i in range(len(rows)):
        key = keys[row_of(rows[i])]
        rank += key != previous
        rows[i] |= rank << KEY_SHIFT
        previous = key
    return rank + 1


@kernel
def _move_missing_last(columns: Columns, start: int, stop: int, spare: Ints) -> None:
    if start == 0 and len(columns.orders) > len(columns.x):
        copy_entries(columns.orders[0], columns.orders[len(columns.x)])
    for variable in range(start, stop):
        entries, n_present = columns.orders[variable], 0
        for i in range(len(entries)):
            entry = entries[i]
            entries[n_present] = entry
            spare[i - n_present] = (MISSING_KEY << KEY_SHIFT) | row_of(entry)
            n_present += not math.isnan(columns.x[variable, row_of(entry)])
        copy_entries(spare[: len(entries) - n_present], entries[n_present:])
