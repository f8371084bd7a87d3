"""With NUMBA_DISABLE_JIT=1 the kernels run as Python, for a debugger, with the same results."""

import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.compiling.examples import EXAMPLES, run_example

pytestmark = pytest.mark.slow

SAVE_RESULTS = """
import functools, pickle, sys
from rtree.base import jit

reached, plain_kernel = set(), jit.kernel

def kernel(function):
    @functools.wraps(function)
    def noted(*args, **kwargs):
        reached.add(f"{function.__module__}.{function.__name__}")
        return function(*args, **kwargs)
    return plain_kernel(noted)

jit.kernel = kernel
from rtree.compiling.examples import EXAMPLES, run_example
with open(sys.argv[1], "wb") as saved:
    pickle.dump(({name: run_example(name) for name in EXAMPLES}, reached), saved)
"""


def every_kernel():
    package = Path(rt.__file__).parent
    return {
        ".".join([*path.relative_to(package.parent).with_suffix("").parts, name])
        for path in package.rglob("*.py")
        for name in re.findall(r"^@kernel\ndef (\w+)", path.read_text("utf-8"), re.MULTILINE)
    }


def test_the_examples_reach_every_kernel_and_give_the_compiled_results(tmp_path):
    saved = tmp_path / "results.pickle"
    settings = {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(Path(rt.__file__).parents[1])}
    command = [sys.executable, "-W", "error", "-c", SAVE_RESULTS, saved]
    subprocess.run(command, env=os.environ | settings, check=True, timeout=300)

    interpreted, reached = pickle.loads(saved.read_bytes())
    assert every_kernel() - reached == set(), "Add a call to rtree/compiling/examples.py."
    for name in EXAMPLES:
        for number, pair in enumerate(zip(run_example(name), interpreted[name], strict=True)):
            tables = (pd.DataFrame(np.atleast_1d(own)) for own in pair)
            pd.testing.assert_frame_equal(*tables, check_exact=True, obj=f"{name}, result {number}")
