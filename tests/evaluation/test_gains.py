import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rtree as rt


def test_deciles_equal_those_of_the_sorted_rows():
    rng = np.random.default_rng(0)
    scores = rng.random(200)
    y = rng.random(200) < scores**3
    table = rt.lift(y, scores).table
    deciles = y[np.argsort(-scores)].reshape(10, 20)
    assert_allclose(table["events"], deciles.sum(axis=1))
    assert_allclose(table["lift"], deciles.mean(axis=1) / y.mean())
    assert_allclose(table["gain"], deciles.sum(axis=1).cumsum() / y.sum())
    assert_allclose(table["min_score"], np.sort(scores)[::-1][19::20])


def test_tied_scores_gain_nothing_from_the_order_of_the_rows():
    table = rt.lift(["yes"] * 10 + ["no"] * 33, np.zeros(43)).table
    assert_allclose(table[["lift", "cumulative_lift"]], 1)
    assert table["n"].sum() == 43


def test_the_event_is_the_rarer_class_or_the_one_that_is_scored():
    y = pd.Series(["a", "b", "b"], name="y")
    chances = pd.DataFrame({"a": [0.9, 0.2, 0.1], "b": [0.1, 0.8, 0.9]})
    assert repr(rt.lift(y, chances)).startswith("Lift for y = a: 1 of 3 rows")
    assert rt.lift(y, chances["b"]).positive == "b"
    assert rt.lift(y, chances, positive="b").table["gain"].tolist() == [0.5, 1, 1]
    with pytest.warns(rt.RtreeWarning, match="taken to mean 'a'"):
        rt.lift(y, chances["b"].to_numpy())


def test_both_plots_name_the_event():
    result = rt.lift(pd.Series([0, 0, 1, 0], name="y"), [1, 2, 4, 3])
    assert result.plot().lines[0].get_ydata().tolist() == [0, 1, 1, 1, 1]
    ax = result.plot("lift")
    assert [bar.get_height() for bar in ax.patches] == [4, 0, 0, 0]
    assert "y = 1" in ax.get_ylabel()
