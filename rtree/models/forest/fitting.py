"""From checked rows and options to a fit."""

from dataclasses import replace
from typing import Any

import numpy as np

from rtree.base.arguments import check_count, check_flag
from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.threads import thread_count
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Schema
from rtree.growing.forest.grow import Trace, grow_forest, why_r_cannot_grow
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.models.forest.fit import ForestFit
from rtree.models.forest.options import ForestOptions, count_classes, make_plan
from rtree.models.forest.results import population_variance
from rtree.models.forest.rows import check_learnable
from rtree.printing.forest import format_trace_heading, format_trace_line
from rtree.rcompat.random import uses_r_stream
from rtree.rcompat.sums import r_mean


def fit_forest(
    rows: ModelFrame, options: ForestOptions, test: ModelFrame | None = None
) -> ForestFit:
    check_learnable(rows)
    obstacle = ""
    if uses_r_stream(options.seed):
        as_in_r = _with_text_as_codes(rows)
        obstacle = why_r_cannot_grow(rows.x, _unordered_levels(as_in_r.schema), options.executor)
        rows = rows if obstacle else as_in_r
    plan = make_plan(options, rows, 0 if test is None else len(test.y))
    norm_votes = check_flag("norm_votes", options.norm_votes)
    fit = follow_plan(
        rows,
        plan,
        test,
        seed=options.seed,
        n_jobs=options.n_jobs,
        executor=options.executor,
        do_trace=options.do_trace,
    )
    return replace(fit, norm_votes=norm_votes, left_r_stream_for=obstacle)


def _with_text_as_codes(rows: ModelFrame) -> ModelFrame:
    """R parity: R splits a column of text on its alphabetical codes, as if it were ordered."""
    if not rows.texts:
        return rows
    predictors = tuple(
        own._replace(ordered=True) if position in rows.texts else own
        for position, own in enumerate(rows.schema.predictors)
    )
    return replace(rows, schema=replace(rows.schema, predictors=predictors))


def follow_plan(
    rows: ModelFrame,
    plan: ForestPlan,
    test: ModelFrame | None,
    *,
    seed: int | None,
    n_jobs: int | None,
    executor: Any,
    do_trace: bool | int = False,
    first_tree: int = 0,
) -> ForestFit:
    data = forest_data(rows, test)
    # R parity: a regression can carry a cut over from one variable to another, so on R's stream
    # ordered levels must count from 1, as R's do.
    from_one = rows.schema.is_ordered & (not data.n_classes and uses_r_stream(seed))
    forest = grow_forest(
        _shifted(data, from_one) if from_one.any() else data,
        plan,
        seed=seed,
        n_jobs=thread_count(n_jobs),
        executor=executor,
        first_tree=first_tree,
        trace=_tracer(data, do_trace),
    )
    if from_one.any() and forest.ensemble is not None:
        packed = forest.ensemble.packed
        packed.nodes["cut"] -= from_one[packed.nodes["variable"]] & ~packed.is_leaf
    return ForestFit(
        schema=rows.schema,
        training=rows,
        test_rows=test,
        ensemble=forest.ensemble,
        cutoff=plan.cutoff if len(set(plan.cutoff.tolist())) > 1 else None,
        plan=plan,
        seed=forest.seed,
        observed=data.y,
        test_observed=data.y_test,
        centre=data.centre,
        oob=forest.oob,
        test_results=forest.test,
        out_of_bag=forest.out_of_bag,
        inbag_counts=forest.inbag,
        node_values=forest.node_values,
        impurity_decrease=forest.impurity_decrease,
        permutation_mean=forest.importance,
        permutation_sd=forest.importance_sd,
        permutation_by_row=forest.local_importance,
        proximities=forest.proximity,
        test_proximities=forest.test_proximity,
        bias_line=forest.bias_line,
    )


def forest_data(rows: ModelFrame, test: ModelFrame | None) -> ForestData:
    schema = rows.schema
    n_classes = count_classes(schema.response)
    return ForestData(
        x=rows.x,
        n_levels=_unordered_levels(schema),
        y=None if schema.response is None else rows.y,
        n_classes=n_classes,
        centre=0.0 if n_classes else _mean_response(rows),
        x_test=None if test is None else test.x,
        y_test=None if test is None or np.isnan(test.y[0]) else test.y,
    )


def _unordered_levels(schema: Schema) -> Ints:
    return np.where(schema.is_ordered | (schema.n_levels < 2), 0, schema.n_levels)


def _shifted(data: ForestData, by_variable: Flags) -> ForestData:
    shift = by_variable[:, None]
    x_test = None if data.x_test is None else data.x_test + shift
    return replace(data, x=data.x + shift, x_test=x_test)


def _mean_response(rows: ModelFrame) -> float:
    """R parity: the mean of integers can differ from that of the same doubles by one bit."""
    is_integer = rows.schema.response is not None and rows.schema.response.is_integer
    return r_mean(rows.y.astype(np.int64) if is_integer else rows.y)


def _tracer(data: ForestData, do_trace: bool | int) -> Trace | None:
    """Return a function that prints the errors after every `do_trace` trees."""
    every = int(do_trace) if isinstance(do_trace, bool) else check_count("do_trace", do_trace)
    if not every:
        return None
    has_test = data.y_test is not None
    responses = () if data.n_classes else (data.y, data.y_test)
    variances = [population_variance(y, data.centre) for y in responses if y is not None]

    def trace(n_before: int, errors: Floats, test_errors: Floats | None) -> None:
        if n_before == 0:
            print(format_trace_heading(data.n_classes, has_test))
        tables = [errors, test_errors] if has_test and test_errors is not None else [errors]
        for tree, lines in enumerate(zip(*tables, strict=True), start=n_before + 1):
            if tree % every == 0:
                print(format_trace_line(tree, lines, variances), flush=True)

    return trace
