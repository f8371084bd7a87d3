"""A tree that R's rpart fitted, as an rtree fit."""

from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.errors import FileError
from rtree.base.integrity import require
from rtree.files.rds.language import Levels, Terms, echo, largest_by_name, with_na_levels
from rtree.files.rds.objects import Parts, RValue
from rtree.frame.schema import Schema
from rtree.growing.cart.methods import class_method, zero_one_loss
from rtree.growing.cart.records import COMPETITOR, LEFT, PRIMARY, RIGHT, SPLIT, SURROGATE
from rtree.growing.cart.trees import build_tree
from rtree.models.cart.control import RpartControl
from rtree.models.cart.fit import RpartFit
from rtree.models.cart.parameters import Parameters
from rtree.models.cart.tables import GOES_LEFT, GOES_RIGHT, with_all_classes
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import BELOW, LEVELS, NOT_BELOW, UNKNOWN
from rtree.trees.survival import RiskTable
from rtree.trees.tally import class_impurity


def from_r(model: RValue, levels: Levels) -> RpartFit:
    parts = model.members()
    (method,) = parts["method"].labels()
    if method not in ("class", "anova", "poisson", "exp"):
        raise FileError(f"This rpart has the method {method!r}, whose code only R can run.")
    schema = _schema(model, parts)
    assert schema.response is not None

    # R lists the nodes in printing order. By number, siblings are adjacent and follow their parent.
    row_names = parts["frame"].attributes["row.names"]
    listed = {name: _column(held) for name, held in parts["frame"].members().items()}
    numbers = _node_numbers(row_names, len(listed["n"]))
    order = np.argsort(numbers)
    frame = {name: column[order] for name, column in listed.items()}
    first_child = np.searchsorted(numbers[order], 2 * numbers[order])

    splits, level_table = _splits(parts, listed, np.argsort(order), schema)
    control, parameters = _control(parts["control"].members()), _parameters(parts, method, frame)
    statistics = _statistics(frame, parameters)
    return RpartFit(
        schema=schema,
        call=echo(parts["call"], "rpart"),
        training=None,
        risk_table=_risk_table(parts, np.argsort(order), frame),
        imported=True,
        tree=build_tree(first_child, statistics.n, splits, level_table, control.usesurrogate),
        statistics=with_all_classes(statistics, len(schema.response.levels)),
        method=method,
        control=control,
        parameters=parameters,
        complexity=frame["complexity"],
        node_totals=frame["yval2"][:, -1] if "yval2" in frame else np.zeros(len(order)),
        split_records=splits,
        cp_rows=parts["cptable"].numbers(),
        n_dropped=parts["na.action"].numbers().size if "na.action" in parts else 0,
    )


def _schema(model: RValue, parts: Parts) -> Schema:
    terms = Terms(parts["terms"])
    recorded = model.attributes["xlevels"].members() if "xlevels" in model.attributes else {}
    levels = {name: held.levels() for name, held in recorded.items()}
    largest = {}
    if "splits" in parts and (table := parts["splits"].numbers()).size:
        names, variables = np.unique(parts["splits"].dimnames(0), return_inverse=True)
        largest = largest_by_name(names.tolist(), variables, table[:, 3])
    classes = model.attributes["ylevels"].levels() if "ylevels" in model.attributes else []
    response = terms.response(classes)
    return with_na_levels(terms.schema(terms.labels, response, levels, terms.ordered, largest))


def _risk_table(parts: Parts, nodes: Ints, frame: dict[str, Any]) -> RiskTable | None:
    """Count the rows of a survival tree, if R kept their times and weights.

    Under method "exp", `y` has times on a scale that cannot be undone, and is no longer a Surv.
    """
    columns = parts["model"].members() if "model" in parts else {}
    y = next(iter(columns.values()), parts.get("y"))
    if y is None or "Surv" not in y.classes or "where" not in parts:
        return None
    weights = columns.get("(weights)", parts.get("wt"))
    if weights is None and not np.array_equal(frame["n"], frame["wt"]):
        return None
    where = nodes[parts["where"].integers() - 1]
    return RiskTable.of(y.numbers(), weights.numbers() if weights else None, where, len(nodes))


def _column(held: RValue) -> Any:
    is_text = held.type == "character" or "levels" in held.attributes
    return np.array(held.labels()) if is_text else held.numbers()


