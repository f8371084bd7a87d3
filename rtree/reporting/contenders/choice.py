"""Choosing among the models by their held-out log loss."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.metrics.clusters import group_deviations
from rtree.metrics.probabilities import log_losses

# With few rows even a large difference is within chance, and simplicity is not worth that much.
MOST_GIVEN_UP = 0.01
# The models that people can read, simplest first. Neither ensemble is simpler than the other.
SIMPLE = ("tree", "glm")


class Choice(NamedTuple):
    best: str
    # The model with the least loss. If it is not the best, that is simpler and within chance of it.
    leader: str
    losses: dict[str, float]


def choose(held_out: Mapping[str, Floats], is_event: Flags, groups: Ints) -> Choice:
    """Take the simplest model whose loss is within one standard error of the least."""
    by_row = {key: log_losses(chances, is_event) for key, chances in held_out.items()}
    losses = {key: float(own.mean()) for key, own in by_row.items()}
    leader = min(losses, key=losses.__getitem__)

    def is_within_chance(key: str) -> bool:
        error = np.linalg.norm(group_deviations(by_row[key] - by_row[leader], groups))
        return bool(losses[key] - losses[leader] <= np.fmin(error, MOST_GIVEN_UP * losses[leader]))

    return Choice(next(filter(is_within_chance, SIMPLE), leader), leader, losses)
