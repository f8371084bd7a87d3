import re

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.trees.structure import LINEAR
from tests.reference.datasets import load

PUBLIC = {
    "iris": "Species",
    "kyphosis": "Kyphosis",
    "Glass": "Type",
    "Vehicle": "Class",
    "Sonar": "Class",
    "PimaIndiansDiabetes": "diabetes",
    "HouseVotes84": "Class",
    "mlc_churn": "churn",
    "Boston": "medv",
    "airquality": "Ozone",
    "Ozone": "V4",
    "Servo": "Class",
    "birthwt": "bwt",
    "solder": "skips",
}


def labelled(name):
    data = load(name).rename(columns={PUBLIC[name]: "y"})
    return data.dropna(subset="y").reset_index(drop=True)


def error(fit, test):
    if test["y"].dtype.kind in "fi":
        return ((fit.predict(test) - test["y"]) ** 2).mean()
    return (fit.predict(test, type="class").astype(str) != test["y"].astype(str)).mean()


def slanted(seed, n_terms, n_rows=5000):
    """Uniform columns, two of them noise, and the side of a plane that each row is on."""
    x = np.random.default_rng(seed).random((n_rows, n_terms + 2))
    is_above = (x[:, :n_terms] - 0.5) @ np.resize([1, -0.8, 1.2], n_terms) > 0
    return pd.DataFrame(x).add_prefix("x").assign(y=is_above)


@pytest.mark.parametrize("n_terms", [2, 3, 10])
@pytest.mark.parametrize("regresses", [False, True])
def test_a_slanted_boundary_has_under_a_third_of_rparts_error(n_terms, regresses):
    data = slanted(n_terms, n_terms)
    data = data.assign(y=5.0 * data["y"]) if regresses else data
    train, test = data[:1000], data[1000:]
    oblique, cart = rt.oblique_tree("y ~ .", train), rt.rpart("y ~ .", train, xval=0)
    assert error(oblique, test) < error(cart, test) / 3
    assert oblique.n_leaves < cart.n_leaves


def test_slanted_bands_of_three_classes():
    data = slanted(0, 2)
    data["y"] = pd.cut(data["x0"] + data["x1"], [0, 0.8, 1.2, 2], labels=list("abc"))
    train, test = data[:1000], data[1000:]
    oblique, cart = rt.oblique_tree("y ~ .", train), rt.rpart("y ~ .", train, xval=0)
    assert error(oblique, test) < error(cart, test) / 3
    assert oblique.n_leaves < cart.n_leaves


@pytest.mark.slow
def test_on_public_data_it_is_no_worse_than_rpart_on_average():
    ratios = []
    for name in PUBLIC:
        data, errors = labelled(name), np.zeros(2)
        folds = np.random.RandomState(0).permutation(len(data)) % 4
        for fold in range(4):
            train, test = data[folds != fold], data[folds == fold]
            fits = rt.oblique_tree("y ~ .", train), rt.rpart("y ~ .", train, xval=0)
            errors += [error(fit, test) for fit in fits]
        ratios.append(errors[0] / errors[1])
    assert np.mean(ratios) <= 1, dict(zip(PUBLIC, ratios, strict=True))


def test_a_sum_is_used_only_where_it_is_better():
    data = slanted(0, 2, 1000)
    assert rt.oblique_tree("y ~ .", data).tree.terms["variable"].tolist() in ([0, 1], [1, 0])
    assert len(rt.oblique_tree("y ~ .", data, maxterms=1).tree.terms) == 0
    assert len(rt.oblique_tree("y ~ .", data.assign(y=data["x1"] > 0.4)).tree.terms) == 0


