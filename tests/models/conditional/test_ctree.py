"""ctree beside its oracle, and with the rest of rtree."""

import itertools
import math
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.base.integrity import Damaged
from rtree.cli import main
from rtree.growing.conditional import groupings
from rtree.models.conditional.saved import validate
from tests.agreement.ctree_cases import draw_case
from tests.contract.learners import customers
from tests.models.conditional.comparison import describe_nodes, fit_case
from tests.models.conditional.oracle import Oracle
from tests.reference.datasets import load

IRIS, LUNG = rt.data("iris"), load("lung")
SURVIVAL = "Surv(time, status) ~ age + sex + ph.karno"
FITS = {
    "classes": lambda: rt.ctree("Species ~ .", IRIS),
    "numbers": lambda: rt.ctree("Ozone ~ .", load("airquality")),
    "survival": lambda: rt.ctree(SURVIVAL, LUNG, alpha=0.3),
}


@pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")
@pytest.mark.parametrize("number", range(25))
def test_a_random_tree_obeys_the_rules(number):
    case = draw_case(7, number, most_levels=7)
    oracle = Oracle(case["data"], case.get("weights"), case["control"])
    assert oracle.accepts(describe_nodes(fit_case(case, case["data"])))


def test_the_oracle_refuses_another_tree():
    data = IRIS.set_axis(["x1", "x2", "x3", "x4", "y"], axis="columns")
    nodes = describe_nodes(rt.ctree("y ~ .", data, stump=True))
    assert Oracle(data, None, {"stump": True}).accepts(nodes)
    assert not Oracle(data, None, {}).accepts(nodes)
    assert not Oracle(data, None, {"stump": True}).accepts([nodes[0] | {"cut": 4.0}, *nodes[1:]])


def levels_data(n_levels, n_classes, seed, n_rows=600):
    rng = np.random.default_rng(seed)
    codes = rng.choice(n_levels, n_rows, p=rng.dirichlet(np.full(n_levels, 3)))
    scores = rng.normal(size=(n_levels, n_classes or 1))[codes]
    scores += rng.gumbel(size=scores.shape)
    y = pd.Categorical(scores.argmax(axis=1)) if n_classes else scores[:, 0]
    return pd.DataFrame({"x": [f"l{code:04}" for code in codes], "y": y})


@pytest.mark.parametrize(("n_classes", "minbucket"), list(itertools.product([0, 2, 5], [1, 270])))
def test_the_search_of_levels_is_exact(n_classes, minbucket):
    data, control = levels_data(9, n_classes, 1), {"stump": True, "minbucket": minbucket}
    fit = rt.ctree("y ~ x", data, **control)
    assert fit.n_leaves == 2
    assert Oracle(data.astype({"x": "category"}), None, control).accepts(describe_nodes(fit))


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("limit", ["MOST_EXACT_LEVELS", "MOST_WORK"])
def test_past_its_limits_the_search_of_levels_comes_close(n_classes, limit, monkeypatch):
    def gain():
        return rt.ctree("y ~ x", levels_data(20, n_classes, 2), stump=True).variable_importance["x"]

    exact = gain()
    monkeypatch.setattr(groupings, limit, 3)
    assert gain() == pytest.approx(exact, rel=0.05 if n_classes > 2 else 1e-12)


def test_hundreds_of_levels_are_split_within_minbucket():
    fit = rt.ctree("y ~ x", levels_data(400, 3, 3, 6000), minbucket=150)
    assert fit.n_leaves > 3
    assert fit.where.value_counts().min() >= 150


def test_text_and_logicals_are_factors():
    rows = customers(missing=0)
    factors = rows.astype({"plan": "category", "paper": "category"})
    fit, same = (rt.ctree("amount ~ . - y", data) for data in (rows, factors))
    assert {"plan", "paper", "size"} <= set(fit.variables)
    assert fit.predict().to_numpy() == pytest.approx(same.predict().to_numpy())
    assert "paper in TRUE" in str(fit)


def test_whole_weights_are_copies_and_subset_chooses_rows():
    counts = np.resize([1, 0, 3], 150)
    fit = rt.ctree("Species ~ .", IRIS, "Sepal.Width > 2.4", counts)
    copies = IRIS.loc[IRIS.index.repeat(counts)].query("`Sepal.Width` > 2.4")
    assert str(fit) == str(rt.ctree("Species ~ .", copies))


def test_weights_that_are_shares_are_warned_of():
    with pytest.warns(rt.RtreeWarning, match="weights add up to 1,"):
        assert rt.ctree("Species ~ .", IRIS, weights=np.full(150, 1 / 150)).n_leaves == 1


def test_controls_come_in_any_form():
    expected = str(rt.ctree("Species ~ .", IRIS, alpha=1e-5))
    assert expected != str(FITS["classes"]())
    for arguments in (
        {"control": rt.ctree_control(mincriterion=1 - 1e-5, majority=True, maxdepth=math.inf)},
        {"control": {"alpha": 1e-5}, "teststat": "quadratic"},
        {"maxdepth": 2},
    ):
        assert str(rt.ctree("Species ~ .", IRIS, **arguments)) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"testtype": "MonteCarlo"}, "'Bonferroni', 'Univariate'"),
        ({"teststat": "maximum"}, "does not support partykit's teststat='maximum'"),
        ({"control": {"maxsurrogate": 3}}, "heavier child"),
        ({"scores": {"Species": [1, 2, 5]}}, "recode the column"),
        ({"alpha": 0.1, "mincriterion": 0.99}, "disagree"),
        ({"alpha": 5}, "at most 1"),
        ({"control": rt.ctree_control(), "minsplit": 3}, "Both control= and minsplit="),
        ({"control": rt.rpart_control()}, "must come from ctree_control"),
        ({"controls": {}}, "Did you mean 'control'"),
    ],
)
def test_bad_controls_of_ctree_are_refused(arguments, message):
    with pytest.raises(rt.RtreeError, match=message):
        rt.ctree("Species ~ .", IRIS, **arguments)


