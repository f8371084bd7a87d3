"""A forest that R's randomForest fitted, as an rtree fit."""

from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import FileError
from rtree.base.integrity import require
from rtree.columns.source import matrix_names
from rtree.files.rds.language import Levels, Terms, echo, largest_by_name
from rtree.files.rds.objects import Parts, RValue
from rtree.frame.schema import Predictor, Response, Schema
from rtree.growing.forest.plan import ForestPlan
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.forest.fit import ForestFit
from rtree.rcompat.labels import quote_name
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import AT_MOST, LEAF_VALUE, LEVELS, Tree, blank_nodes

MOST_LEVELS = 53  # R keeps a split's levels in the bits of a double


def from_r(model: RValue, levels: Levels) -> ForestFit:
    parts = model.members()
    if "forest" not in parts or parts["type"].labels() == ["unsupervised"]:
        raise FileError(
            "This randomForest cannot predict: it is unsupervised, or did not keep its trees. "
            "In R, fit it with a response and keep.forest = TRUE."
        )
    forest = parts["forest"].members()
    classes = tuple(parts["classes"].levels()) if "classes" in parts else ()
    schema = _schema(parts, forest, classes, levels)
    n_bits = forest["ncat"].integers()
    require(
        ((n_bits == 1) | (n_bits == schema.n_levels)).all() and n_bits.max() <= MOST_LEVELS,
        "its counts of levels disagree",
    )
    sizes = forest["ndbigtree"].integers()[: int(parts["ntree"].number())]
    tables = _node_tables(forest)
    trees = [
        _tree([table[:size, k] for table in tables], n_bits, schema, bool(classes))
        for k, size in enumerate(sizes.tolist())
    ]
    cutoff = forest["cutoff"].numbers() if classes else np.zeros(0)
    measures = parts["importance"].numbers()
    plan = ForestPlan(
        ntree=len(trees),
        mtry=int(parts["mtry"].number()),
        nodesize=0,  # R records neither this nor the size of a tree's sample
        sample_sizes=np.zeros(0, np.int64),
        cutoff=cutoff,
        importance=measures.shape[1] > 1,
        correct_bias="coefs" in parts,
    )
    return ForestFit(
        schema=schema,
        call=echo(parts["call"], "randomForest"),
        training=None,
        imported=True,
        ensemble=Ensemble.pack(trees),
        cutoff=cutoff if len(set(cutoff.tolist())) > 1 else None,
        plan=plan,
        impurity_decrease=measures[:, -1],
        **_optional_results(parts, measures, classes),
    )


def _schema(parts: Parts, forest: Parts, classes: tuple[str, ...], given: Levels) -> Schema:
    n_bits, recorded = forest["ncat"].integers(), forest["xlevels"].elements()
    names = parts["importance"].dimnames(0)
    if names in ([], [str(number + 1) for number in range(len(n_bits))]):
        names = matrix_names(len(n_bits))
    levels = {
        name: held.levels() if held.type == "character" else given.get(name, ())
        for name, held in zip(names, recorded, strict=True)
    }
    ordered = {
        name for name, count in zip(names, n_bits, strict=True) if levels[name] and count == 1
    }
    if "terms" not in parts:
        predictors = (
            Predictor(name, tuple(own), name in ordered, "factor" if own else "numeric")
            for name, own in levels.items()
        )
        return Schema("", tuple(predictors), Response("y", classes))

    terms = Terms(parts["terms"])
    lost = [n for n in names if terms.classes.get(n) in ("ordered", "character") and not levels[n]]
    if lost:
        raise FileError(
            f"R's randomForest keeps no levels for text or ordered predictors, and this one has "
            f"{', '.join(map(repr, lost))}. Give the training data's levels in R's order, as "
            f"readRDS(file, levels={{{lost[0]!r}: [...]}}), or pass that frame itself as levels=."
        )
    variables, cuts = forest["bestvar"].integers(), forest["xbestsplit"].numbers()
    largest = largest_by_name(names, variables[variables > 0] - 1, cuts[variables > 0])
    labels = [quote_name(name) for name in names]
    return terms.schema(labels, terms.response(classes), levels, ordered, largest)


def _node_tables(forest: Parts) -> list[Any]:
    """Return ``[node, tree]`` of the left children, variables, splits and predictions."""
    if "treemap" in forest:
        left, right = forest["treemap"].integers().transpose(1, 0, 2)
    else:
        left, right = forest["leftDaughter"].integers(), forest["rightDaughter"].integers()
    left = np.where(forest["nodestatus"].integers() == -1, 0, left)
    require((right == left + 1)[left > 0].all(), "a node's children are not neighbours")
    variables = forest["bestvar"].integers() - 1
    return [left, variables, forest["xbestsplit"].numbers(), forest["nodepred"].numbers()]


def _tree(columns: list[Any], n_bits: Ints, schema: Schema, is_classifier: bool) -> Tree:
    left, variables, splits, predictions = columns
    nodes = blank_nodes(len(left))
    nodes[LEAF_VALUE] = predictions - is_classifier
    inner = np.flatnonzero(left > 0)
    used = variables[inner]
    nodes["kind"][inner], nodes["n_children"][inner] = AT_MOST, 2
    nodes["first_child"][inner], nodes["variable"][inner] = left[inner] - 1, used
    # R counts an ordered factor's levels from 1.
    nodes["cut"][inner] = splits[inner] - (schema.n_levels[used] > 0)

    by_levels = inner[n_bits[used] > 1]
    counts = n_bits[variables[by_levels]]
    starts = np.cumsum(counts) - counts
    require((np.abs(splits[by_levels]) <= 2**MOST_LEVELS).all(), "a split names no levels")
    bits = np.arange(counts.sum()) - np.repeat(starts, counts)
    goes_left = np.repeat(splits[by_levels].astype(np.int64), counts) >> bits & 1
    nodes["kind"][by_levels], nodes["start"][by_levels] = LEVELS, starts
    nodes["cut"][by_levels] = 0
    return Tree(nodes, (1 - goes_left).astype(np.int32))


def _optional_results(parts: Parts, measures: Floats, classes: tuple[str, ...]) -> dict[str, Any]:
    results: dict[str, Any] = {}
    if measures.shape[1] > 1:
        results["permutation_mean"] = measures[:, :-1]
        results["permutation_sd"] = parts["importanceSD"].numbers().reshape(len(measures), -1)
    if "coefs" in parts:
        # R parity: R applies this line to uncentred predictions, so no centre is set. With one,
        # the model would predict better, but no longer as it does in R.
        results["bias_line"] = tuple(parts["coefs"].numbers().tolist())
    curves = parts.get("err.rate" if classes else "mse")
    # Combining forests drops their errors, and people drop the rest to save space.
    if curves is None or not parts.keys() >= {"y", "predicted", "oob.times"}:
        return results
    times = parts["oob.times"].integers()
    votes = np.zeros((len(times), 0))
    if classes:
        votes = np.nan_to_num(parts["votes"].numbers())
        results["norm_votes"] = bool(votes.max() <= 1)
        votes = np.round(votes * times[:, None]) if results["norm_votes"] else votes
    errors = curves.numbers()
    predicted, observed = (
        parts[name].numbers().ravel() - bool(classes) for name in ("predicted", "y")
    )
    oob = HeldOutResults(times, votes.astype(np.int64), predicted, errors.reshape(len(errors), -1))
    return results | {"observed": observed, "oob": oob}
