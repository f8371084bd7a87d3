"""The `train` function."""

import inspect
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from rtree.base.arguments import check_choice, check_count, check_flag
from rtree.base.errors import ArgumentError, UnknownArgumentError, warn
from rtree.base.messages import listing, suggest_or_list
from rtree.base.threads import thread_count
from rtree.formulas.terms import formula_text, is_formula
from rtree.frame.model_frame import ModelFrame, open_data
from rtree.frame.sources import in_memory
from rtree.models.given_arguments import BY_ROW, Arguments
from rtree.models.glm.outcome import response_of
from rtree.models.registry import TRAIN_METHODS, train_method
from rtree.models.train_method import Grid, Method
from rtree.rcompat.random import draw_positions, private_stream, resolve_seed, runif, set_seed
from rtree.resampling.candidates import MAX_CANDIDATES
from rtree.resampling.measures import check_two_classes
from rtree.resampling.tuned.control import TrainControl, make_resamples, read_control
from rtree.resampling.tuned.fit import TrainFit
from rtree.resampling.tuned.grids import read_grid
from rtree.resampling.tuned.inputs import learner_rows, prepare, read_rows, read_steps
from rtree.resampling.tuned.search import Fitter, Search, choose, with_own_seed

MINIMISED = ("RMSE", "MAE", "logLoss")
LARGEST_SEED = 10**6


