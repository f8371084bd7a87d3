import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.reference.datasets import load

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parent / "reference/splits.json.gz").read_bytes())
)


def row_numbers(result):
    if isinstance(result, dict):
        return {name: row_numbers(part) for name, part in result.items()}
    if isinstance(result, pd.Index):
        return (result + 1).tolist()
    return (np.flatnonzero(result) + 1 if result.dtype == bool else result).tolist()


@pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")
@pytest.mark.parametrize("case", RECORDED, ids=lambda case: f"{case['name']}-{case['column']}")
def test_rows_and_the_stream_afterwards_equal_r(case):
    data = load(case["data"]).reset_index(drop=True)
    data["row"], expected = data.index + 1, case["rows"]
    function, arguments = getattr(rt, case["name"]), case["arguments"] or {}
    rt.set_seed(case["seed"])
    if function is rt.initial_split:
        split = function(data, strata=case["column"], **arguments)
        result = rt.training(split)["row"]
        assert rt.testing(split).equals(data.drop(result.index))
    elif function in (rt.upSample, rt.downSample):
        result = function(data[["row"]], data[case["column"]])["row"]
    else:
        result = function(data[case["column"]], **arguments)
    if function is rt.createDataPartition and "times" not in arguments:
        expected = expected["Resample1"]
    assert row_numbers(result) == expected
    assert rt.runif(1)[0] == case["next_draw"]


RARE = pd.Series([0] * 190 + [1] * 10)


@pytest.mark.parametrize(
    "split",
    [
        lambda: rt.createDataPartition(RARE),
        lambda: rt.createFolds(RARE, k=2)["Fold1"],
        lambda: rt.training(rt.initial_split(RARE.to_frame("y"), 0.5, "y")).index,
    ],
)
def test_a_rare_value_is_stratified_or_on_rs_stream_warned_of(split):
    assert {RARE[split()].sum() for _ in range(20)} == {5}
    rt.set_seed(1)
    with pytest.warns(rt.RtreeWarning, match="not stratified"):
        split()


def test_folds_refuse_a_missing_response():
    with pytest.raises(rt.DataError, match="y is missing in 1 row"):
        rt.createFolds(["a", "b", None, "a", "b"], k=2)


@pytest.mark.parametrize("k", [2, 7, None])
def test_group_folds_are_all_filled_and_keep_groups_whole(k):
    groups = np.arange(40) % 8
    for seed in range(10):
        rt.set_seed(seed)
        masks = list(rt.groupKFold(groups, k).values())
        assert len(masks) == (k or 8)
        assert (np.sum(~np.array(masks), axis=0) == 1).all()
        assert not any(set(groups[mask]) & set(groups[~mask]) for mask in masks)


@pytest.mark.parametrize(("sampler", "size"), [(rt.downSample, 1), (rt.upSample, 3)])
def test_samplers_ignore_an_unused_level_and_keep_a_predictor_named_y(sampler, size):
    classes = pd.Categorical(list("abbb"), categories=list("bza"))
    sample = sampler(pd.DataFrame({"y": [1, 2, 2, 2]}), classes)
    assert sample.to_dict("list") == {
        "y": [2] * size + [1] * size,
        "Class": ["b"] * size + ["a"] * size,
    }


@pytest.mark.parametrize("split", [rt.sample_split, rt.createDataPartition, rt.createFolds])
def test_a_data_frame_is_refused(split):
    with pytest.raises(rt.ArgumentError, match=r"is a data frame.*Pass the response column"):
        split(rt.data("iris"))


def test_sample_split_never_parts_a_group():
    groups = np.arange(150) % 40
    mask = rt.sample_split(rt.data("iris")["Species"], 0.7, groups)
    assert not set(groups[mask]) & set(groups[~mask])
    assert 0 < mask.sum() < 150


def test_many_small_strata_are_warned_of():
    with pytest.warns(rt.RtreeWarning, match="takes 100% of the rows, not 80%"):
        rt.sample_split(np.arange(100) // 2, 0.8)


@pytest.mark.parametrize(
    "y",
    [
        ["a", "b"] * 10,
        [True, False] * 10,
        pd.array([1, 2, 3, 4] * 5, "Int64"),
        pd.date_range("2020-01-01", periods=20),
        pd.DataFrame({"y": ["a", "b"] * 10}),
    ],
)
def test_any_column_type_splits(y):
    assert 10 <= rt.createDataPartition(y).sum() <= 13
    assert 8 <= rt.sample_split(y, 0.5).sum() <= 10
    assert set(rt.createFolds(y, k=2, list=False)) == {1, 2}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.createDataPartition(RARE, p=70), "p must be at most 1"),
        (lambda: rt.createDataPartition("churn"), "Pass the column itself"),
        (lambda: rt.createFolds([1]), "needs two"),
        (lambda: rt.createResample(RARE.set_axis([0] * 200)), "repeats labels"),
        (lambda: rt.createResample(np.zeros(10**4), 10**6), "2 GB"),
        (lambda: rt.groupKFold(RARE, 3), "only 2 groups"),
        (lambda: rt.createTimeSlices(RARE, 200), "need 201 rows"),
        (lambda: rt.sample_split(RARE, 200), "number of rows below 200"),
        (lambda: rt.initial_split(rt.data("iris"), 1), "one part with none"),
        (lambda: rt.initial_split(rt.data("iris"), strata="Specie"), "Species"),
        (lambda: rt.training(RARE), "initial_split"),
        (lambda: rt.upSample(RARE.to_frame("Class"), RARE), "already has a column"),
        (lambda: rt.downSample(RARE.to_frame("a"), RARE[::-1]), "different indexes"),
        (lambda: rt.rbinom(1, 1.5, 0.5), "whole numbers"),
        (lambda: rt.rbinom(1, 1, 2), "from 0 to 1"),
        (lambda: rt.rexp(1, 0), "positive"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call()
