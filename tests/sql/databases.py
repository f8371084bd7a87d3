"""Run a fit's query on a frame in real databases.

PostgreSQL takes part when RTREE_TEST_POSTGRES holds the URL of a server. Its tables are temporary.
"""

import os
import sqlite3
import warnings
from contextlib import closing, contextmanager
from functools import cache

import duckdb
import numpy as np
import pandas as pd

import rtree as rt

POSTGRES = os.environ.get("RTREE_TEST_POSTGRES")
# Each is also the name of its dialect.
ENGINES = ("sqlite", "duckdb", *(["postgres"] if POSTGRES else []))
# By what pandas infers. Anything else is stored as text.
TYPES = {
    "boolean": "BOOLEAN",
    "integer": "BIGINT",
    "floating": "DOUBLE PRECISION",
    "decimal": "DECIMAL(18, 6)",
    "date": "DATE",
    "datetime64": "TIMESTAMP",
    "datetime": "TIMESTAMP",
    "timedelta64": "INTERVAL",
    "timedelta": "INTERVAL",
}
ROW_NUMBER = "row number"


def natural_type(column):
    """Return the SQL type that a column would be given. A Categorical is stored as its values."""
    values = column.cat.categories if column.dtype == "category" else column
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        return "TIMESTAMPTZ"
    if str(values.dtype).lower() == "float32":
        return "REAL"
    return TYPES.get(pd.api.types.infer_dtype(values), "TEXT")


def _cell(value, sql_type, engine):
    if pd.isna(value):
        return None
    if sql_type == "TEXT":
        return str(value)
    if isinstance(value, pd.Timedelta):
        # SQLite has no durations, and pandas writes a count of the column's unit.
        return value.value if engine == "sqlite" else f"{value.value // 1000} microseconds"
    if isinstance(value, str | bool | int | float | np.number | np.bool_):
        return value.item() if isinstance(value, np.generic) else value
    return str(value)


def _quoted(name):
    return '"' + str(name).replace('"', '""') + '"'


@cache
def _duckdb():
    """Starting DuckDB takes longer than most queries. Its connections share no temporary tables."""
    return duckdb.connect(config={"threads": 1})


def _connect(engine, zone, is_shared=True):
    if engine == "sqlite":
        return sqlite3.connect(":memory:")
    if engine == "duckdb":
        database = _duckdb().cursor() if is_shared else _duckdb.__wrapped__()
    else:
        import psycopg

        database = psycopg.connect(POSTGRES, autocommit=True, cursor_factory=psycopg.RawCursor)
    database.execute(f"SET SESSION TIME ZONE '{zone}'")
    return database


@contextmanager
def loaded(engine, frame, *, types=None, zone="UTC", table="data"):
    """Yield a connection in the time zone `zone`, whose `table` holds the numbered rows.

    `types` gives some columns another SQL type than their natural one.
    """
    frame = frame.assign(**{ROW_NUMBER: range(len(frame))})
    types = {name: natural_type(frame[name]) for name in frame} | (types or {})
    columns = [[_cell(value, types[name], engine) for value in frame[name]] for name in frame]
    declared = ", ".join(f"{_quoted(name)} {types[name]}" for name in frame)
    with closing(_connect(engine, zone)) as database:
        database.execute(f"CREATE TEMPORARY TABLE {_quoted(table)} ({declared})")
        if engine == "sqlite":
            marks = ", ".join("?" * len(columns))
            rows = zip(*columns, strict=True)
            database.executemany(f"INSERT INTO {_quoted(table)} VALUES ({marks})", rows)
        elif engine == "duckdb":
            texts = [[None if cell is None else str(cell) for cell in own] for own in columns]
            database.register("cells", pd.DataFrame(dict(enumerate(texts)), dtype=object))
            database.execute(f"INSERT INTO {_quoted(table)} SELECT * FROM cells")
        else:
            with database.cursor().copy(f"COPY {_quoted(table)} FROM STDIN") as copy:
                for row in zip(*columns, strict=True):
                    copy.write_row(row)
        yield database


def run(engine, query, frame, **options):
    """Return the query's own columns, for the frame's rows in order. Options go to `loaded`."""
    with loaded(engine, frame, **options) as database:
        if engine == "duckdb":  # row by row, it would need pytz for zoned times
            result = database.execute(query).df()
        else:
            cursor = database.execute(query)
            result = pd.DataFrame(cursor.fetchall(), columns=[c[0] for c in cursor.description])
    n_own = result.shape[1] - frame.shape[1] - 1
    assert result.columns[-1] == ROW_NUMBER
    return result.sort_values(ROW_NUMBER).iloc[:, :n_own].set_axis(frame.index)


def run_after(engine, script, query):
    """Return a query's result after a script has made its table, of which nothing is kept."""
    with closing(_connect(engine, "America/New_York", is_shared=False)) as database:
        if engine == "postgres":
            database.execute("SET search_path = pg_temp")
        (database.executescript if engine == "sqlite" else database.execute)(script)
        cursor = database.execute(query)
        if engine == "duckdb":
            return cursor.df()
        return pd.DataFrame(cursor.fetchall(), columns=[c[0] for c in cursor.description])


def scored(engine, fit, frame, **options):
    """Return `prediction` and the probabilities. `to_sql` may raise NotExpressibleError."""
    return run(engine, rt.to_sql(fit, dialect=engine), frame, **options)


def assert_agrees(fit, frame, engines=ENGINES, **options):
    """Check that the query gives what `predict` does, in each engine."""
    for engine in engines:
        assert_predicted(scored(engine, fit, frame, **options), fit, frame, engine)


def assert_predicted(result, fit, frame, engine=""):
    result = result.loc[:, ~result.columns.str.match("flag$|expected_gain$|uncalibrated")]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rt.RtreeWarning)  # unseen levels, numbers as text
        if fit.schema.response.levels:
            classes, numbers = fit.predict(frame, type="class"), fit.predict(frame, type="prob")
        else:
            classes, numbers = None, np.asarray(fit.predict_numbers(frame)).reshape(-1, 1)
    if classes is not None:
        assert _plain(result.iloc[:, 0]) == _plain(classes), engine
        result = result.iloc[:, 1:]
    np.testing.assert_allclose(result.astype(float), numbers, 1e-13, 1e-13, err_msg=engine)


def _plain(classes):
    """SQL spells as text the classes that are neither numbers nor booleans."""
    return [
        None if pd.isna(value) else value if isinstance(value, bool | int | float) else str(value)
        for value in classes.tolist()
    ]
