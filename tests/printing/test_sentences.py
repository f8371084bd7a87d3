import numpy as np
import pytest

from rtree.frame.schema import Predictor
from rtree.printing.sentences import Wording
from rtree.trees.conditions import Bound, LevelSet, Range

X, WHOLE, REAL = Predictor("x"), np.arange(-3.0, 9), np.arange(-3, 9) / 4
PLAN = Predictor("PlanType", tuple("abcdef"), kind="factor")


def between(low, high):
    return Range(0, low and Bound(low, True), high and Bound(high, False))


@pytest.mark.parametrize(
    ("predictor", "values", "condition", "clause"),
    [
        (Predictor("n_calls"), WHOLE, between(3.5, None), "calls are 4 or more"),
        (X, WHOLE, between(None, 4), "x is 3 or less"),
        (X, WHOLE, between(-2.5, 5.5), "x is -2 to 5"),
        (X, WHOLE, between(1.5, 3.5), "x is 2 or 3"),
        (X, WHOLE, between(1.5, 2.5), "x is 2"),
        (X, WHOLE, between(None, -2.5), "x is -3"),
        (X, REAL, between(0.3, 1.1), "x is 0.3 to under 1.1"),
        (X, REAL, between(None, 1.1), "x is under 1.1"),
        (X, [0, 1, np.nan], between(0.5, None), "x is yes"),
        (X, [1, 2], between(None, 1.5), "x is 1"),
        (Predictor("complaints"), [0, 1], between(0.5, None), "complaints is 1"),
        (Predictor("has_fibre", kind="logical"), [0, 1], LevelSet(0, (0,)), "fibre is no"),
        (PLAN, range(6), LevelSet(0, (0, 2, 3)), "plan type is “a”, “c” or “d”"),
        (PLAN, range(6), LevelSet(0, (0, 1, 2, 3, 5)), "plan type is not “e”"),
        (
            Predictor("joined", kind="date"),
            range(99),
            between(0.5, 31),
            "joined is from 1970-01-02 and before 1970-02-01",
        ),
    ],
)
def test_a_condition_in_words(predictor, values, condition, clause):
    assert Wording(predictor, np.array(values, float)).clause(condition) == clause
