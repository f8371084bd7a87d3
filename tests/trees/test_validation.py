import numpy as np
import pytest

from rtree.base.integrity import Damaged
from rtree.trees.structure import AT_MOST, LINEAR, TERM, Tree, blank_nodes
from rtree.trees.validation import validate_tree


def test_a_linear_surrogate_is_refused():
    """Its number of terms would be read as a variable, which need not exist."""
    nodes, surrogates = blank_nodes(3), blank_nodes(1)
    nodes["kind"][0], nodes["first_child"][0], nodes["n_children"][0] = AT_MOST, 1, 2
    surrogates["kind"] = AT_MOST
    bounds = np.array([0, 1, 1, 1], np.int32)
    tree = Tree(nodes, terms=np.zeros(5, TERM), surrogates=surrogates, surrogate_bounds=bounds)
    validate_tree(tree, np.zeros(1, np.int64))

    surrogates["kind"], surrogates["variable"] = LINEAR, 5
    with pytest.raises(Damaged, match="a surrogate is a linear split"):
        validate_tree(tree, np.zeros(1, np.int64))
