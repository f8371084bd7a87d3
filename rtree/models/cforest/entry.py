"""The `cforest` function."""

import math
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from rtree.base.arguments import check_count, check_flag
from rtree.base.arrays import Ints
from rtree.base.errors import ArgumentError, LimitError
from rtree.base.threads import progress
from rtree.frame.model_frame import ModelFrame
from rtree.growing.conditional.grow import CtreeControl, grow_conditional
from rtree.growing.ensembles.members import Member
from rtree.models.cart_ensemble import ensemble_rows
from rtree.models.cforest.fit import CforestFit
from rtree.models.conditional.control import choose_control
from rtree.models.entry_point import entry_point
from rtree.models.limits import MAX_TABLE_CELLS, check_positive, check_tree_count
from rtree.rcompat.random import borrow_stream, draw_positions, private_stream, resolve_seed
from rtree.rcompat.sampling import sample_weighted
from rtree.trees.ensemble import Ensemble
from rtree.trees.routing import find_nodes
from rtree.trees.tally import tally

FULL_TREES = CtreeControl(testtype="Univariate", mincriterion=0.0)


@entry_point
def cforest(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    control: CtreeControl | Mapping[str, Any] | None = None,
    ntree: int = 500,
    perturb: Mapping[str, Any] | None = None,
    mtry: float | None = None,
    seed: int | None = None,
    memory: int | str | None = None,
) -> CforestFit:
    """Grow a forest of conditional inference trees, as R's partykit does.

    Args:
        formula: Such as ``"y ~ ."``. The response is numbers or classes.
        data: A data frame.
        weights: How likely each row is to be drawn: a vector or a column's name.
        subset: The rows to use: booleans, an R condition, index labels, or row numbers from 1.
        na_action: By default, only rows that lack the response are dropped.
        control: From `ctree_control`. By default, any p-value allows a split.
        ntree: The number of trees.
        perturb: Each tree's rows. By default ``{"replace": False, "fraction": 0.632}``; with
            `replace`, a bootstrap sample.
        mtry: The number of predictors tried at each node; by default the root of their number.
        seed: Repeats the draws. After `set_seed`, and without this, they are R's.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    Returns:
        The forest.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> forest = rt.cforest("Species ~ .", data=iris, ntree=20, seed=1)
    >>> bool((rt.predict(forest, OOB=True) == iris["Species"]).mean() > 0.9)
    True
    """
    ntree, own_seed = check_tree_count("ntree", ntree), resolve_seed(seed)
    settings = FULL_TREES if control is None else choose_control(control, {})
    rows = ensemble_rows(formula, data, weights, subset, na_action, "auto")
    (n_variables, n_rows), n_classes = rows.x.shape, len(rows.response.levels)
    mtry = math.ceil(n_variables**0.5) if mtry is None else mtry
    tried = min(n_variables, n_variables if mtry == math.inf else check_count("mtry", mtry, 1))
    size, repeats = _sample_plan(perturb, n_rows)
    if n_rows * ntree > MAX_TABLE_CELLS:
        raise LimitError(f"cforest takes up to {MAX_TABLE_CELLS:,} rows × trees. Use randomForest.")
    trees, decrease = [], np.zeros(n_variables)
    totals, times = np.zeros((n_rows, n_classes or 1)), np.zeros((n_rows, 1))
    stream = nullcontext() if own_seed is None else private_stream(own_seed % 2**31)
    with stream, progress(ntree, "tree") as advance:
        # R parity: every sample is drawn before any tree is grown.
        samples = [_draw_sample(rows, size, repeats) for _ in range(ntree)]
        for copies in samples:
            sample = replace(rows, weights=copies.astype(np.float64))
            tree, _ = grow_conditional(
                sample, settings, lambda: _draw_variables(n_variables, tried)
            )
            ends = find_nodes(tree, rows.x)
            counted = tally(tree, ends, rows.y, sample.weights, n_classes)
            outputs = counted.probabilities if n_classes else counted.value[:, None]
            trees += [Member(tree, counted._replace(value=own)).as_ensemble() for own in outputs.T]
            decrease += Member(tree, counted).impurity_decrease(n_variables)
            totals[copies == 0] += outputs[ends[copies == 0]]
            times[copies == 0] += 1
            advance(1)
    return CforestFit(
        schema=rows.schema,
        training=rows,
        ensemble=Ensemble.pack(trees),
        impurity_decrease=decrease / ntree,
        seed=own_seed,
        mtry=tried,
        oob_outputs=totals / np.where(times > 0, times, np.nan),
    )


def _sample_plan(perturb: Any, n_rows: int) -> tuple[int, bool]:
    perturb = {} if perturb is None else perturb
    if not isinstance(perturb, Mapping) or set(perturb) - {"replace", "fraction"}:
        raise ArgumentError(f'perturb must be a dict of "replace" and "fraction", not {perturb!r}.')
    if check_flag("replace", perturb.get("replace", False)):
        return n_rows, True
    return max(int(n_rows * check_positive("fraction", perturb.get("fraction", 0.632))), 1), False


def _draw_sample(rows: ModelFrame, size: int, repeats: bool) -> Ints:
    """Count each row's draws."""
    if rows.weights is None:
        drawn = draw_positions(len(rows.y), size, repeats)
    else:
        with borrow_stream() as stream:
            drawn = sample_weighted(stream, rows.weights, size, repeats)
    counts = np.bincount(drawn, minlength=len(rows.y))
    return counts.astype(np.min_scalar_type(counts.max()))


def _draw_variables(n_variables: int, mtry: int) -> Ints:
    """R parity: equal weights take other draws than no weights."""
    with borrow_stream() as stream:
        return sample_weighted(stream, np.ones(n_variables), mtry, False)
