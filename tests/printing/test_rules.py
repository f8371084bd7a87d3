import re

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.trees.random_trees import random_fit, random_frame


def is_true(rule, row):
    """Read a rule as a person would."""
    for part in rule.removesuffix(" (branches averaged)").split(" & "):
        if " is missing" in part:
            holds = pd.isna(row[part.split(" is ")[0]])
        elif " = " in part:
            name, levels = part.split(" = ")
            holds = str(row[name]).upper() in levels.upper().split(", ")
        else:
            code = re.sub(r"\d{4}-\d\d-\d\d( [\d:.]+)?", r"Timestamp('\g<0>')", part)
            code = re.sub(r"(\d) ([xz])", r"\1 * \2", code.replace('z "z"', "z"))
            holds = eval(code, {**row, "z": row['z "z"'], "Timestamp": pd.Timestamp})
        if not holds:
            return False
    return True


@pytest.mark.parametrize("seed", range(8))
def test_every_reason_is_true_of_its_row(seed):
    fit, frame = random_fit(seed, 20), random_frame(50, 150, missing=0.25)
    reasons = fit.reasons(frame)
    assert reasons.str.contains("is missing").any()
    for reason, row in zip(reasons, frame.to_dict("records"), strict=True):
        assert is_true(reason, row), (reason, row)


def test_a_complete_row_meets_the_rule_of_its_leaf_and_no_other():
    frame = random_frame(3, missing=0)
    fit = rt.rpart("y ~ .", data=frame, cp=0, minsplit=6, xval=0)
    rules = rt.rpart_rules(fit)
    for node, row in zip(fit.where, frame.to_dict("records"), strict=True):
        assert [n for n, rule in rules["rule"].items() if is_true(rule, row)] == [node]
    assert fit.reasons(frame).tolist() == rules["rule"][fit.where].tolist()
    assert list(rules) == ["prediction", "P(c0)", "P(c1)", "P(c2)", "n", "cover", "rule"]
    assert (rules["n"].sum(), rules["cover"].sum()) == pytest.approx((len(frame), 1))


def test_reasons_name_surrogates_and_unrounded_cuts():
    frame = pd.DataFrame(
        {"x": [0] * 20 + [2 / 3] * 20, "z": range(40), "y": list("a" * 20 + "b" * 20)}
    )
    fit = rt.rpart("y ~ x + z", data=frame, xval=0)
    new = pd.DataFrame({"x": [0, 0.33332, np.nan, np.nan], "z": [0, 0, 30, np.nan]})
    assert fit.reasons(new).tolist() == [
        "x < 0.3333",
        "x < 0.3333333333333333",
        "x is missing & z >= 19.5",
        "x is missing",
    ]


def test_a_bare_root_has_one_rule():
    fit = random_fit(0, n_splits=0, classes=0)
    assert rt.rpart_rules(fit, cover=False).to_dict("list") == {
        "prediction": [pytest.approx(fit.training.y.mean())],
        "n": [120],
        "rule": ["all rows"],
    }
