"""`train`'s method "gbm"."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from rtree.base.arguments import check_count, check_number
from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.base.messages import listing
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Predictor
from rtree.models.gbm.entry import gbm
from rtree.models.gbm.fit import VALIDATION, GbmFit
from rtree.models.gbm.options import TWO_CLASSES, read_distribution
from rtree.models.train_method import Grid, Method, Prediction, Setting
from rtree.trees.conditions import LevelSet, split_conditions
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import LEVELS, UNKNOWN, Tree

LONGEST_GRID = 100  # whose square is train's limit on settings
TREES_PER_STEP = 50


class GradientBoosting(Method):
    label = "Stochastic Gradient Boosting"
    function = staticmethod(gbm)
    parameters: ClassVar = {
        "n_trees": "# Boosting Iterations",
        "interaction_depth": "Max Tree Depth",
        "shrinkage": "Shrinkage",
        "n_minobsinnode": "Min. Terminal Node Size",
    }

    @property
    def printed_parameters(self) -> list[str]:
        return ["shrinkage", "interaction_depth", "n_minobsinnode", "n_trees"]

    def default_grid(self, rows: ModelFrame, length: int) -> Grid:
        steps = range(1, check_count("tuneLength", length, 1, LONGEST_GRID) + 1)
        return [
            dict(zip(self.parameters, (TREES_PER_STEP * step, depth, 0.1, 10), strict=True))
            for step in steps
            for depth in steps
        ]

    def complexity(self, setting: Setting) -> tuple[float, ...]:
        return tuple(check_number(name, setting[name]) for name in self.parameters)

    def shared_fits(self, grid: Grid) -> list[list[int]]:
        """The fit with the most trees serves those that differ from it only by having fewer."""
        groups: dict[tuple[float, ...], list[int]] = {}
        for position, setting in enumerate(grid):
            _, depth, shrinkage, size = self.complexity(setting)
            groups.setdefault((shrinkage, depth, size), []).append(position)
        shared = []
        for _, group in sorted(groups.items()):
            longest = max(group, key=lambda position: grid[position]["n_trees"])
            shared.append([longest, *(position for position in group if position != longest)])
        return shared

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> GbmFit:
        classes = rows.schema.response.levels if rows.schema.response else ()
        if absent := [label for code, label in enumerate(classes) if not (rows.y == code).any()]:
            raise DataError(f"The response has no rows of {listing(absent)}.")
        default = {0: "gaussian", 2: "bernoulli"}.get(len(classes), "multinomial")
        arguments = {"distribution": default} | arguments | setting
        code, _ = read_distribution(arguments["distribution"])
        if code in TWO_CLASSES and classes:
            arguments.setdefault("positive", classes[0])  # R parity: caret codes the first as 1.
        fit = self.call(rows, arguments)
        assert isinstance(fit, GbmFit)
        return _with_all_levels(fit, rows)

    def as_tuned(self, fit: GbmFit) -> GbmFit:
        """The tuned number of trees outranks any best iteration of the fit's own."""
        if fit.best_n_trees == fit.n_trees:
            return fit
        errors = fit.errors.copy()
        errors[:, VALIDATION] = np.nan
        return replace(fit, errors=errors, cv_errors=None, cv_scores=None)

    def predict(self, fit: GbmFit, x: Floats, setting: Setting | None = None) -> Prediction:
        return _predictions(fit, x, [fit.n_trees if setting is None else setting["n_trees"]])[0]

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        fit = self.fit(rows, group[0], arguments)
        return _predictions(fit, x, [setting["n_trees"] for setting in group])


def _predictions(fit: GbmFit, x: Floats, counts: list[Any]) -> list[Prediction]:
    links = fit.links(x, [min(int(own), fit.n_trees) for own in counts])
    outputs = map(fit.score_scale.outputs, links)
    if not fit.classes:
        return [Prediction(own[:, 0]) for own in outputs]
    return [Prediction(own.argmax(axis=1).astype(np.float64), own) for own in outputs]


def _with_all_levels(fit: GbmFit, rows: ModelFrame) -> GbmFit:
    """Make a fit read the codes of `rows`. The levels that it dropped still count as missing."""
    fitted = fit.schema.predictors
    predictors = tuple(
        own._replace(levels=whole.levels)
        for own, whole in zip(fitted, rows.schema.predictors, strict=True)
    )
    if predictors == fitted:
        return fit
    recoded = Ensemble.pack(_recoded(tree, fitted, predictors) for tree in fit.all_trees)
    schema = replace(fit.schema, predictors=predictors)
    return replace(
        fit,
        schema=schema,
        ensemble=replace(recoded, node_weights=fit.all_trees.node_weights),
        training=fit.training and replace(fit.training, schema=schema, x=rows.x),
    )


def _recoded(tree: Tree, fitted: tuple[Predictor, ...], whole: tuple[Predictor, ...]) -> Tree:
    nodes, table = tree.nodes.copy(), list[int]()
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        variable = nodes["variable"][node]
        if levels := fitted[variable].levels:
            branch_of = {
                levels[code]: branch
                for branch, condition in enumerate(split_conditions(tree, tree.nodes[node], fitted))
                if isinstance(condition, LevelSet)
                for code in condition.codes
            }
            nodes["kind"][node], nodes["start"][node] = LEVELS, len(table)
            table += [branch_of.get(level, UNKNOWN) for level in whole[variable].levels]
    return Tree(nodes, np.array(table, np.int32))


METHODS = {"gbm": GradientBoosting()}