@pytest.mark.parametrize("name", ["iris", "Vehicle", "Glass", "Boston", "Ozone", "birthwt"])
def test_rescaling_columns_changes_no_prediction(name):
    data = labelled(name)
    numeric = data.drop(columns="y").select_dtypes("number").columns
    units = 10 ** np.random.default_rng(1).uniform(-12, 12, len(numeric))
    rescaled = data.assign(**{c: data[c] * unit for c, unit in zip(numeric, units, strict=True)})
    first, second = (
        rt.oblique_tree("y ~ .", frame[::2], cp=0, minsplit=8).predict(frame, type="vector")
        for frame in (data, rescaled)
    )
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize("name", ["Vehicle", "Boston"])
def test_printed_sums_divide_the_training_rows_as_predict_does(name):
    data = labelled(name)
    fit = rt.oblique_tree("y ~ .", data, cp=0)
    assert (fit.tree.nodes["kind"] == LINEAR).sum() > 3
    columns = {label.replace(".", "_"): column for label, column in data.items()}
    ends, reaches = fit.predict(data, type="node"), {1: np.ones(len(data), bool)}
    branches = re.findall(r"^ *(\d+)\) (.+?[<>]=? ?\S+) (\d+) (.*)$", repr(fit), re.MULTILINE)
    assert len(branches) == fit.tree.n_nodes - 1
    for number, condition, n, rest in branches:
        code = re.sub(r"(?<=[A-Za-z])\.(?=[A-Za-z])", "_", condition)
        code = re.sub(r"(?<=\d) (?=[A-Za-z])", " * ", code)
        reaches[int(number)] = rows = reaches[int(number) // 2] & eval(code, {}, columns)
        assert rows.sum() == int(n)
        assert not rest.endswith("*") or rows.equals(ends == int(number))


def test_surrogates_place_rows_that_lack_a_term():
    data = slanted(0, 2, 3000)
    data["mirror"] = -data["x0"] + 0.8 * data["x1"] + 0.3 * (data["x2"] - 0.5)
    fit = rt.oblique_tree("y ~ x0 + x1 + mirror", data[:1000])
    assert error(fit, data[1000:].assign(x0=np.nan)) < 0.1
    assert fit.predict(data[:1].assign(x0=np.nan, x1=np.nan, mirror=np.nan)).notna().all()


def test_a_weak_term_with_many_missing_values_does_not_spoil_a_sum():
    data = slanted(0, 2)
    data["y"] = data["x0"] + data["x1"] + 0.3 * data["x2"] > 1.15
    data.loc[data["x3"] < 0.7, "x2"] = np.nan
    fit = rt.oblique_tree("y ~ .", data, maxdepth=1)
    assert sorted(fit.tree.terms["variable"]) == [0, 1]


def test_the_variables_of_a_sum_are_credited_by_their_effect():
    data = slanted(0, 2)
    data["y"] = data["x0"] + 0.25 * data["x1"] > 0.6
    importance = rt.oblique_tree("y ~ .", data.assign(x1=data["x1"] / 1000)).variable_importance
    assert importance["x1"] / importance["x0"] == pytest.approx(0.25, rel=0.1)


def test_weights_decide_which_rows_matter():
    data = slanted(0, 2, 2000)
    spoilt = data.assign(y=data["y"] ^ (data.index >= 1000))
    weights = np.where(data.index < 1000, 1.0, 0)
    assert error(rt.oblique_tree("y ~ .", spoilt, weights=weights + 1e-3), data) < 0.03
    fit = rt.oblique_tree("y ~ .", spoilt, weights=7 * weights)
    assert fit.predict(data).equals(rt.oblique_tree("y ~ .", data[:1000]).predict(data))


def test_a_factor_takes_one_split_and_an_identifier_none():
    data = pd.DataFrame({"id": [f"r{row}" for row in range(60)], "g": list("abcd") * 15})
    data["y"] = data["g"].isin(["b", "d"]) ^ (data.index < 3)
    with pytest.warns(rt.RtreeWarning, match="identify"):
        fit = rt.oblique_tree("y ~ .", data)
    assert sorted(fit.rules()["rule"]) == ["g = a, c", "g = b, d"]


def test_many_levels_and_three_classes():
    codes = np.arange(2000) % 200
    data = pd.DataFrame({"g": pd.Categorical(codes), "y": pd.Categorical(codes * 7 % 3)})
    fit = rt.oblique_tree("y ~ g", data)
    assert (fit.n_leaves, error(fit, data)) == (3, 0)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_odd_columns():
    data = slanted(0, 2, 400)
    odd = data.assign(same=1.0, blank=np.nan, copy=data["x0"], x3=data["x3"] * 1e308)
    assert error(rt.oblique_tree("y ~ .", odd), odd) < 0.01
    apart = data.assign(x0=data["x0"] * 1e308, x1=data["x1"] * 1e-300)
    assert error(rt.oblique_tree("y ~ .", apart), apart) < 0.15
    assert rt.oblique_tree("y ~ same + blank", odd).n_leaves == 1
    assert rt.oblique_tree("x0 ~ x1", data[:1]).predict(data[:2]).tolist() == [data["x0"][0]] * 2
    adjacent = pd.DataFrame({"x": np.repeat([1, np.nextafter(1, 2)], 20), "y": np.arange(40) < 20})
    assert error(rt.oblique_tree("y ~ x", adjacent), adjacent) == 0


def test_a_tree_over_a_thousand_levels_deep():
    data = pd.DataFrame({"x": np.arange(1200.0), "y": ["a", "b"] * 600})
    fit = rt.oblique_tree("y ~ x", data, minsplit=2, cp=0, maxdepth=5000)
    assert fit.tree.depths().max() > 1000
    assert error(fit, data) == 0


def test_pruning():
    data = labelled("Boston")
    train, held = data[::2], data[1::2]
    full = rt.oblique_tree("y ~ .", train, cp=0)
    early = rt.oblique_tree("y ~ .", train, cp=0, validation=held)
    assert 1 < early.n_leaves < full.n_leaves
    assert error(rt.prune(full, validation=held), held) <= error(early, held)
    assert full.prune(alpha="1se", xval=3, seed=1).n_leaves < full.n_leaves


def test_responses_that_cannot_be_fitted():
    data = slanted(0, 2, 50)
    with pytest.raises(rt.DataError, match="one column"):
        rt.oblique_tree("cbind(x0, x1) ~ x2", data)
    with pytest.raises(rt.DataError, match="too large"):
        rt.oblique_tree("x0 ~ x1", data.assign(x0=data["x0"] * 1e308))
