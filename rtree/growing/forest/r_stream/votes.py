"""The votes of out-of-bag and test rows, and their predicted classes after each tree.

R parity: after every tree, R chooses a class anew for every row that has votes, and each choice
spends draws. A row whose top score is not tied needs only the number of those draws, so that they
can be skipped, and that number changes only when the row gets a vote.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import deferred, inlined
from rtree.growing.forest.batch import RoutedRows
from rtree.growing.forest.r_stream.tie_breaking import NOT_CHOSEN, choose_class
from rtree.growing.forest.tally import write_error_rates
from rtree.rcompat.stream import Stream, skip
from rtree.trees.structure import LEAF_VALUE

_TIED = -1


class RowVotes(NamedTuple):
    actual: Ints  # uint32
    cutoff: Floats
    counts: Ints  # int32 [row, each class and then all]
    n_draws: Ints  # int32: what choosing the row's class spends, or _TIED if the draws decide it
    decided: Ints  # int32
    scored_and_wrong: Ints  # int64 [2, actual class]
    scores: Floats  # scratch

    @classmethod
    def prepare(cls, n_rows: int, y: Floats | None, cutoff: Floats) -> "RowVotes":
        return cls(
            np.zeros(n_rows, np.uint32) if y is None else y.astype(np.uint32),
            np.array(cutoff, np.float64),
            np.zeros((n_rows, len(cutoff) + 1), np.int32),
            np.zeros(n_rows, np.int32),
            np.full(n_rows, NOT_CHOSEN, np.int32),
            np.zeros((2, len(cutoff)), np.int64),
            np.empty(len(cutoff)),
        )


@deferred
def decide_rows(
    stream: Stream, votes: RowVotes, nodes: Records, routed: RoutedRows, k: int, error_rates: Floats
) -> None:
    """Count tree k's votes, decide every row, and write the error rates."""
    for at in range(routed.bounds[k], routed.bounds[k + 1]):
        row, leaf = np.uint32(routed.rows[at]), np.uint32(routed.leaves[at])
        votes.counts[row, np.uint32(nodes[leaf][LEAF_VALUE])] += 1
        votes.counts[row, len(votes.cutoff)] += 1
        _score_classes(votes, row)
        leader, votes.n_draws[row] = _leader_and_draws(votes.scores)
        _decide(votes, row, leader)
    unspent = 0
    for i in range(len(votes.n_draws)):
        if votes.n_draws[i] != _TIED:
            unspent += votes.n_draws[i]
            continue
        skip(stream, unspent)
        unspent = 0
        _score_classes(votes, np.uint32(i))
        _decide(votes, np.uint32(i), choose_class(stream, votes.scores, False))
    skip(stream, unspent)
    write_error_rates(votes.scored_and_wrong[0], votes.scored_and_wrong[1], error_rates)


@inlined
def _score_classes(votes: RowVotes, row: np.uint32) -> None:
    all_votes = votes.counts[row, len(votes.cutoff)]
    for k in range(len(votes.cutoff)):
        votes.scores[k] = votes.counts[row, k] / all_votes / votes.cutoff[k]


@inlined
def _leader_and_draws(scores: Floats) -> tuple[int, int]:
    """Return the first class with the top score, and the draws that `choose_class` would spend."""
    leader, best_score, n_draws, is_tied = 0, 0.0, 0, False
    for k in range(len(scores)):
        is_better = scores[k] > best_score
        n_draws += scores[k] >= best_score
        is_tied = (is_tied | (scores[k] == best_score)) & (not is_better)
        leader = k if is_better else leader
        best_score = scores[k] if is_better else best_score
    return leader, _TIED if is_tied else n_draws


@inlined
def _decide(votes: RowVotes, row: np.uint32, winner: int) -> None:
    actual, before = votes.actual[row], votes.decided[row]
    if winner != before:
        votes.decided[row] = winner
        votes.scored_and_wrong[0, actual] += before == NOT_CHOSEN
        votes.scored_and_wrong[1, actual] += winner != actual
        votes.scored_and_wrong[1, actual] -= before != NOT_CHOSEN and before != actual
