"""Rank the splits, or the surrogates, of some nodes.

One pass counts their rows by bin. Each further pass divides, into finer cells, the cells that may
still hold a cut that matters, until none is left.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints, Records
from rtree.base.threads import run_all, spans
from rtree.growing.cart.batches import new_scratch
from rtree.growing.cart.classes import ROUNDING, Classes
from rtree.growing.cart.means import Means
from rtree.growing.cart.records import LEFT, RIGHT, SPLIT, SURROGATE, UNPLACED, Limits
from rtree.growing.cart.streamed.counting import (
    BY_CLASS,
    BY_SIDE,
    BY_SIGN,
    INTERVAL,
    BinCounts,
    Cells,
    IntervalCounts,
    IntervalTables,
    Queries,
    first_bins,
)
from rtree.growing.cart.streamed.describing import scales_of
from rtree.growing.cart.streamed.factors import group_levels
from rtree.growing.cart.streamed.nodes import Node, Splits
from rtree.growing.cart.streamed.routes import Growth
from rtree.growing.cart.streamed.scores import (
    CANDIDATE,
    RUN,
    Agreement,
    Scan,
    Scoring,
    Sides,
    scan_cells,
)
from rtree.growing.cart.surrogates import FEWEST_ROWS, LEAST_ADJUSTED_AGREEMENT
from rtree.growing.cuts import strict_cut_between
from rtree.growing.streaming.coded_table import CodedTable
from rtree.trees.structure import BELOW, LEVELS, NOT_BELOW, UNKNOWN

FEWEST_TABLE_BYTES, MOST_TABLE_BYTES, TABLES_IN_MEMORY = 2**22, 2**26, 8
# A cell is divided into more parts when few are, which saves passes.
FEWEST_PARTS, MOST_PARTS = 32, 4096
CELLS_IN_CACHE, CELLS_FOR_FEW_ROWS = 2**17, 2**19
CELLS_PER_TASK = 2**16
# No bound rules out the bins of a variable that is mere noise, and looking inside them all is slow.
# So a larger node does that only for splits that route rows. Its others are cut between bins.
MOST_ROWS_ALL_EXACT = 2**17


class Problem(NamedTuple):
    """What all nodes of a fit share."""

    table: CodedTable
    method: Classes | Means  # without rows
    limits: Limits
    costs: Floats
    bin_ranges: Floats
    has_missing: Flags  # by variable

    @property
    def is_weighted(self) -> bool:
        return self.table.frame.examples.weights is not None

    @property
    def table_bytes(self) -> int:
        return min(max(self.table.memory // TABLES_IN_MEMORY, FEWEST_TABLE_BYTES), MOST_TABLE_BYTES)

    def may_not_place(self, node: Node) -> bool:
        """Say whether a row, in training or held out, could need the node's surrogates."""
        records, levels = node.ranked[0]
        return self.has_missing[records["variable"][0]] or (node.tree > 0 and UNKNOWN in levels)

    def cells(self, labelling: int, n_labels: int) -> Cells:
        depth = 1 + self.is_weighted + (labelling == BY_SIGN)
        return Cells(labelling, n_labels, depth, int(self.is_weighted), first_bins(self.table.bins))

    def groups(self, nodes: Sequence[Node], cells: Cells) -> list[Sequence[Node]]:
        """Return as many nodes at a time as there is room for."""
        size = max(self.table_bytes // (8 * (cells.width + 2) * int(cells.first_bin[-1])), 1)
        return [nodes[span.start : span.stop] for span in spans(len(nodes), size)]


def rank_splits(problem: Problem, growth: Growth, nodes: Sequence[Node], least: float) -> None:
    """Fill in `Node.ranked`, with the splits that improve more than `least`."""
    if isinstance(problem.method, Classes):
        cells = problem.cells(BY_CLASS, len(problem.method.loss))
    else:
        cells = problem.cells(BY_SIGN, 2)
    for group in problem.groups(nodes, cells):
        _SplitSearch(problem, growth, group, cells, least).run()


def rank_surrogates(problem: Problem, growth: Growth, nodes: Sequence[Node]) -> None:
    """Fill in `Node.surrogates` and `Node.majority`."""
    cells = problem.cells(BY_SIDE, UNPLACED + 1)
    for group in problem.groups(nodes, cells):
        _SurrogateSearch(problem, growth, group, cells).run()


class _Search(ABC):
    """Finds the best cut of each variable in each of some nodes. Each such pair is a candidate.

    A candidate must gain more than its floor, and ranks by its gain over its divisor. A cell is
    open while it may hold a cut that would change the ranking.
    """

    method: Scoring
    n_counted: int  # these two are as in `Scan`
    fewest: int
    n_wanted: Ints  # by node
    n_exact: Ints  # how many of those must be the very best, and not merely on the edge of a bin
    slack: Floats  # by node: more than the rounding in a gain

    def __init__(
        self, problem: Problem, growth: Growth, nodes: Sequence[Node], cells: Cells, splits: Splits
    ) -> None:
        self.problem, self.growth, self.nodes, self.cells = problem, growth, nodes, cells
        self.queries = Queries(scales_of(nodes), splits)
        self.n_levels = problem.table.n_unordered_levels
        self.best = np.zeros((len(nodes), len(self.n_levels)), CANDIDATE)
        self.best["lower"], self.best["upper"] = -np.inf, np.nan
        self.best["sum_unit"] = 1 / self.queries.scales["sum"][:, None]
        self.best["weight_unit"] = (
            1 / self.queries.scales["weight"][:, None] if cells.weight_at else 1
        )
        self.level_sides: dict[tuple[int, int], Ints] = {}

    @abstractmethod
    def floors_and_divisors(self) -> tuple[Floats, Floats]:
        """Return the gains that the candidates must exceed, and their divisors."""

    @abstractmethod
    def keep(self, at: int, variables: list[int]) -> None:
        """Give a node its ranked candidates."""

    def run(self) -> None:
        counts = self.problem.table.run(BinCounts(self.growth, self.cells, self.queries))
        first_bin = self.cells.first_bin
        by_node = counts.reshape(len(self.nodes), first_bin[-1], -1)
        by_node[:, first_bin[1:] - 1] = 0  # the missing values
        self.totals = np.add.reduceat(by_node, first_bin[:-1], axis=1)
        self.floors, self.divisors = self.floors_and_divisors()
        self.best["gain"] = self.floors
        self._group_factors(by_node)
        open_cells = self._scan_bins(counts)
        del counts, by_node
        while len(open_cells):
            open_cells = self._divide(open_cells)
        keys = self._keys()
        for at, order in enumerate(np.argsort(-keys, axis=1, kind="stable")):
            self.keep(at, [own for own in order[: self.n_wanted[at]].tolist() if keys[at, own] > 0])

    def split(self, at: int, variable: int, improve: float) -> Splits:
        best, records = self.best[at, variable], np.zeros(1, SPLIT)
        records["variable"], records["improve"] = variable, improve
        if self.n_levels[variable]:
            records["kind"] = LEVELS
            return Splits(records, self.level_sides[at, variable])
        lower, upper = float(best["lower"]), float(best["upper"])
        records["kind"] = BELOW if best["below_goes_left"] else NOT_BELOW
        records["cut"] = strict_cut_between(lower, upper)
        return Splits(records)

    def _keys(self) -> Floats:
        return np.where(self.best["gain"] > self.floors, self.best["gain"] / self.divisors, 0.0)

    def _group_factors(self, by_node: Ints) -> None:
        cells = self.cells
        scratch = new_scratch(self.problem.method, int(self.n_levels.max()))
        for variable in np.flatnonzero(self.n_levels).tolist():
            first, n_levels = cells.first_bin[variable], self.n_levels[variable]
            for at in np.flatnonzero(self.floors[:, variable] < np.inf).tolist():
                table = by_node[at, first : first + n_levels].reshape(n_levels, -1, cells.depth)
                best, sides = self.best[at, variable], np.empty(n_levels, np.int32)
                units = np.array([best["weight_unit"], best["sum_unit"]])
                gain = group_levels(self.method, scratch, cells, table, units, self.fewest, sides)
                best["gain"], self.level_sides[at, variable] = gain, sides

    def _scan_bins(self, counts: Ints) -> Records:
        first_bin = self.cells.first_bin
        at, variables = np.nonzero((self.n_levels == 0) & (self.floors < np.inf))
        runs = np.zeros(len(at), RUN)
        runs["candidate"] = at * len(self.n_levels) + variables
        runs["size"] = np.diff(first_bin)[variables]
        runs["first_range"] = first_bin[variables]
        runs["low"] = np.nan
        runs["high"] = np.nan
        runs["first_cell"] = at * first_bin[-1] + runs["first_range"]
        belows = np.zeros((len(runs), self.cells.width), np.int64)
        return self._scan(runs, belows, IntervalTables(counts, self.problem.bin_ranges), None)

    def _divide(self, open_cells: Records) -> Records:
        """Look inside as many of the cells as there is room for. Return those that are open now."""
        n_cells = CELLS_IN_CACHE if open_cells["is_bin"].any() else CELLS_FOR_FEW_ROWS
        most_parts = np.clip(n_cells // len(open_cells), FEWEST_PARTS, MOST_PARTS)
        sizes = np.minimum(2 * open_cells["n_rows"], most_parts)
        room = self.problem.table_bytes // (8 * (self.cells.width + 4))
        count = max(int(sizes.cumsum().searchsorted(room)), 1)
        order = np.lexsort((open_cells["low"][:count], open_cells["bin"][:count]))
        chosen = open_cells[order]
        runs = np.zeros(count, RUN)
        intervals = np.zeros(count, INTERVAL)
        runs["size"], runs["first_cell"] = sizes[order], sizes[order].cumsum() - sizes[order]
        runs["first_range"] = runs["first_cell"]
        for name in ("candidate", "low", "high"):
            runs[name] = chosen[name]
        for name in ("low", "high", "first_cell", "size"):
            intervals[name] = runs[name]
        n_bins = len(self.nodes) * self.cells.first_bin[-1]
        firsts = np.bincount(chosen["bin"] + 1, minlength=n_bins + 1).cumsum(dtype=np.int32)
        step = IntervalCounts(self.growth, self.cells, self.queries, intervals, firsts)
        found = self._scan(
            runs, chosen["below"].copy(), self.problem.table.run(step), chosen["bin"]
        )
        waiting = open_cells[count:]
        return np.concatenate([found, waiting[self._may_matter(waiting)]])

    def _scan(
        self, runs: Records, belows: Ints, tables: IntervalTables, bins: Ints | None
    ) -> Records:
        """Return the cells that are open. `bins` holds those of the runs, unless cells are bins."""
        bounds = np.full(len(tables.counts), -np.inf)
        sizes = np.zeros(len(tables.counts), np.int64)
        totals = self.totals.reshape(self.best.size, -1)
        scan = Scan(self.best.ravel(), totals, self.n_counted, self.fewest)

        def scan_runs(span: slice) -> None:
            sums = np.empty((3, self.cells.width), np.int64)
            sides = Sides(
                sums[0], sums[1], sums[2], self.cells, new_scratch(self.problem.method, 1)
            )
            scan_cells(self.method, scan, sides, runs[span], belows[span], tables, bounds, sizes)

        # The runs of one candidate stay on one thread.
        firsts = runs["first_cell"].searchsorted(np.arange(0, len(bounds), CELLS_PER_TASK))
        starts = runs["candidate"].searchsorted(runs["candidate"][firsts[firsts < len(runs)]])
        tasks = list(map(slice, starts, [*starts[1:], len(runs)]))
        run_all(scan_runs, tasks, self.problem.table.threads if len(tasks) > 1 else 1)

        cells = np.flatnonzero(sizes if bins is None else bounds > 0)
        run = runs["first_cell"].searchsorted(cells, "right") - 1
        greatest = tables.greatest[cells + (runs["first_range"] - runs["first_cell"])[run]]
        columns = {
            "candidate": runs["candidate"][run],
            "bound": bounds[cells],
            "low": -greatest[:, 0],
            "high": greatest[:, 1],
            "is_bin": np.full(len(cells), bins is None),
        }
        is_open = self._may_matter(columns)
        cells = cells[is_open]
        columns = {name: own[is_open] for name, own in columns.items()}
        columns["bin"] = cells if bins is None else bins[run[is_open]]
        columns["n_rows"], columns["below"] = sizes[cells], tables.counts[cells]
        found = np.empty(
            len(cells), [(name, own.dtype, own.shape[1:]) for name, own in columns.items()]
        )
        for name, own in columns.items():
            found[name] = own
        return found

    def _may_matter(self, cells: Records | dict[str, np.ndarray]) -> np.ndarray:
        """Mark the cells that are open."""
        keys = self._keys()
        descending = np.column_stack([np.full(len(keys), np.inf), -np.sort(-keys, axis=1)])
        last, last_exact = (
            descending[np.arange(len(keys)), np.minimum(count, keys.shape[1])]
            for count in (self.n_wanted, self.n_exact)
        )
        at, low, high = cells["candidate"], cells["low"], cells["high"]
        gain, lower, upper = (self.best[name].ravel()[at] for name in ("gain", "lower", "upper"))
        node = at // keys.shape[1]
        most = cells["bound"] + self.slack[node]
        may_rank = most / self.divisors.ravel()[at] >= last_exact[node]
        # Of equal cuts the lowest wins.
        may_win = (most > gain) | ((most == gain) & (low <= lower))
        # A cut lies midway between two values of this node, which a bin's range does not give.
        is_beside = cells["is_bin"] & (low < high) & ((high == lower) | (low == upper))
        is_ranked = keys.ravel()[at] >= last[node]
        is_above_floor = cells["bound"] > self.floors.ravel()[at]
        return (may_rank & may_win & is_above_floor) | (is_beside & is_ranked)


class _SplitSearch(_Search):
    def __init__(
        self, problem: Problem, growth: Growth, nodes: Sequence[Node], cells: Cells, least: float
    ) -> None:
        super().__init__(problem, growth, nodes, cells, Splits())
        self.method = problem.method
        self.n_counted = cells.n_labels
        self.fewest = problem.limits.minbucket
        # A fold's tree is never shown, so it needs no competitors.
        self.n_wanted = np.array(
            [1 if own.tree else 1 + problem.limits.maxcompete for own in nodes]
        )
        self.n_exact = np.where([own.n <= MOST_ROWS_ALL_EXACT for own in nodes], self.n_wanted, 1)
        if isinstance(method := problem.method, Classes):
            self.units = np.ones(len(nodes))
            self.slack = ROUNDING * np.array(
                [own.totals[:-1] @ method.split_scale for own in nodes]
            )
        else:
            self.units = np.array([own.risk for own in nodes])
            self.slack = ROUNDING * self.units
        self.least = least

    def floors_and_divisors(self) -> tuple[Floats, Floats]:
        units = np.broadcast_to(self.units[:, None], self.best.shape)
        return self.least * units, units * self.problem.costs

    def keep(self, at: int, variables: list[int]) -> None:
        for variable in variables:
            improve = (
                self.best["gain"][at, variable] / self.units[at] / self.problem.costs[variable]
            )
            self.nodes[at].ranked.append(split := self.split(at, variable, improve))
            split.records["count"] = self.totals[at, variable, :: self.cells.depth].sum()


class _SurrogateSearch(_Search):
    def __init__(
        self, problem: Problem, growth: Growth, nodes: Sequence[Node], cells: Cells
    ) -> None:
        super().__init__(
            problem, growth, nodes, cells, Splits.joined([own.ranked[0] for own in nodes])
        )
        self.method = Agreement()
        self.n_counted = UNPLACED
        self.fewest = FEWEST_ROWS
        self.n_wanted = np.full(len(nodes), problem.limits.maxsurrogate)
        self.slack = np.zeros(len(nodes))
        are_exact = [own.n <= MOST_ROWS_ALL_EXACT or problem.may_not_place(own) for own in nodes]
        self.n_exact = self.n_wanted * are_exact

    def floors_and_divisors(self) -> tuple[Floats, Floats]:
        primary = np.arange(len(self.nodes)), self.queries.primaries.records["variable"]
        sides = self.totals[:, :, self.cells.weight_at :: self.cells.depth][:, :, :UNPLACED]
        for node, (left, right) in zip(self.nodes, sides[primary].tolist(), strict=True):
            node.majority = UNPLACED if left == right else LEFT if left > right else RIGHT
        if self.problem.limits.surrogatestyle == 0:
            sides = np.broadcast_to(sides[primary][:, None], sides.shape)
        self.heavier = sides.max(axis=2) * self.best["weight_unit"]
        whole = sides.sum(axis=2) * self.best["weight_unit"]
        floors = self.heavier + LEAST_ADJUSTED_AGREEMENT * (whole - self.heavier)
        floors[primary] = floors[whole == self.heavier] = np.inf
        return floors, np.where(whole > 0, whole, 1.0)

    def keep(self, at: int, variables: list[int]) -> None:
        for variable in variables:
            whole = self.divisors[at, variable]
            agreement = self.best["gain"][at, variable] / whole
            by_majority = self.heavier[at, variable] / whole
            self.nodes[at].surrogates.append(split := self.split(at, variable, agreement))
            split.records["adj"] = (agreement - by_majority) / (1 - by_majority)
            split.records["role"] = SURROGATE
