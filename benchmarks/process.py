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
# Linux only. `getrusage` would count the memory of the parent process too.
MEASURED = """
import time
from benchmarks.workloads import continuous
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
{imports}
frame = continuous(1000)
{fit}
frame = continuous({n_rows})
before, start = peak(), time.perf_counter()
{fit}
print(peak() - before, peak(), time.perf_counter() - start)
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
    heading("Peak memory, 100 trees on 1,000,000 × 20: GB", "Of", "rtree", "scikit-learn", "Ratio")
    fit = f"rt.randomForest('y ~ .', frame, ntree=100, seed=1, n_jobs={THREADS})"
    ours = _in_own_process("import rtree as rt", 1_000_000, fit)
    fit = f"Forest(100, oob_score=True, n_jobs={THREADS}).fit(frame.iloc[:, :-1], frame['y'])"
    imports = "from sklearn.ensemble import RandomForestClassifier as Forest"
    theirs = _in_own_process(imports, 1_000_000, fit)
    labels = "the fit, above the loaded data and libraries", "the whole process"
    for label, own, other in zip(labels, ours, theirs, strict=False):
        row(label, f"{own:.2f}", f"{other:.2f}", f"**{other / own:.1f}x**")


def largest_tree(_):
    heading("rpart with ten folds on 20 columns", "Rows", "Seconds", "Peak of the process, GB")
    for n_rows in (100_000, 1_000_000, 10_000_000):
        fit = f"rt.rpart('y ~ .', frame, n_jobs={THREADS})"
        _, peak, elapsed = _in_own_process("import rtree as rt", n_rows, fit)
        row(f"{n_rows:,}", f"{elapsed:.3g}", f"{peak:.2f}")


def _in_own_process(imports, n_rows, fit):
    """Return what the fit added to the peak memory, that peak in GB, and the fit's seconds."""
    for size in (1000, n_rows):  # The first run does any compiling, which has a peak of its own.
        command = [sys.executable, "-c", MEASURED.format(imports=imports, n_rows=size, fit=fit)]
        output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    return list(map(float, output.stdout.split()))
