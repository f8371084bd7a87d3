"""`train`'s methods "rpart", "rpart2" and "rpart1SE"."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_number
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import DataError
from rtree.frame.model_frame import ModelFrame
from rtree.frame.na_actions import na_rpart
from rtree.growing.cart.cp_table import CP, NSPLIT
from rtree.growing.cart.records import SURROGATE
from rtree.models.cart.control import DEEPEST, RpartControl, choose_control
from rtree.models.cart.entry import rpart
from rtree.models.cart.fit import RpartFit
from rtree.models.cart.parameters import choose_method, read_cost, read_parms
from rtree.models.train_method import Grid, Method, Prediction, Setting
from rtree.rcompat.collation import collate
from rtree.rcompat.random import draw_positions, permutation
from rtree.rcompat.sums import r_sum
from rtree.trees.collapse import collapse
from rtree.trees.routing import find_nodes


class _Cart(Method):
    label = "CART"
    function = staticmethod(rpart)

    def shared_fits(self, grid: Grid) -> list[list[int]]:
        return [sorted(range(len(grid)), key=lambda at: self.complexity(grid[at]), reverse=True)]

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> Any:
        others = {k: v for k, v in arguments.items() if k not in RpartControl._fields}
        return self.call(rows, others | {"control": _control(arguments)._replace(**setting)})

    def predict(self, fit: RpartFit, x: Floats, setting: Setting | None = None) -> Prediction:
        return _at_nodes(fit, find_nodes(fit.tree, x))

    def importance(self, fit: RpartFit) -> pd.DataFrame:
        totals = pd.Series(improvements(fit), fit.schema.names, name="Overall")
        return totals[[*collate(totals.index[totals > 0]), *totals.index[totals <= 0]]].to_frame()


class ByComplexity(_Cart):
    parameters: ClassVar = {"cp": "Complexity Parameter"}

    def default_grid(self, rows: ModelFrame, length: int) -> Grid:
        cps = _full_table(rows)[:, CP]
        if length == 1:
            return [{"cp": RpartControl().cp}]
        cps = cps[:length] if len(cps) >= length else np.linspace(cps.min(), cps.max(), length)
        return [{"cp": cp} for cp in cps.tolist()]

    def random_grid(self, rows: ModelFrame, length: int) -> Grid:
        cps = _full_table(rows)[:, CP]
        return [{"cp": cp} for cp in cps[draw_positions(len(cps), length, True)].tolist()]

    def complexity(self, setting: Setting) -> tuple[float, ...]:
        return (-check_number("cp", setting["cp"]),)

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> RpartFit:
        return super().fit(rows, {"cp": min(setting["cp"], 0)}, arguments).prune(setting["cp"])

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        fit = _grow_to_predict(rows, x, group[0], arguments)
        nodes = find_nodes(fit.tree, x)
        pruned = [collapse(fit.tree, fit.complexity <= setting["cp"]) for setting in group[1:]]
        ends = [nodes, *(tree.kept[tree.moved_to[nodes]] for tree in pruned)]
        return [_at_nodes(fit, own) for own in ends]


class ByDepth(_Cart):
    parameters: ClassVar = {"maxdepth": "Max Tree Depth"}

    def default_grid(self, rows: ModelFrame, length: int) -> Grid:
        return [{"maxdepth": depth} for depth in _depths(rows)[:length]]

    def random_grid(self, rows: ModelFrame, length: int) -> Grid:
        depths = _depths(rows)
        return [{"maxdepth": depths[at]} for at in draw_positions(len(depths), length, True)]

    def complexity(self, setting: Setting) -> tuple[float, ...]:
        return (check_count("maxdepth", setting["maxdepth"], 1, DEEPEST),)

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        return [self.predict(_grow_to_predict(rows, x, own, arguments), x) for own in group]


class Untuned(_Cart):
    """Despite its name, caret's "rpart1SE" returns rpart's own tree, unpruned."""

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> Any:
        return self.call(rows, arguments)

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        return [self.predict(_grow_to_predict(rows, x, {}, arguments), x)]


def grow_on_coded(rows: ModelFrame, control: RpartControl, arguments: dict[str, Any]) -> RpartFit:
    """Like `rpart`, for rows that are already coded."""
    drops_empty_rows = arguments.get("na_action", na_rpart) is na_rpart and rows.weights is None
    if drops_empty_rows and np.isnan(rows.x[0]).any():
        rows = rows.take(np.flatnonzero(~np.isnan(rows.x).all(axis=0)))
        if not len(rows.y):
            raise DataError("No rows are left: each lacks every predictor.")
    method = choose_method(None, rows.response)
    parameters = read_parms(arguments.get("parms"), method, rows)
    costs = read_cost(arguments.get("cost"), rows.schema)
    return RpartFit.grow(rows, method, parameters, control, costs, None, arguments.get("n_jobs"))


def only_to_predict(control: RpartControl, rows: ModelFrame, x: Floats) -> RpartControl:
    """Leave out the competitors and, if no value is missing, the surrogates."""
    # A level that a node never saw also takes the surrogates.
    needs_surrogates = rows.schema.n_levels.any() or np.isnan(rows.x.min()) or np.isnan(x.min())
    return control._replace(
        maxcompete=0, maxsurrogate=control.maxsurrogate if needs_surrogates else 0
    )


def improvements(fit: RpartFit) -> Floats:
    """Add up what each variable improves as a split or as a competitor."""
    splits = fit.split_records[fit.split_records["role"] != SURROGATE]
    totals = np.zeros(len(fit.schema.names))
    for variable in np.unique(splits["variable"]):
        totals[variable] = r_sum(splits["improve"][splits["variable"] == variable])
    return totals


def _control(arguments: dict[str, Any]) -> RpartControl:
    direct = {name: arguments[name] for name in RpartControl._fields if name in arguments}
    return choose_control(arguments.get("control"), direct)._replace(xval=0)


def _grow_to_predict(
    rows: ModelFrame, x: Floats, setting: Setting, arguments: dict[str, Any]
) -> RpartFit:
    control = choose_control(_control(arguments)._replace(**setting), {})
    return grow_on_coded(rows, only_to_predict(control, rows, x), arguments)


def _full_table(rows: ModelFrame) -> Floats:
    unweighted = replace(rows, weights=None)
    fit = _grow_to_predict(unweighted, rows.x, {"cp": 0}, {})
    assert fit.training is not None
    permutation(len(fit.training.y), None)  # R parity: caret's fit draws folds, and ignores them
    return np.nan_to_num(fit.cp_rows)


def _depths(rows: ModelFrame) -> list[int]:
    return [int(count) for count in _full_table(rows)[:, NSPLIT] if 1 <= count <= DEEPEST] or [1]


def _at_nodes(fit: RpartFit, nodes: Ints) -> Prediction:
    statistics = fit.statistics
    probabilities = statistics.probabilities[nodes] if fit.classes else None
    return Prediction(statistics.value[nodes], probabilities)


METHODS = {"rpart": ByComplexity(), "rpart2": ByDepth(), "rpart1SE": Untuned()}
