"""rpart's `method`, `parms` and `cost`, checked against the data."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_number
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import suggest, suggest_or_list
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Response, Schema
from rtree.growing.cart.methods import zero_one_loss
from rtree.growing.cart.survival import Hazard

MethodName = Literal["anova", "class", "poisson", "exp"]
KEYS = {
    "anova": (),
    "class": ("prior", "loss", "split"),
    "poisson": ("shrink", "method"),
    "exp": ("shrink", "method"),
}
_METHOD_FOR = {"class": "class", "numeric": "anova", "cbind": "poisson", "surv": "exp"}


class Parameters(NamedTuple):
    """The settings of a method. Those of the other methods keep their defaults."""

    n_classes: int = 0  # up to the last one that occurs, or that `prior` or `loss` speaks of
    prior: Floats | None = None  # None for the classes' shares of the weight
    loss: Floats | None = None  # [actual, predicted]; None for 1 per error
    split: str = "gini"
    shrink: float = 1.0
    error: str = "deviance"  # R's parms$method
    hazard: Hazard | None = None


def choose_method(method: str | None, response: Response) -> str:
    if method is None:
        return _METHOD_FOR[response.kind]
    if method == "exp" and response.kind != "surv":
        raise ArgumentError(f'method="exp" needs Surv(time, status), not {response.name}.')
    if method == "anova" and response.kind != "numeric":
        raise ArgumentError(f'method="anova" needs one column of numbers, not {response.name}.')
    return method


def read_parms(parms: object, method: str, rows: ModelFrame) -> Parameters:
    """Check `parms`, and that the response suits the method."""
    if parms is None:
        parms = {}
    if not isinstance(parms, Mapping):
        raise ArgumentError(f'parms must be a dict such as {{"split": "gini"}}, not {parms!r}.')
    for key in parms:
        if key not in KEYS[method]:
            hint = suggest_or_list(str(key), KEYS[method])
            raise ArgumentError(f"parms has no {key!r} for method {method!r}.{hint}")
    if method == "class":
        return _class_parameters(parms, rows)
    return Parameters() if method == "anova" else _rate_parameters(parms, method, rows.y)


def _rate_parameters(parms: Mapping[str, Any], method: str, y: Floats) -> Parameters:
    error = check_choice("parms['method']", parms.get("method", "deviance"), ("deviance", "sqrt"))
    shrink = check_number("parms['shrink']", parms.get("shrink", int(error == "deviance")), 0)
    events = y if y.ndim == 1 else y[:, -1]
    if y.ndim == 2 and y[:, -2].min() <= 0:
        raise DataError(
            "Every observation time must be above 0. Leave out the rows where it is not."
        )
    has_start = y.shape[1:] == (3,)
    if has_start and (method != "exp" or y[:, 0].min() < 0 or (y[:, 0] >= y[:, 1]).any()):
        raise DataError('Surv(start, stop, event) needs 0 <= start < stop, and method="exp".')
    if events.min() < 0:
        raise DataError(
            'A number of events cannot be negative. For any number, use method="anova".'
        )
    if not events.any():
        raise DataError("The response has no events, so there is no rate to model.")
    return Parameters(shrink=shrink, error=error, hazard=Hazard.of(y) if method == "exp" else None)


def _class_parameters(parms: Mapping[str, Any], rows: ModelFrame) -> Parameters:
    response, n_classes = rows.response, int(rows.y.max()) + 1
    if rows.offset is not None:
        raise ArgumentError("A classification tree cannot use an offset. Leave it out.")
    split = parms.get("split", "gini")
    if isinstance(split, str) and split == "entropy":
        raise ArgumentError(
            "rpart calls entropy 'information': use parms={'split': 'information'}."
        )
    check_choice("parms['split']", split, ("gini", "information"))

    prior, loss = parms.get("prior"), parms.get("loss")
    prior = None if prior is None else _read_prior(prior, response, n_classes)
    loss = None if loss is None else _read_loss(loss, response, n_classes)
    n_classes = max([n_classes, *(len(given) for given in (prior, loss) if given is not None)])
    if prior is not None:
        prior = np.pad(prior, (0, n_classes - len(prior)))
        occurs = np.bincount(rows.y.astype(np.intp), rows.weights, n_classes) > 0
        for code in np.flatnonzero(occurs & (prior == 0)):
            raise ArgumentError(
                f"The class {response.levels[code]!r} occurs, so it needs a prior above 0. "
                "To ignore it, leave its rows out."
            )
    if loss is not None:
        given, loss = loss, zero_one_loss(n_classes)
        loss[: len(given), : len(given)] = given
    return Parameters(n_classes, prior, loss, split)


def _read_prior(given: Any, response: Response, n_classes: int) -> Floats:
    if isinstance(given, Mapping | pd.Series):
        by_code = {response.code(label): value for label, value in given.items()}
        given = [by_code.get(code, 0) for code in range(max([n_classes - 1, *by_code]) + 1)]
    prior = _numbers("parms['prior']", given)
    if prior.ndim != 1 or not n_classes <= len(prior) <= len(response.levels):
        raise ArgumentError(
            f"parms['prior'] needs one number for each class: {', '.join(response.levels)}."
        )
    if abs(prior.sum() - 1) > 1e-9:
        raise ArgumentError(f"parms['prior'] must add up to 1, not {prior.sum():.10g}.")
    return prior


def _read_loss(given: Any, response: Response, n_classes: int) -> Floats:
    if isinstance(given, pd.DataFrame):
        is_labelled = not isinstance(given.index, pd.RangeIndex)
        given = given.stack().to_dict() if is_labelled else given.to_numpy()
    first, second = response.levels[:2]
    if isinstance(given, Mapping):
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in given):
            raise ArgumentError(
                f"The keys of parms['loss'] are (actual, predicted), as in {(second, first)}."
            )
        pairs = [(response.code(actual), response.code(predicted)) for actual, predicted in given]
        loss = zero_one_loss(max([n_classes - 1, *map(max, pairs)]) + 1)
        for pair, cost in zip(pairs, given.values(), strict=True):
            loss[pair] = check_number("Each cost in parms['loss']", cost, 0)
    else:
        loss = _numbers("parms['loss']", given)
    if loss.shape != (len(loss),) * 2 or not n_classes <= len(loss) <= len(response.levels):
        raise ArgumentError(
            "parms['loss'] must be a matrix with a row for each actual class and a column for "
            "each predicted one, or a dict of (actual, predicted): cost, as in "
            f"{{{(second, first)}: 5}}. "
            "A flat list is refused, because R would fill it by column and numpy by row."
        )
    if loss.diagonal().any():
        raise ArgumentError(
            "parms['loss'] must be 0 on its diagonal: a right answer costs nothing."
        )
    for code in np.flatnonzero(~loss.any(axis=1)):
        raise ArgumentError(
            f"parms['loss'] makes every error on the class {response.levels[code]!r} free. "
            "Give at least one of them a cost."
        )
    return loss


def read_cost(cost: Any, schema: Schema) -> Floats | None:
    """Return each predictor's cost, given in formula order or by name."""
    if cost is None:
        return None
    if isinstance(cost, Mapping | pd.Series):
        for name in cost.keys():  # noqa: SIM118, a Series iterates over its values
            if name not in schema.names:
                hint = suggest(str(name), schema.names)
                raise ArgumentError(f"cost names {name!r}, which is not a predictor.{hint}")
        cost = [cost.get(name, 1) for name in schema.names]
    costs = _numbers("cost", cost)
    if costs.shape != (len(schema.names),) or not costs.all():
        raise ArgumentError(
            f"cost needs a number above 0 for each of the {len(schema.names)} predictors, "
            "or a dict of such numbers by name."
        )
    return costs


def _numbers(name: str, given: Any) -> Floats:
    try:
        numbers = np.array(given, np.float64, ndmin=1, order="C")
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} must hold numbers, not {given!r}.") from None
    if not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise ArgumentError(f"{name} must hold finite numbers that are not negative.")
    return numbers
