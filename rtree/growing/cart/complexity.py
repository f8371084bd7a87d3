"""rpart's running estimate of each split's complexity, which also decides when growth stops.

R parity: this is not exact weakest-link pruning. A child counts either as it stood at its own
complexity or as a leaf, never in between, and the upper bounds can stop growth early. The exact
sequence gives another cp table for about one fit in six.
"""

from rtree.base.arrays import Record, Records
from rtree.base.jit import subroutine
from rtree.growing.cart.records import NO_NODE


@subroutine
def close_leaf(node: Record, complexity: float) -> None:
    node["first_child"], node["complexity"] = NO_NODE, complexity
    node["subtree_risk"], node["subtree_splits"] = node["risk"], 0


@subroutine
def close_ancestors(nodes: Records, finished: int, cursor: Record, alpha: float) -> int:
    """Close the ancestors that a finished node completes. Return the next node to grow, if any."""
    while nodes[finished]["parent"] != NO_NODE:
        at = nodes[finished]["parent"]
        parent, left = nodes[at], nodes[nodes[at]["first_child"]]
        if finished == parent["first_child"]:
            per_split = (parent["risk"] - left["subtree_risk"]) / (left["subtree_splits"] + 1)
            most = max(per_split, parent["risk"] - left["risk"])
            nodes[finished + 1]["max_complexity"] = min(parent["max_complexity"], most) - alpha
            return finished + 1
        _close_split(parent, left, nodes[finished])
        if parent["complexity"] <= alpha:
            # Growth is depth first, so all that lies below the node is at the end of the arrays.
            cursor["n_nodes"] = parent["first_child"]
            cursor["n_splits"] = parent["first_split"]
            cursor["n_level_entries"] = parent["first_level"]
            close_leaf(parent, parent["complexity"])
        finished = at
    return NO_NODE


@subroutine
def _close_split(node: Record, left: Record, right: Record) -> None:
    weaker, stronger = (left, right) if left["complexity"] < right["complexity"] else (right, left)
    risk = weaker["subtree_risk"] + stronger["subtree_risk"]
    splits = weaker["subtree_splits"] + stronger["subtree_splits"] + 1
    if (node["risk"] - risk) / splits > weaker["complexity"]:
        risk = weaker["risk"] + stronger["subtree_risk"]
        splits = stronger["subtree_splits"] + 1
        if (node["risk"] - risk) / splits > stronger["complexity"]:
            risk, splits = weaker["risk"] + stronger["risk"], 1
    node["complexity"] = (node["risk"] - risk) / splits
    node["subtree_risk"], node["subtree_splits"] = risk, splits
