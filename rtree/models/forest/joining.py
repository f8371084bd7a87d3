"""`combine` and `grow`: more trees, with out-of-bag results that cover all of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from rtree.base.arguments import checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.base.messages import counted
from rtree.base.threads import spans
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Schema
from rtree.frame.withheld_levels import merge_levels
from rtree.growing.forest.collect import recount
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.forest.fit import ForestFit, check_forest
from rtree.models.forest.fitting import follow_plan, forest_data
from rtree.models.forest.ties import largest_in_rows
from rtree.models.limits import check_table_size, check_tree_count
from rtree.trees.combination import vote_shares, winners
from rtree.trees.ensemble import Ensemble

ROWS_PER_BLOCK = 1024


@checked
def combine(*forests: ForestFit) -> ForestFit:
    """Join forests that have the same predictors and response into one.

    A result is kept if all the forests have it. Out-of-bag results need them to have the same rows
    too, and are then those of one forest with all the trees.

    Args:
        forests: Two or more fits of `randomForest`.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> parts = [rt.randomForest("Species ~ .", data=iris, ntree=50, seed=s) for s in (1, 2)]
    >>> rt.combine(*parts).err_rate.shape
    (100, 4)
    """
    if not forests:
        raise ArgumentError("combine() needs the forests to join: combine(first, second, ...).")
    first = check_forest("combine", forests[0])
    schema = first.schema
    for other in forests[1:]:
        schema = _shared_schema(schema, first, check_forest("combine", other))
    sizes = np.array([forest.ntree for forest in forests])
    ensembles, node_values = _all(forests, "ensemble"), _all(forests, "node_values")
    means, errors = _all(forests, "permutation_mean"), _all(forests, "permutation_sd")
    mean = None if means is None else np.average(means, axis=0, weights=sizes)
    sd = None
    if means is not None and errors is not None:
        parts = zip(means, errors, sizes, strict=True)
        squares = sum(size * (size * error**2 + (own - mean) ** 2) for own, error, size in parts)
        sd = np.sqrt(squares) / sizes.sum()
    seeds = dict.fromkeys(seed for part in forests for seed in (part.seed, *part.other_seeds))
    joined = ForestFit(
        schema=schema,
        call=first.call,
        given=first.given,
        training=None,
        kept_summary=first.kept_summary,
        ensemble=None if ensembles is None else Ensemble.pack(ensembles),
        cutoff=first.cutoff,
        imported=any(forest.imported for forest in forests),
        plan=replace(first.plan, ntree=int(sizes.sum())),
        seed=first.seed,
        other_seeds=tuple(seeds)[1:],
        left_r_stream_for=first.left_r_stream_for,
        norm_votes=first.norm_votes,
        sampling_withheld=first.sampling_withheld,
        impurity_decrease=np.average([part.impurity_decrease for part in forests], 0, sizes),
        permutation_mean=mean,
        permutation_sd=sd,
        centre=first.centre,
        n_rows_withheld=0 if all(own.oob is not None for own in forests) else first.n_rows,
        node_values=None if node_values is None else np.concatenate(node_values),
    )
    if all(_same_training_rows(first, other) for other in forests):
        joined = _with_row_results(joined, forests)
        _spend_draws_as_r(forests)
    if first.plan.correct_bias and joined.bias_line == (0.0, 1.0):
        raise ArgumentError(
            "The correction of corr_bias must be fitted again, which needs the trees of every "
            "forest and the training rows that they share. Refit, or leave out corr_bias."
        )
    return joined


@checked
def grow(
    x: ForestFit,
    how_many: int,
    *,
    data: Any = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    executor: Any = None,
) -> ForestFit:
    """Return the forest with more trees, grown with the same options.

    A forest with a seed continues from it, so the result is the one that a larger `ntree` would
    have given. One that was grown on R's stream draws from wherever the stream now is.

    Args:
        x: A forest.
        how_many: The number of trees to add.
        data: The training rows, which a loaded forest needs. The result has out-of-bag errors
            only if that forest was saved with ``rows=True``.
        seed: Another seed for the new trees.
        n_jobs: The number of threads; by default all cores.
        executor: A Dask client or a `concurrent.futures.Executor` to grow the trees on.

    >>> import rtree as rt
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), ntree=50, seed=1)
    >>> rt.grow(forest, 25).ntree
    75
    """
    forest = check_forest("grow", x)
    if forest.imported or forest.sampling_withheld:
        raise ArgumentError(
            "This forest does not hold all the options that it was grown with: R does not record "
            "them, and save() keeps strata and weights only with rows=True. "
            "Fit more trees with randomForest(), and join them with combine()."
        )
    rows = forest.rows_to_regrow(data, "grow")
    if data is not None:
        if not _could_be_training_rows(rows, forest):
            raise ArgumentError(
                f"data has {counted(len(rows.y), 'usable row')}, which are not the rows that this "
                "forest was fitted on. Pass those, in the same order."
            )
        forest = replace(forest, training=rows, schema=rows.schema)
    plan = replace(forest.plan, ntree=check_tree_count("how_many", how_many))
    if plan.strata is None and len(plan.sample_sizes) > 1:
        plan = replace(plan, strata=rows.y.astype(np.int64))
    if plan.keep_inbag:
        check_table_size("keep_inbag", len(rows.y), forest.ntree + plan.ntree)
    more = follow_plan(
        rows,
        plan,
        forest.test_rows,
        seed=forest.seed if seed is None else seed,
        n_jobs=n_jobs,
        executor=executor,
        first_tree=forest.ntree,
    )
    return combine(forest, more)


def _all(forests: Sequence[ForestFit], field: str) -> list[Any] | None:
    """Return a field of every forest, or None if any lacks it."""
    values = [getattr(forest, field) for forest in forests]
    return None if any(value is None for value in values) else values


def _could_be_training_rows(rows: ModelFrame, forest: ForestFit) -> bool:
    sizes = forest.plan.sample_sizes
    is_by_class = len(sizes) > 1 and forest.plan.strata is None
    if is_by_class and np.any(np.bincount(rows.y.astype(np.intp), None, len(sizes)) < sizes):
        return False
    observed = None if rows.schema.response is None else rows.y
    given = replace(forest, training=rows, observed=observed)
    return len(rows.y) == forest.n_rows and (
        forest.oob is None or _same_training_rows(forest, given)
    )


def _shared_schema(schema: Schema, first: ForestFit, other: ForestFit) -> Schema:
    """Add the levels that `other` uses. Loaded forests may each have withheld different ones."""
    theirs = other.schema.predictors
    predictors = tuple(filter(None, map(merge_levels, schema.predictors, theirs)))
    if _target(first) != _target(other):
        problem = "responses"
    elif not len(schema.predictors) == len(predictors) == len(theirs):
        problem = "predictors, or their order or levels,"
    elif first.plan.correct_bias != other.plan.correct_bias:
        problem = "settings of corr_bias"
    elif not _same_state(first, other):
        problem = "centres and scales of computed terms"
    else:
        return replace(schema, predictors=predictors)
    raise ArgumentError(
        f"These forests cannot be joined, because their {problem} differ. Fit them with one "
        "formula, on columns that have the same categories."
    )


def _target(forest: ForestFit) -> object:
    """Return a forest's classes or, for a regression, the name of its response."""
    response = forest.schema.response
    return response and (response.levels or response.name)


