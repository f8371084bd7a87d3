import random
import warnings

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.base.limits import MAX_FORMULA_LENGTH, MAX_NESTING
from rtree.formulas.functions import FUNCTIONS
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import BINARY, parse
from rtree.frame.model_frame import model_frame

DATA = pd.DataFrame(
    {
        "y": [1.5, 2, 3, 4, 7],
        "x": [1, 2, np.nan, -4, 1e308],
        "z": [3, 1, 4, 1, 5],
        "g": pd.Categorical(list("abcab"), ordered=True),
        "t": ["p", None, "q", "1", "q"],
        "d": pd.date_range("2020-01-01", periods=5),
    }
)
ATOMS = [
    *DATA,
    "z",
    "z",
    ".",
    "0",
    "1",
    "2",
    "3L",
    "1e999",
    "1e300",
    ".5",
    "'a'",
    "NA",
    "NULL",
    "T",
]


def random_expression(rng, depth):
    def inner():
        return random_expression(rng, depth - 1)

    match rng.randrange(8) if depth else 0:
        case 0 | 1:
            return rng.choice(ATOMS)
        case 2 | 3:
            return f"{inner()} {rng.choice(list(BINARY))} {inner()}"
        case 4:
            return rng.choice(["({})", "-{}", "!{}"]).format(inner())
    name = rng.choice([*FUNCTIONS, *["cbind", "c", "cut", "factor", "poly", "I"] * 4])
    keywords = ["", "", "", "", *(f"{own} = " for own in FUNCTIONS[name].parameters)]
    arguments = [rng.choice(keywords) + inner() for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3]))]
    return f"{name}({', '.join(arguments)})"


def random_formula(rng):
    left = "y" if rng.random() < 0.8 else random_expression(rng, 2)
    text = f"{left} ~ {random_expression(rng, 3)}"
    if rng.random() < 0.2:
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice("()`'\"\\,=%$ 年\0~") + text[at + rng.randrange(2) :]
    return text


def check_formula(text):
    """Return whether the formula was accepted. Anything but an error of ours is a fault."""
    try:
        assert parse(spell(parse(text), exact=True)) == parse(text), text
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rt.RtreeWarning)
            frame = model_frame(text, DATA, interactions=True, allow_offset=True, infinite="error")
            again, _ = frame.schema.encode(DATA)
    except rt.RtreeError:
        return False
    np.testing.assert_array_equal(again[:, frame.rows], frame.x, err_msg=text)
    return True


def test_random_formulas_give_a_frame_that_replays_or_a_clear_error():
    rng = random.Random(1)
    assert sum(check_formula(random_formula(rng)) for _ in range(2000)) > 100


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ ", "ends too soon"),
        ("y ~ log(x", "ends too soon"),
        ("y ~ my col", "backticks"),
        ("y ~ `x", "not closed"),
        ("y ~ df$x", "data="),
        ("y ~ I(x = 1 = 2)", "=="),
        ("y ~ I(1 < x < 3)", "join comparisons"),
        ("y + x", "one ~"),
        ("y ~ x ~ z", "one ~"),
        ("y ~ 2 * x", r"inside I\(\)"),
        ("y ~ x^0.5", r"inside I\(\)"),
        ("y ~ (1 | g)", "cannot be a term"),
        ("y ~ sqr(x)", r"no function sqr\(\). Did you mean 'sqrt'"),
        ("y ~ log(x, bsae = 2)", "Did you mean 'base'"),
        ("y ~ sqrt(x, 2)", "too many"),
        ("y ~ cut(x)", "needs the argument breaks"),
        ("y ~ __import__('os')", "no function"),
        ("y ~ np.load('file')", "no function"),
        ("y ~ I(z / np.var(z))", "Did you mean 'var'"),
        (None, "must be text"),
    ],
)
def test_a_bad_formula_says_what_is_wrong(text, message):
    with pytest.raises(rt.FormulaError, match=message):
        model_frame(text, DATA)


@pytest.mark.parametrize(
    "right",
    [
        "(" * 10_000 + "z" + ")" * 10_000,
        "I(" + "-" * 10_000 + "z)",
        "I(z" + "^z" * 10_000 + ")",
        "z" + " " * MAX_FORMULA_LENGTH,
        "*".join(f"I(z + {k})" for k in range(40)),
        "I(z %in% 1:1e12)",
        "cut(z, 1e12)",
        "poly(z, 1e6, raw = TRUE)",
    ],
    ids=range(8),
)
def test_formulas_past_a_limit_are_refused(right):
    with pytest.raises(rt.LimitError):
        model_frame(f"y ~ {right}", DATA, interactions=True)


def test_long_sums_and_nesting_below_the_limit_work():
    assert model_frame(f"y ~ I({'+'.join(['z'] * 3000)})", DATA).x[0, 0] == 9000
    assert model_frame(f"y ~ {'+'.join(['z'] * 3000)}", DATA).schema.names == ("z",)
    depth = MAX_NESTING - 1
    assert model_frame("y ~ " + "abs(" * depth + "z" + ")" * depth, DATA).x[0, 0] == 3


def test_a_stored_expression_keeps_every_digit():
    frame = model_frame("y ~ I(z * 0.12345678901234567)", DATA)
    assert frame.schema.names == ("I(z * 0.123456789012346)",)
    assert frame.schema.encode(DATA)[0][0, 1] == 0.12345678901234567


def test_an_endless_date_cannot_be_a_level():
    with pytest.raises(rt.DataError, match="too far off"):
        model_frame("y ~ factor(d + 1e999)", DATA)
