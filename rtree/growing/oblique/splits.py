"""Splits while they are being compared, and their packing into a tree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.trees.routing import find_nodes
from rtree.trees.structure import LEAF, LINEAR, NODE, STOP, TERM, Tree, blank_nodes


class Split(NamedTuple):
    kind: int = LEAF
    variable: int = 0
    cut: float = 0.0
    levels: Ints = np.zeros(0, np.int32)  # the branch of each level
    terms: Records = np.zeros(0, TERM)
    score: float = 0.0  # the fall in squared error, less a penalty for each free choice


class Node(NamedTuple):
    split: Split = Split()
    first_child: int = 0
    surrogates: Sequence[Split] = ()
    fallback: int = 0


def branches_of(split: Split, x: Floats) -> Ints:
    """Return the branch of each row of `x`, or UNKNOWN."""
    return branches_at(Node(split, fallback=STOP), x)


def branches_at(node: Node, x: Floats) -> Ints:
    """Return the branch of each row of `x`, by the node's surrogates and fallback if need be."""
    stump = pack([node._replace(first_child=1), Node(), Node()])
    return find_nodes(stump, x).astype(np.int64) - 1


def pack(nodes: Sequence[Node]) -> Tree:
    splits = [node.split for node in nodes] + [s for node in nodes for s in node.surrogates]
    records, n_levels, n_terms = blank_nodes(len(splits)), 0, 0
    for at, split in enumerate(splits):
        if split.kind == LEAF:
            continue
        is_linear = split.kind == LINEAR
        fields = {
            "cut": split.cut,
            "kind": split.kind,
            "variable": len(split.terms) if is_linear else split.variable,
            "start": n_terms if is_linear else n_levels,
        }
        if at < len(nodes):
            node = nodes[at]
            fields |= {"first_child": node.first_child, "n_children": 2, "fallback": node.fallback}
        records[at] = tuple(fields.get(name, 0) for name in NODE.names or ())
        n_levels, n_terms = n_levels + len(split.levels), n_terms + len(split.terms)
    bounds = np.cumsum([0] + [len(node.surrogates) for node in nodes], dtype=np.int32)
    return Tree(
        records[: len(nodes)],
        np.concatenate([split.levels for split in splits], dtype=np.int32),
        np.concatenate([split.terms for split in splits], dtype=TERM),
        records[len(nodes) :],
        bounds if bounds[-1] else bounds[:0],
    )
