"""Small calls that between them run every kernel, with each of its signatures.

This one list is what `rtree compile` runs, what a wheel holds, and what the tests run with and
without the compiler. Each example yields its results, and makes the commonest calls first.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

import rtree as rt
from rtree.columns.column import Column
from rtree.rcompat.sums import VALUES_BEFORE_LOADING, r_var

Results = Iterator[Any]
Cases = list[tuple[Any, ...]]

N_ROWS = 160  # enough for a forest to screen its root, and to overflow a byte


def frames() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a complete frame, and the same with missing predictors."""
    random = np.random.default_rng(0)
    x = pd.DataFrame(
        {
            "real": random.normal(size=N_ROWS),
            "count": random.poisson(2, N_ROWS).astype(float),
            "few": pd.Categorical(random.choice(list("abcd"), N_ROWS)),
            "many": pd.Categorical(random.choice(list("abcdefghijkl"), N_ROWS)),
            "size": pd.Categorical.from_codes(random.integers(3, size=N_ROWS), list("SML"), True),
        }
    )
    amount = x["real"] + x["count"] / 2 + x["few"].cat.codes % 2 + x["many"].cat.codes % 3
    amount += random.normal(size=N_ROWS) / 2
    responses = {
        "amount": amount,
        "two": pd.qcut(amount, 2, ["low", "high"]).cat.as_unordered(),
        "three": pd.qcut(amount, 3, ["low", "mid", "high"]).cat.as_unordered(),
        "events": random.poisson(np.exp(amount / 3)),
    }
    return x.assign(**responses), x.mask(random.random(x.shape) < 0.1).assign(**responses)


def formula(response: str, predictors: str = "real + count + few + many + size") -> str:
    return f"{response} ~ {predictors}"


def predictions(fit: Any, rows: pd.DataFrame) -> Any:
    return fit.predict(rows, type="prob") if fit.schema.response.levels else fit.predict(rows)


def rpart_results(*responses: str) -> Results:
    complete, incomplete = frames()
    weights = np.linspace(0.5, 2, N_ROWS)
    cases: Cases = [
        ("two", complete, {}),
        ("two", incomplete, {"weights": weights, "parms": {"split": "information"}}),
        ("three", incomplete, {"maxdepth": 2}),
        ("amount", incomplete, {}),
        ("events", incomplete, {"method": "poisson", "weights": weights}),
    ]
    for response, rows, options in (case for case in cases if case[0] in responses):
        predictors = "real + count + few + size" + " + many" * (response != "three")
        fit = rt.rpart(formula(response, predictors), rows, xval=2, seed=1, **options)
        yield from (fit.cptable, fit.splits, predictions(rt.prune(fit, cp=0.05), incomplete))
    yield rt.xpred_rpart(fit, xval=2, seed=1)
    if "events" in responses:
        yield rt.rpart(
            "events ~ real + offset(count / 9)", complete, method="poisson", xval=0
        ).cptable


def streamed_rpart_results() -> Results:
    # More distinct values than bins, so that some bins are looked into.
    rows = pd.concat([frames()[1]] * 2, ignore_index=True)
    rows["real"] += rows.index / 1000
    # With so many levels, codes take two bytes.
    wide = rows.assign(few=rows["few"].cat.add_categories(list(map(str, range(300)))))
    for response, data in ("two", rows), ("amount", wide):
        source = pa.table(data).to_reader()
        text = formula(response, "real + few + size")
        fit = rt.rpart(text, source, xval=2, maxdepth=2, seed=1, memory=N_ROWS * 60)
        yield from (fit.cptable, fit.splits)


def pruned_results(learner: Callable[..., Any], response: str) -> Results:
    complete, incomplete = frames()
    fit = learner(formula(response), incomplete[:100])
    yield predictions(fit, incomplete)
    yield predictions(rt.prune(fit, alpha=0.02), complete)
    yield predictions(rt.prune(fit, validation=incomplete[100:]), complete)


