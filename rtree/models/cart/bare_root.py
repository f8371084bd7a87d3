"""Why a tree did not split, and what would make it."""

import math
import textwrap

from rtree.models.cart.control import RpartControl
from rtree.printing.cart import RpartView
from rtree.printing.tables import LINE_WIDTH


def explain_bare_root(view: RpartView, control: RpartControl) -> str:
    return textwrap.fill(f"The root did not split: {_reason(view, control)}", LINE_WIDTH)


def _reason(view: RpartView, control: RpartControl) -> str:
    n, saved = int(view.statistics.n[0]), float(view.complexity[0])
    if not view.statistics.risk[0] > 0:
        return "it predicts every row without error, so there is nothing to gain."
    if n < control.minsplit:
        return f"it has {n} rows, fewer than minsplit = {control.minsplit}. Lower minsplit."
    if control.cp >= 1:
        return f"no split can save more than cp = {control.cp:g} of its error. Lower cp."
    # A root for which no split was found has cp itself as its complexity.
    if math.isclose(saved, control.cp) and not (view.classes and control.cp == 0):
        return (
            f"no predictor gives a gain with minbucket = {control.minbucket} rows on each side. "
            "Lower minbucket, or add predictors that vary."
        )
    if saved > control.cp:
        return f"its split, of complexity {saved:.4g}, was pruned away. Prune less."
    if view.classes and saved < 1e-12:
        return (
            f"{view.classes[int(view.statistics.value[0])]!r} stays the cheapest prediction on "
            "both sides of every split tried, so none lowers the loss. Give the rarer class more "
            "say with prior or loss in parms, or keep splits that only change the probabilities "
            "with cp = -1 and a small maxdepth."
        )
    return (
        f"its best splits save {saved:.4g} of its error each, and cp = {control.cp:g} asks for "
        "more. Lower cp."
    )
