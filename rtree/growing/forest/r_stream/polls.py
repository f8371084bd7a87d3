"""Deciding out-of-bag and test rows after each tree.

R parity: R holds a contest for every row that has votes, after every tree, and each contest spends
draws. Only their number matters unless the top is tied, and it changes only with the row's votes.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, subroutine
from rtree.growing.forest.batch import Visits
from rtree.growing.forest.r_stream.contest import NOBODY, choose_class
from rtree.growing.forest.tally import write_error_rates
from rtree.rcompat.stream import Stream, skip

_TIED = -1


class Poll(NamedTuple):
    actual: Ints  # uint32
    cutoff: Floats
    votes: Ints  # int32 [row, each class and then all]
    n_draws: Ints  # int32: what the row's contest spends, or _TIED if it must be held
    decided: Ints  # int32
    scored_and_wrong: Ints  # int64 [2, actual class]
    scores: Floats  # scratch

    @classmethod
    def prepare(cls, n_rows: int, y: Floats | None, cutoff: Floats) -> "Poll":
        return cls(
            np.zeros(n_rows, np.uint32) if y is None else y.astype(np.uint32),
            np.array(cutoff, np.float64),
            np.zeros((n_rows, len(cutoff) + 1), np.int32),
            np.zeros(n_rows, np.int32),
            np.full(n_rows, NOBODY, np.int32),
            np.zeros((2, len(cutoff)), np.int64),
            np.empty(len(cutoff)),
        )


@subroutine
def decide_rows(
    stream: Stream, poll: Poll, nodes: Records, visits: Visits, k: int, error_rates: Floats
) -> None:
    """Count tree k's votes, decide every row, and write the error rates."""
    for at in range(visits.bounds[k], visits.bounds[k + 1]):
        row, leaf = np.uint32(visits.rows[at]), np.uint32(visits.leaves[at])
        poll.votes[row, np.uint32(nodes[leaf]["cut"])] += 1
        poll.votes[row, len(poll.cutoff)] += 1
        _score_classes(poll, row)
        leader, poll.n_draws[row] = _foresee_contest(poll.scores)
        _decide(poll, row, leader)
    unspent = 0
    for i in range(len(poll.n_draws)):
        if poll.n_draws[i] != _TIED:
            unspent += poll.n_draws[i]
            continue
        skip(stream, unspent)
        unspent = 0
        _score_classes(poll, np.uint32(i))
        _decide(poll, np.uint32(i), choose_class(stream, poll.scores, False))
    skip(stream, unspent)
    write_error_rates(poll.scored_and_wrong[0], poll.scored_and_wrong[1], error_rates)


@inlined
def _score_classes(poll: Poll, row: np.uint32) -> None:
    all_votes = poll.votes[row, len(poll.cutoff)]
    for k in range(len(poll.cutoff)):
        poll.scores[k] = poll.votes[row, k] / all_votes / poll.cutoff[k]


@inlined
def _foresee_contest(scores: Floats) -> tuple[int, int]:
    """Return the first class with the top score, and the draws that the contest would spend."""
    leader, standing, n_draws, is_tied = 0, 0.0, 0, False
    for k in range(len(scores)):
        is_better = scores[k] > standing
        n_draws += scores[k] >= standing
        is_tied = (is_tied | (scores[k] == standing)) & (not is_better)
        leader = k if is_better else leader
        standing = scores[k] if is_better else standing
    return leader, _TIED if is_tied else n_draws


@inlined
def _decide(poll: Poll, row: np.uint32, winner: int) -> None:
    actual, before = poll.actual[row], poll.decided[row]
    if winner != before:
        poll.decided[row] = winner
        poll.scored_and_wrong[0, actual] += before == NOBODY
        poll.scored_and_wrong[1, actual] += winner != actual
        poll.scored_and_wrong[1, actual] -= before != NOBODY and before != actual
