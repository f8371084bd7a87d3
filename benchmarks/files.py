"""Reading a CSV file, saving a model, and writing the report."""

import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import rtree as rt
from benchmarks.r_session import R, as_numbers
from benchmarks.timing import THREADS, compare, heading, in_turns, row, timed, timed_warm
from benchmarks.workloads import workload


def mixed_table(n_rows):
    """Keys, numbers, levels and dates. pandas leaves the dates as text."""
    rng = np.random.default_rng(0)
    days = pd.to_timedelta(rng.integers(0, 2000, n_rows), "D")
    return pd.DataFrame(
        {
            "key": [f"C{n:07}" for n in range(n_rows)],
            "usage": rng.normal(size=n_rows).round(4),
            "fee": rng.uniform(0, 100, n_rows).round(2),
            "calls": rng.integers(0, 100, n_rows),
            "city": rng.choice(["Oslo", "New York", "Rome", "Lima"], n_rows),
            "joined": pd.Timestamp("2020-01-01") + days,
            "churn": rng.choice(["yes", "no"], n_rows),
        }
    )


def files_and_report(_):
    heading("Files and the report: seconds", "Call", "rtree", "Peer", "Ratio")
    customers, train = rt.data("mlc_churn"), workload("churn").train
    with tempfile.TemporaryDirectory() as folder:
        csv, ours, theirs, page = (Path(folder, name) for name in ("a.csv", "b", "c", "d.html"))
        for name, table in ("churn", pd.concat([customers] * 200)), ("mixed", mixed_table(10**6)):
            table.to_csv(csv, index=False)
            read = in_turns([partial(timed, partial(own.read_csv, csv)) for own in (rt, pd)])
            compare(f"read_csv and pandas, 1,000,000 rows, {name}", *read)

        forest = rt.randomForest("y ~ .", train, seed=1)
        peer = RandomForestClassifier(500, n_jobs=THREADS)
        peer.fit(as_numbers(train.drop(columns="y")), train["y"])
        saves = timed_warm(lambda: rt.save(forest, ours)), timed(lambda: joblib.dump(peer, theirs))
        compare("save and joblib, 500 trees", *saves)
        loads = timed_warm(lambda: rt.load(ours)), timed(lambda: joblib.load(theirs))
        compare("load and joblib, 500 trees", *loads)
        sizes = [path.stat().st_size / 1e6 for path in (ours, theirs)]
        row(
            "the file, in MB", *(f"{size:.1f}" for size in sizes), f"**{sizes[1] / sizes[0]:.1f}x**"
        )

        R.send(customers=customers)
        scripted = R.timed(f'source("{Path(__file__).with_name("report.R")}")')
        report = timed_warm(lambda: rt.report("churn ~ .", customers, path=page, seed=1))
        compare("report and a script in R", report, scripted)
