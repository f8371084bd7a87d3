"""With NUMBA_DISABLE_JIT=1 the kernels run as Python, for a debugger, with the same results."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd

import rtree as rt
from rtree.compiling.examples import EXAMPLES, run_example

SAVE_RESULTS = """
import pickle, sys
from rtree.compiling.examples import EXAMPLES, run_example
with open(sys.argv[1], "wb") as saved:
    pickle.dump({name: run_example(name) for name in EXAMPLES}, saved)
"""


def test_every_learner_gives_the_compiled_results(tmp_path):
    saved = tmp_path / "results.pickle"
    settings = {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(Path(rt.__file__).parents[1])}
    command = [sys.executable, "-W", "error", "-c", SAVE_RESULTS, saved]
    subprocess.run(command, env=os.environ | settings, check=True, timeout=300)

    interpreted = pickle.loads(saved.read_bytes())
    for name in EXAMPLES:
        for number, pair in enumerate(zip(run_example(name), interpreted[name], strict=True)):
            tables = map(pd.DataFrame, pair)
            pd.testing.assert_frame_equal(*tables, check_exact=True, obj=f"{name}, result {number}")
