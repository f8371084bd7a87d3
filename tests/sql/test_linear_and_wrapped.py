"""SQL for lm and glm, and for the fits of `train` and `calibrate`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sqlglot

import rtree as rt
from rtree.metrics.cutoffs import Stakes
from rtree.metrics.policy import Policy
from rtree.models.glm.families import FAMILIES
from rtree.sql.dialects import DIALECTS
from tests.contract.learners import customers
from tests.sql.databases import ENGINES, assert_agrees, assert_predicted, run, scored

pytestmark = pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")

NO_FOLDS = {"trControl": rt.trainControl("none"), "seed": 1}


def rows(seed, missing=0.0):
    frame = customers(200, seed, missing)
    random = np.random.default_rng(seed)
    return frame.assign(
        cost=frame["amount"].abs() + 8,
        count=random.poisson(frame["amount"].abs() + 4),
        rare=(random.random(200) < 0.1 + frame["age"].fillna(40) / 400).astype(bool),
        band=pd.cut(frame["amount"], [-99, 2.5, 4.5, 99], labels=["low", "mid", "high"]),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(900, size=200), "D"),
    )


ROWS = rows(0)
NEW = rows(1, 0.1).head(60).astype({"plan": object})
NEW.loc[NEW.index[::9], "plan"] = "new"
NEW.loc[NEW.index[1:5], "age"] = [-300, 500, 1e6, 0]


def assert_agrees_everywhere(fit, frame=NEW):
    assert_agrees(fit, frame)
    assert_predicted(run("sqlite", rt.to_sql(fit), frame), fit, frame, "standard")


@pytest.mark.parametrize(
    ("family", "link"),
    [
        (name, link)
        for name, (_, links) in FAMILIES.items()
        for link in links
        if "quasi" not in name
    ],
)
def test_every_family_and_link(family, link):
    response = {"binomial": "rare", "poisson": "count"}.get(family, "cost")
    fit = rt.glm(f"{response} ~ age + plan + size + paper", f"{family}(link = {link})", ROWS)
    assert_agrees_everywhere(fit)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_a_link_is_inverted_over_the_whole_range(link):
    fit = rt.glm("rare ~ age - 1", f"binomial(link = {link})", ROWS)
    fit = replace(fit, estimates=np.ones(1))
    sizes = np.r_[np.linspace(0.1, 9, 50), 29, 31, 40, 800, 1e300, np.inf, 1e-300, 0]
    for engine in ENGINES:
        frame = pd.DataFrame({"age": np.r_[sizes, -sizes]})
        found = scored(engine, fit, frame).iloc[:, 1:].astype(float)
        np.testing.assert_allclose(found, fit.predict(frame, "prob"), 0, 1e-14)


@pytest.mark.parametrize(
    "terms",
    [
        "1",
        "plan - 1",
        "age * plan * paper",
        "plan:size + age:calls",
        "size * age + C(plan, contr.helmert)",
        "age + I(2 * age) + plan",
        "log(calls + 1) + factor(calls > 2) + scale(age) + I(age^2)",
        "age + offset(log(calls + 1)) + offset(cost)",
    ],
)
def test_terms_and_contrasts(terms):
    assert_agrees_everywhere(rt.lm(f"amount ~ {terms}", ROWS))


@pytest.mark.parametrize(
    "terms",
    [
        "poly(age, 1)",
        "poly(age, 4) * paper",
        "poly(age, 3, raw = TRUE)",
        "ns(age, df = 4)",
        "splines::bs(log(age), df = 6)",
        "bs(age, knots = c(35, 45), Boundary.knots = c(0, 90), degree = 1)",
    ],
)
def test_polynomials_and_splines(terms):
    fit = rt.lm(f"amount ~ {terms}", ROWS)
    frame = NEW[NEW["age"] != 1e6]
    for engine in ENGINES:
        found = scored(engine, fit, frame)["prediction"].astype(float)
        np.testing.assert_allclose(found, fit.predict(frame), 1e-10, 1e-11, err_msg=engine)


def test_sums_past_the_range_of_doubles_stop_no_database():
    frame = pd.DataFrame({"age": [1e308, -1e308, 5e-324, np.inf], "calls": [1e308, 1e308, 0, 1]})
    for fit in (
        rt.lm("I(1000 * amount) ~ age * calls", ROWS),
        rt.glm("count ~ age + calls", "poisson", ROWS),
        rt.calibrate(rt.glm("y ~ age + calls", "binomial", ROWS)),
    ):
        assert_agrees(fit, frame)


def test_dates_are_numbers_where_a_dialect_can_count_them():
    fit = rt.glm("y ~ day + age", "binomial", ROWS)
    assert_agrees(fit, NEW, zone="Asia/Tokyo")
    with pytest.raises(rt.NotExpressibleError, match="number of days"):
        rt.to_sql(fit)


def test_an_offset_is_written_unless_it_was_a_vector():
    for formula, distribution in [("count", "poisson"), ("y", "bernoulli"), ("y", "adaboost")]:
        formula += " ~ age + offset(log(cost) - 2)"
        fit = rt.gbm(formula, distribution, ROWS, n_trees=5, seed=1)
        assert_agrees(rt.calibrate(fit) if fit.classes else fit, NEW)
    assert_agrees(rt.glm("count ~ age", "poisson", ROWS, offset="log(cost)"), NEW)
    with pytest.raises(rt.NotExpressibleError, match="offset"):
        rt.to_sql(rt.glm("count ~ age", "poisson", ROWS, offset=np.log(ROWS["cost"])))


@pytest.mark.parametrize(
    ("method", "response", "arguments"),
    [
        ("rpart", "band", {"tuneGrid": {"cp": [0.005]}}),
        ("rf", "y", {"ntree": 5}),
        ("glm", "y", {}),
        ("lm", "amount", {}),
        ("ctree", "amount", {}),
        ("treebag", "y", {"nbagg": 3}),
        ("gbm", "y", {"train_fraction": 0.5}),
    ],
)
def test_train_with_dummies_and_preprocessing(method, response, arguments, tmp_path):
    steps = {"preProcess": ["center", "scale", "medianImpute"]}
    names = ["age", "calls", "plan", "size", "paper"]
    formula = f"{response} ~ age * plan + calls + size + paper"
    for fit in (
        rt.train(formula, ROWS, method, **NO_FOLDS, **arguments),
        rt.train(ROWS[names], ROWS[response], method, **NO_FOLDS, **arguments, **steps),
    ):
        assert_agrees(fit, NEW)
    rt.save(fit, tmp_path / "model")
    assert_agrees_everywhere(rt.load(tmp_path / "model"))


LEARNERS = {
    "rpart": lambda formula: rt.rpart(formula, ROWS),
    "c45": lambda formula: rt.c45(formula, ROWS),
    "forest": lambda formula: rt.randomForest(formula, ROWS, ntree=6, maxnodes=8, seed=1),
    "gbm": lambda formula: rt.gbm(formula, data=ROWS, n_trees=8, seed=1),
    "train": lambda formula: rt.train(formula, ROWS, "rf", ntree=4, **NO_FOLDS),
    "probit": lambda formula: rt.glm(formula, "binomial(link = probit)", ROWS, positive="no"),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "response"),
    [(name, y) for name in LEARNERS for y in ("y", "band") if (name, y) != ("probit", "band")],
)
def test_calibration_with_a_cutoff_on_the_probability_of_some_rows(name, response):
    fit = rt.calibrate(LEARNERS[name](f"{response} ~ age + calls + plan"), rows(2))
    assert_agrees_everywhere(fit)
    cutoff = np.sort(fit.predict(NEW, "prob").iloc[:, 0].dropna())[25]
    assert_agrees_everywhere(replace(fit, policy=Policy(0, float(cutoff))))


@pytest.mark.parametrize("name", ["forest", "probit"])
@pytest.mark.parametrize(
    "stakes", [None, Stakes(10, 40), Stakes(3, None, "fee", 0.3), Stakes(3, 40, "fee", 0.3)]
)
def test_the_flag_and_the_expected_gain(name, stakes):
    policy = Policy(1, 0.4, stakes)
    fit = replace(rt.calibrate(LEARNERS[name]("y ~ age + plan")), policy=policy)
    frame = NEW.assign(fee=np.resize([5, 80, np.nan, 0, 25, np.inf], len(NEW)))
    chances = fit.predict(frame, "prob")["yes"].to_numpy()
    fees = frame["fee"].to_numpy() if stakes and stakes.value else None
    flags = np.where(np.isnan(chances), np.nan, policy.flags(chances, fees))
    for engine, dialect in [*zip(ENGINES, ENGINES, strict=True), ("duckdb", None)]:
        found = run(engine, rt.to_sql(fit, dialect=dialect), frame)
        assert_predicted(found, fit, frame)
        np.testing.assert_array_equal(found["flag"].astype("Float64").astype(float), flags)
        assert ("expected_gain" in found) == bool(stakes)
        if stakes:
            gains = stakes.expected_gain(chances, fees)
            np.testing.assert_allclose(found["expected_gain"].astype(float), gains, 0, 1e-11)


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS)
def test_other_dialects_parse(dialect):
    for name in ("probit", "forest"):
        fit = rt.calibrate(LEARNERS[name]("y ~ age + plan"), rows(2))
        fit = replace(fit, policy=Policy(1, 0.4, Stakes(3, None, "cost")))
        select = sqlglot.parse_one(rt.to_sql(fit, dialect=dialect), dialect)
        assert select.named_selects[:3] == ["prediction", "flag", "expected_gain"]


def test_a_predictor_called_flag_needs_a_prefix():
    frame = ROWS.rename(columns={"paper": "flag"})
    fit = replace(rt.calibrate(rt.rpart("y ~ age + flag", frame)), policy=Policy(1, 0.4))
    with pytest.raises(rt.NotExpressibleError, match="prefix"):
        rt.to_sql(fit)
    assert '"new_flag"' in rt.to_sql(fit, prefix="new_")