def _node_numbers(row_names: RValue, n_nodes: int) -> Ints:
    if row_names.type == "character":
        return np.array(row_names.labels()).astype(np.int64)
    # R abbreviates the row names 1, 2, ..., n to NA and n.
    return np.arange(1, n_nodes + 1) if np.isnan(row_names.numbers()[0]) else row_names.integers()


def _splits(
    parts: Parts, listed: dict[str, Any], nodes: Ints, schema: Schema
) -> tuple[Records, Ints]:
    """Return R's `splits` as records, and the level table that they point into."""
    is_split = listed["var"] != "<leaf>"
    counts = np.column_stack([is_split, listed["ncompete"], listed["nsurrogate"]])[is_split]
    if not len(counts):
        return np.zeros(0, SPLIT), np.zeros(0, np.int32)
    table, counts = parts["splits"].numbers(), counts.astype(np.int64)
    require(counts.sum() == len(table), "its frame and its splits disagree")
    positions = {name: at for at, name in enumerate(schema.names)}
    count, direction, improve, index, adj = table.T
    splits = np.zeros(len(table), SPLIT)
    splits["node"] = np.repeat(nodes[is_split], counts.sum(axis=1))
    splits["role"] = np.repeat(
        np.tile([PRIMARY, COMPETITOR, SURROGATE], len(counts)), counts.ravel()
    )
    splits["variable"] = [positions[name] for name in parts["splits"].dimnames(0)]
    splits["count"], splits["improve"], splits["adj"] = count, improve, adj

    on_factor = direction > 1
    splits["kind"] = np.select([on_factor, direction < 0], [LEVELS, BELOW], NOT_BELOW)
    splits["cut"] = np.where(on_factor, 0, index)
    if not on_factor.any():
        return splits, np.zeros(0, np.int32)
    codes = parts["csplit"].integers()
    splits["start"][on_factor] = (index[on_factor] - 1) * codes.shape[1]
    sides = np.select([codes == GOES_LEFT, codes == GOES_RIGHT], [LEFT, RIGHT], UNKNOWN)
    return splits, sides.ravel().astype(np.int32)


def _control(given: Parts) -> RpartControl:
    xval = given["xval"].integers()
    folds = int(xval[0]) if len(xval) == 1 else np.unique(xval, return_inverse=True)[1]
    counts = {
        name: int(given[name].number())
        for name in RpartControl._fields
        if name not in ("cp", "xval")
    }
    return RpartControl(cp=given["cp"].number(), xval=folds, **counts)


def _parameters(parts: Parts, method: str, frame: dict[str, Any]) -> Parameters:
    if method == "anova":
        return Parameters()
    held = parts["parms"]
    if method != "class":
        shrink, error = (
            [p.number() for p in held.elements()] if held.type == "list" else held.numbers()
        )
        return Parameters(shrink=float(shrink), error="deviance" if error == 1 else "sqrt")
    parms, n_classes = held.members(), frame["yval2"].shape[1] // 2 - 1
    prior = parms["prior"].numbers().ravel()
    loss = parms["loss"].numbers().reshape((n_classes, n_classes), order="F")
    # R fills in the defaults, which rtree leaves as None.
    shares = frame["yval2"][0, 1 : n_classes + 1] / frame["wt"][0]
    return Parameters(
        n_classes,
        prior=None if np.allclose(prior, shares, rtol=1e-12, atol=0) else prior,
        loss=None if np.array_equal(loss, zero_one_loss(n_classes)) else loss,
        split="gini" if parms["split"].number() == 1 else "information",
    )


def _statistics(frame: dict[str, Floats], parameters: Parameters) -> NodeStatistics:
    n, weight, value, risk = (frame[name] for name in ("n", "wt", "yval", "dev"))
    n_classes, information = parameters.n_classes, parameters.split == "information"
    if not n_classes:
        no_classes = np.zeros((len(n), 0))
        return NodeStatistics(n, weight, value, risk, risk, no_classes, no_classes)
    class_weights, probabilities = np.hsplit(frame["yval2"][:, 1:-1], 2)
    # The scale that the tree was grown on depends on the rows only through each class's weight.
    method = class_method(
        np.arange(n_classes),
        n_classes,
        class_weights[0],
        prior=parameters.prior,
        loss=parameters.loss,
    )
    impurity = class_impurity(
        class_weights * method.split_scale, "entropy" if information else "gini"
    )
    return NodeStatistics(n, weight, value - 1, risk, impurity, class_weights, probabilities)
