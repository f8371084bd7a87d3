import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.rcompat.random import independent_seed, permutation, private_stream, resolve_seed
from rtree.rcompat.stream import Stream, skip

RECORDED = json.loads((Path(__file__).parent / "reference" / "random.json").read_text())


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case["name"])
def test_values_and_the_stream_afterwards_equal_r(case):
    rt.set_seed(case["seed"])
    values = getattr(rt, case["name"])(**case["arguments"]).tolist()
    assert len(values) == case["length"]
    assert (values[:10], values[-10:]) == (case["head"], case["tail"])
    assert rt.runif(1)[0] == case["next_draw"]


def test_the_generator_equals_numpys():
    stream = Stream.seeded(5)
    oracle = np.random.MT19937()
    oracle.state = {"bit_generator": "MT19937", "state": {"key": stream.words, "pos": 624}}
    assert np.array_equal(stream.uniforms(5000), oracle.random_raw(5000) / 2**32)


@pytest.mark.parametrize("count", [0, 1, 623, 624, 625, 10_000])
def test_skipping_equals_drawing(count):
    drawn = Stream.seeded(1)
    skipped = drawn.copy()
    skip(skipped, count)
    assert np.array_equal(skipped.uniforms(700), drawn.uniforms(count + 700)[count:])


def test_a_word_of_zero_still_gives_a_positive_draw():
    assert 0 < Stream(np.zeros(624, np.uint32), np.zeros(1, np.int64)).uniforms(1)[0] < 2**-32


@pytest.mark.parametrize("kind", [pd.Index, pd.Series, pd.Categorical, np.array])
def test_sample_keeps_the_kind_of_sequence(kind):
    values = kind(list("abcdefghij"))
    rt.set_seed(1126)
    drawn = rt.sample(values, 3)
    assert type(drawn) is type(values)
    assert list(drawn) == ["b", "j", "c"]


def test_a_sequence_of_one_number_is_not_a_range():
    assert rt.sample([7]).tolist() == [7]


def test_a_fractional_population_is_rounded_down():
    assert set(rt.sample(2.5, 200, replace=True)) == {1, 2}


def test_nothing_repeats_without_a_seed():
    assert rt.runif(3).tolist() != rt.runif(3).tolist()
    assert len({resolve_seed(None) for _ in range(3)}) > 1


def test_a_fit_uses_the_stream_only_after_set_seed_and_without_its_own_seed():
    rt.set_seed(1)
    assert resolve_seed(None) is None
    assert resolve_seed(0) == 0
    rt.set_seed(None)
    assert isinstance(resolve_seed(None), int)


def test_independent_seeds_follow_set_seed():
    rt.set_seed(1)
    first, second = independent_seed(None), independent_seed(None)
    rt.set_seed(1)
    assert independent_seed(9) == 9
    assert independent_seed(None) == first != second


def test_permutation():
    rt.set_seed(1126)
    assert permutation(10, 3).tolist() == permutation(10, 3).tolist()
    assert (permutation(10, None) + 1).tolist() == [2, 10, 3, 1, 5, 6, 9, 7, 4, 8]


def test_threads_take_whole_turns():
    rt.set_seed(1)
    in_turn = sorted(tuple(rt.runif(50_000)[[0, -1]]) for _ in range(16))
    rt.set_seed(1)
    with ThreadPoolExecutor(4) as pool:
        at_once = sorted(pool.map(lambda _: tuple(rt.runif(50_000)[[0, -1]]), range(16)))
    assert at_once == in_turn


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.set_seed("a"), "seed must be a finite number"),
        (lambda: rt.set_seed(2**31), "seed must be at most"),
        (lambda: resolve_seed(-1), "seed must be at least 0"),
        (lambda: rt.sample(3, 4), "replace=True"),
        (lambda: rt.sample([], 1, True), "nothing to draw"),
        (lambda: rt.sample(3, -1), "size must be at least 0"),
        (lambda: rt.sample(pd.DataFrame({"a": [1]})), "df.index"),
        (lambda: rt.sample({1, 2}), "flat sequence"),
        (lambda: rt.sample(3, prob=[1, 2]), "2 weights, but x has 3"),
        (lambda: rt.sample(2, prob=[1, -1]), "negative"),
        (lambda: rt.sample(2, prob=[1, 0]), "1 positive weights"),
        (lambda: rt.sample(2, prob=[1, np.nan]), "none missing"),
        (lambda: rt.sample(2, prob=[1e308, 1e308]), "Scale them down"),
        (lambda: rt.runif(1, 2, 1), "min must not be above max"),
        (lambda: rt.rnorm(1, sd=-1), "sd must not be negative"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(rt.ArgumentError, match=message):
        call()


def test_a_sample_of_zero_is_empty():
    assert len(rt.sample(0)) == 0


def test_a_private_stream_is_its_threads_own_and_leaves_rs_alone():
    def draws(seed):
        with private_stream(seed):
            return [rt.runif(1)[0] for _ in range(200)]

    rt.set_seed(3)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(draws, range(4)))
    assert found == [Stream.seeded(seed).uniforms(200).tolist() for seed in range(4)]
    assert rt.runif(1)[0] == found[3][0]


def test_a_binomial_of_a_huge_size_has_the_right_variance():
    rt.set_seed(1)
    assert rt.rbinom(100_000, 2e9, 0.5).var() == pytest.approx(5e8, rel=0.02)


@pytest.mark.parametrize("decades", [0, 3, 40])
def test_weighted_draws_without_replacement_follow_a_running_sum(decades):
    weights = 10 ** (-decades * np.linspace(0, 1, 300)) * np.linspace(2, 1, 300)
    rt.set_seed(decades)
    shares, items, total, expected = list(weights / weights.cumsum()[-1]), list(range(300)), 1, []
    for uniform in rt.runif(300):
        at = np.cumsum(shares[:-1]).searchsorted(total * uniform)
        total -= shares.pop(at)
        expected.append(items.pop(at) + 1)
    rt.set_seed(decades)
    assert list(rt.sample(300, prob=weights)) == expected
