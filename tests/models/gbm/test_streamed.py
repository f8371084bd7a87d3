"""A table that is streamed gives the trees of the same table in memory."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt

SMALL = "60kB"  # a few partitions, most of which are spilled


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rng, n = np.random.default_rng(3), 2500
    frame = pd.DataFrame(
        {
            # Few values, so that the bins do not depend on which rows have weight or are held out.
            "x": rng.normal(size=n).clip(-2, 2).round(1),
            "count": rng.poisson(3, n).clip(max=7).astype(float),
            "g": pd.Categorical(rng.choice(list("abcde"), n), list("zabcde")),
            "size": pd.Categorical.from_codes(rng.integers(3, size=n), list("SML"), True),
        }
    )
    amount = frame.x + frame["count"] / 3 + frame.g.cat.codes % 2 + frame["size"].cat.codes / 2
    amount += rng.normal(size=n)
    frame = frame.mask(rng.random(frame.shape) < 0.1).assign(
        amount=amount.mask(rng.random(n) < 0.02),
        two=np.where(amount > 3, "yes", "no"),
        binary=(amount > 2) * 1,
        three=pd.qcut(amount, 3, ["low", "mid", "high"]).astype(str),
        events=rng.poisson(np.exp(amount / 4)),
        w=rng.integers(0, 4, n) / 2,
        o=rng.normal(size=n),
    )
    frame.to_parquet(path := tmp_path_factory.mktemp("gbm") / "table.parquet")
    return frame, path


def both(table, response, **options):
    formula = f"{response} ~ x + count + g + size{options.pop('more', '')}"
    options = {"n_trees": 8, "interaction_depth": 3, "seed": 5} | options
    return (rt.gbm(formula, data=own, memory=SMALL, **options) for own in table)


@pytest.mark.parametrize(
    ("response", "options"),
    [
        ("amount", {"more": " + o"}),
        ("amount", {"weights": "w", "more": " + offset(o)", "bag_fraction": 0.3}),
        ("amount", {"var_monotone": {"count": -1}, "subset": "o > -1", "bag_fraction": 1}),
        ("two", {"train_fraction": 0.7, "positive": "no", "interaction_depth": 1}),
        ("two", {"distribution": "adaboost", "weights": "w"}),
        ("binary", {"more": " + offset(o)", "interaction_depth": 9}),
        ("three", {}),
        ("events", {"distribution": "poisson", "more": " + offset(o / 9)"}),
        ("two", {"train_fraction": 0.5, "early_stopping": 2, "shrinkage": 1, "n_trees": 50}),
    ],
    ids=str,
)
def test_the_trees_are_those_in_memory(table, response, options):
    expected, fit = both(table, response, **options)
    assert (fit.training, fit.nTrain, fit.classes) == (None, expected.nTrain, expected.classes)
    assert fit.best_n_trees == expected.best_n_trees
    np.testing.assert_allclose(fit.errors, expected.errors[: fit.n_trees], rtol=1e-7)
    x, _ = expected.schema.encode(table[0])
    np.testing.assert_allclose(fit.outputs(x), expected.outputs(x), rtol=1e-7)
    np.testing.assert_allclose(fit.trees.node_weights, expected.trees.node_weights)


@pytest.mark.parametrize("distribution", ["laplace", {"name": "quantile", "alpha": 0.8}])
def test_medians_and_quantiles_have_seven_figures(table, distribution):
    # The first tree alone: a residual of exactly 0 decides the sign of later gradients.
    frame = table[0].dropna(subset="amount")
    options = {"n_trees": 1, "bag_fraction": 1, "shrinkage": 1, "distribution": distribution}
    _, fit = both(table, "amount", **options)
    alpha, predicted = fit.plan.alpha or 0.5, fit.predict(frame)
    for values, centre in [
        (frame.amount, fit.initF),
        *((v, c) for c, v in frame.amount.groupby(predicted)),
    ]:
        assert np.mean(values < centre - 1e-6) <= alpha <= np.mean(values <= centre + 1e-6)
    expected, fit = both(table, "amount", distribution=distribution, n_trees=30)
    assert fit.train_error.iloc[-1] == pytest.approx(expected.train_error.iloc[-1], rel=0.02)


def test_folds_and_early_stopping(table):
    options = {"n_trees": 200, "shrinkage": 0.5, "early_stopping": 5}
    expected, fit = both(table, "two", cv_folds=3, **options)
    assert len(fit.cv_error) == fit.n_trees < 100
    assert fit.cv_error.min() == pytest.approx(expected.cv_error.min(), rel=0.05)
    assert fit.cv_error.min() > fit.train_error[fit.best_n_trees]
    assert 2 < list(both(table, "two", **options))[1].n_trees < 60


def test_memory_and_threads_do_not_change_the_fit(table):
    fits = [
        rt.gbm("two ~ x + g", data=table[1], n_trees=5, seed=1, memory=memory, n_jobs=n_jobs)
        for memory, n_jobs in (("12kB", 1), ("50kB", 2))
    ]
    np.testing.assert_allclose(*(fit.predict(table[0]) for fit in fits), rtol=1e-12)


def test_the_fit_is_an_ordinary_one(table, tmp_path):
    rt.set_seed(1)
    frame, (_, fit) = table[0], both(table, "two", seed=None)
    rt.save(fit, tmp_path / "model")
    loaded = rt.load(tmp_path / "model")
    assert repr(loaded) == repr(fit)
    explained = rt.explain(loaded, frame.head(20))
    np.testing.assert_allclose(
        explained.values.sum(axis=1) + explained.baseline, fit.predict(frame.head(20))
    )
    assert not rt.drift(loaded, frame)["drifted"].any()
    assert rt.gbm_more(loaded, 2, data=frame).n_trees == 10
    assert rt.update(fit, n_trees=2).n_trees == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "w * (two == 'no')"}, "only one class"),
        ({"train_fraction": 0.001}, "too few rows"),
        ({"cv_folds": 2, "class_stratify_cv": True}, "stratified"),
        ({"var_monotone": {"g": 1}}, "no order"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(rt.RtreeError, match=message):
        rt.gbm("two ~ x + g", data=table[1], memory="9kB", **options)
