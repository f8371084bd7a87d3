"""Many plain columns are read as blocks, and must come out as they do one by one."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.frame.model_frame import model_frame
from rtree.frame.schema import FEWEST_COLUMNS_FOR_BLOCKS


def test_blocks_equal_single_columns():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30, FEWEST_COLUMNS_FOR_BLOCKS + 9))).add_prefix("x")
    frame = frame.assign(x3=np.arange(30), x5=list("abc") * 10, x7=frame["x7"] > 0, y=frame["x0"])
    rows = model_frame("y ~ . + log(x3 + 1)", frame)
    other = frame.astype({"x1": "Float64", "x3": "int8", "x9": object}).iloc[:, ::-1]
    np.testing.assert_array_equal(rows.schema.encode(other)[0], rows.x)
    with pytest.raises(rt.RtreeError, match="x20"):
        rows.schema.encode(frame.drop(columns="x20"))
