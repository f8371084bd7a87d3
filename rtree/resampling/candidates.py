"""The candidates that `cross_validate` compares: each is a learner with one setting."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from rtree.base.errors import ArgumentError, LimitError
from rtree.base.messages import listing, suggest
from rtree.models.fit import Fit

LearnerFunction = Callable[..., Any]

MAX_CANDIDATES = 10_000


class Candidate(NamedTuple):
    name: str
    learner: LearnerFunction
    settings: dict[str, Any]

    def fit(self, formula: str, rows: pd.DataFrame, defaults: dict[str, Any]) -> Any:
        """Fit, with those `defaults` that the learner has an argument for and no value of."""
        fixed = self.learner.keywords if isinstance(self.learner, partial) else {}
        open_arguments = inspect.signature(self.learner).parameters.keys() - fixed.keys()
        taken = {name: value for name, value in defaults.items() if name in open_arguments}
        return self.learner(formula, data=rows, **taken | self.settings)


def list_candidates(learners: Any, grid: Mapping[str, Iterable[Any]]) -> list[Candidate]:
    """Pair each learner with every combination of the grid's values that it takes."""
    named, values = _named(learners), _listed(grid)
    for argument in values:
        if not any(_takes(learner, argument) for learner in named.values()):
            known = (name for each in named.values() for name in inspect.signature(each).parameters)
            raise ArgumentError(
                f"grid has {argument!r}, which no learner takes.{suggest(argument, known)}"
            )
    candidates = []
    for name, learner in named.items():
        own = {argument: each for argument, each in values.items() if _takes(learner, argument)}
        if (count := math.prod(map(len, own.values()))) > MAX_CANDIDATES:
            raise LimitError(f"grid has {count:,} combinations; the limit is {MAX_CANDIDATES:,}.")
        for combination in itertools.product(*own.values()):
            candidates.append(Candidate(name, learner, dict(zip(own, combination, strict=True))))
    return candidates


def _named(learners: Any) -> dict[str, LearnerFunction]:
    if isinstance(learners, Mapping):
        listed, names = list(learners.values()), list(map(str, learners))
    else:
        listed = list(learners) if isinstance(learners, Sequence) else [learners]
        names = []
    listed = [_as_learner(each) if isinstance(each, Fit) else each for each in listed]
    if not listed or not all(map(callable, listed)):
        raise ArgumentError(
            "learners must be a function such as rt.rpart or a fit, a list of them, or a dict of "
            "them by name."
        )
    names = names or [
        getattr(getattr(each, "func", each), "__name__", "learner") for each in listed
    ]
    if len(set(names)) < len(names):
        raise ArgumentError("Some learners have the same name. Pass a dict that names each one.")
    return dict(zip(names, listed, strict=True))


def _as_learner(fit: Fit) -> LearnerFunction:
    """Return the function that made a fit, with its arguments but for the formula and the rows."""
    function, given = fit.learner, fit.given_arguments.without_rows()
    if by_row := [name for name in given.unsaved if name not in ("data", "x", "y")]:
        raise ArgumentError(
            f"The folds cannot share this fit's {listing(by_row)}, given for its own rows. "
            "Make the values a column of the data, and give the learner that column's name."
        )
    return partial(function, **{name: v for name, v in given.values.items() if name != "formula"})


def _listed(grid: object) -> dict[str, list[Any]]:
    if isinstance(grid, Mapping) and all(
        isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        for values in grid.values()
    ):
        listed = {str(argument): list(values) for argument, values in grid.items()}
        if all(listed.values()):
            return listed
    raise ArgumentError('grid must list values by argument, as in {"maxdepth": [2, 4, 6]}.')


def _takes(learner: LearnerFunction, argument: str) -> bool:
    parameters = inspect.signature(learner).parameters
    return argument in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())
