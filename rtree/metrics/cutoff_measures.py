"""ROCR's measures of a score: its rates at each cutoff, and the area under its ROC curve."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.metrics.ranking import Ranking


class Tally(NamedTuple):
    """The confusion matrix at each cutoff, from the highest down, and the measures' settings."""

    cutoffs: Floats
    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats
    pos: int
    neg: int
    n: int
    alpha: float = 0.5
    cost_fp: float = 1
    cost_fn: float = 1


def tally(ranking: Ranking) -> Tally:
    tp, fp = (counts[::-1].astype(np.float64) for counts in ranking.flagged())
    pos, neg, cutoffs = int(tp[-1]), int(fp[-1]), np.append(np.inf, ranking.scores[::-1])
    return Tally(cutoffs, tp, fp, pos - tp, neg - fp, pos, neg, pos + neg)


def partial_auc(t: Tally, fpr_stop: float) -> float:
    """Return the area under the ROC curve to the left of a false positive rate."""
    x, y = t.fp / t.neg, t.tp / t.pos
    if (end := np.count_nonzero(x <= fpr_stop)) < len(x):
        last = np.interp(fpr_stop, x[end - 1 : end + 1], y[end - 1 : end + 1])
        x, y = np.append(x[:end], fpr_stop), np.append(y[:end], last)
    return float(np.cumsum(np.r_[0, 0.5 * np.diff(x) * (y[1:] + y[:-1])])[-1])


def break_even(t: Tally) -> tuple[Floats, Floats]:
    """Return the cutoffs at which precision equals recall, and their value there."""
    cutoffs, tp, flagged = t.cutoffs[1:], t.tp[1:], (t.tp + t.fp)[1:]
    precision, recall = tp / flagged, tp / t.pos
    lead = precision - recall
    places = np.flatnonzero(lead == 0).astype(np.float64)
    crossings = np.flatnonzero(lead[:-1] * lead[1:] < 0)
    between = crossings + lead[crossings] / (lead[crossings] - lead[crossings + 1])
    places, every = np.sort(np.append(places, between))[::-1], np.arange(len(tp))
    return np.interp(places, every, cutoffs), np.interp(places, every, recall)


def _tpr(t: Tally) -> Floats:
    return t.tp / t.pos


def _fpr(t: Tally) -> Floats:
    return t.fp / t.neg


def _tnr(t: Tally) -> Floats:
    return t.tn / t.neg


def _fnr(t: Tally) -> Floats:
    return t.fn / t.pos


def _ppv(t: Tally) -> Floats:
    return t.tp / (t.tp + t.fp)


def _rpp(t: Tally) -> Floats:
    return (t.tp + t.fp) / t.n


def _phi(t: Tally) -> Floats:
    return (t.tp * t.tn - t.fp * t.fn) / np.sqrt(t.pos * t.neg * (t.tp + t.fp) * (t.tn + t.fn))


def _f(t: Tally) -> Floats:
    return 1 / (t.alpha * (1 / _ppv(t)) + (1 - t.alpha) * (1 / _tpr(t)))


def _cost(t: Tally) -> Floats:
    return t.pos / t.n * _fnr(t) * t.cost_fn + t.neg / t.n * _fpr(t) * t.cost_fp


# Each measure's title, and its value at each cutoff.
BY_CUTOFF: dict[str, tuple[str, Callable[[Tally], Floats]]] = {
    "cutoff": ("Cutoff", lambda t: t.cutoffs),
    "acc": ("Accuracy", lambda t: (t.tn + t.tp) / t.n),
    "err": ("Error Rate", lambda t: (t.fn + t.fp) / t.n),
    "tpr": ("True positive rate", _tpr),
    "rec": ("Recall", _tpr),
    "sens": ("Sensitivity", _tpr),
    "fpr": ("False positive rate", _fpr),
    "fall": ("Fallout", _fpr),
    "tnr": ("True negative rate", _tnr),
    "spec": ("Specificity", _tnr),
    "fnr": ("False negative rate", _fnr),
    "miss": ("Miss", _fnr),
    "ppv": ("Positive predictive value", _ppv),
    "prec": ("Precision", _ppv),
    "npv": ("Negative predictive value", lambda t: t.tn / (t.tn + t.fn)),
    "pcfall": ("Prediction-conditioned fallout", lambda t: t.fp / (t.tp + t.fp)),
    "pcmiss": ("Prediction-conditioned miss", lambda t: t.fn / (t.tn + t.fn)),
    "rpp": ("Rate of positive predictions", _rpp),
    "rnp": ("Rate of negative predictions", lambda t: (t.tn + t.fn) / t.n),
    "phi": ("Phi correlation coefficient", _phi),
    "mat": ("Matthews correlation coefficient", _phi),
    "chisq": ("Chi-square test statistic", lambda t: t.n * _phi(t) ** 2),
    "odds": ("Odds ratio", lambda t: t.tp * t.tn / (t.fn * t.fp)),
    "lift": ("Lift value", lambda t: _tpr(t) / _rpp(t)),
    "f": ("Precision-Recall F measure", _f),
    "cost": ("Explicit cost", _cost),
}


def precision_recall_auc(run: Tally) -> float:
    """Return the area under the precision-recall curve by trapezoids.

    The curve starts at a precision of 1, and each recall counts with its best precision. Where
    three or more events tie, the other rows since the last event are spread evenly among them.
    That is ROCR's area unless there are several such ties.
    """
    tp, first = np.unique(run.tp, return_index=True)
    fp = run.fp[first]
    found = np.arange(1, tp[-1] + 1)
    end = np.searchsorted(tp, found)
    tied, to_come = tp[end] - tp[end - 1], tp[end] - found
    false = fp[end] - (fp[end] - fp[end - 1]) * to_come / tied
    kept = (to_come == 0) | (tied > 2)
    precision = np.append(1, (found / (found + false))[kept])
    return float(np.diff(found[kept], prepend=0) @ (precision[1:] + precision[:-1]) / 2 / tp[-1])
