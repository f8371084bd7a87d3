import numpy as np
import pandas as pd
import polars as pl
import pytest

import rtree as rt

DATA = pd.DataFrame(
    {
        "count": pd.array([1, None, 2, 9, 4], dtype="Int64"),
        "text": ["Yes", "no", None, "Yes", "no"],
        "level": pd.Categorical(["a", "b", "b", None, "a"], ["b", "a"]),
        "flag": [True, True, False, None, True],
        "day": pd.to_datetime([1, 3, 3, None, 9], unit="D"),
    },
    index=[0, 0, 1, 1, 2],
)


def test_roughfix_fills_medians_and_first_commonest_levels():
    before, filled = DATA.copy(), rt.na_roughfix(DATA)
    assert (filled["count"].iloc[1], filled["text"].iloc[2]) == (3, "no")
    assert filled.iloc[3, 2:].tolist() == ["b", True, pd.Timestamp("1970-01-04")]
    assert filled["level"].dtype == DATA["level"].dtype
    pd.testing.assert_frame_equal(DATA, before)


def test_roughfix_takes_a_series_or_a_matrix():
    assert rt.na_roughfix(pd.Series([1, None, 2])).tolist() == [1, 1.5, 2]
    assert rt.na_roughfix(np.array([[1, np.nan], [2, 5]])).tolist() == [[1, 5], [2, 5]]
    with pytest.raises(rt.DataError, match="'x' has only missing values"):
        rt.na_roughfix({"x": [np.nan]})


def test_omit_and_fail():
    assert rt.na_omit(DATA)["count"].tolist() == [1, 4]
    assert rt.na_omit(pl.DataFrame({"x": [1, None]}))["x"].tolist() == [1]
    with pytest.raises(rt.DataError, match="missing values in 'count', 'text'"):
        rt.na_fail(DATA)


def test_na_rpart_needs_the_response_and_any_predictor():
    assert len(rt.na_rpart(DATA)) == 4
    assert len(rt.na_rpart(DATA[["text", "level", "flag"]])) == 3
