"""The cut between two neighbouring values."""

import math

from rtree.base.jit import inlined


@inlined
def midpoint(lower: float, upper: float) -> float:
    """Return the midpoint without overflow. Between adjacent doubles it is one of the two."""
    middle = (lower + upper) / 2
    return lower / 2 + upper / 2 if math.isinf(middle) else middle


@inlined
def cut_between(lower: float, upper: float) -> float:
    """Return a cut for which ``x <= cut`` holds at `lower` and fails at `upper`."""
    middle = midpoint(lower, upper)
    return middle if middle < upper else lower


@inlined
def strict_cut_between(lower: float, upper: float) -> float:
    """Return a cut for which ``x < cut`` holds at `lower` and fails at `upper`."""
    middle = midpoint(lower, upper)
    return middle if middle > lower else upper
