"""pROC's functions of a curve: `coords`, `ci_auc` and `plot_roc`."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, UnknownArgumentError
from rtree.evaluation.roc_curve import Roc, roc
from rtree.metrics.cutoff_measures import BY_CUTOFF, Tally, tally
from rtree.printing.matrix import Matrix

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# pROC's names for ROCR's measures.
RATES = {
    "specificity": "spec",
    "sensitivity": "sens",
    "accuracy": "acc",
    "1-specificity": "fpr",
    "1-sensitivity": "fnr",
    "1-accuracy": "err",
    "precision": "prec",
    "recall": "rec",
} | {name: name for name in ("npv", "ppv", "fpr", "tpr", "tnr", "fnr")}
CURVE_OPTIONS = ("data", "positive", "levels", "direction", "quiet")


@checked
def coords(
    roc: Roc,
    x: Any = "all",
    *,
    ret: Any = ("threshold", "specificity", "sensitivity"),
    best_method: Literal["youden", "closest.topleft"] = "youden",
    transpose: Literal[False] = False,
) -> pd.DataFrame:
    """Return points of a ROC curve, a row for each.

    Args:
        roc: A result of `roc`.
        x: "all"; "best", which gives several rows if they tie; or thresholds.
        ret: The columns: threshold, specificity, sensitivity, accuracy, "1-" before one of those
            three, tn, tp, fn, fp, npv, ppv, fpr, tpr, tnr, fnr, precision, recall, youden or
            closest.topleft.
        best_method: The largest sensitivity + specificity, or the least distance from both being 1.
        transpose: For a row per measure, use the result's ``.T``.

    >>> import rtree as rt
    >>> rt.coords(rt.roc([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4]), "best")
      threshold specificity sensitivity
    0      0.25           1           1
    """
    if not isinstance(roc, Roc):
        raise UnknownArgumentError("coords() takes the result of roc().")
    if transpose:
        raise ArgumentError("transpose must be False. Use the result's .T.")
    check_choice("best_method", best_method, ("youden", "closest.topleft"))
    table = pd.DataFrame(_measures(tally(roc.ranking))).iloc[::-1]
    table.insert(0, "threshold", roc.thresholds)
    if not isinstance(x, str):
        given = np.array([check_number("x", each) for each in np.ravel(x)])
        rows = np.searchsorted(roc.ranking.scores, given if roc.direction == "<" else -given)
        table = table.iloc[rows].assign(threshold=given)
    elif check_choice("x", x, ("all", "best")) == "best":
        merit = table[best_method] * (1 if best_method == "youden" else -1)
        table = table[merit == merit.max()]
    columns = [check_choice("ret", name, list(table)) for name in np.ravel(ret).tolist()]
    return Matrix(table[columns].reset_index(drop=True))


@checked
def ci_auc(response: Any, predictor: Any = None, *, conf_level: float = 0.95) -> pd.Series:
    """Return the area between the ends of DeLong's interval, of a curve or of classes and scores.

    >>> import rtree as rt
    >>> rt.ci_auc([0, 0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4, 0.5]).round(4).tolist()
    [0.3714, 0.8333, 1.0]
    """
    return _curve(response, predictor, {}).ci_auc(conf_level)


def plot_roc(x: Any, predictor: Any = None, **options: Any) -> "Axes":
    """Draw a curve, or that of classes and scores, with the options of `roc` and of its plot.

    >>> import rtree as rt
    >>> rt.plot_roc([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.5], print_auc=True).texts[0].get_text()
    'AUC: 0.750'
    """
    for_curve = {name: options.pop(name) for name in CURVE_OPTIONS if name in options}
    return _curve(x, predictor, for_curve).plot(**options)


def _curve(first: Any, predictor: Any, options: dict[str, Any]) -> Roc:
    if not isinstance(first, Roc):
        return roc(first, predictor, **options)
    if predictor is not None or options:
        raise ArgumentError("This curve is already built. Give its scores and options to roc().")
    return first


def _measures(counts: Tally) -> dict[str, Floats]:
    with np.errstate(invalid="ignore"):
        rates = {name: BY_CUTOFF[measure][1](counts) for name, measure in RATES.items()}
    sensitivity, specificity = rates["sensitivity"], rates["specificity"]
    return rates | {
        **{name: getattr(counts, name) for name in ("tn", "tp", "fn", "fp")},
        "youden": sensitivity + specificity,
        "closest.topleft": (1 - sensitivity) ** 2 + (1 - specificity) ** 2,
    }