def train(
    form: Any = None,
    data: Any = None,
    method: str = "rf",
    *,
    x: Any = None,
    y: Any = None,
    preProcess: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = "na_fail",
    metric: str | None = None,
    maximize: bool | None = None,
    trControl: TrainControl | dict[str, Any] | None = None,
    tuneGrid: Any = None,
    tuneLength: int | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    executor: Any = None,
    **arguments: Any,
) -> TrainFit:
    """Choose a learner's setting by resampling, and fit it to all rows, as caret does.

    Call it as ``train("y ~ .", data)`` or ``train(x, y)``. After `set_seed` it has caret's numbers.

    Args:
        form: R's formula, whose factors become dummy columns, or the predictors `x`.
        data: The table that the formula reads, or the response `y`.
        method: "rpart", "rpart2", "rf", "glm", "lm", "treebag", or another in the reference.
        x: A table of predictors. Its factors and missing values reach the learner as they are.
        y: The response of each row of `x`.
        preProcess: Any of "center", "scale" and "medianImpute", estimated anew for each fit.
        weights: A weight for each row: a vector, a column's name or an R expression.
        subset: The rows to use: booleans, an R condition, index labels, or row numbers from 1.
        na_action: A formula refuses missing values, unless this is `na_omit` or "na_pass".
        metric: The measure that chooses. By default the summary's first, such as Accuracy or RMSE.
        maximize: Whether larger is better. By default so, but for RMSE, MAE and logLoss.
        trControl: From `trainControl`. By default, 25 bootstrap samples.
        tuneGrid: A data frame with a row for each setting: see `expand_grid`.
        tuneLength: The number of values of each parameter in the default grid: 3.
        seed: Repeats everything, without R's stream.
        n_jobs: The number of threads; by default all cores. It never changes the result.
        executor: A Dask client or a `concurrent.futures.Executor` to fit the resamples on.
        arguments: For the learner, such as ``ntree=100``.

    >>> import rtree as rt
    >>> rt.set_seed(1126)
    >>> fit = rt.train("Species ~ .", data=rt.data("iris"), method="rpart")
    >>> fit.results[["cp", "Accuracy"]].round(4)
         cp  Accuracy
    0  0.00    0.9486
    1  0.44    0.7335
    2  0.50    0.5363
    """
    given = dict(locals())
    form = arguments.pop("formula", form)  # the name that `update` gives it
    if preProcess is None:
        preProcess = arguments.pop("preProc", None)  # as caret's own examples abbreviate it
    first, second = form if x is None else x, data if y is None else y
    has_formula = is_formula(first)
    if sum(own is not None for own in (form, data, x, y)) > 2 or not (
        y is None if has_formula else first is not None and second is not None
    ):
        raise ArgumentError(
            'Give either a formula and its data, as in train("y ~ .", data=frame), '
            "or predictors and a response, as in train(x=frame, y=labels)."
        )
    learner = train_method(check_choice("method", method, TRAIN_METHODS))
    control, steps = read_control(trControl), read_steps(preProcess)
    _check_arguments(arguments, learner)
    grid = None if tuneGrid is None else read_grid(tuneGrid, learner)
    length = (1 if control.method == "none" else 3) if tuneLength is None else tuneLength
    length = check_count("tuneLength", length, 1, MAX_CANDIDATES)
    threads = thread_count(n_jobs) if control.allowParallel else 1
    if not has_formula and isinstance(na_action, str) and na_action == "na_fail":
        na_action = None
    second = in_memory(first, second, weights, subset)
    rows, design = read_rows(first, second, weights, subset, na_action, learner.needs_dummies)
    _check_control(control, rows)
    n_data_rows = len(open_data(first, second).index) if has_formula else len(second)
    columns, seed = learner_rows(rows, design), resolve_seed(seed)
    extras = arguments | _shared_arguments(learner, seed, threads)

    # R parity: the order of the draws from here on is caret's.
    with nullcontext() if seed is None else private_stream(seed):
        with private_stream(int(draw_positions(2**31 - 1, 1)[0]) + 1):
            resamples = make_resamples(control, rows, n_data_rows)
        if grid is None:
            make = learner.random_grid if control.search == "random" else learner.default_grid
            grid = make(columns, length)
        grid, simplest_first = _distinct(grid, learner)
        best, scores, tables, held_out = 0, None, None, None
        if resamples:
            groups = learner.shared_fits(grid)
            *seeds, last_seed = _seeds(control, len(resamples), len(groups))
            threads = min(threads, len(seeds))
            fitter = Fitter(
                columns,
                learner,
                [[grid[at] for at in group] for group in groups],
                extras | _shared_arguments(learner, seed, 1 if threads > 1 else n_jobs),
                control.sampling,
                steps,
            )
            search = Search(fitter, method, control, resamples, groups)
            scores, tables, held_out = search.run(seeds, threads, executor)
            metric = _metric(metric, scores.measures)
            maximize = metric not in MINIMISED if maximize is None else maximize
            maximize = check_flag("maximize", maximize)
            best = choose(scores, metric, maximize, control.selectionFunction, simplest_first)
            set_seed(last_seed)
        else:
            _skip_resampling(control, rows, len(grid))
        final_rows, preprocessing = prepare(columns, control.sampling, steps)
        final = learner.fit(final_rows, grid[best], with_own_seed(extras))

    if held_out and control.savePredictions == "final":
        held_out = held_out.take(held_out.settings == best)
    fit = TrainFit(
        schema=rows.schema,
        training=rows,
        method=method,
        finalModel=final,
        design=design,
        preprocessing=preprocessing,
        grid=tuple(grid),
        best=best,
        scores=scores,
        class_counts=None if tables is None else tables[best],
        held_out=None if control.savePredictions == "none" else held_out,
        metric=metric or "",
        maximize=bool(maximize),
        n_rows=len(rows.y),
        resampling=control.title(len(resamples)),
        sampling=control.sampling,
        selection=control.selectionFunction,
        resamples_shown=control.returnResamp,
        seed=seed,
    )
    if scores and (n_scored := fit.fewest_scores) < len(scores.resample_names):
        warn(
            f"Some settings have a value of {metric} in only {n_scored} of {len(resamples)} "
            f"resamples, so their means may not be comparable. See {metric}N in the results."
        )
    named = (
        {"formula": formula_text(first), "data": second}
        if has_formula
        else {"x": first, "y": second}
    )
    fit = _with_call(fit, named, given, grid)
    return fit if control.returnData else fit.without_training()