def test_other_responses_nodes_and_fits_are_refused():
    for response in "cbind(time, age)", "Surv(time / 2, time, status)":
        with pytest.raises(rt.DataError, match="use rpart"):
            rt.ctree(f"{response} ~ sex", LUNG)
    with pytest.raises(rt.ArgumentError, match="node must be at most 7"):
        rt.sctest(FITS["classes"](), 8)
    with pytest.raises(rt.UnknownArgumentError, match="ctree"):
        rt.sctest(rt.c45("Species ~ .", IRIS))


def test_a_survival_tree_predicts_medians_curves_and_rates():
    fit = FITS["survival"]()
    assert fit.predict(LUNG).equals(fit.predict(LUNG, type="median"))
    assert fit.predict(LUNG, "prob", times=[90]).equals(fit.predict(LUNG, "survival", times=[90]))
    rates = fit.predict_numbers(LUNG)
    assert rates.corr(fit.predict(LUNG), method="spearman") < -0.8
    assert fit.statistics.value[0] == pytest.approx(1)
    assert 1 < fit.prune(validation=LUNG).n_leaves <= fit.n_leaves
    assert fit.prune(alpha="1se", xval=3, seed=1).n_leaves < fit.n_leaves
    assert "log-rank" in str(fit.summary())
    eventless = rt.ctree("Surv(time, time < 0) ~ age", LUNG)
    assert np.isinf(eventless.predict()).all()
    assert "[1] root: Inf (n = 228)" in str(eventless)


def test_the_sql_of_a_survival_tree_gives_its_rates():
    fit = FITS["survival"]()
    with closing(sqlite3.connect(":memory:")) as database:
        LUNG.to_sql("lung", database)
        scored = pd.read_sql(rt.to_sql(fit, "lung", dialect="sqlite"), database)
    assert scored["prediction"].to_numpy() == pytest.approx(fit.predict_numbers(LUNG).to_numpy())


def labels(fit, **arguments):
    return [text.get_text() for text in fit.plot(**arguments).texts]


@pytest.mark.parametrize("kind", FITS)
def test_tests_and_pictures_survive_pruning_and_saving(kind, tmp_path):
    fit = FITS[kind]()
    rt.save(fit, tmp_path / "tree.rtree")
    loaded = rt.load(tmp_path / "tree.rtree")
    assert loaded.training is None
    assert (str(loaded), labels(loaded)) == (str(fit), labels(fit))
    small, same = fit.prune(best=2), loaded.prune(best=2)
    assert (str(same), labels(same)) == (str(small), labels(small))
    assert same.rules().index.tolist() == [2, 3]
    second_child = int(fit.node_numbers[2])
    assert rt.sctest(same, 3).equals(rt.sctest(fit, second_child))
    assert rt.sctest(same, [1])[1].equals(rt.sctest(fit, 1))


def test_the_plot_shows_p_values_and_the_leaves():
    shown = labels(FITS["numbers"]())
    assert {"Wind\n[2] p = 0.002", "Temp\n[1] p < 0.001", "[5] n = 48", "150"} <= set(shown)
    assert labels(FITS["classes"]()).count("virginica") > 4
    assert "(others)" in labels(rt.ctree("Class ~ .", load("Soybean")), maxdepth=1)
    assert "[1] n = 30" in labels(rt.ctree("y ~ x", {"x": range(30), "y": [2.5] * 30}))


def test_a_file_keeps_no_outlier():
    rows = pd.DataFrame({"x": range(60), "y": [*np.resize([1.0, 2, 3], 59), 777.25]})
    assert rt.ctree("y ~ x", rows).without_rows().boxes.max() == 3


def test_a_damaged_fit_is_refused():
    fit = FITS["numbers"]().without_rows()
    for changes in (
        {"boxes": None},
        {"boxes": fit.boxes * np.nan},
        {"tests": fit.tests.take(np.arange(2))},
        {"control": fit.control._replace(mincriterion=-1.0)},
    ):
        with pytest.raises(Damaged):
            validate(replace(fit, **changes))


def test_a_survival_tree_on_the_command_line(tmp_path, capsys):
    data, model, scores = (str(tmp_path / name) for name in ("lung.csv", "m.rtree", "scores.csv"))
    LUNG.to_csv(data, index=False)
    main(["fit", data, SURVIVAL, "--learner", "ctree", "--set", "alpha=0.3", "-o", model])
    assert str(FITS["survival"]()) in capsys.readouterr().out
    main(["score", model, data, "-o", scores])
    assert pd.read_csv(scores)["median"].tolist() == FITS["survival"]().predict().tolist()


def test_saved_box_plots_hold_no_rows_response():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(
        {"x": np.arange(121), "y": np.arange(121) * 500 + rng.normal(4e4, 9e3, 121)}
    )
    boxes = rt.ctree("y ~ x", rows).without_rows().boxes
    assert not np.isin(rows["y"], boxes).any()
    assert boxes[0, 2] == pytest.approx(rows["y"].median(), abs=np.ptp(rows["y"]) / 400)
