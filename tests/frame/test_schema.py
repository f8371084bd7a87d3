import pickle

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.frame.model_frame import model_frame, replay
from rtree.frame.schema import Response, Schema

NAN = np.nan
DATA = pd.DataFrame({"y": list("nyn"), "x": [1.0, 2, 3], "g": list("abc"), "h": list("ppq")})
SCHEMA = model_frame("y ~ .", DATA).schema


def test_columns_match_by_name_and_levels_by_label():
    new = pd.DataFrame({"h": "q", "g": pd.Categorical(["c", "a"], list("zcab")), "x": [7, 8]})
    x, index = SCHEMA.encode(new.set_axis([5, 5]))
    assert (x.tolist(), list(index)) == ([[7, 8], [2, 0], [1, 1]], [5, 5])
    assert x.flags.c_contiguous
    assert x.flags.writeable


@pytest.mark.parametrize("row", [DATA.iloc[2], DATA.iloc[2].to_dict(), DATA[2:].to_dict("records")])
def test_one_row_in_any_form(row):
    assert SCHEMA.encode(row)[0].tolist() == [[3], [2], [1]]


def test_unseen_levels_are_missing_with_one_warning():
    new = DATA.assign(g=["d", "d", "a"], h=["p", "r", None])
    with pytest.warns(rt.RtreeWarning, match="g has 'd' in 2 rows; h has 'r' in 1 row") as caught:
        x, _ = SCHEMA.encode(new)
    assert len(caught) == 1
    np.testing.assert_array_equal(x[1:], [[NAN, NAN, 0], [0, NAN, NAN]])
    with pytest.raises(rt.DataError, match="g has 'd'"):
        SCHEMA.encode(new, unseen="error")


@pytest.mark.parametrize("used", [[0], {0}, np.array([True, False, False])])
def test_unused_predictors_are_not_needed(used):
    assert SCHEMA.encode({"x": 5, "g": "never seen"}, used)[0][0] == 5


def test_a_missing_column_or_a_changed_type_is_named():
    with pytest.raises(rt.DataError, match=r"newdata has no column 'x'\. Did you mean 'X'"):
        SCHEMA.encode(DATA.rename(columns={"x": "X"}))
    with pytest.raises(rt.DataError, match="'x' held numbers in the fit, but holds dates"):
        SCHEMA.encode(DATA.assign(x=pd.Timestamp("2020-01-01")))


@pytest.mark.parametrize(
    ("fitted", "new"),
    [([1, 100000], "100000"), ([1, 2], 2.0), (["001", "007"], 7), ([False, True], "True")],
)
def test_a_level_is_found_after_a_file_changed_its_type(fitted, new):
    schema = model_frame("y ~ g", {"y": [1, 2], "g": pd.Categorical(fitted)}).schema
    assert schema.encode({"g": new})[0].tolist() == [[1]]


def test_text_that_only_looks_alike_is_unseen():
    schema = model_frame("y ~ g", {"y": [1, 2], "g": ["7", "1.1"]}).schema
    with pytest.raises(rt.DataError, match=r"'007', '1\.10'"):
        schema.encode({"g": ["007", "1.10"]}, unseen="error")


@pytest.mark.parametrize(
    "term", ["factor(x)", "ordered(x)", "factor(x, labels = c('a', 'b', 'c'))"]
)
def test_unseen_levels_of_computed_factors_are_reported(term):
    with pytest.raises(rt.DataError, match="'9' in 1 row"):
        model_frame(f"y ~ {term}", DATA).schema.encode({"x": 9}, unseen="error")


@pytest.mark.parametrize("term", ["as.numeric(g)", "I(g > 'a')"])
def test_unseen_levels_inside_expressions_are_reported(term):
    data = DATA.assign(g=pd.Categorical(DATA["g"], ordered=True))
    with pytest.raises(rt.DataError, match="g has 'z' in 1 row"):
        model_frame(f"y ~ {term}", data).schema.encode({"g": "z"}, unseen="error")


def test_labelled_rows_keep_the_codes_of_the_fit():
    rows = replay(pickle.loads(pickle.dumps(SCHEMA)), DATA.assign(y=[None, "y", "y"]))
    assert (rows.y.tolist(), rows.x[1].tolist(), rows.n_dropped) == ([1, 1], [1, 2], 1)


def test_a_schema_from_rs_terms():
    schema = Schema.from_terms(
        "y ~ .",
        ["`my g`", "log(x)", "scale(x)", "poly(x, 2)"],
        Response("y", ("n", "y")),
        levels={"my g": ["b", "a"]},
        widths={"poly(x, 2)": 2},
        predvars={
            "scale(x)": "scale(x, center = 2, scale = 4)",
            "poly(x, 2)": "poly(x, 2, coefs = list(alpha = c(2, 2), norm2 = c(1, 3, 2, 2/3)))",
        },
    )
    assert schema.names == ("my g", "log(x)", "scale(x)", "poly(x, 2)1", "poly(x, 2)2")
    x, _ = schema.encode({"my g": "a", "x": 1})
    np.testing.assert_allclose(x[:, 0], [1, 0, -0.25, -(0.5**0.5), 6**-0.5])
    with pytest.raises(rt.FormulaError, match="depends on the training rows"):
        Schema.from_terms("", ["scale(x)"], None).encode(DATA)
