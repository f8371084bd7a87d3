"""`gbm` with a seed: against an exhaustive search, and by the properties that it promises."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.base.errors import ArgumentError
from rtree.growing.binning import binned, find_bins
from rtree.growing.gradient_boosting.histogram import batches

QUANTILE = {"name": "quantile", "alpha": 0.8}
RESPONSES = [
    ("gaussian", "amount"),
    ("laplace", "amount"),
    (QUANTILE, "amount"),
    ("poisson", "events"),
    ("bernoulli", "two"),
    ("adaboost", "two"),
    ("multinomial", "three"),
]


def table(n=600, seed=0, n_levels=6):
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(size=(3, n)).round(1)
    group = rng.integers(n_levels, size=n)
    signal = a + np.sin(3 * a) + b * (c > 0) + group % 2
    noisy = signal + rng.normal(size=n)
    b[rng.random(n) < 0.2] = np.nan
    group[rng.random(n) < 0.1] = -1
    return pd.DataFrame(
        {
            "a": a,
            "b": b,
            "c": c,
            "group": pd.Categorical.from_codes(group, [f"g{k}" for k in range(n_levels)]),
            "amount": noisy,
            "events": rng.poisson(np.exp(signal / 3)),
            "two": noisy > 0.5,
            "three": pd.cut(noisy, [-99, -0.5, 1.5, 99], labels=list("xyz")),
        }
    )


def fit_of(data, distribution="gaussian", response="amount", terms="a + b + c + group", **options):
    options = {"seed": 1, "n_trees": 12, "interaction_depth": 5} | options
    return rt.gbm(f"{response} ~ {terms}", distribution, data, **options)


def best_split(x, inside, g, h, ridge):
    """Try every cut of every column, with its missing values on either side."""
    best = (0.0, inside)
    for column in x:
        for cut in np.unique(column[inside & ~np.isnan(column)]):
            for goes_left in (column <= cut, ~(column > cut)):
                left, right = inside & goes_left, inside & ~goes_left
                if min(left.sum(), right.sum()) >= 10:
                    excess = g[left].sum() - h[left].sum() * g[inside].sum() / h[inside].sum()
                    gain = excess**2 * (1 / (h[left].sum() + ridge) + 1 / (h[right].sum() + ridge))
                    best = max(best, (gain, left), key=lambda split: split[0])
    return best


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("distribution", ["gaussian", "bernoulli", "poisson", "laplace"])
def test_trees_are_those_of_an_exhaustive_search(distribution, weighted):
    data, response = table(300), dict(RESPONSES[:2] + RESPONSES[3:])[distribution]
    w = np.random.default_rng(1).lognormal(size=300) if weighted else np.ones(300)
    w, offset = w / w.mean(), data["a"].to_numpy() / 7
    n_trees = 1 if distribution == "laplace" and not weighted else 3  # signs alone soon tie
    terms = "a + b + c + offset(a / 7)"
    fit = fit_of(data, distribution, response, terms, n_trees=n_trees, bag_fraction=1, weights=w)
    x, y = data[["a", "b", "c"]].to_numpy().T, data[response].to_numpy(float)
    ridge = np.median(w) if distribution in ("bernoulli", "poisson") else 0
    f, gains, leaf_weights = fit.initF + offset, [], []
    for _ in range(n_trees):
        p = 1 / (1 + np.exp(-f))
        g, h = (
            w
            * {
                "gaussian": np.array([y - f, f * 0 + 1]),
                "laplace": np.array([np.where(y - offset > f - offset + 1e-12, 1, -1), f * 0 + 1]),
                "bernoulli": np.array([y - p, p * (1 - p)]),
                "poisson": np.array([y - np.exp(f), np.exp(f)]),
            }[distribution]
        )
        leaves = [np.ones(300, bool)]
        for _ in range(5):
            splits = [best_split(x, leaf, g, h, ridge) for leaf in leaves]
            at = int(np.argmax([gain for gain, _ in splits]))
            gains.append(splits[at][0])
            leaves[at : at + 1] = splits[at][1], leaves[at] & ~splits[at][1]
        for leaf in leaves:
            step = g[leaf].sum() / (h[leaf].sum() + ridge)
            if distribution == "laplace":
                step = np.quantile((y - f)[leaf], 0.5, method="inverted_cdf", weights=w[leaf])
                step = step if weighted else np.median((y - f)[leaf])
            f[leaf] += 0.1 * (np.log1p(step) if distribution == "poisson" else step)
        leaf_weights += [w[leaf].sum() for leaf in leaves]
    stored = fit.trees.node_weights[fit.trees.packed.is_leaf]
    np.testing.assert_allclose(np.sort(stored), np.sort(leaf_weights))
    np.testing.assert_allclose(fit.fit, f - offset, atol=1e-10)
    np.testing.assert_allclose(np.sort(fit.improvements)[-len(gains) :], np.sort(gains), rtol=1e-9)


@pytest.mark.parametrize("n_levels", [6, 400])
@pytest.mark.parametrize(("distribution", "response"), RESPONSES)
def test_threads_batches_and_continuing_change_nothing(
    distribution, response, n_levels, monkeypatch
):
    data = table(2100, n_levels=n_levels)
    whole = fit_of(data, distribution, response, train_fraction=0.8, n_jobs=1)
    np.testing.assert_array_equal(whole.predict(data, n_trees=12), whole.fit)
    np.testing.assert_array_equal(whole.predict(data[:9], n_trees=12), whole.fit[:9])
    assert whole.valid_error.iloc[-1] < whole.valid_error.iloc[0]
    monkeypatch.setattr(batches, "FEWEST_CELLS_PER_THREAD", 1)
    monkeypatch.setattr(batches, "thread_count", lambda n_jobs: 3)
    monkeypatch.setattr(batches, "CELLS_PER_BATCH", 600_000)
    start = fit_of(data, distribution, response, train_fraction=0.8, n_trees=7)
    continued = rt.gbm_more(start, 5)
    np.testing.assert_array_equal(continued.errors, whole.errors)
    np.testing.assert_array_equal(continued.improvements, whole.improvements)
    np.testing.assert_array_equal(continued.fit, whole.fit)


def test_errors_are_the_mean_losses():
    data, weights = table(), np.linspace(0, 2, 600)
    fit = fit_of(data, "bernoulli", "two", train_fraction=0.75, weights=weights)
    losses = 2 * (np.logaddexp(0, fit.fit) - data["two"] * fit.fit)
    for error, part in ((fit.train_error, slice(450)), (fit.valid_error, slice(450, None))):
        assert error.iloc[-1] == pytest.approx(
            np.average(losses[part], weights=weights[part]), 1e-12
        )
    assert fit.oobag_improve.iloc[0] == pytest.approx(-fit.train_error.diff().iloc[1] / 2, 0.5)


@pytest.mark.parametrize("share", [0.07, 0.5, 0.8])
def test_bags_have_the_share_asked_for(share):
    trees = fit_of(table(2000), bag_fraction=share, n_trees=200, interaction_depth=1).trees
    sizes = trees.node_weights[trees.bounds[:-1, 0]]
    assert sizes.mean() == pytest.approx(2000 * share, abs=6)
    assert sizes.std() == pytest.approx(np.sqrt(2000 * share * (1 - share)), rel=0.2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("distribution", "response"), RESPONSES[:-1])
def test_constraints_hold_at_any_depth(distribution, response, seed):
    data, signs = table(seed=seed), {"a": 1, "b": -1}
    options = {"interaction_depth": 25, "n_minobsinnode": 2, "shrinkage": 0.5}
    fit = fit_of(data, distribution, response, var_monotone=signs, **options)
    for name, sign in signs.items():
        grid = data.iloc[np.repeat(np.arange(60), 71)].assign(
            **{name: np.tile(np.arange(-35, 36) / 10, 60)}
        )
        steps = sign * np.diff(fit.predict(grid).to_numpy().reshape(60, 71))
        assert steps.min() >= 0
        assert steps.max() > 0 or name == "b"


def test_missing_values_take_the_side_that_suits_them():
    x = np.tile([1.0, 2.0, 3.0, np.nan], 50)
    for values in ([0, 5, 5, 0], [0, 0, 5, 5], [0, 0, 0, 5]):
        data = pd.DataFrame({"x": x, "amount": np.tile(values, 50)})
        fit = fit_of(data, terms="x", n_trees=1, interaction_depth=1, shrinkage=1, bag_fraction=1)
        np.testing.assert_allclose(fit.predict(data[:4]), values, atol=1e-12)


@pytest.mark.parametrize("n_levels", [50, 1000, 4000])
def test_a_factor_that_means_nothing_costs_little(n_levels):
    data = table(8000)
    data["noise"] = pd.Categorical(np.random.default_rng(5).integers(n_levels, size=8000))
    plain, noisy = (
        fit_of(data, terms=terms, n_trees=150, train_fraction=0.5).valid_error.iloc[-1]
        for terms in ("a + b + c + group", "a + b + c + group + noise")
    )
    assert noisy < 1.02 * plain


def test_a_large_factor_that_matters_is_learned():
    rng = np.random.default_rng(0)
    codes = rng.integers(1000, size=20_000)
    amount = rng.normal(size=1000)[codes] + rng.normal(size=20_000)
    data = pd.DataFrame({"f": pd.Categorical(codes), "amount": amount})
    assert fit_of(data, terms="f", n_trees=60, train_fraction=0.8).valid_error.min() < 1.12


@pytest.mark.parametrize("factor", [2.0**-100, 2.0**100])
def test_the_scale_of_the_response_does_not_matter(factor):
    data = table()
    scaled = fit_of(data.assign(amount=data["amount"] * factor))
    np.testing.assert_array_equal(scaled.fit, fit_of(data).fit * factor)


def test_huge_responses_and_weights_leave_other_rows_their_accuracy():
    data = table(2000).assign(apart=np.arange(2000) < 40)
    options = {"terms": "a + b + c + group + apart", "n_trees": 40, "shrinkage": 0.6}
    options |= {"bag_fraction": 1}

    def error(amount, weight):
        changed = data.assign(amount=np.where(data["apart"], amount, data["amount"]))
        fit = fit_of(changed, weights=np.where(data["apart"], weight, 1), **options)
        return np.mean((fit.fit - data["amount"])[40:] ** 2)

    assert error(1e10, 1) < 1.1 * error(9, 1)
    # Heavy rows cost the others some splits in any precision, so the baseline has them too.
    assert error(9, 1e10) < 1.1 * error(9, 1e4)


def test_a_fit_that_diverges_is_refused():
    with pytest.raises(ArgumentError, match="diverged"):
        fit_of(table(), shrinkage=50, n_trees=500)


def test_rows_without_weight_change_nothing():
    data = table()
    ignored = data.assign(a=data["a"] + 0.05, amount=1e6)
    weights = np.repeat([1, 0], 600)
    padded = fit_of(pd.concat([data, ignored], ignore_index=True), weights=weights)
    np.testing.assert_allclose(padded.fit[:600], fit_of(data).fit, atol=1e-12)


def test_early_stopping_on_validation_rows():
    options = {"train_fraction": 0.7, "n_trees": 500, "shrinkage": 0.3}
    whole, stopped = fit_of(table(), **options), fit_of(table(), early_stopping=7, **options)
    errors = whole.valid_error
    expected = next(n for n in errors.index if n - errors[:n].idxmin() == 7)
    assert (stopped.n_trees, stopped.best_n_trees) == (expected, expected - 7)
    np.testing.assert_array_equal(stopped.errors, whole.errors[:expected])


@pytest.mark.parametrize("cv_folds", [0, 3])
def test_early_stopping_holds_out_random_rows_of_sorted_data(cv_folds):
    data = table().sort_values("two")
    fit = fit_of(data, "bernoulli", "two", n_trees=5000, early_stopping=10, cv_folds=cv_folds)
    assert 10 < fit.best_n_trees <= fit.n_trees < 200
    np.testing.assert_array_equal(
        fit.fit, fit_of(data, "bernoulli", "two", n_trees=fit.n_trees).fit
    )


def test_early_stopping_follows_set_seed_and_is_checked():
    fits = []
    for _ in range(2):
        rt.set_seed(4)
        fits.append(fit_of(table(), seed=None, early_stopping=3).fit)
    rt.set_seed(None)
    np.testing.assert_array_equal(*fits)
    with pytest.raises(ArgumentError, match="early_stopping"):
        fit_of(table(), early_stopping=0)


def test_bins_follow_their_cuts_and_share_the_rows():
    rng, n = np.random.default_rng(0), 20_000
    spread = rng.standard_cauchy(n)
    x = np.array(
        [
            spread,
            np.where(rng.random(n) < 0.9, 0, spread),
            rng.choice([-np.inf, -1e308, 0, 5e-324, 1e308, np.inf, np.nan], n),
            rng.integers(255, size=n),
            rng.integers(300, size=n),
            np.full(n, np.nan),
        ]
    )
    bins = find_bins(x, np.zeros(len(x), np.int64), np.arange(n), 1)
    codes = binned(x, bins, 1)[:, :n]
    for values, cuts, count, own in zip(x, bins.cuts, bins.counts, codes, strict=True):
        expected = np.where(np.isnan(values), count - 1, np.searchsorted(cuts, values))
        np.testing.assert_array_equal(own, expected)
    assert bins.counts[2:4].tolist() == [7, 256]
    assert np.bincount(codes[0]).max() < 1.1 * n / 255
    assert np.sort(np.bincount(codes[1]))[-2] < 20
    assert np.bincount(codes[4]).max() < 4 * n / 255
