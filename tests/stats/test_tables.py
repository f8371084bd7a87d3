import copy

import numpy as np
import pandas as pd
import pytest

import rtree as rt

A = pd.Series(["x", "y", "x", None], name="a")
B = pd.Series(["long level", "v", "v", "v"], name="b")
PAGE = "   b\na   long level v\n  x          {} {}\n  y          0 {}"


# The expected text is what R 4.5 prints.
@pytest.mark.parametrize(
    ("vectors", "options", "text"),
    [
        ([A], {}, "a\nx y \n2 1 "),
        ([list(A)], {}, "\nx y \n2 1 "),
        ([A], {"useNA": "always"}, "a\n   x    y <NA> \n   2    1    1 "),
        ([A, B], {}, PAGE.format(1, 1, 1)),
        ([A, B.rename("a")], {}, "   \n    long level v\n  x          1 1\n  y          0 1"),
        (
            [A, B],
            {"useNA": "ifany"},
            "      b\na      long level v\n  x             1 1\n  y             0 1\n"
            "  <NA>          0 1",
        ),
        (
            [[1, 2, 2, 2], B],
            {"dnn": ["pred", ""]},
            "    \npred long level v\n   1          1 0\n   2          0 3",
        ),
        (
            [A, B, pd.Series([1, 1, 2, 2], name="c")],
            {},
            f", , c = 1\n\n{PAGE.format(1, 0, 1)}\n\n, , c = 2\n\n{PAGE.format(0, 1, 0)}\n",
        ),
        ([[]], {}, "< table of extent 0 >"),
        ([[], []], {}, "< table of extent 0 x 0 >"),
    ],
)
def test_tables_print_as_in_r(vectors, options, text):
    assert repr(rt.table(*vectors, **options)) == text


def test_a_table_is_a_frame_labelled_by_the_users_values():
    counts = rt.table(pd.Categorical(["b", "a"], ["b", "unused", "a"]), np.array([True, False]))
    assert counts.loc["b", True] == 1
    assert counts.to_numpy().tolist() == [[0, 1], [0, 0], [1, 0]]
    assert type(counts.reset_index()) is pd.DataFrame


def test_a_frame_gives_its_columns():
    assert rt.table(pd.DataFrame({"a": A, "b": B.to_numpy()})).equals(rt.table(A, B))


def test_bad_tables_are_refused():
    with pytest.raises(rt.ArgumentError, match=r"one length, but got \[4, 2\]"):
        rt.table(A, [1, 2])
    with pytest.raises(rt.LimitError, match="cells"):
        rt.table(range(5000), range(5000))


def test_tables_feed_the_tests_and_confusion_matrices():
    counts = rt.table(Predicted=list("aabb") * 9, Actual=list("abbb") * 9)
    assert rt.confusionMatrix(counts).overall["Accuracy"] == 0.75
    assert rt.prop_table(pd.DataFrame(counts), 1).equals(rt.prop_table(counts, "Predicted"))
    assert rt.prop_table([1, 3]).tolist() == [0.25, 0.75]


def test_a_table_that_is_no_longer_one_prints_as_pandas():
    counts = rt.table(A, B)
    counts["note"] = "text"
    assert repr(counts) == repr(pd.DataFrame(counts))


def test_sums_by_cell_equal_pandas():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.integers(0, [2, 3, 4, 2, 99], (400, 5)), columns=list("abcdn"))
    expected = frame.pivot_table("n", "a", ["d", "c", "b"], "sum", fill_value=0)
    pd.testing.assert_frame_equal(pd.DataFrame(rt.xtabs("n ~ .", frame)), expected)


def test_a_summary_holds_its_values():
    described = rt.summary(pd.DataFrame({"x": [1, 2, 6, None], "a": A.astype("category")}))
    assert described["x"][["Median", "Mean", "NA's"]].tolist() == [2, 3, 1]
    assert described["a"].to_dict() == {"x": 2, "y": 1, "NA's": 1}
    assert repr(copy.deepcopy(described)) == repr(described)


def test_a_test_is_named_after_its_series():
    with pytest.warns(rt.RtreeWarning, match="Chi-squared approximation may be incorrect"):
        assert rt.chisq_test(A, B).data_name == "a and b"
    assert rt.t_test([1, 2], [3, 5]).data_name == "x and y"


FRAME = pd.DataFrame({"a": A, "b": B, "x": [1.0, 2, 4, 8], "k": [1, 2, 3, 3]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.table(A, useNa="ifany"), "Did you mean 'useNA'"),
        (lambda: rt.table(A, exclude=[None]), "no argument 'exclude'"),
        (lambda: rt.table(p=A, y=B[::-1]), "p and y have different indexes"),
        (lambda: rt.prop_table(rt.table(A, B), 0), "counts from 1"),
        (lambda: rt.prop_table(A), r"call table\(\)"),
        (lambda: rt.prop_table(FRAME.value_counts()), "one level of row labels"),
        (lambda: rt.addmargins(rt.table(A), 2), "1 dimension"),
        (lambda: rt.addmargins(rt.table(A), FUN="sum"), "one function"),
        (lambda: rt.xtabs("a ~ b", FRAME), "not numbers"),
        (lambda: rt.xtabs("~ a * b", FRAME), r"with \+"),
        (lambda: rt.xtabs("cbind(x, k) ~ a", FRAME), "one column"),
        (lambda: rt.summary(FRAME[["x", "x"]]), "named 'x'"),
        (lambda: rt.summary(FRAME, maxsun=3), "Did you mean 'maxsum'"),
        (lambda: rt.chisq_test([3, -1]), "none negative"),
        (lambda: rt.chisq_test(rt.table(A, B, FRAME.k)), "one or two ways"),
        (lambda: rt.chisq_test(A, ["u"] * 4), "two levels"),
        (lambda: rt.chisq_test(A, B[::-1]), "different indexes"),
        (lambda: rt.chisq_test([30, 10], p=[0.5, 0.6]), "adds up to 1.1"),
        (lambda: rt.chisq_test(rt.table(A), p={"x": 0.5, "z": 0.5}), "has the labels"),
        (lambda: rt.chisq_test(rt.table(A, B), p=[0.5, 0.5]), "one-way"),
        (lambda: rt.summary(FRAME.groupby("a")), "does not apply"),
        (lambda: rt.t_test([1e200, 3e200]), "too large"),
        (lambda: rt.t_test([1]), "not enough observations"),
        (lambda: rt.t_test([2, 2], [3, 3]), "essentially constant"),
        (lambda: rt.t_test([1, 2, np.inf]), "1 infinite value"),
        (lambda: rt.t_test(FRAME.x, B), "y must hold numbers"),
        (lambda: rt.t_test(FRAME.x, FRAME.k[::-1], paired=True), "different indexes"),
        (lambda: rt.t_test([1, 2], [1, 2, 4], paired=True), "one length"),
        (lambda: rt.t_test("x ~ b", FRAME, paired=True), "two vectors"),
        (lambda: rt.t_test("x ~ k", FRAME), "two levels, but has 3"),
        (lambda: rt.t_test(FRAME.x, data=FRAME), "go with a formula"),
    ],
)
def test_bad_input_to_tables_and_tests_is_explained(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call()
