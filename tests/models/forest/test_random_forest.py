"""`randomForest`'s arguments, results and predictions, and the inputs that trip other libraries."""

import copy
import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal

import rtree as rt
from rtree.models import limits
from rtree.models.forest.fit import ForestFit

IRIS = rt.data("iris")
X, Y = IRIS.drop(columns="Species"), IRIS["Species"]
B = pd.DataFrame(
    {"x": np.arange(1, 61), "plan": np.repeat(["a", "b", "c"], 20), "y": ["no"] * 40 + ["yes"] * 20}
)


@pytest.fixture(params=["R's stream", "own streams"])
def fit(request):
    """Fit in each mode, always from the same random state."""

    def fit(*args, ntree=25, **options):
        rt.set_seed(1)
        seed = None if request.param == "R's stream" else 1
        return rt.randomForest(*args, ntree=ntree, seed=seed, **options)

    return fit


class TestTraps:
    def test_a_row_alone_is_scored_as_in_its_batch(self, fit):
        forest = fit("y ~ plan", B)
        assert forest.predict(B.tail(1)).tolist() == ["yes"]
        assert forest.predict(B).iloc[-1] == "yes"

    def test_a_misspelt_argument_is_named(self):
        with pytest.raises(rt.UnknownArgumentError, match="Did you mean 'ntree'"):
            rt.randomForest("y ~ .", B, ntrees=5)

    def test_an_unseen_level_counts_as_missing(self, fit):
        forest, new = fit("y ~ .", B, mtry=1), B.tail(2).assign(plan="d")
        with pytest.warns(rt.RtreeWarning, match="plan has 'd' in 2 rows"):
            scored = forest.predict(new, "prob")
        assert_frame_equal(scored, forest.predict(new.assign(plan=None), "prob"))
        with pytest.raises(rt.DataError, match="never saw"):
            forest.predict(new, unseen="error")

    def test_an_unused_column_is_not_needed(self, fit):
        forest = fit("y ~ x + same", B.assign(same="a"))
        assert forest.predict(B.tail(1).assign(same="d")).tolist() == ["yes"]
        assert forest.predict({"x": [60]}).tolist() == ["yes"]

    def test_a_missing_value_costs_no_row(self, fit):
        data = B.assign(x=B["x"].where(B["x"] != 5))
        forest = fit("y ~ .", data)
        assert len(forest.predicted) == 60
        assert forest.predict(data).tolist() == B["y"].tolist()

    def test_a_factor_is_split_whole(self, fit):
        data = pd.DataFrame(
            {"g": np.repeat(list("abcd"), 10), "y": np.repeat(["no", "yes"] * 2, 10)}
        )
        forest = fit("y ~ g", data.astype("category"))
        assert rt.treesize(forest).median() == 2
        assert rt.importance(forest).index.tolist() == ["g"]

    def test_an_identifier_fits_with_a_warning(self, fit):
        with pytest.warns(rt.RtreeWarning, match="'id' may only identify"):
            forest = fit("y ~ .", B.assign(id=[f"c{n}" for n in range(60)]))
        assert forest.err_rate["OOB"].iloc[-1] < 0.1

    def test_three_classes_and_forty_levels(self, fit):
        level = np.tile(np.arange(40), 10)
        data = pd.DataFrame({"g": [f"g{n}" for n in level], "y": np.array(list("abc"))[level % 3]})
        assert fit("y ~ g", data, ntree=9).predict(data).tolist() == data["y"].tolist()

    def test_numbers_held_as_text(self, fit):
        data = B.assign(x=[" ", *map(str, range(2, 61))])
        with pytest.warns(rt.RtreeWarning, match="read as numbers"):
            assert fit("y ~ x", data).schema.predictors[0].kind == "numeric"

    def test_zeros_and_ones_regress_and_say_how_to_classify(self, fit):
        data = B.assign(y=(B["y"] == "yes").astype(int))
        with pytest.warns(rt.RtreeWarning, match=re.escape("factor(y)")):
            forest = fit("y ~ x", data)
        with pytest.raises(rt.ArgumentError, match=re.escape("factor(y)")):
            forest.predict(data, type="class")
        assert (fit("factor(y) ~ x", data).predict(data) == data["y"]).all()

    def test_no_data_means_out_of_bag(self, fit):
        data = pd.DataFrame({"x": range(60), "y": ["no", "yes"] * 30})
        forest = fit("y ~ x", data, ntree=201)
        assert (forest.predict(data) == data["y"]).mean() == 1
        assert (forest.predict() == data["y"]).mean() < 0.05

    def test_permutation_finds_the_signal_that_gini_ranks_last(self, fit):
        random = np.random.default_rng(1)
        data = pd.DataFrame(random.random((400, 3)), columns=list("abc"))
        data["signal"] = random.random(400) < 0.5
        data["y"] = data["signal"] ^ (random.random(400) < 0.35)
        table = rt.importance(fit("y ~ .", data, ntree=100, importance=True))
        assert table["MeanDecreaseGini"].idxmin() == "signal"
        assert table["MeanDecreaseAccuracy"].idxmax() == "signal"

    def test_a_printed_cut_divides_the_rows(self, fit):
        data = pd.DataFrame({"x": np.repeat([263.4, 263.6], 20), "y": np.repeat(["no", "yes"], 20)})
        assert "263.5" in repr(fit("y ~ x", data).tree(1))

    def test_sample_sizes_by_label(self, fit):
        forest = fit("y ~ .", B, sampsize={"yes": 5, "no": 15}, keep_inbag=True)
        drawn = forest.inbag.groupby(B["y"]).sum()
        assert (set(drawn.loc["yes"]), set(drawn.loc["no"])) == ({5}, {15})

    def test_one_class(self):
        with pytest.raises(rt.DataError, match="y has only one class, 'no'"):
            rt.randomForest("y ~ .", B.head(40))


