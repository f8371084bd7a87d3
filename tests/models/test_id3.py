import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.growing.multiway import grow
from rtree.trees.structure import LEVELS
from tests.growing.multiway import oracle
from tests.growing.multiway.reference import cases


def listed(fit):
    for node in fit.tree.preorder():
        split = fit.tree.nodes[node]
        if fit.tree.is_leaf[node]:
            yield int(fit.statistics.value[node]), fit.statistics.weight[node]
        else:
            cut = np.nan if split["kind"] == LEVELS else split["cut"]
            yield fit.schema.names[split["variable"]], cut


def test_contact_lenses_give_wekas_tree():
    lenses, weka = cases.load("contact-lenses"), cases.recorded_answers()["Id3"]
    fit = rt.id3("`contact-lenses` ~ .", lenses)
    assert [branch[:5] for branch in cases.branches(fit)] == weka["branches"]
    assert fit.predict(lenses).cat.codes.tolist() == weka["classes"]


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini", "error"])
@pytest.mark.parametrize("seed", range(4))
def test_trees_equal_the_oracle(seed, criterion):
    predictors, y, w = oracle.random_problem(seed, 24)
    fit = rt.id3("y ~ .", predictors.assign(y=y), weights=w, criterion=criterion)
    keys, numbers = zip(*listed(fit), strict=True)
    least = max(w.min(), np.median(w) / 10 * predictors.isna().any(axis=None))
    expected = oracle.grow(predictors, y, w, criterion, least=least)
    assert list(keys) == [key for key, _ in expected]
    assert numbers == pytest.approx([number for _, number in expected], nan_ok=True)


def test_crowded_nodes_split_without_light_fractions_but_count_them():
    random = np.random.default_rng(0)
    predictors = pd.DataFrame(random.integers(12, size=(900, 2)) * 1.0, columns=["a", "b"])
    y = (predictors.sum(axis=1) + random.normal(size=900) > 5).to_numpy(int)
    predictors = predictors.mask(random.random(predictors.shape) < 0.45)
    fit = rt.id3("y ~ .", predictors.assign(y=y))
    expected = oracle.grow(predictors, y, np.ones(900), "gain", least=1)
    splits = [
        [node for node in nodes if node[0] in ("a", "b")] for nodes in (listed(fit), expected)
    ]
    assert splits[0] == splits[1]
    assert sum(weight for key, weight in expected if key not in ("a", "b")) < 899
    assert fit.statistics.weight[fit.tree.is_leaf].sum() == pytest.approx(900)


def test_an_empty_branch_predicts_as_its_parent():
    melons = rt.data("watermelon")
    fit = rt.id3("ripe ~ color + root + sound + texture + umbilicus + surface", melons)
    rules = fit.rules()
    assert fit.n_leaves == 9
    assert rules.loc[rules["n"] == 0, ["prediction", "P(yes)"]].values.tolist() == [["yes", 2 / 3]]


def test_a_split_without_gain_is_taken_unless_a_gain_is_asked_for():
    xor = pd.DataFrame({"a": list("ppqq"), "b": list("uvuv"), "y": list("nyyn")})
    assert rt.id3("y ~ .", xor).predict(xor).tolist() == list("nyyn")
    assert rt.id3("y ~ .", xor, min_gain=0.01).n_leaves == 1
    assert rt.id3("y ~ .", xor, maxdepth=1).n_leaves == 2
    assert rt.id3("y ~ .", xor, maxdepth=0).n_leaves == 1


def test_holdout_pruning_of_the_watermelons():
    melons = rt.data("watermelon")
    is_held = np.isin(np.arange(1, 18), [4, 5, 8, 9, 11, 12, 13])
    train, held = melons[~is_held], melons[is_held]
    formula = "ripe ~ umbilicus + color + root + texture"
    full, early = rt.id3(formula, train), rt.id3(formula, train, validation=held)

    def n_right(fit):
        return (fit.predict(held).astype(str) == held["ripe"].astype(str)).sum()

    assert early.tree.depths().max() <= 1 < full.tree.depths().max()
    assert n_right(full) < n_right(rt.prune(full, validation=held))


@pytest.mark.parametrize("scale", [1e-12, 3, 1e50])
def test_the_scale_of_weights_changes_no_split(scale):
    iris = rt.data("iris")
    fit = rt.id3("Species ~ .", iris, weights=np.full(150, scale))
    assert np.array_equal(fit.tree.nodes, rt.id3("Species ~ .", iris).tree.nodes)
    assert fit.statistics.weight[0] == pytest.approx(150 * scale)


@pytest.mark.parametrize("pair", [(1.0, np.nextafter(1, 2)), (1.6e308, 1.7e308), (-1e308, 1e308)])
def test_extreme_neighbours_are_told_apart(pair):
    data = pd.DataFrame({"x": np.repeat(pair, 4), "y": list("aaaabbbb")})
    for learner in (rt.id3, rt.c45):
        assert learner("y ~ x", data).predict(data).tolist() == list("aaaabbbb")


def test_a_tree_thousands_of_levels_deep():
    data = pd.DataFrame({"x": np.arange(3000.0), "y": ["a", "b"] * 1500})
    fit = rt.id3("y ~ x", data)
    assert fit.tree.depths().max() == 2999
    assert fit.predict(data).tolist() == data["y"].tolist()
    assert fit.predict({"x": [np.nan]}, type="prob").to_numpy() == pytest.approx(0.5)


def test_cross_validated_pruning_regrows_the_tree():
    fit = rt.id3("Species ~ .", rt.data("iris"), criterion="gini")
    assert 3 <= fit.prune(alpha="1se", seed=1).n_leaves < fit.n_leaves


def test_limits_on_size(monkeypatch):
    data = pd.DataFrame({"key": pd.Categorical(np.arange(66_000)), "y": ["a", "b"] * 33_000})
    with pytest.warns(rt.RtreeWarning, match="identify"), pytest.raises(rt.LimitError, match="key"):
        rt.id3("y ~ key", data)
    monkeypatch.setattr(grow, "MAX_NODES", 5)
    with pytest.raises(rt.LimitError, match="5 nodes"):
        rt.id3("Species ~ .", rt.data("iris"))


def test_bad_arguments_are_named():
    with pytest.raises(rt.ArgumentError, match="gain_ratio"):
        rt.id3("Species ~ .", rt.data("iris"), criterion="gainratio")
    with pytest.raises(rt.UnknownArgumentError, match="maxdepth"):
        rt.id3("Species ~ .", rt.data("iris"), max_depth=2)


@pytest.mark.parametrize(("lightest", "leaves_per_row"), [(1, 0.5), (1e-6, 2)])
def test_missing_values_do_not_multiply_the_leaves(lightest, leaves_per_row):
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 10))
    y = x[:, :3].sum(axis=1) + random.normal(size=1000) > 0
    x[random.random(x.shape) < 0.2] = np.nan
    weights = np.r_[lightest, np.ones(999)]
    assert rt.id3("y ~ .", pd.DataFrame(x).assign(y=y), weights).n_leaves < 1000 * leaves_per_row
