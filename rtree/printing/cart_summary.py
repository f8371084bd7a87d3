"""The text of R's ``summary`` for an rpart tree."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd

from rtree.base.arrays import Ints
from rtree.growing.cart.records import PRIMARY, SURROGATE
from rtree.printing.cart import RpartView, format_cp_table, format_loss
from rtree.printing.tables import aligned, format_named_vector
from rtree.printing.tree import format_size
from rtree.rcompat.number_format import (
    format_number,
    format_numbers,
    r_round,
    signif,
)
from rtree.rcompat.sums import r_sum
from rtree.trees.structure import BELOW, LEVELS

# R parity: a node's tests are aligned only if all are shorter than this.
ALIGNED_BELOW = 25
# Indexed by LEFT, RIGHT and UNKNOWN.
_SIDE_LETTERS = np.array(["L", "R", "-"])


def format_summary(view: RpartView, importance: pd.Series, cp: float, digits: int) -> str:
    size = format_size(view.statistics.n[0], view.n_dropped)
    sections = [f"Call:\n{view.call}\n  {size}", format_cp_table(view.cp_rows, digits)]
    percentages = np.rint(100 * importance / r_sum(importance))
    if len(percentages := percentages[percentages > 0]):
        table = format_named_vector(percentages, list(percentages.index))
        sections.append(f"Variable importance\n{table}")
    sections += _node_sections(view, cp, digits)
    if view.loss is not None:
        sections.append(format_loss(view))
    return "\n\n".join(sections) + "\n"


def _node_sections(view: RpartView, cp: float, digits: int) -> Iterator[str]:
    tree, complexity, n = view.tree, view.complexity, view.statistics.n.astype(int).tolist()
    numbers = tree.numbers().tolist()
    order = np.argsort(numbers)
    is_shown = complexity[tree.parents()[order]] > cp
    is_shown[0] = True
    shown, is_split = order[is_shown], ~tree.is_leaf & (complexity >= cp)
    splits = _SplitLines(view, digits)
    for node, values in zip(shown.tolist(), _node_values(view, shown, digits), strict=True):
        lines = [f"Node number {numbers[node]}: {n[node]} observations", values]
        if is_split[node]:
            lines[0] += f",    complexity param={format_number(signif(complexity[node], digits))}"
        if is_split[node] and complexity[node] > cp:
            sides = zip(("left", "right"), tree.children(node), strict=True)
            sons = " ".join(f"{side} son={numbers[at]} ({n[at]} obs)" for side, at in sides)
            if staying := n[node] - sum(n[at] for at in tree.children(node)):
                sons += f", {staying} observation{' remains' if staying == 1 else 's remain'}"
            lines += [f"  {sons}", *splits.of(node, n[node])]
        yield "\n".join(lines)


def _node_values(view: RpartView, nodes: Ints, digits: int) -> list[str]:
    statistics, totals = view.statistics.take(nodes), view.totals[nodes].tolist()
    values, mean_risks = statistics.value.tolist(), (statistics.risk / statistics.weight).tolist()
    if view.method == "anova":
        return [
            f"  mean={mean:.{digits}g}, MSE={error:.{digits}g} "
            for mean, error in zip(values, mean_risks, strict=True)
        ]
    if view.method != "class":
        return [
            f"  events={events:.7g},  estimated rate={rate:.{digits}g} , "
            f"mean deviance={deviance:.{digits}g} "
            for events, rate, deviance in zip(totals, values, mean_risks, strict=True)
        ]
    n_classes = len(view.classes)
    classes = aligned([view.classes[int(value)] for value in values])
    losses = statistics.risk / (view.statistics.weight[0] * view.totals[nodes])
    counts = statistics.class_weights[:, :n_classes].tolist()
    shares = statistics.probabilities[:, :n_classes].tolist()
    return [
        f"  predicted class={classes[at]}  expected loss={losses[at]:.{digits}g}"
        f"  P(node) ={totals[at]:.{digits}g}\n"
        f"    class counts: {' '.join(f'{count:5g}' for count in counts[at])}\n"
        f"   probabilities: {' '.join(f'{share:5.3f}' for share in shares[at])} "
        for at in range(len(nodes))
    ]


class _SplitLines:
    """The tables of a node's primary and surrogate splits."""

    def __init__(self, view: RpartView, digits: int) -> None:
        records = self._records = view.splits
        self._names = [view.predictors[variable].name for variable in records["variable"]]
        self._tests = _tests(view, digits)
        is_surrogate = records["role"] == SURROGATE
        rounded = r_round(records["improve"], 3), signif(records["improve"], digits)
        self._scores, self._adjs = np.where(is_surrogate, *rounded), r_round(records["adj"], 3)
        starts = np.flatnonzero(records["role"] == PRIMARY)
        stops = np.append(starts[1:], len(records))[: len(starts)]
        middles = stops - np.bincount(records["node"], is_surrogate)[records["node"][starts]]
        bounds = np.column_stack([starts, middles, stops]).astype(int).tolist()
        self._bounds = dict(zip(records["node"][starts].tolist(), bounds, strict=True))

    def of(self, node: int, n: int) -> Iterator[str]:
        start, middle, stop = self._bounds[node]
        yield "  Primary splits:"
        for stub, score, count in self._rows(slice(start, middle)):
            yield f"{stub} improve={score}, ({n - count} missing)"
        if middle < stop:
            yield "  Surrogate splits:"
            adjs = format_numbers(self._adjs[middle:stop])
            for (stub, score, count), adj in zip(
                self._rows(slice(middle, stop)), adjs, strict=True
            ):
                yield f"{stub} agree={score}, adj={adj}, ({count} split)"

    def _rows(self, part: slice) -> Iterator[tuple[str, str, int]]:
        tests = self._tests[part]
        if max(map(len, tests)) < ALIGNED_BELOW:
            tests = aligned(tests)
        names = aligned(self._names[part])
        stubs = (f"      {name} {test}" for name, test in zip(names, tests, strict=True))
        counts = self._records["count"][part].tolist()
        return zip(stubs, format_numbers(self._scores[part]), counts, strict=True)


def _tests(view: RpartView, digits: int) -> list[str]:
    """Spell every split. Cuts are padded to one width throughout the tree."""
    records, spell = view.splits, lru_cache(maxsize=None)(format_number)
    on_numbers = records["kind"] != LEVELS
    cuts = iter(aligned([spell(cut) for cut in signif(records["cut"][on_numbers], digits)]))
    tests = []
    for kind, variable, start in records[["kind", "variable", "start"]].tolist():
        if kind == LEVELS:
            sides = view.tree.level_table[start : start + len(view.predictors[variable].levels)]
            tests.append(f"splits as  {''.join(_SIDE_LETTERS[sides])},")
        else:
            tests.append(f"< {next(cuts)} to the {'left, ' if kind == BELOW else 'right,'}")
    return tests
