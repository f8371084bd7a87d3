import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rtree as rt
from rtree.columns.source import as_pandas
from rtree.frame.model_frame import model_frame

NAN = np.nan
DAYS = [dt.date(1970, 1, 3), None, dt.date(1969, 12, 31)]
TIMES = [dt.datetime(1970, 1, 1, 0, 1, 0, 500_000), None, dt.datetime(1970, 1, 2)]
WORDS = ["Yes", None, "no"]


def arrow(values, kind=None):
    return pd.arrays.ArrowExtensionArray(pa.array(values, kind))


NUMBERS = ("numeric", (), [3, NAN, 1])
FLAGS = ("logical", (), [1, NAN, 0])
TEXT = ("factor", ("no", "Yes"), [1, NAN, 0])
DECLARED = ("factor", ("Yes", "unused", "no"), [0, NAN, 2])
DATES = ("date", (), [2, NAN, -1])
SECONDS = ("datetime", (), [60.5, NAN, 86400])
CASES = [
    *[
        (pd.Series([3, None, 1], dtype=dtype), NUMBERS)
        for dtype in ("float32", "Int8", "UInt64", "Float64", "int64[pyarrow]", object, "Sparse")
    ],
    (pd.Series([Decimal(3), pd.NA, 1.0]), NUMBERS),
    (pd.to_timedelta([3, None, 1], unit="D"), NUMBERS),
    *[
        (pd.Series([True, None, False], dtype=t), FLAGS)
        for t in (object, "boolean", "bool[pyarrow]")
    ],
    *[
        (pd.Series(WORDS, dtype=t), TEXT)
        for t in (None, object, "string[python]", "string[pyarrow]")
    ],
    (arrow(WORDS, pa.large_string()), TEXT),
    (pd.Categorical(WORDS, DECLARED[1]), DECLARED),
    (arrow(pa.array(pd.Categorical(WORDS, DECLARED[1]))), DECLARED),
    *[(pd.Series(DAYS, dtype=t), DATES) for t in (object, "M8[s]", "M8[ns]", "date32[pyarrow]")],
    (pd.PeriodIndex(DAYS, freq="D"), DATES),
    (pd.Series(TIMES, dtype="M8[ms]"), SECONDS),
    (pd.DatetimeIndex(TIMES, tz="UTC").tz_convert("Asia/Tokyo"), SECONDS),
    (
        pd.IntervalIndex.from_tuples([(1, 2), NAN, (0, 1)]),
        ("factor", ("(0.0, 1.0]", "(1.0, 2.0]"), TEXT[2]),
    ),
]
COMMON = [([3, None, 1], NUMBERS), ([True, None, False], FLAGS), (WORDS, TEXT), (DAYS, DATES)]
TABLES = [
    *[(pd.DataFrame({"y": [1, 2, 3], "x": x}), expected) for x, expected in CASES],
    *[
        (make({"y": [1, 2, 3], "x": x}), expected)
        for make in (dict, pl.DataFrame, pa.table)
        for x, expected in [*COMMON, (TIMES, SECONDS), ([Decimal(3), None, Decimal(1)], NUMBERS)]
    ],
    (pl.DataFrame({"y": [1, 2, 3], "x": pl.Series(WORDS, dtype=pl.Categorical)}), TEXT),
    (pl.DataFrame({"y": [1, 2, 3], "x": pl.Series(WORDS, dtype=pl.Enum(DECLARED[1]))}), DECLARED),
    (pa.table({"y": [1, 2, 3], "x": pd.Categorical(WORDS, DECLARED[1])}), DECLARED),
]


@pytest.mark.parametrize(("table", "expected"), TABLES)
def test_every_type_of_every_table(table, expected):
    kind, levels, values = expected
    frame = model_frame("y ~ x", table)
    assert frame.schema.predictors[0][1:4] == (levels, False, kind)
    np.testing.assert_array_equal(frame.x[0], values)
    converted = as_pandas(table)
    for row in range(3):
        np.testing.assert_array_equal(frame.schema.encode(converted[row : row + 1])[0], values[row])
    long = pd.concat([converted] * 20)
    np.testing.assert_array_equal(frame.schema.encode(long)[0][0], values * 20)
    assert frame.schema.encode(converted[:0])[0].shape == (1, 0)


@pytest.mark.parametrize("values", [[1, "a"], [1j, 2j], [b"a", b"b"], [[1], [2]]])
def test_mixed_or_strange_values_are_shown(values):
    with pytest.raises(rt.DataError, match=r"'x' must hold only.*but it has"):
        model_frame("y ~ x", pd.DataFrame({"y": [1, 2], "x": values}))


def test_text_is_in_dictionary_order():
    levels = ["<=50K", "10", "a", "A", "no", "Yes"]
    frame = model_frame("y ~ x", {"y": range(6), "x": sorted(levels)})
    assert list(frame.schema.predictors[0].levels) == levels


def test_numbers_and_blanks_are_numbers_at_fit_and_predict():
    data = pd.DataFrame({"y": [1, 2, 3], "x": ["1.5", " ", "2e3"]})
    with pytest.warns(rt.RtreeWarning, match="'x' is text that holds numbers"):
        frame = model_frame("y ~ x", data)
    np.testing.assert_array_equal(frame.x[0], [1.5, NAN, 2000])
    with pytest.warns(rt.RtreeWarning, match="'x' is text that holds numbers"):
        assert frame.schema.encode(data[:1])[0] == 1.5
    with pytest.raises(rt.DataError, match="'x' should hold numbers, but has the text 'n/a'"):
        frame.schema.encode({"x": ["1", "n/a"]})


@pytest.mark.parametrize("x", [["01", "02", "03"], pd.Categorical(["1", " ", "2"])])
def test_codes_without_blanks_and_categoricals_stay_levels(x):
    assert model_frame("y ~ x", {"y": [1, 2, 3], "x": x}).schema.n_levels.tolist() == [3]


def test_long_integers_stay_distinct_levels():
    x = pd.Categorical([10**18 + 1, 10**18 + 2])
    schema = model_frame("y ~ x", {"y": [1, 2], "x": x}).schema
    assert schema.encode(pd.DataFrame({"x": [10**18 + 2]}))[0].tolist() == [[1]]


def test_dates_in_expressions():
    data = pd.DataFrame({"y": [1, 2, 3], "day": DAYS, "time": TIMES})
    frame = model_frame(
        "y ~ I(time - day) + I(day > '1970-01-01') + I(day - as.Date('1970-01-02'))", data
    )
    assert frame.x[:, 2].tolist() == [2, 0, -2]
