"""R's tree package: `tree`, its pruning sequence and `cv_tree`."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.agreement.tree_cases import draw_case, fit_case, from_the_variables
from tests.models.deviance_tree.defects import following
from tests.models.deviance_tree.oracle import splits_of
from tests.reference.datasets import load

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parent / "reference/trees.json.gz").read_bytes())
)


@pytest.mark.parametrize("name", RECORDED)
def test_a_tree_its_subtrees_and_their_folds_equal_rs(name):
    r = RECORDED[name]
    fit = rt.tree(r["formula"], load(name))
    assert str(fit).split("\n") == r["print"]
    assert from_the_variables(fit.summary().split("\n")) == from_the_variables(r["summary"])
    prune = rt.prune_misclass if fit.classes else rt.prune_tree
    rt.set_seed(1)
    cv = rt.cv_tree(fit, FUN=prune, K=3)
    assert cv.size.tolist() == r["size"]
    assert [*cv.k[1:], *cv.dev, *rt.runif(1)] == pytest.approx([*r["k"], *r["cv"], r["after"]])
    assert prune(fit).dev.tolist() == pytest.approx(r["dev"])
    assert [prune(fit, best=size).n_leaves for size in r["size"]] == r["size"]


@pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")
def test_random_deviance_trees_equal_the_slow_growers():
    cases = [draw_case(1, number) for number in range(30)]
    cases = [own for own in cases if own["data"].dropna()["y"].nunique() > 1]
    assert len(cases) > 20
    for case in cases:
        splits = splits_of(fit_case(case))
        with following([splits]):
            assert splits_of(fit_case(case)) == splits


def test_weights_in_a_deviance_tree_count_as_copies():
    cars = load("mtcars")
    copies = np.arange(len(cars)) % 3
    weighted = rt.tree("mpg ~ wt + qsec", cars, weights=copies)
    assert str(weighted) == str(rt.tree("mpg ~ wt + qsec", cars.loc[cars.index.repeat(copies)]))


def test_the_folds_of_cv_tree_keep_the_controls():
    cars, folds = load("mtcars"), np.arange(32) % 4
    fit = rt.tree("mpg ~ wt + qsec", cars, minsize=4, mindev=0.001)
    errors = 0
    for fold in range(4):
        held = cars[folds == fold]
        errors += (
            (rt.update(fit, data=cars[folds != fold]).predict(held) - held["mpg"]) ** 2
        ).sum()
    assert rt.cv_tree(fit, folds).dev[1] == pytest.approx(errors)


def test_each_subtree_is_scored_on_new_rows_as_it_predicts_them():
    cars = load("mtcars")
    fit, new = rt.tree("mpg ~ wt + hp", cars, minsize=4), cars.assign(hp=cars["hp"][::2])
    scored = rt.prune_tree(fit, newdata=new)
    errors = [((rt.prune_tree(fit, k).predict(new) - new["mpg"]) ** 2).sum() for k in scored.k]
    assert scored.dev.tolist() == pytest.approx(errors)


def test_only_an_ordered_factor_keeps_its_order_in_a_deviance_tree():
    size = pd.Categorical.from_codes(np.repeat([0, 1, 2], 10), list("SML"), ordered=True)
    rows = pd.DataFrame({"size": size, "plain": size.as_unordered(), "y": 1.5 * (size == "M")})
    assert rt.tree("y ~ size", rows).n_leaves == 3
    assert rt.tree("y ~ size + plain", rows).n_leaves == 2


def test_a_deviance_trees_cut_keeps_the_digits_that_it_needs():
    rows = pd.DataFrame({"x": np.repeat([1e6, 1e6 + 3], 10), "y": np.repeat([0.5, 2], 10)})
    assert rt.tree("y ~ x", rows).predict(rows).tolist() == rows["y"].tolist()


def test_a_tied_leaf_predicts_the_class_that_it_prints():
    rows = pd.DataFrame({"x": np.repeat([1, 2], 10), "y": list("ab" * 5 + "b" * 10)})
    fit = rt.tree("y ~ x", rows)
    assert set(fit.predict(rows.head(10), "class")) == {fit.frame.loc[2, "yval"]}


def test_the_regions_of_a_tree_are_labelled_by_their_predictions():
    fit = rt.tree("Species ~ Petal.Length + Petal.Width", load("iris"))
    texts = rt.partition_tree(fit).texts
    places = pd.DataFrame([own.get_position() for own in texts], columns=fit.summary().used)
    assert fit.predict(places, "class").tolist() == [own.get_text() for own in texts]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: rt.prune_misclass(fit), "no classes"),
        (lambda fit: rt.prune_tree(fit, k=1, best=2), "one of best= and k="),
        (lambda fit: rt.cv_tree(fit, [1, 2]), "each of the 32 rows"),
        (lambda fit: rt.cv_tree(fit, FUN=rt.prune), "prune_tree or prune_misclass"),
        (lambda fit: rt.update(fit, mincut=9, minsize=10), "more than half"),
        (lambda fit: rt.partition_tree(fit), "one or two numbers"),
        (lambda fit: rt.cv_tree(rt.rpart("mpg ~ .", load("mtcars"))), r"a fit of tree\(\)"),
    ],
)
def test_bad_input_to_a_deviance_tree_names_its_cause(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call(rt.tree("mpg ~ .", load("mtcars")))
