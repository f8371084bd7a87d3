"""The shapes without which a database's work grows faster than its query."""

import re

import pytest

import rtree as rt
from rtree.sql.layouts import LONGEST_COMPILED
from tests.sql.databases import POSTGRES, loaded

IRIS = rt.data("iris")


def forest(ntree):
    return rt.randomForest("Species ~ .", data=IRIS, ntree=ntree, seed=1)


def n_splits(fit):
    return int((rt.treesize(fit) - 1).sum())


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
def test_a_tree_is_written_once_and_a_column_converted_once(dialect):
    small, large = forest(5), forest(40)
    first, second = (rt.to_sql(fit, dialect=dialect) for fit in (small, large))
    assert len(re.findall(r'#\d+" [<>]', second)) <= n_splits(large) + 20
    assert first.count('"Petal.Width"') == second.count('"Petal.Width"') > 0


def test_duckdb_adds_named_trees_in_a_list():
    query = rt.to_sql(forest(40), dialect="duckdb")
    assert len(re.findall(r'AS "tree #\d+"', query)) == 40
    assert query.count("LIST_SUM(") == 3
    assert query.count(" + ") < 10


def test_sqlite_does_not_merge_stages_or_compare_constants():
    query = rt.to_sql(forest(400), dialect="sqlite")
    assert len(re.findall(r"\bs\d+ AS \(", query)) + 1 == query.count("LIMIT -1 OFFSET 0")
    assert len(re.findall(r'#\d+" [<>]=? \d', query)) < query.count("ABS(") / 2


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres"])
def test_nested_terms_do_not_multiply_the_query(dialect):
    def length(depth):
        term = "sqrt(" * depth + "Petal.Width" + ")" * depth
        return len(rt.to_sql(rt.rpart(f"Species ~ {term}", data=IRIS), dialect=dialect))

    assert length(8) < 2.5 * length(4)


@pytest.mark.skipif(not POSTGRES, reason="needs PostgreSQL")
@pytest.mark.parametrize("learner", ["randomForest", "rpart"])
def test_postgres_has_no_long_expression_to_compile(learner):
    """A plan shows each expression that may be compiled, and a row of VALUES only by name."""
    options = {"ntree": 40} if learner == "randomForest" else {"cp": 0, "minsplit": 2}
    fit = getattr(rt, learner)("Sepal.Length ~ .", data=IRIS, **options)
    query = rt.to_sql(fit, dialect="postgres")
    with loaded("postgres", IRIS) as database:
        plan = [line for (line,) in database.execute("EXPLAIN VERBOSE " + query)]
    assert len(query) > 4 * LONGEST_COMPILED
    assert sum(line.count("WHEN") for line in plan) < query.count("WHEN") / 4
    assert any("SubPlan" in line for line in plan)
