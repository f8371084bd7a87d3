"""`rtree fit`."""

import ast
import inspect
from argparse import Namespace
from functools import partial
from typing import Any

import rtree as rt
from rtree.base.errors import ArgumentError
from rtree.cli.files import check_outputs, training_source
from rtree.cli.messages import show
from rtree.cli.ranking import ranking_tree
from rtree.models.registry import LEARNERS
from rtree.scoring.inputs import check_tells_rows_apart

# With one of these, the user has chosen how rpart's splits are judged.
SIZE_SETTINGS = {"cp", "parms", "control", "xval"}
R_WORDS = {"TRUE": True, "FALSE": False, "true": True, "false": False, "NULL": None}


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.data])
    learner = LEARNERS[arguments.learner]
    parameters = inspect.signature(learner.function).parameters
    settings = dict(map(_setting, arguments.set))
    settings.setdefault("memory", arguments.memory)
    if "seed" in parameters:
        settings.setdefault("seed", arguments.seed)
    rule = None if arguments.prune is None else _value(arguments.prune)
    if rule is not None and not hasattr(learner.fit_class, "prune"):
        raise ArgumentError(f"--prune applies to a single tree, not to {learner.name}.")
    with training_source(arguments) as data:
        grow = partial(learner.function, arguments.formula, data=data, **settings)
        model: Any = grow()
        has_cp_table = hasattr(learner.fit_class, "cptable")
        if rule is not None:
            how = {"cp": rule} if has_cp_table else {"alpha": rule, "seed": arguments.seed}
            model = model.prune(**how)
        if has_cp_table and rule in (None, "min", "1se") and not settings.keys() & SIZE_SETTINGS:
            seed = 1 if settings["seed"] is None else settings["seed"]
            model = ranking_tree(model, partial(grow, seed=seed), rule or "min")
    check_tells_rows_apart(model)
    rt.save(model, arguments.output)
    show(f"{model!r}\nWrote {arguments.output}")


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    name = name.strip().replace(".", "_")
    if not equals or name in ("formula", "data", "x"):
        raise ArgumentError(
            f"--set takes one of the learner's options, as in maxdepth=4: {text!r}."
        )
    return name, _value(value.strip())


def _value(text: str) -> Any:
    """Read a number, TRUE, or a list or dict as Python writes them. Anything else is text."""
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError):
        return R_WORDS.get(text, text)
