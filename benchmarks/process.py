"""Whole processes: start-up, the first compile, threads and peak memory."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import rtree as rt
from benchmarks.timing import THREADS, compare, heading, row, seconds, timed, timed_warm
from benchmarks.workloads import workload

ROOT = Path(__file__).parents[1]
MEASURED = """
import resource
from benchmarks.workloads import continuous
{imports}
frame = continuous({n_rows})
{fit}
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9)
"""


def whole_process(_):
    heading("The churn script as a whole process: seconds", "Cache", "rtree", "Rscript", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder, "PYTHONPATH": str(ROOT)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)

        def run(*command):
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)

        def best(*command):
            return min((timed(lambda: run(*command)) for _ in range(3)), key=lambda t: t.seconds)

        script = sys.executable, ROOT / "vignettes" / "churn.py"
        first = timed(lambda: run(*script))
        compare("warm", best(*script), best("Rscript", ROOT / "benchmarks" / "churn.R"))
        row("empty", seconds(first), "", "")


def threads(_):
    heading("Threads: seconds", "Forest", "Two", "One", "Ratio")
    train = workload("continuous").train
    two, one = (
        timed_warm(lambda: rt.randomForest("y ~ .", train, ntree=200, seed=1, n_jobs=n_jobs))
        for n_jobs in (2, 1)
    )
    compare("200 trees on 70,000 rows", two, one)


def memory(_):
    heading(
        "Peak memory of the process, with its data: GB", "Fit", "rtree", "scikit-learn", "Ratio"
    )
    fit = f"rt.randomForest('y ~ .', frame, ntree=100, seed=1, n_jobs={THREADS})"
    ours = _in_own_process("import rtree as rt", 1_000_000, fit)
    fit = f"Forest(100, oob_score=True, n_jobs={THREADS}).fit(frame.iloc[:, :-1], frame['y'])"
    imports = "from sklearn.ensemble import RandomForestClassifier as Forest"
    theirs = _in_own_process(imports, 1_000_000, fit)
    label = "100 trees on 1,000,000 × 20"
    row(label, f"{ours:.2f}", f"{theirs:.2f}", f"**{theirs / ours:.1f}x**")

    peak = _in_own_process("import rtree as rt", 10_000_000, "rt.rpart('y ~ .', frame)")
    row("rpart with ten folds on 10,000,000 × 20", f"{peak:.1f}", "", "")


def _in_own_process(imports, n_rows, fit):
    """Return the peak memory in GB."""
    command = [sys.executable, "-c", MEASURED.format(imports=imports, n_rows=n_rows, fit=fit)]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    return float(output)
