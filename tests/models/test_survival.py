"""R's curves are written by reference/record_survival.R."""

import pickle
from dataclasses import replace
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.base.errors import ArgumentError, LimitError
from rtree.base.integrity import Damaged
from rtree.cli import main
from rtree.models import survival
from rtree.models.validation import validate_fit
from rtree.trees.structure import Tree, blank_nodes
from rtree.trees.survival import RiskTable
from tests.reference.datasets import load

TESTS = Path(__file__).parents[1]
TIMES = [0, 1, 2, 3, 4.5, 6, 8, 50, 180, 310, 500, 1022, 2000]
FORMULA = "Surv(time, status) ~ age + sex + ph.ecog + wt.loss"
SETTINGS = {"plain": {}, "weighted": {"weights": "age / 50"}, "poisson": {"method": "poisson"}}


@cache
def recorded():
    return rt.readRDS(TESTS / "models/reference/survival.RData")


@cache
def fitted(name="plain"):
    return rt.rpart(FORMULA, data=load("lung"), xval=0, **SETTINGS[name])


def reloaded(fit, folder):
    rt.save(fit, folder / "model")
    return rt.load(folder / "model")


def assert_curves_equal_r_s(fit, name):
    lung = load("lung")
    expected = recorded()[f"{name}_curves"].rename(index=int).loc[fit.predict(lung, "node")]
    curves = fit.predict(lung, "survival", times=TIMES)
    np.testing.assert_allclose(curves, expected.iloc[:, :-1], rtol=1e-13)
    np.testing.assert_array_equal(fit.predict(lung, "median"), expected["median"])


def test_small_samples_have_survfit_s_curves_and_medians():
    expected = recorded()["sample_curves"].to_numpy()
    assert (expected[:, :-1] == 0.5).any(axis=1).sum() > 20
    for case, rows in recorded()["samples"].groupby("case"):
        y = rows[["start", "stop", "status"]].to_numpy(float)[:, case % 2 :]
        table = RiskTable.of(y, rows["weight"].to_numpy(), np.zeros(len(y), int), 1)
        curve = table.curves(Tree(blank_nodes(1)))(0)
        *shares, median = expected[case - 1]
        np.testing.assert_allclose(curve.at(np.array(TIMES)), shares, rtol=1e-13, atol=1e-14)
        # Where rounding takes R's curve below 0, its median is wrong.
        if min(shares) >= 0:
            np.testing.assert_allclose(curve.median, median, rtol=1e-13)


@pytest.mark.parametrize("name", SETTINGS)
def test_leaves_have_survfit_s_curves_when_fitted_imported_or_loaded(name, tmp_path):
    for fit in (fitted(name), recorded()[name]):
        assert_curves_equal_r_s(fit, name)
        assert_curves_equal_r_s(reloaded(fit, tmp_path), name)
        assert_curves_equal_r_s(pickle.loads(pickle.dumps(fit)), name)


def test_pruning_a_loaded_tree_adds_up_its_leaves(tmp_path):
    fit = fitted("weighted")
    for whole in (fit, reloaded(fit, tmp_path), recorded()["weighted"]):
        pruned = whole.prune(cp=0.02)
        assert 1 < pruned.n_leaves < fit.n_leaves
        assert_curves_equal_r_s(reloaded(pruned, tmp_path), "pruned")


@pytest.mark.parametrize("seed", range(4))
def test_curves_of_episodes_equal_the_product_over_risk_sets(seed, tmp_path):
    rng = np.random.default_rng(seed)
    x, start = rng.random(300), rng.integers(0, 5, 300)
    stop = start + 1 + rng.poisson(1 + 8 * x)
    data = pd.DataFrame({"x": x, "start": start, "stop": stop, "left": rng.random(300) < 0.7})
    data["w"] = rng.random(300)
    fit = rt.rpart("Surv(start, stop, left) ~ x", data=data, weights="w", cp=0, xval=0)
    fit = reloaded(fit, tmp_path).prune(best=3)
    times = np.arange(1, 25)
    for _, rows in data.groupby(fit.predict(data, "node")):
        at_risk = [rows.w[(rows.start < t) & (rows.stop >= t)].sum() or 1 for t in times]
        events = np.array([rows.w[(rows.stop == t) & rows.left].sum() for t in times])
        found = fit.predict(rows.head(1), "survival", times=times).iloc[0]
        np.testing.assert_allclose(found, np.cumprod(1 - events / at_risk), atol=1e-13)


def test_a_row_that_stops_at_a_split_has_the_curve_of_all_below_it():
    lung = load("lung")
    fit = rt.rpart(FORMULA, data=lung, usesurrogate=0, xval=0)
    unknown = lung.head(1) * np.nan
    root = fit.prune(cp=1).predict(lung.head(1), "survival")
    pd.testing.assert_frame_equal(fit.predict(unknown, "survival"), root)
    assert fit.predict(unknown, "median").item() == 310


