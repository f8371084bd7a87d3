"""`rtree load`: a file scores in a database as `rtree score` scores it."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.reporting.analysis import comparison
from tests.cli.months import model, month
from tests.files.fits import customers, fit_of
from tests.sql.databases import ENGINES, POSTGRES, run_after


def in_database(run, engine, *file):
    status, script, errors = run("load", "model", *file, "--dialect", engine)
    assert status == 0, errors
    return run_after(engine, script, run("sql", "model", "--dialect", engine)[1])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["new.csv", "new.xlsx", "new.parquet"])
def test_every_type_and_format(run, small_batches, engine, name):
    rt.save(fit := fit_of("forest"), "model")
    notes = ["O'Neil \\", "'); DROP TABLE data; --", "Zoë\n:name", None] * 30
    rows = customers().assign(note=notes, key=[f"{n:04}" for n in range(120)])
    rt.write_data(rows.rename(columns=str.upper), name)
    small_batches(2000)
    scored = in_database(run, engine, name)
    np.testing.assert_allclose(scored["prob_yes"], fit.predict(rows, "prob")["yes"], 1e-13)
    assert scored["KEY"].tolist() == rows["key"].tolist()
    assert scored["NOTE"][:3].tolist() == notes[:3]


@pytest.mark.parametrize("history", ["history.csv", "history.xlsx"])
def test_blanks_score_alike_from_every_format(run, monkeypatch, history):
    """The regression is the one model that tells a missing level from an unseen one."""
    choose = comparison.choose
    monkeypatch.setattr(comparison, "choose", lambda *own: choose(*own)._replace(best="glm"))
    rows = month(0, 200)[["plan", "calls", "churn"]].replace({"plan": {"basic": None}})
    rt.write_data(rows, history)
    assert (
        run("report", history, "churn ~ .", "-o", "a", "--model", "model", "--ntree", "5")[0] == 0
    )
    expected = rt.load("model").predict_probabilities(rt.read_data(history))["yes"]
    for name in ("new.csv", "new.xlsx", "new.parquet"):
        rt.write_data(rows, name)
        scores = rt.read_csv(io.StringIO(run("score", "model", name, "--reasons", "0")[1]))
        np.testing.assert_allclose(np.sort(scores["prob_yes"]), np.sort(expected), 1e-13)
    np.testing.assert_allclose(rt.load("model").predict(rows, "prob")["yes"], expected, 1e-13)
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("data", database)  # with NULL, as a database loads a blank
        scored = pd.read_sql(rt.to_sql(rt.load("model"), dialect="sqlite"), database)
    np.testing.assert_allclose(scored["prob_yes"], expected, 1e-13)


@pytest.mark.parametrize(
    ("formula", "edited"),
    [("y ~ port", False), ("y ~ I(port == '')", False), ("y ~ is.na(port)", True)],
)
def test_a_missing_value_is_the_training_files_blank_unless_that_was_edited(formula, edited):
    rows = rt.read_csv(io.StringIO("port,y\n" + "a,1\n,5\na,1\n" * 20))
    rows = rows.replace({"port": {"": None}}) if edited else rows
    fit = rt.rpart(formula, rows, minsplit=2, xval=0)
    new = pd.DataFrame({"port": ["a", None]})
    expected = [1, 5]
    assert fit.predict(new).tolist() == expected
    assert fit.predict(new.tail(1)).tolist() == expected[1:]
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("data", database)
        scored = pd.read_sql(rt.to_sql(fit, dialect="sqlite"), database)
    assert scored["prediction"].tolist() == expected


def test_a_broken_file_is_refused(run):
    rt.save(model(), "model")
    rt.write_data(month(3, 300).eval("monthly_fee = 100 * monthly_fee"), "new.csv")
    status, output, errors = run("load", "model", "new.csv", "--dialect", "sqlite")
    assert (status, output) == (1, "")
    assert "100 times as large" in errors
    assert len(in_database(run, "sqlite", "new.csv", "--force")) == 300


def test_an_existing_table_gains_no_rows(run):
    rt.save(fit_of("rpart"), "model")
    run("load", "model", "train.csv", "--dialect", "sqlite", "-o", "load.sql")
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        failures = []
        for statement in Path("load.sql").read_text(encoding="utf-8").split(";\n") * 2:
            try:
                database.execute(statement)
            except sqlite3.OperationalError as error:
                failures.append(str(error))
        assert failures == ['table "data" already exists']
        assert database.execute("SELECT COUNT(*) FROM data").fetchone() == (len(customers()),)


@pytest.mark.skipif(not POSTGRES, reason="needs RTREE_TEST_POSTGRES")
def test_postgres_does_not_guess_the_order_of_a_date():
    import psycopg

    query = rt.to_sql(rt.glm("churn ~ joined", "binomial", customers()), dialect="postgres")
    script = "CREATE TABLE data AS SELECT CAST({} AS {}) AS joined; SET DateStyle = German"
    with pytest.raises(psycopg.DataError, match="not an ISO date"):
        run_after("postgres", script.format("'01.12.2020'", "TEXT"), query)
    stored = [script.format("'2020-12-01'", kind) for kind in ("TEXT", "DATE")]
    assert len({run_after("postgres", own, query)["prob_yes"][0] for own in stored}) == 1
