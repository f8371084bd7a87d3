"""Set-up shared by the tests and the docstring examples."""

import gc
import os
import sys

import pytest

import rtree as rt

os.environ["MPLBACKEND"] = "Agg"
# The tests keep every core busy already. numpy is not loaded yet, so its threads heed this.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("RTREE_COMPILE", "alone")
# The default, 700, spends a tenth of the run looking for cycles.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()  # Otherwise each full collection walks the libraries and all the test items.


@pytest.fixture(autouse=True)
def fresh_state():
    """Leave no seed and no open figure to the next test."""
    yield
    rt.set_seed(None)
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")