def _check_arguments(arguments: dict[str, Any], learner: Method) -> None:
    own = list(inspect.signature(train).parameters)[:-1]
    known = [*own, *(name for name in learner.argument_names if name not in (*own, "formula"))]
    for name in arguments:
        if name in learner.parameters:
            raise ArgumentError(f"{name} is tuned, so give it as tuneGrid=expand_grid({name}=...).")
        if name not in known:
            hint = suggest_or_list(name, known)
            raise UnknownArgumentError(f"train() has no argument {name!r} for this method.{hint}")
        if name in BY_ROW and not (name == "xval" and isinstance(arguments[name], int)):
            hint = " A sampsize for each class needs none." * (name == "strata")
            raise ArgumentError(f"{name} cannot follow the rows into the resamples.{hint}")


def _check_control(control: TrainControl, rows: ModelFrame) -> None:
    response = response_of(rows)
    if control.summaryFunction == "twoClassSummary":
        check_two_classes(len(response.levels))
    if control.sampling and not response.levels:
        raise ArgumentError(f"sampling balances classes, but {response.name} is numeric.")


def _shared_arguments(learner: Method, seed: int | None, n_jobs: int | None) -> dict[str, Any]:
    shared = {"n_jobs": n_jobs} | ({} if seed is None else {"seed": seed})
    return {name: value for name, value in shared.items() if name in learner.argument_names}


def _distinct(grid: Grid, learner: Method) -> tuple[Grid, list[int]]:
    """Drop repeated settings. Also return the positions of the others, simplest first."""
    distinct = {tuple(setting.values()): learner.complexity(setting) for setting in grid}
    grid = [dict(zip(learner.parameters, values, strict=True)) for values in distinct]
    return grid, sorted(range(len(grid)), key=list(distinct.values()).__getitem__)


def _seeds(control: TrainControl, n_resamples: int, n_fits: int) -> list[int]:
    """Return a seed for each fit of each resample, and one for the final fit."""
    if control.seeds is None:
        count = n_resamples * n_fits + 1
        return (draw_positions(LARGEST_SEED, count, count > LARGEST_SEED) + 1).tolist()
    wanted = [n_fits] * n_resamples + [1]
    is_short = any(len(own) < count for own, count in zip(control.seeds, wanted, strict=False))
    if is_short or len(control.seeds) != len(wanted):
        raise ArgumentError(
            f"seeds needs {n_resamples} lists of {n_fits} seeds, and then one for the final fit."
        )
    return [seed for own, count in zip(control.seeds, wanted, strict=True) for seed in own[:count]]


def _metric(metric: str | None, measures: tuple[str, ...]) -> str:
    if metric in measures:
        return str(metric)
    if metric is not None:
        hint = " ROC needs trainControl(summaryFunction=twoClassSummary)." * (metric == "ROC")
        warn(f"metric {metric!r} is not among {listing(measures)}, so the first is used.{hint}")
    return measures[0]


def _skip_resampling(control: TrainControl, rows: ModelFrame, n_settings: int) -> None:
    if n_settings > 1:
        raise ArgumentError(f'trainControl("none") fits one setting, but there are {n_settings}.')
    # R parity: caret tries its summary on made-up rows, and here no seed hides those draws.
    n_rows, n_classes = len(rows.y), len(response_of(rows).levels)
    size = min(10, n_rows)
    for _ in range(2):
        draw_positions(size if n_classes else n_rows, size)
    runif(size * n_classes * control.classProbs)
    for _ in range(1 + (rows.weights is not None)):
        draw_positions(n_rows, size)


def _with_call(fit: TrainFit, named: dict[str, Any], given: dict[str, Any], grid: Grid) -> TrainFit:
    for name, parameter in inspect.signature(train).parameters.items():
        if name not in ("form", "data", "x", "y", "arguments"):
            named |= {} if given[name] is parameter.default else {name: given[name]}
    recorded = Arguments.of(named | given["arguments"])
    if "tuneGrid" in named:  # as plain data, which a model file can hold
        columns = {name: [setting[name] for setting in grid] for name in grid[0]}
        recorded.values["tuneGrid"] = columns or None
    return replace(fit, given=recorded, call=recorded.as_call("train"))
