"""`calibrate`: where its held-out predictions come from, and what its fit can do."""

import pickle
import re
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.metrics.policy import Policy, Promised
from rtree.resampling.calibrated.entry import from_probabilities
from tests.contract.learners import LEARNERS, customers, each
from tests.reporting.panels import drifting, snapshots

CHURN = rt.data("mlc_churn").drop(columns="state")
TRAIN, TEST = CHURN[:3333], CHURN[3333:]
F = "churn ~ ."
REFERENCE = Path(__file__).parents[1] / "files" / "reference"


@cache
def forest():
    return rt.randomForest(F, TRAIN, ntree=150, seed=1)


def chances(fit, rows=TEST):
    return fit.predict_probabilities(rows)["yes"]


def log_loss(fit, rows=TEST, y="churn"):
    table = fit.predict_probabilities(rows)
    own = table.to_numpy()[np.arange(len(rows)), table.columns.get_indexer(rows[y])]
    return -np.log(own.clip(1e-3)).mean()


def test_a_forests_votes_become_rates_in_the_same_order():
    fit = rt.calibrate(forest())
    before, after, churns = chances(forest()), chances(fit), TEST["churn"] == "yes"
    assert fit.source == "out-of-bag votes"
    assert after.rank().equals(before.rank())
    assert 0 < after.min() < after.max() < 1
    for low, high in [(0.1, 0.3), (0.5, 0.8)]:
        rows = before.between(low, high)
        errors = [abs(churns[rows].mean() - own[rows].mean()) for own in (before, after)]
        assert errors[1] < errors[0] / 2
    assert log_loss(fit) < 0.9 * log_loss(forest())
    assert chances(fit, None).rank().equals(forest().votes["yes"].rank())


BALANCED = {
    "sampsize": lambda: rt.randomForest(F, TRAIN, ntree=90, sampsize=[300, 300], seed=1),
    "all of a class in every tree": lambda: rt.randomForest(
        F, TRAIN, ntree=30, sampsize={"yes": 483, "no": 483}, replace=False, seed=1
    ),
    "prior": lambda: rt.rpart(F, TRAIN, parms={"prior": [0.5, 0.5]}),
    "weights": lambda: rt.glm(F, "binomial", TRAIN, weights=np.where(TRAIN.churn == "yes", 6, 1)),
    "train": lambda: rt.train(F, TRAIN, "glm", trControl=rt.trainControl("none", sampling="up")),
}


@pytest.mark.parametrize("name", BALANCED)
def test_balancing_is_undone(name):
    fit = BALANCED[name]()
    assert chances(fit).mean() > 0.22
    assert chances(rt.calibrate(fit)).mean() == pytest.approx(0.14, abs=0.02)


@pytest.mark.parametrize("sample", [rt.upSample, rt.downSample])
def test_a_balanced_table_needs_held_out_rows(sample):
    rows = sample(TRAIN.drop(columns="churn"), TRAIN["churn"], yname="churn")
    fit = rt.randomForest(F, rows, ntree=80, seed=1)
    with pytest.raises(rt.DataError, match="up- or down-sampled"):
        rt.calibrate(fit)
    mended = rt.calibrate(fit, TEST[:800])
    assert chances(mended, TEST[800:]).mean() == pytest.approx(0.135, abs=0.025)
    assert not rt.drift(mended, TEST[800:])["drifted"].any()


def test_copies_made_by_hand_are_refused_or_kept_in_one_fold():
    rows = TRAIN[:900]
    tripled = pd.concat([rows, *[rows[rows["churn"] == "yes"]] * 2])
    with pytest.raises(rt.DataError, match="up- or down-sampled"):
        rt.calibrate(rt.randomForest(F, tripled, ntree=80, seed=1))
    doubled = rt.calibrate(rt.randomForest(F, pd.concat([rows, rows]), ntree=80, seed=1))
    once = rt.calibrate(rt.randomForest(F, rows, ntree=80, seed=1))
    assert doubled.source == "10-fold cross-validation of 900 groups"
    assert log_loss(doubled) < 1.1 * log_loss(once)