def _same_state(first: ForestFit, other: ForestFit) -> bool:
    """Compare what terms such as scale(x) learned from the training data."""
    ours, theirs = (
        part.schema.memory.learned | part.schema.memory.constants for part in (first, other)
    )
    return ours.keys() == theirs.keys() and all(
        _same_values(ours[term].values, theirs[term].values) for term in ours
    )


def _spend_draws_as_r(forests: Sequence[ForestFit]) -> None:
    """R parity: R decides the joined votes with draws, so the stream would lag behind R's."""
    if all(forest.seed is None for forest in forests) and (votes := _all(forests, "votes")):
        largest_in_rows(np.nansum(votes, axis=0))


def _same_values(one: Floats | None, other: Floats | None) -> bool:
    if one is None or other is None:
        return one is other
    return one is other or np.array_equal(one, other, equal_nan=True)


def _same_training_rows(first: ForestFit, other: ForestFit) -> bool:
    """Compare the responses, and the predictors too unless a forest was loaded without them."""
    if first.oob is None or other.oob is None or len(first.oob.times) != len(other.oob.times):
        return False
    rows, others = first.training, other.training
    have_same_x = rows is None or others is None or _same_values(rows.x, others.x)
    return have_same_x and _same_values(first.observed, other.observed)


def _same_test_rows(first: ForestFit, other: ForestFit) -> bool:
    if first.test_rows is None or other.test_rows is None:
        return False
    rows, others = first.test_rows, other.test_rows
    return _same_values(rows.x, others.x) and _same_values(rows.y, others.y)


