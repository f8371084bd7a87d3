"""`train` where it parts from caret, and with the rest of rtree."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from rtree.cli import main
from rtree.models.registry import TRAIN_METHODS
from tests.contract.learners import customers, scores
from tests.reference.datasets import load
from tests.sql.databases import assert_agrees

IRIS, ROWS = rt.data("iris"), customers(missing=0)
CV = rt.trainControl("cv", 3)
FOLDS = {f"f{k}": np.arange(len(ROWS)) % 3 != k for k in range(3)}
SMALL = {"rf": {"ntree": 9}, "treebag": {"nbagg": 3}}


def quick(formula="y ~ . - amount", data=ROWS, method="rpart", **arguments):
    return rt.train(formula, data, method, **{"trControl": CV} | SMALL.get(method, {}) | arguments)


@pytest.mark.parametrize("seed", [None, 4])
def test_threads_and_executors_give_the_same_result_and_stream(seed):
    def run(**where):
        rt.set_seed(1)
        control = rt.trainControl(number=4, sampling="down")
        return quick(method="rf", trControl=control, seed=seed, **where).results, rt.runif(1)

    expected, next_draw = run(n_jobs=1)
    rt.set_seed(1)
    assert (rt.runif(1) == next_draw) == (seed is not None)
    processes = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with ThreadPoolExecutor(3) as threads, processes:
        for where in {"n_jobs": 3}, {"executor": threads}, {"executor": processes}:
            results, draw = run(**where)
            assert_frame_equal(results, expected, check_exact=True)
            assert draw == next_draw


@pytest.mark.slow
@pytest.mark.parametrize("has_formula", [True, False])
@pytest.mark.parametrize("method", [own for own in TRAIN_METHODS if own != "knn"])  # see test_tools
def test_every_method_takes_every_column_type_and_is_saved_and_scored(
    method, has_formula, tmp_path
):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(len(ROWS)) % 50, "D")
    x = ROWS.drop(columns=["y", "amount"]).assign(**{"first day": days})
    y = ROWS["y" if TRAIN_METHODS[method].classifies else "amount"]
    rows = (f"{y.name} ~ .", x.join(y)) if has_formula else (x, y)
    fit = quick(*rows, method, preProcess=["center", "scale"], tuneLength=6, seed=1)
    rt.save(fit, tmp_path / "fit.rtree")
    loaded, expected = rt.load(tmp_path / "fit.rtree"), scores(fit, x)
    assert np.corrcoef(expected.iloc[:, -1], ROWS["amount"])[0, 1] > 0.6
    assert_frame_equal(scores(loaded, x), expected, check_exact=True)
    assert_frame_equal(scores(loaded, x[:1]), expected[:1], check_exact=True)
    assert repr(loaded) == repr(fit)
    assert loaded.resample.equals(fit.resample)
    np.testing.assert_array_equal(rt.varImp(loaded).importance, rt.varImp(fit).importance)
    assert rt.plot(rt.varImp(loaded), top=2).get_xlabel() == "Importance"
    again = rt.update(loaded, **({"data": rows[1]} if has_formula else {"x": x, "y": y}))
    assert again.results.equals(fit.results)
    x.to_csv(tmp_path / "new.csv", index=False)
    paths = [str(tmp_path / name) for name in ("fit.rtree", "new.csv", "scored.csv")]
    assert not main(["score", *paths[:2], "-o", paths[2]])
    column = "prob_yes" if fit.classes else "prediction"
    np.testing.assert_allclose(pd.read_csv(paths[2])[column], expected.iloc[:, -1], atol=1e-6)
    assert_agrees(loaded, x[:30], ["sqlite"])


def test_a_file_holds_no_folds_predictions_or_unread_levels_unless_asked(tmp_path):
    rows, path = ROWS.assign(team=["secret"] + ["public"] * 239), tmp_path / "fit.rtree"
    control = rt.trainControl(index=FOLDS, savePredictions=True, classProbs=True)
    fit = quick(data=rows, trControl=control, tuneGrid={".cp": 0.05}, maxsurrogate=0)
    rt.save(fit, path)
    assert b"secret" not in path.read_bytes()
    assert rt.load(path).pred is None
    assert rt.load(path).predict(rows).equals(fit.predict(rows))
    with pytest.raises(rt.ArgumentError, match="trControl"):
        rt.update(rt.load(path), data=rows)
    rt.save(fit, path, rows=True)
    assert rt.load(path).pred.equals(fit.pred)
    slices = rt.trainControl("timeslice", initialWindow=235)
    assert quick("amount ~ age", method="lm", trControl=slices).without_rows().resample is None


@pytest.mark.parametrize(
    "damage", [{"best": 9}, {"method": "rf"}, {"selection": "x"}, {"metric": "x"}]
)
def test_a_fit_whose_parts_disagree_is_not_saved(damage, tmp_path):
    with pytest.raises(rt.FileError, match="could not be loaded"):
        rt.save(replace(quick().without_training(), **damage), tmp_path / "fit.rtree")


def test_train_predicts_one_value_per_row():
    new = customers(40, seed=1, missing=0.2)
    assert quick().predict(new).notna().tolist() == [True] * 40
    predicted = quick(method="glm").predict(new)
    assert predicted.isna().equals(new.isna().any(axis=1))


def test_weights_follow_balanced_rows_and_reach_a_forest():
    weights, control = np.arange(1.0, 241), rt.trainControl("cv", 3, sampling="up")
    rows = ROWS.assign(age=weights)
    fit = quick("y ~ age + calls", rows, "rf", weights=weights, trControl=control)
    assert fit.finalModel.n_rows > len(rows)
    np.testing.assert_array_equal(fit.finalModel.plan.sample_weights, fit.finalModel.training.x[0])


def test_rparts_controls_are_honoured_and_one_setting_is_its_default():
    fit = quick(tuneLength=1, maxdepth=1)
    assert fit.bestTune["cp"].tolist() == [0.01]
    assert fit.finalModel.n_leaves == 2
    assert fit.results.equals(quick(tuneLength=1, control={"maxdepth": 1}, seed=fit.seed).results)


@pytest.mark.parametrize(
    ("method", "grid"), [("rpart2", {"maxdepth": [1, 2, 4]}), ("rpart", {"cp": [0.1]})]
)
def test_each_setting_is_scored_as_it_would_be_fitted(method, grid):
    x, control = ROWS.drop(columns=["y", "amount"]), rt.trainControl(index=FOLDS)
    results = quick(x, ROWS["y"], method, tuneGrid=grid, trControl=control).results
    looped = rt.cross_validate("y ~ . - amount", ROWS, rt.rpart, grid=grid, folds=FOLDS).table
    np.testing.assert_allclose(results[["Accuracy", "Kappa"]], looped[["accuracy", "kappa"]])


def test_failed_fits_are_counted():
    index = {"all": np.arange(150) % 2 == 0, "two classes": np.arange(150) < 100}
    with pytest.warns(rt.RtreeWarning) as caught:
        fit = quick("Species ~ .", IRIS, "rf", trControl=rt.trainControl(index=index))
    assert "3 fits failed, the first on two classes" in str(caught[0].message)
    assert "only 1 of 2 resamples" in str(caught[1].message)
    assert fit.results["AccuracyN"].tolist() == [1, 1, 1]
    assert "in only 1 resample" in repr(fit)


def test_tolerance_out_of_bag_takes_the_simplest():
    control = rt.trainControl("oob", selectionFunction="tolerance")
    fit = quick("Species ~ .", IRIS, "rf", trControl=control, ntree=100, seed=1)
    near = fit.results[fit.results["Accuracy"] > 0.985 * fit.results["Accuracy"].max()]
    assert len(near) > 1
    assert fit.bestTune["mtry"].item() == near["mtry"].min()


def test_importance_lists_each_variable_once():
    rows = ROWS.rename(columns={"age": "age in years"})
    listed = rt.varImp(rt.rpart("y ~ `age in years` + calls", rows)).index
    assert listed.tolist() == ["age in years", "calls"]
    assert rt.varImp(rt.glm("amount ~ age + calls - 1", data=ROWS)).index.tolist() == [
        "age",
        "calls",
    ]
    assert rt.varImp(rt.c45("y ~ age + plan", ROWS))["Overall"].gt(0).all()


def test_glm_scores_a_level_that_its_fold_never_saw():
    x = ROWS[["age"]].assign(team=["rare"] + ["a", "b"] * 119 + ["a"])
    assert quick(x, ROWS["amount"], "glm").resample.notna().all(axis=None)


def test_a_summary_of_your_own_sees_labelled_predictions():
    def summary(data, lev, model):
        assert (lev, model) == (["no", "yes"], "rpart")
        assert data["obs"].tolist() == ROWS["y"].iloc[data["rowIndex"] - 1].tolist()
        return {"Brier": ((data["yes"] - (data["obs"] == "yes")) ** 2).mean()}

    control = rt.trainControl("cv", 3, classProbs=True, summaryFunction=summary, returnResamp="all")
    fit = quick(trControl=control, metric="Brier", maximize=False)
    assert fit.results.loc[fit.bestTune.index[0], "Brier"] == fit.results["Brier"].min()
    np.testing.assert_allclose(fit.resample.groupby("cp")["Brier"].mean(), fit.results["Brier"])


def test_index_takes_every_kind_of_split_and_follows_dropped_rows():
    rows = customers()
    folds = rt.createFolds(rows["y"], 3, returnTrain=True)
    control = rt.trainControl(index=folds, savePredictions="final")
    fit = quick(data=rows, trControl=control, na_action=rt.na_omit)
    held_out = fit.pred.query("Resample == 'Fold1'")["rowIndex"] - 1
    assert fit.training.index[held_out].equals(rows[~folds["Fold1"]].dropna().index)
    assert repr(fit).split("\n")[2] == f"{len(rows.dropna())} samples"
    assert (
        len(quick(trControl=rt.trainControl(index=rt.createResample(ROWS["y"], 2))).resample) == 2
    )
    slices = rt.createTimeSlices(ROWS["y"], 200, 20, skip=19)
    control = rt.trainControl(index=slices["train"], indexOut=slices["test"])
    assert rt.confusionMatrix(quick(trControl=control), "none").table.values.sum() == 40
    with pytest.warns(rt.RtreeWarning, match="returnTrain=True"):
        quick(trControl=rt.trainControl(index=rt.createFolds(ROWS["y"], 3)))


def test_resamples_refuses_models_from_different_folds():
    fits = {"a": quick(seed=1), "b": quick(method="glm", seed=1)}
    assert [tick.get_text() for tick in rt.plot(rt.resamples(fits)).get_yticklabels()] == ["a", "b"]
    with pytest.raises(rt.ArgumentError, match="'c' used other resamples than 'a'"):
        rt.resamples(fits | {"c": quick(seed=2)})


def test_the_plot_marks_the_chosen_setting():
    fit = quick(seed=1)
    (mark,) = (line for line in rt.plot(fit, "Kappa").lines if line.get_label() == "chosen")
    assert (
        mark.get_xydata().tolist()
        == fit.results.loc[fit.bestTune.index, ["cp", "Kappa"]].to_numpy().tolist()
    )


def test_the_event_of_two_class_summary_is_named():
    fit = quick(trControl=rt.trainControl("cv", 3, summaryFunction=rt.twoClassSummary))
    assert repr(fit).endswith("The event for Sens and Spec is 'no'.")


def test_near_zero_variance_compares_numbers_exactly():
    assert rt.nearZeroVar(pd.DataFrame({"x": 1 + np.arange(9) * 1e-12, "word": "a"})) == ["word"]


def test_of_two_correlated_columns_the_one_more_like_the_rest_goes():
    rows = [
        [1, 0.32, 0.79, 0.89],
        [0.32, 1, 0.19, 0.17],
        [0.79, 0.19, 1, 0.71],
        [0.89, 0.17, 0.71, 1],
    ]
    assert rt.findCorrelation(np.array(rows), 0.7) == [0, 2]  # caret drops 0 and 3
    correlations = load("Sonar").corr(numeric_only=True)
    kept = correlations.columns.difference(rt.findCorrelation(correlations, 0.6))
    assert np.triu(correlations.loc[kept, kept].abs(), 1).max() <= 0.6


def test_expand_grid_varies_the_first_column_fastest():
    grid = rt.expand_grid(a=[1, 2], b=["x", "y"], c=0.5)
    assert grid.to_dict("list") == {"a": [1, 2, 1, 2], "b": ["x", "x", "y", "y"], "c": [0.5] * 4}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: quick(method="rpar"), "Did you mean 'rpart'"),
        (lambda: quick(trControll=CV), "Did you mean 'trControl'"),
        (lambda: quick(method="rf", ntrees=5), "Did you mean 'ntree'"),
        (lambda: quick(cp=0.1), r"tuneGrid=expand_grid\(cp="),
        (lambda: quick(method="rf", strata=ROWS["y"]), "strata cannot follow"),
        (lambda: quick(tuneGrid=rt.expand_grid(cp=0.1, minsplit=2)), "tuned by 'cp'"),
        (lambda: quick(tuneGrid={"cp": ["small"]}), "cp must be a finite number"),
        (lambda: quick(tuneGrid={"cp": []}), "columns of one length"),
        (lambda: quick(data=customers()), "missing values in"),
        (lambda: quick(preProcess=["ica"]), "A step of preProcess"),
        (lambda: quick(trControl="cv"), "trainControl"),
        (lambda: quick(trControl={"method": "oob"}), "no out-of-bag score"),
        (lambda: quick(trControl={"method": "none"}, tuneLength=3), "fits one setting"),
        (lambda: quick(trControl={"index": {"a": [0, 1]}}), r"index\['a'\] are row numbers from 1"),
        (lambda: quick(trControl={"index": {"a": [True] * 240}}), "no rows to test"),
        (lambda: quick(trControl={"seeds": [[1], [2]]}), "seeds needs 25 lists"),
        (lambda: quick(trControl={"summaryFunction": lambda *_: 1}), "named numbers"),
        (lambda: quick("amount ~ age", trControl={"sampling": "up"}), "is numeric"),
        (lambda: quick(method="lm"), "classes"),
        (lambda: quick("Species ~ .", IRIS, "glm"), "Every fit failed.*two classes"),
        (lambda: quick("Species ~ .", IRIS[:100]), "no rows of 'virginica'"),
        (lambda: rt.train(IRIS), "Give either a formula"),
        (lambda: rt.trainControl("oob", sampling="up"), "copies"),
        (lambda: rt.trainControl(index=FOLDS["f0"]), "must be a dict"),
        (lambda: rt.confusionMatrix(quick("amount ~ age")), "no held-out classes"),
        (lambda: rt.resamples([quick()]), "two or more"),
        (lambda: rt.postResample([0.2, 0.9], ["a", "b"]), "same labels"),
        (lambda: rt.RMSE(["a"], ["a"]), "must be numbers"),
        (lambda: rt.findCorrelation(IRIS), "correlation matrix"),
    ],
)
def test_bad_input_to_train_names_its_cause(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call()


def test_update_keeps_the_steps_that_were_given_as_preproc():
    iris, once = rt.data("iris"), rt.trainControl("none")
    fit = rt.train("Sepal.Width ~ .", iris, "lm", preProc="scale", trControl=once)
    assert rt.update(fit, data=iris.iloc[::2]).preprocessing.steps == ("scale",)


@pytest.mark.parametrize("name", ["type", "memory"])
def test_an_argument_that_only_randomforest_itself_reads_is_refused_by_name(name):
    with pytest.raises(rt.UnknownArgumentError, match=f"no argument '{name}'"):
        quick(method="rf", **{name: "classification"})
