import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.base.limits import MAX_CLASSES, MAX_LEVELS
from rtree.columns.source import Source
from rtree.frame.identifiers import is_identifier
from rtree.frame.model_frame import model_frame, model_frame_xy, replay

NAN = np.nan


@pytest.fixture
def data():
    columns = {"y": [1.5, 2, 3, 4], "a": [1.0, 2, 3, 4], "b": [4.0, NAN, 2, 1], "g": list("vuvw")}
    return pd.DataFrame(columns, index=list("pqrs"))


def names(formula, data, **options):
    return model_frame(formula, data, **options).schema.names


def test_the_arrays_are_the_fits_own_and_the_frame_is_untouched(data):
    before = data.copy()
    frame = model_frame("y ~ a + .", data, weights="a", na_action=rt.na_roughfix)
    assert frame.x.tolist() == [[1, 2, 3, 4], [4, 2, 2, 1], [1, 0, 1, 2]]
    for array in (frame.x, frame.y, frame.weights):
        assert array.flags.c_contiguous
        array[:] = 0
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize(
    "name",
    ["S.L", "class", "yield", "lambda", "年龄", "µg", "आयु", "อายุ", "C", "I", "np", "log", "T"],
)
def test_any_plain_name_works_bare_and_in_calls(name):
    frame = model_frame(f"y ~ {name} + log({name})", {"y": [1, 2], name: [1, np.e]})
    assert frame.schema.names == (name, f"log({name})")
    assert frame.x.tolist() == [[1, np.e], [0, 1]]


def test_odd_names_stay_apart_and_are_never_run():
    odd = ["1", "Intercept", "log(z)", "__import__('os').abort()", "a`b\\", "."]
    data = {"y": [1, 2], "z": [1, 2]} | {name: [at, at] for at, name in enumerate(odd)}
    frame = model_frame("y ~ . + log(z)", data)
    assert frame.schema.names == ("z", "1", "Intercept", "`log(z)`", *odd[3:], "log(z)")
    np.testing.assert_array_equal(frame.schema.encode(data)[0], frame.x)


def test_python_spellings_equal_rs(data):
    python = model_frame("y ~ np.log(a) + C(g) + I(a**2) + np.where(a > 2, True, False)", data)
    r = model_frame("y ~ log(a) + factor(g) + I(a^2) + base::ifelse(a > 2, TRUE, FALSE)", data)
    np.testing.assert_array_equal(python.x, r.x)


def test_integer_duplicate_and_nested_labels():
    data = pd.DataFrame([[1, 2, 3], [4, 5, 6]])
    assert model_frame("`0` ~ .", data).schema.encode(data[[2, 1]])[0].tolist() == [[2, 5], [3, 6]]
    twice = data.set_axis(["y", "a", "a"], axis=1)
    with pytest.raises(rt.DataError, match="several columns named 'a'"):
        model_frame("y ~ .", twice)
    with pytest.raises(rt.DataError, match="MultiIndex"):
        model_frame(
            "y ~ .", data.set_axis(pd.MultiIndex.from_product([["a"], list("xyz")]), axis=1)
        )


def test_interactions_are_refused_or_supply_their_variables(data):
    with pytest.raises(rt.FormulaError, match="a:b"):
        model_frame("y ~ a * b", data)
    assert names("y ~ a:b + g", data, interactions=True) == ("g", "a", "b")


def test_removing_the_intercept_keeps_every_predictor(data):
    assert names("y ~ a + b - 1", data) == ("a", "b")


def test_a_response_on_the_right_is_dropped(data):
    with pytest.warns(rt.RtreeWarning, match="also on the right"):
        assert names("y ~ y + a", data) == ("a",)
    assert names("y ~ . - y - g", data) == ("a", "b")


