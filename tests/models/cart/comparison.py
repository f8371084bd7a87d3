"""Compare an rpart fit with what reference/describe.R says of R's."""

import contextlib
import io
import re
from dataclasses import replace

import numpy as np

import rtree as rt
from rtree.models.cart.bare_root import explain_bare_root
from tests.agreement.rscript import as_floats


def fit_case(case, data):
    rt.set_seed(case["seed"])
    arguments = {name: case.get(name) for name in ("weights", "method", "parms", "cost")}
    fit = rt.rpart(case["formula"], data, control=dict(case["control"]), **arguments)
    return replace(fit, call="rpart()")


def differences(fit, case, newdata, expected, rtol):
    """Return the names of the parts that differ. With ``rtol=0`` every bit must agree."""
    pairs = _tree_pairs(fit, expected["tree"])
    pairs["predicted"] = fit.predict(newdata, type="vector"), expected["predicted"]
    if expected["xpred"] is not None:
        pairs["xpred"] = rt.xpred_rpart(fit, xval=3), expected["xpred"]
    if expected["pruned"] is not None:
        # The same row of our own table, in case the last bit of its value differs.
        pruned = fit.prune(fit.cptable["CP"].iloc[(len(fit.cptable) - 1) // 2])
        for name, pair in _tree_pairs(pruned, expected["pruned"]).items():
            pairs[f"pruned {name}"] = pair
    found = [name for name, (ours, theirs) in pairs.items() if not _agree(ours, theirs, rtol)]
    if case.get("text"):
        found += [name for name, (ours, theirs) in texts(fit, expected).items() if ours != theirs]
    return found


def texts(fit, expected):
    """Return our printouts beside R's, without what we add to them on purpose."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        rt.printcp(fit)
    ours = {"print": repr(fit), "summary": fit.summary(), "printcp": output.getvalue()}
    if fit.n_leaves == 1:
        ours["summary"] = ours["summary"].removesuffix(explain_bare_root(fit.view, fit.control))
    return {
        name: (
            re.split(r"\n\n(?:Loss matrix|Note: xerror)", text)[0].rstrip("\n"),
            "\n".join(expected[name]).rstrip("\n"),
        )
        for name, text in ours.items()
        if expected[name] is not None
    }


def _tree_pairs(fit, tree):
    frame, splits, importance = fit.frame, fit.splits, fit.variable_importance
    pairs = {name: (frame[name], column) for name, column in tree["frame"].items()}
    pairs["nodes"] = frame.index, tree["nodes"]
    pairs["where"] = fit.where, tree["where"]
    pairs["split names"] = splits.index, tree["split_names"]
    pairs["importance names"] = importance.index, tree["importance_names"]
    pairs["importance"] = importance, tree["importance"]
    if tree["yval2"] is not None:
        unused = fit.schema.response.levels[fit.parameters.n_classes :]
        extra = [f"{quantity}({level})" for quantity in ("wt", "P") for level in unused]
        pairs["yval2"] = fit._yval2.iloc[fit.tree.preorder()].drop(columns=extra), tree["yval2"]
    if tree["splits"]:
        pairs |= {name: (splits[name], tree["splits"][name]) for name in splits if name != "index"}
        pairs["cuts and levels"] = (
            _tests(splits["ncat"], splits["index"], fit.csplit.to_numpy()),
            _tests(tree["splits"]["ncat"], tree["splits"]["index"], tree["csplit"]),
        )
    ours, theirs = fit.cptable.to_numpy(), as_floats(tree["cptable"])
    pairs["cptable"] = ours[:, :3], theirs[:, :3]
    pairs["xerror"] = ours[:, 3:], theirs[:, 3:]
    return pairs


def _tests(ncats, indices, csplit):
    """Return every cut, and the sides of every level, in one list."""
    tests = []
    for ncat, index in zip(ncats, indices, strict=True):
        tests += list(csplit[int(index) - 1][:ncat]) if ncat > 1 else [index]
    return tests


def _agree(ours, theirs, rtol):
    ours = np.asarray(ours)
    if ours.dtype.kind in "OU":
        return ours.tolist() == list(theirs)
    theirs = as_floats(theirs)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol, 0, equal_nan=True)
