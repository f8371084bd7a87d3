import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.columns.source import Source
from rtree.resampling.repeats.customers import find_customers
from tests.reference.datasets import load
from tests.reporting.panels import coarse, regions, snapshots


def customers_of(data, outcome="churn"):
    source, is_event = Source(data), (data[outcome] == data[outcome].iloc[0]).to_numpy()
    columns = {name: source.read(name) for name in source.names if name != outcome}
    return find_customers(columns, is_event)


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"months": 2},
        {"months": 13, "extra": ["number_key"]},
        {"n": 60, "months": 60, "extra": ["month"]},
        {"n": 4000, "fixed": "whole"},
        {"n": 6000, "fixed": "whole", "months": 3},
        {"n": 80, "months": 36, "outcome": "last", "extra": ["tenure", "calls"]},
        {"outcome": "last"},
        {"outcome": "last", "months": 36, "fixed": "whole"},
        {"outcome": "last", "unbalanced": True, "extra": ["date", "calls", "late"]},
        {"outcome": "onwards", "months": 36, "extra": ["late"]},
        {"unbalanced": True, "months": 12, "extra": ["tenure", "upgraded"]},
        {"fixed": "coarse", "extra": ["calls", "late"]},
        {"fixed": "flags", "extra": ["month"]},
        {"fixed": "few", "extra": ["month", "tenure"]},
        {"fixed": "none", "extra": ["text_key"]},
        {"fixed": "none", "outcome": "last", "extra": ["number_key", "month"]},
    ],
    ids=str,
)
def test_no_customer_is_split_and_few_are_merged(shape):
    data, who = snapshots(**shape)
    links = customers_of(data).links
    assert pd.Series(links).groupby(who).nunique().max() == 1
    assert len(set(links)) > 0.6 * len(set(who))


@pytest.mark.parametrize("seed", range(3))
def test_places_plans_and_profiles_are_not_customers(seed):
    for n_regions in (20, 60, 300):
        assert not customers_of(regions(3000, n_regions, seed=seed))
        assert not customers_of(regions(3000, n_regions, attributes=True, seed=seed))
    for n_columns, n_levels in ((3, 8), (6, 3), (12, 2)):
        for related in (0, 2):
            assert not customers_of(coarse(2000, n_columns, n_levels, related=related, seed=seed))


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("mlc_churn", "churn"),
        ("wa_churn", "churn"),
        ("HouseVotes84", "Class"),
        ("PimaIndiansDiabetes", "diabetes"),
    ],
)
def test_public_data_have_no_repeated_customers(name, outcome):
    assert not customers_of(load(name), outcome)


@pytest.mark.parametrize(
    ("formula", "extra"),
    [("churn ~ . - text_key", ["text_key"]), ("churn ~ .", ["number_key"]), ("churn ~ .", [])],
)
def test_snapshots_of_a_random_outcome_are_not_predicted(formula, extra):
    data, who = snapshots(months=13, extra=extra)
    result = rt.report(formula, data, ntree=25, seed=1, cost=1, benefit=4)
    assert result.split.groupby(who).nunique().max() == 1
    assert set(result.importance.index) == {"age", "fee", "usage"}
    assert "The same customers appear in several rows" in result.html
    # About 60 customers are tested, however many rows they have.
    table = result.comparison.loc["forest"]
    assert table["auc_low"] < 0.5 < table["auc_high"]
    assert table["auc_high"] - table["auc_low"] > 0.2
    everyone = result.profit.loc["everyone"]
    assert everyone["high"] - everyone["low"] == pytest.approx(4 * 4000 * np.sqrt(0.21 / 60), 0.2)


@pytest.mark.parametrize("held", ["long", "respelled", "index", "two indexes"])
def test_a_key_is_found_however_it_is_held(held):
    data, who = snapshots(fixed="none")
    text = np.char.add("k", who.astype(str))
    data = {
        "long": data.assign(key=2**60 + who),
        "respelled": data.assign(key=np.where(data["usage"] > 0, text, np.char.upper(text))),
        "index": data.set_axis(text),
        "two indexes": data.set_axis(pd.MultiIndex.from_arrays([range(len(who)), who])),
    }[held]
    result = rt.report("churn ~ usage", data, None, ntree=5, seed=1)
    assert "Repeated customers" in set(result.checks["check"])
    assert result.split.groupby(who).nunique().max() == 1


def test_files_stacked_with_their_own_row_numbers_are_not_customers():
    data = regions(1800).set_axis(np.tile(np.arange(600), 3))
    checks = rt.report("churn ~ .", data, None, ntree=5, seed=1).checks["check"]
    assert not {"Repeated customers", "Duplicate rows"} & set(checks)
