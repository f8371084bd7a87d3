"""Terms such as ``I(x^2)``, which must follow `x` when partial dependence varies it."""

from typing import Any

import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.base.messages import listing
from rtree.formulas.syntax import names_in
from rtree.frame.decoding import decoded
from rtree.frame.schema import Predictor, Schema, encode_predictor, node_of


class DependentTerms:
    """The predictors that a fit computes from the varied columns, and what else they read."""

    def __init__(self, schema: Schema, varied: list[int], used: Ints, x: Floats, data: Any) -> None:
        """`x` holds the coded rows of `data` or, if that is None, the training rows."""
        self._schema, predictors = schema, schema.predictors
        plain = {own.name: at for at, own in enumerate(predictors) if not own.expression}
        self._varied = {
            predictors[at].name: at for at in varied if _stands_for_column(predictors[at], schema)
        }
        reads = {
            at: set(names_in(node_of(predictors[at])))
            for at in used.tolist()
            if predictors[at].expression and at not in varied
        }
        self.positions = [at for at, names in reads.items() if names & self._varied.keys()]
        others = {name for at in self.positions for name in reads[at]} - self._varied.keys()
        if data is not None:
            source = schema.open(data, "pred_data").source
            found = (name for name in others if name in source.positions)
            self._columns = {name: source.array(source.positions[name]) for name in found}
        elif lacking := sorted((others & schema.inputs.keys()) - plain.keys()):
            raise ArgumentError(
                f"Some terms are computed from x_var and {listing(lacking)}, whose values the fit "
                "does not hold. Pass rows as pred_data."
            )
        else:
            held = ((name, plain[name]) for name in others & plain.keys())
            self._columns = {name: _as_column(predictors[at], x[at]) for name, at in held}

    def recomputed(self, x: Floats) -> Floats:
        """Return the rows with the terms computed from the varied predictors' values in `x`."""
        predictors, x = self._schema.predictors, x.copy()
        varied = {name: _as_column(predictors[at], x[at]) for name, at in self._varied.items()}
        scope = self._schema.open(self._columns | varied, "pred_data")
        for at in self.positions:
            x[at] = encode_predictor(predictors[at], scope)
        return x


def _stands_for_column(predictor: Predictor, schema: Schema) -> bool:
    """A report's glm computes a filled number under its column's own name."""
    if not predictor.expression:
        return True
    column = schema.inputs.get(predictor.name)
    return column is not None and column.kind == predictor.kind == "numeric"


def _as_column(predictor: Predictor, values: Floats) -> Any:
    """Return coded values in the type that the column had in the fit."""
    if predictor.held_as == "duration":
        return pd.to_timedelta(values, "D")
    column = decoded(predictor, values)
    return pd.DatetimeIndex(column, tz="UTC") if predictor.held_as == "zoned_time" else column
