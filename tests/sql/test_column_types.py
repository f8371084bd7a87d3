"""Each type of column, as databases hold it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.sql.databases import ENGINES, assert_agrees, assert_predicted, scored

STEPS = np.arange(24)
HOURS = pd.Timestamp("2021-03-14") + pd.to_timedelta(STEPS, "h")
COLUMNS = {
    "numbers as text": [" ", *(str(5 * step) for step in STEPS[1:])],
    "single floats": (STEPS / 10 + 4).astype(np.float32),
    "zoned times": HOURS.tz_localize("UTC").tz_convert("America/Chicago"),
    "naive times": HOURS + pd.Timedelta("999900us"),
    "durations": pd.to_timedelta(STEPS * 1001, "s"),
    "doubles as levels": pd.Categorical(0.1 * (STEPS % 4 + 1)),
    "integers as levels": pd.Categorical(np.array([5, 100_000, 2**53, 2**53 + 1])[STEPS % 4]),
    "round integers as levels": pd.Categorical((STEPS % 4) * 100_000),
    "times as levels": pd.Categorical(HOURS.tz_localize("UTC")[STEPS % 4]),
    "intervals": pd.cut(STEPS % 4, [-1, 0, 1, 2, 3]),
    "logicals": STEPS % 4 > 1,
}


def fitted(x, term="x"):
    frame = pd.DataFrame({"x": x, "y": np.where(STEPS % 4 > 1, "yes", "no")})
    return rt.c45(f"y ~ {term}", data=frame, unpruned=True, min_cases=1), frame


def as_in_format_1(fit):
    predictors = tuple(p._replace(held_as="", originals=()) for p in fit.schema.predictors)
    return replace(fit, schema=replace(fit.schema, predictors=predictors))


@pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")
@pytest.mark.parametrize("name", COLUMNS)
def test_each_type_in_another_time_zone(name):
    frame = fitted(COLUMNS[name])[1]
    if frame["x"].nunique() > 4:
        frame["y"] = np.where(STEPS > 13, "yes", "no")
    fit, engines = rt.c45("y ~ x", data=frame), ENGINES
    assert fit.n_leaves > 1
    if name == "durations":
        with pytest.raises(rt.NotExpressibleError, match="durations"):
            rt.to_sql(fit, dialect="sqlite")
        engines = ENGINES[1:]
    else:
        assert_agrees(as_in_format_1(fit), frame, zone="Asia/Tokyo")
    assert_agrees(fit, frame, engines, zone="America/New_York")


def test_a_factor_of_doubles():
    assert_agrees(*fitted(0.1 * (STEPS % 4 + 1), "factor(x)"))


def test_doubles_stored_as_single_floats():
    iris = rt.data("iris")
    types = dict.fromkeys(iris.columns[:4], "REAL")
    assert_agrees(rt.c45("Species ~ .", data=iris), iris, types=types)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_logical_stored_as_numbers(engine):
    fit, frame = fitted(COLUMNS["logicals"])
    assert_predicted(scored(engine, fit, frame.astype({"x": int})), fit, frame)


def test_a_time_of_day_against_a_fit_on_dates():
    days = pd.DataFrame({"x": pd.date_range("2021-01-01", periods=24), "y": STEPS > 11})
    hours = pd.DataFrame({"x": pd.date_range("2021-01-12", periods=24, freq="3h")})
    assert_agrees(rt.rpart("y ~ x", data=days, xval=0), hours, zone="Asia/Tokyo")


@pytest.mark.parametrize("term", ["x", "I(x == 'Genève' | x == 'Polish')"])
def test_levels_match_whatever_their_case_form_or_spaces(term):
    fit, _ = fitted(np.array(["polish", "Straße", "Polish", "Genève"])[STEPS % 4], term)
    new = ["POLISH", "polish", "Polish ", "STRASSE", "GENÈVE", "genÈve", "Gene\u0300ve", "Geneve"]
    assert_agrees(fit, pd.DataFrame({"x": [*new, " straße\r", "", None]}))


@pytest.mark.parametrize("engine", ENGINES)
def test_text_that_is_no_number_stops_the_query(engine):
    fit, _ = fitted(STEPS % 4)
    with pytest.raises(Exception, match="seven"):
        scored(engine, fit, pd.DataFrame({"x": ["1", "seven"]}))
