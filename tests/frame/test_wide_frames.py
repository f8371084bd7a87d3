"""Many plain columns are read as blocks, and must come out as they do one by one."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.frame.model_frame import model_frame
from rtree.frame.schema import FEWEST_COLUMNS_FOR_BLOCKS


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30, FEWEST_COLUMNS_FOR_BLOCKS + 9))).add_prefix("x")
    frame.loc[4, "x1"] = np.nan
    return frame.assign(x3=np.arange(30), x5=list("abc") * 10, x7=frame["x7"] > 0, y=frame["x0"])


@pytest.mark.parametrize("nullable", ["float64", "Float64", "double[pyarrow]", "Sparse[float64]"])
def test_blocks_equal_single_columns(frame, nullable):
    rows = model_frame("y ~ . + log(x3 + 1)", frame)
    other = frame.astype({"x1": nullable, "x3": "int8", "x9": object}).iloc[:, ::-1]
    np.testing.assert_array_equal(rows.schema.encode(other)[0], rows.x)


def test_columns_may_be_labelled_by_numbers(frame):
    numbered = frame.set_axis([*range(frame.shape[1] - 1), "y"], axis="columns")
    rows = model_frame("y ~ .", numbered)
    np.testing.assert_array_equal(rows.schema.encode(numbered)[0], rows.x)


def test_unused_columns_are_zero_and_may_be_absent(frame):
    rows = model_frame("y ~ .", frame)
    x, _ = rows.schema.encode(frame.drop(columns="x0"), used=range(2, len(rows.x)))
    np.testing.assert_array_equal(x, np.vstack([np.zeros((2, 30)), rows.x[2:]]))


def test_absent_and_repeated_columns_are_named(frame):
    schema = model_frame("y ~ .", frame).schema
    for wrong in (frame.drop(columns="x20"), pd.concat([frame, frame["x20"]], axis="columns")):
        with pytest.raises(rt.DataError, match="x20"):
            schema.encode(wrong)


def test_other_columns_are_left_alone(frame):
    rows = model_frame("y ~ .", frame)
    frame.insert(9, b"\xff", 1.0)
    strict = frame.assign(id=1).set_flags(allows_duplicate_labels=False)
    np.testing.assert_array_equal(rows.schema.encode(strict)[0], rows.x)