class TestArguments:
    def test_every_way_of_giving_the_data(self, fit):
        votes = fit("Species ~ .", data=IRIS).votes
        for other in (fit(X, Y), fit(x=X, y=Y), fit(X, y=Y), fit(X.to_numpy(), Y.tolist())):
            assert_array_equal(other.votes, votes)

    def test_the_call_shows_what_was_changed(self):
        flowers = IRIS.copy()
        forest = rt.randomForest("Species ~ .", flowers, ntree=3, replace=True, importance=True)
        expected = (
            "randomForest(formula = Species ~ ., data = flowers, ntree = 3, importance = TRUE)"
        )
        assert forest.call == expected

    def test_labels_mean_the_same_as_level_order(self, fit):
        by_label = fit(
            "y ~ .", B, cutoff={"yes": 0.2, "no": 0.8}, classwt=pd.Series({"yes": 3, "no": 1})
        )
        in_order = fit("y ~ .", B, cutoff=[0.8, 0.2], classwt=(1, 3))
        assert_frame_equal(by_label.err_rate, in_order.err_rate)
        assert by_label.plan.class_priors.tolist() == [1, 3]

    def test_strata_follow_the_rows_that_are_kept(self, fit):
        sizes = {"c": 2, "b": 7}
        forest = fit("y ~ x", B, subset="x > 20", strata="plan", sampsize=sizes, keep_inbag=True)
        assert forest.inbag[1].groupby(B["plan"]).sum().to_dict() == sizes

    @pytest.mark.parametrize(
        ("mtry", "used"), [(None, 4), ("log2", 4), (2.5, 2), (3.5, 4), (20, 20)]
    )
    def test_mtry(self, mtry, used):
        x = np.random.default_rng(1).random((60, 20))
        assert rt.randomForest(x, B["y"], mtry=mtry, ntree=1).mtry == used

    @pytest.mark.parametrize(
        ("given", "message"),
        [
            ({"mtry": 9}, "taken as 2"),
            ({"strata": "plan"}, "strata has no effect"),
            ({"nPerm": 2}, "only to regression"),
            ({"corr_bias": True}, "only to regression"),
        ],
    )
    def test_what_has_no_effect_is_said(self, given, message):
        with pytest.warns(rt.RtreeWarning, match=message):
            rt.randomForest("y ~ .", B, ntree=1, **given)

    @pytest.mark.parametrize(
        ("formula", "given", "message"),
        [
            ("y ~ .", {"ntree": 0}, "ntree must be at least 1"),
            ("y ~ .", {"ntree": 10**7}, "limit is 1,000,000"),
            ("y ~ .", {"mtry": "sqrt"}, "'log2'"),
            ("y ~ .", {"maxnodes": 1}, "maxnodes must be at least 2"),
            ("y ~ .", {"importance": "FALSE"}, "True or False"),
            ("y ~ .", {"do_trace": -1}, "do_trace"),
            ("y ~ .", {"sampsize": 61}, "only 60 rows"),
            ("y ~ .", {"sampsize": 1}, "at least 2"),
            ("y ~ .", {"sampsize": [5, 21]}, "21 rows of 'yes', which has 20"),
            ("y ~ .", {"sampsize": [5, 5], "strata": "plan"}, "one for each level of strata"),
            ("y ~ .", {"sampsize": [5, 5], "strata": [1, 2]}, "strata has 2 values"),
            ("y ~ .", {"sampsize": {"yes": 5}}, "no entry for 'no'"),
            ("y ~ .", {"classwt": {"Yes": 5, "no": 1}}, "Did you mean 'yes'"),
            ("y ~ .", {"classwt": [0, 1]}, "positive"),
            ("y ~ .", {"cutoff": [0.6, 0.6]}, "more than 1"),
            ("y ~ .", {"cutoff": 0.3}, "one for each level of y"),
            ("y ~ .", {"weights": "x - 1"}, "weights must be positive"),
            ("y ~ .", {"ytest": B["y"]}, "xtest"),
            ("y ~ .", {"xtest": B, "ytest": B["plan"]}, "ytest is not one of 'no', 'yes'"),
            ("y ~ .", {"xtest": B.head(0)}, "xtest has no rows"),
            ("y ~ .", {"y": B["y"]}, "either a formula"),
            ("y ~ I(0 * x)", {}, "no tree can be split"),
            ("y ~ log(x - 1)", {}, "infinite"),
            ("x ~ .", {"cutoff": [0.5, 0.5]}, r"factor\(x\)"),
            ("x ~ .", {"sampsize": [5, 5], "strata": "y"}, "needs classes"),
            ("I(x * 1e300) ~ plan", {}, "too large"),
            ("cbind(x, x) ~ plan", {}, "one column"),
            ("~ .", {"weights": "x"}, "unsupervised"),
            ("~ .", {"localImp": True}, "unsupervised"),
            ("~ .", {"sampsize": [5, 5]}, "cannot be stratified"),
            ("~ .", {"xtest": B}, "unsupervised"),
        ],
    )
    def test_refusals(self, formula, given, message):
        with pytest.raises(rt.RtreeError, match=message):
            rt.randomForest(formula, B, **given)

    def test_an_empty_class_is_refused_with_a_remedy_that_works(self):
        with pytest.raises(rt.DataError, match="no rows of 'virginica'"):
            rt.randomForest("Species ~ .", IRIS.head(100))
        assert len(rt.randomForest("factor(Species) ~ .", IRIS.head(100), ntree=1).classes) == 2

    def test_a_huge_proximity_is_refused_before_growing(self):
        x = np.arange(100_000.0)[:, None]
        with pytest.raises(rt.LimitError, match=r"100,000 × 100,000 would take 80.0 GB.*=False"):
            rt.randomForest(x)

    def test_huge_results_of_predict_are_refused(self, monkeypatch):
        forest = rt.randomForest(X, Y, ntree=10)
        monkeypatch.setattr(limits, "MAX_PROXIMITY_ROWS", 149)
        with pytest.raises(rt.LimitError, match="fewer rows"):
            forest.predict(X, proximity=True)
        monkeypatch.setattr(limits, "MAX_TABLE_CELLS", 1499)
        with pytest.raises(rt.LimitError, match="nodes asks for"):
            forest.predict(X, nodes=True)

    def test_na_actions(self, fit):
        data = B.assign(x=B["x"].where(B["x"] != 5))
        assert 4 not in fit("y ~ .", data, na_action=rt.na_omit).predicted.index
        filled = fit("y ~ .", data, na_action=rt.na_roughfix)
        assert_frame_equal(filled.votes, fit("y ~ .", rt.na_roughfix(data)).votes)
        with pytest.raises(rt.DataError, match="missing values in 'x'"):
            fit("y ~ .", data, na_action=rt.na_fail)


