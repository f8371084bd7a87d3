import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.growing.multiway import oracle


def test_the_watermelons_give_the_textbook_numbers():
    melons = rt.data("watermelon")
    scores = rt.split_scores("ripe ~ color + texture + umbilicus + density", melons).round(4)
    assert round(rt.entropy(melons["ripe"]), 4) == 0.9975
    assert scores.columns.tolist() == ["cut", "gain", "gain_ratio", "gini", "error"]
    assert scores["gain"].tolist() == [0.1081, 0.3806, 0.2892, 0.2624]
    assert scores.loc["texture", "gain_ratio"] == 0.2631
    assert scores["cut"].dropna().to_dict() == {"density": 0.3815}


def test_incomes_are_cut_at_a_midpoint():
    data = {"income": [60, 75, 85, 90, 95, 100, 100, 110, 125, 220], "y": list("nnyyynnnnn")}
    scores = rt.split_scores("y ~ income", data).loc["income"].round(4)
    assert scores[["cut", "gain", "gini", "error"]].tolist() == [97.5, 0.3958, 0.24, 0.2]


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini", "error"])
@pytest.mark.parametrize("seed", range(4))
def test_scores_equal_the_oracle(seed, criterion):
    predictors, y, w = oracle.random_problem(seed, 40)
    scores = rt.split_scores("y ~ .", predictors.assign(y=y), weights=w, criterion=criterion)
    for name, column in predictors.items():
        cut, branches = oracle.best_split(column, y, w, criterion)
        gains = [oracle.score(y, w, branches, measure) for measure in ("gain", "gain_ratio")]
        left = [
            oracle.impurity(y, w, m) - oracle.drop(y, w, branches, m) for m in ("gini", "error")
        ]
        assert scores.loc[name].tolist() == pytest.approx([cut, *gains, *left], nan_ok=True)


def test_a_column_that_cannot_split_gains_nothing():
    data = pd.DataFrame({"same": 1.0, "blank": np.nan, "level": "a", "y": list("aaab")})
    scores = rt.split_scores("y ~ .", data)
    assert scores["cut"].isna().all()
    assert scores.drop(columns="cut").to_numpy().tolist() == [[0, 0, 0.375, 0.25]] * 3


def test_impurity_of_labels():
    assert rt.entropy(list("abcd")) == 2
    assert rt.entropy([True, None, False]) == 1
    assert str(rt.entropy(["a", "a"])) == "0.0"
    assert rt.gini(pd.Categorical(list("aab"), categories=list("abc"))) == pytest.approx(4 / 9)
    assert rt.gini(["a", "b", None], weights=[3, 1, 9]) == 0.375


def test_bad_labels_and_weights_are_refused():
    with pytest.raises(rt.DataError, match="no labels"):
        rt.entropy([])
    with pytest.raises(rt.ArgumentError, match="negative"):
        rt.gini(["a", "b"], weights=[1, -1])
    with pytest.raises(rt.RtreeError, match="weights"):
        rt.gini(["a", "b"], weights=[1, 2, 3])
