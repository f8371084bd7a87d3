"""partykit's functions for any single tree: `as_party`, `width`, `depth` and `nodeids`."""

import numpy as np

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.arrays import Ints
from rtree.base.errors import ArgumentError
from rtree.models.conditional.fit import PartyFit, party_fields
from rtree.models.single_tree import TreeFit, check_tree
from rtree.trees.collapse import subtree
from rtree.trees.routing import find_nodes


@checked
def as_party(obj: TreeFit) -> PartyFit:
    """Give an rpart tree the node numbers, printout, predictions and plot of a `ctree`.

    Args:
        obj: A single tree that holds its training rows. As in R, they are counted again, so priors
            and losses no longer affect its predictions.

    Returns:
        The same splits, as a `PartyFit`.

    >>> import rtree as rt
    >>> party = rt.as_party(rt.rpart("Species ~ .", data=rt.data("iris")))
    >>> print(str(party).splitlines()[6])
    |   [2] Petal.Length < 2.45: setosa (n = 50, err = 0.0%)
    """
    if isinstance(check_tree("as_party", obj), PartyFit):
        return obj  # type: ignore[return-value]
    rows, tree, ends = obj.training, obj.tree, obj.training_nodes
    if rows is None:
        raise ArgumentError("as_party() needs the training rows. Use update(fit, data=...) first.")
    if rows.y.ndim > 1 and (rows.response.kind != "surv" or rows.y.shape[1] > 2):
        raise ArgumentError(f"as_party() cannot show {rows.response.name}. Use rpart_plot.")
    if tree.spreads.any() or len(tree.terms):
        raise ArgumentError("as_party() takes a tree from rpart() or tree(). Use rpart_plot.")
    fields = party_fields(tree, rows, find_nodes(tree, rows.x) if ends is None else ends)
    return PartyFit.grown_on(
        rows, tree, call=f"as_party({obj.call})", training_nodes=ends, **fields
    )


@checked
def width(x: TreeFit) -> int:
    """Return the number of leaves of the single tree `x`.

    >>> import rtree as rt
    >>> rt.width(rt.ctree("Species ~ .", data=rt.data("iris")))
    4
    """
    return check_tree("width", x).n_leaves


@checked
def depth(x: TreeFit, root: bool = False) -> int:
    """Return the most splits on a path through the single tree `x`, or with `root` the most nodes.

    >>> import rtree as rt
    >>> rt.depth(rt.ctree("Species ~ .", data=rt.data("iris")))
    3
    """
    return int(check_tree("depth", x).tree.depths().max()) + check_flag("root", root)


@checked
def nodeids(obj: TreeFit, from_: int = 1, terminal: bool = False) -> Ints:
    """Return the numbers of a tree's nodes, in printing order.

    Args:
        obj: A single tree.
        from_: The node whose subtree is listed.
        terminal: Whether to list only the leaves.

    >>> import rtree as rt
    >>> rt.nodeids(rt.ctree("Species ~ .", data=rt.data("iris")), terminal=True).tolist()
    [2, 5, 6, 7]
    """
    tree = check_tree("nodeids", obj).tree
    root = np.flatnonzero(obj.node_numbers == check_count("from_", from_, 1, 2**63))
    if not len(root):
        raise ArgumentError(f"The tree has no node {from_}.")
    is_listed = subtree(tree, int(root[0]))[1] >= 0
    if check_flag("terminal", terminal):
        is_listed &= tree.is_leaf
    order = tree.preorder()
    return np.asarray(obj.node_numbers[order[is_listed[order]]])
