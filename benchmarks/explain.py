"""Path-dependent Shapley values: of the same forest as shap, and of boosted trees of one size."""

import numpy as np
import shap
import xgboost
from woodelf import WoodelfExplainer

import rtree as rt
from benchmarks.gbm import Settings, with_lightgbm, with_rtree, with_xgboost
from benchmarks.shap_trees import as_shap_model
from benchmarks.timing import THREADS, heading, ratio, row, seconds, timed, timed_warm
from benchmarks.workloads import workload

FOREST_ROWS, BOOSTED_ROWS = 1_000, 100_000
# XGBoost and LightGBM take minutes, in proportion to the rows, so they get these few.
SAMPLED_ROWS = 2_000


def shapley_values(_):
    of_forests()
    of_boosted_trees()
    in_words()


def of_forests():
    heading(
        f"Shapley values of {FOREST_ROWS:,} rows and the same 100 trees, in seconds",
        *("Data", "rtree", "rtree, one thread", "shap", "Faster by", "Largest difference"),
    )
    for name in ("churn", "concrete"):
        load = workload(name)
        train, test = (as_numbers(own) for own in (load.train, load.test))
        fit = rt.randomForest(x=train, y=load.train["y"], ntree=100, seed=1)
        rows = test.sample(FOREST_ROWS, replace=True, random_state=1)
        row(load.label, *beside_shap(fit, rows))


def as_numbers(frame):
    """shap splits only on numbers."""
    x = frame.drop(columns="y")
    return x.assign(**{name: x[name].cat.codes for name in x.select_dtypes("category")}) * 1.0


def beside_shap(fit, rows):
    event = fit.classes[0] if fit.classes else None
    ours = timed_warm(lambda: rt.explain(fit, rows, event, n_jobs=THREADS).values)
    alone = timed(lambda: rt.explain(fit, rows, event, n_jobs=1))
    explainer = shap.TreeExplainer(as_shap_model(fit), feature_perturbation="tree_path_dependent")
    peer = timed(lambda: explainer.shap_values(rows.to_numpy(), check_additivity=False))
    difference = np.abs(ours.value.to_numpy() - peer.value).max()
    return seconds(ours), seconds(alone), seconds(peer), ratio(ours, peer), f"{difference:.0e}"


def of_boosted_trees():
    heading(
        f"Shapley values of {BOOSTED_ROWS:,} rows and 200 boosted trees, in seconds",
        *("Data", "Leaves", "rtree", "woodelf", "XGBoost", "LightGBM", "Faster by"),
    )
    for name, n_leaves in (("churn", 7), ("continuous", 7), ("continuous", 15)):
        load = workload(name)
        load = load._replace(train=as_numbers(load.train).assign(y=load.train["y"]))
        rows = as_numbers(load.test).sample(BOOSTED_ROWS, replace=True, random_state=1)
        times = beside_boosters(load, Settings(200, n_leaves, 0.5), rows.reset_index(drop=True))
        row(load.label, n_leaves, *map(seconds, times), ratio(*times))


def beside_boosters(load, settings, rows):
    makers = with_rtree, with_xgboost, with_lightgbm
    fit, xgb, lgb = (make(load, settings)[0]() for make in makers)
    few = rows[:SAMPLED_ROWS]
    sampled = (
        timed(lambda: xgb.predict(xgboost.DMatrix(few, nthread=THREADS), pred_contribs=True)),
        timed(lambda: lgb.predict(few, pred_contrib=True, num_threads=THREADS)),
    )
    woodelf = WoodelfExplainer(lgb, feature_perturbation="tree_path_dependent")
    return (
        timed_warm(lambda: rt.explain(fit, rows, n_jobs=THREADS)),
        timed(lambda: woodelf.shap_values(rows, verbose=False)),
        *(own._replace(seconds=own.seconds * len(rows) / len(few)) for own in sampled),
    )


def in_words():
    heading("1,000,000 churn rows and 200 boosted trees, in seconds", "explain", "reasons(3)")
    load = workload("churn")
    fit = with_rtree(load, Settings(200, 7, 0.5))[0]()
    rows = load.test.sample(1_000_000, replace=True, random_state=1)
    values = timed(lambda: rt.explain(fit, rows, n_jobs=THREADS))
    row(seconds(values), seconds(timed(values.value.reasons)))
