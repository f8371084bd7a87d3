"""What every fit promises, whichever learner made it."""

import copy
import dataclasses
import pickle
import pydoc
import re
import sqlite3
from contextlib import closing, suppress
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal

import rtree as rt
from tests.contract.learners import (
    FORESTS,
    LEARNERS,
    LINEAR_MODELS,
    TREE_LEARNERS,
    customers,
    each,
    each_task,
    has_summary,
    scores,
)

PREDICTORS = "age + calls + plan + size + paper"
NEW = customers(40, seed=1, missing=0.2)


@cache
def fitted(learner, response):
    return learner(f"{response} ~ {PREDICTORS}", customers())


def assert_same(left, right):
    assert_frame_equal(left, right, check_exact=True)


def assert_sql_agrees(fit, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("data", database, index=False)
        result = pd.read_sql(rt.to_sql(fit, dialect="sqlite"), database)
    if fit.schema.response.levels:
        assert result["prediction"].tolist() == fit.predict(rows, type="class").tolist()
        result = result[["prob_no", "prob_yes"]]
    else:
        result = result[["prediction"]]
    np.testing.assert_allclose(result, scores(fit, rows), rtol=1e-12, atol=1e-12)


@each(LEARNERS)
def test_classes_and_probabilities_are_labelled_and_agree(learner):
    fit, rows = fitted(learner, "y"), customers(100, seed=2, missing=0)
    classes, shares = rt.predict(fit, rows, type="class"), rt.predict(fit, rows, type="prob")
    assert classes.index.equals(rows.index)
    assert shares.index.equals(rows.index)
    assert list(classes.cat.categories) == list(shares.columns) == ["no", "yes"]
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert classes.tolist() == shares.idxmax(axis=1).tolist()
    assert (classes == rows["y"]).mean() > rows["y"].value_counts(normalize=True).max()


@each_task(LEARNERS)
def test_a_saved_fit_predicts_prints_and_plots(learner, response, tmp_path):
    fit = fitted(learner, response)
    rt.save(fit, tmp_path / "fit.rtree")
    loaded = rt.load(tmp_path / "fit.rtree")
    assert type(loaded) is type(fit)
    assert loaded.training is None
    assert_same(scores(loaded, NEW), scores(fit, NEW))
    assert repr(loaded) == repr(fit)
    assert str(rt.summary(loaded)) == str(rt.summary(fit))
    ax = Figure().subplots()
    assert rt.plot(loaded, ax=ax) is ax


@each_task(LEARNERS)
def test_a_fit_survives_pickle_and_deepcopy(learner, response):
    fit = fitted(learner, response)
    expected = scores(fit, NEW)
    for twin in pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit):
        assert_same(scores(twin, NEW), expected)
        assert repr(twin) == repr(fit)


@each_task(LEARNERS)
def test_sql_agrees_with_predict(learner, response):
    assert_sql_agrees(fitted(learner, response), NEW)


@each_task(LEARNERS)
def test_trees_score_rows_with_missing_values_and_glm_leaves_them_missing(learner, response):
    rows = pd.concat([NEW, NEW.head(0).reindex(["blank"])])
    is_missing = scores(fitted(learner, response), rows).isna().any(axis=1)
    assert is_missing.equals(rows.isna().any(axis=1) & (learner in LINEAR_MODELS))


@each_task(LEARNERS)
def test_an_unseen_level_counts_as_missing(learner, response):
    fit, rows = fitted(learner, response), NEW.assign(plan="platinum")
    with pytest.warns(rt.RtreeWarning, match="plan.*platinum") as caught:
        result = scores(fit, rows)
    assert len(caught) == 1
    assert "40" in str(caught[0].message)
    assert_same(result, scores(fit, NEW.assign(plan=None)))
    with pytest.raises(rt.DataError, match="platinum"):
        scores(fit, rows, unseen="error")


@each_task(LEARNERS)
def test_columns_are_matched_by_name_and_levels_by_label(learner, response):
    fit = fitted(learner, response)
    rows = NEW.iloc[:, ::-1].drop(columns=["y", "amount"]).assign(extra=1)
    rows["plan"] = pd.Categorical(rows["plan"], ["it's", "unused", "basic", "Gold"])
    rows["size"] = rows["size"].astype(object)
    assert_same(scores(fit, rows), scores(fit, NEW))
    with pytest.raises(rt.RtreeError, match="age"):
        scores(fit, NEW.drop(columns="age"))


