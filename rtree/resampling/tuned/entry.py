"""The `train` function."""

import inspect
from dataclasses import replace
from typing import Any

from rtree.base.arguments import check_choice, check_count
from rtree.base.errors import ArgumentError, UnknownArgumentError
from rtree.base.messages import suggest_or_list
from rtree.formulas.terms import formula_text, is_formula
from rtree.frame.model_frame import ModelFrame, open_data
from rtree.frame.sources import in_memory
from rtree.models.given_arguments import BY_ROW, Arguments
from rtree.models.registry import TRAIN_METHODS, train_method
from rtree.models.train_method import Method
from rtree.rcompat.random import resolve_seed
from rtree.resampling.candidates import MAX_CANDIDATES
from rtree.resampling.measures import check_two_classes
from rtree.resampling.preprocessing.steps import read_steps
from rtree.resampling.tuned.control import TrainControl, read_control
from rtree.resampling.tuned.fit import TrainFit
from rtree.resampling.tuned.grids import read_grid
from rtree.resampling.tuned.inputs import read_rows
from rtree.resampling.tuned.tuning import TuningPlan, tune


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
        method: The learner, by caret's name, such as "rpart", "rf", "gbm" or "glm".
            `docs/resampling.md` lists them all.
        x: A table of predictors. Its factors and missing values reach the learner as they are.
        y: The response of each row of `x`.
        preProcess: Steps of `preProcess`, such as "center" and "scale", learned anew for each fit.
        weights: A weight for each row: a vector, a column's name or an R expression.
        subset: The rows to use: booleans, an R condition, index labels, or row numbers from 1.
        na_action: A formula refuses missing values, unless this is `na_omit` or "na_pass".
        metric: The measure that chooses. By default Accuracy or RMSE, or else the summary's first.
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
    form = arguments.pop("formula", form)  # the name that `update` gives it
    if preProcess is None:
        preProcess = arguments.pop("preProc", None)  # as caret's own examples abbreviate it
    given = dict(locals())
    first, second = _model_and_data(form, data, x, y)
    learner = train_method(check_choice("method", method, TRAIN_METHODS))
    control, steps = read_control(trControl), read_steps(preProcess)
    _check_arguments(arguments, learner)
    if tuneLength is None:
        tuneLength = 1 if control.method == "none" else 3
    plan = TuningPlan(
        method=method,
        control=control,
        steps=steps,
        arguments=arguments,
        grid=None if tuneGrid is None else read_grid(tuneGrid, learner),
        grid_length=check_count("tuneLength", tuneLength, 1, MAX_CANDIDATES),
        metric=metric,
        maximize=maximize,
        seed=resolve_seed(seed),
        n_jobs=n_jobs,
        executor=executor,
    )
    has_formula = is_formula(first)
    if not has_formula and isinstance(na_action, str) and na_action == "na_fail":
        na_action = None
    second = in_memory(first, second, weights, subset)
    rows, design = read_rows(first, second, weights, subset, na_action, learner.needs_dummies)
    _check_control(control, rows)
    n_data_rows = len(open_data(first, second).index) if has_formula else len(second)
    fit = _with_call(tune(plan, rows, design, n_data_rows), first, second, given)
    return fit if control.returnData else fit.without_training()


def _model_and_data(form: Any, data: Any, x: Any, y: Any) -> tuple[Any, Any]:
    """As in caret, the first two arguments are a formula and its data, or x and y."""
    first, second = form if x is None else x, data if y is None else y
    is_pair = y is None if is_formula(first) else first is not None and second is not None
    if not is_pair or sum(own is not None for own in (form, data, x, y)) > 2:
        raise ArgumentError(
            'Give either a formula and its data, as in train("y ~ .", data=frame), '
            "or predictors and a response, as in train(x=frame, y=labels)."
        )
    return first, second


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
    response = rows.response
    if control.summaryFunction == "twoClassSummary":
        check_two_classes(len(response.levels))
    if control.sampling and not response.levels:
        raise ArgumentError(f"sampling balances classes, but {response.name} is numeric.")


def _with_call(fit: TrainFit, first: Any, second: Any, given: dict[str, Any]) -> TrainFit:
    """Store the arguments that differ from their defaults."""
    named = {"x": first, "y": second}
    if is_formula(first):
        named = {"formula": formula_text(first), "data": second}
    for name, parameter in inspect.signature(train).parameters.items():
        if name not in ("form", "data", "x", "y", "arguments"):
            named |= {} if given[name] is parameter.default else {name: given[name]}
    recorded = Arguments.of(named | given["arguments"])
    if "tuneGrid" in named:  # as plain data, which a model file can hold
        columns = {name: [setting[name] for setting in fit.grid] for name in fit.grid[0]}
        recorded.values["tuneGrid"] = columns or None
    if isinstance(named.get("trControl"), TrainControl):
        recorded.values["trControl"] = recorded.values["trControl"].settings()
    return replace(fit, given=recorded, call=recorded.as_call("train"))
