"""Boosted trees that R's gbm fitted, as an rtree fit."""

from dataclasses import replace

import numpy as np

from rtree.base.arrays import Flags, Floats
from rtree.base.errors import FileError
from rtree.base.integrity import check_codes, require
from rtree.columns.source import matrix_names
from rtree.files.rds.language import Levels, Terms, echo
from rtree.files.rds.objects import Parts, RValue
from rtree.formulas.spelling import spell, variable_name
from rtree.frame.schema import Predictor, Response, Schema
from rtree.growing.gradient_boosting.losses import DISTRIBUTIONS, MULTINOMIAL
from rtree.growing.gradient_boosting.plan import Plan
from rtree.models.gbm.fit import GbmFit
from rtree.models.gbm.options import TWO_CLASSES
from rtree.models.given_arguments import Arguments
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import BELOW, LEVELS, UNKNOWN, Tree, blank_nodes

MISSING = 2  # a split's third branch


def from_r(model: RValue, levels: Levels) -> GbmFit:
    parts = model.members()
    distribution = parts["distribution"].members()
    (name,) = distribution["name"].labels()
    if name not in DISTRIBUTIONS:
        raise FileError(
            f"This gbm has the distribution {name!r}. Those that can be read are "
            f"{', '.join(DISTRIBUTIONS)}."
        )
    code, alpha = DISTRIBUTIONS.index(name), distribution.get("alpha")
    classes = parts["classes"].levels() if code == MULTINOMIAL else []
    # caret keeps the names of two classes, and codes the first as 1.
    is_from_caret = code in TWO_CLASSES and "obsLevels" in parts and parts["obsLevels"].length == 2
    if code in TWO_CLASSES:
        classes = parts["obsLevels"].levels() if is_from_caret else ["0", "1"]
    schema = _schema(parts, classes)
    curves = ("train.error", "valid.error", "oobag.improve")
    errors = np.column_stack([parts[curve].numbers() for curve in curves])
    plan = Plan(
        distribution=code,
        alpha=alpha.number() if alpha else 0.0,
        n_columns=len(classes) if code == MULTINOMIAL else 1,
        n_trees=len(errors),
        n_splits=int(parts["interaction.depth"].number()),
        fewest_in_leaf=max(int(parts["n.minobsinnode"].number()), 1),
        shrinkage=parts["shrinkage"].number(),
        bag_fraction=parts["bag.fraction"].number(),
        monotone=parts["var.monotone"].integers(),
    )
    by_level = parts["var.type"].integers() > 0
    groupings = parts["c.splits"].elements() if "c.splits" in parts else []
    trees = [_tree(own, groupings, schema, by_level) for own in parts["trees"].elements()]
    call = echo(parts["call"], "gbm") if "call" in parts else ""
    arguments = Arguments.from_call(call, schema.formula)
    arguments.values["distribution"] = {"name": name, "alpha": plan.alpha} if alpha else name
    return GbmFit(
        schema=schema,
        call=call,
        given=arguments,
        training=None,
        ensemble=Ensemble.pack(tree for tree, _ in trees),
        plan=plan,
        initF=parts["initF"].number(),
        event=int(not is_from_caret),
        improvements=np.concatenate([gains for _, gains in trees]),
        errors=errors,
        train_fraction=parts["train.fraction"].number(),
        nTrain=int(parts["nTrain"].number()),
        cv_folds=int(parts["cv.folds"].number()) if "cv.error" in parts else 0,
        cv_errors=parts["cv.error"].numbers() if "cv.error" in parts else None,
        seed=None,
        scores=_scores(parts, "fit", code),
        cv_scores=_scores(parts, "cv.fitted", code),
    )


def _schema(parts: Parts, classes: list[str]) -> Schema:
    terms = Terms(parts["Terms"]) if "Terms" in parts else None
    n_variables = parts["var.type"].length
    names = parts["var.names"].labels() if "var.names" in parts else matrix_names(n_variables)
    if terms:
        # [variable, term]
        entries = parts["Terms"].attributes["factors"].integers() > 0
        if (entries.sum(axis=0) > 1).any():
            raise FileError(
                "This gbm has an interaction term, which R does not fit as written. "
                "In R, join the variables with +, since the trees find interactions."
            )
        variables = [terms.variables[at] for at in entries.argmax(axis=0)]
        names = list(map(variable_name, variables))
    # A numeric variable has quantiles in place of levels.
    recorded = zip(names, parts["var.levels"].elements(), strict=True)
    levels = {name: held.levels() for name, held in recorded if held.type == "character"}
    counts = zip(names, parts["var.type"].integers(), strict=True)
    ordered = {name for name, count in counts if name in levels and not count}
    if terms:
        labels = [spell(node, exact=True) for node in variables]
        schema = terms.schema(labels, terms.response(classes), levels, ordered, {})
        return replace(schema, offsets=terms.offsets)
    predictors = (
        Predictor(name, tuple(levels[name]), name in ordered, "factor")
        if name in levels
        else Predictor(name, held_as="double")
        for name in names
    )
    originals = (0, 1) if classes == ["0", "1"] and "obsLevels" not in parts else ()
    response = Response(parts["response.name"].labels()[0], tuple(classes), originals=originals)
    return Schema("", tuple(predictors), response)


def _tree(
    held: RValue, groupings: list[RValue], schema: Schema, by_level: Flags
) -> tuple[Ensemble, Floats]:
    """Return a tree with its weights, and the improvement of each node."""
    variables, codes, *children, gains, weights, _ = (own.numbers() for own in held.elements())
    check_codes(variables, len(by_level), "a split's variable", lowest=-1)
    # R lists each node before its subtrees. Here siblings are adjacent.
    order = np.append(0, np.column_stack(children)[variables >= 0]).astype(np.int64)
    require(np.array_equal(np.sort(order), np.arange(len(codes))), "a tree's nodes are not linked")
    nodes, weights = blank_nodes(len(order)), weights[order]
    nodes["cut"] = codes[order]  # of a leaf, its step
    inner = np.argsort(order)[variables >= 0]
    first = 1 + 3 * np.arange(len(inner))
    nodes["kind"][inner], nodes["variable"][inner] = BELOW, variables[variables >= 0]
    nodes["first_child"][inner], nodes["n_children"][inner] = first, 3
    nodes["fallback"][inner] = MISSING
    # R gives an empty child for missing values the weight of its parent.
    weights[(first + MISSING)[weights[first + MISSING] == weights[inner]]] = 0
    table: list[int] = []
    for node in inner[by_level[nodes["variable"][inner]]].tolist():
        sides = groupings[int(nodes["cut"][node])].integers()
        require(len(sides) == schema.n_levels[nodes["variable"][node]], "a split lacks levels")
        nodes["kind"][node], nodes["start"][node], nodes["cut"][node] = LEVELS, len(table), 0
        table += np.where(sides == 0, UNKNOWN, sides > 0).tolist()
    return Ensemble.of_tree(Tree(nodes, np.array(table, np.int32)), weights), gains[order]


def _scores(parts: Parts, name: str, distribution: int) -> Floats | None:
    """Return ``scores[column, row]``. R leaves those of several classes in another order."""
    is_known = name in parts and distribution != MULTINOMIAL
    return parts[name].numbers().reshape(1, -1) if is_known else None
