"""New data that spell or store a column otherwise than the training data did."""

import datetime as dt
import enum
import unicodedata
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rtree as rt
from rtree.frame.model_frame import model_frame

NAN = np.nan
CAFE, DECOMPOSED = "café", unicodedata.normalize("NFD", "café")
NAIVE = pd.Series(pd.to_datetime(["2024-03-01 10:00", "2024-03-02 00:00", "2024-03-03 23:30"]))
ZONED = NAIVE.dt.tz_localize("Asia/Tokyo")
DURATIONS = pd.Series(pd.to_timedelta([1, 24, 60], unit="h"))
DECIMALS = pd.Series([4.9, 0.1, 1234.567])


def schema_of(x, term="x"):
    return model_frame(f"y ~ {term}", pd.DataFrame({"x": x}).assign(y=range(2, len(x) + 2))).schema


def encoded(schema, x):
    """Code the rows together, and check that each comes out the same alone."""
    frame = pd.DataFrame({"x": x})
    together = schema.encode(frame)[0]
    for row in range(len(frame)):
        np.testing.assert_array_equal(
            schema.encode(frame[row : row + 1])[0][:, 0], together[:, row]
        )
    return together[0]


@pytest.mark.parametrize("term", ["x", "factor(x)", "ordered(x)", "relevel(factor(x), 'Polish')"])
def test_a_level_matches_exactly_and_then_in_any_case_or_form(term):
    schema = schema_of(["Polish", "polish", CAFE, "Yes"], term)
    cells = ["Polish", "polish ", DECOMPOSED.upper(), "\xa0ｙｅｓ"]
    levels = schema.predictors[0].levels
    assert [levels[int(c)] for c in encoded(schema, cells)] == ["Polish", "polish", CAFE, "Yes"]
    with pytest.raises(rt.DataError, match="'POLISH' in 1 row"):
        schema.encode({"x": ["POLISH", "Polish"]}, unseen="error")


@pytest.mark.parametrize(
    "term",
    [
        "I(x == 'Gold' | x == 'CAT')",
        "I(x %in% c('Gold', 'CAT'))",
        "I(!is.na(factor(x, levels = c('Gold', 'CAT'))))",
    ],
)
def test_terms_compare_the_level_that_a_cell_stands_for(term):
    schema = schema_of(["Gold", "CAT", "cat", "private"], term)
    assert encoded(schema, ["GOLD ", "CAT", "cat", "Cat", "private"]).tolist() == [1, 1, 0, 0, 0]
    assert "private" not in schema.inputs["x"].levels


def test_a_blank_is_its_level_or_else_missing():
    assert encoded(schema_of(["", "a"]), [" ", ""]).tolist() == [0, 0]
    assert np.isnan(schema_of(["a", "b"]).encode({"x": " "}, unseen="error")[0]).all()


@pytest.mark.parametrize(("written", "stored"), [(CAFE, DECOMPOSED), (DECOMPOSED, CAFE)])
def test_names_match_in_any_unicode_form(written, stored):
    data = pd.DataFrame({stored: [2.0, 3], "a": [1, 2], "y": [3, 4]})
    assert model_frame(f"{written} ~ .", data).schema.names == ("a", "y")
    assert model_frame(f"y ~ . - {written}", data).schema.names == ("a",)
    assert model_frame("y ~ .", data, weights=written).schema.names == ("a",)
    schema = model_frame(f"y ~ . + I(-{written})", data).schema
    for name in (written, stored):
        assert schema.encode({name: 5, "a": 1})[0].ravel().tolist() == [5, 1, -5]


@pytest.mark.parametrize("response", ["y", "factor(y)", "I(y == 'b')"])
@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_blank_outcome_is_missing(response, dtype):
    data = pd.DataFrame({"y": pd.Series(["a", "", "b", " "], dtype=dtype), "x": range(4)})
    rows = model_frame(f"{response} ~ x", data)
    assert (rows.y.tolist(), rows.n_dropped, len(rows.schema.response.levels)) == ([0, 1], 2, 2)


