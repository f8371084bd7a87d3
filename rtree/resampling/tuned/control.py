"""`trainControl`, and the resamples that it stands for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, check_number, checked
from rtree.base.arrays import Ints
from rtree.base.errors import ArgumentError, warn
from rtree.columns.column import Column
from rtree.columns.source import Source
from rtree.folds.engine import Resample
from rtree.frame.model_frame import ModelFrame
from rtree.frame.rows import read_subset
from rtree.resampling import folds, measures

Scheme = Literal["boot", "cv", "repeatedcv", "LGOCV", "LOOCV", "timeslice", "oob", "none"]
TITLES = {
    "boot": "Bootstrapped ({count} reps)",
    "cv": "Cross-Validated ({number} fold)",
    "repeatedcv": "Cross-Validated ({number} fold, repeated {repeats} times)",
    "LGOCV": "Repeated Train/Test Splits Estimated ({count} reps, {percent:g}%)",
    "LOOCV": "Leave-One-Out Cross-Validation",
    "timeslice": "Rolling Forecasting Origin Resampling ({horizon} held-out with {window} window)",
    "oob": "Out of Bag Resampling",
    "none": "None",
}


@dataclass(frozen=True, eq=False)
class GivenRows:
    """The user's own resamples. They are not plain data, so no model file holds them."""

    parts: dict[str, Any]

    def __repr__(self) -> str:
        return f"<{len(self.parts)} resamples>"


@dataclass(slots=True)
class TrainControl:
    """The result of `trainControl`, with an attribute for each of its arguments.

    As in R, one can be changed: ``control.sampling = "up"``.
    """

    method: str
    number: int
    repeats: int
    p: float
    search: str
    initialWindow: int | None
    horizon: int
    fixedWindow: bool
    skip: int
    verboseIter: bool
    returnData: bool
    returnResamp: str
    savePredictions: str
    classProbs: bool
    summaryFunction: str | Callable[..., Any]
    selectionFunction: str
    sampling: str | None
    index: GivenRows | None
    indexOut: GivenRows | None
    seeds: tuple[tuple[int, ...], ...] | None
    allowParallel: bool

    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def title(self, count: int) -> str:
        window = "a fixed" if self.fixedWindow else "no fixed"
        extras = {"count": count, "percent": round(100 * self.p, 1), "window": window}
        return TITLES[self.method].format(**self.settings(), **extras)


@checked
def trainControl(
    method: Scheme = "boot",
    number: int | None = None,
    repeats: int | None = None,
    p: float = 0.75,
    search: Literal["grid", "random"] = "grid",
    initialWindow: int | None = None,
    horizon: int = 1,
    fixedWindow: bool = True,
    skip: int = 0,
    verboseIter: bool = False,
    returnData: bool = True,
    returnResamp: Literal["final", "all", "none"] = "final",
    savePredictions: bool | Literal["final", "all", "none"] = False,
    classProbs: bool = False,
    summaryFunction: str | Callable[..., Any] = "defaultSummary",
    selectionFunction: Literal["best", "oneSE", "tolerance"] = "best",
    sampling: Literal["down", "up"] | None = None,
    index: Any = None,
    indexOut: Any = None,
    seeds: Sequence[Any] | None = None,
    allowParallel: bool = True,
) -> TrainControl:
    """Say how `train` resamples, scores and chooses.

    Args:
        method: "boot", "cv", "repeatedcv", "LGOCV" (repeated splits), "LOOCV", "timeslice", "oob"
            (a forest's own estimate) or "none" (fit one setting).
        number: The number of folds (10), or of other resamples (25).
        repeats: How often "repeatedcv" deals its folds.
        p: The share of rows that "LGOCV" trains on.
        search: Whether the default grid is regular, or `tuneLength` random settings.
        initialWindow, horizon, fixedWindow, skip: For "timeslice": see `createTimeSlices`.
        verboseIter: Whether to print a line after each resample.
        returnData: Whether the result keeps the training rows.
        returnResamp: Whose scores ``fit.resample`` has: the best setting's, all or none.
        savePredictions: Whose held-out predictions ``fit.pred`` has. True means all.
        classProbs: Whether those, and the data for `summaryFunction`, have probabilities.
        summaryFunction: `defaultSummary`, `twoClassSummary`, or a function of ``(data, lev,
            model)`` that returns named scores. `data` has the columns `pred`, `obs` and `rowIndex`.
        selectionFunction: The simplest setting wins that is "best", within "oneSE" of the best, or
            within a "tolerance" of 1.5%.
        sampling: Balance the classes of each fit's rows, "down" or "up".
        index: Your own training rows for each resample: a dict of masks, of index labels, or of
            row numbers from 1.
        indexOut: The test rows for each of those. By default all the others.
        seeds: For each resample a list with a seed for each fit, and then one for the final fit.
        allowParallel: Whether resamples may run side by side. It never changes the result.

    >>> import rtree as rt
    >>> rt.trainControl(method="repeatedcv", repeats=3).number
    10
    """
    check_choice("method", method, TITLES)
    has_folds = method in ("cv", "repeatedcv")
    repeats = 1 if repeats is None else check_count("repeats", repeats, 1)
    if repeats > 1 and method != "repeatedcv":
        warn(f'repeats has no effect on method="{method}". Use method="repeatedcv".')
    if not isinstance(savePredictions, str):
        savePredictions = "all" if check_flag("savePredictions", savePredictions) else "none"
    summary = _read_summary(summaryFunction)
    if method == "oob" and (sampling == "up" or summary != "defaultSummary"):
        raise ArgumentError(
            'method="oob" has its own measures, and would count the copies of sampling="up" as '
            'unseen rows. For either, use method="cv".'
        )
    if method == "timeslice" and initialWindow is None and index is None:
        raise ArgumentError('method="timeslice" needs initialWindow, the rows to train on first.')
    if index is None and indexOut is not None:
        raise ArgumentError("indexOut needs index, the training rows of the same resamples.")
    if index is not None and method in ("oob", "none"):
        raise ArgumentError(f'method="{method}" takes no resamples, so it cannot use index.')
    return TrainControl(
        method,
        (10 if has_folds else 25)
        if number is None
        else check_count("number", number, 1 + has_folds),
        repeats,
        check_number("p", p, 0, 1),
        check_choice("search", search, ("grid", "random")),
        None if initialWindow is None else check_count("initialWindow", initialWindow, 1),
        check_count("horizon", horizon, 1),
        check_flag("fixedWindow", fixedWindow),
        check_count("skip", skip),
        check_flag("verboseIter", verboseIter),
        check_flag("returnData", returnData),
        check_choice("returnResamp", returnResamp, ("final", "all", "none")),
        check_choice("savePredictions", savePredictions, ("final", "all", "none")),
        check_flag("classProbs", classProbs) or summary == "twoClassSummary",
        summary,
        check_choice("selectionFunction", selectionFunction, ("best", "oneSE", "tolerance")),
        None if sampling is None else check_choice("sampling", sampling, ("down", "up")),
        _read_parts("index", index),
        _read_parts("indexOut", indexOut),
        _read_seeds(seeds),
        check_flag("allowParallel", allowParallel),
    )


