"""A single tree as a table of rules."""

import numpy as np
import pandas as pd

from rtree.base.arrays import Ints
from rtree.frame.schema import Schema
from rtree.models.predictions import as_classes
from rtree.printing.matrix import RuleTable
from rtree.printing.rules import leaf_rules
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree


def rule_table(tree: Tree, statistics: NodeStatistics, numbers: Ints, schema: Schema) -> RuleTable:
    """Return a row per leaf, under its number: its prediction, its size and its rule."""
    rules = leaf_rules(tree, schema.predictors)
    leaves, response = statistics.take(np.array(list(rules))), schema.response
    assert response is not None
    index = pd.Index(numbers[list(rules)], name="node")
    table = pd.DataFrame(leaves.probabilities, index, [f"P({c})" for c in response.levels])
    if response.levels:
        table.insert(0, "prediction", as_classes(leaves.value.astype(int), response, index))
    else:
        table["prediction"] = leaves.value
    is_whole = (leaves.n % 1 == 0).all()
    table = table.assign(
        n=leaves.n.astype(np.int64) if is_whole else leaves.n,
        cover=leaves.weight / statistics.weight[0],
        rule=list(rules.values()),
    )
    return RuleTable(table)
