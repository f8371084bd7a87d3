"""pROC's functions of a curve: its points, its interval and its plots."""

from collections.abc import Mapping, Sequence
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
    input: Literal["threshold", "specificity", "sensitivity"] = "threshold",
    ret: Any = ("threshold", "specificity", "sensitivity"),
    *,
    best_method: Literal["youden", "closest.topleft"] = "youden",
    transpose: Literal[False] = False,
) -> pd.DataFrame:
    """Return points of a ROC curve, a row for each.

    Args:
        roc: A result of `roc`.
        x: "all"; "best", which gives several rows if they tie; or values of `input`.
        input: What numbers in `x` are. A rate between two points gives a row that is interpolated,
            and has no threshold.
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
    check_choice("input", input, ("threshold", "specificity", "sensitivity"))
    counts, thresholds = tally(roc.ranking), roc.thresholds[::-1]
    if is_rate := input != "threshold" and not isinstance(x, str):
        rates = np.array([check_number("x", each, 0, 1) for each in np.ravel(x)])
        counts, thresholds = _at_rates(counts, thresholds, input, rates)
    table = pd.DataFrame({"threshold": thresholds} | _measures(counts))
    table = table if is_rate else table.iloc[::-1]
    if not isinstance(x, str) and not is_rate:
        given = np.array([check_number("x", each) for each in np.ravel(x)])
        rows = np.searchsorted(roc.ranking.scores, given if roc.direction == "<" else -given)
        table = table.iloc[rows].assign(threshold=given)
    elif not is_rate and check_choice("x", x, ("all", "best")) == "best":
        merit = table[best_method] * (1 if best_method == "youden" else -1)
        table = table[merit == merit.max()]
    columns = [check_choice("ret", name, list(table)) for name in np.ravel(ret).tolist()]
    return Matrix(table[columns].reset_index(drop=True))


@checked
def ci_auc(response: Any, predictor: Any = None, *, conf_level: float = 0.95) -> pd.Series:
    """Return the area under a ROC curve with DeLong's confidence interval.

    Args:
        response: A result of `roc`, or the actual classes, of which there are two.
        predictor: With classes, a score for each row.
        conf_level: The level of the interval.

    Returns:
        The lower end, the area and the upper end.

    >>> import rtree as rt
    >>> rt.ci_auc([0, 0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4, 0.5]).round(4).tolist()
    [0.3714, 0.8333, 1.0]
    """
    return _curve(response, predictor, {}).ci_auc(conf_level)


ci = ci_auc


def plot_roc(x: Any, predictor: Any = None, **options: Any) -> "Axes":
    """Draw a ROC curve, and return the Axes.

    Args:
        x: A result of `roc`, or the actual classes, of which there are two.
        predictor: With classes, a score for each row.
        options: The arguments of `roc` and of `Roc.plot`.

    >>> import rtree as rt
    >>> rt.plot_roc([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.5], print_auc=True).texts[0].get_text()
    'AUC: 0.750'
    """
    for_curve = {name: options.pop(name) for name in CURVE_OPTIONS if name in options}
    return _curve(x, predictor, for_curve).plot(**options)


@checked
def ggroc(
    data: Roc | Mapping[str, Roc] | Sequence[Roc],
    *,
    legacy_axes: bool = True,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw a ROC curve, or a dict or list of them under their names, on matplotlib's Axes.

    Args:
        data: A result of `roc`, or a dict or list of them.
        legacy_axes: Whether the x axis shows 1 − specificity, not specificity from 1 to 0.
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> curve = rt.roc([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.5])
    >>> rt.ggroc({"tree": curve}).lines[0].get_label()
    'tree, AUC 0.750'
    """
    named: Any = dict(enumerate(data, 1)) if isinstance(data, Sequence) else data
    named = named if isinstance(named, Mapping) else {None: named}
    if not named or not all(isinstance(curve, Roc) for curve in named.values()):
        raise UnknownArgumentError("ggroc() takes a result of roc(), or a dict or list of them.")
    for name, curve in named.items():
        ax = curve.plot(ax=ax, label=None if name is None else str(name), legacy_axes=legacy_axes)
    assert ax is not None
    return ax


def _at_rates(t: Tally, thresholds: Floats, rate: str, wanted: Floats) -> tuple[Tally, Floats]:
    """Of the points that have a rate, take the best. Where there is none, interpolate."""
    order = np.arange(len(t.tp))[:: 1 if rate == "sensitivity" else -1]
    rates = (t.tp / t.pos if rate == "sensitivity" else t.tn / t.neg)[order]
    after = np.searchsorted(rates, wanted)
    is_point = rates[after] == wanted
    with np.errstate(invalid="ignore", divide="ignore"):
        back = np.where(is_point, 0, (rates[after] - wanted) / (rates[after] - rates[after - 1]))
    tp, fp = (
        own[after] - back * (own[after] - own[after - 1]) for own in (t.tp[order], t.fp[order])
    )
    found = t._replace(tp=tp, fp=fp, fn=t.pos - tp, tn=t.neg - fp)
    return found, np.where(is_point, thresholds[order[after]], np.nan)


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
