"""Splits on other variables that mimic a node's own, for the rows that it cannot place."""

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import deferred, subroutine
from rtree.growing.cart.columns import Columns
from rtree.growing.cart.entries import count_present, cut_after, key_of, row_of, weight_of
from rtree.growing.cart.levels import clear_levels
from rtree.growing.cart.records import LEFT, RIGHT, UNPLACED, Limits, Scratch, Workspace
from rtree.growing.cart.search import insert_ranked
from rtree.trees.structure import BELOW, LEVELS, NOT_BELOW, UNKNOWN

LEAST_ADJUSTED_AGREEMENT = 1e-10
FEWEST_ROWS = 2


@deferred
def rank_surrogates(
    columns: Columns,
    weights: Floats,
    limits: Limits,
    work: Workspace,
    scratch: Scratch,
    node: Record,
    primary: int,
) -> tuple[int, int]:
    """Put the best surrogates in `work.ranking`. Return their number and the heavier side."""
    start, stop = node["start"], node["stop"]
    sent_left, sent_right, n_sent = _side_totals(
        work.orders[primary, start:stop], 1, weights, work.sides
    )
    ranking, n_ranked = work.ranking[: limits.maxsurrogate], 0
    for variable in range(len(columns.x)):
        if variable == primary:
            continue
        entries = work.orders[variable, start:stop]
        entries = entries[: count_present(entries)]
        split, n_levels = work.candidates[variable], columns.n_levels[variable]
        if n_levels > 0:
            level_sides = work.level_sides[split["start"] : split["start"] + n_levels]
            agreed, left, right = _mimic_by_levels(
                entries, weights, work.sides, scratch, level_sides
            )
            split["kind"], split["cut"] = LEVELS, 0.0
        else:
            left, right, n_counted = sent_left, sent_right, n_sent
            if len(weights) > 0 or len(entries) < stop - start:
                # R parity: these sums run backwards, which changes their rounding.
                left, right, n_counted = _side_totals(entries, -1, weights, work.sides)
            agreed, position, below_goes_left = _mimic_by_cut(
                entries, weights, work.sides, left, right, n_counted
            )
            if position < 0:
                continue
            split["kind"] = BELOW if below_goes_left else NOT_BELOW
            split["cut"] = cut_after(entries, position, columns.x[variable])

        if limits.surrogatestyle == 0:
            left, right = sent_left, sent_right
        agreement = agreed / (left + right)
        by_majority = max(left, right) / (left + right)
        adjusted = (agreement - by_majority) / (1 - by_majority)
        if adjusted > LEAST_ADJUSTED_AGREEMENT:
            split["improve"], split["adj"], split["count"] = agreement, adjusted, 0
            n_ranked = insert_ranked(ranking, n_ranked, work.candidates, variable)
    if sent_left == sent_right:
        return n_ranked, UNPLACED
    return n_ranked, LEFT if sent_left > sent_right else RIGHT


@subroutine
def _side_totals(
    entries: Ints, step: int, weights: Floats, sides: Ints
) -> tuple[float, float, int]:
    """Return the weight that the primary sends left and right, and the rows that it comes from."""
    left = right = 0.0
    n_counted = 0
    for entry in entries[::step]:
        side, w = sides[row_of(entry)], weight_of(weights, entry)
        left += w * (side == LEFT)
        right += w * (side == RIGHT)
        n_counted += (side != UNPLACED) & (w > 0)
    return left, right, n_counted


@subroutine
def _mimic_by_cut(
    entries: Ints,
    weights: Floats,
    sides: Ints,
    left_above: float,
    right_above: float,
    n_counted: int,
) -> tuple[float, int, bool]:
    """Return the weight that agrees, the last position below the cut, and if below goes left."""
    if len(weights) == 0 and n_counted == len(entries):
        return _mimic_by_counting(entries, sides, int(left_above), int(right_above))
    best, position, below_goes_left = max(left_above, right_above), -1, False
    left_below = right_below = 0.0
    n_below = 0
    for i in range(len(entries) - 1):
        side, w = sides[row_of(entries[i])], weight_of(weights, entries[i])
        to_left, to_right = w * (side == LEFT), w * (side == RIGHT)
        left_below += to_left
        left_above -= to_left
        right_below += to_right
        right_above -= to_right
        n_below += (side != UNPLACED) & (w > 0)
        straight, crossed = left_below + right_above, right_below + left_above
        is_better = (straight > best) | (crossed > best)
        is_allowed = (n_below >= FEWEST_ROWS) & (n_counted - n_below >= FEWEST_ROWS)
        if is_better & is_allowed & (key_of(entries[i]) != key_of(entries[i + 1])):
            below_goes_left = not crossed > best
            best = straight if below_goes_left else crossed
            position = i
    return best, position, below_goes_left


@subroutine
def _mimic_by_counting(
    entries: Ints, sides: Ints, n_left: int, n_right: int
) -> tuple[float, int, bool]:
    """The same search without weights or missing values: one running count, a third less time."""
    best, position, below_goes_left = max(n_left, n_right), -1, False
    lead = 0  # of left over right, among the rows below the cut
    for i in range(len(entries) - FEWEST_ROWS):
        lead += 1 - 2 * int(sides[row_of(entries[i])] == RIGHT)
        agreed = max(n_right + lead, n_left - lead)
        is_cut = (key_of(entries[i]) != key_of(entries[i + 1])) & (i + 1 >= FEWEST_ROWS)
        if agreed * is_cut > best:
            best, position, below_goes_left = agreed, i, agreed > n_left - lead
    return float(best), position, below_goes_left


@subroutine
def _mimic_by_levels(
    entries: Ints, weights: Floats, sides: Ints, scratch: Scratch, level_sides: Ints
) -> tuple[float, float, float]:
    """Give each level its side. Return the weight that agrees, and that sent left and right."""
    clear_levels(scratch, len(level_sides), 2)
    for entry in entries:
        side, w = sides[row_of(entry)], weight_of(weights, entry)
        if side != UNPLACED and w > 0:
            scratch.counts[side, key_of(entry)] += 1
            if len(weights) > 0:
                scratch.sums[key_of(entry), side] += w
    return agree_by_levels(scratch, level_sides, len(weights) > 0)


@subroutine
def agree_by_levels(
    scratch: Scratch, level_sides: Ints, is_weighted: bool
) -> tuple[float, float, float]:
    """The same, once `scratch` has each level's rows, and their weight, by side."""
    left = right = agreed = 0.0
    for level in range(len(level_sides)):
        if not is_weighted:
            scratch.sums[level, LEFT] = scratch.counts[LEFT, level]
            scratch.sums[level, RIGHT] = scratch.counts[RIGHT, level]
        left += scratch.sums[level, LEFT]
        right += scratch.sums[level, RIGHT]

    n_agreeing = n_disagreeing = 0
    for level in range(len(level_sides)):
        to_left, to_right = scratch.sums[level, LEFT], scratch.sums[level, RIGHT]
        taken = LEFT if to_left > to_right or (to_left == to_right and left > right) else RIGHT
        level_sides[level] = taken if to_left + to_right > 0 else UNKNOWN
        agreed += scratch.sums[level, taken]
        n_agreeing += scratch.counts[taken, level]
        n_disagreeing += scratch.counts[1 - taken, level]
    # R parity: a factor that mimics the primary perfectly is refused too. Keeping it would change
    # the importances and, with missing values, the tree.
    return (agreed if min(n_agreeing, n_disagreeing) >= FEWEST_ROWS else 0.0), left, right
