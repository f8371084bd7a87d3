from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import rtree as rt
from rtree.sql import dialects
from rtree.trees.structure import SPREAD, STOP
from tests.sql.databases import assert_agrees, assert_predicted, run
from tests.trees.random_trees import ALL_FALLBACKS, chain_fit, random_fit, random_frame


def assert_plain_sql_agrees(fit, frame):
    for engine in ("sqlite", "duckdb"):
        assert_predicted(run(engine, rt.to_sql(fit), frame), fit, frame, engine)


@pytest.mark.parametrize("fallbacks", [(0, 1, STOP), ALL_FALLBACKS])
@pytest.mark.parametrize("seed", range(6))
def test_every_kind_of_split_and_fallback(seed, fallbacks):
    classes = 3 * (seed % 2)
    fit = random_fit(seed, 12, classes, fallbacks)
    frame = pd.concat([random_frame(seed, classes=classes), random_frame(99, 300, classes, 0.35)])
    (assert_agrees if seed < 4 else assert_plain_sql_agrees)(fit, frame.drop(columns="y"))


@pytest.mark.filterwarnings("ignore:The data have levels")
@pytest.mark.parametrize(
    "grow",
    [
        lambda f, d: rt.rpart(f, data=d, cp=0.003, xval=0),
        lambda f, d: rt.c45(f, data=d),
        lambda f, d: rt.id3(f, data=d, maxdepth=3),
        lambda f, d: rt.oblique_tree(f, data=d),
        lambda f, d: rt.randomForest(f, data=d, ntree=6, seed=1),
        lambda f, d: rt.randomForest(
            f, data=d, ntree=60, maxnodes=3, cutoff=[0.2, 0.3, 0.5], seed=1
        ),
        lambda f, d: rt.bagging(f, data=d, nbagg=3, seed=1),
        lambda f, d: rt.boosting(f, data=d, mfinal=4, maxdepth=2),
    ],
)
def test_every_learner_with_missing_values_and_unseen_levels(grow):
    fit = grow("y ~ . - day - time", random_frame(1))
    frame = random_frame(2, 200, missing=0.3).astype({"g": object})
    frame.loc[::5, "g"] = "new"
    assert_agrees(fit, frame)


def test_regression_forest_with_bias_correction():
    frame = random_frame(3, classes=0, missing=0)
    fit = rt.randomForest("y ~ .", data=frame, ntree=10, maxnodes=8, corr_bias=True, seed=1)
    assert_agrees(fit, random_frame(4, classes=0))


@pytest.mark.parametrize("classes", [0, 2])
def test_a_forest_from_r_gives_incomplete_rows_no_prediction(classes):
    fit = rt.randomForest("y ~ x + g", data=random_frame(3, 60, classes, 0), ntree=3, seed=1)
    fit, frame = replace(fit, imported=True), random_frame(4, classes=classes)
    assert fit.predict(frame).isna().any()
    assert_agrees(fit, frame)


def test_a_bare_root_and_a_very_deep_tree():
    assert_agrees(random_fit(0, n_splits=0), random_frame(0))
    fit, frame = chain_fit(1100)
    assert_agrees(fit, frame[::50])


def test_a_deep_tree_that_spreads_rows():
    fit, frame = chain_fit(60)
    fit.tree.nodes["fallback"] = SPREAD
    frame.loc[0, "x"] = np.nan
    assert_agrees(fit, frame)


def test_cuts_keep_full_precision():
    values = np.random.default_rng(0).normal(size=40) * 10.0 ** np.arange(-20, 20)
    frame = pd.DataFrame(
        {"x": np.r_[values, np.nextafter(values, np.inf)], "y": [0.5] * 40 + [2] * 40}
    )
    fit = rt.randomForest(
        "y ~ x", data=frame.assign(y=frame.y > 1), ntree=1, replace=False, sampsize=80, seed=1
    )
    assert fit.predict(frame).tolist() == (frame.y > 1).tolist()
    assert_agrees(fit, frame)


@pytest.mark.parametrize(
    "term",
    [
        "log(a)",
        "log10(a)",
        "log(a + 1, 3)",
        "log1p(a)",
        "sqrt(a - 2)",
        "I(a / b)",
        "I(-a^2 - (b - 1) * 2)",
        "I(a^0.5 + b^-1)",
        "I(a / -b)",
        "I(exp(-98 * a) * exp(-70 * a))",
        "sin(a / b)",
        "exp(abs(b))",
        "floor(a / 3)",
        "scale(a)",
        "I(a - mean(a, na.rm = TRUE))",
        "pmin(a, b)",
        "I(a > 3 & !(b == 0) | f)",
        "I(g == 'u')",
        "I(g %in% c('u', 'v'))",
        "I(b %in% c(-1, 2))",
        "ifelse(f, a, b)",
        "ifelse(a > 3, 'big', g)",
        "is.na(a)",
        "factor(b)",
        "factor(f)",
        "factor(g)",
    ],
)
def test_formula_expressions(term):
    rng = np.random.default_rng(5)
    frame = pd.DataFrame(
        {
            "a": pd.array(rng.integers(0, 11, 200), "Int64"),
            "b": pd.array(rng.integers(-2, 3, 200), "Int64"),
            "f": pd.array(rng.random(200) < 0.5, "boolean"),
            "g": rng.choice(list("uvw"), 200),
        }
    ).mask(rng.random((200, 4)) < 0.1)
    frame["y"] = rng.choice(["no", "yes"], 200)
    # Zeros make infinities, which a fit takes as missing but a prediction as numbers.
    is_finite = (frame[["a", "b"]].fillna(1) != 0).all(axis=1).to_numpy(bool)
    fit = rt.id3(
        f"y ~ {term}", data=frame, maxdepth=3, subset=None if "factor" in term else is_finite
    )
    assert fit.n_leaves > 1
    assert_agrees(fit, frame)


