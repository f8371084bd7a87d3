"""The levels that a model's splits can tell from a missing value."""

from collections.abc import Iterable

import numpy as np

from rtree.base.arrays import Flags, Ints
from rtree.trees.structure import LEAF, LEVELS, LINEAR, RANKED_LEVELS, UNKNOWN, Tree


def levels_used(trees: Iterable[Tree], variables: Ints, n_levels: Ints) -> dict[int, Flags]:
    """Return a flag for each level of each factor among the `variables` that the trees use."""
    used = {v: np.zeros(n_levels[v], bool) for v in variables.tolist() if n_levels[v]}
    unsettled = set(used)
    for tree in trees:
        if not unsettled:
            break
        for splits in (tree.nodes, tree.surrogates):
            splits = splits[(splits["kind"] != LEAF) & (splits["kind"] != LINEAR)]
            for variable in unsettled & set(splits["variable"].tolist()):
                own, flags = splits[splits["variable"] == variable], used[variable]
                if np.isin(own["kind"], (LEVELS, RANKED_LEVELS)).all():
                    for start in set(own["start"].tolist()):
                        flags |= tree.level_table[start : start + len(flags)] != UNKNOWN
                else:  # A cut on the codes places every level.
                    flags[:] = True
                if flags.all():
                    unsettled.remove(variable)
    return used
