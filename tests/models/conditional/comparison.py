"""Fit a case as describe.R does, and say how our tree differs from R's."""

import re

import numpy as np

import rtree as rt
from rtree.trees.structure import LEVELS
from tests.agreement.rscript import as_floats


def fit_case(case, data):
    return rt.ctree(case["formula"], data, weights=case.get("weights"), **dict(case["control"]))


def describe_nodes(fit):
    return describe_tree(fit.tree, fit.tests, fit.schema)


def describe_tree(tree, tests, schema):
    """Return the nodes in preorder, in the form that describe.R gives."""
    nodes = []
    for node in tree.preorder():
        tested, split = ~np.isnan(tests.statistics[node]), tree.nodes[node]
        own = {
            "tested": np.array(schema.names)[tested].tolist(),
            "statistic": tests.statistics[node, tested],
            "p_value": tests.p_values[node, tested],
            **dict.fromkeys(("variable", "cut", "second")),
        }
        if split["n_children"]:
            predictor = schema.predictors[split["variable"]]
            own["variable"], levels = predictor.name, predictor.levels
            if split["kind"] == LEVELS:
                branches = tree.level_table[split["start"] :][: len(levels)]
                own["second"] = np.array(levels)[branches == 1].tolist()
            else:
                own["cut"] = levels[int(split["cut"])] if levels else split["cut"]
        nodes.append(own)
    return nodes


def splits_of(nodes):
    return [(node["variable"], node["cut"], node["second"]) for node in nodes]


def differences(fit, expected):
    """Return the names of the parts that differ. Other splits make all the rest differ."""
    ours, theirs = describe_nodes(fit), expected["nodes"]
    if splits_of(ours) != splits_of(theirs):
        return ["splits"]
    weights = fit.training.weights
    counts = slice(None) if weights is None else weights > 0
    where, predicted = fit.where.to_numpy(), fit.predict().to_numpy()
    predicted = predicted[np.unique(where, return_index=True)[1]]
    agrees = {
        "tests": all(map(have_same_tests, ours, theirs)),
        "where": np.array_equal(where[counts], np.array(expected["where"])[counts]),
        "predicted": list(map(str, predicted)) == expected["predicted"]
        if fit.classes
        else np.allclose(predicted, as_floats(expected["predicted"]), rtol=1e-12, atol=1e-14),
        "print": len(set(printouts(fit, expected))) == 1,
    }
    return [part for part, holds in agrees.items() if not holds]


def have_same_tests(ours, theirs):
    return (
        ours["tested"] == theirs["tested"]
        and np.allclose(ours["statistic"], as_floats(theirs["statistic"]), rtol=1e-8, atol=1e-10)
        and np.allclose(ours["p_value"], as_floats(theirs["p_value"]), rtol=1e-6, atol=1e-300)
    )


def printouts(fit, expected):
    """R is given logicals as numbers."""
    ours = re.sub(r" in FALSE\b", " <= 0", re.sub(r" in TRUE\b", " > 0", str(fit)))
    return ours, "\n".join(expected["print"])
