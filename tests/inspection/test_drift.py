"""`drift`: quiet on the same population, loud on a shift, and firm only on what is broken."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from rtree.inspection.drift import DriftCounts
from tests.contract.learners import LEARNERS, customers, each_task
from tests.contract.test_column_types import COLUMNS, rows_of
from tests.files import fits

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CHURN = rt.data("mlc_churn")
CHURN = CHURN.assign(
    paper=(CHURN["total_intl_minutes"] + 40 * (CHURN["churn"] == "yes") * (CHURN.index % 2) > 14)
    * 1,
    month=202601 + np.where(CHURN["churn"] == "yes", CHURN.index % 6, CHURN.index % 12),
)
CHURN = CHURN.assign(day=pd.to_datetime(CHURN["month"].astype(str), format="%Y%m"))
TRAIN, NEW = CHURN[:3333], CHURN[3333:]
CHARGE, PLAN, CALLS = "total_day_charge", "international_plan", "number_customer_service_calls"


@cache
def model(name="forest"):
    if name == "forest":
        return rt.randomForest("churn ~ .", TRAIN, ntree=100, seed=1).without_rows()
    return rt.calibrate(rt.rpart("churn ~ .", TRAIN, cp=0.003, seed=1)).without_rows()


def test_psi_is_the_textbooks():
    fit = rt.glm("churn ~ area_code", "binomial", TRAIN)
    new = NEW[(NEW["area_code"] == "area_code_408") | (NEW.index % 3 == 0)]
    p, q = (own["area_code"].value_counts(normalize=True) for own in (TRAIN, new))
    assert rt.drift(fit, new).loc["area_code", "psi"] == pytest.approx(
        ((p - q) * np.log(p / q)).sum()
    )
    assert rt.drift(fit, TRAIN)["psi"].tolist() == [0, 0]


@pytest.mark.parametrize("n_rows", [1, 5, 20, 100, 500])
def test_samples_of_the_same_population_never_drift(n_rows):
    for seed in range(10):
        assert not rt.drift(model(), NEW.sample(n_rows, random_state=seed))["drifted"].any()


def swapped(one, other):
    return NEW.rename(columns={one: other, other: one})


BROKEN = {
    "cents": (NEW.assign(**{CHARGE: NEW[CHARGE] * 100}), CHARGE, "100 times as large"),
    "cents in a few rows": (NEW.assign(**{CHARGE: NEW[CHARGE] * 100})[:8], CHARGE, "as large"),
    "thousands": (NEW.assign(**{CHARGE: NEW[CHARGE] / 1000}), CHARGE, "times as small"),
    "a year's": (NEW.assign(**{CHARGE: NEW[CHARGE] * 12}), CHARGE, "12 times"),
    "negated": (NEW.assign(**{CHARGE: -NEW[CHARGE]}), CHARGE, "negative"),
    "another origin": (NEW.assign(**{CHARGE: NEW[CHARGE] + 110}), CHARGE, "far outside"),
    "missing": (NEW.assign(**{CHARGE: np.nan}), CHARGE, "missing in 100%"),
    "blank": (NEW.assign(**{PLAN: ""}), PLAN, "missing in 100%"),
    "zero": (NEW.assign(**{CALLS: 0}), CALLS, "0 in every row"),
    "the mean": (NEW.assign(**{CHARGE: 30.5}), CHARGE, "30.5 in every row"),
    "renamed": (NEW.assign(**{PLAN: NEW[PLAN].map({"yes": "Y", "no": "N"})}), PLAN, "'Y'"),
    "one renamed": (NEW.assign(**{PLAN: NEW[PLAN].map({"yes": "on", "no": "no"})}), PLAN, "'on'"),
    "numbered": (NEW.assign(**{PLAN: NEW[PLAN].cat.codes}), PLAN, "in place of"),
    "reversed": (
        NEW.assign(**{PLAN: NEW[PLAN].map({"yes": "no", "no": "yes"})}),
        PLAN,
        "other way",
    ),
    "1 and 2": (NEW.assign(paper=NEW["paper"] + 1), "paper", "other than 0 and 1"),
    "swapped numbers": (swapped(CHARGE, "total_eve_charge"), CHARGE, "swapped with total_eve"),
    "swapped factors": (swapped(PLAN, "voice_mail_plan"), PLAN, "swapped with voice"),
}


@pytest.mark.parametrize("name", ["forest", "tree"])
@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_predictor_is_named_with_its_fault(case, name):
    rows, column, words = BROKEN[case]
    row = rt.drift(model(name), rows).loc[column]
    assert row["drifted"]
    assert words in row["broken"]


HONEST = {
    "account_length": NEW.assign(account_length=NEW["account_length"] + 30),
    CHARGE: NEW.assign(**{CHARGE: NEW[CHARGE] * 1.3}),
    "number_vmail_messages": NEW[NEW["voice_mail_plan"] == "no"],
    PLAN: NEW[NEW[PLAN] == "yes"],
    "total_day_minutes": NEW.nlargest(50, "total_day_minutes"),
    CALLS: NEW[NEW["churn"] == "yes"],
    "day": NEW.assign(day=pd.Timestamp("2029-03-01")),
    "month": NEW.assign(month=202701),
    "voice_mail_plan": NEW.assign(
        voice_mail_plan=NEW["voice_mail_plan"].astype(str).mask(NEW.index % 6 == 0, "trial")
    ),
    "total_eve_charge": NEW.assign(
        total_eve_charge=NEW["total_eve_charge"].mask(NEW.index % 4 == 0)
    ),
}


@pytest.mark.parametrize("column", HONEST)
def test_an_honest_shift_drifts_but_is_not_broken(column):
    table = rt.drift(model(), HONEST[column])
    assert table.loc[column, "drifted"]
    assert set(table["broken"]) == {""}


def test_missing_shares_unseen_levels_and_scores():
    table = rt.drift(model(), HONEST["voice_mail_plan"].assign(**{CHARGE: np.nan}))
    assert table.loc[CHARGE, ["missing_training", "missing_new"]].tolist() == [0, 1]
    assert table.loc["voice_mail_plan", "unseen_levels"] == ("trial",)
    assert table.loc["voice_mail_plan", "unseen"] == pytest.approx(1 / 6, abs=0.001)
    assert rt.drift(model(), HONEST[CALLS]).loc["(score)", "drifted"]


def test_an_ensembles_sureness_of_its_own_rows_is_no_shift_in_scores():
    few_trees = rt.randomForest(f"churn ~ {CHARGE} + {PLAN} + {CALLS}", TRAIN, ntree=40, seed=1)
    assert rt.drift(few_trees, NEW).loc["(score)", "psi"] < 0.1
    in_sample = rt.boosting("churn ~ . - month - day - paper", TRAIN[:600], mfinal=30)
    score = rt.drift(in_sample, NEW).loc["(score)"]
    assert np.isnan(score["psi"])
    assert not score["drifted"]


def test_a_predictor_that_does_not_matter_is_never_broken_and_may_be_absent():
    fit = rt.rpart(f"churn ~ {CHARGE} + account_length + state", TRAIN, maxdepth=1, maxsurrogate=0)
    rows = NEW[[CHARGE]].assign(account_length=NEW["account_length"] * 100)
    table = rt.drift(fit, rows)
    assert table.loc["account_length", ["drifted", "broken"]].tolist() == [True, ""]
    assert np.isnan(table.loc["state", "psi"])
    with pytest.raises(rt.DataError, match=CHARGE):
        rt.drift(fit, rows.drop(columns=CHARGE))
    with pytest.raises(rt.DataError, match="no rows"):
        rt.drift(fit, rows.head(0))


@pytest.mark.parametrize("case", ["cents", "renamed", "swapped numbers", "zero"])
def test_batches_add_up(case):
    rows, counts = BROKEN[case][0], DriftCounts(model())
    for start, stop in [(0, 1), (1, 1), (1, 700), (700, None)]:
        counts.add(rows[start:stop])
    assert_frame_equal(counts.table(), rt.drift(model(), rows))


@pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")
@each_task(LEARNERS)
def test_every_fit_before_and_after_saving(learner, response, tmp_path):
    fit = learner(f"{response} ~ age + calls + plan + size + paper", customers(400, missing=0.1))
    rt.save(fit, tmp_path / "model")
    new = customers(600, 1, missing=0.1)
    for own in (fit, rt.load(tmp_path / "model")):
        table = rt.drift(own, new)
        assert table.index.tolist() == ["age", "calls", "plan", "size", "paper", "(score)"]
        assert not table["drifted"].any()
        assert table.loc["age", "missing_training"] == pytest.approx(0.1, abs=0.04)
        assert "as large" in rt.drift(own, new.assign(age=new["age"] * 12)).loc["age", "broken"]


@pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")
@pytest.mark.parametrize("column", COLUMNS)
def test_every_column_type(column, tmp_path):
    rows = rows_of(column)
    rt.save(rt.id3(f"y ~ {COLUMNS[column][0]}", rows), tmp_path / "model")
    fit = rt.load(tmp_path / "model")
    assert rt.drift(fit, rows)["psi"].max() < 1e-12
    assert not rt.drift(fit, rows.iloc[0])["drifted"].any()
    assert rt.drift(fit, pd.concat([rows[rows["y"] == "yes"]] * 3))["drifted"].all()


def test_rows_that_a_glm_dropped_excuse_missing_values():
    rows = customers(900, missing=0.15)
    fit = rt.glm("y ~ age + calls", "binomial", rows, subset=np.arange(900) < 450)
    assert not rt.drift(fit, rows[450:])["drifted"].any()
    assert rt.drift(fit, rows.assign(age=np.nan)).loc["age", "broken"]


def test_an_ensemble_that_knows_its_rows_by_heart_does_not_drift():
    for fit in (
        rt.randomForest("churn ~ .", TRAIN, ntree=15, seed=1),
        rt.randomForest("total_eve_calls ~ . - state", TRAIN[:600], ntree=80, seed=1),
    ):
        assert not rt.drift(fit, NEW)["drifted"].any()
    assert rt.drift(model(), NEW).loc["(score)", "psi"] < 0.05


def test_a_model_without_a_summary_takes_rows():
    old = rt.load(Path(fits.__file__).parent / "reference" / "format_1" / "forest.rtree")
    rows = fits.customers()
    with pytest.raises(rt.ArgumentError, match="data="):
        rt.drift(old, rows)
    assert rt.drift(old, rows, data=rows)["psi"].max() == 0


def test_pruning_a_loaded_tree_forgets_its_scores():
    pruned = rt.rpart("churn ~ .", TRAIN).without_rows().prune(cp=0.08)
    assert "(score)" not in rt.drift(pruned, NEW).index


def test_the_summary_holds_no_rows_value_and_counts_no_rare_level():
    random = np.random.default_rng(0)
    pay = np.r_[random.lognormal(10, 1, 299), 1e9]
    teams = np.r_[["solo"], random.choice(["a", "b"], 299)]
    fit = rt.lm("y ~ .", pd.DataFrame({"pay": pay, "team": teams, "y": random.random(300)}))
    numbers, levels = fit.without_rows().kept_summary.columns
    assert not np.isin(numbers.histogram.edges, pay).any()
    assert numbers.histogram.counts[:-1].min() >= 10
    assert [levels.predictor.levels[int(code)] for code in levels.histogram.edges] == ["a", "b"]
    assert fit.kept_summary is None


def test_of_very_many_predictors_the_most_important_are_summarised(monkeypatch):
    monkeypatch.setattr("rtree.models.summarising.MOST_COLUMNS", 3)
    fit = rt.rpart("churn ~ .", TRAIN, xval=0)
    assert set(rt.drift(fit, NEW).index[:-1]) == set(fit.variable_importance.index[:3])


def test_blanks_that_were_a_level_count_as_missing():
    rows = TRAIN.assign(**{PLAN: TRAIN[PLAN].astype(str).mask(TRAIN.index % 20 == 0, "")})
    table = rt.drift(rt.rpart("churn ~ .", rows, xval=0), NEW.assign(**{PLAN: ""}))
    assert table.loc[PLAN, "broken"] == "is missing in 100% of rows, against 5% in training"


def test_the_steps_of_other_folds_models_are_no_drift():
    fit = rt.calibrate(rt.gbm("churn ~ .", data=TRAIN[:500], n_trees=5, seed=1))
    assert not rt.drift(fit, NEW)["drifted"].any()
