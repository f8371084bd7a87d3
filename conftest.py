"""Set-up shared by the tests and the docstring examples."""

import os
import sys

import matplotlib
import pytest

import rtree as rt

matplotlib.use("Agg")
os.environ.setdefault("RTREE_COMPILE", "alone")  # The tests keep every core busy already.


@pytest.fixture(autouse=True)
def fresh_state():
    """Leave no seed and no open figure to the next test."""
    yield
    rt.set_seed(None)
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")
