"""The statistics of a table of ``counts[predicted, actual]``, under caret's names."""

import numpy as np
from scipy import special

from rtree.base.arrays import Floats, Ints
from rtree.rcompat.sums import r_sum


def count_pairs(predicted: Ints, actual: Ints, n_classes: int) -> Ints:
    cells = predicted.astype(np.int64) * n_classes + actual
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def exact_interval(hits: Floats | Ints | int, trials: Floats | Ints | int) -> tuple[Floats, Floats]:
    """Return Clopper and Pearson's 95% interval for a rate."""
    misses = trials - hits
    low = np.where(hits == 0, 0.0, special.betaincinv(hits, misses + 1, 0.025))
    high = np.where(misses == 0, 1.0, special.betaincinv(hits + 1, misses, 0.975))
    return low, high


def kappa(counts: Ints) -> float:
    """Return Cohen's kappa: the share of the accuracy that chance leaves to be won."""
    total = counts.sum()
    by_chance = r_sum(counts.sum(axis=0) / total * (counts.sum(axis=1) / total))
    beyond_chance = np.trace(counts) / total - by_chance
    return float(beyond_chance / (1 - by_chance)) if by_chance < 1 else np.nan


def mcnemar_p_value(counts: Ints) -> float:
    """Test whether mistakes go equally often both ways. NaN if two classes are never confused."""
    pairs = np.triu_indices(len(counts), 1)
    one_way = counts[pairs].astype(float)
    other_way = counts.T[pairs].astype(float)
    if (one_way + other_way == 0).any():
        return np.nan
    differences = np.abs(one_way - other_way)
    if len(counts) == 2:
        differences = np.maximum(differences - 1, 0)  # continuity correction
    return float(special.chdtrc(len(differences), (differences**2 / (one_way + other_way)).sum()))


def overall_statistics(counts: Ints) -> dict[str, float]:
    total, correct = int(counts.sum()), int(np.trace(counts))
    low, high = exact_interval(correct, total)
    largest_class = counts.sum(axis=0).max() / total
    as_many_correct = special.betainc(correct, total - correct + 1, largest_class) if correct else 1
    return {
        "Accuracy": correct / total,
        "Kappa": kappa(counts),
        "AccuracyLower": float(low),
        "AccuracyUpper": float(high),
        "AccuracyNull": float(largest_class),
        "AccuracyPValue": float(as_many_correct),
        "McnemarPValue": mcnemar_p_value(counts),
    }


def class_statistics(counts: Ints, prevalence: Floats | None = None) -> dict[str, Floats]:
    """Judge each class against all the others. A rate with nothing to divide by is NaN."""
    total, hits = counts.sum(), np.diag(counts)
    actual, predicted = counts.sum(axis=0), counts.sum(axis=1)
    if prevalence is None:
        prevalence = actual / total
    with np.errstate(invalid="ignore"):
        sensitivity = hits / actual
        specificity = (total - actual - predicted + hits) / (total - actual)
        precision = hits / predicted
        found, missed = sensitivity * prevalence, (1 - sensitivity) * prevalence
        cleared = specificity * (1 - prevalence)
        mistaken = (1 - specificity) * (1 - prevalence)
        return {
            "Sensitivity": sensitivity,
            "Specificity": specificity,
            "Pos Pred Value": found / (found + mistaken),
            "Neg Pred Value": cleared / (cleared + missed),
            "Precision": precision,
            "Recall": sensitivity,
            "F1": 2 * precision * sensitivity / (precision + sensitivity),
            "Prevalence": prevalence,
            "Detection Rate": hits / total,
            "Detection Prevalence": predicted / total,
            "Balanced Accuracy": (sensitivity + specificity) / 2,
        }
