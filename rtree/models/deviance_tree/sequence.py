"""The nested subtrees of a `tree`: choosing one, and scoring them all on other rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_number, checked
from rtree.base.arrays import Flags, Floats
from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame, replay
from rtree.frame.na_actions import rule_of
from rtree.models.deviance_tree.fit import DevianceTreeFit, check_deviance_tree, fit_deviance_tree
from rtree.plots.parameters import graphical
from rtree.printing.tables import format_character_vector
from rtree.pruning.cost_complexity import TIED_ALPHA, pruning_path
from rtree.rcompat.number_format import format_numbers
from rtree.rcompat.random import draw_positions
from rtree.trees.routing import find_nodes
from rtree.trees.tally import tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Method = Literal["deviance", "misclass"]
EPS = 1e-3


@dataclass(frozen=True, eq=False, repr=False)
class TreeSequence:
    """Subtrees, largest first: each field is a Series from 1, also reached as ``result["dev"]``.

    Attributes:
        size: The number of leaves.
        dev: The deviance, or the misclassified rows.
        k: The least penalty for each leaf that gives the subtree.
        method: "deviance" or "misclass".

    Methods:
        plot
    """

    size: pd.Series
    dev: pd.Series
    k: pd.Series
    method: Method

    def __getitem__(self, name: str) -> Any:
        return getattr(self, check_choice("The name", name, ("size", "dev", "k", "method")))

    def __repr__(self) -> str:
        texts = {name: format_numbers(self[name]) for name in ("size", "dev", "k")}
        texts["method"] = [f'"{self.method}"']
        return "\n\n".join(f"${name}\n{format_character_vector(texts[name])}" for name in texts)

    @graphical
    def plot(self, *, type: str = "b", ax: "Axes | None" = None) -> "Axes":
        """Draw `dev` against `size`, and return the Axes.

        Args:
            type: "p" for points, "l" for lines, "b" for both, or "S" for steps.
            ax: The Axes to draw on.
        """
        from rtree.plots.vectors import plot

        label = "deviance" if self.method == "deviance" else "misclassified rows"
        ax = plot(self.size.rename("leaves"), self.dev.rename(label), type, ax=ax)
        ax.locator_params("x", integer=True)
        return ax


class _Subtrees:
    def __init__(self, fit: DevianceTreeFit, method: Method) -> None:
        check_choice("method", method, ("deviance", "misclass"))
        if method == "misclass" and not fit.classes:
            raise ArgumentError("A regression tree has no classes to miss. Use prune_tree.")
        self.fit, self.method = fit, method
        self.losses = fit.node_deviances if method == "deviance" else fit.statistics.risk
        self.path = pruning_path(fit.tree, self.losses)
        # The whole tree comes first, even if some of its splits gain nothing.
        self.k = np.append(-np.inf, self.path.alpha[self.path.n_leaves < fit.n_leaves])

    def to_leaf(self, k: float) -> Flags:
        return self.fit.tree.is_leaf | (self.path.cut_at <= k * (1 + TIED_ALPHA))

    def sequence(self, k: Floats, totals: Floats | None = None) -> TreeSequence:
        sizes = self._totals(np.ones(self.fit.tree.n_nodes), k).astype(np.int64)
        totals = self._totals(self.losses, k) if totals is None else totals
        index = pd.RangeIndex(1, len(k) + 1)
        named = {"size": sizes, "dev": totals, "k": k}
        return TreeSequence(
            **{n: pd.Series(named[n], index, name=n) for n in named}, method=self.method
        )

    def held_out_totals(self, rows: ModelFrame, k: Floats, eps: float) -> Floats:
        tree, own = self.fit.tree, self.fit.statistics
        ends = find_nodes(tree, rows.x)
        seen = tally(tree, ends, rows.y, rows.weights, len(self.fit.classes))
        if not self.fit.classes:
            losses = seen.risk + seen.weight * (seen.value - own.value) ** 2
        elif self.method == "misclass":
            losses = (
                seen.weight - seen.class_weights[np.arange(tree.n_nodes), own.value.astype(int)]
            )
        else:
            logs = np.log(np.where(own.probabilities > 0, own.probabilities, eps))
            losses = -2 * (seen.class_weights * logs).sum(axis=1)
        # A row that stops at a split keeps that node's loss.
        stopped = np.flatnonzero(~tree.is_leaf[ends])
        kept = np.zeros(tree.n_nodes)
        if len(stopped):
            at, y = ends[stopped], rows.y[stopped]
            errors = (y != own.value[at]) if self.fit.classes else (y - own.value[at]) ** 2
            if self.fit.classes and self.method == "deviance":
                errors = -2 * logs[at, y.astype(np.intp)]
            weights = 1 if rows.weights is None else rows.weights[stopped]
            kept += np.bincount(at, errors * weights, tree.n_nodes)
        return self._totals(losses, k, kept)

    def _totals(self, losses: Floats, k: Floats, kept: Floats | float = 0.0) -> Floats:
        """Add up the `losses` of each subtree's leaves, and what its splits have `kept`."""
        tree, cut_at = self.fit.tree, self.path.cut_at
        below = np.bincount(tree.parents()[1:], losses[1:], tree.n_nodes)
        splits = np.flatnonzero(~tree.is_leaf)
        splits = splits[np.argsort(cut_at[splits], kind="stable")]
        whole = losses[tree.is_leaf].sum() + np.sum(kept)
        totals = np.cumsum(np.append(whole, (losses - below - kept)[splits]))
        return totals[cut_at[splits].searchsorted(k * (1 + TIED_ALPHA), side="right")]


