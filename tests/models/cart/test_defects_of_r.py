"""Where R is wrong, and we are not."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal
from scipy.special import xlogy

import rtree as rt
from tests.reference.datasets import load


def test_cross_validation_reads_the_loss_the_right_way_round(recorded, kyphosis):
    loss = {("present", "absent"): 3}
    fit = rt.rpart("Kyphosis ~ .", kyphosis, parms={"loss": loss}, xval=np.arange(81) % 5)
    in_r, predicted = np.array(recorded["costly"]["cptable"]), np.array(recorded["costly"]["xpred"])
    actual = kyphosis["Kyphosis"].cat.codes.to_numpy()[:, None]
    errors = np.array([[0, 1], [3, 0]])[actual, predicted - 1].sum(axis=0) / (3 * 17)
    assert_allclose(fit.cptable.iloc[:, :3], in_r[:, :3], rtol=1e-12)
    assert_allclose(fit.cptable["xerror"], errors, rtol=1e-12)
    assert (errors[0], in_r[0, 3]) == pytest.approx((1, 1 / 3))


def test_a_row_that_stops_early_is_charged_its_own_error(recorded):
    air = load("airquality")
    fit = rt.rpart("Ozone ~ .", air, usesurrogate=0, xval=np.arange(116) % 4)
    misses = np.array(recorded["stopping"]["xpred"]) - air["Ozone"].dropna().to_numpy()[:, None]
    errors = (misses**2).sum(axis=0) / fit.frame["dev"][1]
    assert_allclose(fit.cptable["xerror"], errors, rtol=1e-12)


@pytest.mark.parametrize("limit", [{"maxcompete": 1, "maxsurrogate": 0}, {"maxsurrogate": 2}])
def test_a_list_of_two_keeps_the_best_two(limit):
    def splits(**control):
        return rt.rpart("medv ~ .", load("Boston"), maxdepth=1, xval=0, **control).splits

    short = splits(**{"maxcompete": 0} | limit)
    long = splits(maxcompete=9 * ("maxcompete" in limit), maxsurrogate=9)
    assert len(short) == 1 + sum(limit.values())
    assert_frame_equal(short, long.head(len(short)))


@pytest.mark.parametrize(("n_classes", "is_factor"), [(2, False), (3, False), (2, True), (4, True)])
def test_information_finds_the_best_split_under_fractional_weights(n_classes, is_factor):
    def entropy(rows):
        totals = np.bincount(y[rows], weights[rows])
        return -xlogy(totals, totals / totals.sum()).sum()

    rng = np.random.default_rng(0)
    for _ in range(10):
        y, weights = np.arange(60) % n_classes, rng.uniform(0.1, 3, 60)
        x = y + n_classes * rng.integers(0, 2, 60) if is_factor else 2 * y + rng.integers(0, 2, 60)
        values = np.unique(x)
        sides = [x < cut for cut in values[1:]]
        if is_factor:
            sides = [mask >> x & 1 == 1 for mask in range(1, 2 ** values.max())]
        best = entropy(x >= 0) - min(entropy(side) + entropy(~side) for side in sides)
        data = {"x": pd.Categorical(x) if is_factor else x, "y": pd.Categorical(y)}
        control = {"maxdepth": 1, "minbucket": 1, "xval": 0}
        fit = rt.rpart("y ~ x", data, weights, parms={"split": "information"}, control=control)
        assert fit.splits["improve"].iloc[0] == pytest.approx(best, rel=1e-12)


def test_minsplit_of_one_splits():
    one, two = (rt.rpart("mpg ~ .", load("mtcars"), minsplit=n, xval=0) for n in (1, 2))
    assert one.n_leaves > 1
    assert_frame_equal(one.frame, two.frame)


def test_probabilities_when_a_class_weighs_less_than_one(kyphosis):
    light = rt.rpart("Kyphosis ~ .", kyphosis, weights=np.full(81, 1 / 32))
    assert_allclose(light.predict(), rt.rpart("Kyphosis ~ .", kyphosis).predict(), rtol=1e-12)


def test_any_labels_can_name_the_folds(kyphosis):
    folds = np.arange(81) % 3
    tables = [
        rt.rpart("Kyphosis ~ .", kyphosis, xval=labels).cptable
        for labels in (folds + 1, folds, folds * 10 - 5, np.array(["a", "b", "c"])[folds])
    ]
    for table in tables[1:]:
        assert_frame_equal(table, tables[0])


def test_an_unused_last_class_has_probability_zero():
    iris = rt.data("iris")
    fit = rt.rpart("Species ~ .", iris.head(100))
    assert fit.predict(iris.head(1)).to_numpy().tolist() == [[1, 0, 0]]
    assert fit.prune(validation=iris).n_leaves == 2


def test_one_class_is_named():
    with pytest.raises(rt.DataError, match=r"Species.*'setosa'"):
        rt.rpart("Species ~ .", rt.data("iris").head(50))


def test_an_unknown_split_is_refused(kyphosis):
    with pytest.raises(rt.ArgumentError, match="information"):
        rt.rpart("Kyphosis ~ .", kyphosis, parms={"split": "entropy"})


def test_a_bare_root_has_no_cross_validated_error(kyphosis):
    fit = rt.rpart("Kyphosis ~ .", kyphosis, cp=0.9)
    assert fit.cptable[["xerror", "xstd"]].isna().all(axis=None)
    assert fit.prune("1se").n_leaves == 1


def test_follow_up_can_be_cut_into_episodes():
    whole = load("stagec").assign(start=0.0)
    early = whole.assign(pgtime=whole["pgtime"] / 3, pgstat=0)
    episodes = pd.concat([early, whole.assign(start=early["pgtime"])])
    one = rt.rpart("Surv(pgtime, pgstat) ~ grade", whole, maxdepth=1)
    for data in whole, episodes:
        two = rt.rpart("Surv(start, pgtime, pgstat) ~ grade", data, maxdepth=1)
        assert_allclose(two.frame[["yval", "events"]], one.frame[["yval", "events"]], rtol=1e-12)


def test_residuals_of_rates_are_finite():
    solder = load("solder")
    fit = rt.rpart("skips ~ .", solder, method="poisson")
    expected, leaves = fit.predict(), fit.frame.query("var == '<leaf>'")
    assert_allclose(fit.residuals("pearson"), (solder["skips"] - expected) / np.sqrt(expected))
    assert (fit.residuals("deviance") ** 2).sum() == pytest.approx(leaves["dev"].sum())


@pytest.mark.parametrize("pair", [(1.0, np.nextafter(1, 2)), (1e308, 1.7e308), (0.0, 5e-324)])
def test_a_cut_always_separates_its_neighbours(pair):
    data = pd.DataFrame({"x": np.repeat(pair, 20), "y": np.repeat(["a", "b"], 20)})
    assert (rt.rpart("y ~ x", data).predict(data, type="class") == data["y"]).all()


def test_xpred_honours_costs_and_any_list_of_cp(cars):
    folds = np.arange(len(cars)) % 4
    fit = rt.rpart("Price ~ .", cars, cost={"Type": 50}, xval=folds)
    table = rt.xpred_rpart(fit, folds)
    errors = (table.sub(cars["Price"], axis=0) ** 2).sum() / fit.frame["dev"][1]
    assert_allclose(errors, fit.cptable["xerror"], rtol=1e-12)
    cps = table.columns.to_numpy()[[3, 1]]
    assert_frame_equal(rt.xpred_rpart(fit, folds, cps), table.iloc[:, [3, 1]])


def test_snipping_takes_back_the_credit_of_removed_splits(kyphosis):
    snipped = rt.snip_rpart(rt.rpart("Kyphosis ~ .", kyphosis), 2)
    stump = rt.rpart("Kyphosis ~ .", kyphosis, maxdepth=1)
    assert_series_equal(snipped.variable_importance, stump.variable_importance)


def test_a_row_without_weight_cannot_make_a_risk_nan():
    data = {"x": np.arange(40), "y": [0] * 5 + [3] + [0] * 14 + [4] * 20}
    weights = np.arange(40) != 5
    fit = rt.rpart("y ~ x", data, weights * 1.0, method="poisson", parms={"shrink": 0}, xval=0)
    assert fit.frame["yval"].tolist()[1:] == [0, 4]
    assert np.isfinite(fit.frame[["dev", "complexity"]]).all(axis=None)


def test_equal_errors_have_a_standard_error_of_zero():
    for step in np.linspace(0.1, 0.9, 9):
        data = {"x": np.arange(40), "y": np.repeat([-step, step], 20)}
        fit = rt.rpart("y ~ x", data, xval=np.arange(40) % 2)
        assert fit.cptable["xstd"][1] == pytest.approx(0, abs=1e-7)


def test_controls_given_twice_are_refused(kyphosis):
    with pytest.raises(rt.ArgumentError, match="Both control= and cp="):
        rt.rpart("Kyphosis ~ .", kyphosis, control=rt.rpart_control(minsplit=5), cp=0)
