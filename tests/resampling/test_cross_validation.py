from functools import partial

import numpy as np
import pandas as pd
import pytest

import rtree as rt


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 150))
    y = np.where(x + rng.normal(size=150) > 0.8, "gone", "stays")
    return pd.DataFrame({"x": x, "z": z, "y": y}, index=np.arange(150) // 2)


def test_scores_equal_a_loop_over_the_same_folds(frame):
    learners = {"tree": rt.rpart, "logistic": rt.glm}
    result = rt.cross_validate("y ~ .", frame, learners, grid={"maxdepth": [1, 3]}, folds=3, seed=1)
    assert result.table["learner"].tolist() == ["tree", "tree", "logistic"]
    assert result.positive == "gone"
    assert np.ptp(pd.crosstab(result.folds.to_numpy(), frame["y"].to_numpy()), axis=0).max() <= 1
    fitters = [partial(rt.rpart, maxdepth=1), partial(rt.rpart, maxdepth=3)]
    for row, fitter in enumerate([*fitters, partial(rt.glm, family="binomial")]):
        areas, accuracies = [], []
        for fold in (1, 2, 3):
            held_out = result.folds.to_numpy() == fold
            fit, test = fitter("y ~ .", data=frame[~held_out]), frame[held_out]
            areas.append(rt.auc(test["y"], fit.predict(test, type="prob"), positive="gone"))
            accuracies.append((fit.predict(test, type="class") == test["y"]).mean())
        expected = [np.mean(areas), np.std(areas, ddof=1) / 3**0.5, np.mean(accuracies)]
        assert result.table.loc[row, ["auc", "auc_se", "accuracy"]].tolist() == pytest.approx(
            expected
        )
    assert result.best["auc"] == result.table["auc"].max()
    assert len(result.scores) == 9


def test_a_seed_repeats_it_and_leaves_rs_stream_alone(frame):
    learners = [rt.rpart, partial(rt.randomForest, ntree=10)]
    rt.set_seed(1)
    first, second = (rt.cross_validate("y ~ .", frame, learners, folds=2, seed=5) for _ in "ab")
    assert first.table.equals(second.table)
    after = rt.runif(1)
    rt.set_seed(1)
    assert rt.runif(1) == after


def test_regression_picks_the_lowest_error(frame):
    result = rt.cross_validate("x ~ y + z", frame, [rt.rpart, rt.glm], folds=3, seed=1)
    assert result.best["rmse"] == result.table["rmse"].min() < frame["x"].std()


def test_rows_that_one_learner_skips_are_left_out_for_all(frame):
    frame.iloc[:6, 0] = np.nan
    with pytest.warns(rt.RtreeWarning, match="no prediction for 6 rows"):
        result = rt.cross_validate("y ~ .", frame, [rt.rpart, rt.glm], folds=3, seed=1)
    assert result.table.notna().all(axis=None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {"maxdeep": [1]}}, "Did you mean 'maxdepth'"),
        ({"grid": {"maxdepth": 3}}, "list values"),
        ({"learners": "rpart"}, "must be a function"),
        ({"learners": [rt.rpart, rt.rpart]}, "same name"),
        ({"folds": 100}, "rarer class"),
        ({"metric": "rmse"}, "metric must be"),
    ],
)
def test_bad_options_are_explained(frame, options, message):
    with pytest.raises(rt.RtreeError, match=message):
        rt.cross_validate("y ~ .", frame, **{"learners": rt.rpart} | options)


def test_plot_has_a_line_per_setting():
    result = rt.cross_validate(
        "Species ~ .", rt.data("iris"), rt.rpart, grid={"maxdepth": [1, 2]}, folds=3, seed=1
    )
    ax = rt.plot(result)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["maxdepth=1", "maxdepth=2"]
    assert repr(result).endswith("Best by accuracy: rpart maxdepth=2")


def test_a_fit_stands_for_its_learner_and_arguments(frame):
    fit = rt.rpart("y ~ .", frame, maxdepth=1, parms={"split": "information"})
    learner = partial(rt.rpart, maxdepth=1, parms={"split": "information"})
    tables = [
        rt.cross_validate("y ~ .", frame, own, folds=3, seed=1).table for own in (fit, learner)
    ]
    assert tables[0].equals(tables[1])
    with pytest.raises(rt.ArgumentError, match="'weights'"):
        rt.cross_validate("y ~ .", frame, rt.update(fit, weights=np.ones(len(frame))))


def test_your_own_folds_in_any_shape_are_used(frame):
    labels = np.array(["b", "a", "c"] * 50)
    held_out = {name: labels == name for name in "abc"}
    shapes = [labels, held_out, {name: ~mask for name, mask in held_out.items()}]
    results = [rt.cross_validate("y ~ .", frame, rt.glm, folds=folds) for folds in shapes]
    results.append(rt.cross_validate("y ~ .", frame.assign(part=labels), rt.glm, folds="part"))
    for result in results:
        assert result.folds.tolist() == [2, 1, 3] * 50
        assert result.table.equals(results[0].table)
    with pytest.raises(rt.ArgumentError, match="each row in one fold"):
        rt.cross_validate("y ~ .", frame, rt.glm, folds=rt.createMultiFolds(frame["y"], 3, 2))