def textbook_tree_results() -> Results:
    yield from pruned_results(rt.c45, "two")
    yield from pruned_results(partial(rt.id3, maxdepth=3), "three")
    yield from pruned_results(rt.oblique_tree, "two")
    yield from pruned_results(rt.oblique_tree, "amount")
    yield rt.split_scores(formula("three"), frames()[1]).to_numpy(float)


def ctree_results() -> Results:
    for response in ("three", "amount"):
        yield from pruned_results(partial(rt.ctree, alpha=0.9), response)


def deviance_tree_results() -> Results:
    rows = frames()[0]
    for response, weights in ("three", None), ("amount", np.linspace(0.5, 2, N_ROWS)):
        yield predictions(rt.tree(formula(response, "real + few + size"), rows, weights), rows)


def bagging_and_boosting_results() -> Results:
    complete, incomplete = frames()
    cases: Cases = [
        (partial(rt.bagging, nbagg=2, seed=1), "two"),
        (partial(rt.bagging, nbagg=2, seed=1), "amount"),
        (partial(rt.boosting, mfinal=3, coeflearn="Zhu"), "three"),
    ]
    for learner, response in cases:
        fit = learner(formula(response, "real + count + few"), incomplete)
        yield from (predictions(fit, complete), rt.importance(fit))


def explanation_results() -> Results:
    complete, incomplete = frames()
    rows = pd.concat([incomplete[:8]] * 2)  # enough for the table of a stump
    for learner in (partial(rt.rpart, xval=0, maxdepth=3), partial(rt.id3, maxdepth=1)):
        yield rt.explain(learner(formula("two", "real + count + few"), complete), rows).values
    stumps = rt.gbm(formula("amount", "real + few"), data=complete, n_trees=2, seed=1)
    yield rt.explain(stumps, rows).values


def forest_results(seed: int | None) -> Results:
    """With no `seed`, the forests of complete data are grown on R's stream."""
    complete, incomplete = frames()
    numbers, weighted = "real + count", {"weights": np.arange(1, N_ROWS + 1)}
    cases: Cases = [
        (formula("two", numbers), complete, {}),
        (formula("two", "real + few + size"), complete, {"replace": False, "maxnodes": 6}),
        (formula("two"), complete, {"classwt": [1, 2], "sampsize": [30, 30]}),
        (formula("three"), complete, {"mtry": 5, "maxnodes": 3}),
        (formula("amount", numbers), complete, {}),
        (formula("amount"), complete, {"corr_bias": True, **weighted}),
        (formula("two", numbers), complete, {"maxnodes": 3, **weighted}),
        (formula("three", numbers), complete, {"maxnodes": 3, **weighted}),
        (formula("two", numbers), incomplete, {}),
        (formula("three"), incomplete, {}),
        (formula("amount"), incomplete, {}),
    ]
    for model, rows, options in cases:
        fit: Any = rt.randomForest(
            model, rows, ntree=2, nodesize=8, localImp=True, proximity=True, seed=seed, **options
        )
        yield from (predictions(fit, rows), fit.predict(rows), rt.importance(fit), fit.proximity)
        yield rt.partialPlot(fit, rows[:10], "real", n_pt=4, plot=False)
        for n_rows in (10, 1):  # One row has another layout than a copied block of several.
            x = np.ascontiguousarray(fit.training.x[:, :n_rows])
            yield from (fit.trees.leaves(x), fit.outputs(x))
    yield rt.randomForest(complete[["real", "few"]][:40], ntree=2, seed=seed).proximity


