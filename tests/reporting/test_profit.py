import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rtree as rt
from rtree.columns.source import Source
from rtree.metrics.cutoffs import Stakes
from rtree.reporting.analysis import profit
from rtree.reporting.arguments.stakes import read_values
from tests.reporting.test_report import Page, customers, quick

STAKES = {"cost": 10, "value": "fee", "save_rate": 0.4}


def valued(n=600):
    data = customers(n)
    data["fee"] = np.random.default_rng(3).lognormal(4.5, 1, n).round(2)
    data.loc[data.index[::15], "fee"] = np.nan
    data.loc[data.index[1::15], "fee"] = -50
    return data


def gains(result, data, model):
    """Return the expected and the realised gain of calling each test row."""
    is_tested = result.split == "test"
    worth = 0.4 * data["fee"][is_tested].fillna(data["fee"][~is_tested].mean())
    return result.predictions[model] * worth - 10, (data["churn"][is_tested] == "yes") * worth - 10


def test_expected_gain_decides_whom_to_call():
    data = valued()
    result = quick(data, "churn ~ calls + plan", **STAKES)
    for model in result.comparison.index:
        expected, realised = gains(result, data, model)
        earned = 1000 * realised * (expected > 0)
        margin = 1.959964 * earned.sem()
        assert_allclose(
            result.profit.loc[model, ["share", "profit", "low", "high"]],
            [(expected > 0).mean(), *(earned.mean() + np.array([0, -margin, margin]))],
        )
    assert result.profit.loc["everyone", "profit"] == pytest.approx(1000 * realised.mean())
    assert "whose expected gain is above zero" in Page(result.html).text


@pytest.mark.filterwarnings("ignore:.text. is text that holds numbers")
def test_values_may_be_text_and_infinite_ones_are_missing():
    source = Source({"text": ["12.5", None, " -3"], "number": [12.5, np.inf, -3]})
    for name in source.names:
        assert_allclose(read_values(source, name), [12.5, np.nan, -3])


def test_the_test_rows_get_their_share_of_the_capacity():
    data = valued()
    result = quick(data, **STAKES, capacity=50)
    expected, realised = gains(result, data, "glm")
    assert result.profit.loc["glm", "share"] == pytest.approx(50 / 600)
    best = expected.nlargest(10).index
    assert result.profit.loc["glm", "profit"] == pytest.approx(1000 * realised[best].sum() / 120)
    assert "Act on the 50 rows with the highest expected gain" in Page(result.html).text


def test_each_period_has_its_own_capacity():
    data = valued(1000).assign(month=np.arange(1000) // 100)
    result = quick(data, **STAKES, capacity=5, time="month")
    expected, realised = gains(result, data, "glm")
    is_called = expected.groupby(data["month"]).rank(ascending=False) <= 5
    assert len(set(result.validation.tested_periods)) == 2
    assert result.profit.loc["glm", "profit"] == pytest.approx(1000 * (realised * is_called).mean())
    assert "about 5 of 100 rows in a period" in Page(result.html).text


def test_a_second_table_is_one_period():
    data = valued(900)
    result = quick(data[:600], test=data[600:], **STAKES, capacity=15)
    assert result.profit.loc["glm", "share"] == pytest.approx(15 / 300)


def test_rows_tied_at_the_capacity_share_the_last_calls():
    rows, stakes = np.arange(6), Stakes(1, 10, capacity=4)
    tested = profit.Tested(stakes, rows < 2, rows, None, 0 * rows, np.array([12.0]))
    calls = tested.calls(np.array([0.5, 0.9, 0.5, 0.5, 0.5, 0.3]), 0.2)
    assert calls.tolist() == [0.25, 1, 0.25, 0.25, 0.25, 0]


def test_a_save_rate_scales_the_benefit():
    halved = quick(customers(), cost=10, benefit=100, save_rate=0.5)
    assert halved.profit.equals(quick(customers(), cost=10, benefit=50).profit)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": 1, "benefit": 5, "value": "fee"}, "not both"),
        ({"value": "fee"}, "Give both"),
        ({"save_rate": 0.3}, "to use save_rate"),
        ({"capacity": 10}, "to use capacity"),
        (STAKES | {"save_rate": 30}, "0.3 for 30%"),
        (STAKES | {"save_rate": 0}, "above 0"),
        (STAKES | {"capacity": 0}, "at least 1"),
        (STAKES | {"capacity": 2.5}, "whole number"),
        (STAKES | {"value": 100}, "use benefit"),
        (STAKES | {"value": "fees"}, "Did you mean 'fee'"),
        (STAKES | {"value": "plan"}, "text that is not a number"),
        (STAKES | {"value": "day"}, "dates"),
        (STAKES | {"value": "paid"}, "true and false"),
        (STAKES | {"value": "debt"}, "no amount above 0"),
    ],
)
def test_bad_stakes_are_explained(options, message):
    data = valued().assign(day=pd.Timestamp("2024-01-01"), paid=True, debt=-1.0)
    with pytest.raises(rt.RtreeError, match=message):
        quick(data, **options)