def test_measures_take_a_blank_class_as_missing():
    classes = ["a", " ", "b"]
    assert rt.entropy(classes) == 1
    with pytest.warns(rt.RtreeWarning, match="Left out 1 row"):
        assert rt.auc(classes, [1, 3, 2]) == 1


def test_the_first_and_last_dates_can_be_levels():
    days = np.array(["0001-01-01", "9999-12-31"], "M8[s]")
    assert schema_of(days, "factor(x)").predictors[0].levels == ("0001-01-01", "9999-12-31")


def test_a_blank_can_be_what_the_outcome_asks_about():
    rows = model_frame("I(y != '') ~ x", {"y": ["moved", "", "price"], "x": range(3)})
    assert rows.y.tolist() == [1, 0, 1]


@pytest.mark.parametrize("term", ["x", "I(x)", "factor(x)"])
@pytest.mark.parametrize(
    ("fitted", "new"),
    [
        (ZONED, ZONED.dt.tz_convert("America/New_York")),
        (ZONED, ZONED.astype(str)),
        (NAIVE, NAIVE.astype("M8[s]").astype(object)),
        (NAIVE, NAIVE.astype(str)),
        (NAIVE.dt.normalize(), NAIVE.dt.date),
        (DURATIONS, DURATIONS.astype(str)),
        (DURATIONS, DURATIONS.astype("category")),
        (DECIMALS, DECIMALS.astype("float32")),
        (DECIMALS.astype("float32"), DECIMALS),
        (DECIMALS / 3, (DECIMALS / 3).astype("category")),
        (pd.Series([True, False]), pd.Series([1, 0])),
        (ZONED.astype("category"), ZONED.astype("category")),
    ],
)
def test_a_type_with_one_reading_is_converted(term, fitted, new):
    schema = schema_of(fitted, term)
    expected = schema.encode({"x": fitted}, unseen="error")[0][0]
    np.testing.assert_array_equal(encoded(schema, new), expected)


@pytest.mark.parametrize(
    ("fitted", "new"),
    [
        (ZONED, ZONED.dt.tz_convert("UTC")),
        (DURATIONS, DURATIONS),
        (pd.Series(pd.cut([1, 2], [0, 1, 2])), pd.cut([1, 2], [0.0, 1.0, 2.0]).astype(object)),
        (DECIMALS * 3, [repr(value) for value in DECIMALS * 3]),
        (pd.Series([True, False]), [1, 0]),
        (NAIVE.dt.to_period("D"), NAIVE.dt.date),
        (DECIMALS.astype("float32"), DECIMALS),
        (DECIMALS, DECIMALS.astype("float32")),
    ],
)
def test_categories_are_found_by_value(fitted, new):
    fitted = fitted.astype("category")
    assert encoded(schema_of(fitted), new).tolist() == fitted.cat.codes.tolist()


@pytest.mark.parametrize("term", ["x", "as.numeric(x)"])
@pytest.mark.parametrize(
    ("fitted", "new", "message"),
    [
        (ZONED, NAIVE, "had a time zone"),
        (ZONED, NAIVE.astype(str), "had a time zone"),
        (NAIVE, ZONED, "had no time zone"),
        (NAIVE, pl.Series([dt.datetime(2024, 3, 1, tzinfo=dt.UTC)]), "had no time zone"),
        (NAIVE.dt.date, ZONED, "had no time zone"),
        (NAIVE, [NAIVE[0], ZONED[0]], "with and without a time zone"),
        (NAIVE, ["now"], "has the text 'now'"),
        (DURATIONS, DECIMALS, "held durations in the fit, but holds numbers"),
        (DURATIONS, ["5"], "should hold durations"),
        (DECIMALS, DURATIONS, "held numbers in the fit, but holds durations"),
        ([True, False], [1, 2], "held booleans in the fit, but holds numbers"),
    ],
)
def test_a_type_with_two_readings_is_refused(term, fitted, new, message):
    with pytest.raises(rt.DataError, match=message):
        schema_of(fitted, term).encode({"x": new})


