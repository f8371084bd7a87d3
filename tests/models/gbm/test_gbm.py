"""gbm where it parts from R, and with the rest of rtree."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import rtree as rt
from rtree.cli import main
from tests.contract.learners import customers, scores
from tests.sql.databases import assert_agrees

ROWS, NEW = customers().assign(visits=np.arange(240) % 5), customers(60, seed=1, missing=0.2)
IRIS, TERMS = rt.data("iris"), "age + calls + plan + size + paper"
MODELS = {
    "gaussian": (f"amount ~ {TERMS}", None),
    "laplace": (f"amount ~ {TERMS}", "laplace"),
    "quantile": (f"amount ~ {TERMS}", {"name": "quantile", "alpha": 0.8}),
    "poisson": (f"visits ~ {TERMS}", "poisson"),
    "bernoulli": (f"y ~ {TERMS}", None),
    "adaboost": (f"y ~ {TERMS}", "adaboost"),
    "multinomial": (f"factor(visits) ~ {TERMS}", None),
}
every_model = pytest.mark.parametrize("model", MODELS)
both_modes = pytest.mark.parametrize("seed", [None, 3], ids=["R's stream", "seed"])


def boosted(model="gaussian", data=ROWS, **arguments):
    rt.set_seed(1)
    formula, distribution = MODELS[model]
    defaults = {"formula": formula, "distribution": distribution, "n_trees": 20}
    return rt.gbm(data=data, **defaults | {"interaction_depth": 3} | arguments)


def reloaded(fit, folder, **options):
    rt.save(fit, folder / "fit.rtree", **options)
    return rt.load(folder / "fit.rtree")


@every_model
@both_modes
def test_sql_files_and_single_rows_use_the_best_iteration(model, seed, tmp_path):
    fit = boosted(model, train_fraction=0.7, shrinkage=0.6, n_trees=40, seed=seed)
    assert fit.distribution == model
    assert fit.best_n_trees == fit.valid_error.idxmin() < 40
    assert fit.predict(NEW).equals(fit.predict(NEW, fit.best_n_trees))
    assert_agrees(fit, NEW)
    x = fit.schema.encode(NEW)[0]
    stated = fit.combination.output(fit.trees.totals(x, fit.combination))
    np.testing.assert_allclose(stated, fit.outputs(x), 1e-9, 1e-12)
    loaded = reloaded(fit, tmp_path)
    assert loaded.predict(NEW[:1], 40).equals(fit.predict(NEW, 40)[:1])
    np.testing.assert_allclose(fit.fit, fit.predict(ROWS, 40), atol=1e-12)


@every_model
@both_modes
def test_more_trees_equal_one_longer_fit(model, seed, tmp_path):
    weights = None if model == "quantile" else "visits + 1"
    whole = boosted(model, n_trees=12, weights=weights, seed=seed)
    for is_loaded in (False, True):
        first = boosted(model, n_trees=7, weights=weights, seed=seed)
        if is_loaded:
            longer = rt.gbm_more(reloaded(first, tmp_path), 5, data=ROWS)
        else:
            longer = rt.gbm_more(first, 5)
        assert longer.predict(NEW).equals(whole.predict(NEW))
        np.testing.assert_allclose(longer.errors, whole.errors, atol=1e-12)
        assert (longer.call, longer.arguments["n_trees"]) == (whole.call, 12)


def test_more_trees_ask_for_weights_that_were_not_saved(tmp_path):
    loaded = reloaded(boosted(weights=np.arange(240.0)), tmp_path)
    with pytest.raises(rt.ArgumentError, match="data="):
        rt.gbm_more(loaded)
    with pytest.raises(rt.ArgumentError, match="weights="):
        rt.gbm_more(loaded, data=ROWS)
    assert rt.gbm_more(loaded, 1, ROWS, np.arange(240.0)).n_trees == 21


def test_threads_do_not_change_a_fit_on_rs_stream():
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.integers(0, 9, (40_000, 16)) / 2).add_prefix("x")
    rows = x.assign(twin=x["x0"], g=x["x1"].astype("category"), y=x["x0"] * (x["x1"] % 2))
    rows["x2"] = rows["x2"].mask(rows["y"] > 5)
    one, three = (boosted(data=rows, formula="y ~ .", n_trees=3, n_jobs=n) for n in (1, 3))
    assert one.ensemble.packed.nodes.tobytes() == three.ensemble.packed.nodes.tobytes()
    assert one.fit.equals(three.fit)
    assert "twin" not in three.variables
    one, three = (boosted(cv_folds=3, n_jobs=n) for n in (1, 3))
    assert one.cv_fitted.equals(three.cv_fitted)


def test_two_classes_of_any_type_fit_and_the_event_is_named():
    as_numbers = boosted("bernoulli", ROWS.assign(y=(ROWS["y"] == "yes") * 1))
    assert as_numbers.predict_classes(NEW).cat.categories.tolist() == [0, 1]
    for y in (ROWS["y"], ROWS["y"] == "yes", pd.Categorical(ROWS["y"], ["no", "maybe", "yes"])):
        fit = boosted("bernoulli", ROWS.assign(y=y))
        assert fit.predict(NEW).tolist() == as_numbers.predict(NEW).tolist()
    assert "It models the log-odds that y = yes." in repr(fit)
    assert fit.predict(NEW, type="response").name == "P(y = yes)"
    other = boosted("adaboost", positive="no")
    assert other.predict(NEW).name == "half log-odds that y = no"
    assert other.predict(NEW, type="response").tolist() == scores(other, NEW)["no"].tolist()
    assert (other.predict_classes(ROWS) == ROWS["y"]).mean() > 0.8
    assert_agrees(other, NEW)


def test_text_in_new_data_is_matched_to_the_levels():
    fit = boosted(data=ROWS.astype({"plan": "category"}))
    assert fit.predict(NEW).equals(fit.predict(NEW.astype({"plan": "category"})))
    assert not fit.predict(NEW).equals(fit.predict(NEW.assign(plan=None)))


def test_rows_without_a_response_are_dropped():
    rows = ROWS.assign(amount=ROWS["amount"].mask(ROWS["visits"] == 0))
    assert boosted(data=rows).fit.equals(boosted(data=rows.dropna(subset="amount")).fit)


@both_modes
@pytest.mark.parametrize("model", ["gaussian", "bernoulli", "adaboost"])
def test_monotone_stumps_follow_their_direction(model, seed):
    options = {"interaction_depth": 1, "n_trees": 80, "seed": seed}
    fit = boosted(model, var_monotone={"age": 1, "calls": -1}, **options)
    age, calls = (fit.plot(name, return_grid=True)["y"].diff() for name in ("age", "calls"))
    assert age.min() == 0 < age.max()
    assert calls.max() == 0
    assert fit.fit.equals(boosted(model, var_monotone=[1, -1, 0, 0, 0], **options).fit)


def test_deep_trees_on_rs_stream_warn_that_they_need_not_be_monotone():
    with pytest.warns(rt.RtreeWarning, match="seed="):
        boosted(var_monotone={"age": 1})


def test_weights_follow_their_rows_into_the_folds():
    is_wild = ROWS["visits"] == 0
    rows = ROWS.assign(amount=ROWS["amount"].mask(is_wild, 1e6))
    assert boosted(data=rows, weights=1.0 * ~is_wild, cv_folds=4).cv_error.max() < 5


@pytest.mark.parametrize("distribution", ["laplace", {"name": "quantile", "alpha": 0.5}])
def test_a_tree_without_splits_takes_the_median(distribution):
    rows = pd.DataFrame({"x": 1.0, "y": np.arange(41.0) ** 2})
    assert set(rt.gbm("y ~ x", distribution, rows, bag_fraction=1).fit) == {400}


def test_multinomial_results_are_current_and_in_the_rows_order():
    rt.set_seed(1)
    fit = rt.gbm("Species ~ .", data=IRIS)
    chances = fit.predict(IRIS, type="response")
    own = chances.to_numpy()[np.arange(150), IRIS["Species"].cat.codes]
    assert fit.train_error[100] == pytest.approx(-np.log(own).mean())
    assert fit.train_error[99] == pytest.approx(0.0260530593904)  # R's last
    assert chances["versicolor"].iloc[70] == pytest.approx(0.677402039334)
    assert fit.fit.equals(fit.predict(IRIS))


@pytest.mark.parametrize("model", ["bernoulli", "multinomial"])
def test_huge_steps_and_zero_weights_give_no_nan(model):
    fit = boosted(
        model,
        shrinkage=1,
        n_minobsinnode=1,
        n_trees=60,
        weights="1 * (age > 30)",
        na_action="na_omit",
    )
    assert np.abs(fit.scores).max() > 1000
    assert np.isfinite(fit.train_error).all()
    assert np.allclose(scores(fit, NEW).sum(axis=1), 1)


def test_a_cut_between_adjacent_doubles_parts_them():
    rows = pd.DataFrame({"x": [1, np.nextafter(1, 2)] * 30, "amount": [2.0, 6.0] * 30})
    fit = boosted(data=rows, formula="amount ~ x", shrinkage=1, n_trees=1)
    assert fit.predict(rows).tolist() == rows["amount"].tolist()


def test_an_offset_is_left_out_only_where_r_leaves_it_out():
    fit = boosted("poisson", formula="visits ~ age + offset(amount / 9)")
    with pytest.warns(rt.RtreeWarning, match="leaves out the offset"):
        rates = fit.predict(NEW, type="response")
    np.testing.assert_allclose(fit.predict_numbers(NEW), rates * np.exp(NEW["amount"] / 9))


def test_a_list_of_tree_counts_gives_a_column_each():
    fit = boosted()
    table = fit.predict(NEW, [20, 0, 5])
    assert table.columns.tolist() == [20, 0, 5]
    assert table[5].tolist() == fit.predict(NEW, 5).tolist()
    assert set(table[0]) == {fit.initF}
    with pytest.warns(rt.RtreeWarning, match="only 20"):
        assert fit.predict(NEW, 99).equals(fit.predict(NEW))


def test_single_trees_add_up_to_the_fit_and_name_the_missing_branch(tmp_path):
    fit = reloaded(boosted(n_trees=4), tmp_path)
    trees = [fit.tree(k) for k in range(1, 5)]
    np.testing.assert_allclose(fit.initF + sum(own.predict(NEW) for own in trees), fit.predict(NEW))
    gains = pd.concat(own.variable_importance for own in trees).groupby(level=0).sum()
    np.testing.assert_allclose(gains, rt.relative_influence(fit)[gains.index])
    for tree in trees:
        assert repr(tree).count(" is missing ") == 3
        assert len(tree.rules()) == tree.n_leaves == 7
        assert tree.reasons(NEW).str.contains("is missing").any()
        assert_agrees(tree, NEW)
        assert reloaded(tree, tmp_path).predict(NEW).equals(tree.predict(NEW))
    assert any("missing" in text.get_text() for text in trees[0].plot().texts)
    assert fit.tree(1, data=NEW).statistics.n[0] == 60
    assert fit.leaf_counts().tolist() == [7] * 4


def test_a_missing_branch_without_weight_is_shown_like_an_empty_one():
    rt.set_seed(1)
    fit = rt.gbm("amount ~ age", data=ROWS, weights=1.0 * ROWS["age"].notna(), bag_fraction=1)
    root, *_, missing = rt.pretty_gbm_tree(fit)["Weight"]
    assert (missing, fit.all_trees.node_weights[3]) == (root, 0)


def test_a_file_holds_nothing_about_single_rows_unless_asked(tmp_path):
    fit = boosted(cv_folds=2)
    loaded = reloaded(fit, tmp_path)
    assert loaded.scores is loaded.cv_scores is None
    assert loaded.cv_error.equals(fit.cv_error)
    with pytest.raises(rt.ArgumentError, match="rows=True"):
        _ = loaded.cv_fitted
    ages = loaded.plot("age", return_grid=True)["age"]
    assert (ages.min(), ages.max()) != (ROWS["age"].min(), ROWS["age"].max())
    assert reloaded(fit, tmp_path, rows=True).fit.tolist() == fit.fit.tolist()


@pytest.mark.parametrize("damage", [{"event": 0}, {"errors": np.zeros((3, 3))}, {"initF": np.nan}])
def test_a_fit_whose_parts_disagree_is_not_saved(damage, tmp_path):
    with pytest.raises(rt.FileError, match="could not be loaded"):
        reloaded(replace(boosted(), **damage), tmp_path)


def test_the_command_line_fits_and_scores(tmp_path):
    data, model, output = (str(tmp_path / name) for name in ("rows.csv", "fit.rtree", "out.csv"))
    ROWS.to_csv(data, index=False)
    settings = ["--learner", "gbm", "--set", "n.trees=30", "--set", "cv.folds=2"]
    assert not main(["fit", data, f"y ~ {TERMS}", "-o", model, *settings])
    assert not main(["score", model, data, "-o", output])
    expected = scores(rt.load(model), rt.read_csv(data))["yes"]
    np.testing.assert_allclose(pd.read_csv(output)["prob_yes"], expected, atol=1e-6)


def test_the_plots_are_labelled():
    fit = boosted("bernoulli", cv_folds=2, train_fraction=0.8)
    ax = Figure().subplots()
    best = rt.gbm_perf(fit, method="cv", ax=ax)
    labels = ["training", "validation", "cross-validation", f"best by cross-validation: {best}"]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == labels
    table = fit.summary(3, ax=(ax := Figure().subplots()))
    assert [bar.get_width() for bar in ax.patches] == table["rel.inf"].head(3).tolist()
    assert fit.plot("paper").get_ylabel() == "log-odds that y = yes"
    assert len(fit.plot(["age", "plan"]).lines) == 3
    assert fit.plot([1, 2]).get_ylabel() == "calls"
    assert len(boosted("multinomial").plot("age", type="response").lines) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"distribution": ROWS}, "data="),
        ({"distribution": "gausian"}, "Did you mean 'gaussian'"),
        ({"distribution": "quantile"}, "alpha"),
        ({"distribution": "bernoulli"}, "only classifies"),
        ({"model": "multinomial", "distribution": "bernoulli"}, "needs two classes"),
        ({"model": "bernoulli", "distribution": "gaussian"}, "holds classes"),
        ({"distribution": "poisson"}, "negative"),
        ({"model": "quantile", "weights": "visits"}, "no weights"),
        ({"var_monotone": [1]}, "1 value for 5 predictors"),
        ({"var_monotone": {"agee": 1}}, "Did you mean 'age'"),
        ({"var_monotone": {"plan": 1}}, "no order"),
        ({"model": "multinomial", "var_monotone": {"age": 1}}, "multinomial"),
        ({"n_minobsinnode": 60}, "too few rows"),
        ({"shrinkage": 0}, "above 0"),
        ({"shrinkage": 1e300}, "diverged"),
        ({"model": "multinomial", "cv_folds": 49}, "too few for 49 folds"),
        ({"model": "bernoulli", "data": ROWS.sort_values("y"), "train_fraction": 0.3}, "one class"),
        ({"positive": "yes"}, "bernoulli"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(rt.RtreeError, match=message):
        boosted(**arguments)


def test_a_method_that_the_fit_lacks_is_refused():
    with pytest.raises(rt.ArgumentError, match="cv_folds"):
        rt.gbm_perf(boosted(), False, method="cv")
    with pytest.raises(rt.ArgumentError, match="bag_fraction"):
        rt.gbm_perf(boosted(bag_fraction=1), False)
