"""Our forest with R's defects put back, to show that they alone explain a difference from R."""

from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

import rtree as rt
from rtree.growing.forest import out_of_bag, tally
from rtree.growing.forest.collect import Collector
from rtree.growing.forest.permutation import split_variables
from rtree.growing.forest.r_stream import batches, tree_buffer
from rtree.models.forest.fit import ForestFit
from rtree.rcompat.sums import r_var
from rtree.trees.combination import Mean


@contextmanager
def drawn_ties():
    """breaks tied votes in predict at random"""
    predict = ForestFit.predict

    def decide(scores):
        best, holder, count = 0, np.nan, 1
        for code, score in enumerate(scores):
            if score > best:
                best, holder, count = score, code, 1
            if score == best:
                count += 1
                holder = code if rt.runif(1)[0] < 1 / count else holder
        return holder

    def with_draws(fit, newdata, type):
        shares = predict(fit, newdata, "prob")
        if type == "prob":
            return shares
        return [1 + decide(row) for row in shares.to_numpy() / fit.plan.cutoff]

    with patch.object(ForestFit, "predict", with_draws):
        yield


@contextmanager
def rounded_up_cuts():
    """predicts by a cut that rounded up to the next double"""
    with patch.object(tree_buffer, "correct_cuts"):
        yield


@contextmanager
def shifted_bias():
    """applies corr.bias to uncentred predictions"""
    combination = property(lambda fit: Mean(np.ones(fit.ntree), *fit.bias_line))
    with patch.object(ForestFit, "combination", combination):
        yield


@contextmanager
def bias_without_spread():
    """fits corr.bias to predictions that are all alike"""
    fit_line = tally._fit_line

    def unguarded(means, y, times, line):
        line[:] = np.nan  # 0 / 0, unless the line can be fitted
        fit_line(means, y, times, line)

    average = np.errstate(all="ignore")(tally._average.py_func)
    with patch.multiple(tally, _average=average, _fit_line=unguarded):
        yield


@contextmanager
def miscounted_test_results():
    """divides a regression's test results by the wrong counts"""
    test = ForestFit.test.fget

    def miscounted(fit):
        results, n = test(fit), fit.n_rows
        variance = r_var(fit.test_observed - fit.centre) * (n - 1) / n
        results["rsq"] = 1 - results["mse"] / variance
        if results["proximity"] is not None:
            results["proximity"] = results["proximity"].to_numpy() / fit.ntree
            np.fill_diagonal(results["proximity"], 0)
        return results

    with patch.object(ForestFit, "test", property(miscounted)):
        yield


@contextmanager
def importance_without_rows():
    """divides by 0 for a tree without out-of-bag rows"""
    permutation_importance = out_of_bag.permutation_importance

    def with_nan(batch, *others):
        importance = permutation_importance(batch, *others)
        trees = np.nonzero(split_variables(batch))[0]
        importance.increases[np.diff(batch.oob.bounds)[trees] == 0] = np.nan
        return importance

    with patch.object(out_of_bag, "permutation_importance", with_nan):
        yield


@contextmanager
def negative_variance():
    """takes the root of a variance that rounded below 0"""
    finish = Collector.finish

    def with_nan(self, *arguments):
        forest, ntree = finish(self, *arguments), self._plan.ntree
        variance = self._importance_squared / ntree - forest.importance * forest.importance
        with np.errstate(invalid="ignore"):
            return replace(forest, importance_sd=np.sqrt(variance / ntree))

    with patch.object(Collector, "finish", with_nan):
        yield


@contextmanager
def few_attempts():
    """gives up after 31 samples of one class"""
    with patch.multiple(batches, FAILURES_PER_TREE=31, FAILURES_PER_SET_OF_VARIABLES=0):
        yield


def defects_open_to(options, parts):
    """Return the defects that could change a forest with these options and results."""
    is_regression = "mse" in parts
    applies = {
        drawn_ties: "classes" in parts,
        rounded_up_cuts: "classes" in parts,
        shifted_bias: options.get("corr_bias"),
        miscounted_test_results: "test_mse" in parts,
        bias_without_spread: options.get("corr_bias"),
        importance_without_rows: is_regression and "importanceSD" in parts,
        negative_variance: "importanceSD" in parts,
    }
    return [defect for defect, is_open in applies.items() if is_open]