@pytest.mark.parametrize("n_columns", [20, 300])
@pytest.mark.parametrize(("fitted", "new"), [("f4", "f8"), ("f8", "f4"), ("f4", "f4")])
def test_wide_frames_are_converted_too(n_columns, fitted, new):
    numbers = np.random.default_rng(0).uniform(-99, 99, (5, n_columns)).round(3)
    data = pd.DataFrame(numbers).add_prefix("v").assign(y=range(5))
    rows = model_frame("y ~ .", data.astype(fitted))
    np.testing.assert_array_equal(rows.x, numbers.T.astype(fitted))
    np.testing.assert_array_equal(rows.schema.encode(data.astype(new).iloc[:, ::-1])[0], rows.x)


def test_arithmetic_on_times_keeps_its_units():
    data = pd.DataFrame({"y": 1, "a": NAIVE, "b": NAIVE + DURATIONS, "d": DURATIONS, "z": ZONED})
    x = model_frame(
        "y ~ b + d + I(a + d) + I(b - a) + I(b - (b - a) == a)", data, response="as_is"
    ).x
    np.testing.assert_array_equal(x[2:], [x[0], x[1], [1, 1, 1]])
    for term in ("I(z - a)", "I(z > a)"):
        with pytest.raises(rt.DataError, match="time zone"):
            model_frame(f"y ~ {term}", data)


@pytest.mark.parametrize("term", ["I(x %in% y)", "cut(x, y)"])
def test_a_term_cannot_read_other_rows(term):
    with pytest.raises(rt.FormulaError, match="depend on the other rows"):
        schema_of([1, 2, 3], term)


HALVES = np.repeat([0, 1], 20)
OUTCOMES = {
    "intervals": pd.cut(np.arange(40), 2),
    "intervals of times": pd.cut(ZONED.take(2 * HALVES).array, 2),
    "dates": NAIVE.dt.date.take(HALVES).array,
    "times": NAIVE.take(HALVES).array,
    "zoned times": ZONED.take(HALVES).array,
    "durations": DURATIONS.take(HALVES).array,
    **{
        name: pd.Categorical.from_codes(HALVES, pd.Index(values, tupleize_cols=False))
        for name, values in {
            "zoned categories": ZONED[:2],
            "months": pd.period_range("2024-01", periods=2, freq="M"),
            "decimals": [Decimal("0.1"), Decimal("0.2")],
            "times of day": [dt.time(9), dt.time(17)],
            "pairs": [(1, "a"), (2, "b")],
        }.items()
    },
}


@pytest.mark.parametrize("outcome", OUTCOMES.values(), ids=OUTCOMES)
def test_classes_come_back_as_the_outcomes_own_values(outcome, tmp_path):
    data = pd.DataFrame({"y": outcome, "x": range(40)})
    fit = rt.rpart("y ~ x", data, method="class")
    rt.save(fit, tmp_path / "fit.rtree")
    for model in (fit, rt.load(tmp_path / "fit.rtree")):
        predicted = model.predict(data, type="class")
        assert list(predicted) == list(outcome)
        assert list(model.predict(data, type="prob").columns) == [outcome[0], outcome[-1]]
        matrix = rt.confusionMatrix(predicted, data["y"], positive=outcome[-1])
        assert matrix.overall["Accuracy"] == 1


def test_objects_that_no_file_can_hold_are_saved_as_their_labels(tmp_path):
    Plan = enum.Enum("Plan", ["BASIC", "GOLD"])
    plans = pd.Categorical.from_codes(HALVES, list(Plan))
    data = pd.DataFrame({"y": plans, "x": plans})
    fit = rt.rpart("y ~ x", data)
    assert fit.predict(data.iloc[-1], type="class").tolist() == [Plan.GOLD]
    rt.save(fit, tmp_path / "fit.rtree")
    assert rt.load(tmp_path / "fit.rtree").predict(data, type="class").iloc[-1] == "Plan.GOLD"
