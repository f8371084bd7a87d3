"""C4.5, bagging, boosting and ctree beside Weka, ipred, scikit-learn and partykit."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import rtree as rt
from benchmarks.r_session import R, as_numbers
from benchmarks.timing import THREADS, Timed, heading, ratio, row, seconds, timed, timed_warm
from benchmarks.workloads import workload

WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")


def write_arff(frame, path):
    def kind(column):
        is_factor = hasattr(column, "cat")
        return "{" + ",".join(column.cat.categories) + "}" if is_factor else "numeric"

    header = "".join(f"@attribute {name} {kind(frame[name])}\n" for name in frame)
    path.write_text(f"@relation rows\n{header}@data\n{frame.to_csv(header=False, index=False)}")
    return path


def j48(load):
    """Return Weka's own build time, without the start of the JVM, and its test error."""
    with tempfile.TemporaryDirectory() as folder:
        train, test = (
            write_arff(getattr(load, part), Path(folder, f"{part}.arff"))
            for part in ("train", "test")
        )
        command = ["java", "-cp", WEKA_JAR, "weka.classifiers.trees.J48", "-t", train, "-T", test]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    elapsed = re.search(r"build model: ([\d.]+)", output)[1]
    wrong = re.findall(r"Incorrectly Classified Instances +(\d+)", output)[-1]
    return Timed(float(elapsed)), int(wrong) / len(load.test)


def ipred(load, nbagg):
    R.send(train=load.train, test=load.test)
    result = R.timed(f"fit <- bagging(y ~ ., train, nbagg = {nbagg}, coob = TRUE)")
    if result.gave_up:
        return result, np.nan
    return result, float(R.text("test_error(predict(fit, test), test$y)"))


def ada_boost(load, rounds, depth):
    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=rounds)
    y = np.asarray(load.train["y"])
    result = timed(lambda: model.fit(as_numbers(load.train.drop(columns="y")), y))
    return result, load.error(model.predict(as_numbers(load.test.drop(columns="y"))))


def learners(_):
    heading("Textbook learners: seconds (test error)", "Call", "rtree", "Peer", "Ratio")
    for name, nbagg, rounds in (("churn", 25, 100), ("continuous", 10, 10)):
        load = workload(name)

        def compare_learner(label, learner, peer, **options):
            ours = timed_warm(lambda: learner("y ~ .", load.train, **options))
            error = load.error(ours.value.predict(load.test))
            cells = f"{seconds(ours)} ({error:.3g})", f"{seconds(peer[0])} ({peer[1]:.3g})"
            row(f"{label}; {load.label}", *cells, ratio(ours, peer[0]))

        compare_learner("c45 and J48", rt.c45, j48(load))
        options = {"nbagg": nbagg, "seed": 1, "n_jobs": THREADS}
        compare_learner(
            f"bagging and ipred, {nbagg} trees", rt.bagging, ipred(load, nbagg), **options
        )
        for depth in (1, 3):
            label = f"boosting and scikit-learn, {rounds} trees of depth {depth}"
            options = {"mfinal": rounds, "maxdepth": depth, "coeflearn": "Zhu"}
            compare_learner(label, rt.boosting, ada_boost(load, rounds, depth), **options)


def beside_partykit(_):
    heading("ctree: seconds (leaves)", "Data", "rtree", "partykit", "Ratio")
    for name in ("iris", "concrete", "churn", "diamonds", "continuous"):
        load = workload(name)
        R.run("suppressMessages(library(partykit))")
        R.send(train=load.train)
        peer = R.timed("width(ctree(y ~ ., train))")
        ours = timed_warm(lambda: rt.ctree("y ~ .", load.train))
        cells = f"{seconds(ours)} ({ours.value.n_leaves})", f"{seconds(peer)} ({peer.value})"
        row(load.label, *cells, ratio(ours, peer))