@checked
def prune_tree(
    tree: DevianceTreeFit,
    k: Any = None,
    best: int | None = None,
    newdata: Any = None,
    *,
    method: Method = "deviance",
    eps: float = EPS,
) -> Any:
    """Return one subtree of a `tree`, chosen by `best` or `k`, or else the sequence of them all.

    Args:
        tree: A fit of `tree`.
        k: The penalty for each leaf. Several give the sequence for those penalties.
        best: The number of leaves. If no subtree of the sequence has so many, the next larger.
        newdata: Labelled rows on which to score the sequence, in place of the training rows.
        method: What is minimised: "deviance", or "misclass" for the misclassified rows.
        eps: Stands for a probability of 0 in the deviance of `newdata`.

    >>> import rtree as rt
    >>> fit = rt.tree("Species ~ .", data=rt.data("iris"))
    >>> rt.prune_tree(fit).size.tolist(), rt.prune_tree(fit, best=3).n_leaves
    ([6, 5, 4, 3, 2, 1], 3)
    """
    subtrees = _Subtrees(check_deviance_tree("prune_tree", tree), method)
    if best is not None and k is not None:
        raise ArgumentError("Give one of best= and k=.")
    if best is not None:
        large_enough = subtrees.k[
            subtrees.sequence(subtrees.k).size >= check_count("best", best, 1)
        ]
        return tree.with_leaves(subtrees.to_leaf(large_enough[-1])) if len(large_enough) else tree
    given = subtrees.k if k is None else np.ravel(k)
    penalties = np.array([one if one == -np.inf else check_number("k", one) for one in given])
    if k is not None and len(penalties) == 1:
        return tree.with_leaves(subtrees.to_leaf(penalties[0]))
    if newdata is None:
        return subtrees.sequence(penalties)
    keeping_rows = replace(tree.schema, na_rule=rule_of(None))
    rows, eps = replay(keeping_rows, newdata), check_number("eps", eps, 1e-300, 1)
    return subtrees.sequence(penalties, subtrees.held_out_totals(rows, penalties, eps))


@checked
def prune_misclass(
    tree: DevianceTreeFit, k: Any = None, best: int | None = None, newdata: Any = None
) -> Any:
    """Return what `prune_tree` does with ``method="misclass"``: a subtree, or the sequence.

    Args:
        tree: A classification tree from `tree`.
        k: The penalty for each leaf, in rows.
        best: The number of leaves.
        newdata: Labelled rows on which to score the sequence.

    >>> import rtree as rt
    >>> rt.prune_misclass(rt.tree("Species ~ .", data=rt.data("iris"))).dev.tolist()
    [4.0, 4.0, 6.0, 50.0, 100.0]
    """
    return prune_tree(
        check_deviance_tree("prune_misclass", tree), k, best, newdata, method="misclass"
    )


@checked
def cv_tree(
    object: DevianceTreeFit,
    rand: Any = None,
    FUN: Callable[..., Any] = prune_tree,
    K: int = 10,
    *,
    method: Method | None = None,
    data: Any = None,
) -> TreeSequence:
    """Cross-validate the subtrees of a `tree`. In the result, `dev` is summed over the folds.

    Args:
        object: A fit of `tree`. Each fold is grown with its controls.
        rand: Each training row's fold. By default they are drawn, as in R after `set_seed`.
        FUN: `prune_tree` or `prune_misclass`.
        K: The number of folds to draw.
        method: "deviance" or "misclass", in place of `FUN`.
        data: The training rows, which a loaded tree needs.

    >>> import rtree as rt
    >>> rt.set_seed(1)
    >>> cv = rt.cv_tree(rt.tree("Species ~ .", data=rt.data("iris")), FUN=rt.prune_misclass)
    >>> cv.size.tolist()
    [6, 4, 3, 2, 1]
    """
    if FUN is not prune_tree and FUN is not prune_misclass:
        raise ArgumentError(f"FUN must be prune_tree or prune_misclass, not {FUN!r}.")
    measure = method or ("misclass" if FUN is prune_misclass else "deviance")
    whole = _Subtrees(check_deviance_tree("cv_tree", object), measure)
    rows = object.rows_to_regrow(data, "Cross-validation")
    if rand is None:
        rand = draw_positions(check_count("K", K, 2), len(rows.y), True)
    folds, labels = pd.factorize(np.ravel(rand))
    if len(folds) != len(rows.y) or len(labels) < 2 or folds.min() < 0:
        raise ArgumentError(
            f"rand must put each of the {len(rows.y):,} rows in one of several folds."
        )
    totals = np.zeros(len(whole.k))
    for fold in range(len(labels)):
        grown = fit_deviance_tree(rows.take(folds != fold), object.control)
        totals += _Subtrees(grown, measure).held_out_totals(rows.take(folds == fold), whole.k, EPS)
    return whole.sequence(whole.k, totals)
