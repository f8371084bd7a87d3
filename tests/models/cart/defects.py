"""Our rpart with R's defects put back, to show that they alone explain a difference from R."""

import math
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

import rtree as rt
from rtree.growing.cart import (
    batches,
    class_levels,
    classes,
    cp_table,
    entries,
    growth,
    rates,
    search,
    surrogates,
)
from rtree.growing.cart.dispatch import prediction_error
from rtree.growing.cart.records import NO_NODE
from rtree.models.cart import inputs
from rtree.models.cart.fit import RpartFit
from rtree.rcompat.sums import r_sum


@contextmanager
def transposed_loss():
    """cross-validates with the loss transposed"""
    add_errors = cp_table.add_errors

    def transposed(method, *others):
        add_errors(method._replace(loss=method.loss.T.copy()), *others)

    with patch.object(cp_table, "add_errors", transposed):
        yield


@contextmanager
def stale_errors():
    """gives a held-out row that stops early the errors of the row before"""
    errors = {}  # by threshold

    def add_errors(method, batch, first, rows, sums, steps):
        for row in rows:
            at, stop = batch.where[row], sums.shape[1]
            if (child := batch.nodes["first_child"][at]) != NO_NODE:
                stop = first[child]
            while stop > 0:
                error = prediction_error(method, row, batch.nodes["value"][at])
                errors.update(dict.fromkeys(range(first[at], stop), error))
                at, stop = batch.nodes["parent"][at], first[at]
            own = np.array([errors.get(threshold, 0.0) for threshold in range(sums.shape[1])])
            sums += np.array([own, own * own]) * entries.weight_of(method.weights, row)

    with _as_python(), patch.object(cp_table, "add_errors", add_errors):
        yield


@contextmanager
def negative_variance():
    """takes the root of a variance that rounded below 0"""

    def totals(self, weight):
        errors, squares = self.sums
        with np.errstate(invalid="ignore", over="ignore"):
            return np.array([errors, np.sqrt(squares - errors * errors / weight)])

    with patch.object(cp_table.HeldOutErrors, "totals", totals):
        yield


@contextmanager
def unrun_folds():
    """reports errors of 0 for a tree without splits"""
    nested_trees = cp_table.nested_trees

    def with_zeros(*arguments):
        table = nested_trees(*arguments)
        table[:, cp_table.XERROR :] = 0
        return table

    with patch.object(cp_table, "nested_trees", with_zeros):
        yield


@contextmanager
def light_classes():
    """takes a class that weighs under 1 to weigh 1"""
    class_method = inputs.class_method

    def with_floor(y, n_classes, weights, *, prior, **others):
        method = class_method(y, n_classes, weights, prior=prior, **others)
        totals = np.array([r_sum(weights[y == code]) for code in range(n_classes)])
        prior = totals / r_sum(totals) if prior is None else prior
        return method._replace(prior_per_weight=prior / np.maximum(totals, 1))

    with patch.object(inputs, "class_method", with_floor):
        yield


@contextmanager
def xpred_without_costs():
    """ignores costs in xpred"""
    xpred = rt.xpred_rpart
    with patch.object(rt, "xpred_rpart", lambda fit, xval: xpred(replace(fit, costs=None), xval)):
        yield


@contextmanager
def lost_runner_up():
    """drops the runner-up from a full list of two"""
    insert_ranked = search.insert_ranked

    def insert(ranking, n_ranked, candidates, variable):
        length = insert_ranked(ranking, n_ranked, candidates, variable)
        return 1 if n_ranked == len(ranking) == 2 and ranking[0] == variable else length

    with (
        _as_python(),
        patch.object(search, "insert_ranked", insert),
        patch.object(surrogates, "insert_ranked", insert),
    ):
        yield


@contextmanager
def negative_shares():
    """passes over a split in which a class's weight rounded below 0"""
    impurity_term = classes.impurity_term

    def unguarded(share, information):
        return math.nan if share < 0 else impurity_term(share, information)

    with _as_python(), patch.object(classes, "impurity_term", unguarded):
        yield


