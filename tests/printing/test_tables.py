"""Matrices and vectors print as in R, to the last space."""

import json
from pathlib import Path

import pytest

from rtree.printing.tables import (
    Printout,
    format_character_vector,
    format_matrix,
    format_named_vector,
)

CASES = json.loads((Path(__file__).parent / "reference/tables.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{len(case['columns'])} columns")
def test_printing_equals_r(case):
    values, rows, columns = case["values"], case["rows"], case["columns"]
    assert format_matrix(values, rows, columns, digits=5) == case["matrix"]
    titles = ("actual class", "predicted")
    assert format_matrix(values, rows, columns, titles=titles) == case["titled"]
    assert format_named_vector(values[0], columns) == case["vector"]
    assert format_character_vector(columns) == case["characters"]


def test_a_printout_shows_as_itself():
    assert repr(Printout("two\nlines")) == "two\nlines"
