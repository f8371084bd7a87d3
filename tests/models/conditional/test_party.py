"""partykit's view of any tree, its panels, and `cforest`. tests/scripts compares them with R."""

import numpy as np
import pytest

import rtree as rt
from tests.reference.datasets import load


def texts(ax):
    return " ".join(text.get_text() for text in ax.texts)


@pytest.mark.parametrize(
    ("name", "formula"), [("cu.summary", "Price ~ ."), ("stagec", "factor(pgstat) ~ . - pgtime")]
)
def test_a_party_predicts_as_its_tree(name, formula):
    rows = load(name)
    fit = rt.rpart(formula, rows, xval=0, cp=0.001, minsplit=10)
    party = rt.as_party(fit)
    np.testing.assert_allclose(party.outputs(fit.training.x), fit.outputs(fit.training.x))
    assert rt.nodeids(party).tolist() == list(range(1, 2 * rt.width(fit)))


def test_a_subtree_predicts_the_rows_that_reach_it():
    iris = rt.data("iris")
    fit = rt.ctree("Species ~ .", iris)
    assert fit[3].predict(iris[50:], "prob").equals(fit.predict(iris[50:], "prob"))
    assert "[3] root\n|   [4] Petal.Width <= 1.7" in str(fit[3])
    assert rt.nodeids(fit, 4).tolist() == [4, 5, 6]


def test_panels_choose_what_the_plot_shows():
    fit = rt.ctree("Species ~ .", rt.data("iris"))
    assert all(part in texts(rt.plot(fit)) for part in ("[1] p < 0.001", "[2] n = 50"))
    assert "n = 50" not in texts(rt.plot(fit, type="simple"))
    bare = texts(rt.plot(fit, inner_panel=rt.node_inner(fit, pval=False), tp_args={"id": False}))
    assert ("p <" in bare, "[2]" in bare, "[1]" in bare) == (False, False, True)
    with pytest.raises(rt.ArgumentError, match="node_barplot"):
        rt.plot(fit, terminal_panel=rt.node_boxplot)


def test_a_forest_of_all_rows_and_variables_is_the_one_tree():
    iris, control = rt.data("iris"), rt.ctree_control()
    forest = rt.cforest(
        "Species ~ .", iris, ntree=2, mtry=4, perturb={"fraction": 1}, control=control
    )
    np.testing.assert_allclose(
        forest.predict(iris, "prob"), rt.ctree("Species ~ .", iris).predict(iris, "prob")
    )
    assert forest.predict(OOB=True).isna().all()
    assert (forest.ntree, rt.treesize(forest).tolist(), forest.tree(2).n_leaves) == (2, [4, 4], 4)


def test_tall_rules_have_a_line_for_each_condition():
    tall = rt.rpart_rules(rt.rpart("Species ~ .", rt.data("iris")), style="tall")
    assert tall.split("\n\n")[1].splitlines() == [
        "Species is versicolor [0.00 0.91 0.09] with cover 36% when",
        "    Petal.Length >= 2.45",
        "    Petal.Width < 1.75",
    ]
