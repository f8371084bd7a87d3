"""gbm on R's stream, beside R's own, which gives the same model."""

import rtree as rt
from benchmarks.r_session import R
from benchmarks.timing import THREADS, compare, heading, timed_warm
from benchmarks.workloads import workload

# R must finish within its session's patience.
MOST_TREES, CELLS_IN_ALL_TREES = 200, 1e8


def on_r_stream(names):
    heading("gbm on R's stream: seconds", "Workload", "rtree", "R", "Ratio")
    for load in map(workload, names):
        for n_splits in (1, 6):
            _compare(load, n_splits)
    rt.set_seed(None)


def _compare(load, n_splits):
    rows, distribution, n_columns = load.train, "gaussian", 1
    if hasattr(rows["y"], "cat"):
        distribution, n_columns = "multinomial", rows["y"].nunique()
    if n_columns == 2:
        rows, distribution, n_columns = rows.assign(y=rows["y"].cat.codes), "bernoulli", 1
    n_trees = max(min(int(CELLS_IN_ALL_TREES / rows.size / n_columns), MOST_TREES), 1)

    def fit():
        rt.set_seed(1)
        options = {"n_trees": n_trees, "interaction_depth": n_splits, "n_jobs": THREADS}
        rt.gbm("y ~ .", distribution, rows, **options)

    R.send(train=rows)
    R.run("suppressMessages(library(gbm))")
    theirs = R.timed(
        f"""set.seed(1); suppressWarnings(gbm(y ~ ., "{distribution}", train, n.trees = {n_trees},
        interaction.depth = {n_splits}))"""
    )
    compare(f"{load.label}; {n_trees} trees of depth {n_splits}", timed_warm(fit), theirs)
