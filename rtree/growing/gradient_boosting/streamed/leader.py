"""The leader of a streamed fit: it chooses each split from the partitions' sums."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.growing.gradient_boosting.histogram.growth import (
    record_errors,
    split_best_leaf,
    start_tree,
)
from rtree.growing.gradient_boosting.histogram.leaves import (
    VALUES,
    set_newton_values,
    settle_leaves,
    weigh_leaves,
)
from rtree.growing.gradient_boosting.histogram.team import (
    COMPARE,
    LIST_ROOT,
    SPLIT_ROWS,
    UPDATE_ROWS,
    Team,
)
from rtree.growing.gradient_boosting.histogram.workspace import N_LOSS_SUMS
from rtree.growing.gradient_boosting.losses import (
    ADABOOST,
    BERNOULLI,
    LAPLACE,
    MOST_NEWTON_STEPS,
    MULTINOMIAL,
    QUANTILE,
    leaf_value,
)
from rtree.growing.gradient_boosting.plan import Batch, Boosted, Rows
from rtree.growing.gradient_boosting.streamed.follower import (
    DIGIT_BITS,
    N_DIGITS,
    Follower,
    Step,
    from_ordered_bits,
    run_step,
)
from rtree.trees.structure import LEAF_VALUE

# Bring every partition up to the last of the steps, call a method of `Follower`, and add it up.
AddUp = Callable[[Sequence[Step], Callable[..., Any], tuple[Any, ...]], Any]
LAST_START_STEP = 1e-9
LARGEST_START_STEP = 2.0  # in log-odds, where Newton's step can overshoot


class Leader:
    """Runs the histogram grower's search on sums. `team` and `row` hold just one dummy row."""

    def __init__(
        self, team: Team, row: Rows, total_weights: Floats, is_weighted: bool, add_up: AddUp
    ) -> None:
        self._team, self._row, self._is_weighted = team, row, is_weighted
        self._total_weights = total_weights  # of the training and the validation rows
        self._steps: list[Step] = []
        self._add_up = add_up

    def starting_score(self) -> float:
        """Return the best constant score, by Newton's steps."""
        code, start = self._team.plan.distribution, 0.0
        if code in (LAPLACE, QUANTILE):
            return float(self._central_residuals(1)[0])
        if code == MULTINOMIAL:
            return start
        for _ in range(MOST_NEWTON_STEPS):
            above, below = self._total(Follower.start_terms, start)
            step = leaf_value(code, above, below)
            if code not in (BERNOULLI, ADABOOST):
                return step
            start += max(min(step, LARGEST_START_STEP), -LARGEST_START_STEP)
            if abs(step) < LAST_START_STEP:
                break
        return start

    def iterations(self, start: float, patience: int | None) -> Iterator[Boosted]:
        """Yield each iteration, until `patience` in a row have not lowered the validation error."""
        plan, growth = self._team.plan, self._team.growth
        growth.steps[:, 0], least, n_best = start, math.inf, 0
        self._update_rows(0)
        for iteration in range(1, plan.n_trees + 1):
            batch = Batch.empty(self._row, plan, 1)
            for column in range(plan.n_columns):
                growth.job["column"] = column
                self._grow_tree(batch, column)
            record_errors(plan, self._update_rows(iteration), self._total_weights, batch.errors[0])
            yield (part := batch.finished(np.zeros((plan.n_columns, 0))))
            if part.valid_error[0] < least:
                least, n_best = part.valid_error[0], iteration
            if patience and iteration >= n_best + patience:
                return

    def _total(self, method: Callable[..., Any], *arguments: Any) -> Any:
        return self._add_up(self._steps, method, arguments)

    def _broadcast(self, kind: int) -> None:
        """Queue a step. The partitions take it when they are next summed, which saves a pass."""
        self._steps.append(Step.of(kind, self._team))

    def _update_rows(self, iteration: int) -> Floats:
        self._team.growth.job["iteration"] = iteration
        self._broadcast(UPDATE_ROWS)
        losses, derivatives = np.split(self._total(Follower.row_sums), [N_LOSS_SUMS])
        self._team.scoring.derivative_sums[0].flat = derivatives
        return losses[None]

    def _grow_tree(self, batch: Batch, tree: int) -> None:
        team, growth = self._team, self._team.growth
        start_tree(team, batch, tree)
        self._broadcast(LIST_ROOT)
        for n_leaves in range(1, team.plan.n_splits + 1):
            smaller = growth.leaves[growth.job[0]["smaller"]]
            cells = growth.histograms[smaller["histogram"]]
            cells[:] = self._total(Follower.histogram)
            smaller["gradient"], smaller["hessian"] = cells[: team.bins.counts[0]].sum(axis=0)
            run_step(team, COMPARE)
            if not split_best_leaf(team, batch, tree, n_leaves):
                break
            self._broadcast(SPLIT_ROWS)
        own = slice(batch.starts[tree, 0], batch.starts[tree + 1, 0])
        self._set_leaves(batch.nodes[own], batch.node_weights[own])

    def _set_leaves(self, nodes: Records, weights: Floats) -> None:
        plan, growth = self._team.plan, self._team.growth
        leaves = growth.leaves["node"][: (len(nodes) + 1) // 2]
        weigh_leaves(self._team.scoring, growth, nodes, weights)
        if self._is_weighted:
            weights[leaves] = self._total(Follower.leaf_weights)[: len(leaves)]
        if plan.distribution in (LAPLACE, QUANTILE):
            nodes[LEAF_VALUE][leaves] = self._central_residuals(len(leaves))
        else:
            set_newton_values(plan, growth, nodes)
        settle_leaves(plan, growth, nodes, weights, np.zeros(len(nodes), VALUES))

    def _central_residuals(self, n_leaves: int) -> Floats:
        """Find each leaf's median or quantile, to 7 significant figures, by radix selection.

        Each pass weighs the rows by the next few bits of their residuals, which settles those bits.
        """
        plan = self._team.plan
        known = np.zeros(n_leaves, np.int64)
        below = np.zeros(n_leaves)
        for n_known in range(N_DIGITS):
            weights = self._total(Follower.residual_digits, known, n_known)
            reached = below[:, None] + weights.cumsum(axis=1)
            if n_known == 0:
                total = reached[:, -1:]
                rank = np.minimum(np.floor(total * plan.alpha) + 0.5, total - 0.5)
                wanted = rank if plan.distribution == QUANTILE else total / 2
            digits: Ints = (reached >= np.minimum(wanted, reached[:, -1:])).argmax(axis=1)
            below = (reached - weights)[np.arange(n_leaves), digits]
            known = known << DIGIT_BITS | digits
        return np.where(total[:, 0] > 0, from_ordered_bits(known), 0.0)
