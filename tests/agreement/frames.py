"""Random data sets with what trips tree growers: ties, missing values, rare and unused levels."""

import numpy as np
import pandas as pd

KINDS = ("continuous", "rounded", "counts", "logical", "factor", "ordered", "copy", "constant")
KIND_SHARES = (0.2, 0.2, 0.15, 0.05, 0.22, 0.1, 0.06, 0.02)


def random_predictors(rng, *, max_levels=30, missing=True):
    """Return 1 to 8 columns, x1, x2, ..., of 5 to 600 rows. With `missing`, half have NA."""
    n_rows = int(np.exp(rng.uniform(np.log(5), np.log(600))))
    missing_share = rng.choice([0, 0, 0.05, 0.3]) if missing else 0
    common, columns = rng.normal(size=n_rows), {}
    for number in range(1, rng.integers(2, 10)):
        kind = rng.choice(KINDS, p=KIND_SHARES)
        if kind == "copy" and columns:
            column = columns[rng.choice(list(columns))].copy()
        else:
            latent = rng.normal(size=n_rows) + rng.choice([0, 1]) * common
            column = pd.Series(_column(rng, kind, latent, max_levels))
        if column.dtype != bool and rng.random() < 0.6:
            column = column.mask(rng.random(n_rows) < missing_share)
        columns[f"x{number}"] = column
    return pd.DataFrame(columns)


def _column(rng, kind, latent, max_levels):
    if kind in ("factor", "ordered"):
        n_levels = rng.integers(2, (max_levels if rng.random() < 0.2 else min(6, max_levels)) + 1)
        return _as_factor(rng, latent, n_levels, "l", ordered=kind == "ordered")
    if kind == "logical":
        return latent > 0.3
    if kind == "constant":
        return np.ones(len(latent))
    if kind == "counts":
        return np.floor(np.abs(latent) * 2)
    return latent.round(1) if kind == "rounded" else latent * 10.0 ** rng.integers(-3, 4)


def _as_factor(rng, latent, n_levels, prefix, ordered=False):
    """Cut at random quantiles, so that some levels are rare and some never occur."""
    codes = np.quantile(latent, np.sort(rng.random(n_levels - 1))).searchsorted(latent)
    if not ordered:
        codes = rng.permutation(n_levels)[codes]
    return pd.Categorical.from_codes(codes, [f"{prefix}{i}" for i in range(n_levels)], ordered)


def random_numbers(rng, predictors):
    """Return a noisy function of the predictors, which has ties half of the time."""
    total = rng.normal(size=len(predictors)) * rng.choice([0.1, 0.5, 1.5])
    for _, column in predictors.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            effect = rng.normal(size=len(column.cat.categories))[column.cat.codes]
        else:
            effect = 3 * column.astype(float).rank(pct=True).fillna(0.5).to_numpy()
        total += rng.normal() * effect
    total = (total - total.mean()) / total.std()
    return (2 * total).round() if rng.random() < 0.5 else total


def random_classes(rng, predictors, n_classes, *, unused=True):
    """Return classes c0, c1, ..., at least two of which occur. Without `unused`, all do."""
    while True:
        latent = random_numbers(rng, predictors) + rng.normal(size=len(predictors)) * 0.3
        classes = _as_factor(rng, latent, n_classes, "c")
        if len(set(classes)) > 1:
            return classes if unused else classes.remove_unused_categories()


def random_weights(rng, n_rows, *, zeros=True):
    """Return whole or fractional weights, some of which may be zero."""
    whole = rng.random() < 0.4
    weights = rng.integers(1, 4, n_rows).astype(float) if whole else rng.uniform(0.1, 3, n_rows)
    if zeros and rng.random() < 0.3:
        weights[2:][rng.random(n_rows - 2) < 0.15] = 0
    return weights


def random_options(rng, choices, chance):
    """Give each option one of its `choices`, with a probability of `chance(name)`."""
    return {
        name: rng.choice(own).item() for name, own in choices.items() if rng.random() < chance(name)
    }
