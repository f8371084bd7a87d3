import pickle

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.frame.model_frame import model_frame
from rtree.trees import structure as s
from tests.trees.random_trees import chain_fit, fit_of, random_fit, random_frame


@pytest.fixture
def three_way():
    frame = pd.DataFrame({"g": list("aaaabbbc"), "y": list("nnnyyyyy"), "unused": 1})
    nodes = s.blank_nodes(4)
    nodes[0] = (0, 0, 1, 0, 3, s.LEVELS, s.SPREAD)
    return fit_of(s.Tree(nodes, np.arange(3, dtype=np.int32)), model_frame("y ~ .", frame))


def test_print_and_summary(three_way):
    assert repr(three_way).splitlines() == [
        "n= 8 ",
        "",
        "node), split, n, loss, yval, (yprob)",
        "      * denotes terminal node",
        "",
        "1) root 8 3 y (0.3750000 0.6250000)  ",
        "  2) g=a 4 1 n (0.7500000 0.2500000) *",
        "  3) g=b 3 0 y (0.0000000 1.0000000) *",
        "  4) g=c 1 0 y (0.0000000 1.0000000) *",
    ]
    assert "error rate in the leaves: 0.125 (root: 0.375)" in three_way.summary()
    assert "bare root" in three_way.prune(alpha=1).summary()
    assert three_way.variable_importance.to_dict() == {"g": pytest.approx(3.75 - 1.5)}


def test_predictions_need_only_the_columns_in_use(three_way):
    new = pd.DataFrame({"g": ["a", None]}, index=[7, 7])
    assert three_way.predict(new).tolist() == ["n", "y"]
    assert three_way.predict(new, "prob")["y"].tolist() == [0.25, 0.625]
    assert three_way.predict(new, "vector").tolist() == [1, 2]
    assert three_way.predict(new, "node").tolist() == [2, 1]
    assert three_way.where.tolist() == [2, 2, 2, 2, 3, 3, 3, 4]


@pytest.mark.parametrize("kind", ["class", "prob", "vector", "node"])
def test_a_row_is_predicted_alike_in_any_batch(kind):
    fit, frame = random_fit(2, 20), random_frame(9, 12, missing=0.4)
    alone = pd.concat([fit.predict(frame.iloc[[row]], kind) for row in range(len(frame))])
    assert alone.equals(fit.predict(frame, kind))
    assert len(fit.predict(frame.head(0), kind)) == 0


def test_a_tree_without_its_rows_shows_and_prunes_as_before():
    fit = random_fit(4, 15)
    loaded = pickle.loads(pickle.dumps(fit.without_training()))
    assert loaded.summary() == fit.summary()
    assert loaded.prune(alpha=0.005).rules().equals(fit.prune(alpha=0.005).rules())
    with pytest.raises(rt.ArgumentError, match="newdata"):
        loaded.predict()


def test_nothing_recurses():
    fit, frame = chain_fit(2000)
    assert fit.predict(frame).tolist() == frame["y"].tolist()
    assert len(repr(fit).splitlines()) == 4006
    assert fit.rules()["rule"].iloc[1] == "0.5 <= x < 1.5"


@pytest.mark.parametrize(
    "function",
    [rt.rpart_plot, rt.prp, rt.fancyRpartPlot, rt.text, rt.rpart_rules, rt.cost_complexity_path],
)
def test_only_single_trees_are_taken(function):
    with pytest.raises(rt.UnknownArgumentError, match="single tree"):
        function("tree")
