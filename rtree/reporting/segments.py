"""The tree's leaves as segments of the rows."""

from typing import Any

import pandas as pd

from rtree.metrics.clusters import rate_intervals
from rtree.reporting.study import TEST, Study


def segment_table(study: Study, tree: Any) -> pd.DataFrame:
    """Return the tree's leaves, riskiest in training first, with their rate in the test rows."""
    nodes = tree.predict(study.labelled(TEST), type="node")
    is_event, rules = pd.Series(study.is_event(TEST)), tree.rules()
    expected = rules[f"P({study.response.levels[study.event]})"]
    table = pd.DataFrame(
        {"rule": rules["rule"], "training_n": rules["n"], "training_rate": expected}
    )
    table = table.sort_values("training_rate", ascending=False, kind="stable")
    # A row with missing values stops short of the leaves where both ways are equally likely.
    for node in nodes[~nodes.isin(table.index)].unique():
        table.loc[node, "rule"] = f"stopped at node {node} by a missing value"
    tally = (
        is_event.groupby(nodes.to_numpy()).agg(["size", "sum"]).reindex(table.index, fill_value=0)
    )
    n, events = tally["size"], tally["sum"]
    low, high = rate_intervals(
        table.index.get_indexer(nodes), study.is_event(TEST), study.groups_in(TEST), len(table)
    )
    return table.assign(n=n, share=n / n.sum(), events=events, rate=events / n, low=low, high=high)
