"""`train`'s method "treebag": ipred's bagging, with its draws from R's stream."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.frame.model_frame import ModelFrame
from rtree.models.bagging.entry import member_control
from rtree.models.bagging.fit import BaggingFit
from rtree.models.bagging.r_stream import break_ties, grow_member
from rtree.models.cart.control import RpartControl
from rtree.models.cart.train_methods import only_to_predict
from rtree.models.limits import check_tree_count
from rtree.models.train_method import Grid, Method, Prediction, Setting
from rtree.rcompat.collation import collate
from rtree.rcompat.random import draw_positions
from rtree.trees.ensemble import Ensemble


class Bagged(Method):
    label = "Bagged CART"

    @property
    def argument_names(self) -> list[str]:
        return ["nbagg", "control", "n_jobs"]

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> BaggingFit:
        nbagg, n_rows = check_tree_count("nbagg", arguments.get("nbagg", 25)), len(rows.y)
        control = _control(rows, arguments)
        trees, improved = [], np.zeros(len(rows.x))
        for _ in range(nbagg):
            sample = rows.take(draw_positions(n_rows, n_rows, True))
            tree, own = grow_member(sample, control, arguments.get("n_jobs"))
            trees.append(tree)
            improved += own
        return BaggingFit(
            schema=rows.schema,
            call=f'train(method = "treebag", nbagg = {nbagg})',
            training=rows,
            ensemble=Ensemble.pack(trees),
            impurity_decrease=improved / nbagg,  # with the competitors', as caret counts it
            seed=None,
            sample_size=n_rows,
            is_bootstrap=True,
            pruned=False,
            oob=None,
            oob_errors=None,
        )

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        lean = arguments | {"control": only_to_predict(_control(rows, arguments), rows, x)}
        values, shares = prediction = self.predict(self.fit(rows, group[0], lean), x)
        if shares is not None:
            break_ties(values, shares)
        return [prediction]

    def importance(self, fit: BaggingFit) -> pd.DataFrame:
        names = fit.schema.names
        return pd.DataFrame({"Overall": fit.impurity_decrease}, names).loc[collate(names)]


def _control(rows: ModelFrame, arguments: dict[str, Any]) -> RpartControl:
    return member_control(arguments.get("control"), rows)._replace(xval=0)


METHODS = {"treebag": Bagged()}
