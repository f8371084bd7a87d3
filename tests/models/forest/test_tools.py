"""The forest's tools against slow oracles, and where they must do better than R's."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import rtree as rt

IRIS = rt.data("iris")
X, Y = IRIS.drop(columns="Species"), IRIS["Species"]


def mixed_frame(seed, n=200, missing=0.1):
    random = np.random.default_rng(seed)
    level = random.integers(60, size=n)
    frame = pd.DataFrame(
        {
            "number": random.normal(size=n).round(1),
            "few": pd.Categorical(random.choice(list("abcd"), n), list("abcde")),
            "many": pd.Categorical([f"m{code:02}" for code in level]),
            "pair": random.choice(["off", "on"], n),
            "grade": pd.Categorical(
                random.choice(["lo", "mid", "hi"], n), ["lo", "mid", "hi"], True
            ),
            "flag": pd.array(random.random(n) < 0.5, "boolean"),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(9, size=n), "D"),
        }
    )
    amount = frame["number"] + level % 2 + (frame["few"] == "b") + random.normal(size=n) / 3
    frame = frame.mask(random.random(frame.shape) < missing)
    return frame.assign(amount=amount, kind=pd.qcut(amount, 3, ["x", "y", "z"]))


class TestPartialDependence:
    @pytest.mark.parametrize("name", ["number", "few", "many", "pair", "grade", "flag", "day"])
    def test_equals_predicting_at_each_value(self, name):
        data, weights = mixed_frame(1), np.arange(200.0)
        numbers = rt.randomForest("amount ~ . - kind", data, ntree=10, corr_bias=True, seed=1)
        classes = rt.randomForest("kind ~ . - amount", data, ntree=10, seed=1)
        curve = rt.partialPlot(numbers, data, name, plot=False, n_pt=9)
        shares = rt.partialPlot(classes, data, name, "y", weights, False, n_pt=9, scale="prob")
        for at in range(0, len(curve), 1 + len(curve) // 10):
            changed = data.assign(**{name: curve["x"][at]})
            assert_allclose(curve["y"][at], numbers.predict(changed).mean())
            expected = np.average(classes.predict(changed, "prob")["y"], weights=weights)
            assert_allclose(shares["y"][at], expected)

    def test_threads_and_default_rows_change_nothing(self):
        forest = rt.randomForest(X, Y, ntree=20, seed=1)
        alone = rt.partialPlot(forest, X, "Petal.Width", plot=False, n_pt=2000, n_jobs=1)
        shared = rt.partialPlot(forest, x_var="Petal.Width", plot=False, n_pt=2000, n_jobs=2)
        assert_frame_equal(alone, shared, check_exact=True)

    def test_refusals(self):
        forest = rt.randomForest("Sepal.Length ~ .", IRIS, ntree=2)
        with pytest.raises(rt.ArgumentError, match=r"Did you mean 'Petal\.Width'"):
            rt.partialPlot(forest, IRIS, "Petal_Width")
        with pytest.raises(rt.ArgumentError, match="need a classifier"):
            rt.partialPlot(forest, IRIS, "Species", scale="prob")
        with pytest.raises(rt.ArgumentError, match="pred_data"):
            rt.partialPlot(forest.without_training(), x_var="Species")
        with pytest.raises(rt.DataError, match="no rows"):
            rt.partialPlot(forest, IRIS.head(0), "Species")


def test_walking_get_tree_gives_the_forests_leaves():
    data = mixed_frame(2, missing=0).drop(columns=["day", "amount"]).astype({"pair": "category"})
    forest = rt.randomForest("kind ~ .", data, ntree=3, seed=1)
    each = forest.predict(data, nodes=True, predict_all=True)
    for k in (1, 2, 3):
        table = rt.getTree(forest, k, labelVar=True).to_dict("index")
        for row in range(0, 200, 5):
            node = 1
            while table[node]["status"] != -1:
                column, point = data[table[node]["split var"]], table[node]["split point"]
                if column.dtype != "category":
                    goes_left = column[row] <= point
                elif column.cat.ordered:
                    goes_left = column.cat.codes[row] + 1 <= point
                else:
                    goes_left = int(point) >> int(column.cat.codes[row]) & 1
                node = table[node]["left daughter" if goes_left else "right daughter"]
            assert node == each["nodes"].loc[row, k]
            assert table[node]["prediction"] == each["individual"].loc[row, k]


def test_variables_in_use_are_listed_once():
    forest = rt.randomForest("Species ~ same + Petal.Width", IRIS.assign(same=1), ntree=3, mtry=2)
    assert rt.varUsed(forest, count=False).tolist() == [2]
    assert [used.tolist() for used in rt.varUsed(forest, by_tree=True, count=False)] == [[2]] * 3


def test_margins_are_shares_even_when_votes_are_counts():
    shares, counts = (rt.randomForest(X, Y, ntree=30, seed=1, norm_votes=n) for n in (True, False))
    assert_array_equal(rt.margin(shares), rt.margin(counts))
    assert_array_equal(rt.margin(shares.without_training()), rt.margin(shares))


def test_class_centres_take_the_commonest_level():
    x = pd.DataFrame({"size": [1, 2, 9, 5, 6, 7], "colour": list("rrbggb"), "on": [True] * 6})
    label = list("BBBAAA")
    centres = rt.classCenter(x, label, np.kron(np.eye(2), np.ones((3, 3))), nNbr=3)
    assert centres.index.tolist() == ["B", "A"]
    assert centres.to_dict("list") == {"size": [2, 6], "colour": ["r", "g"], "on": [True, True]}


def test_scaling_keeps_the_distances_of_separate_groups():
    data = pd.DataFrame({"x": np.repeat([1, 2, 3], 20), "y": np.repeat(list("abc"), 20)})
    forest = rt.randomForest("y ~ x", data, ntree=5, proximity=True, oob_prox=False, seed=1)
    points = rt.MDSplot(forest, plot=False).to_numpy()
    assert_allclose(
        np.linalg.norm(points[:, None] - points, axis=2), 1 - forest.proximity, atol=1e-9
    )


def test_recursive_elimination_keeps_the_best_predictor():
    random = np.random.default_rng(1)
    x = pd.DataFrame(random.random((120, 8)))
    result = rt.rfcv(x, x[6] > 0.5, cv_fold=3, recursive=True, ntree=30, seed=1)
    assert result["n_var"].tolist() == [8, 4, 2, 1]
    assert result["error_cv"][1] == (result["predicted"][1] != (x[6] > 0.5)).mean() < 0.05


def test_tuning_a_forest_that_makes_no_errors():
    x = np.repeat([[0.0] * 4, [1.0] * 4], 10, axis=0)
    table = rt.tuneRF(x, x[:, 0] > 0, trace=False, plot=False, seed=1)
    assert table.to_dict("list") == {"mtry": [1, 2, 4], "OOBError": [0, 0, 0]}


class TestImputation:
    def test_only_missing_values_change_and_columns_keep_their_types(self):
        data = mixed_frame(3).drop(columns="amount").set_axis(np.arange(200)[::-1] // 2)
        before = data.copy()
        filled = rt.rfImpute("kind ~ .", data=data, iter=2, ntree=20, seed=1, do_trace=False)
        assert filled.columns[0] == "kind"
        assert filled.notna().all(axis=None)
        assert_frame_equal(filled[data.columns].mask(data.isna().to_numpy()), before)
        assert_frame_equal(data, before)

    def test_a_row_near_no_known_value_keeps_the_median(self):
        x = X.assign(extra=X["Sepal.Length"].where(Y != "setosa"))
        filled = rt.rfImpute(x, Y, iter=1, ntree=3, mtry=5, seed=1, do_trace=False)
        assert set(filled["extra"][:50]) == {x["extra"].median()}

    def test_a_missing_response_is_refused(self):
        with pytest.raises(rt.DataError, match="response is missing in 1 row"):
            rt.rfImpute(X, Y.where(Y.index > 0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda forest: rt.importance(forest, type=1), "importance=True"),
        (lambda forest: rt.importance(forest, 2, "setosa"), "not measured by class"),
        (lambda forest: rt.importance(IRIS), "not a DataFrame"),
        (lambda forest: rt.varImpPlot(forest, error_bars=True), "Only permutation"),
        (lambda forest: rt.MDSplot(forest), "proximity=True"),
        (lambda forest: rt.outlier(forest.proximity), "square matrix"),
        (lambda forest: rt.outlier(np.eye(3), [1, 2]), "cls has 2 values"),
        (lambda forest: rt.margin(forest.votes), "observed="),
        (lambda forest: rt.margin(forest.votes, ["rose"] * 150), "must be a column"),
        (lambda forest: rt.getTree(forest, 0), "at least 1"),
        (lambda forest: rt.treesize(IRIS), "needs a fit"),
        (lambda forest: rt.combine([forest, forest]), "not a list"),
        (lambda forest: rt.tuneRF(X, Y, ntreetry=5), "Did you mean 'ntreeTry'"),
        (lambda forest: rt.tuneRF(X, Y, stepFactor=0), "above 0"),
        (lambda forest: rt.tuneRF(X, None), "needs a response"),
        (lambda forest: rt.rfcv(X, Y, mtry=2), "must be a function"),
        (lambda forest: rt.rfcv(X[:101], Y[:101]), "'virginica' has fewer than two"),
        (lambda forest: rt.rfImpute("Species ~ log(Petal.Width)", IRIS), "computed terms"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call(rt.randomForest(X, Y, ntree=2, seed=1))


@pytest.mark.parametrize("learner", ["bagging", "boosting"])
def test_the_tools_serve_other_ensembles(learner):
    data = mixed_frame(4).drop(columns=["amount", "many"])
    size = {"nbagg": 5} if learner == "bagging" else {"mfinal": 5}
    fit = getattr(rt, learner)("kind ~ .", data, seed=1, **size)
    curve = rt.partialPlot(fit, data, "number", "z", plot=False, n_pt=4, scale="prob")
    votes = [fit.predict(data.assign(number=value), "vote") for value in curve["x"]]
    assert_allclose(curve["y"], [(own["z"] / own.sum(axis=1)).mean() for own in votes])
    assert rt.varUsed(fit).sum() == (rt.treesize(fit) - 1).sum()
    assert rt.importance(fit)["importance"].idxmax() == "number"
    assert rt.margin(fit).dropna().between(-1, 1).all()