@pytest.mark.parametrize(
    ("panel", "formula"),
    [
        (snapshots, F),
        (partial(snapshots, fixed="none", extra=["text_key", "tenure"]), "churn ~ tenure"),
        (drifting, F),
    ],
    ids=["fixed columns", "a key outside the formula", "drifting columns"],
)
def test_recognising_a_customer_is_not_taken_for_skill(panel, formula):
    (rows, _), (strangers, _) = panel(), panel(seed=1)
    fit = rt.randomForest(formula, rows, ntree=80, seed=1)
    model = rt.calibrate(fit)
    assert re.fullmatch(r"10-fold cross-validation of \d+ groups", model.source)
    # The outcome is random, so the best that can be done is 0.61, by its rate alone.
    assert log_loss(model, strangers) < 0.66


def test_a_group_decides_the_folds_and_its_labels_are_not_saved(tmp_path):
    rows, who = snapshots(100, extra=["text_key"])
    fit = rt.randomForest("churn ~ . - text_key", rows, ntree=80, seed=1)
    by_name, by_row = rt.calibrate(fit, group="text_key"), rt.calibrate(fit, group=rows["text_key"])
    assert by_name.source == "10-fold cross-validation of 100 groups"
    assert chances(by_name, rows).equals(chances(by_row, rows))
    assert rt.update(by_name, data=rows[who < 50], ntree=5).source.endswith("of 50 groups")
    rt.save(by_row, tmp_path / "model")
    with pytest.raises(rt.ArgumentError, match="without the group"):
        rt.update(rt.load(tmp_path / "model"), data=rows)
    for arguments, message in [
        ({"group": "key"}, "not a column"),
        ({"group": who[1:]}, "group"),
        ({"group": 0 * who}, "the same in every"),
        ({"group": np.where(who, who, np.nan)}, "missing in 6 training rows"),
        ({"group": who, "data": rows}, "excludes data"),
    ]:
        with pytest.raises(rt.RtreeError, match=message):
            rt.calibrate(fit, **arguments)


def test_rows_that_are_equal_by_chance_are_no_copies():
    fit = rt.randomForest("y ~ age + paper", customers(600, missing=0), ntree=80, seed=1)
    assert rt.calibrate(fit).source == "out-of-bag votes"


def test_weights_that_restore_a_population_are_respected():
    rows = TRAIN[(TRAIN["churn"] == "yes") | (TRAIN.index % 5 == 0)]
    fit = rt.glm(F, "binomial", rows.assign(w=np.where(rows["churn"] == "yes", 1, 5)), weights="w")
    assert chances(rt.calibrate(fit)).mean() == pytest.approx(0.14, abs=0.02)


def test_folds_follow_the_subset_the_pruning_and_the_callers_vectors():
    chosen = TRAIN["area_code"] == "area_code_415"
    direct = rt.calibrate(rt.rpart(F, TRAIN[chosen], seed=1))
    subset = rt.calibrate(rt.rpart(F, TRAIN, subset=chosen, seed=1))
    pd.testing.assert_series_equal(chances(direct), chances(subset))
    full = rt.rpart(F, TRAIN, cp=0, minsplit=2, xval=0)
    losses = [rt.calibrate(own).reliability.log_loss[0] for own in (full, full.prune(cp=0.01))]
    assert losses[1] < 0.7 * losses[0]
    y, minutes = TRAIN["churn"], TRAIN["total_day_minutes"]  # noqa: F841
    assert rt.calibrate(rt.glm("y ~ minutes", "binomial")).reliability.class_counts.sum() == 3333
    by_xy = rt.randomForest(x=TRAIN.drop(columns="churn")[:300], y=y[:300], ntree=9, seed=1)
    assert rt.calibrate(by_xy).source == "10-fold cross-validation"


