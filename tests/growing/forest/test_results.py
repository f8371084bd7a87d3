"""The tallies, permutation scores and proximities, against slow and obvious versions."""

import numpy as np
import pytest

import rtree as rt
from rtree.growing.forest.permutation import (
    PermutationSettings,
    permutation_importance,
    split_variables,
)
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.growing.forest.proximity import proximity
from rtree.growing.forest.r_stream.batches import grow_batches
from rtree.growing.forest.tally import MeanTally, VoteTally
from rtree.trees.routing import find_nodes

N_ROWS = 60


def grown(n_classes, rounds=1):
    rng = np.random.default_rng(n_classes)
    x = rng.integers(0, 6, (4, N_ROWS)).astype(float)
    y = x[0] + x[1] + rng.normal(size=N_ROWS)
    y = np.floor(y) % n_classes if n_classes else y
    plan = ForestPlan(
        ntree=16,
        mtry=2,
        nodesize=3,
        sample_sizes=np.array([N_ROWS]),
        cutoff=np.ones(n_classes),
        importance=True,
        n_permutations=rounds,
    )
    data = ForestData(x=x, n_levels=np.array([0, 6, 0, 0]), y=y, n_classes=n_classes)
    rt.set_seed(1)
    return list(grow_batches(data, plan)), y


def predictions(tree, x):
    return tree.nodes["cut"][find_nodes(tree, np.ascontiguousarray(x))]


def trees_with_their_oob_rows(batches):
    return [
        (tree, np.flatnonzero(inbag == 0))
        for batch in batches
        for tree, inbag in zip(batch.trees, batch.inbag, strict=True)
    ]


def test_votes_go_to_the_first_class_with_most_votes_per_cutoff():
    batches, y = grown(3)
    cutoff = np.array([0.25, 0.5, 0.25])
    tally = VoteTally(N_ROWS, y, cutoff)
    errors = np.concatenate([tally.add(batch.trees, batch.oob) for batch in batches])
    votes = np.zeros((N_ROWS, 3))
    for (tree, rows), line in zip(trees_with_their_oob_rows(batches), errors, strict=True):
        votes[rows, predictions(tree, batches[0].x[:, rows]).astype(int)] += 1
        wrong, scored = (votes / cutoff).argmax(axis=1) != y, votes.any(axis=1)
        groups = [scored, *(scored & (y == k) for k in range(3))]
        assert line.tolist() == [wrong[group].mean() for group in groups]
    assert np.array_equal(tally.results().votes, votes)


def test_means_and_their_squared_errors():
    batches, y = grown(0)
    tally = MeanTally(N_ROWS, y, 0.0)
    errors = np.concatenate([tally.add(batch.trees, batch.oob) for batch in batches])
    totals, times = np.zeros((2, N_ROWS))
    for (tree, rows), error in zip(trees_with_their_oob_rows(batches), errors, strict=True):
        totals[rows] += predictions(tree, batches[0].x[:, rows])
        times[rows] += 1
        scored = times > 0
        assert error == pytest.approx(np.mean((totals[scored] / times[scored] - y[scored]) ** 2))


@pytest.mark.parametrize(("n_classes", "rounds"), [(0, 1), (0, 3), (3, 1)])
def test_resuming_from_a_variables_first_use_equals_routing_afresh(n_classes, rounds):
    (batch, *_), y = grown(n_classes, rounds)
    settings = PermutationSettings(y, n_classes, rounds, True, False)
    importance = permutation_importance(
        batch, split_variables(batch), batch.shuffle_words, settings
    )

    def losses(tree, x, rows):
        misses = predictions(tree, x) - y[rows]
        return 1.0 * (misses != 0) if n_classes else misses**2

    words, amounts, by_row = iter(batch.shuffle_words.tolist()), [], np.zeros(batch.x.shape)
    for tree, rows in trees_with_their_oob_rows([batch]):
        for variable in tree.variables_used():
            x, rise = batch.x[:, rows], -losses(tree, batch.x[:, rows], rows)
            for _ in range(rounds):
                for left in range(len(rows), 0, -1):
                    pair = [left - 1, left * next(words) >> 32]
                    x[variable, pair] = x[variable, pair[::-1]]
                rise += losses(tree, x, rows) / rounds
            amounts.append([*(rise[y[rows] == k].mean() for k in range(n_classes)), rise.mean()])
            by_row[variable, rows] += rise
    assert next(words, None) is None
    assert importance.increases == pytest.approx(np.array(amounts))
    assert importance.by_row == pytest.approx(by_row)


def test_proximity_counts_only_trees_that_count_for_both_rows():
    leaves = np.random.default_rng(0).integers(-1, 4, (9, 300), dtype=np.int32)
    both = (leaves[:, :, None] >= 0) & (leaves[:, None, :] >= 0)
    shared = both & (leaves[:, :, None] == leaves[:, None, :])
    assert np.array_equal(proximity(leaves), shared.sum(axis=0) / np.maximum(both.sum(axis=0), 1))


def test_proximity_to_other_rows():
    leaves, others = np.random.default_rng(0).integers(0, 4, (2, 9, 30), dtype=np.int32)
    expected = (leaves[:, :, None] == others[:, None, :]).mean(axis=0)
    assert np.array_equal(proximity(leaves, others), expected)
