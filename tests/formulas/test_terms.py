import pytest

import rtree as rt
from rtree.formulas import algebra
from rtree.formulas.spelling import spell
from rtree.formulas.terms import read_formula
from rtree.formulas.update import update_formula
from tests.formulas.recorded import DATA, R

WIDE = ["y", *(f"column {number}" for number in range(20_000))]


def labels(text, columns=tuple(DATA)):
    return [":".join(map(spell, term)) for term in read_formula(text, columns).terms]


@pytest.fixture
def shown_to_formulaic(monkeypatch):
    texts, expand = [], algebra.expand
    monkeypatch.setattr(algebra, "expand", lambda text: texts.append(text) or expand(text))
    return texts


def test_random_formulas_have_rs_terms_in_rs_order():
    for case in R["formulas"]:
        assert labels(case["text"]) == case["terms"], case["text"]
        assert read_formula(case["text"], list(DATA)).intercept == case["intercept"]


def test_formulaic_sees_a_formula_once_and_none_of_its_words(shown_to_formulaic):
    for _ in range(2):
        assert labels("y ~ .", ["y", "exit()", "b"]) == ["`exit()`", "b"]
    assert shown_to_formulaic == ["(v0)"]


def test_the_work_for_formulaic_does_not_grow_with_the_columns(shown_to_formulaic):
    assert labels("y ~ . - `column 7`", WIDE) == [f"`{name}`" for name in WIDE[1:8] + WIDE[9:]]
    assert len(shown_to_formulaic[0]) < 40


def test_a_high_power_is_not_multiplied_out_at_once():
    assert len(labels("y ~ .^1e9", ["y", *"abcdefgh"])) == 255


@pytest.mark.parametrize(
    "right", [".^2", ". * .", ".:a" + "-a+b" * 200, ".+" * 999 + "a"], ids=range(4)
)
def test_too_much_work_is_refused(right):
    with pytest.raises(rt.LimitError):
        read_formula(f"y ~ {right}", WIDE)


def test_a_cached_formula_warns_again():
    for _ in range(2):
        with pytest.warns(rt.RtreeWarning, match="also on the right"):
            assert labels("y ~ y + x + y:z") == ["x"]


@pytest.mark.parametrize("case", R["updates"], ids=lambda case: f"{case['old']}, {case['change']}")
def test_an_updated_formula_is_rs(case):
    assert update_formula(case["old"], case["change"], list(DATA)) == case["new"]


@pytest.mark.parametrize(
    ("old", "change", "new"),
    [
        ("y ~ (x > 1) + z", ". ~ . + (x > 1):z", "y ~ (x > 1) + z + (x > 1):z"),
        ("y ~ I(x * 0.12345678901234566)", ". ~ .", "y ~ I(x * 0.12345678901234566)"),
        ("~ x", "~ . + z", "~x + z"),
        ("x + z ~ .", ". ~ . + w", "x + z ~ w"),
    ],
)
def test_an_updated_formula_keeps_its_meaning(old, change, new):
    assert update_formula(old, change, ["x", "z"]) == new


def test_updating_a_wide_formula():
    new = update_formula("y ~ .", ". ~ . - `column 0`", WIDE)
    assert new == "y ~ " + " + ".join(f"`{name}`" for name in WIDE[2:])


def test_updating_warns_of_a_misspelt_name():
    with pytest.warns(rt.RtreeWarning, match="Did you mean 'leak'"):
        update_formula("y ~ .", ". ~ . - leek", ["y", "leak"])