@contextmanager
def nan_risk():
    """lets a row without weight make a risk NaN"""
    describe_node, nested_trees = growth.describe_node, cp_table.nested_trees
    prune, printed = RpartFit.prune, RpartFit.__repr__

    def describe(method, scratch, rows, node, totals):
        describe_node(method, scratch, rows, node, totals)
        if node["value"] == 0 and method.y[entries.row_of(rows), 1].any():
            node["risk"] = math.nan  # log(0) × 0

    def table(nodes, alpha, n_columns):
        build = _table_under_nan if math.isnan(nodes["complexity"][0]) else nested_trees
        return build(nodes, alpha, n_columns)

    def pruned(fit, cp):
        cp_rows = fit.cp_rows[: 1 + np.argmax(fit.cp_rows[:, cp_table.CP] <= cp)]
        return fit if (smaller := prune(fit, cp)) is fit else replace(smaller, cp_rows=cp_rows)

    with (
        _as_python(),
        patch.object(growth, "describe_node", describe),
        patch.object(cp_table, "nested_trees", table),
        patch.object(RpartFit, "prune", pruned),
        patch.object(RpartFit, "__repr__", lambda fit: printed(fit).replace(" NA ", "NaN ")),
    ):
        yield


def _table_under_nan(nodes, alpha, n_columns):
    """Below its first row, R's table overlooks every node whose parent's complexity is NaN."""

    def leaves(at, cut, n_splits):
        """Yield a tree's leaves, each with the number of splits whose rightmost leaf it is."""
        node = nodes[at]
        if node["first_child"] == NO_NODE or node["complexity"] <= cut:
            if nodes["complexity"][node["parent"]] > cut:
                yield n_splits, node["risk"]
        else:
            yield from leaves(node["first_child"], cut, 0)
            yield from leaves(node["first_child"] + 1, cut, n_splits + 1)

    own = np.maximum(nodes["complexity"], alpha)
    cuts = np.unique(own[1:][own[1:] < own[nodes["parent"][1:]]])[::-1]
    table = np.full((1 + len(cuts), n_columns), np.nan)
    table[0, :3] = math.nan, 0, nodes["risk"][0]
    for row, cut in zip(table[1:], cuts, strict=True):
        row[:3] = cut, *np.cumsum(list(leaves(0, cut, 0)), axis=0)[-1]
    return table


def defects_open_to(fit):
    """Return the defects that could change a fit. Each can patch those before it."""
    control, loss, weights = fit.control, fit.parameters.loss, fit.training.weights
    class_weights = fit.statistics.class_weights[0]
    applies = {
        stale_errors: control.xval and control.usesurrogate < 2,
        transposed_loss: control.xval and loss is not None and (loss != loss.T).any(),
        negative_variance: control.xval and (fit.cptable["xstd"] == 0).any(),
        unrun_folds: control.xval and fit.n_leaves == 1,
        light_classes: ((class_weights > 0) & (class_weights < 1)).any(),
        xpred_without_costs: fit.costs is not None,
        lost_runner_up: control.maxcompete == 1 or control.maxsurrogate == 2,
        negative_shares: fit.parameters.split == "information" and weights is not None,
        nan_risk: fit.parameters.shrink == 0 and weights is not None and not weights.all(),
    }
    return [defect for defect, is_open in applies.items() if is_open]


@contextmanager
def _as_python():
    """Run the growing kernel as Python, so that its steps can be patched."""

    def log(value):
        return math.log(value) if value > 0 else np.log(value)

    with ExitStack() as stack, np.errstate(all="ignore"):
        for module, name, version in [
            (batches, "advance", np.errstate(all="ignore")(growth.advance.py_func)),
            (entries, "prefetch", lambda array, position: None),
            (
                class_levels,
                "trailing_zeros",
                lambda word: (int(word) & -int(word)).bit_length() - 1,
            ),
            (classes, "log", log),
            (rates, "log", log),
        ]:
            stack.enter_context(patch.object(module, name, version))
        yield
