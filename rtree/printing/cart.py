"""The text of R's ``print`` and ``printcp`` for an rpart tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rtree.base.arrays import Floats, Records
from rtree.frame.schema import Predictor
from rtree.printing.cart_labels import branch_labels
from rtree.printing.tables import format_character_vector, format_matrix
from rtree.printing.tree import format_nodes, format_size
from rtree.rcompat.collation import collate
from rtree.rcompat.number_format import format_number
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

LEAF_LABEL = "<leaf>"
CP_COLUMNS = ("CP", "nsplit", "rel error", "xerror", "xstd")
TITLES = {
    "anova": "Regression tree",
    "class": "Classification tree",
    "poisson": "Rates regression tree",
    "exp": "Survival regression tree",
}


class RpartView(NamedTuple):
    """All that rpart's printouts and tables show."""

    call: str
    method: str
    predictors: Sequence[Predictor]
    classes: Sequence[str]  # without the last levels, if they never occur
    tree: Tree
    statistics: NodeStatistics
    complexity: Floats
    totals: Floats  # each node's probability, or its events
    splits: Records
    cp_rows: Floats
    n_dropped: int
    loss: Floats | None
    imported: bool  # from R


def format_tree(view: RpartView, minlength: int = 0, spaces: int = 2, digits: int = 7) -> str:
    labels = branch_labels(view.tree, view.predictors, digits, minlength)
    shown = view.statistics.probabilities[:, : len(view.classes)]
    statistics = view.statistics._replace(probabilities=shown)
    nodes = format_nodes(view.tree, statistics, labels, view.classes, digits, spaces)
    text = f"{format_size(statistics.n[0], view.n_dropped)}\n\n{nodes}"
    return text if view.loss is None else f"{text}\n\n{format_loss(view)}"


def format_loss(view: RpartView) -> str:
    """Label the loss matrix, which is easily given the wrong way round."""
    assert view.loss is not None
    classes = view.classes
    matrix = format_matrix(view.loss, classes, classes, titles=("actual", "predicted"))
    return "\n".join([f"Loss matrix:\n{matrix}", *_note_on_xerror(view)])


def _note_on_xerror(view: RpartView) -> list[str]:
    is_validated = len(view.cp_rows) > 1 and view.cp_rows.shape[1] == len(CP_COLUMNS)
    if view.loss is None or view.imported or not is_validated or (view.loss == view.loss.T).all():
        return []
    return ["Note: xerror differs from R's, which cross-validates with the loss matrix transposed."]


def format_cp_report(view: RpartView, digits: int) -> str:
    variables = set(view.tree.nodes["variable"][~view.tree.is_leaf].tolist())
    used = collate(view.predictors[variable].name for variable in variables)
    risk, n = view.statistics.risk[0], view.statistics.n[0]
    error = f"{format_number(risk, digits)}/{n:.0f} = {format_number(risk / n, digits)}"
    sections = (
        f"\n{TITLES[view.method]}:\n{view.call}",
        f"Variables actually used in tree construction:\n{format_character_vector(used)}",
        f"Root node error: {error}",
        format_size(n, view.n_dropped),
        format_cp_table(view.cp_rows, digits),
        *_note_on_xerror(view),
    )
    return "\n\n".join(sections)


def format_cp_table(rows: Floats, digits: int) -> str:
    numbers = [str(number) for number in range(1, len(rows) + 1)]
    # A bare root's errors are not available, because no fold is run for it.
    missing = "NA" if len(rows) == 1 and not math.isnan(rows[0, 0]) else "NaN"
    return format_matrix(rows, numbers, CP_COLUMNS[: rows.shape[1]], digits, missing=missing)
