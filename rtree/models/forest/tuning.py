"""Choosing `mtry` by out-of-bag error, and the number of predictors by cross-validation."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, check_number
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.folds.dealing import random_folds_within
from rtree.folds.engine import FoldResamples, Resample, run_trials
from rtree.frame.model_frame import ModelFrame
from rtree.models.entry_point import with_arguments
from rtree.models.forest.entry import randomForest
from rtree.models.forest.fit import ForestFit
from rtree.models.forest.fitting import fit_forest
from rtree.models.forest.forwarding import read_forwarded
from rtree.models.forest.options import ForestOptions, count_classes, read_mtry
from rtree.models.limits import check_tree_count
from rtree.models.predictions import labelled_responses
from rtree.printing.forest import format_improvement, format_trial
from rtree.rcompat.random import uses_r_stream

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# R parity: a numeric response is dealt out by rank into this many groups, and those into folds.
RANK_GROUPS = 5
LARGEST_MTRY = 2**31 - 1


def tuneRF(
    x: Any,
    y: Any,
    mtryStart: int | None = None,
    ntreeTry: int = 50,
    stepFactor: float = 2,
    improve: float = 0.05,
    trace: bool = True,
    plot: bool = True,
    doBest: bool = False,
    *,
    ax: "Axes | None" = None,
    **options: Any,
) -> Any:
    """Search down and up from `mtryStart` for the `mtry` with the least out-of-bag error.

    Args:
        x: The predictors, or a formula.
        y: The response, or the formula's data.
        mtryStart: Where to start; by default at `randomForest`'s own default.
        ntreeTry: The number of trees in each trial.
        stepFactor: What `mtry` is divided or multiplied by at each step.
        improve: The search goes on while the error falls by at least this share.
        trace: Whether to print each step.
        plot: Whether to draw the error against `mtry`, on `ax` or a new figure.
        doBest: Whether to return the forest with the best `mtry`, instead of the table.
        ax: Axes to draw on.
        options: Passed on to `randomForest`. `ntree` applies only to the forest of `doBest`.

    Returns:
        A frame with the columns `mtry` and `OOBError`, or a forest.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.set_seed(1)
    >>> rt.tuneRF(iris.drop(columns="Species"), iris["Species"], trace=False, plot=False)
       mtry  OOBError
    1     1  0.053333
    2     2  0.040000
    4     4  0.046667
    """
    factor, needed = check_number("stepFactor", stepFactor), check_number("improve", improve, 0)
    if factor <= 0:
        raise ArgumentError(f"stepFactor must be above 0, not {stepFactor}.")
    trace, plot = check_flag("trace", trace), check_flag("plot", plot)
    doBest, ntree = check_flag("doBest", doBest), check_tree_count("ntreeTry", ntreeTry)
    rows, shared = read_forwarded(tuneRF, x, y, options, fixed=["mtry"])
    n_variables, n_classes = len(rows.x), count_classes(rows.schema.response)
    errors: dict[int, float] = {}

    def say(line: str) -> None:
        if trace:
            print(line, flush=True)

    def usable(mtry: int) -> int:
        return min(max(mtry, 1), n_variables)

    def error_with(mtry: int) -> float:
        trial = fit_forest(rows, replace(shared, mtry=usable(mtry), ntree=ntree, keep_forest=False))
        if trial.oob is None or math.isnan(error := float(trial.oob.errors[-1, 0])):
            raise DataError("No row was out of bag. Lower sampsize, or set replace=True.")
        say(format_trial(mtry, error, bool(n_classes), is_first=not errors))
        errors[mtry] = error
        return error

    start = read_mtry(mtryStart, n_variables, n_classes, "mtryStart")
    to_beat = error_with(start)
    # R parity: a stepFactor below 1 leads past the usable values, and R grows forests there too.
    low, high = (0, LARGEST_MTRY) if uses_r_stream(shared.seed) else (1, n_variables)
    steps: dict[str, Callable[[int], int]] = {
        "left": lambda mtry: math.ceil(min(mtry / factor, high)),
        "right": lambda mtry: math.floor(min(max(mtry * factor, low), n_variables)),
    }
    for direction, step in steps.items():
        say(f"Searching {direction} ...")
        mtry, gain = start, needed
        while gain >= needed and step(mtry) != mtry:
            error = error_with(mtry := step(mtry))
            gain = 1 - error / to_beat if to_beat else -math.inf
            say(format_improvement(gain, needed))
            to_beat = error if gain > needed else to_beat

    tried = sorted(errors)
    table = pd.DataFrame({"mtry": tried, "OOBError": [errors[mtry] for mtry in tried]}, tried)
    if plot:
        from rtree.plots.forest_errors import plot_mtry_errors

        plot_mtry_errors(np.maximum(tried, 1), table["OOBError"].to_numpy(), bool(n_classes), ax)
    if not doBest:
        return table
    best = usable(min(tried, key=errors.__getitem__))
    forest = fit_forest(rows, replace(shared, mtry=best))
    return with_arguments(forest, randomForest, {"x": x, "y": y, **options, "mtry": best})


def rfcv(
    trainx: Any,
    trainy: Any,
    cv_fold: int = 5,
    scale: Literal["log", "step"] = "log",
    step: float = 0.5,
    mtry: Callable[[int], float] = math.isqrt,
    recursive: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Cross-validate forests on ever fewer predictors, ranked by importance within each fold.

    Args:
        trainx: The predictors, or a formula.
        trainy: The response, or the formula's data.
        cv_fold: The number of folds.
        scale: "log" keeps the share `step` of the predictors each time; "step" removes `step`.
        step: That share or number.
        mtry: A function from the number of predictors to `mtry`; by default its square root.
        recursive: Whether to rank the remaining predictors again at each step.
        options: Passed on to `randomForest`.

    Returns:
        A dict with `n_var`, the numbers of predictors; `error_cv`, the error rate or mean squared
        error with each; and `predicted`, a frame of held-out predictions with a column for each.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.rfcv(iris.drop(columns="Species"), iris["Species"], ntree=20, seed=1)["n_var"]
    array([4, 2, 1])
    """
    if not callable(mtry):
        raise ArgumentError(
            "mtry must be a function of the number of predictors: lambda p: p // 3."
        )
    recursive = check_flag("recursive", recursive)
    fixed = ["importance", "keep_forest"]
    rows, shared = read_forwarded(rfcv, trainx, trainy, options, fixed)
    counts = _predictor_counts(len(rows.x), scale, step)
    folds = _folds(rows, check_count("cv_fold", cv_fold, 2, len(rows.y)), shared.seed)

    def evaluate(fold: Resample, _: int) -> Floats:
        kept, held_out = rows.take(fold.training), rows.take(fold.held_out)
        ranked, found = np.arange(len(rows.x)), list[Floats]()
        for count in counts:
            chosen, ranks_anew = ranked[:count], not found or recursive
            settings = replace(shared, mtry=max(mtry(count), 1), importance=ranks_anew)
            forest = _forest_on(chosen, kept, held_out, settings)
            assert forest.test_results is not None
            found.append(forest.test_results.predicted)
            if ranks_anew:
                scaled = forest.importance_measures.scaled().iloc[:, -2].to_numpy()
                ranked = chosen[np.argsort(-scaled, kind="stable")]
        return np.array(found)

    resamples, predicted = FoldResamples(folds), np.empty((len(counts), len(rows.y)))
    for fold, [found] in zip(resamples, run_trials(evaluate, resamples, 1), strict=True):
        predicted[:, fold.held_out] = found
    response = rows.response
    losses = predicted != rows.y if response.levels else (predicted - rows.y) ** 2
    n_var = pd.Index(counts, name="n_var")
    columns = [labelled_responses(line, response, rows.index).array for line in predicted]
    return {
        "n_var": np.array(counts),
        "error_cv": pd.Series(losses.mean(axis=1), n_var, name="error_cv"),
        "predicted": pd.DataFrame(dict(zip(counts, columns, strict=True)), rows.index, n_var),
    }


