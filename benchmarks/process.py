"""Whole processes: start-up, the first compile, threads and peak memory."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import rtree as rt
from benchmarks.timing import THREADS, compare, heading, row, timed_warm
from benchmarks.workloads import workload

ROOT = Path(__file__).parents[1]
PIP = sys.executable, "-m", "pip"
N_TURNS = 3
SCRIPTS = {
    "churn": ([ROOT / "vignettes" / "churn.py"], [ROOT / "benchmarks" / "churn.R"]),
    "`rpart` on iris": (
        ["-c", "import rtree as rt; print(rt.rpart('Species ~ .', rt.data('iris')))"],
        ["-e", "print(rpart::rpart(Species ~ ., iris))"],
    ),
}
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
    heading(
        f"Whole processes: seconds, median (range) of {N_TURNS} turns",
        *("Script", "Rscript", "Warm", "First, from the wheel", "First, from source"),
        *("R / warm", "Wheel / warm", "Source / R"),
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wheel = _build_wheel(folder)
        for label, (ours, theirs) in SCRIPTS.items():
            turns = [_one_turn(wheel, ours, theirs, folder) for _ in range(N_TURNS)]
            times = list(zip(*turns, strict=True))
            r, warm, from_wheel, from_source = map(median, times)
            row(
                label,
                *(f"{median(each):.3g} ({min(each):.3g} to {max(each):.3g})" for each in times),
                *(f"**{x:.1f}x**" for x in (r / warm, from_wheel / warm, from_source / r)),
            )


def _build_wheel(folder):
    """The kernels stay in the checkout, so only the first build after a change is slow."""
    command = [*PIP, "wheel", "-q", "--no-deps", "--no-build-isolation", "-w", folder, ROOT]
    subprocess.run(command, env=os.environ | {"HATCH_BUILD_HOOKS_ENABLE": "1"}, check=True)
    return next(folder.glob("*.whl"))


def _one_turn(wheel, ours, theirs, parent):
    """Time R, a warm run, and the first runs of a new installation with and without its kernels."""
    with tempfile.TemporaryDirectory(dir=parent) as name:
        site = Path(name, "site")
        subprocess.run([*PIP, "install", "-q", "--no-deps", "--target", site, wheel], check=True)
        settings = os.environ | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": name}

        def run(*command):
            start = time.perf_counter()
            subprocess.run(command, cwd=name, env=settings, capture_output=True, check=True)
            return time.perf_counter() - start

        from_wheel = run(sys.executable, *ours)
        shutil.rmtree(site / "rtree" / "precompiled")
        from_source = run(sys.executable, *ours)
        return run("Rscript", *theirs), run(sys.executable, *ours), from_wheel, from_source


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
