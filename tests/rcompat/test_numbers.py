"""Sums, number formats and collation against R's recorded answers."""

import gzip
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest

from rtree.rcompat.collation import collate
from rtree.rcompat.number_format import display_width, format_numbers, pad, r_round, signif
from rtree.rcompat.sums import r_cumsum, r_mean, r_sum, r_var

R = json.loads(gzip.decompress((Path(__file__).parent / "reference/numbers.json.gz").read_bytes()))


class TestSums:
    def test_equal_r_to_the_last_bit(self):
        for case in R["sums"]:
            x = np.array(case["x"])
            assert (r_sum(x), r_mean(x), r_var(x)) == (case["sum"], case["mean"], case["var"])
            assert r_cumsum(x).tolist() == case["cumsum"]

    def test_mean_of_integers(self):
        for case in R["whole_means"]:
            assert r_mean(np.array(case["x"])) == case["mean"]

    def test_the_running_total_has_64_bits_and_rounds_to_even(self):
        assert r_sum([2.0**63, 1, -(2.0**63)]) == 1
        assert r_sum([2.0**64, 1, -(2.0**64)]) == 0
        assert r_sum([2.0**64, 3, -(2.0**64)]) == 4
        assert r_sum([-(2.0**64), -3, 2.0**64]) == -4

    def test_extremes(self):
        assert r_mean([1e308, 1e308]) == 1e308
        assert r_sum([1e308, 1e308]) == math.inf
        assert r_sum([5e-324, 5e-324]) == 1e-323
        assert r_sum([1, math.inf]) == r_mean([1, math.inf]) == math.inf
        assert r_sum([]) == 0
        assert np.isnan([r_mean([]), r_var([1]), r_sum([1, math.nan]), r_var([1, math.inf])]).all()


def test_format_equals_r():
    for case in R["formats"]:
        assert format_numbers(case["x"], case["digits"], case["nsmall"]) == case["text"], case


def test_format_of_values_that_are_not_numbers():
    assert format_numbers([-0.0, math.nan, -math.inf, 1.5]) == [" 0.0", "  NA", "-Inf", " 1.5"]
    assert format_numbers([math.nan], missing="NaN") == ["NaN"]
    assert format_numbers([]) == []


def test_near_ties_round_as_in_r():
    near_ties = (np.arange(1, 1000) + 0.5) / 1000
    assert signif(near_ties, 3).tolist() == R["rounding"]["near_ties"]["signif"]
    assert r_round(near_ties, 3).tolist() == R["rounding"]["near_ties"]["round"]


def test_other_numbers_round_as_in_r():
    recorded = R["rounding"]["others"]
    assert [r_round(x, 2) for x in recorded["x"]] == recorded["round"]
    for x, expected in zip(recorded["x"], recorded["signif"], strict=True):
        if 1e-18 < abs(x) < 1e22:  # where the power of ten is exact
            assert signif(x, 4) == expected
        assert f"{signif(x, 4):.15g}" == f"{expected:.15g}"


def test_padding_counts_terminal_cells():
    assert display_width("男a") == 3
    assert pad("男", 3, "left") == " 男"
    assert pad("long", 2, "right") == "long"


@pytest.mark.parametrize("ordered", R["collated"], ids=["ASCII", "accented"])
def test_collation_equals_r(ordered):
    assert collate(random.Random(1).sample(ordered, len(ordered))) == ordered


def test_one_accented_label_does_not_reorder_the_others():
    ordered = R["collated"][0]
    assert collate(["Ω", *reversed(ordered)]) == [*ordered, "Ω"]