@pytest.mark.parametrize(
    "formula", ["y ~ . - my.col", "y ~ my.col", "y ~ log(my.col)", "my.col ~ y"]
)
def test_an_unknown_column_suggests_the_nearest(formula):
    with pytest.raises(rt.FormulaError, match="write `my col`"):
        model_frame(formula, {"y": [1, 2], "a": [1, 2], "my col": [1, 2]})


def test_a_removed_variable_costs_rs_rows_but_is_not_needed_later(data):
    with pytest.warns(rt.RtreeWarning, match="'b' cost 1 row"):
        frame = model_frame("y ~ . - b", data, na_action=rt.na_omit)
    assert list(frame.index) == ["p", "r", "s"]
    assert frame.schema.encode(data[["a", "g"]].head(1))[0].tolist() == [[1], [0]]
    assert model_frame("y ~ . - b", data, na_action=rt.na_omit, removed_count=False).n_dropped == 0


def test_the_callers_variables_are_stored_at_the_fit(data):
    k, breaks, a = 10, [0, 2, 3, 9], 99  # noqa: F841
    schema = model_frame("y ~ I(a * k) + cut(a, breaks)", data).schema
    k, breaks[1] = 0, 1
    assert set(schema.memory.constants) == {"k", "breaks"}
    assert schema.encode({"a": 2, "k": k})[0].tolist() == [[20], [0]]


def test_the_callers_vectors_are_columns_and_are_not_stored(data):
    extra = pd.Series([5, 6, 7, 8], index=data.index)  # noqa: F841
    frame = model_frame("y ~ extra", data)
    assert frame.x.tolist() == [[5, 6, 7, 8]]
    assert not frame.schema.memory.constants
    with pytest.raises(rt.DataError, match="no column 'extra'"):
        frame.schema.encode(data)
    assert model_frame("extra ~ I(extra > 6)", None).x.tolist() == [[0, 0, 1, 1]]


def test_lengths_are_never_recycled(data):
    with pytest.raises(rt.DataError, match="%in%"):
        model_frame("y ~ I(g == c('u', 'v'))", data)


def test_a_summary_of_a_column_with_missing_values_asks_for_na_rm(data):
    with pytest.raises(rt.DataError, match=r"In mean\(b\).*na.rm"):
        model_frame("y ~ I(b - mean(b))", data)


def test_matrices_and_offsets(data):
    frame = model_frame("Surv(y, a > 2) ~ poly(a, 2) + offset(log(a))", data, allow_offset=True)
    assert frame.schema.names == ("poly(a, 2)1", "poly(a, 2)2")
    assert (frame.schema.response.kind, frame.y[2].tolist()) == ("surv", [3, 1])
    np.testing.assert_array_equal(frame.offset, np.log(data["a"]))
    assert model_frame("Surv(a, a + y, a > 2) ~ g", data).y.shape == (4, 3)
    assert model_frame("cbind(y, b) ~ g", data).y.tolist() == [[1.5, 4], [3, 2], [4, 1]]
    with pytest.raises(rt.FormulaError, match="cannot use offset"):
        model_frame("y ~ g + offset(a)", data)


INCOMPLETE = pd.DataFrame(
    {"y": [1, NAN, 3, 4, 5], "a": [1, 2, NAN, NAN, 5], "b": [1, 2, 3, NAN, np.inf]}
)


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({}, [0, 2, 3, 4]),
        ({"na_action": rt.na_rpart}, [0, 2, 4]),
        ({"na_action": rt.na_rpart, "weights": np.ones(5)}, [0, 2, 3, 4]),
        ({"na_action": "na.omit"}, [0, 4]),
        ({"na_action": rt.na_roughfix}, [0, 2, 3, 4]),
    ],
)
def test_each_rule_keeps_its_rows_in_the_fit_and_again_later(options, rows):
    with pytest.warns(rt.RtreeWarning, match="infinite values in 'b'"):
        frame = model_frame("y ~ .", INCOMPLETE, **options)
    assert (frame.rows.tolist(), frame.n_dropped) == (rows, 5 - len(rows))
    assert frame.y.tolist() == INCOMPLETE["y"][rows].tolist()
    assert not np.isinf(frame.x).any()
    again = replay(frame.schema, INCOMPLETE)
    assert again.rows.tolist() == rows
    np.testing.assert_array_equal(again.x[0], frame.x[0])


