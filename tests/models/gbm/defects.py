"""Our gbm with R's defects put back, to show that they alone explain a difference from R."""

import math
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import combinations, count, islice
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from rtree.growing.gradient_boosting import folds, grow, losses
from rtree.growing.gradient_boosting.losses import LAPLACE, MULTINOMIAL, QUANTILE, gradient
from rtree.growing.gradient_boosting.r_stream import batches, growth, search
from rtree.growing.gradient_boosting.r_stream.batches import batches_on_stream
from rtree.growing.gradient_boosting.r_stream.workspace import Bag
from rtree.models.gbm import members
from rtree.trees.combination import LinkedSum
from tests.models.gbm.describe_gbm import describe_gbm

BARE_TREES = "a tree without splits steps by its mean gradient"
FOLD_WEIGHTS = "weights do not follow their rows into the folds"
REVERSED_MONOTONE = "adaboost reverses var.monotone"
MULTINOMIAL_RESULTS = "multinomial errors lag, and its fit is out of order"
OVERFLOW = "exp overflows, or a multinomial weight is 0, and NaN spreads"
MOST_SUSPECTS = 5


class BareTree(NamedTuple):
    fold: int | None  # None in the fit to all rows
    iteration: int
    column: int


def imitated(case, theirs):
    """Return the parts of `describe_gbm` as R would have them, and the defects that were met.

    A tree without splits goes wrong in R once an earlier tree has had some, but that depends on
    leftover memory. So wherever the errors first differ, the latest such trees are tried both ways.
    """
    curves = {name: theirs[name] for name in ("cv_error", "train_error") if name in theirs}

    def attempt(exceptions):
        """Return the first errors that differ, as (curve, iteration), and the trees before them."""
        ours, _, bare = _imitated(case, curves, exceptions)
        for number, (name, curve) in enumerate(curves.items()):
            if len(wrong := np.flatnonzero(~np.isclose(ours[name], curve, 0, 0, equal_nan=True))):
                own = [tree for tree in bare if (tree.fold is None) == (name == "train_error")]
                return (number, wrong[0]), [tree for tree in own if tree.iteration <= wrong[0]]
        return (len(curves), 0), []

    exceptions = set()
    reached, suspects = attempt(exceptions)
    while suspects:
        latest = sorted(suspects, key=lambda tree: -tree.iteration)[:MOST_SUSPECTS]
        for flipped in (own for n in range(len(latest)) for own in combinations(latest, n + 1)):
            if (result := attempt(exceptions ^ {*flipped}))[0] > reached:
                exceptions, (reached, suspects) = exceptions ^ {*flipped}, result
                break
        else:
            break
    return _imitated(case, theirs, exceptions)[:2]


def _imitated(case, names, exceptions):
    options, met = case["options"] | {"n_jobs": 1}, []  # Threads would share the patches.
    if options["distribution"] == "adaboost" and np.any(options.get("var_monotone", 0)):
        options["var_monotone"] = -np.array(options["var_monotone"])
        met.append(REVERSED_MONOTONE)

    bare, calls, final_iterations = [], count(), count()

    def iterations(rows, plan, *others):
        """The folds are fitted first. `gbm_more` goes on counting the last fit's iterations."""
        fold = call if (call := next(calls)) < options.get("cv_folds", 0) else None
        numbers = islice(final_iterations if fold is None else count(), plan.n_trees)

        def is_exception(iteration, column):
            bare.append(BareTree(fold, iteration, column))
            return bare[-1] in exceptions

        return _iterations(met, is_exception, numbers, rows, plan, *others)

    def boost_fold(rows, *arguments, **keywords):
        if "weights" not in options:
            return grow.boost(rows, *arguments, **keywords)
        met.append(FOLD_WEIGHTS)
        weights = grow._with_mean_of_one(np.array(options["weights"], float))[: len(rows.y)]
        with patch.object(grow, "_with_mean_of_one", lambda scaled: scaled):
            return grow.boost(rows._replace(weights=weights), *arguments, **keywords)

    with (
        patch.object(folds, "boost", boost_fold),
        patch.object(grow, "batches_on_stream", iterations),
        patch.object(grow, "check_converged"),
        _numpy_patched(folds, argmin=_which_min),
        _numpy_patched(members, average=_mean_of_weighted),
        patch.object(LinkedSum, "output", _unguarded_output),
        np.errstate(all="ignore"),
    ):
        parts = describe_gbm(**case | {"options": options}, names=names)
    if options["distribution"] == "multinomial":
        met.insert(0, MULTINOMIAL_RESULTS)
        if "fit" in parts:
            y = case["data"][case["formula"].split()[0]].cat.codes.to_numpy()
            parts["fit"] = parts["fit"].reshape(-1, len(y))[:, grow._each_class_first(y)].ravel()
    if OVERFLOW in met:
        met.insert(0, OVERFLOW)
    return parts, met, bare


def _numpy_patched(module, **functions):
    return patch.object(module, "np", SimpleNamespace(**vars(np) | functions))


def _mean_of_weighted(values, weights):
    """An empty branch is left out, so that an infinite value in it gives no NaN."""
    return np.average(values if weights is None else np.where(weights, values, 0), weights=weights)


def _which_min(errors):
    return np.where(np.isnan(errors), np.inf, errors).argmin()


def _unguarded_output(self, totals, guarded=LinkedSum.output):
    if self.link == "softmax":
        odds = np.exp(self.baseline + totals)
        return odds / odds.sum(axis=-1, keepdims=True)
    return guarded(self, totals)


