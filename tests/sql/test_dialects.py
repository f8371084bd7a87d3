"""Limits, and the dialects that are not run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import sqlglot

import rtree as rt
from rtree.models.ensemble_fit import EnsembleFit
from rtree.sql.dialects import DIALECTS
from rtree.sql.syntax import Syntax
from rtree.trees.combination import LinkedSum
from tests.sql.databases import assert_agrees
from tests.trees.random_trees import random_fit, random_frame


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_with_users_text_intact(dialect):
    level = "it's \\ 男 */"
    frame = random_frame(1).assign(g=[level, "b"] * 60)
    frame["y"] = frame["g"] == level
    fit = rt.rpart("y ~ g + log(x + 9) + flag + day + time", data=frame, xval=0)
    select = sqlglot.parse_one(rt.to_sql(fit, "sales.people", dialect), dialect)
    assert select.named_selects[0] == "prediction"
    literal = sqlglot.parse_one(Syntax(DIALECTS[dialect]).text(level), dialect)
    assert literal.this == level


def test_a_vendors_limits_are_kept():
    long = pd.DataFrame({"x": [0, 1] * 20, "y": ["a" * 58 + "1", "a" * 58 + "2"] * 20})
    with pytest.raises(rt.NotExpressibleError, match="63 bytes"):
        rt.to_sql(rt.id3("y ~ x", data=long), dialect="postgres")
    with pytest.raises(rt.NotExpressibleError, match="1,024,000 bytes"):
        Syntax(DIALECTS["bigquery"]).finished("é" * 600_000)
    with pytest.raises(rt.NotExpressibleError, match="10 deep"):
        Syntax(DIALECTS["tsql"]).finished("CASE WHEN a THEN " * 11 + "1" + " END" * 11)
    with pytest.raises(rt.NotExpressibleError, match="tableau"):
        rt.to_sql(random_fit(1), dialect="tableau")


@pytest.mark.parametrize("link", ["identity", "log", "logit", "softmax"])
def test_a_sum_through_a_link(link):
    classes = {"logit": 2, "softmax": 3}.get(link, 0)
    trees = rt.randomForest("y ~ x + g", data=random_frame(1, 60, 0, 0), ntree=6, seed=1).trees
    baseline = np.array([0.1, -0.2, 0.3][: 3 if link == "softmax" else 1])

    @dataclass(frozen=True, eq=False, repr=False, kw_only=True)
    class Summed(EnsembleFit):
        combination = LinkedSum(np.linspace(0.1, 0.6, 6), baseline, link)
        variable_importance = summary = plot = __repr__ = None

    schema = rt.rpart("y ~ x + g", data=random_frame(1, 60, classes, 0), xval=0).schema
    assert_agrees(Summed(schema=schema, training=None, ensemble=trees), random_frame(2, 60))
