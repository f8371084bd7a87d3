import numpy as np
import pandas as pd
import pytest

from rtree.base.jit import kernel
from rtree.growing.multiway.cells import empty_scratch, number_cells, tabulate
from rtree.growing.multiway.walk import Rows, start_walk
from rtree.trees.structure import Tree, blank_nodes


@kernel
def compiled_tabulate(cells, cases, scratch):
    return tabulate(cells, 0, cases, scratch)


@pytest.mark.parametrize(("n_rows", "decimals"), [(50, 0), (5000, 1), (300_000, 9)])
def test_a_table_equals_a_group_by_however_sparse_the_node(n_rows, decimals):
    random = np.random.default_rng(n_rows)
    x = random.normal(size=(1, n_rows)).round(decimals)
    x[random.random(x.shape) < 0.05] = np.nan
    labels = random.integers(3, size=n_rows, dtype=np.uint32)
    rows = Rows(x, labels, random.uniform(0.1, 2, n_rows), np.zeros(1, np.int64), 3)
    cells, scratch = number_cells(rows), empty_scratch(n_rows)
    all_cases = start_walk(Tree(blank_nodes(1)), rows).cases

    for size in (1, 7, 50, min(n_rows, 4000)):
        cases = random.choice(all_cases, size, replace=False)
        n_entries, n_known = compiled_tabulate(cells, cases, scratch)
        entries = scratch.entries[:n_entries]
        node = pd.DataFrame(cases).assign(value=x[0, cases["row"]])
        expected = node.groupby(["value", "label"])["weight"].sum()
        found = pd.DataFrame(entries).set_index(["value", "label"])["weight"].sort_index()
        assert n_known == node["value"].count()
        assert (np.diff(entries["value"]) >= 0).all()
        assert found.index.tolist() == expected.index.tolist()
        assert np.allclose(found, expected, rtol=1e-12)
        assert not any(space.any() for space in scratch[2:])
