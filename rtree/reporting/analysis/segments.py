"""The tree's leaves as segments of the rows."""

from typing import Any

import pandas as pd

from rtree.columns.coercion import match_labels, used_codes
from rtree.metrics.clusters import rate_intervals
from rtree.printing.sentences import Wording, joined
from rtree.reporting.study import Study
from rtree.reporting.validation import TEST
from rtree.trees.conditions import Condition, branch_conditions, merge


def segment_table(study: Study, tree: Any) -> pd.DataFrame:
    """Return the tree's leaves, riskiest in training first, with their rate in the test rows."""
    nodes = tree.predict(study.labelled(TEST), type="node")
    is_event = pd.Series(study.is_event(TEST))
    rules, described = tree.rules(), _clauses(study, tree)
    expected = rules[f"P({study.response.levels[study.event]})"]
    table = pd.DataFrame(
        {"rule": rules["rule"], "training_n": rules["n"], "training_rate": expected}
    )
    table = table.sort_values("training_rate", ascending=False, kind="stable")
    # A row with missing values stops short of the leaves where both ways are equally likely.
    for node in nodes[~nodes.isin(table.index)].unique():
        table.loc[node, "rule"] = f"stopped at node {node} by a missing value"
        described[node].append("the next value needed is missing")
    table.insert(1, "description", [joined(described[node]) for node in table.index])
    tally = (
        is_event.groupby(nodes.to_numpy()).agg(["size", "sum"]).reindex(table.index, fill_value=0)
    )
    n, events = tally["size"], tally["sum"]
    low, high = rate_intervals(
        table.index.get_indexer(nodes), study.is_event(TEST), study.groups_in(TEST), len(table)
    )
    return table.assign(n=n, share=n / n.sum(), events=events, rate=events / n, low=low, high=high)


def tree_wordings(study: Study, tree: Any) -> dict[Any, Wording]:
    """Return the words for each variable that the tree splits on."""
    wordings, rows = {}, study.rows
    for variable in tree.variables_used.tolist():
        predictor = tree.schema.predictors[variable]
        position = rows.schema.names.index(predictor.name)
        values = rows.x[position]
        if predictor.levels:  # The tree may have fewer than the study, and so other codes.
            codes = match_labels(rows.schema.predictors[position].levels, predictor.levels)
            values = codes[used_codes(values)]
        wordings[variable] = Wording(predictor, values)
    return wordings


def _clauses(study: Study, tree: Any) -> dict[int, list[str]]:
    """Return what is true of the rows at each node, with one clause for each variable."""
    view, wordings = tree.plot_view(study.event), tree_wordings(study, tree)
    paths: list[list[Condition]] = []
    branches = branch_conditions(view.tree, view.predictors)
    for parent, branch in zip(view.tree.parents().tolist(), branches, strict=True):
        paths.append(merge([*paths[parent], branch]) if branch else [])
    return {
        number: [wordings[each.subject].clause(each) for each in path]
        for number, path in zip(view.numbers.tolist(), paths, strict=True)
    }