@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
def test_an_oblique_split_on_values_at_the_ends_of_the_range(unit):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)) * unit, columns=["a", "b"])
    fit = rt.oblique_tree("y ~ a + b", data=frame.assign(y=frame["a"] > frame["b"]))
    assert len(fit.tree.terms)
    ends = [0, 5e-324, -1e-322, 1, 1.7e308, -1.6e308, 1e305, np.inf, np.nan]
    assert_agrees(fit, pd.DataFrame([(a, b) for a in ends for b in ends], columns=["a", "b"]))


def test_a_cut_on_a_logarithm_keeps_the_value_that_it_was_made_from():
    frame = pd.DataFrame({"x": [1, 10, 100, 1000, 2000, 3000] * 5, "y": list("aaaabb") * 5})
    assert_agrees(rt.c45("y ~ log10(x)", data=frame), frame)


def test_nan_in_a_database_is_missing():
    fit, frame = chain_fit(3)
    with duckdb.connect() as database:
        database.execute("CREATE TABLE data AS SELECT 'NaN'::DOUBLE AS x")
        predicted = database.execute(rt.to_sql(fit, dialect="duckdb")).fetchone()[0]
    assert predicted == fit.predict(frame.head(1).assign(x=np.nan)).item()


@pytest.mark.parametrize("values", [[1, 2, 100000], [True, False], [0.5, 2.0], ["a", "A", "b\n c"]])
def test_levels_and_classes_of_any_type(values):
    frame = pd.DataFrame({"g": values * 10})
    fit = rt.id3("y ~ g", data=frame.assign(y=frame.g).astype("category"))
    assert_agrees(fit, frame)


def test_names_and_levels_stay_text():
    name, levels = 'a"; DROP TABLE x; --', ["it's", "\\", "男 */"]
    frame = pd.DataFrame({name: levels * 5, "y": levels[::-1] * 5})
    fit = rt.id3("y ~ .", data=frame)
    assert_agrees(fit, frame)
    scored = run("sqlite", rt.to_sql(fit, table=["temp", "my.table"]), frame, table="my.table")
    assert scored["prediction"].tolist() == frame["y"].tolist()


def test_earlier_scores_in_the_table_are_not_read():
    frame = random_frame(1)
    fit = rt.c45("y ~ x + g", data=frame)
    for engine in ("sqlite", "duckdb"):
        scored = run(engine, rt.to_sql(fit), frame.assign(prob_c2=9.0, prediction="old"))
        assert scored.iloc[:, 0].tolist() == fit.predict(frame).tolist()


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "bigquery", "snowflake", "spark", "tsql"])
def test_other_dialects_parse(dialect):
    select = sqlglot.parse_one(rt.to_sql(random_fit(1), "sales.people", dialect), dialect)
    assert select.named_selects[0] == "prediction"


def test_what_cannot_be_expressed_is_refused(monkeypatch):
    frame = random_frame(1, missing=0).rename(columns={"flag": "prediction"})
    for formula, message in [
        ("y ~ poly(x, 2)", "poly"),
        ("y ~ cut(x, 3)", "cut"),
        ("y ~ as.numeric(factor(x > 0))", "factor"),
        ("y ~ floor(exp(x))", "less exactly"),
        ("y ~ as.numeric(day)", "dates"),
        ("y ~ I(" + "sqrt(" * 16 + "x" + ")" * 17, "nested"),
        ("y ~ x + prediction", "prefix="),
    ]:
        with pytest.raises(rt.NotExpressibleError, match=message):
            rt.to_sql(rt.id3(formula, data=frame))
    monkeypatch.setattr(dialects, "STANDARD", replace(dialects.STANDARD, most_splits=10))
    with pytest.raises(rt.NotExpressibleError, match="limit"):
        rt.to_sql(random_fit(0))


def test_bad_arguments():
    with pytest.raises(rt.ArgumentError, match="Did you mean 'postgres'"):
        rt.to_sql(random_fit(0), dialect="postgresql")
    with pytest.raises(rt.ArgumentError, match="name of a table"):
        rt.to_sql(random_fit(0), table=random_frame(0))
    with pytest.raises(rt.UnknownArgumentError, match="fitted model"):
        rt.to_sql("fit")
