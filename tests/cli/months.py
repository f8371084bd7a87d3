"""Simulated customers, and a model that carries stakes and a promise as a report's does."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import rtree as rt
from rtree.metrics.cutoffs import Stakes
from rtree.metrics.policy import Policy, Promised

STAKES = Stakes(cost=5, benefit=70, value="monthly_fee", save_rate=0.3)


def month(seed, n_rows=1500, signal=1.0, shift=0.0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "customer": [f"{n:06}" for n in range(n_rows)],
            "monthly_fee": rng.uniform(20, 120, n_rows).round(2),
            "calls": rng.poisson(2, n_rows),
            "plan": rng.choice(["None", "basic", "premium"], n_rows),
            "autopay": rng.random(n_rows) < 0.5,
        }
    )
    risk = rows.monthly_fee / 40 + 0.7 * rows.calls + (rows.plan == "basic") - rows.autopay - 3
    is_lost = rng.random(n_rows) < expit(signal * risk - 1.5 + shift)
    return rows.assign(churn=np.where(is_lost, "yes", "no"))


@cache
def model(**changes):
    stakes, test = STAKES._replace(**changes), month(1)
    fit = rt.calibrate(rt.glm("churn ~ . - customer", "binomial", month(0, 4000)), month(2, 4000))
    chances, is_event = fit.predict_probabilities(test)["yes"], test["churn"] == "yes"
    values = test["monthly_fee"]
    gains = (is_event * stakes.save_rate * values - stakes.cost).where(
        chances * stakes.save_rate * values > stakes.cost, 0
    )
    curve = rt.roc(test["churn"], chances, positive="yes")
    low, _, high = rt.ci_auc(curve)
    promised = Promised(len(test), float(curve.auc), low, high, profit_per_1000=1000 * gains.mean())
    return replace(fit, policy=Policy(1, stakes.break_even(), stakes, promised))
