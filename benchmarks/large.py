"""Fits on a Parquet file that is larger than the memory that they may take."""

import os
import subprocess
import sys
import tempfile
import time

import pyarrow as pa
import pyarrow.parquet

from benchmarks.process import ROOT
from benchmarks.scoring import MEASURED
from benchmarks.timing import THREADS, heading, row
from benchmarks.workloads import continuous

MILLIONS = (1, 10)
MOST_MILLIONS_COMPARED = 10
ROWS_PER_GROUP = 10**6
N_TREES, N_SPLITS = 50, 7
XGBOOST = MEASURED.replace(
    "from rtree.cli import main", "from benchmarks.xgboost_external import main"
)


def streamed(millions):
    columns = "Rows", "Command", "Seconds", "Per million rows", "CPU seconds", "Peak GB"
    heading("20 columns from Parquet, as a whole process", *columns)
    with tempfile.TemporaryDirectory() as folder:
        # The first run does any compiling, which has a peak of its own.
        for at, n_rows in enumerate([20_000, *(round(own * 10**6) for own in millions)]):
            _write(f"{folder}/rows.parquet", n_rows)
            for label, command in _commands(n_rows).items():
                seconds, cpu, peak = _measure(command, folder)
                figures = f"{seconds:.1f}", f"{seconds / n_rows * 10**6:.2f}", f"{cpu:.1f}"
                if at:
                    row(f"{n_rows:,}", label, *figures, f"{peak:.2f}")


def _commands(n_rows):
    fit = f"fit rows.parquet y~. -o model --set n_jobs={THREADS}"
    # The default of 1 GB would load a small table.
    streamed = f"{fit} --memory {min(10**9, 100 * n_rows)}"
    trees = f"--set n_trees={N_TREES} --set interaction_depth={N_SPLITS}"
    commands = {
        "gbm, streamed": f"{streamed} -l gbm {trees}",
        "rpart, streamed": f"{streamed} --set xval=10",
    }
    commands["score"] = "score model rows.parquet -o scores.parquet"
    if n_rows <= MOST_MILLIONS_COMPARED * 10**6:
        commands["rpart, in memory"] = f"{fit} --set xval=10 --memory 1TB"
        commands["XGBoost, external memory"] = f"{N_TREES} {N_SPLITS} {THREADS}"
    return commands


def _write(path, n_rows):
    with pyarrow.parquet.ParquetWriter(path, _group(1, 0).schema, use_dictionary=["y"]) as writer:
        for start in range(0, n_rows, ROWS_PER_GROUP):
            writer.write_table(_group(min(ROWS_PER_GROUP, n_rows - start), start))


def _group(n_rows, seed):
    return pa.Table.from_pandas(continuous(n_rows, seed=seed).astype({"y": str}))


def _measure(command, folder):
    start, before = time.perf_counter(), sum(os.times()[2:4])
    output = subprocess.check_output(
        [sys.executable, "-c", XGBOOST if command[0].isdigit() else MEASURED, *command.split()],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )
    return time.perf_counter() - start, sum(os.times()[2:4]) - before, float(output.split()[-1])
