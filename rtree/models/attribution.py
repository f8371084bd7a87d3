"""What `explain` asks of a fit, and what it gets back."""

from typing import NamedTuple, NoReturn

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.frame.schema import Response


class ShapleyRequest(NamedTuple):
    """What to explain, and which predictors share one Shapley value, as one "player"."""

    # The player of each predictor, counted from 0. Predictors of one player are known together.
    players: Ints
    event: int  # the class to explain; 0 for a regression
    offset: Floats | None = None
    # Coded rows that stand for what is not known, in place of the training rows.
    background: Floats | None = None
    n_jobs: int | None = None

    @property
    def n_players(self) -> int:
        return int(self.players.max(initial=0)) + 1


class Attribution(NamedTuple):
    """`baseline`, a row's `values[player, row]` and its `offset` add up to its prediction."""

    values: Floats
    baseline: float
    scale: str
    offset: Floats | None = None
    # If this is the one link of two classes, what a unit of it adds to the difference of their
    # `class_scores`.
    score_per_unit: float | None = None

    def times(self, factor: float) -> "Attribution":
        offset = None if self.offset is None else factor * self.offset
        values = factor * self.values + 0.0
        return self._replace(values=values, baseline=factor * self.baseline, offset=offset)


def outcome_name(response: Response, event: int) -> str:
    return f"{response.name} = {response.levels[event]}"


def ask_for_rows(lacking: str) -> NoReturn:
    raise ArgumentError(
        f"explain() needs {lacking}, which this model's file does not hold. Pass its training "
        "rows, or others like them, as explain(fit, newdata, data=...)."
    )