def test_results_are_labelled_by_row_and_time(monkeypatch):
    fit, lung = fitted(), load("lung")
    rows = lung.iloc[[5, 2]]
    curves = rt.predict(fit, rows, type="survival", times=[365, 30, np.inf])
    assert curves.index.equals(rows.index)
    assert curves.columns.tolist() == [365, 30, np.inf]
    assert fit.predict(rows, "survival", times=365)[365].equals(curves[365])
    assert fit.predict(lung.head(0), "survival", times=[1, 2]).shape == (0, 2)
    assert fit.predict(lung.head(0), "median").empty
    every = fit.predict(type="survival")
    assert every.columns.tolist() == sorted(set(lung.time[lung.status == 2]))
    monkeypatch.setattr(survival, "MOST_UNASKED_CELLS", 1000)
    with pytest.raises(LimitError, match="times="):
        fit.predict(type="survival")


@pytest.mark.parametrize(
    "times", ["12", [], [1, None], [np.nan], [[1], [2, 3]], [[1]], True, pd.Timedelta(days=3)]
)
def test_bad_times_are_refused(times):
    with pytest.raises(ArgumentError, match="times"):
        fitted().predict(type="survival", times=times)


def test_misplaced_requests_name_the_right_one():
    with pytest.raises(ArgumentError, match='type="survival"'):
        fitted().predict(type="prob")
    for kind in (None, "median", "matrix"):
        with pytest.raises(ArgumentError, match="times= goes with"):
            fitted().predict(type=kind, times=[1])
    with pytest.raises(ArgumentError, match="draws no tree"):
        fitted().plot(type="survival", uniform=False)
    other = rt.rpart("Species ~ .", data=rt.data("iris"))
    for ask in (lambda: other.predict(type="median"), lambda: other.plot(curves=True)):
        with pytest.raises(ArgumentError, match=r"Surv\(time, status\) response, not Species"):
            ask()


def test_a_file_without_the_times_says_how_to_get_curves():
    rescaled = rt.readRDS(TESTS / "files/reference/rpart_exp.RData", "fit")
    older = rt.load(TESTS / "files/reference/format_1/rpart_exp.rtree")
    for fit in (rescaled, older, recorded()["lost_weights"]):
        with pytest.raises(ArgumentError, match=r"update\(fit, data=...\).*model = TRUE"):
            fit.plot(type="survival")
    assert rt.update(rescaled, data=load("lung")).predict(type="median").notna().any()


def test_a_saved_tree_holds_no_trace_of_the_order_of_its_rows():
    shuffled = rt.rpart(FORMULA, data=load("lung").sample(frac=1, random_state=1), xval=0)
    tables = (fit.without_rows().risk_table for fit in (fitted(), shuffled))
    for first, second in zip(*tables, strict=True):
        np.testing.assert_array_equal(first, second)
        assert len(first) <= len(load("lung"))


@pytest.mark.parametrize("field", RiskTable._fields)
def test_a_damaged_table_is_refused(field):
    fit = fitted().without_rows()
    held = getattr(fit.risk_table, field)
    wrong = held + (10**6 if held.dtype.kind == "i" else np.nan)
    with pytest.raises(Damaged):
        validate_fit(replace(fit, risk_table=fit.risk_table._replace(**{field: wrong})))


def test_scoring_a_file_adds_the_median(tmp_path):
    lung = load("lung")
    rt.save(fitted(), model := tmp_path / "model")
    lung.to_csv(rows := tmp_path / "rows.csv", index=False)
    main(["score", str(model), str(rows), "-o", str(tmp_path / "out.csv")])
    scored = pd.read_csv(tmp_path / "out.csv")
    assert scored.columns[-3:].tolist() == ["prediction", "median", "reason"]
    np.testing.assert_array_equal(scored["median"], fitted().predict(lung, "median"))


def test_a_loaded_tree_plots_its_curves(tmp_path):
    fit, lung = reloaded(fitted(), tmp_path).prune(best=4), load("lung")
    ax = rt.plot(fit, type="survival")
    assert (ax.get_xlabel(), len(ax.lines)) == ("time", fit.n_leaves)
    nodes = fit.predict(lung, "node")
    for line in ax.lines:
        rows = lung[nodes == int(line.get_label().split()[1].rstrip(","))]
        times, shares = line.get_data()
        np.testing.assert_array_equal(fit.predict(rows, "survival", times=times).iloc[0], shares)
        assert times[-1] == rows.time.max()
    assert len(rt.plot(fit, type="survival", maxdepth=1).lines) == 2

    def n_panels(ax):
        return [text.get_text() for text in ax.texts].count("0.5")

    assert n_panels(rt.plot(fit)) == n_panels(rt.rpart_plot(fit, type=4)) == 0
    assert n_panels(rt.plot(fit, curves=True)) == fit.n_leaves
    assert n_panels(rt.rpart_plot(fit, type=4, curves=True, maxdepth=1)) == 2
    plt.close("all")
