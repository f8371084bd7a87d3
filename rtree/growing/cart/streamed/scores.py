"""The gain of a cut between two cells, and a bound on that of any cut inside a cell.

A gain is a convex function of the sums that lie below the cut. Whatever the order of a cell's rows,
those sums stay within a box, so the gain is at most that at one of the box's corners.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.jit import by_class, inlined, kernel, subroutine
from rtree.base.processor import log
from rtree.growing.cart.classes import MOVED, REST, Classes, score_groups, start_groups
from rtree.growing.cart.means import Means
from rtree.growing.cart.records import LEFT, RIGHT, Scratch
from rtree.growing.cart.streamed.counting import Cells, IntervalTables

# One variable in one node, with its best cut so far, between the values `lower` and `upper`.
CANDIDATE = np.dtype(
    [(name, np.float64) for name in ("gain", "lower", "upper", "weight_unit", "sum_unit")]
    + [("below_goes_left", np.bool_)],
    align=True,
)
# Consecutive cells of one candidate, and where their ranges of values begin.
RUN = np.dtype(
    [(name, np.int64) for name in ("candidate", "first_cell", "size", "first_range")]
    + [("low", np.float64), ("high", np.float64)]
)


class Agreement(NamedTuple):
    """Stands for the method in the search for surrogates."""

    n_sides: int = 2


class Sides(NamedTuple):
    """The sums of the usable rows below a cell, in it and above it."""

    below: Ints
    inside: Ints
    above: Ints
    cells: Cells
    scratch: Scratch


@inlined
def _weight(sums: Ints, cells: Cells, label: int) -> int:
    return sums[label * cells.depth + cells.weight_at]


@subroutine
def _class_gain(method: Classes, sides: Sides, own: Record) -> tuple[float, bool]:
    groups, cells, below, above = sides.scratch.groups, sides.cells, 0.0, 0.0
    for k in range(cells.n_labels):
        whole = _weight(sides.below, cells, k) + _weight(sides.above, cells, k)
        groups[REST, k] = (whole + _weight(sides.inside, cells, k)) * own["weight_unit"]
        above += method.split_scale[k] * groups[REST, k]
    n_occurring, unsplit = start_groups(method, sides.scratch, above)
    above = 0.0
    for k in range(cells.n_labels):
        rest = _weight(sides.inside, cells, k) + _weight(sides.above, cells, k)
        groups[MOVED, k] = _weight(sides.below, cells, k) * own["weight_unit"]
        groups[REST, k] = rest * own["weight_unit"]
        below += method.split_scale[k] * groups[MOVED, k]
        above += method.split_scale[k] * groups[REST, k]
    classes = sides.scratch.classes[:n_occurring]
    score, below_goes_left = score_groups(method, groups, classes, below, above)
    return unsplit - score, below_goes_left


@inlined
def _saved_squares(sum_below: float, below: float, sum_above: float, above: float) -> float:
    excess = sum_below * above - sum_above * below
    return excess / below * (excess / above) / (below + above)


@subroutine
def _class_bound(method: Classes, sides: Sides, own: Record) -> float:
    """The gain is a sum over classes, of terms in that class's weight and the others'."""
    cells, all_below, all_inside, all_above = sides.cells, 0.0, 0.0, 0.0
    for k in range(cells.n_labels):
        all_below += method.split_scale[k] * _weight(sides.below, cells, k)
        all_inside += method.split_scale[k] * _weight(sides.inside, cells, k)
        all_above += method.split_scale[k] * _weight(sides.above, cells, k)
    bound = 0.0
    for k in range(cells.n_labels):
        scale, most = method.split_scale[k], 0.0
        under, over = scale * _weight(sides.below, cells, k), scale * _weight(sides.above, cells, k)
        inside = scale * _weight(sides.inside, cells, k)
        others = max(all_inside - inside, 0.0)
        for corner in range(4):
            moved, others_moved = inside * (corner & 1), others * (corner >> 1)
            below = all_below + moved + others_moved
            above = all_above + (inside - moved) + (others - others_moved)
            if below > 0 and above > 0:
                low, high = under + moved, over + (inside - moved)
                most = max(most, _class_term(low, below, high, above, method.information))
        bound += most
    return bound * own["weight_unit"]


@inlined
def _class_term(low: float, below: float, high: float, above: float, information: bool) -> float:
    if not information:
        return _saved_squares(low, below, high, above)
    share = (low + high) / (below + above)
    term = low * log(low / (below * share)) if low > 0 else 0.0
    return term + (high * log(high / (above * share)) if high > 0 else 0.0)


@inlined
def _weight_and_sum(sums: Ints, cells: Cells) -> tuple[int, int]:
    weight = _weight(sums, cells, 0) + _weight(sums, cells, 1)
    return weight, sums[cells.depth - 1] + sums[2 * cells.depth - 1]


@inlined
def _scaled_squares(own: Record, sum_below: int, below: int, sum_above: int, above: int) -> float:
    saved = _saved_squares(float(sum_below), float(below), float(sum_above), float(above))
    return saved * own["sum_unit"] / own["weight_unit"] * own["sum_unit"]


@subroutine
def _mean_gain(method: Means, sides: Sides, own: Record) -> tuple[float, bool]:
    below, sum_below = _weight_and_sum(sides.below, sides.cells)
    inside, sum_inside = _weight_and_sum(sides.inside, sides.cells)
    above, sum_above = _weight_and_sum(sides.above, sides.cells)
    above, sum_above = above + inside, sum_above + sum_inside
    gain = _scaled_squares(own, sum_below, below, sum_above, above)
    return gain, sum_below / below < sum_above / above


@subroutine
def _mean_bound(method: Means, sides: Sides, own: Record) -> float:
    below, sum_below = _weight_and_sum(sides.below, sides.cells)
    inside, sum_inside = _weight_and_sum(sides.inside, sides.cells)
    above, sum_above = _weight_and_sum(sides.above, sides.cells)
    if below == 0 or above == 0:
        return np.inf
    bound = 0.0
    for corner in range(4):
        # All the negative deviations, or all the positive ones, with no weight or with all.
        part = sides.inside[((corner & 1) + 1) * sides.cells.depth - 1]
        moved = inside * (corner >> 1)
        low, high = sum_below + part, sum_above + sum_inside - part
        bound = max(bound, _scaled_squares(own, low, below + moved, high, above + inside - moved))
    return bound


@inlined
def _agreeing(sides: Sides) -> tuple[int, int]:
    """Return the weight outside the cell that agrees if below goes left, and if it goes right."""
    below, above, cells = sides.below, sides.above, sides.cells
    straight = _weight(below, cells, LEFT) + _weight(above, cells, RIGHT)
    return straight, _weight(below, cells, RIGHT) + _weight(above, cells, LEFT)


@subroutine
def _agreement_gain(method: Agreement, sides: Sides, own: Record) -> tuple[float, bool]:
    straight, crossed = _agreeing(sides)
    straight += _weight(sides.inside, sides.cells, RIGHT)
    crossed += _weight(sides.inside, sides.cells, LEFT)
    return max(straight, crossed) * own["weight_unit"], straight > crossed


@subroutine
def _agreement_bound(method: Agreement, sides: Sides, own: Record) -> float:
    straight, crossed = _agreeing(sides)
    inside = _weight(sides.inside, sides.cells, LEFT) + _weight(sides.inside, sides.cells, RIGHT)
    return (max(straight, crossed) + inside) * own["weight_unit"]


Scoring = Classes | Means | Agreement
# (method, sides, candidate): the gain of cutting just below the cell, and whether below goes left.
_gain = by_class({Classes: _class_gain, Means: _mean_gain, Agreement: _agreement_gain})
_bound = by_class({Classes: _class_bound, Means: _mean_bound, Agreement: _agreement_bound})


class Scan(NamedTuple):
    candidates: Records
    totals: Ints  # [candidate, number]: the sums of its usable rows
    n_counted: int  # the labels whose rows count towards `fewest`
    fewest: int  # rows on each side of a cut


@inlined
def _count(sums: Ints, cells: Cells, n_labels: int) -> int:
    count = 0
    for label in range(n_labels):
        count += sums[label * cells.depth]
    return count


@kernel
def scan_cells(
    method: Scoring,
    scan: Scan,
    sides: Sides,
    runs: Records,
    belows: Ints,
    tables: IntervalTables,
    bounds: Floats,
    sizes: Ints,
) -> None:
    """Improve the candidates by the cuts between their cells, given the sums below each run.

    Fill in each cell's bound and its number of rows, and replace its sums by those below it.
    """
    cells, below, inside, above = sides.cells, sides.below, sides.inside, sides.above
    for at in range(len(runs)):
        run = runs[at]
        own, previous = scan.candidates[run["candidate"]], np.nan
        for j in range(len(below)):
            below[j], above[j] = belows[at, j], scan.totals[run["candidate"], j] - belows[at, j]
        for i in range(run["size"]):
            cell = run["first_cell"] + i
            greatest = tables.greatest[run["first_range"] + i]
            sums, low, high = tables.counts[cell], -greatest[0], greatest[1]
            sizes[cell] = _count(sums, cells, cells.n_labels)
            if sizes[cell] == 0:
                continue
            for j in range(len(below)):
                inside[j], above[j], sums[j] = sums[j], above[j] - sums[j], below[j]
            n_below = _count(below, cells, scan.n_counted)
            n_inside = _count(inside, cells, scan.n_counted)
            n_rest = n_inside + _count(above, cells, scan.n_counted)
            if np.isnan(previous):
                # A bin's range may be wider than it is in this node.
                if own["upper"] == run["low"]:
                    own["upper"] = low
            elif n_below >= scan.fewest and n_rest >= scan.fewest:
                gain, below_goes_left = _gain(method, sides, own)
                if gain > own["gain"] or (gain == own["gain"] and previous < own["lower"]):
                    own["gain"], own["lower"], own["upper"] = gain, previous, low
                    own["below_goes_left"] = below_goes_left
            if low < high and sizes[cell] > 1 and min(n_below + n_inside, n_rest) >= scan.fewest:
                bounds[cell] = _bound(method, sides, own)
            for j in range(len(below)):
                below[j] += inside[j]
            previous = high
        if own["lower"] == run["high"]:
            own["lower"] = previous
