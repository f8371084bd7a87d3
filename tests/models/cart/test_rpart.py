"""Invariants, options, odd data and bad input."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import rtree as rt
from tests.reference.datasets import load

MODELS = {
    "class": ("Kyphosis ~ .", "kyphosis"),
    "anova": ("Price ~ .", "cu.summary"),
    "poisson": ("cbind(pgtime, pgstat) ~ .", "stagec"),
    "exp": ("Surv(pgtime, pgstat) ~ .", "stagec"),
}


@pytest.mark.parametrize("method", MODELS)
def test_weights_of_three_equal_rows_repeated_three_times(method):
    formula, data = MODELS[method][0], load(MODELS[method][1])
    common = {"xval": 0, "maxdepth": 2, "maxsurrogate": 0}
    weighted = rt.rpart(formula, data, np.full(len(data), 3.0), minbucket=7, **common)
    repeated = rt.rpart(formula, pd.concat([data] * 3), minbucket=21, **common)
    assert_frame_equal(weighted.frame.drop(columns="n"), repeated.frame.drop(columns="n"))


@pytest.mark.parametrize("method", MODELS)
def test_a_fit_without_its_rows_still_works(method):
    formula, data = MODELS[method][0], load(MODELS[method][1])
    fit = rt.rpart(formula, data, seed=1)
    bare = pickle.loads(pickle.dumps(fit.without_training()))
    assert (repr(bare), bare.summary()) == (repr(fit), fit.summary())
    assert_frame_equal(bare.prune("1se").frame, fit.prune("1se").frame)
    assert_frame_equal(rt.xpred_rpart(bare, data=data, seed=2), rt.xpred_rpart(fit, seed=2))
    assert_series_equal(bare.residuals(data=data), fit.residuals(data=data))
    with pytest.raises(rt.ArgumentError, match="data="):
        bare.residuals()


@pytest.mark.parametrize("method", MODELS)
def test_other_ways_to_prune_leave_a_consistent_fit(method):
    formula, data = MODELS[method][0], load(MODELS[method][1])
    train, held = data.iloc[::2], data.iloc[1::2]
    fit = rt.rpart(formula, train, minsplit=4, cp=0, seed=1)
    early = rt.rpart(formula, train, minsplit=4, cp=0, validation=held)
    for pruned in early, fit.prune(validation=held), fit.prune(alpha="1se", xval=3, seed=1):
        frame = pruned.frame
        assert pruned.n_leaves < fit.n_leaves
        assert_series_equal(frame["dev"], fit.frame["dev"][frame.index])
        assert pruned.cptable["nsplit"].max() < pruned.n_leaves
        assert len(pruned.splits) == frame.eval("ncompete + nsurrogate").sum() + len(frame) // 2
        assert pruned.summary().count("Node number") >= 1


def test_threads_change_nothing():
    churn = rt.data("mlc_churn")

    def table(n_jobs):
        return rt.rpart("total_day_calls ~ .", churn, cp=0.002, seed=3, n_jobs=n_jobs).cptable

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(table, [1, 2, 5])
    assert len(first) > 3
    for other in others:
        assert_frame_equal(other, first, check_exact=True)


def test_seed_leaves_rs_stream_alone(kyphosis):
    rt.set_seed(1)
    expected = rt.runif(1)
    rt.set_seed(1)
    assert rt.rpart("Kyphosis ~ .", kyphosis, seed=5).seed == 5
    assert rt.runif(1) == expected


def test_subset_na_action_and_fold_labels_for_dropped_rows():
    air = load("airquality")
    folds, complete = np.arange(len(air)) % 3, air.notna().all(axis=1)
    omitted = rt.rpart("Ozone ~ .", air, na_action=rt.na_omit, xval=folds)
    chosen = rt.rpart("Ozone ~ .", air, subset=complete, xval=folds[complete])
    assert_frame_equal(omitted.cptable, chosen.cptable)
    assert repr(omitted).startswith("n=111 (42 observations deleted")


def test_prune_by_rule():
    fit = rt.rpart("medv ~ .", load("Boston"), cp=0.001, seed=1)
    table = fit.cptable
    best = table.loc[table["xerror"].idxmin()]
    simplest = table[table["xerror"] <= best["xerror"] + best["xstd"]].iloc[0]
    assert fit.prune("min").n_leaves == best["nsplit"] + 1 > simplest["nsplit"] + 1
    assert rt.prune(fit, cp="1se").n_leaves == simplest["nsplit"] + 1


def test_labelled_parms_equal_positional_ones(kyphosis):
    def fit(prior, loss):
        return rt.rpart("Kyphosis ~ .", kyphosis, parms={"prior": prior, "loss": loss}, seed=1)

    plain = fit([0.7, 0.3], [[0, 1], [5, 0]])
    labelled = fit({"present": 0.3, "absent": 0.7}, {("present", "absent"): 5})
    reordered = fit(plain.parms["prior"][::-1], plain.parms["loss"].iloc[::-1])
    assert repr(plain) == repr(labelled) == repr(reordered)
    assert plain.parms["loss"].loc["present", "absent"] == 5
    assert repr(plain).partition("Note:")[0].split()[-10:] == [
        "predicted",
        "actual",
        "absent",
        "present",
        "absent",
        "0",
        "1",
        "present",
        "5",
        "0",
    ]


def test_costs_of_errors_reach_the_choice_of_tree():
    data = {"x": np.arange(100), "y": ["no"] * 70 + ["yes"] * 30}
    fit = rt.rpart("y ~ x", data, parms={"loss": {("yes", "no"): 5}}, seed=1)
    assert fit.cptable["xerror"][1] == pytest.approx(1)
    assert fit.prune("1se").n_leaves == 2


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "'no' stays the cheapest"),
        ({"cp": 0}, "'no' stays the cheapest"),
        ({"minsplit": 500}, "fewer than minsplit = 500"),
        ({"minsplit": 2, "minbucket": 150}, "minbucket = 150"),
        ({"cp": 0.9, "parms": {"prior": [0.5, 0.5]}}, "Lower cp"),
    ],
)
def test_a_bare_root_says_why(options, reason):
    y = np.repeat(["yes", "no", "yes", "no"], [2, 98, 40, 60])
    fit = rt.rpart("y ~ x", {"x": np.repeat([0, 1], 100), "y": y}, **options)
    assert reason in " ".join(fit.summary().split())
    assert rt.plot(fit).texts
    assert (len(fit.splits), len(fit.csplit), len(fit.variable_importance)) == (0, 0, 0)


def test_a_pruned_root_says_so(kyphosis):
    assert "pruned away" in rt.rpart("Kyphosis ~ .", kyphosis).prune(1).summary()


def test_an_unused_column_may_hold_new_levels(plans):
    fit = rt.rpart("y ~ .", plans)
    assert fit.predict(plans.tail(1).assign(plan="d"), type="class").tolist() == ["yes"]


def test_one_split_divides_a_factor():
    g = np.repeat(list("abcd"), 10)
    fit = rt.rpart("y ~ g", {"g": g, "y": np.isin(g, ["b", "d"])})
    assert fit.csplit.to_numpy().tolist() == [[1, 3, 1, 3]]
    assert fit.variable_importance.to_dict() == {"g": 20}


def test_many_levels_and_three_classes():
    codes = np.tile(np.arange(200), 10)
    data = pd.DataFrame({"g": codes.astype(str), "y": (codes * 7 % 3).astype(str)})
    fit = rt.rpart("y ~ g", data)
    assert fit.n_leaves == 3
    assert (fit.predict(data, type="class") == data["y"]).all()


@pytest.mark.parametrize(
    "data",
    [
        {"x": [1.0], "y": [2.0]},
        {"x": [1.0] * 30, "y": np.arange(30.0)},
        {"x": np.arange(30.0), "y": [2.0] * 30},
        {"x": [np.nan] * 30, "z": [1.0] * 30, "y": np.arange(30.0)},
    ],
)
def test_nothing_to_split_on(data):
    fit = rt.rpart("y ~ .", data)
    assert_allclose(fit.predict(data), np.mean(data["y"]))
    assert "did not split" in fit.prune("min").summary()


def test_infinite_values_are_missing_in_the_fit_only(plans):
    plans.loc[0, "x"] = np.inf
    with pytest.warns(rt.RtreeWarning, match="infinite"):
        fit = rt.rpart("y ~ x", plans)
    assert fit.splits["count"].tolist() == [59]
    assert [fit.predict(data, "class")[0] for data in (None, plans)] == ["no", "yes"]


def test_depth_stops_at_thirty():
    fit = rt.rpart(
        "y ~ x", {"x": np.arange(60), "y": 1.0 * (np.arange(60) % 2) + 2}, cp=-1, minsplit=2
    )
    assert 2**30 <= fit.frame.index.max() < 2**31


def test_plots(cars, capsys):
    fit = rt.rpart("Price ~ .", cars, seed=1)
    assert rt.plotcp(fit).get_ylabel()
    assert len(rt.rsq_rpart(fit).figure.axes) == 2
    assert "Regression tree" in capsys.readouterr().out
    assert {text.get_text() for text in rt.meanvar(fit).texts} == set(map(str, fit.where))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minspilt": 2}, "minsplit"),
        ({"loss": 1}, "belongs in parms"),
        ({"control": {"loss": 1}}, "belongs in parms"),
        ({"control": 3}, "rpart_control"),
        ({"maxdepth": 31}, "at most 30"),
        ({"method": "clas"}, "Did you mean 'class'"),
        ({"method": "anova"}, "holds classes"),
        ({"parms": {"priors": [0.5, 0.5]}}, "Did you mean 'prior'"),
        ({"parms": {"prior": [0.5, 0.6]}}, "add up to 1"),
        ({"parms": {"prior": [1, 0]}}, "'yes' occurs"),
        ({"parms": {"prior": [0.2, 0.3, 0.5]}}, "one number for each class"),
        ({"parms": {"loss": [0, 5, 1, 0]}}, "flat list"),
        ({"parms": {"loss": [[1, 5], [1, 0]]}}, "diagonal"),
        ({"parms": {"loss": [[0, 0], [1, 0]]}}, "'no' free"),
        ({"parms": {"loss": {("Yes", "no"): 2}}}, "Did you mean 'yes'"),
        ({"cost": [1]}, "each of the 2 predictors"),
        ({"cost": {"plans": 2}}, "Did you mean 'plan'"),
        ({"xval": [1, 2, 3]}, "3 labels"),
        ({"weights": np.full(60, 1e300)}, "too large"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_arguments(plans, options, message):
    with pytest.raises(rt.RtreeError, match=message):
        rt.rpart("y ~ .", plans, **options)


@pytest.mark.parametrize(
    ("formula", "method", "message"),
    [
        ("cbind(x - 1, x) ~ plan", None, "above 0"),
        ("I(-x) ~ plan", "poisson", "negative"),
        ("Surv(x, x < 0) ~ plan", None, "no events"),
        ("x ~ plan", "exp", "Surv"),
        ("y ~ plan + offset(x)", None, "offset"),
        ("I(x * 1e300) ~ plan", None, "too large"),
    ],
)
def test_bad_responses(plans, formula, method, message):
    with pytest.raises(rt.RtreeError, match=message):
        rt.rpart(formula, plans, method=method)


def test_misuse_of_a_fit(plans):
    fit = rt.rpart("y ~ .", plans, xval=0)
    for call, message in [
        (lambda: fit.prune("1se"), "xval=10"),
        (lambda: rt.plotcp(fit), "xval=10"),
        (lambda: fit.prune(0.1, alpha=0.1), "one of"),
        (lambda: rt.meanvar(fit), "anova"),
        (lambda: rt.printcp(plans), "needs a tree from rpart"),
        (lambda: rt.rpart("x ~ plan", plans).predict(type="class"), r"factor\(x\)"),
    ]:
        with pytest.raises(rt.RtreeError, match=message):
            call()
    with pytest.warns(rt.RtreeWarning, match="no node '9'"):
        assert rt.snip_rpart(fit, 9).n_leaves == 2


def test_controls_follow_each_other_as_in_r():
    assert rt.rpart_control(minbucket=4)[:2] == (12, 4)
    assert rt.rpart_control(minsplit=10.9)[:2] == (10, 4)
    with pytest.warns(rt.RtreeWarning, match="usesurrogate"):
        assert rt.rpart_control(usesurrogate=3).usesurrogate == 2


def test_cp_refuses_the_arguments_of_alpha():
    with pytest.raises(rt.ArgumentError, match="do not apply"):
        rt.prune(rt.rpart("Species ~ .", rt.data("iris")), cp="min", xval=5)


def test_rows_without_their_weights_are_not_cross_validated():
    iris = rt.data("iris")
    fit = rt.rpart("Species ~ .", iris, weights=np.repeat([1, 1, 20], 50))
    with pytest.raises(rt.ArgumentError, match="needs the weights"):
        rt.xpred_rpart(fit, data=iris)


def test_the_call_escapes_quotes():
    fit = rt.rpart("Species ~ .", rt.data("iris"), subset='Species != "setosa"')
    assert r'subset = "Species != \"setosa\""' in fit.call


def test_the_call_spells_out_its_controls():
    control = rt.rpart_control(cp=0.005, xval=np.arange(150) % 3)
    fit = rt.rpart("Species ~ .", rt.data("iris"), control=control)
    assert fit.call.endswith("control = rpart_control(cp=0.005, xval=<folds>))")
