"""What every learner's function does around its own work."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cache, wraps
from typing import Any

from rtree.base.arguments import Params, checked
from rtree.base.compile_workers import compiling_ahead
from rtree.formulas.terms import is_formula
from rtree.frame.sources import TOO_LARGE, formula_source
from rtree.models.fit import Fitted
from rtree.models.given_arguments import BY_ROW, Arguments
from rtree.models.registry import LEARNERS
from rtree.rcompat.random import uses_r_stream
from rtree.sources.opening import is_source
from rtree.sources.sizes import read_memory


def entry_point(function: Callable[Params, Fitted]) -> Callable[Params, Fitted]:
    """Make a learner's function check its keywords, and store its arguments in the fit."""

    @checked
    @wraps(function)
    def fit_and_record(*args: Params.args, **kwargs: Params.kwargs) -> Fitted:
        arguments = _by_name(function, args, kwargs)
        call: Callable[..., Fitted] = function
        examples = likely_examples(function.__name__, arguments.get("seed"))
        with compiling_ahead(examples, arguments.get("n_jobs")):
            if len(arguments) < len(args) + len(kwargs):
                fit = call(*args, **kwargs)  # Python's error tells of too many unnamed arguments.
            elif is_source(arguments.get("data")) and is_formula(arguments.get("formula")):
                return _fit_source(call, arguments)
            else:
                read_memory(kwargs.get("memory"))  # type: ignore[arg-type]
                fit = call(**arguments)
        return with_arguments(fit, function, arguments)

    return fit_and_record


def likely_examples(learner: str, seed: int | None) -> tuple[str, ...]:
    """Return the examples that hold the kernels which the next calls are likeliest to need."""
    mode = " on R's stream" if uses_r_stream(seed) else ""
    return tuple(name.format(mode=mode) for name in LEARNERS[learner].likely_examples)


def _fit_source(function: Callable[..., Fitted], arguments: dict[str, Any]) -> Fitted:
    """Give the learner a frame or, if it streams and the source is too large, the open source."""
    per_row = [arguments.get(name) for name in BY_ROW - {"data"}]
    formula, data, memory = map(arguments.get, ("formula", "data", "memory"))
    with formula_source(formula, data, per_row, memory) as table:
        if not table.fits and LEARNERS[function.__name__].streams:
            return with_arguments(function(**arguments | {"data": table}), function, arguments)
        frame = table.load(TOO_LARGE.format('allow it with memory="{size}"'))
    fit = with_arguments(function(**arguments | {"data": frame}), function, arguments)
    if fit.given and table.is_read_once:
        fit.given.values["data"] = frame  # for `update` and `step`
    return fit


def with_arguments(fit: Fitted, function: Callable[..., Any], arguments: dict[str, Any]) -> Fitted:
    """Store the arguments that differ from their defaults, in the function's order."""
    named = fit.named_arguments(arguments)
    if fit.schema.formula:
        named["formula"] = fit.schema.formula
    changed = {
        name: named[name]
        for name, default in _defaults(function).items()
        if name in named and not _is_default(named[name], default)
    }
    given = Arguments.of(changed)
    return replace(fit, given=given, call=given.as_call(function.__name__))


def _by_name(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """Match as R does: in ``glm(formula, rows, family=...)``, `rows` takes the next free place."""
    free = [name for name in _places(function) if name not in kwargs]
    return dict(zip(free, args, strict=False)) | kwargs


@cache
def _places(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters
    return [name for name, own in parameters.items() if own.kind is own.POSITIONAL_OR_KEYWORD]


@cache
def _defaults(function: Callable[..., Any]) -> dict[str, Any]:
    return {name: own.default for name, own in inspect.signature(function).parameters.items()}


def _is_default(value: object, default: object) -> bool:
    return value is default or (type(value) is type(default) and value == default)
