"""Run the benchmarks and print Markdown tables: ``python -m benchmarks [SUITE ...]``."""

import argparse
import os
import platform
import warnings
from importlib.metadata import version

from benchmarks import (
    accuracy,
    explain,
    files,
    forests,
    gbm,
    gbm_in_r,
    goals,
    growth,
    large,
    process,
    scoring,
    textbook,
    tools,
    trees,
    tuning,
)
from benchmarks.r_session import R
from benchmarks.timing import THREADS
from benchmarks.workloads import WORKLOADS

SUITES = {
    "goals": goals.against_peers,
    "forest": forests.fit_and_predict,
    "importance": forests.importance,
    "r_stream": forests.on_r_stream,
    "gbm": gbm.fit_and_predict,
    "gbm_r_stream": gbm_in_r.on_r_stream,
    "rpart": trees.cross_validated,
    "full_tree": trees.full_tree,
    "methods": trees.methods,
    "explain": explain.shapley_values,
    "tools": tools.beside_r,
    "other_packages": tools.other_packages,
    "train": tuning.beside_caret,
    "textbook": textbook.learners,
    "ctree": textbook.beside_partykit,
    "files": files.files_and_report,
    "scoring": scoring.large_files,
    "scoring_50m": scoring.largest_file,
    "accuracy": accuracy.beside_boosters,
    "process": process.whole_process,
    "threads": process.threads,
    "growth": growth.at_ten_times,
    "largest_tree": process.largest_tree,
    "memory": process.memory,
    "large": large.streamed,
}
PACKAGES = ["rtree-models", "numba", "pandas", "scikit-learn", "scikit-learn-intelex", "ydf"]
PACKAGES += ["lightgbm", "xgboost-cpu", "catboost", "shap", "woodelf_explainer"]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of: {', '.join(SUITES)}")
    parser.add_argument("--on", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument(
        "--millions", nargs="+", type=float, default=large.MILLIONS, help="the rows of `large`"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    warnings.simplefilter("ignore")

    r_packages = (
        'sapply(c("base", "rpart", "randomForest", "ranger"), \\(p) paste(p, packageVersion(p)))'
    )
    print(f"{platform.machine()}, {os.cpu_count()} cores, {THREADS} threads for every library.")
    print(f"Python {platform.python_version()},", ", ".join(f"{p} {version(p)}" for p in PACKAGES))
    print("R:", R.text(f'paste({r_packages}, collapse = ", ")'))
    for name in arguments.suites or SUITES:
        SUITES[name](arguments.millions if name == "large" else arguments.on)


if __name__ == "__main__":
    main()