@pytest.mark.slow
@each(LEARNERS)
def test_every_classifier_is_calibrated_without_a_draw_from_rs_stream(learner):
    fit, new = learner("y ~ . - amount", customers()), customers(500, 1, missing=0)
    rt.set_seed(3)
    expected = rt.runif(1)
    rt.set_seed(3)
    calibrated = rt.calibrate(fit)
    assert rt.runif(1) == expected
    rt.set_seed(None)
    assert chances(rt.calibrate(fit), new).equals(chances(calibrated, new))
    assert log_loss(calibrated, new, "y") < 1.1 * log_loss(fit, new, "y")


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_the_map_of_a_glm_is_linear_on_its_link_with_the_offset(link):
    formula = "churn ~ total_day_minutes + offset(number_customer_service_calls / -4)"
    fit = rt.glm(formula, f"binomial(link = {link})", TRAIN)
    p = chances(rt.calibrate(fit))
    assert abs(np.corrcoef(np.log(p / (1 - p)), fit.predict(TEST))[0, 1]) == pytest.approx(1, 1e-12)


def test_many_classes_one_unused_and_one_rare():
    rows = customers(600, missing=0)
    bands = pd.cut(rows["amount"], [-99, 2, 4, 99, 100], labels=list("abcd"))
    rows = rows.assign(y=bands.cat.add_categories("e").mask(rows.index == "row 0", "e"))
    fit = rt.calibrate(rt.rpart("y ~ . - amount", rows))
    table = fit.predict(rows, "prob")
    np.testing.assert_allclose(table.sum(axis=1), 1)
    np.testing.assert_allclose(table.mean(), rows["y"].value_counts(True, False), atol=0.02)
    assert (table["d"] == 0).all()


def test_a_loaded_model_needs_rows_unless_it_kept_its_votes(tmp_path):
    rt.save(forest(), tmp_path / "model")
    loaded = rt.load(tmp_path / "model")
    with pytest.raises(rt.ArgumentError, match="data="):
        rt.calibrate(loaded)
    with pytest.raises(rt.DataError, match="fitted on"):
        rt.calibrate(loaded, TRAIN)
    assert chances(rt.calibrate(loaded, TEST)).equals(chances(rt.calibrate(forest(), TEST)))
    rt.save(forest(), tmp_path / "model", rows=True)
    assert chances(rt.calibrate(rt.load(tmp_path / "model"))).equals(
        chances(rt.calibrate(forest()))
    )


@pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")
@pytest.mark.parametrize("name", ["rpart_class", "forest_xy", "tuned"])
def test_a_model_from_r_is_calibrated_on_data_and_then_has_a_summary(name, tmp_path):
    held = rt.readRDS(REFERENCE / f"{name}.RData")
    fits = [own for own in held.values() if isinstance(own, rt.Fit) and own.classes]
    assert fits
    for fit in fits:
        random, n_rows = np.random.default_rng(0), 300
        values = {"logical": [True, False], "date": pd.date_range("2020-01-01", periods=900)}
        rows = pd.DataFrame({fit.response.name: random.choice(fit.classes, n_rows)})
        for column, own in fit.schema.inputs.items():
            rows[column] = random.choice(own.levels or values.get(own.kind, range(1, 99)), n_rows)
        rt.save(rt.calibrate(fit, rows), tmp_path / "model")
        loaded = rt.load(tmp_path / "model")
        shares = rows[fit.response.name].value_counts(normalize=True)[list(fit.classes)]
        np.testing.assert_allclose(loaded.predict(rows, "prob").mean(), shares, atol=0.01)
        assert not rt.drift(loaded, rows)["drifted"].any()


