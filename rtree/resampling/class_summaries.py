"""caret's summaries of class probabilities, for `trainControl`, and its `thresholder`."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_flag, check_number, checked
from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError, UnknownArgumentError
from rtree.metrics.confusion import class_statistics, kappa
from rtree.metrics.cutoff_measures import precision_recall_auc, tally
from rtree.metrics.ranking import rank_scores
from rtree.rcompat.labels import label_of
from rtree.resampling.measures import column_of, confusion_counts, read_classes
from rtree.resampling.tuned.fit import TrainFit

SMALLEST_PROBABILITY = 1e-15


@checked
def mnLogLoss(data: Any, lev: Any = None, model: str | None = None) -> pd.Series:
    """Return logLoss: minus the mean log of the probability that each row's own class was given.

    The arguments are those of `twoClassSummary`, with a column for each class.

    >>> import rtree as rt
    >>> rows = {"obs": ["a", "b"], "pred": ["a", "a"], "a": [0.9, 0.6], "b": [0.1, 0.4]}
    >>> rt.mnLogLoss(rows).round(4).to_dict()
    {'logLoss': 0.5108}
    """
    observed = column_of(data, "obs")
    _, codes, levels = read_classes(observed, observed)
    return pd.Series({"logLoss": _log_loss(*_probabilities(data, codes, levels))})


@checked
def prSummary(data: Any, lev: Any = None, model: str | None = None) -> pd.Series:
    """Return AUC (under the precision-recall curve), Precision, Recall and F of the first class.

    The arguments are those of `twoClassSummary`. The area is the whole of it, as ROCR's "aucpr"
    is. caret's starts at the highest score, so it is near 0 for a good tree with few leaves.

    >>> import rtree as rt
    >>> rt.prSummary({"obs": ["a", "b"], "pred": ["a", "a"], "a": [0.9, 0.6]}).round(2).to_dict()
    {'AUC': 1.0, 'Precision': 0.5, 'Recall': 1.0, 'F': 0.67}
    """
    counts, observed, levels = _counts(data)
    if len(levels) != 2:
        raise DataError(f"prSummary needs two classes, not {len(levels)}. Use multiClassSummary.")
    event = check_choice("lev[0]", levels[0] if lev is None else label_of(next(iter(lev))), levels)
    chances, observed = _probabilities(data, observed, (event,))
    rates = pd.DataFrame(class_statistics(counts)).iloc[levels.index(event)]
    _, area = _areas(chances[:, 0], observed == levels.index(event))
    return pd.Series({"AUC": area, **rates[["Precision", "Recall"]], "F": rates["F1"]})


@checked
def multiClassSummary(data: Any, lev: Any = None, model: str | None = None) -> pd.Series:
    """Return Accuracy, Kappa and the means over the classes of `confusionMatrix`'s rates.

    With a column of probabilities for each class it also gives logLoss, and the mean areas AUC and
    prAUC (see `prSummary`) of each class against the rest. Two classes give the first one's rates.

    Args:
        data: A table with the columns `pred` and `obs`, and any probabilities.
        lev, model: What `train` passes to every summary function.

    >>> import rtree as rt
    >>> scores = rt.multiClassSummary({"obs": list("abcc"), "pred": list("abca")})
    >>> scores[["Accuracy", "Mean_Recall"]].round(4).tolist()
    [0.75, 0.8333]
    """
    counts, observed, levels = _counts(data)
    scores = {}
    if set(levels) <= set(map(label_of, data.keys())):
        chances, observed = _probabilities(data, observed, levels)
        areas = [_areas(own, observed == code) for code, own in enumerate(chances.T)]
        scores["logLoss"] = _log_loss(chances, observed)
        scores["AUC"], scores["prAUC"] = np.mean(areas, axis=0)
    scores |= _agreement(counts)
    rates = class_statistics(counts)
    for name in dict.fromkeys(["F1", *rates]):
        if "Prevalence" not in name:
            own, title = rates[name], name.replace(" ", "_")
            scores |= {title: own[0]} if len(own) == 2 else {f"Mean_{title}": own.mean()}
    return pd.Series(scores)


@checked
def thresholder(
    x: TrainFit, threshold: Any, final: bool = True, statistics: Any = "all"
) -> pd.DataFrame:
    """Score the held-out rows of a two-class `train` at other cutoffs, averaged over resamples.

    Args:
        x: A fit with ``trainControl(classProbs=True, savePredictions=True)``.
        threshold: Cutoffs. A row is predicted as the first class if its probability is higher.
        final: Whether to score only the chosen setting.
        statistics: "all", or any of the rates of `confusionMatrix`, "Accuracy", "Kappa", "J"
            (sensitivity + specificity - 1) and "Dist" (from both being 1).

    >>> import rtree as rt
    >>> control = rt.trainControl("cv", 3, classProbs=True, savePredictions=True)
    >>> churn = rt.data("mlc_churn")
    >>> fit = rt.train("churn ~ total_day_minutes", churn, "glm", trControl=control, seed=1)
    >>> rt.thresholder(fit, [0, 1])["Sensitivity"].tolist()
    [1.0, 0.0]
    """
    if not isinstance(x, TrainFit) or len(x.classes) != 2:
        raise UnknownArgumentError("thresholder() takes a fit of train() with two classes.")
    if x.held_out is None or not x.held_out.probabilities.shape[1]:
        raise ArgumentError(
            "thresholder() needs trainControl(classProbs=True, savePredictions=True)."
        )
    cutoffs = sorted({check_number("threshold", own, 0, 1) for own in np.ravel(threshold)})
    if not cutoffs:
        raise ArgumentError("threshold must hold at least one cutoff.")
    settings = np.unique(x.held_out.settings) if not check_flag("final", final) else [x.best]
    rows = []
    for at in settings:
        held_out = x.held_out.take(x.held_out.settings == at)
        parts = [held_out.take(held_out.resamples == own) for own in np.unique(held_out.resamples)]
        for cutoff in cutoffs:
            scores = [_at_cutoff(own.probabilities[:, 0], own.observed, cutoff) for own in parts]
            means = pd.DataFrame(scores).mean()
            names = list(means.index) if np.ravel(statistics)[0] == "all" else np.ravel(statistics)
            chosen = [check_choice("statistics", str(name), means.index) for name in names]
            setting = x.grid[at] or {"parameter": "none"}
            rows.append({**setting, "prob_threshold": cutoff, **means[chosen]})
    return pd.DataFrame(rows).sort_values(list(setting), kind="stable", ignore_index=True)


def _at_cutoff(chances: Floats, observed: Floats, cutoff: float) -> dict[str, float]:
    counts = confusion_counts((chances <= cutoff) + 0 * chances, observed, 2)
    if not counts.any():
        return {}
    rates = {name: own[0] for name, own in class_statistics(counts).items()}
    missed, mistaken = 1 - rates["Sensitivity"], 1 - rates["Specificity"]
    return (
        rates
        | _agreement(counts)
        | {"J": 1 - missed - mistaken, "Dist": np.hypot(missed, mistaken)}
    )


def _counts(data: Any) -> tuple[Ints, Floats, tuple[str, ...]]:
    predicted, observed, levels = read_classes(column_of(data, "pred"), column_of(data, "obs"))
    return confusion_counts(predicted, observed, len(levels)), observed, levels


def _agreement(counts: Ints) -> dict[str, float]:
    return {"Accuracy": np.trace(counts) / counts.sum(), "Kappa": kappa(counts)}


def _probabilities(data: Any, observed: Floats, levels: tuple[str, ...]) -> tuple[Floats, Floats]:
    """Return ``chances[row, class]`` and the observed classes, of the rows that have both."""
    if not set(levels) <= set(map(label_of, data.keys())):
        raise ArgumentError(
            "data needs each class's probabilities. In train(), use trainControl(classProbs=True)."
        )
    chances = np.column_stack([np.asarray(column_of(data, own), np.float64) for own in levels])
    known = ~np.isnan(chances.sum(axis=1) + observed)
    return chances[known], observed[known]


def _log_loss(chances: Floats, observed: Floats) -> float:
    own = chances[np.arange(len(observed)), observed.astype(np.intp)]
    return float(-np.log(np.clip(own, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)).mean())


def _areas(chances: Floats, is_event: Flags) -> tuple[float, float]:
    """Return the areas under the ROC curve and the precision-recall curve."""
    if is_event.all() or not is_event.any():
        return np.nan, np.nan
    ranking = rank_scores(chances, is_event)
    return ranking.auc(), precision_recall_auc(tally(ranking))