def read_control(control: object) -> TrainControl:
    if isinstance(control, TrainControl):
        return trainControl(**control.settings())
    if control is None or isinstance(control, Mapping):
        return trainControl(**dict(control or {}))
    raise ArgumentError(f"trControl must come from trainControl(), not be {control!r:.60}.")


def make_resamples(control: TrainControl, rows: ModelFrame, n_data_rows: int) -> list[Resample]:
    n_rows, method, response = len(rows.y), control.method, rows.response
    y = Column(rows.y, "factor", response.levels) if response.levels else Column(rows.y)
    parts: dict[str, Any]
    if control.index:
        return _given_resamples(control, rows, n_data_rows)
    if method in ("oob", "none"):
        return [Resample(method, np.arange(n_rows), np.arange(0))] * (method == "oob")
    if method == "timeslice":
        window = control.initialWindow or 0, control.horizon, control.fixedWindow, control.skip
        slices = folds.createTimeSlices(rows.y, *window)
        return list(map(Resample, slices["train"], *(own.values() for own in slices.values())))
    if method == "boot":
        parts = folds.bootstraps(n_rows, control.number)
    elif method == "LGOCV":
        parts = folds.partitions(y, folds.check_times("number", control.number, n_rows), control.p)
    elif method == "repeatedcv":
        parts = folds.repeated_folds(y, control.number, control.repeats)
    else:
        k = n_rows if method == "LOOCV" else control.number
        parts = folds.fold_masks(folds.deal_folds(y, k), of_training=True)
    return [Resample.of(name, part, n_rows) for name, part in parts.items()]


def _given_resamples(control: TrainControl, rows: ModelFrame, n_data_rows: int) -> list[Resample]:
    source, n_rows = Source(pd.DataFrame({"y": rows.y}, rows.index)), len(rows.y)

    def positions(argument: str, name: str, part: Any) -> Ints:
        if len(part) == n_data_rows != n_rows and np.asarray(part).dtype == bool:
            part = (
                part.iloc[rows.rows] if isinstance(part, pd.Series) else np.array(part)[rows.rows]
            )
        try:
            return read_subset(part, source)
        except ArgumentError as error:
            raise ArgumentError(str(error).replace("subset", f"{argument}[{name!r}]")) from None

    assert control.index is not None
    training = {name: positions("index", name, part) for name, part in control.index.parts.items()}
    if not control.indexOut:
        if len(training) > 2 and sum(map(len, training.values())) == n_rows:
            warn(
                "index gives the rows to train on, so each fit gets one small fold, as in R. "
                "To train on the other folds, use createFolds(..., returnTrain=True)."
            )
        return [Resample.of(name, part, n_rows) for name, part in training.items()]
    tests = [positions("indexOut", name, part) for name, part in control.indexOut.parts.items()]
    if len(tests) != len(training) or not all(map(len, [*tests, *training.values()])):
        raise ArgumentError("index and indexOut must have as many parts, and none that is empty.")
    return list(map(Resample, training, training.values(), tests))


def _read_summary(summary: Any) -> str | Callable[..., Any]:
    if summary in (measures.defaultSummary, measures.twoClassSummary):
        return summary.__name__
    if callable(summary):
        return summary
    return check_choice("summaryFunction, if it is not a function,", summary, measures.BUILT_IN)


def _read_parts(argument: str, parts: Any) -> GivenRows | None:
    if parts is None or isinstance(parts, GivenRows):
        return parts
    if isinstance(parts, list | tuple) and parts:
        parts = folds.named("Resample", list(parts))
    named = {str(name): part for name, part in parts.items()} if hasattr(parts, "items") else {}
    if not named or any(np.ndim(part) != 1 for part in named.values()):
        raise ArgumentError(
            f"{argument} must be a dict with the rows of each resample, such as "
            "createFolds(y, returnTrain=True)."
        )
    return GivenRows(named)


def _read_seeds(seeds: Any) -> tuple[tuple[int, ...], ...] | None:
    if seeds is None:
        return None
    if not isinstance(seeds, list | tuple):
        raise ArgumentError("seeds must be a list of lists. For one seed, use train(seed=).")
    return tuple(
        tuple(check_count("Each seed", seed, 1 - 2**31) for seed in np.ravel(own).tolist())
        for own in seeds
    )
