"""Trees whose splits may test a weighted sum of numeric predictors."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rtree.base.arguments import check_count, check_number, checked
from rtree.base.arrays import Floats, Records
from rtree.base.calls import describe_call
from rtree.base.errors import DataError
from rtree.frame.model_frame import ModelFrame, model_frame
from rtree.growing.oblique.grow import ObliqueControl, grow_oblique
from rtree.growing.oblique.linear import term_deviations
from rtree.models.single_tree import TreeFit
from rtree.pruning.cost_complexity import nodes_to_cut
from rtree.trees.collapse import collapse
from rtree.trees.routing import find_nodes
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree
from rtree.trees.tally import tally

MAXDEPTH = 30
MAXTERMS = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ObliqueFit(TreeFit):
    """A tree grown by `oblique_tree`."""

    control: ObliqueControl
    deviations: Floats  # the standard deviation of each predictor that is in a sum, else 0

    def _term_shares(self, terms: Records) -> Floats:
        """Credit the variables of a sum by how far each moves it."""
        sways = np.abs(terms["coefficient"]) * self.deviations[terms["variable"]]
        return sways / sways.sum()

    def _regrown(self, rows: ModelFrame) -> Self:
        tree, statistics = _grow_and_prune(rows, self.control)
        return replace(self, training=rows, tree=tree, statistics=statistics, shown_digits=None)


@checked
def oblique_tree(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    minsplit: int = 20,
    minbucket: int | None = None,
    cp: float = 0.01,
    maxdepth: int = MAXDEPTH,
    maxterms: int = MAXTERMS,
    validation: Any = None,
) -> ObliqueFit:
    """Grow a classification or regression tree that can follow slanted boundaries.

    A node tests a weighted sum of numeric predictors where that beats the best single predictor
    by more than chance would. Otherwise the tree is much like rpart's: binary, grown on the Gini
    index or squared error, with surrogates for missing values, and pruned at `cp`. Nothing in it
    is random, and changing a column's unit changes no prediction.

    Args:
        formula: Such as ``"y ~ ."``. A numeric response regresses; ``factor(y)`` classifies.
        data: A data frame.
        weights: A weight per row: a vector, a column's name or an R expression.
        subset: The rows to use, given in the same ways.
        na_action: By default, only rows that lack the response are dropped.
        minsplit: The fewest rows that a node must have to be split.
        minbucket: The fewest rows in a leaf; by default a third of `minsplit`.
        cp: The share of the root's error that each split must remove to survive pruning.
        maxdepth: The deepest a leaf may be, with the root at 0.
        maxterms: The most predictors in one sum.
        validation: Other labelled rows. A split is kept only if it also lowers their error.

    >>> import rtree as rt
    >>> grid = {"a": [i % 20 for i in range(400)], "b": [i // 20 for i in range(400)]}
    >>> rt.oblique_tree("a + b > 19 ~ a + b", data=grid).rules()["rule"].tolist()
    ['a + b <= 19.5', 'a + b > 19.5']
    """
    minsplit = check_count("minsplit", minsplit, 1)
    control = ObliqueControl(
        minsplit,
        max(round(minsplit / 3), 1)
        if minbucket is None
        else check_count("minbucket", minbucket, 1),
        check_number("cp", cp, 0),
        check_count("maxdepth", maxdepth),
        check_count("maxterms", maxterms, 1),
    )
    frame = model_frame(formula, data, weights=weights, subset=subset, na_action=na_action)
    if frame.y.ndim > 1:
        raise DataError("oblique_tree needs one column as the response. For two, use rpart.")
    tree, statistics = _grow_and_prune(frame, control)
    call = describe_call(
        "oblique_tree",
        formula=formula,
        data=data,
        weights=weights,
        subset=subset,
        na_action=na_action,
        minsplit=minsplit,
        minbucket=minbucket,
        cp=cp,
        maxdepth=None if maxdepth == MAXDEPTH else maxdepth,
        maxterms=None if maxterms == MAXTERMS else maxterms,
        validation=validation,
    )
    return ObliqueFit(
        schema=frame.schema,
        call=call,
        training=frame,
        n_dropped=frame.n_dropped,
        tree=tree,
        statistics=statistics,
        control=control,
        deviations=term_deviations(tree, frame.x),
    ).pre_pruned(validation)


def _grow_and_prune(frame: ModelFrame, control: ObliqueControl) -> tuple[Tree, NodeStatistics]:
    assert frame.schema.response is not None
    tree, n_classes = grow_oblique(frame, control), len(frame.schema.response.levels)
    statistics = tally(tree, find_nodes(tree, frame.x), frame.y, frame.weights, n_classes)
    pruned = collapse(tree, nodes_to_cut(tree, statistics.risk, control.cp * statistics.risk[0]))
    return pruned.tree, statistics.take(pruned.kept)
