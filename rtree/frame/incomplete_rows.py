"""Missing and infinite values in a fit's arrays."""

from collections.abc import Sequence

import numpy as np

from rtree.base.arrays import Flags, Floats
from rtree.base.errors import DataError, warn
from rtree.base.messages import counted, listing
from rtree.frame.na_actions import refuse_missing, rough_value
from rtree.frame.schema import NaRule, Predictor


def complete_rows(
    rule: NaRule,
    x: Floats,
    names: Sequence[str],
    responses: dict[str, Floats],
    extras: dict[str, Floats],
    removed: dict[str, Flags],
) -> tuple[Flags, bool]:
    """Flag the rows that `rule` keeps, and say whether `x` is wholly finite.

    `extras` are the weights and offsets, and `removed` flags where the variables taken out
    with ``-`` are missing.
    """
    suspects = _not_finite(x)
    missing = {name: np.isnan(np.atleast_2d(y)).any(axis=0) for name, y in responses.items()}
    keep = np.ones(x.shape[1], dtype=bool)
    for lacking in missing.values():
        keep &= ~lacking
    others = [np.isnan(values) for values in extras.values()]
    if rule == "na_fail":
        missing |= {names[position]: np.isnan(x[position]).any() for position in suspects}
        missing |= dict(zip(extras, others, strict=True))
        refuse_missing([name for name, lacking in missing.items() if lacking.any()])
    elif rule == "na_omit":
        for position in suspects:
            keep &= ~np.isnan(x[position])
        for lacking in others:
            keep &= ~lacking
        _drop_for_removed(keep, removed)
    elif rule == "na_rpart" and len(suspects) == len(x):
        # R parity: a weight, an offset or a removed variable keeps a row with no predictors.
        empty = np.ones_like(keep)
        for values in x:
            empty &= np.isnan(values)
        keep &= ~np.all([empty, *others, *removed.values()], axis=0)
    if not keep.any():
        blank = [name for name, lacking in (missing | removed).items() if lacking.all()]
        blank += [names[position] for position in suspects if np.isnan(x[position]).all()]
        cause = f" There are no values at all in {listing(blank)}." if blank else ""
        raise DataError(
            f"No rows are left once those with missing values are dropped.{cause} "
            "Fill them in, or leave the emptiest columns out."
        )
    return keep, not suspects


def _drop_for_removed(keep: Flags, removed: dict[str, Flags]) -> None:
    # R parity: without this, the fit would use more rows than R's.
    costly = [name for name, lacking in removed.items() if np.any(lacking & keep)]
    if costly:
        before = np.count_nonzero(keep)
        keep &= ~np.any([removed[name] for name in costly], axis=0)
        warn(
            f"Missing values in {listing(costly)} cost "
            f"{counted(int(before - np.count_nonzero(keep)), 'row')}, as in R, although the "
            "formula removes that variable. To keep the rows, drop it from the data instead."
        )


def _not_finite(x: Floats) -> list[int]:
    """Return the variables that may have a missing or infinite value, in one pass."""
    with np.errstate(all="ignore"):
        return np.flatnonzero(~np.isfinite(x.sum(axis=1))).tolist()


def keep_rows(x: Floats, keep: Flags) -> Floats:
    """Return the kept rows, overwriting `x` so that large data are not held twice."""
    n_kept = np.count_nonzero(keep)
    if n_kept == len(keep):
        return x
    kept = x.reshape(-1)[: len(x) * n_kept].reshape(len(x), n_kept)
    for position, values in enumerate(x):
        kept[position] = values[keep]
    return kept


def settle_infinities(x: Floats, names: Sequence[str], treatment: str) -> None:
    """Make infinite values missing, with a warning, or refuse them."""
    infinite = [position for position in _not_finite(x) if np.isinf(x[position]).any()]
    if not infinite:
        return
    found = f"There are infinite values in {listing([names[position] for position in infinite])}"
    if treatment == "error":
        raise DataError(f"{found}. Replace them with finite or missing values, or drop the rows.")
    warn(f"{found}. They count as missing in the fit.")
    for position in infinite:
        x[position, np.isinf(x[position])] = np.nan


def fill_missing(x: Floats, predictors: Sequence[Predictor]) -> None:
    for position in _not_finite(x):
        values, predictor = x[position], predictors[position]
        is_categorical = predictor.kind in ("factor", "logical")
        values[np.isnan(values)] = rough_value(values, is_categorical, predictor.name)
