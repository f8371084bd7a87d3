"""The options that `tuneRF`, `rfcv` and `rfImpute` pass on to the forests that they grow."""

import inspect
from collections.abc import Callable, Collection
from typing import Any

from rtree.base.errors import UnknownArgumentError
from rtree.base.messages import suggest_or_list
from rtree.frame.model_frame import ModelFrame
from rtree.models.forest.options import ForestOptions
from rtree.models.forest.rows import read_training
from rtree.rcompat.random import resolve_seed

ROW_ARGUMENTS = ("weights", "strata", "subset", "na_action")


def read_forwarded(
    function: Callable[..., Any], x: Any, y: Any, given: dict[str, Any], fixed: Collection[str]
) -> tuple[ModelFrame, ForestOptions]:
    """Read the rows once for all of a function's forests. It sets the `fixed` options itself.

    Outside R's stream the forests share one seed, so that they differ by their settings alone.
    """
    known = [
        name for name in (*ForestOptions.__dataclass_fields__, *ROW_ARGUMENTS) if name not in fixed
    ]
    own = [name for name in inspect.signature(function).parameters if name != "options"]
    for name in given:
        if name not in known:
            hint = suggest_or_list(name, [*own, *known])
            raise UnknownArgumentError(f"{function.__name__}() has no argument {name!r}.{hint}")
    about_rows = {name: given.get(name) for name in ROW_ARGUMENTS}
    rows, strata = read_training(x, y, **about_rows)
    if rows.schema.response is None:
        raise UnknownArgumentError(f"{function.__name__}() needs a response beside the predictors.")
    options = {name: value for name, value in given.items() if name not in ROW_ARGUMENTS}
    options.update(strata=strata, seed=resolve_seed(given.get("seed")))
    return rows, ForestOptions(**options)
