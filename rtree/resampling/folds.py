"""caret's partitions, folds, bootstrap samples and time slices."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_flag, check_number, checked
from rtree.base.arrays import Flags, Ints
from rtree.base.errors import ArgumentError, LimitError
from rtree.base.pairing import row_labels
from rtree.columns.column import Column, as_array
from rtree.rcompat.random import draw_positions, sample
from rtree.resampling.strata import caret_strata, read_labels, require_complete

Masks = dict[str, Flags]

MOST_BREAKS = 5
MAX_CELLS = 2 * 10**9


@checked
def createDataPartition(
    y: Any, times: int = 1, p: float = 0.5, list: bool = True, groups: int | None = None
) -> Any:
    """Choose training rows within each class, or each range of a number, as caret does.

    R's ``df[idx, ]`` and ``df[-idx, ]`` are ``df[mask]`` and ``df[~mask]``.

    Args:
        y: The response of each row.
        times: How many partitions to make.
        p: The share of each stratum to take, rounded up.
        list: For several partitions: a dict of masks, or if false a data frame of them.
        groups: The number of quantiles at which a numeric `y` is cut; by default 5.

    Returns:
        A boolean mask, true for the training rows.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> mask = rt.createDataPartition(iris["Species"], p=0.8, list=False)
    >>> len(iris[mask]), len(iris[~mask])
    (120, 30)
    """
    column, as_dict = read_labels(y), check_flag("list", list)
    n_breaks = None if groups is None else max(check_count("groups", groups, 0, 10**6), 2)
    masks = partitions(column, check_times("times", times, len(column.values)), p, n_breaks)
    if times == 1:
        return masks["Resample1"]
    return masks if as_dict else pd.DataFrame(masks, row_labels(y))


@checked
def createFolds(y: Any, k: int = 10, list: bool = True, returnTrain: bool = False) -> Any:
    """Deal the rows into folds that each get their share of every class or range, as caret does.

    Args:
        y: The response of each row.
        k: The number of folds.
        list: Whether to return a dict with a mask for each fold, or each row's fold from 1.
        returnTrain: Whether a mask marks the rows outside its fold, as `trainControl` needs.

    >>> import rtree as rt
    >>> folds = rt.createFolds(rt.data("iris")["Species"], k=2)
    >>> {name: int(mask.sum()) for name, mask in folds.items()}
    {'Fold1': 75, 'Fold2': 75}
    """
    as_dict, of_training = check_flag("list", list), check_flag("returnTrain", returnTrain)
    folds = deal_folds(read_labels(y), check_count("k", k, 1))
    return fold_masks(folds, of_training) if as_dict else folds + 1


@checked
def createMultiFolds(y: Any, k: int = 10, times: int = 5) -> Masks:
    """Deal the rows into folds several times over, for repeated cross-validation.

    Args:
        y: The response of each row. Each fold gets its share of every class or range.
        k: The number of folds.
        times: How often the rows are dealt.

    Returns:
        A dict with a boolean mask of the training rows for each fold of each repeat.

    >>> import rtree as rt
    >>> list(rt.createMultiFolds(rt.data("iris")["Species"], k=2, times=2))
    ['Fold1.Rep1', 'Fold2.Rep1', 'Fold1.Rep2', 'Fold2.Rep2']
    """
    return repeated_folds(read_labels(y), check_count("k", k, 2), times)


@checked
def createResample(y: Any, times: int = 10, list: bool = True) -> Any:
    """Draw bootstrap samples of the rows, as caret does.

    Args:
        y: Anything with a value for each row.
        times: The number of samples.
        list: Whether to return a dict of the samples, or a data frame with a column for each.

    Returns:
        The samples. A mask cannot repeat a row, so each is an Index for ``df.loc``. It holds the
        labels of `y` or, if that has none, positions from 0.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> len(iris.loc[rt.createResample(iris["Species"], times=2)["Resample1"]])
    150
    """
    n_rows, labels = len(read_labels(y).values), row_labels(y)
    as_dict, index = check_flag("list", list), pd.RangeIndex(n_rows) if labels is None else labels
    sample(index, 0)  # refuses labels that repeat
    samples = {name: index[rows] for name, rows in bootstraps(n_rows, times).items()}
    return samples if as_dict else pd.DataFrame(samples)


@checked
def groupKFold(group: Any, k: int | None = None) -> Masks:
    """Deal the rows into folds that keep every group whole.

    Where caret's draw leaves folds empty, they get a group from the fullest.

    Args:
        group: The group of each row, such as its customer.
        k: The number of folds. By default each group is a fold.

    Returns:
        A dict with a boolean mask of the training rows for each fold.

    >>> import rtree as rt
    >>> sorted(mask.tolist() for mask in rt.groupKFold(["a", "a", "b"]).values())
    [[False, False, True], [True, True, False]]
    """
    labels = require_complete(read_labels(group, "group"), "group")
    codes, groups = pd.factorize(
        as_array(group, "group") if labels.has_lost_digits else labels.values
    )
    k = check_count("k", len(groups) if k is None else k, 2)
    if k > len(groups):
        raise ArgumentError(f"k is {k}, but group has only {len(groups)} groups. Lower it.")
    check_times("k", k, len(codes))
    folds = draw_positions(k, len(groups), replace=True)
    for empty in np.setdiff1d(np.arange(k), folds):
        folds[np.flatnonzero(folds == np.bincount(folds).argmax())[-1]] = empty
    return fold_masks(folds[codes], of_training=True)


@checked
def createTimeSlices(
    y: Any, initialWindow: int, horizon: int = 1, fixedWindow: bool = True, skip: int = 0
) -> dict[str, Masks]:
    """Cut rows that are in order of time into windows, each followed by its test rows.

    Args:
        y: Anything with a value for each row.
        initialWindow: The rows in the first training window.
        horizon: The rows in each test.
        fixedWindow: Whether the window moves on, or grows from the first row.
        skip: How many windows to leave out between two that are kept.

    Returns:
        ``{"train": masks, "test": masks}``.

    >>> import rtree as rt
    >>> rt.createTimeSlices(range(4), initialWindow=2)["train"]["Training3"]
    array([False,  True,  True, False])
    """
    rows = np.arange(len(read_labels(y).values))
    window = check_count("initialWindow", initialWindow, 1)
    horizon = check_count("horizon", horizon, 1)
    if window + horizon > len(rows):
        raise ArgumentError(
            f"initialWindow and horizon need {window + horizon} rows, but there are {len(rows)}."
        )
    ends = range(window, len(rows) - horizon + 1, check_count("skip", skip) + 1)
    check_times("The number of slices", len(ends), len(rows))
    reach = window if check_flag("fixedWindow", fixedWindow) else len(rows)
    train = [(end - reach <= rows) & (rows < end) for end in ends]
    test = [(end <= rows) & (rows < end + horizon) for end in ends]
    return {"train": named("Training", train, ends), "test": named("Testing", test, ends)}


def partitions(y: Column, times: int, p: float, n_breaks: int | None = None) -> Masks:
    if not (p := check_number("p", p, 0, 1)):
        raise ArgumentError("p is the share of rows to train on, so it must be above 0.")
    strata = caret_strata(y, n_breaks or min(MOST_BREAKS, len(y.values)), by_label=False)
    masks = np.zeros((times, len(y.values)), bool)
    for mask in masks:
        for rows in strata:
            m = len(rows)
            mask[rows if m == 1 else rows[draw_positions(m, math.ceil(m * p))]] = True
    return named("Resample", list(masks))


def deal_folds(y: Column, k: int) -> Ints:
    """Return each row's fold, from 0."""
    folds = np.arange(len(require_complete(y).values))
    if k >= len(folds):
        return folds
    for rows in caret_strata(y, min(max(len(folds) // k, 2), MOST_BREAKS), by_label=True):
        rounds, rest = divmod(m := len(rows), k)
        dealt = np.append(np.tile(np.arange(k), rounds), draw_positions(k, rest))
        folds[rows] = dealt[draw_positions(m, m)] if rounds else dealt
    return folds


def fold_masks(folds: Ints, of_training: bool) -> Masks:
    used = np.unique(folds)
    check_times("The number of folds", len(used), len(folds))
    return named("Fold", [(folds == fold) != of_training for fold in used])


def repeated_folds(y: Column, k: int, times: int) -> Masks:
    repeats = named("Rep", [None] * check_times("times", times, len(y.values) * k))
    return {
        f"{fold}.{repeat}": mask
        for repeat in repeats
        for fold, mask in fold_masks(deal_folds(y, k), of_training=True).items()
    }


def bootstraps(n_rows: int, times: int) -> dict[str, Ints]:
    drawn = draw_positions(n_rows, n_rows * check_times("times", times, 8 * n_rows), replace=True)
    return named("Resample", list(np.sort(drawn.reshape(-1, n_rows))))


def named(prefix: str, parts: list[Any], numbers: Iterable[int] | None = None) -> dict[str, Any]:
    """Name the parts as caret does: Fold01 to Fold10."""
    numbers = list(numbers or range(1, len(parts) + 1))
    width = len(str(numbers[-1]))
    return {f"{prefix}{n:0{width}}": part for n, part in zip(numbers, parts, strict=True)}


def check_times(name: str, times: object, bytes_each: int) -> int:
    count = check_count(name, times, 1, 10**6)
    if count * bytes_each > MAX_CELLS:
        raise LimitError(
            f"{name} is {count:,}: the resamples would fill more than {MAX_CELLS // 10**9} GB. "
            "Ask for fewer."
        )
    return count