def test_a_cutoff_decides_the_class_and_survives_saving_updating_and_calibrating(tmp_path):
    policy = Policy(0, 0.2, None, Promised(100, 0.9))
    fit = replace(rt.calibrate(rt.rpart(F, TRAIN[:2000]), TRAIN[2000:]), policy=policy)
    assert (fit.predict(TEST) == "yes").equals((chances(fit) >= 0.2).rename("churn"))
    assert "from a probability of 0.2" in repr(fit)
    updated = rt.update(fit, cp=1)
    assert (updated.base.n_leaves, updated.source) == (1, "held-out data")
    assert updated.policy == policy._replace(promised=None)
    rt.save(fit, tmp_path / "model")
    for copy in (rt.load(tmp_path / "model"), pickle.loads(pickle.dumps(fit))):
        assert copy.predict(TEST).equals(fit.predict(TEST))
        assert rt.calibrate(copy, TEST).policy.cutoff == 0.2
        with pytest.raises(rt.ArgumentError, match="without the data"):
            rt.update(copy, data=TRAIN)


def test_a_caller_can_bring_its_own_held_out_probabilities():
    fit = rt.gbm(F, data=TRAIN, n_trees=30, seed=1)
    probabilities, codes = fit.predict_probabilities(TEST).to_numpy(), TEST["churn"].cat.codes
    own = from_probabilities(fit, probabilities, codes.to_numpy())
    np.testing.assert_allclose(chances(own), chances(rt.calibrate(fit, TEST)), 1e-6)


def test_the_table_and_the_plot_show_held_out_rates():
    fit = rt.calibrate(forest(), TEST)
    table = fit.table()
    assert table["n"].sum() == len(TEST)
    assert table["n"].min() >= 20
    assert np.average(table["observed"], weights=table["n"]) == pytest.approx(224 / 1667)
    ax = fit.plot()
    assert ax.get_ylabel() == "Observed rate of churn = yes"
    np.testing.assert_allclose(ax.lines[0].get_xydata(), table[["after", "observed"]])
    assert fit.plot("no").get_ylabel().endswith("churn = no")


def test_what_cannot_be_calibrated():
    changing = TRAIN[:300].copy()
    stale = rt.rpart(F, changing)
    changing["total_day_minutes"] += 1
    for arguments, message in [
        ((rt.rpart("total_day_calls ~ .", TRAIN),), "needs a classifier"),
        ((forest(), TRAIN), "rows that the model was fitted on"),
        ((forest(), TEST[:5]), "at least 10 rows"),
        ((forest(), TEST[TEST["churn"] == "no"]), "none of 'yes'"),
        ((forest(), TEST.drop(columns="churn")), "churn"),
        ((stale,), "changed since.*total_day_minutes"),
        ((rt.glm(F, "binomial", TRAIN, offset=np.zeros(3333)),), "offset"),
        ((rt.randomForest(F, TRAIN[:300], ntree=90, keep_forest=False),), "keep_forest"),
        ((TRAIN,), "needs a fitted model"),
    ]:
        with pytest.raises(rt.RtreeError, match=message):
            rt.calibrate(*arguments)


def test_arguments_that_a_fold_cannot_take_as_they_are():
    rows = TRAIN[:600]
    sizes = rows["area_code"].value_counts().to_dict()
    for fit in (
        rt.rpart(F, rows, control=rt.rpart_control(xval=3)),
        rt.randomForest(F, rows, ntree=9, strata="area_code", sampsize=sizes, seed=1),
        rt.gbm(F, data=rows, n_trees=20, train_fraction=0.8, early_stopping=3, seed=1),
    ):
        assert chances(rt.calibrate(fit), rows).mean() == pytest.approx(0.135, abs=0.03)


def test_a_tree_whose_control_lists_its_folds_is_calibrated_like_any_other():
    iris = rt.data("iris")
    listed = rt.rpart("Species ~ .", iris, control=rt.rpart_control(xval=np.arange(150) % 3))
    fits = [rt.calibrate(fit) for fit in (listed, rt.rpart("Species ~ .", iris))]
    assert fits[0].predict(iris, type="prob").equals(fits[1].predict(iris, type="prob"))
