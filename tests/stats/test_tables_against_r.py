"""Tables, summaries and tests against what R gave: see reference/record_tables.R."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt

PATH = Path(__file__).parent / "reference" / "tables.json.gz"
RECORDED = json.loads(gzip.decompress(PATH.read_bytes()))
FUNCTIONS = ("table", "prop_table", "addmargins", "xtabs", "summary", "chisq_test", "t_test")


@pytest.fixture(scope="module")
def names():
    types = {"f": pd.CategoricalDtype(list("jihgfedcba")), "flag": "boolean", "count": "Int64"}
    d = pd.DataFrame(RECORDED["data"]).astype(types | {"none": float})
    d["day"], d["time"] = pd.to_datetime(d["day"]), pd.to_datetime(d["time"], utc=True)
    d["wait"] = pd.to_timedelta(d["wait"], unit="D")
    tables = {"one": rt.table(d.b), "ab": rt.table(d.a, d.b), "abk": rt.table(d.a, d.b, d.k)}
    functions = {name: getattr(rt, name) for name in FUNCTIONS}
    return {"np": np, "rt": rt, "d": d, **d, **tables, **functions}


@pytest.mark.parametrize("case", RECORDED["printouts"], ids=lambda case: case["python"])
def test_printouts_equal_rs(case, names):
    assert repr(eval(case["python"], names)) == case["text"]


def test_summaries_of_numbers_of_any_size_have_rs_digits():
    for case in RECORDED["numbers"]:
        assert repr(rt.summary(case["x"])) == case["alone"]
        assert repr(rt.summary({"x": case["x"]})) == case["framed"]


@pytest.mark.filterwarnings("ignore:Chi-squared approximation")
@pytest.mark.parametrize("case", RECORDED["tests"], ids=lambda case: case["python"])
def test_hypothesis_tests_equal_rs(case, names):
    test = eval(case["python"], names)
    assert repr(test) == case["text"]
    for field, expected in case["values"].items():
        found = np.ravel(getattr(test, field.replace(".", "_")), order="F").astype(float)
        found[np.isinf(found)] = np.nan  # JSON has null for both.
        np.testing.assert_allclose(found, np.array(expected, float), rtol=1e-11, atol=1e-300)
