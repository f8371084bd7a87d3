"""The headline ratios: for each of several seeds, medians of alternating runs.

A seed chooses the training rows and the forests' draws. A cell holds the median over the seeds of
the fastest peer's time over rtree's, and their range.
"""

from functools import partial
from statistics import median

import rtree as rt
from benchmarks.forests import PYTHON_FORESTS, ranger_call
from benchmarks.r_session import R, as_numbers
from benchmarks.timing import THREADS, alternating, heading, once, row, with_range
from benchmarks.workloads import workload
from rtree.growing.forest.r_stream.batches import class_weights

SEEDS = 1, 2, 3
CHURN_SEEDS = range(1, 9)
TOO_SLOW_TO_REPEAT = {"million"}
# A peer that takes this many times the fastest one's time on the first seed is not run again.
FAR_BEHIND = 1.6


def against_peers(names):
    names = [name for name in names if name not in TOO_SLOW_TO_REPEAT]
    heading(
        f"Times the fastest peer: median (range) of {len(SEEDS)} seeds",
        *("Workload", "Forest fit", "Batch", 'Batch, `type="prob"`', "`rpart`, ten folds"),
    )
    for name in names:
        rivals, results = {}, []
        for seed in SEEDS:
            load = workload(name, seed)
            R.send(train=load.train, test=load.test)
            results.append(_forest(load, seed, rivals) | {"rpart": _rpart(load, seed)})
        tasks = "fit", "batch", "prob", "rpart"
        row(load.label, *(_cell([own[task] for own in results if task in own]) for task in tasks))
    if "churn" in names:
        _churn_on_r_stream()


def _cell(turns):
    """Describe one task, given each seed's seconds by library."""
    if not turns:
        return ""
    peers = [peer for peer in turns[-1] if peer != "rtree"]
    fastest = min(peers, key=lambda peer: median(turn[peer] for turn in turns))
    ratios = [min(s for k, s in turn.items() if k != "rtree") / turn["rtree"] for turn in turns]
    ours = median(turn["rtree"] for turn in turns)
    return f"{with_range(ratios, 'x')} {fastest}; {ours:.3g} s"


def _forest(load, seed, rivals):
    """`rivals` holds, by task, the libraries that are worth timing. The first seed fills it."""
    libraries = set().union(*rivals.values()) or {*PYTHON_FORESTS, "ranger"}
    new, fits = load.test.drop(columns="y"), {}
    timers = {"fit": {}, "batch": {}} | ({"prob": {}} if load.classifies else {})

    def fit_and_keep(library, fit):
        result = once(fit)
        fits[library] = result.value
        return result

    def predicting(library, predict):
        return lambda: once(lambda: predict(fits[library], new))

    for library, prepare in PYTHON_FORESTS.items():
        if library in libraries:
            fit, predict = prepare(load, seed)
            timers["fit"][library] = partial(fit_and_keep, library, fit)
            timers["batch"][library] = predicting(library, predict)
            if load.classifies:
                timers["prob"][library] = predicting(library, PROBABILITIES[library])
    if "ranger" in libraries:
        # Its shares would take a forest of another kind, so its votes stand for them.
        in_r = partial(R.run, f"p <- predict(fit, test, num.threads = {THREADS})")
        for task, own in timers.items():
            own["ranger"] = partial(R.run, ranger_call(load)) if task == "fit" else in_r

    results = {}
    for task, own in timers.items():
        wanted = {name: timer for name, timer in own.items() if name in rivals.get(task, own)}
        if task == "fit":
            for name in own.keys() - wanted.keys():
                own[name]()
        results[task] = times = alternating(wanted)
        limit = FAR_BEHIND * min(seconds for name, seconds in times.items() if name != "rtree")
        rivals.setdefault(task, {"rtree"} | {name for name in times if times[name] < limit})
    return results


def _like_scikit_learn(forest, rows):
    return forest.predict_proba(as_numbers(rows))


def _like_ydf(forest, rows):
    try:
        return forest.predict(rows, num_threads=THREADS)
    except ValueError:  # its quick engine refuses very large trees
        return forest.predict(rows, num_threads=THREADS, use_slow_engine=True)


PROBABILITIES = {
    "rtree": lambda forest, rows: forest.predict(rows, type="prob", n_jobs=THREADS),
    "oneDAL": _like_scikit_learn,
    "YDF": _like_ydf,
    "scikit-learn": _like_scikit_learn,
}


def _beside_r(seed, fit, code):
    def ours():
        rt.set_seed(seed)
        return once(fit)

    ours()
    times = alternating({"rtree": ours, "R": partial(R.run, f"set.seed({seed}); {code}")})
    rt.set_seed(None)
    return times


def _rpart(load, seed):
    fit = partial(rt.rpart, "y ~ .", load.train, n_jobs=THREADS)
    return _beside_r(seed, fit, "rpart(y ~ ., train)")


def _churn_on_r_stream():
    title = "The churn forest on R's stream, with importance: times R, median (range)"
    heading(title, "Training sets", "Number", "Ratio")
    by_kind = {"Class weights of exactly 1": [], "A rounding step from 1": []}
    for seed in CHURN_SEEDS:
        train = workload("churn", seed).train
        R.send(train=train)
        fit = partial(rt.randomForest, "y ~ .", train, importance=True, n_jobs=THREADS)
        is_rounded = (class_weights(train["y"].cat.codes.to_numpy(), 2, None) != 1).any()
        times = _beside_r(seed, fit, "randomForest(y ~ ., train, importance = TRUE)")
        list(by_kind.values())[int(is_rounded)].append(times)
    row("All", len(CHURN_SEEDS), _cell([turn for turns in by_kind.values() for turn in turns]))
    for kind, turns in by_kind.items():
        row(kind, len(turns), _cell(turns))