@pytest.mark.parametrize(
    ("formula", "data", "options", "message"),
    [
        ("y ~ .", INCOMPLETE, {"na_action": rt.na_fail}, "missing values in 'y', 'a', 'b'"),
        ("y ~ .", INCOMPLETE, {"infinite": "error"}, "infinite values in 'b'"),
        ("y ~ .", INCOMPLETE, {"na_action": "na_omti"}, "Did you mean 'na_omit'"),
        ("b ~ a", INCOMPLETE, {}, "response b is infinite in 1 row"),
        ("y ~ .", INCOMPLETE.head(0), {}, "no rows"),
        ("y ~ .", INCOMPLETE.assign(y=None), {}, "no values at all in 'y'"),
        ("y ~ a", INCOMPLETE.assign(y="yes"), {}, "y has only one class, 'yes'"),
        ("y ~ a", INCOMPLETE.assign(y=list("ababa")), {"response": "numeric"}, r"as.numeric\(y\)"),
        ("y ~ 1", INCOMPLETE, {}, "no predictors"),
        ("~ a", INCOMPLETE, {}, "needs a response"),
        ("y ~ a", 3, {}, "not a int"),
        ("y ~ a", INCOMPLETE, {"weights": [1, 1, -1, NAN, 1]}, "in 2 rows"),
        ("y ~ a", INCOMPLETE, {"weights": [0] * 5}, "all zero"),
        ("y ~ a", INCOMPLETE, {"weights": [1, 2]}, "2 values, but data has 5 rows"),
        ("y ~ a", INCOMPLETE, {"subset": [0, 1]}, "from 1 to 5"),
        ("y ~ a", INCOMPLETE, {"subset": "a > 9"}, "chooses no rows"),
        ("y ~ a", INCOMPLETE, {"subset": "a"}, "must be a condition"),
        ("y ~ a", INCOMPLETE, {"subset": pd.Index([7])}, "not in the data's index: 7"),
    ],
)
def test_bad_input_names_its_cause(formula, data, options, message):
    with pytest.raises(rt.RtreeError, match=message):
        model_frame(formula, data, **options)


@pytest.mark.parametrize(
    "subset",
    ["b < 3", [False, False, True, True], [3, 4], [-1, -2], pd.Index(["r", "s"]), ["r", "s"]],
)
def test_every_form_of_subset(data, subset):
    frame = model_frame("y ~ g", data, subset=subset, weights="2 * a")
    assert (list(frame.index), frame.weights.tolist(), frame.n_dropped) == (["r", "s"], [6, 8], 0)
    assert frame.schema.predictors[0].levels == ("v", "w")


def test_take_keeps_rows_together(data):
    part = model_frame("y ~ a", data, weights="a").take(np.array([3, 0, 0]))
    assert part.x.tolist() == [part.weights.tolist()] == [[4, 1, 1]]
    assert (list(part.index), part.y.tolist()) == (["s", "p", "p"], [4, 1.5, 1.5])


@pytest.mark.parametrize(
    ("formula", "y", "labels", "own"),
    [
        ("y ~ x", [True, False], ("FALSE", "TRUE"), [False, True]),
        ("y ~ x", ["Yes", "no"], ("no", "Yes"), ["no", "Yes"]),
        ("factor(y) ~ x", [100000, 9], ("9", "1e+05"), [9, 100000]),
        ("y ~ x", pd.Categorical([1.5, 2], [2, 1.5, 7]), ("2", "1.5", "7"), [2, 1.5, 7]),
    ],
)
def test_classes_have_rs_labels_and_the_users_values(formula, y, labels, own):
    frame = model_frame(formula, {"y": y, "x": [1, 2]})
    response = frame.schema.response
    assert (response.levels, response.dtype.categories.tolist()) == (labels, own)
    assert frame.y.tolist() == [1, 0]
    assert response.code(labels[1]) == response.code(own[1]) == 1
    with pytest.raises(rt.ArgumentError, match="not a class"):
        response.code("maybe")