def _with_row_results(joined: ForestFit, forests: Sequence[ForestFit]) -> ForestFit:
    first, sizes = forests[0], [forest.ntree for forest in forests]
    training = next((part.training for part in forests if part.training is not None), None)
    has_test = all(_same_test_rows(first, other) for other in forests)
    test_rows = first.test_rows if has_test else None
    held_out = _all(forests, "oob") or []
    bits, inbag = _all(forests, "out_of_bag"), _all(forests, "inbag_counts")
    out_of_bag = None if bits is None else np.concatenate(bits)
    oob, test, line = _added(held_out, first.observed, first.cutoff), None, (0.0, 1.0)
    if has_test:
        test = _added(_all(forests, "test_results") or [], first.test_observed, first.cutoff)
    can_recount = joined.ensemble is not None and first.observed is not None
    if can_recount and training is not None and out_of_bag is not None:
        data, plan = forest_data(training, test_rows), first.plan
        tallies = recount(data, joined.trees, out_of_bag, plan.cutoff, plan.correct_bias)
        oob, line = tallies.oob.results(), tallies.bias_line()
        test = None if tallies.test is None else tallies.test.results()

    by_row, local = _all(forests, "permutation_by_row"), None
    if by_row is not None:
        totals = sum(
            np.nan_to_num(local) * own.times for local, own in zip(by_row, held_out, strict=True)
        )
        local = totals / np.where(oob.times > 0, oob.times, np.nan)
    to_test = _all(forests, "test_proximities") if has_test else None
    return replace(
        joined,
        training=training,
        observed=first.observed,
        oob=oob,
        out_of_bag=out_of_bag,
        inbag_counts=None if inbag is None else np.concatenate(inbag),
        test_rows=test_rows,
        test_observed=first.test_observed if has_test else None,
        test_results=test,
        permutation_by_row=local,
        proximities=_joined_proximity(forests),
        test_proximities=None if to_test is None else np.average(to_test, axis=0, weights=sizes),
        bias_line=line,
    )


def _added(
    held_out: list[HeldOutResults], observed: Floats | None, cutoff: Floats | None
) -> HeldOutResults:
    """Add up the forests' votes or predictions.

    The error is then known after each tree of the first forest, and after the very last tree.
    """
    times = reduce(np.add, (own.times for own in held_out))
    votes = reduce(np.add, (own.votes for own in held_out))
    n_classes, is_scored = votes.shape[1], times > 0
    if n_classes:
        predicted = np.where(is_scored, winners(votes, cutoff), np.nan)
    else:
        totals = sum(np.nan_to_num(own.predicted) * own.times for own in held_out)
        predicted = totals / np.where(is_scored, times, np.nan)
    errors = np.concatenate([own.errors for own in held_out])
    errors[len(held_out[0].errors) :] = np.nan
    if observed is not None and is_scored.any():
        actual, guessed = observed[is_scored], predicted[is_scored]
        errors[-1, 0] = np.mean(actual != guessed if n_classes else (actual - guessed) ** 2)
        if n_classes:
            cells = (2 * actual + (actual != guessed)).astype(np.intp)
            right_and_wrong = np.bincount(cells, minlength=2 * n_classes).reshape(-1, 2)
            errors[-1, 1:] = vote_shares(right_and_wrong)[:, 1]
    return HeldOutResults(times, votes, predicted, errors)


def _joined_proximity(forests: Sequence[ForestFit]) -> Floats | None:
    """Weight each forest's proximity of two rows by the number of trees that it rests on."""
    matrices, kinds = _all(forests, "proximities"), {part.plan.oob_proximity for part in forests}
    bits = _all(forests, "out_of_bag")
    if matrices is None or len(kinds) > 1 or (kinds == {True} and bits is None):
        return None
    joined = np.zeros_like(matrices[0])
    if kinds == {False} or bits is None:
        counted_in = [np.ones((part.ntree, len(joined)), np.float32) for part in forests]
    else:
        counted_in = [np.unpackbits(own, 1, len(joined)).astype(np.float32) for own in bits]
    for rows in spans(len(joined), ROWS_PER_BLOCK):
        block = slice(rows.start, rows.stop)
        n_trees = [flags[:, block].T @ flags for flags in counted_in]
        for matrix, weight in zip(matrices, n_trees, strict=True):
            joined[block] += matrix[block] * weight
        joined[block] /= np.maximum(sum(n_trees), 1)
    np.fill_diagonal(joined, 1)
    return joined
