"""rpart's controls, and the folds that `xval` stands for."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arguments import Params, Result, check_number, checked
from rtree.base.arrays import Ints
from rtree.base.errors import ArgumentError, UnknownArgumentError, warn
from rtree.base.pairing import check_same_rows
from rtree.folds.dealing import random_folds
from rtree.frame.model_frame import ModelFrame
from rtree.growing.cart.records import Limits
from rtree.models.given_arguments import control_arguments

DEEPEST = 30
LARGEST_COUNT = 2**31 - 1
KEYS_OF_PARMS = ("prior", "loss", "split", "shrink")


class RpartControl(NamedTuple):
    """The result of `rpart_control`. It has an attribute for each of that function's arguments."""

    minsplit: int = 20
    minbucket: int = 7
    cp: float = 0.01
    maxcompete: int = 4
    maxsurrogate: int = 5
    usesurrogate: int = 2
    # A number of folds, or each row's fold counted from 0. Only before a fit is it a Series.
    xval: int | Ints | pd.Series = 10
    surrogatestyle: int = 0
    maxdepth: int = DEEPEST

    def __repr__(self) -> str:
        defaults = RpartControl()._asdict()
        shown = {name: "<folds>" if np.ndim(v) else v for name, v in self._asdict().items()}
        changed = (f"{name}={value}" for name, value in shown.items() if value != defaults[name])
        return f"rpart_control({', '.join(changed)})"

    @property
    def limits(self) -> Limits:
        """The controls that the grower reads."""
        return Limits._make([getattr(self, name) for name in Limits._fields])


def pointing_to_parms(function: Callable[Params, Result]) -> Callable[Params, Result]:
    """Answer a key of `parms`, given as an argument, with its right place."""

    @wraps(function)
    def without_parms_keys(*args: Params.args, **kwargs: Params.kwargs) -> Result:
        for name in KEYS_OF_PARMS:
            if name in kwargs:
                raise UnknownArgumentError(
                    f"{function.__name__}() has no argument {name!r}. "
                    f'It belongs in parms: rpart(..., parms={{"{name}": ...}}).'
                )
        return function(*args, **kwargs)

    return without_parms_keys


@pointing_to_parms
@checked
def rpart_control(
    minsplit: float | None = None,
    minbucket: float | None = None,
    cp: float = 0.01,
    maxcompete: int = 4,
    maxsurrogate: int = 5,
    usesurrogate: int = 2,
    xval: Any = 10,
    surrogatestyle: int = 0,
    maxdepth: int = DEEPEST,
) -> RpartControl:
    """Gather the controls of `rpart`, which also takes each of them directly.

    Args:
        minsplit: The fewest rows in a node that may be split: 20, or 3 × `minbucket`.
        minbucket: The fewest rows on either side of a split: a third of `minsplit`.
        cp: The share of the root's risk that a split must save. 0 grows the full tree, and a
            negative value also keeps splits that save nothing.
        maxcompete: How many runners-up to report at each split.
        maxsurrogate: How many surrogates to keep at each split.
        usesurrogate: What becomes of a row that a split cannot place. 0: it stays at the node.
            1: it follows the surrogates. 2: failing those, it follows the majority.
        xval: The number of folds, 0 for no cross-validation, or a fold label for each row.
        surrogatestyle: Rank surrogates by their agreement among all rows (0), or among those in
            which they are not missing (1).
        maxdepth: The greatest depth, from 1 to 30. The root has depth 0.

    >>> import rtree as rt
    >>> control = rt.rpart_control(minsplit=30, cp=0.001)
    >>> control.minsplit, control.minbucket
    (30, 10)
    """
    if minsplit is None:
        minsplit = 20 if minbucket is None else 3 * check_number("minbucket", minbucket, 0)
    minsplit = check_number("minsplit", minsplit, 0)
    minbucket = (
        round(minsplit / 3) if minbucket is None else check_number("minbucket", minbucket, 0)
    )
    return RpartControl(
        int(min(minsplit, LARGEST_COUNT)),
        int(min(max(minbucket, 1), LARGEST_COUNT)),
        check_number("cp", cp),
        _within("maxcompete", maxcompete, LARGEST_COUNT, otherwise=0),
        int(check_number("maxsurrogate", maxsurrogate, 0, LARGEST_COUNT)),
        _within("usesurrogate", usesurrogate, 2, otherwise=2),
        read_xval(xval),
        _within("surrogatestyle", surrogatestyle, 1, otherwise=0),
        int(check_number("maxdepth", maxdepth, 1, DEEPEST)),
    )


def _within(name: str, value: object, high: int, otherwise: int) -> int:
    number = check_number(name, value)
    if 0 <= number <= high:
        return int(number)
    warn(f"{name} must be from 0 to {high}, not {value}. As in R, {otherwise} is used instead.")
    return otherwise


def choose_control(control: object, direct: dict[str, Any]) -> RpartControl:
    given = control_arguments(control, direct, RpartControl, "rpart_control")
    return rpart_control(**given) if given else RpartControl()


def read_xval(xval: object) -> int | Ints | pd.Series:
    """Return a number of folds, or the given labels as codes in their sorted order."""
    if isinstance(xval, int) or np.ndim(xval) == 0:  # type: ignore[arg-type]
        return _within("xval", xval, LARGEST_COUNT, otherwise=0)
    labels = np.asarray(xval)
    if labels.ndim != 1 or pd.isna(labels).any():
        raise ArgumentError("xval must be a number of folds, or a label for every row.")
    codes = pd.factorize(labels, sort=True)[0]
    return pd.Series(codes, xval.index, name=xval.name) if isinstance(xval, pd.Series) else codes


def paired_folds(xval: int | Ints | pd.Series, rows: ModelFrame) -> int | Ints:
    """Check that a Series of folds has the labels of the fitted rows, or of all the data."""
    if not isinstance(xval, pd.Series):
        return xval
    if len(xval) > rows.rows.max() and not xval.index.equals(rows.index):
        xval = xval.iloc[rows.rows]
    check_same_rows({"data": rows.index, "xval": xval.index})
    return xval.to_numpy()


def fold_labels(xval: int | Ints | pd.Series, rows: ModelFrame, seed: int | None) -> Ints | None:
    """Return each row's fold, counted from 0, or None if there are fewer than two folds."""
    n_rows, xval = len(rows.y), paired_folds(xval, rows)
    if isinstance(xval, int):
        if xval == 0:
            return None
        # R parity: even a single fold draws from the stream.
        labels = random_folds(n_rows, xval, seed)
    elif len(xval) == n_rows:
        labels = np.unique(xval, return_inverse=True)[1]
    elif len(xval) == n_rows + rows.n_dropped and len(xval) > rows.rows.max():
        labels = np.unique(xval[rows.rows], return_inverse=True)[1]
    else:
        raise ArgumentError(
            f"xval has {len(xval):,} labels, but the tree is grown on {n_rows:,} rows. "
            "Give one label for each of those rows, or a number of folds."
        )
    return labels if labels.any() else None
