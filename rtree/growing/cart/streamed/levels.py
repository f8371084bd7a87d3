"""Grow the tree and its folds' trees side by side, a level at a time."""

from collections.abc import Sequence
from itertools import count

from rtree.base.arrays import Floats
from rtree.growing.cart.classes import Classes
from rtree.growing.cart.records import COMPETITOR
from rtree.growing.cart.search import NEGLIGIBLE
from rtree.growing.cart.streamed.describing import choose_classes, describe
from rtree.growing.cart.streamed.nodes import Node
from rtree.growing.cart.streamed.routes import Growth, Routes
from rtree.growing.cart.streamed.search import Problem, rank_splits, rank_surrogates

# The in-memory grower finishes a node of few rows, or with a small share of all, if it has room.
FEW_ROWS, SMALL_SHARE = 2**12, 2**-8
GROWER_BYTES_PER_CELL = 64


def grow_levels(problem: Problem, roots: list[Node], alphas: Floats) -> tuple[Growth, float]:
    """Split every node that rpart might. Return the splits, and the largest improvement."""
    table, limits, method = problem.table, problem.limits, problem.method
    x = table.frame.examples.x
    n_classes = len(method.loss) if isinstance(method, Classes) else 0
    room = table.memory // (GROWER_BYTES_PER_CELL * len(x))
    most_deferred = min(room, max(FEW_ROWS, SMALL_SHARE * roots[0].n))
    growth = Growth(len(roots))
    numbers = count(len(roots))
    largest = 0.0
    nodes = roots
    while True:
        searched = []
        for node in nodes:
            node.max_complexity = min(node.risk, node.max_complexity)
            may_split = node.n >= limits.minsplit and node.depth < limits.maxdepth
            if may_split and node.max_complexity > alphas[node.tree] and node.risk > 0:
                node.is_deferred = node.n <= most_deferred
                if not node.is_deferred:
                    searched.append(node)
        rank_splits(problem, growth, searched, largest * NEGLIGIBLE)
        largest = _drop_negligible(searched, problem.costs, largest)
        if not (parents := [node for node in searched if node.ranked]):
            return growth, largest
        if limits.maxsurrogate > 0:
            rank_surrogates(
                problem, growth, [n for n in parents if n.tree == 0 or problem.may_not_place(n)]
            )
        for node in parents:
            bounds = node.value, node.most_weight, node.most_squares
            node.children = tuple(
                Node(next(numbers), node.tree, node.depth + 1, *bounds) for _ in range(2)
            )
            for child in node.children:
                child.max_complexity = node.max_complexity - alphas[node.tree]
        routes = Routes.of(parents, limits.usesurrogate)
        growth = growth._replace(levels=(*growth.levels, routes))
        nodes = [child for node in parents for child in node.children]
        placed = describe(table, growth, nodes, n_classes)
        if isinstance(method, Classes):
            choose_classes(method, nodes)
        for node, (first, stop) in zip(parents, routes.nodes[["first_split", "stop"]], strict=True):
            for surrogate, n_placed in zip(node.surrogates, placed[first + 1 : stop], strict=False):
                surrogate.records["count"] = n_placed


def _drop_negligible(nodes: Sequence[Node], costs: Floats, largest: float) -> float:
    improves = [
        [
            float(own.records["improve"][0] * costs[own.records["variable"][0]])
            for own in node.ranked
        ]
        for node in nodes
    ]
    largest = max([largest, *(improve for own in improves for improve in own)])
    for node, own in zip(nodes, improves, strict=True):
        pairs = zip(node.ranked, own, strict=True)
        node.ranked = [split for split, improve in pairs if improve > largest * NEGLIGIBLE]
        for competitor in node.ranked[1:]:
            competitor.records["role"] = COMPETITOR
    return largest