@each_task(LEARNERS)
def test_a_row_alone_is_scored_as_in_its_batch(learner, response):
    fit = fitted(learner, response)
    assert_same(pd.concat(scores(fit, NEW.iloc[[at]]) for at in range(len(NEW))), scores(fit, NEW))


@each_task(LEARNERS)
def test_no_rows_get_no_predictions(learner, response):
    fit = fitted(learner, response)
    assert_same(scores(fit, NEW.head(0)), scores(fit, NEW).head(0))


@each_task(TREE_LEARNERS)
def test_a_bare_root_does_all_that_a_tree_does(learner, response, tmp_path):
    rows = pd.DataFrame({"x": 1.0, "y": ["no"] * 45 + ["yes"] * 5, "amount": np.arange(50.0)})
    if learner in FORESTS and response == "y":
        with pytest.raises(rt.DataError, match="same in all rows"):
            learner("y ~ x", rows)
        return
    rt.save(learner(f"{response} ~ x", rows), tmp_path / "root.rtree")
    fit = rt.load(tmp_path / "root.rtree")
    if response == "y":
        assert set(fit.predict(rows, type="class")) == {"no"}
    else:
        np.testing.assert_allclose(fit.predict(rows), 24.5, atol=2)
    assert has_summary(fit)
    assert isinstance(rt.plot(fit), Axes)
    assert_sql_agrees(fit, rows)


@each_task(LEARNERS)
@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas], ids=["polars", "arrow"])
def test_other_tables_give_the_same_fit(learner, response, convert):
    train, new = (frame.drop(columns="size").reset_index(drop=True) for frame in (customers(), NEW))
    formula = f"{response} ~ age + calls + plan + paper"
    expected = scores(learner(formula, train), new)
    assert_same(scores(learner(formula, convert(train)), convert(new)), expected)


@each_task(LEARNERS)
def test_a_fit_and_its_frame_are_independent(learner, response):
    rows, weights = customers(), np.arange(240) % 3 + 1.0
    fit = learner(f"{response} ~ {PREDICTORS}", rows, weights=weights)
    scores(fit, rows)
    assert_same(rows, customers())
    assert (weights == np.arange(240) % 3 + 1).all()
    before = scores(fit, None).copy(), str(fit.summary())
    rows.loc[:, ["age", "calls", "amount"]] = 0.0
    weights[:] = 9
    assert_same(scores(fit, None), before[0])
    assert str(fit.summary()) == before[1]


@each_task(LEARNERS)
def test_editing_a_result_changes_nothing(learner, response):
    fit = copy.deepcopy(fitted(learner, response))
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.call = ""
    readers = {"own predictions": fit.predict, "own scores": lambda: scores(fit, None)}
    readers |= {name: lambda name=name: getattr(fit, name) for name in dir(fit) if name[0] != "_"}
    n_tables = 0
    for name, read in readers.items():
        with suppress(rt.RtreeError):  # a result that this kind of fit does not have
            table = read()
            if isinstance(table, pd.Series | pd.DataFrame) and len(table):
                before = table.copy()
                table.iloc[:] = table.iloc[::-1].to_numpy().copy()
                table.index = range(len(table))
                assert read().equals(before), name
                n_tables += 1
    assert n_tables > 2


@each_task(LEARNERS)
def test_a_notebook_shows_the_printouts(learner, response):
    fit = fitted(learner, response)
    for shown in fit, fit.summary():
        assert repr(shown) == str(shown)
        assert repr(shown).count("\n") > 2
        assert "\\n" not in repr(shown)
    shown = pydoc.render_doc(type(fit), renderer=pydoc.plaintext)
    assert re.search(r"predict\([\s|]*self,[\s|]*newdata", shown)


@each(LEARNERS)
@pytest.mark.parametrize("labels", [(False, True), (3, 7), ("no", "Yes")])
def test_predictions_are_the_users_own_labels(learner, labels):
    rows = customers(missing=0)
    rows["y"] = pd.Series(np.where(rows["y"] == "yes", labels[1], labels[0]), rows.index)
    fit = learner(f"{'factor(y)' if labels == (3, 7) else 'y'} ~ {PREDICTORS}", rows)
    assert tuple(fit.predict(rows, type="prob").columns) == labels
    assert (fit.predict(rows, type="class") == rows["y"]).mean() > 0.75
