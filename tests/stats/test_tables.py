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
    assert type(counts / 2) is pd.DataFrame


def test_a_frame_gives_its_columns():
    assert rt.table(pd.DataFrame({"a": A, "b": B.to_numpy()})).equals(rt.table(A, B))


def test_bad_tables_are_refused():
    with pytest.raises(rt.ArgumentError, match=r"one length, but got \[4, 2\]"):
        rt.table(A, [1, 2])
    with pytest.raises(rt.LimitError, match="cells"):
        rt.table(range(5000), range(5000))
