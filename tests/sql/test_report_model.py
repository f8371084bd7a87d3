"""The model that a report keeps, with its filled and pooled columns, as SQL."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.reporting.analysis import comparison
from tests.contract.learners import customers
from tests.contract.test_column_types import COLUMNS, rows_of
from tests.sql.databases import ENGINES, assert_agrees, assert_predicted, run

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")]


@pytest.fixture
def kept(monkeypatch, tmp_path):
    choose = comparison.choose

    def saved_model(winner, formula, rows, **arguments):
        monkeypatch.setattr(comparison, "choose", lambda *own: choose(*own)._replace(best=winner))
        model = rt.report(formula, rows, ntree=8, seed=1, **arguments).model
        rt.save(model, tmp_path / "model")
        return rt.load(tmp_path / "model")

    return saved_model


@pytest.mark.parametrize("winner", ["tree", "glm", "gbm", "forest"])
def test_every_row_is_scored_and_flagged(winner, kept):
    rows = customers(200, missing=0.1).drop(columns="amount").assign(fee=np.arange(200) % 37 + 0.5)
    rows.loc[rows.index[:3], "plan"] = "rare"
    model = kept(winner, "y ~ .", rows, cost=4, value="fee", save_rate=0.3)
    new = rows[:60].assign(plan=rows["plan"].mask(rows["calls"] == 2, "new").str.upper())
    new.loc[new.index[:3], ["age", "fee"]] = [[np.inf, 1], [-1e300, np.nan], [np.nan, 500]]
    assert model.predict(new, "prob").notna().all(axis=None)
    assert_agrees(model, new)
    found = run("sqlite", rt.to_sql(model), new)
    assert_predicted(found, model, new)
    flags = model.policy.flags(model.predict(new, "prob")["yes"].to_numpy(), new["fee"].to_numpy())
    assert found["flag"].tolist() == flags.tolist()


@pytest.mark.parametrize("column", COLUMNS)
def test_the_regression_with_every_column_type(column, kept):
    rows = pd.concat([rows_of(column)] * 2, ignore_index=True)
    rows["z"] = np.random.default_rng(0).normal(size=len(rows))
    model = kept(
        "glm",
        f"y ~ {COLUMNS[column][0]} + z",
        rows,
        keep=None if "(" in COLUMNS[column][0] else "x",
    )
    assert len(model.variables) > 1
    engines = [own for own in ENGINES if (column, own) != ("durations", "sqlite")]
    assert_agrees(model, rows[:16], engines, zone="America/New_York")
