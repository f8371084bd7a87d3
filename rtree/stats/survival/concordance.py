"""R's `concordance`."""

from typing import Any

from rtree.base.arguments import check_flag, checked
from rtree.base.errors import FormulaError
from rtree.stats.survival.cox import CoxModel
from rtree.stats.survival.pairs import Concordance, count_pairs
from rtree.stats.survival.rows import timed_rows


@checked
def concordance(
    object: str | CoxModel, data: Any = None, *, subset: Any = None, reverse: bool = False
) -> Concordance:
    """Measure how well a score orders survival times: Harrell's C.

    Args:
        object: A formula such as ``"Surv(time, status) ~ score"``, or a result of `coxph`.
        data: The formula's data frame. Rows with a missing value are dropped.
        subset: The rows to use.
        reverse: Whether a high score means a short time, as with a hazard.

    Returns:
        The concordance, with its variance and the counts of pairs.

    >>> import rtree as rt
    >>> rows = {"time": [1, 2, 3, 4], "status": [1, 1, 0, 1], "risk": [9, 2, 5, 1]}
    >>> rt.concordance("Surv(time, status) ~ risk", rows, reverse=True).concordance
    0.8
    """
    if isinstance(object, CoxModel):
        if data is not None or subset is not None or reverse:
            raise FormulaError("To score other rows, write a formula with the model's predictions.")
        return object.pairs()
    parsed, rows = timed_rows(object, data, subset)
    if len(rows.x) != 1 or (rows.schema.predictors[0].levels[2:] and not rows.schema.is_ordered[0]):
        raise FormulaError(f"{parsed.text!r} must have one score on its right.")
    return count_pairs(rows, -rows.x[0] if check_flag("reverse", reverse) else rows.x[0])