class TestResults:
    def test_results_keep_the_index_and_the_users_classes(self, fit):
        data = B.assign(y=B["y"] == "yes").set_axis(["same"] * 60)
        forest = fit("y ~ x", data)
        assert (forest.predict(data) == data["y"]).all()
        assert forest.votes.columns.tolist() == [False, True]
        assert forest.err_rate.columns.tolist() == ["OOB", "FALSE", "TRUE"]
        assert forest.oob_times.index.equals(data.index)
        assert (forest.mse, forest.proximity, forest.test, forest.importanceSD) == (None,) * 4

    def test_changing_a_result_does_not_change_the_fit(self, fit):
        data = IRIS.copy()
        forest = fit("Sepal.Length ~ .", data, localImp=True, proximity=True, keep_inbag=True)
        names = ["predicted", "y", "mse", "oob_times", "importance", "importanceSD", "inbag"]
        for name in [*names, "localImportance"]:
            before, table = getattr(forest, name).copy(), getattr(forest, name)
            table.iloc[0] = -7
            assert getattr(forest, name).equals(before), name
        proximity = forest.proximity
        with pytest.raises(ValueError, match="read-only"):
            proximity.iloc[0, 0] = 0
        assert_frame_equal(data, IRIS)

    def test_rows_never_out_of_bag(self, fit):
        forest = fit(X, Y, ntree=1, norm_votes=False)
        never = forest.oob_times == 0
        assert forest.predicted.isna().equals(never)
        assert forest.predict(type="prob").isna().all(axis=1).equals(never)
        assert_array_equal(forest.votes.sum(axis=1), forest.oob_times)

    def test_a_forest_with_no_out_of_bag_rows_prints(self, fit):
        assert "error rate: NaN%" in repr(fit(X, Y, ntree=2, sampsize=150, replace=False))

    def test_test_results_are_those_of_predict(self, fit):
        train, test = IRIS.iloc[::2], IRIS.iloc[1::4]
        extras = {"keep_forest": True, "proximity": True, "corr_bias": True}
        forest = fit("Sepal.Length ~ .", train, xtest=test, ytest="Sepal.Length", **extras)
        both = forest.predict(pd.concat([test, train]), proximity=True)
        assert_series_equal(forest.test["predicted"], both["predicted"].loc[test.index])
        assert_frame_equal(forest.test["proximity"], both["proximity"].loc[test.index])
        mse = ((forest.test["predicted"] - test["Sepal.Length"]) ** 2).mean()
        assert_allclose(forest.test["rsq"].iloc[-1], 1 - mse / test["Sepal.Length"].var(ddof=0))

    def test_bias_correction_does_not_depend_on_the_mean(self):
        y, x = IRIS["Sepal.Length"], IRIS.iloc[:, 1:]
        forest = rt.randomForest(x, y + 1000, corr_bias=True, maxnodes=4, ntree=50, seed=1)
        assert forest.coefs["Slope"] > 1.05
        assert abs((forest.predict(x) - 1000 - y).mean()) < 0.05

    def test_without_the_trees(self, fit):
        forest = fit(X, Y, xtest=X)
        assert forest.test["confusion"] is None
        assert "Leaves" not in forest.summary()
        with pytest.raises(rt.ArgumentError, match="keep_forest=True"):
            forest.predict(X)

    def test_unsupervised(self, fit):
        forest = fit(X, keep_inbag=True, importance=True)
        assert (forest.type, forest.predicted, forest.err_rate) == ("unsupervised", None, None)
        assert forest.proximity.shape == (150, 150)
        assert (len(forest.votes), len(forest.oob_times), len(forest.inbag)) == (150, 150, 150)
        assert rt.importance(forest, 1, "2").columns.tolist() == ["2"]
        assert len(forest.without_training().votes) == 150
        with pytest.raises(rt.ArgumentError, match="predicts nothing"):
            forest.predict(X)

    def test_summary_ranks_the_variables_and_says_how_it_was_drawn(self):
        lines = rt.summary(rt.randomForest(X, Y, ntree=50, importance=True, seed=7)).splitlines()
        assert "Drawn from: seed 7" in map(str.strip, lines)
        assert [line[:5] for line in lines[-4:]] == ["Petal", "Petal", "Sepal", "Sepal"]

    def test_copies_and_forests_without_rows_predict_alike(self, fit):
        forest = fit(X, Y)
        bare = ForestFit(
            schema=forest.schema,
            call=forest.call,
            training=None,
            ensemble=forest.ensemble,
            plan=forest.plan,
            impurity_decrease=forest.impurity_decrease,
        )
        loaded = forest.without_training()
        for other in (pickle.loads(pickle.dumps(forest)), copy.deepcopy(forest), loaded, bare):
            assert_frame_equal(other.predict(X, "prob"), forest.predict(X, "prob"))
            assert "Number of trees: 25" in other.summary()
        assert repr(loaded) == repr(forest)

    def test_a_forest_from_r_does_not_guess_at_missing_values(self):
        forest = replace(rt.randomForest(X, Y, ntree=25, seed=1), imported=True)
        new = X.head(2).assign(**{"Petal.Width": [0.2, None]})
        assert forest.predict(new).isna().tolist() == [False, True]
        with pytest.raises(rt.DataError, match="fitted in R"):
            forest.predict(new, nodes=True)


