"""One tree as a SQL expression."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from rtree.base.arrays import Floats
from rtree.sql.conditions import Tests
from rtree.sql.syntax import Sql, chain
from rtree.trees.conditions import Condition, split_conditions
from rtree.trees.structure import SPREAD, Tree

# A blend brackets each subtree down to this depth. Below it, every leaf repeats the shares on its
# path, because databases limit the nesting of brackets.
DEEPEST_BRACKET = 8


class _Decisions(NamedTuple):
    """A subtree as one CASE. Its tests are last first, so that a parent can append its own."""

    branches: list[tuple[Sql, Sql]]
    otherwise: Sql
    nesting: int


class TreeSql:
    """Writes what a tree gives each row, for any values that its nodes are given."""

    def __init__(self, tree: Tree, tests: Tests) -> None:
        self.tree, self.tests, self.sql = tree, tests, tests.sql
        self._fallbacks = tree.nodes["fallback"].tolist()
        firsts, counts = tree.nodes["first_child"].tolist(), tree.nodes["n_children"].tolist()
        self._children = [range(a, a + count) for a, count in zip(firsts, counts, strict=True)]
        self._splits = cache(self._conditions_of_splits)
        self._takes = cache(self._test_for_branch)
        self._stays = cache(self._test_for_no_branch)

    def value(self, values: Sequence[float], literal: Callable[[float], Sql]) -> Sql:
        """Return the entry of `values` for the node where a row ends.

        Each node's most deeply nested subtree continues the node's own CASE, so the nesting grows
        with the logarithm of the tree's size, however deep the tree is.
        """

        def closed(subtree: _Decisions) -> Sql:
            return self.sql.case(reversed(subtree.branches), subtree.otherwise)

        literal = cache(literal)
        done: dict[int, _Decisions] = {}
        for node in range(self.tree.n_nodes - 1, -1, -1):
            subtrees = [done.pop(child) for child in self._children[node]]
            if not subtrees:
                done[node] = _Decisions([], literal(values[node]), 0)
                continue
            fallback = self._fallbacks[node]
            last = max(range(len(subtrees)), key=lambda b: (subtrees[b].nesting, b == fallback))
            branches, otherwise, nesting = subtrees[last]
            # If the rest is one constant, ways of reaching that same constant need no test.
            constant = None if branches else otherwise
            if fallback < 0 and literal(values[node]) != constant:
                branches.append((self._stays(node), literal(values[node])))
                nesting = max(nesting, 1)
            for branch, subtree in reversed(list(enumerate(subtrees))):
                if branch != last and (subtree.branches or subtree.otherwise != constant):
                    branches.append((self._takes(node, branch), closed(subtree)))
                    nesting = max(nesting, subtree.nesting + 1)
            done[node] = _Decisions(branches, otherwise, nesting)
        return closed(done[0])

    def blend(self, values: Floats, weights: Floats) -> Sql:
        """Like `value`, for a tree that spreads rows: the sum of value × share over the nodes."""
        sql = self.sql

        def total(products: list[list[Sql]]) -> Sql:
            sql.check_length(sum(len(factor) for factors in products for factor in factors))
            terms = [chain("*", factors[::-1]) for factors in products]
            return chain("+", terms or [sql.number(0)])

        depths, counts = self.tree.depths(), self.tree.can_end & (values != 0)
        done: dict[int, list[list[Sql]]] = {}  # each subtree as a sum of products
        for node in range(self.tree.n_nodes - 1, -1, -1):
            children = self._children[node]
            products = done[node] = [[sql.operand(values[node])]] if counts[node] else []
            if children and products:
                products[0].append(sql.case([(self._stays(node), sql.number(1))], sql.number(0)))
            weight = weights[children.start : children.stop].sum() or 1
            for branch, child in enumerate(children):
                below = done.pop(child)
                if len(below) > 1 and depths[child] <= DEEPEST_BRACKET:
                    below = [[total(below)]]
                if below:
                    share = self._share(node, branch, weights[child] / weight)
                    products += [[*factors, share] for factors in below]
        return total(done[0])

    def _share(self, node: int, branch: int, fraction: float) -> Sql:
        """Return how much of a row goes down a branch, which is `fraction` if it is spread."""
        outcomes = [(self._takes(node, branch), self.sql.number(1))]
        if self._fallbacks[node] == SPREAD:
            outcomes.append((self._stays(node), self.sql.number(fraction)))
        return self.sql.case(outcomes, self.sql.number(0))

    def _conditions_of_splits(self, node: int) -> list[list[Condition]]:
        splits = (self.tree.nodes[node], *self.tree.surrogates_of(node))
        return [split_conditions(self.tree, s, self.tests.schema.predictors) for s in splits]

    def _test_for_branch(self, node: int, branch: int) -> Sql:
        splits, is_fallback = self._splits(node), self._fallbacks[node] == branch
        if len(splits) == 1:
            if is_fallback:
                others = [*splits[0][:branch], *splits[0][branch + 1 :]]
                return self.sql.fails(self.tests.any_holds(others))
            return self.tests.holds(splits[0][branch])
        # The first split that can place the row decides.
        verdicts = [
            (self.tests.holds(condition), str(int(side == branch)))
            for conditions in splits
            for side, condition in enumerate(conditions)
        ]
        return f"{self.sql.case(verdicts, str(int(is_fallback)))} = 1"

    def _test_for_no_branch(self, node: int) -> Sql:
        return chain("AND", [self.tests.cannot_place(split) for split in self._splits(node)])