def _iterations(met, is_exception, numbers, rows, plan, scores, stream, n_jobs):
    has_split, is_multinomial = False, plan.distribution == MULTINOMIAL
    for iteration in numbers:
        before, bag = scores.copy(), Bag.empty(rows, plan, scores.copy())
        bag.holds[:] = _bag(rows.n_train, plan.bag_fraction, stream.copy())
        with _unguarded(met, rows, plan, scores):
            batches.measure(rows, plan, bag, before, np.zeros(3))
            (part,) = batches_on_stream(rows, plan._replace(n_trees=1), scores, stream, n_jobs)
        for column, tree in enumerate(part.ensemble):
            has_split |= tree.n_nodes > 1
            if tree.n_nodes == 1 and plan.distribution in (LAPLACE, QUANTILE, MULTINOMIAL):
                step = plan.shrinkage * _mean_gradient(rows, plan, bag, column)
                if math.isnan(step):
                    continue
                met.append(BARE_TREES)
                if is_exception(iteration, column) != has_split:
                    part.ensemble.packed.leaf_values[part.ensemble.bounds[column, 0]] = step
                    scores[column] = before[column] + step
        every, outside = np.arange(len(rows.y)), np.flatnonzero(~bag.holds)
        if is_multinomial:
            doubled = scores.copy()
            doubled[:-1] += (scores - before)[:-1]
            shown, moved, error = before, doubled, partial(_deviance, rows)
        else:
            shown, moved, error = scores, scores, partial(_mean_loss, rows, plan)
        if _may_overflow(plan, moved):
            met.append(OVERFLOW)
        factor = losses.mean_error(plan.distribution, 1.0, 1.0)
        part.train_error[0] = factor * error(shown, every[: rows.n_train])
        part.valid_error[0] = factor * error(shown, every[rows.n_train :])
        part.oobag_improve[0] = error(before, outside) - error(moved, outside)
        yield part


def _may_overflow(plan, scores):
    takes_exp = plan.distribution not in (losses.GAUSSIAN, LAPLACE, QUANTILE)
    return takes_exp and not (np.abs(scores) < losses.LARGEST_PLAIN_SCORE).all()


@contextmanager
def _unguarded(met, rows, plan, scores):
    """Where a guard against overflow could act, run the kernels as Python, without the guards."""
    divides_by_zero = plan.distribution == MULTINOMIAL and not rows.weights.all()
    with ExitStack() as stack:
        if divides_by_zero or _may_overflow(plan, scores):
            met.append(OVERFLOW)
            steps = {name: getattr(growth, name).py_func for name in ("measure", "search")}
            stack.enter_context(_plain_arithmetic())
            stack.enter_context(patch.object(search, "SLACK", math.nan))  # No cut is passed over.
            stack.enter_context(patch.multiple(growth, class_probabilities=_probabilities, **steps))
            stack.enter_context(patch.multiple(batches, advance=growth.advance.py_func, **steps))
        yield


def _plain_arithmetic():
    limits = dict.fromkeys(["LARGEST_EXPONENT", "LARGEST_STEP"], math.inf)
    return patch.multiple(losses, exp=_exp, log=_log, **limits)


def _exp(value, quick=False):
    """The C library's exp, which is not numpy's to the last bit, but with numpy's overflow."""
    return np.float64(math.exp(value)) if value < 709.78 else np.exp(value)


def _log(value):
    return math.log(value) if value > 0 else np.log(value)


def _probabilities(scores, row, weight, out):
    odds = weight * np.array([_exp(score) for score in scores[:, row]])
    out[:, row] = odds / (total if (total := _total(odds)) > 0 else losses.SMALLEST_CURVATURE)


def _mean_loss(rows, plan, scores, chosen):
    if not len(chosen):
        return math.nan
    columns = (own[chosen] for own in (rows.y, scores[0], rows.offset, rows.weights))
    with _plain_arithmetic():
        terms = [
            losses.loss(plan.distribution, plan.alpha, *row) for row in zip(*columns, strict=True)
        ]
    return _total(terms) / _total(rows.weights[chosen])


def _mean_gradient(rows, plan, bag, column):
    own = np.flatnonzero(bag.holds)
    y = rows.y[own] == column if plan.distribution == MULTINOMIAL else rows.y[own]
    columns = zip(y, bag.probabilities[column, own], rows.offset[own], strict=True)
    slopes = [gradient(plan.distribution, plan.alpha, *row) for row in columns]
    return _total(rows.weights[own] * slopes) / _total(rows.weights[own])


def _bag(n, fraction, stream):
    in_bag, room = np.zeros(n, bool), int(fraction * n)
    for row, draw in enumerate(stream.uniforms(n)):
        in_bag[row] = draw * (n - row) < room
        room -= in_bag[row]
    return in_bag


def _total(terms):
    return np.cumsum(terms)[-1]


def _deviance(rows, scores, chosen):
    """Add up class by class, with the C library's functions."""
    if not len(chosen):
        return math.nan
    weights, y = rows.weights[chosen], rows.y[chosen]
    odds = weights * np.vectorize(_exp)(scores[:, chosen])
    logs = np.vectorize(_log)(odds / np.cumsum(odds, axis=0)[-1])
    by_class = [_total(-weights * (y == code) * own) for code, own in enumerate(logs)]
    return _total(np.array(by_class) / _total(weights))
