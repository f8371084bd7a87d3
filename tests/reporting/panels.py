"""Generated tables: snapshots of customers with a random outcome, and look-alikes that are not."""

import numpy as np
import pandas as pd


def snapshots(
    n=300, months=6, *, outcome="fixed", fixed="fine", extra=(), unbalanced=False, rate=0.3, seed=0
):
    """Return the shuffled table and each row's customer."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, months + 1, n) if unbalanced else np.full(n, months)
    who = np.repeat(np.arange(n), lengths)
    month = np.concatenate([np.arange(length) for length in lengths])
    each = {
        "fine": {"age": rng.integers(18, 80, n), "fee": rng.uniform(20, 120, n).round(2)},
        "whole": {"age": rng.integers(18, 80, n), "fee": rng.integers(20, 120, n)},
        "coarse": {f"f{k}": rng.choice(list("abcd"), n) for k in range(7)},
        "flags": {f"f{k}": rng.integers(0, 2, n) for k in range(14)},
        "few": {"plan": rng.choice(list("abc"), n), "region": rng.choice(list("nsewc"), n)},
        "none": {},
    }[fixed]
    data = pd.DataFrame(each, index=range(n)).iloc[who].reset_index(drop=True)
    data["usage"] = rng.normal(size=len(who))
    optional = {
        "text_key": np.char.add("K", rng.permutation(n).astype(str))[who],
        "number_key": rng.choice(10**8, n, replace=False)[who],
        "month": month,
        "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(30 * month, "D"),
        "tenure": rng.integers(1, 72, n)[who] + month,
        "calls": rng.poisson(2, len(who)),
        "late": rng.random(len(who)) < 0.2,
        "upgraded": (rng.random(n) < 0.1)[who] & (month > 2),
    }
    data = data.assign(**{name: optional[name] for name in extra})
    when = {
        "fixed": True,
        "last": month == lengths[who] - 1,
        "onwards": month >= rng.integers(0, lengths)[who],
    }[outcome]
    data["churn"] = np.where((rng.random(n) < rate)[who] & when, "yes", "no")
    order = rng.permutation(len(who))
    return data.iloc[order].reset_index(drop=True), who[order]


def regions(n=3000, n_regions=40, *, effect=1.5, attributes=False, seed=0):
    """Return one row per customer, with a real effect of the region and of the plan."""
    rng = np.random.default_rng(seed)
    region, plan = rng.integers(0, n_regions, n), rng.integers(0, 4, n)
    data = pd.DataFrame(
        {
            "region": np.char.add("Area ", region.astype(str)),
            "plan": np.array(list("abcd"))[plan],
            "fee": 10.0 + 15 * plan,
            "age": rng.integers(18, 80, n),
            "usage": rng.normal(size=n),
        }
    )
    if attributes:
        data["income"] = rng.normal(50, 9, n_regions)[region]
    odds = effect * rng.normal(size=n_regions)[region] + 0.5 * plan - 1.7
    return data.assign(churn=np.where(rng.logistic(size=n) < odds, "yes", "no"))


def coarse(n=2000, n_columns=6, n_levels=3, *, related=0.0, effect=1.0, seed=0):
    """Return one row per customer, with nothing but factors of few levels."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(n_columns, n)) + related * rng.normal(size=n)
    codes = np.array([pd.qcut(each, n_levels, labels=False) for each in hidden])
    odds = effect * rng.normal(size=n_columns) @ (codes - codes.mean())
    data = pd.DataFrame({f"f{k}": np.array(list("abcdefghij"))[c] for k, c in enumerate(codes)})
    return data.assign(churn=np.where(rng.logistic(size=n) < odds - 1, "yes", "no"))


def drifting(n=300, months=6, *, n_steady=3, n_noisy=2, drift=0.02, rate=0.3, seed=0):
    """Like `snapshots`, with no column that is quite the same in two rows of a customer."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(n), months))
    steady = rng.normal(size=(n, n_steady))[who] + drift * rng.normal(size=(len(who), n_steady))
    data = pd.DataFrame(np.hstack([steady, rng.normal(size=(len(who), n_noisy))])).add_prefix("x")
    return data.assign(churn=np.where(rng.random(n) < rate, "yes", "no")[who]), who
