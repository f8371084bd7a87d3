import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.columns.source import Source
from rtree.resampling.periods import read_periods

MONTHS = pd.date_range("2023-09-01", periods=14, freq="MS")
DAYS = pd.date_range("2023-12-20", periods=30, freq="3D")


def codes(times):
    return read_periods("when", Source(pd.DataFrame({"when": times}))).codes


@pytest.mark.parametrize(
    "ascending",
    [
        MONTHS,
        MONTHS.date,
        MONTHS.to_period("M"),
        MONTHS.tz_localize("Asia/Tokyo"),
        pd.Categorical(MONTHS),
        pd.Categorical(MONTHS.to_period("M")),
        *map(MONTHS.strftime, ["%Y-%m", "%b %Y", "%B, %Y", "%m/%Y", "%Y%m", "%b-%y", "%Y %b"]),
        *map(MONTHS.strftime, ["%d/%m/%Y", "%YM%m"]),
        *map(DAYS.strftime, ["%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%b %d, %Y", "%Y-%m-%dT%H:%M"]),
        [f"{month.year}.{month.month}" for month in MONTHS],
        pd.Categorical(MONTHS.strftime("%b %Y")),
        pd.Categorical(MONTHS.strftime("%b %Y"), ordered=True),
        ["Q3 2023", "Q4 2023", "Q1 2024"],
        ["2023-W52", "2024-W1", "2024-W10"],
        [f"P{number}" for number in range(1, 13)],
        ["-10", "-2", "1.5", "3", "20"],
        [-1.5, 2, 10],
        pd.Categorical(["Nov", "Dec", "Jan"], ["Nov", "Dec", "Jan"], ordered=True),
        pd.Categorical(["early", "late"], ordered=True),
    ],
)
def test_times_are_put_in_order(ascending):
    order = np.random.default_rng(0).permutation(2 * len(ascending)) % len(ascending)
    assert codes(pd.Series(ascending).iloc[order]).tolist() == order.tolist()


@pytest.mark.parametrize(
    "times",
    [
        ["Nov", "Dec", "Jan"],
        pd.Categorical(["Nov", "Dec", "Jan"], ordered=True),
        ["Q4", "Q1", "Q2", "Q3"],
        ["W51", "W52", "W01"],
        ["spring", "summer"],
        ["01/02/2024", "02/01/2024"],
        ["Mar 01", "Mar 08", "Apr 05"],
        ["2024-03", "total"],
        ["01/02/24", "01/03/24"],
    ],
)
def test_an_order_in_doubt_is_refused(times):
    with pytest.raises(rt.RtreeError, match="order in time of 'when' is not certain"):
        codes(times)


def test_blanks_are_missing_and_spellings_of_one_period_agree():
    assert codes(["2024-3", " ", None, "2024-03", "2023-12"]).tolist() == [1, -1, -1, 1, 0]
    with pytest.raises(rt.RtreeError, match="two or more"):
        codes(["2024-03", None])
