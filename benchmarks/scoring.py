"""`rtree score` and `rtree check` on files that are larger than the memory that they take."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import rtree as rt
from benchmarks.process import ROOT
from benchmarks.timing import heading, row
from benchmarks.workloads import continuous

# Linux only. `getrusage` would count the memory of the parent process too.
MEASURED = """
import sys
from rtree.cli import main
assert main(sys.argv[1:]) == 0
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 / 1e9)
"""


def large_files(_):
    _measure(
        5,
        "score model rows.parquet -o scores.parquet",
        "score model rows.parquet --top 500 -o calls.xlsx",
        "score model rows.parquet --sort yes -o scores.parquet",
        "check model rows.parquet",
        "score model rows.csv -o scores.csv",
    )


def largest_file(_):
    _measure(50, "score model rows.parquet -o scores.parquet")


def _measure(n_millions, *commands):
    title = f"A gbm of 100 trees on {n_millions},000,000 × 20, as a whole process"
    heading(title, "rtree", "Seconds", "Peak GB")
    frame = continuous(10**6).round(4)
    fit = rt.gbm("y ~ .", data=frame.head(50_000), n_trees=100, interaction_depth=4, seed=1)
    million = pa.Table.from_pandas(frame.astype({"y": str}))
    with tempfile.TemporaryDirectory() as folder:
        rt.save(fit, Path(folder, "model"))
        rt.call_list(fit, frame.head(50_000), 10)  # Compiling has a peak of its own.
        writers = {"rows.parquet": pyarrow.parquet.ParquetWriter, "rows.csv": pyarrow.csv.CSVWriter}
        for name in writers.keys() & set(" ".join(commands).split()):
            with writers[name](f"{folder}/{name}", million.schema) as writer:
                for _ in range(n_millions):
                    writer.write_table(million)
        for command in commands:
            start = time.perf_counter()
            output = subprocess.check_output(
                [sys.executable, "-c", MEASURED, *command.split()],
                cwd=folder,
                env=os.environ | {"PYTHONPATH": str(ROOT)},
            )
            seconds, peak = time.perf_counter() - start, float(output.split()[-1])
            row(f"`{command}`", f"{seconds:.1f}", f"{peak:.2f}")