class TestPredict:
    def test_ties_go_to_the_first_class_and_cost_no_draws(self, fit):
        forest = fit(X[["Sepal.Width"]], Y, ntree=2)
        rt.set_seed(2)
        shares, classes = forest.predict(X, "prob"), forest.predict(X)
        after = rt.runif(1)
        assert (shares.max(axis=1) == 0.5).any()
        assert classes.tolist() == shares.idxmax(axis=1).tolist()
        rt.set_seed(2)
        assert rt.runif(1) == after

    def test_levels_are_matched_by_label(self, fit):
        data = B.assign(plan=pd.Categorical(B["plan"], ordered=True))
        for formula in ("y ~ plan", "x ~ plan"):
            forest = fit(formula, data)
            rotated = data.assign(plan=pd.Categorical(B["plan"], ["b", "c", "a"]))
            assert_series_equal(forest.predict(rotated.iloc[20:, ::-1]), forest.predict(data)[20:])

    def test_a_cutoff_applies_out_of_bag_too(self, fit):
        forest = fit("y ~ x", B.assign(x=B["x"] % 7))
        eager = forest.predict(cutoff={"yes": 0.01, "no": 0.99})
        assert_array_equal(eager == "yes", forest.votes["yes"] > 0.01)

    def test_no_rows(self, fit):
        each = fit(X, Y).predict(X.head(0), "prob", predict_all=True, nodes=True, proximity=True)
        assert [table.shape for table in each.values()] == [(0, 3), (0, 25), (0, 0), (0, 25)]

    def test_extras_need_rows(self, fit):
        forest = fit(X, Y, proximity=True)
        assert_frame_equal(forest.predict(proximity=True)["proximity"], forest.proximity)
        with pytest.raises(rt.ArgumentError, match="nodes needs rows"):
            forest.predict(nodes=True)

    @pytest.mark.parametrize("formula", ["Species ~ .", "Sepal.Length ~ ."])
    def test_a_member_predicts_as_it_does_in_the_forest(self, fit, formula):
        forest = fit(formula, IRIS, nodesize=20, keep_inbag=True)
        each = forest.predict(IRIS, predict_all=True)["individual"]
        for k in (1, 12, 25):
            member = forest.tree(k)
            assert member.predict(IRIS).tolist() == each[k].tolist()
            assert member.statistics.n[0] == (forest.inbag[k] > 0).sum()
        assert forest.without_training().tree(25, data=IRIS).statistics.n[0] == 150
        with pytest.raises(rt.ArgumentError, match="at most 25"):
            forest.tree(26)

    @pytest.mark.parametrize(
        "values", [[-1e308, 1e308], [1e308, 1.7e308], [1.0, np.nextafter(1, 2)]]
    )
    def test_extreme_values_are_told_apart(self, fit, values):
        data = pd.DataFrame({0: np.repeat(values, 10), "y": np.repeat(["a", "b"], 10)})
        forest = fit("y ~ .", data.assign(empty=0.0), mtry=2)
        assert forest.predict(data).tolist() == data["y"].tolist()
