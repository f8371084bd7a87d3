"""How the trees of an ensemble give one prediction.

Prediction, partial dependence and SQL all read the same statement. Each adds up the trees' leaves
into ``totals[row, column]``, tree k with ``weights[k]``, and then applies `output`.
"""

from typing import Literal, NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints

Link = Literal["identity", "log", "logit", "softmax"]


class Vote(NamedTuple):
    """A leaf holds a class, whose column gets the tree's weight. The output is each one's share."""

    weights: Floats
    n_columns: int
    # A row goes to the class with the largest share over its cutoff. None if all are equal.
    cutoff: Floats | None = None

    def output(self, totals: Floats) -> Floats:
        return vote_shares(totals)


class Mean(NamedTuple):
    """A leaf holds a number. The output is ``intercept + slope * mean``."""

    weights: Floats
    intercept: float = 0.0
    slope: float = 1.0

    @property
    def n_columns(self) -> int:
        return 1

    def output(self, totals: Floats) -> Floats:
        return self.intercept + self.slope * (totals / self.weights.sum())


class LinkedSum(NamedTuple):
    """A leaf holds a step on the scale of `link`. The output is the inverse link of their sum.

    With several columns, the trees take turns: tree k adds to column ``k % n_columns``.
    "logit" has one column, the log-odds of the second of two classes, and gives both probabilities.
    """

    weights: Floats
    baseline: Floats  # where each column's sum starts
    link: Link

    @property
    def n_columns(self) -> int:
        return len(self.baseline)

    def output(self, totals: Floats) -> Floats:
        scores = self.baseline + totals
        if self.link == "identity":
            return scores
        if self.link == "log":
            return np.exp(scores)
        if self.link == "logit":
            logit = scores[..., 0]
            with np.errstate(over="ignore"):
                return np.moveaxis(1 / (1 + np.exp([logit, -logit])), 0, -1)
        return softmax(scores)


Combination = Vote | Mean | LinkedSum


def softmax(scores: Floats) -> Floats:
    """Turn ``scores[..., class]`` into probabilities. scipy has this too, but is slow to import."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def vote_shares(votes: Floats | Ints) -> Floats:
    """Divide ``votes[..., class]`` by each row's total. A row without votes gets NaN."""
    totals = votes.sum(axis=-1, keepdims=True)
    return votes / np.where(totals > 0, totals, np.nan)


def winners(votes: Floats | Ints, cutoff: Floats | None = None) -> Ints:
    """Return each row's class: the first with the most votes per cutoff, or -1 without votes."""
    scores = votes if cutoff is None else vote_shares(votes) / cutoff
    best = scores.argmax(axis=1)
    # The winner has votes if any class has, and this is quicker than `any` along short rows.
    best[~(votes.ravel()[best + votes.shape[1] * np.arange(len(best))] > 0)] = -1
    return best
