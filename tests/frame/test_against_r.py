import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rtree.columns.source import Source
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import parse
from rtree.formulas.terms import read_formula

R = json.loads(gzip.decompress((Path(__file__).parent / "reference/formulas.json.gz").read_bytes()))
DATA = pd.DataFrame(R["data"]).astype(
    {
        "g": pd.CategoricalDtype(["w", "u", "v"]),
        "o": pd.CategoricalDtype(["lo", "mid", "hi"], ordered=True),
    }
)


def shown(column):
    if column.has_levels:
        return [None if np.isnan(code) else column.levels[int(code)] for code in column.values]
    return column.values


@pytest.mark.parametrize("case", R["formulas"], ids=lambda case: case["text"])
def test_terms_are_rs_in_rs_order(case):
    formula = read_formula(case["text"], list(DATA))
    assert [":".join(map(spell, term)) for term in formula.terms] == case["terms"]
    assert formula.intercept == case["intercept"]


@pytest.mark.parametrize("case", R["expressions"], ids=lambda case: case["text"])
def test_expressions_have_rs_labels_and_values(case):
    node = parse(case["text"])
    column = Scope(Source(DATA)).variable(node)
    assert spell(node) == case["label"]
    assert (column.ordered, column.kind == "logical") == (case["ordered"], case["is_logical"])
    assert (list(column.levels) if column.kind == "factor" else None) == case["levels"]
    if column.has_levels:
        assert shown(column) == case["values"]
    else:
        expected = np.array(case["values"], float)
        np.testing.assert_allclose(column.values.ravel(), expected, rtol=1e-13)


@pytest.mark.parametrize("case", R["expressions"], ids=lambda case: case["text"])
def test_a_row_alone_gets_the_value_that_it_had_in_the_fit(case):
    node, scope = parse(case["text"]), Scope(Source(DATA))
    whole = np.array(shown(scope.variable(node)))
    # Plain values, so that no Categorical carries the other rows' levels along.
    for position, row in enumerate(DATA.astype(object).to_dict("records")):
        alone = shown(Scope(Source(row), scope.memory).variable(node))
        np.testing.assert_array_equal(np.array(alone, whole.dtype)[..., 0], whole[..., position])