def _predictor_counts(n_variables: int, scale: str, step: float) -> list[int]:
    if check_choice("scale", scale, ("log", "step")) == "step":
        # R wants a negative step here, against its own help page, so either sign will do.
        return list(range(n_variables, 0, -check_count("step", abs(check_number("step", step)), 1)))
    share = check_number("step", step, 0.001, 0.999)
    n_steps = math.floor(math.log(n_variables) / math.log(1 / share))
    shrinking = (round(n_variables * share**at) for at in range(n_steps))
    return list(dict.fromkeys([n_variables, *shrinking, 1]))


def _folds(rows: ModelFrame, n_folds: int, seed: int | None) -> Ints:
    """Deal out each class, or each of some groups that span a numeric response, among the folds."""
    groups: Floats | Ints = rows.y
    if not count_classes(rows.schema.response):
        groups = np.argsort(np.argsort(rows.y, kind="stable")) % RANK_GROUPS
    elif (sizes := np.bincount(rows.y.astype(np.intp))).min() < 2 and rows.schema.response:
        raise DataError(
            f"The class {rows.schema.response.levels[sizes.argmin()]!r} has fewer than two rows, "
            "so some fold could not learn it. Leave it out, or merge it with another."
        )
    return random_folds_within(groups, n_folds, seed)


def _forest_on(
    chosen: Ints, kept: ModelFrame, held_out: ModelFrame, options: ForestOptions
) -> ForestFit:
    predictors = tuple(kept.schema.predictors[variable] for variable in chosen)
    schema = replace(kept.schema, predictors=predictors)
    training, test = (replace(part, schema=schema, x=part.x[chosen]) for part in (kept, held_out))
    return fit_forest(training, options, test=test)