def test_a_response_of_zeros_and_ones_warns_unless_a_choice_was_made():
    data = {"y": [0, 1], "x": [1, 2]}
    with pytest.warns(rt.RtreeWarning, match=r"factor\(y\)"):
        assert not model_frame("y ~ x", data).schema.response.levels
    assert model_frame("y ~ x", data, response="class").schema.response.levels == ("0", "1")
    assert model_frame("y ~ x", data, response="numeric").y.tolist() == [0, 1]


def test_identifiers_are_noticed():
    data = pd.DataFrame({"y": np.arange(60), "x": np.arange(60), "plan": list("abc") * 20})
    data["who"], data["Unnamed: 0"] = data["x"].map("c{}".format), data["x"]
    with pytest.warns(rt.RtreeWarning, match=r"^'who', 'Unnamed: 0' may only.*\. - who"):
        model_frame("y ~ .", data)
    assert names("y ~ x + `Unnamed: 0`", data) == ("x", "Unnamed: 0")
    assert [name for name in data if is_identifier(name, Source(data).read(name))] == list(data)[3:]


def test_too_many_levels_or_classes_are_refused():
    numbers = np.arange(MAX_LEVELS + 1)
    with pytest.raises(rt.LimitError, match="'g' has 100,001 levels"):
        model_frame("y ~ g", {"y": numbers, "g": numbers.astype(str)})
    with pytest.raises(rt.LimitError, match="1,001 classes"):
        model_frame("y ~ x", {"y": numbers[: MAX_CLASSES + 1], "x": 1}, response="class")


def test_x_and_y(data):
    frame = model_frame_xy(data[["a", "b"]].to_numpy(), data["g"])
    assert (frame.schema.names, frame.schema.response.name) == (("V1", "V2"), "g")
    assert frame.schema.encode(np.array([[7, 8]]))[0].tolist() == [[7], [8]]
    assert model_frame_xy(data).schema.response is None
    with pytest.raises(rt.DataError, match="3 columns, but the model was fitted on 2"):
        frame.schema.encode(np.ones((1, 3)))
    with pytest.raises(rt.ArgumentError, match="y has 2 values"):
        model_frame_xy(data, [1, 2])


def test_the_data_are_copied_once_even_when_rows_are_dropped():
    data = pd.DataFrame(np.random.default_rng(1).random((20_000, 40))).add_prefix("x")
    data.iloc[::100, 3] = NAN
    tracemalloc.start()
    frame = model_frame("x0 ~ .", data, na_action=rt.na_omit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * data.memory_usage().sum()
    np.testing.assert_array_equal(frame.x, data.dropna().to_numpy().T[1:])


def test_a_plain_formula_loads_no_slow_library():
    script = (
        "import sys, rtree as rt; from rtree.frame.model_frame import model_frame\n"
        "model_frame('Species ~ . - Petal.Width + log(Petal.Width)', rt.data('iris'))\n"
        "assert not {'statsmodels', 'scipy.stats', 'scipy.interpolate'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("y", "expected"),
    [([1, 2, 5], True), ([1, NAN, 5], True), ([1.0, 2, 5], False), ([1.5, NAN, 5], False)],
)
def test_a_response_knows_whether_r_would_hold_it_as_integers(y, expected):
    data = pd.DataFrame({"y": y, "x": 1})
    assert model_frame("y ~ x", data).schema.response.is_integer is expected


def test_a_set_of_the_callers_can_follow_in(data):
    wanted = {"u", "w"}  # noqa: F841
    assert model_frame("y ~ I(g %in% wanted)", data).x.tolist() == [[0, 1, 0, 1]]
