import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.columns.source import Source
from rtree.resampling.repeats.near_copies import find_near_copies
from tests.reference.datasets import load
from tests.reporting.panels import drifting


def near_copies_of(data):
    source = Source(data)
    columns = {name: source.read(name) for name in source.names if name != "churn"}
    return find_near_copies(columns, (data["churn"] == data["churn"].iloc[0]).to_numpy())


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"n_steady": 2, "drift": 0.002},
        {"n_steady": 4, "n_noisy": 8},
        {"n_steady": 8, "drift": 0.15},
        {"n": 1000, "months": 2, "drift": 0.005},
        {"n": 60, "months": 60},
        {"n": 600, "months": 4, "rate": 0.06},
    ],
    ids=str,
)
def test_drifting_customers_stay_whole(shape):
    data, who = drifting(**shape)
    links = near_copies_of(data).links
    assert (pd.Series(links).groupby(who).nunique() == 1).mean() > 0.9
    assert len(set(links)) > 0.4 * len(set(who))


@pytest.mark.parametrize("seed", range(3))
def test_sharp_real_effects_are_not_customers(seed):
    data = pd.DataFrame(np.random.default_rng(seed).random((2000, 4)), columns=list("abcd"))
    for churn in (data.a + data.b > 1, (data.a * 6).astype(int) % 2 == (data.b > 0.5)):
        assert not near_copies_of(data.assign(churn=churn))


@pytest.mark.parametrize("name", ["mlc_churn", "wa_churn"])
def test_one_row_a_customer_has_no_near_copies(name):
    assert not near_copies_of(load(name))


def test_the_report_does_not_flatter_drifting_snapshots():
    result = rt.report("churn ~ .", drifting(600)[0], ntree=30, seed=1)
    assert result.comparison["auc"].max() < 0.62
    assert "small clusters" in result.html