def gbm_results(seed: int | None) -> Results:
    _, incomplete = frames()
    weights = np.linspace(0.5, 2, N_ROWS)
    cases: Cases = [
        ("amount", {"cv_folds": 2, "train_fraction": 0.9}),
        ("amount", {"distribution": "laplace", "weights": weights}),
        ("amount", {"distribution": {"name": "quantile", "alpha": 0.3}}),
        ("events", {"distribution": "poisson"}),
        ("two", {"distribution": "adaboost"}),
        ("two", {"formula": formula("two") + " + offset(amount / 9)"}),
        ("three", {}),
    ]
    for response, options in cases:
        arguments = {"formula": formula(response), "n_trees": 2, "interaction_depth": 3} | options
        fit: Any = rt.gbm(data=incomplete, n_minobsinnode=3, seed=seed, **arguments)
        yield from (fit.fit, fit.errors, fit.outputs(fit.training.x))
    yield fit.plot(["real", "few"], continuous_resolution=3, return_grid=True).iloc[:, 2:]
    yield rt.permutation_test_gbm(fit)
    # Enough rows to be predicted a split at a time, and too many levels for bins of one byte.
    rows = pd.concat([incomplete] * 4, ignore_index=True)
    rows["name"] = pd.Categorical(np.arange(len(rows)) % 300)
    fit = rt.gbm(formula("amount", "real + name"), data=rows, n_trees=2, seed=seed)
    yield fit.predict(rows)
    for predictors in () if seed is None else ("real", "real + name"):
        source = pa.Table.from_pandas(rows).to_reader()
        yield rt.gbm(formula("two", predictors), data=source, n_trees=1, seed=1, memory=999).errors


def sampling_results() -> Results:
    yield rt.sample(70_000, 5)
    yield from (rt.rexp(20), rt.rbinom(300, [5, 100, 10**6], 0.4))
    control = rt.trainControl(number=1)
    yield rt.train(formula("two", "real"), frames()[0], ntree=2, trControl=control).results
    yield rt.sample(9, prob=1e-9 ** np.arange(9))  # So uneven that rounding decides.
    yield rt.sample(300, 700, replace=True, prob=np.arange(1, 301))
    yield rt.runif(3)
    yield r_var(np.linspace(0, 1, VALUES_BEFORE_LOADING))


def yardstick_results() -> Results:
    rows = frames()[0]
    yield rt.concordance("Surv(events, two == 'high') ~ real", rows).count
    for response in ("three", "amount"):
        control = rt.trainControl("none")
        yield predictions(rt.train(formula(response), rows, "knn", trControl=control), rows[:9])


def reading_results() -> Results:
    """The kernels of `readRDS` and `report`, whose whole calls are slow."""
    from rtree.files.rds.strings import scan_strings
    from rtree.resampling.repeats.customers import find_customers

    text = bytes([0, 4, 0, 9, 0, 0, 0, 1]) + b"a"
    yield scan_strings(np.frombuffer(text * 2, np.uint8), 2)[0]
    customers = np.arange(N_ROWS) // 4
    columns = {"id": Column(customers.astype(float)), "plan": Column((customers % 7).astype(float))}
    found = find_customers(columns, customers % 3 == 0)
    yield found.links if found else []


# The slowest to compile come first, so that workers finish together.
EXAMPLES: dict[str, Callable[[], Results]] = {
    "forests on R's stream": partial(forest_results, seed=None),
    "classification trees": partial(rpart_results, "two", "three"),
    "regression trees": partial(rpart_results, "amount", "events"),
    "streamed trees": streamed_rpart_results,
    "forests": partial(forest_results, seed=1),
    "gbm": partial(gbm_results, seed=1),
    "gbm on R's stream": partial(gbm_results, seed=None),
    "textbook trees": textbook_tree_results,
    "ctree": ctree_results,
    "tree": deviance_tree_results,
    "bagging and boosting": bagging_and_boosting_results,
    "explanations": explanation_results,
    "sampling": sampling_results,
    "concordance and nearest neighbours": yardstick_results,
    "files and the report": reading_results,
}


def run_example(name: str) -> list[np.ndarray]:
    rt.set_seed(1)
    try:
        return list(map(np.asarray, EXAMPLES[name]()))
    finally:
        rt.set_seed(None)
