"""A slow, obvious check of a conditional inference tree, with whole covariance matrices.

It allows any choice among scores that are equal up to rounding, and can imitate R's defects.
"""

import itertools
import math

import numpy as np
import pandas as pd
from scipy import stats

EPSILON = 2.0**-26
TIE = 1e-9
DEFAULTS = {"alpha": 0.05, "minsplit": 20, "minbucket": 7, "minprob": 0.01, "splittry": 2}
DEFECTS = {
    "absolute": "takes a small variance for none",
    "raised": "raises the criteria of tied predictors",
}


def scores_of(column):
    """Return a row of scores for each value, with NaN for a missing one."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.to_numpy(float)[:, None]
    codes = column.cat.remove_unused_categories().cat.codes.to_numpy()
    scores = codes[:, None] + 1.0 if column.cat.ordered else np.eye(codes.max() + 2)[codes, :-1]
    return np.where(codes[:, None] < 0, np.nan, scores)


def response_scores(data):
    if "time" in data:
        time, status = data["time"].to_numpy(), data["y"].to_numpy()
        steps = status / (time >= time[:, None]).sum(axis=1)
        return ((time <= time[:, None]) @ steps - status)[:, None]
    scores = scores_of(data["y"])
    return scores[:, 1:] if scores.shape[1] == 2 else scores


def statistic(g, h, w, defects=()):
    """Return the quadratic statistic and its degrees of freedom, or None if there is no test."""
    total = w.sum()
    if total <= 1 or (g == g[0]).all() or (h == h[0]).all():
        return None
    g, h = g - w @ g / total, h - w @ h / total
    covariance = np.kron((h.T * w) @ h / total, (g.T * w) @ g * total / (total - 1))
    if "absolute" in defects and (covariance.diagonal() < EPSILON).all():
        return None
    values, vectors = np.linalg.eigh(covariance)
    kept = values > 1e-11 * values.max()
    return ((((h.T * w) @ g).ravel() @ vectors[:, kept]) ** 2 / values[kept]).sum(), kept.sum()


class Oracle:
    """Of data whose response is `y`, or ``Surv(time, y)``, and whose predictors begin with x."""

    def __init__(self, data, weights, control, defects=()):
        self.data, self.defects, self.h = data, defects, response_scores(data)
        self.g = {name: scores_of(data[name]) for name in data if name.startswith("x")}
        self.w = np.ones(len(data)) if weights is None else weights
        self.control = DEFAULTS | control
        self.maxdepth = 1 if control.get("stump") else control.get("maxdepth", math.inf)

    def accepts(self, nodes):
        """Say whether the rules can give these nodes, which are in preorder."""
        waiting = [(np.flatnonzero(self.w > 0), 0)]
        for node in nodes:
            rows, depth = waiting.pop()
            weight = self.w[rows].sum()
            is_tested = weight >= self.control["minsplit"] and depth < self.maxdepth
            tests = self.tests(rows) if is_tested else {}
            statistics = [own for own, _ in tests.values()]
            p_values = [-math.expm1(criterion) for _, criterion in tests.values()]
            if not (
                list(tests) == node["tested"]
                and np.allclose(statistics, node["statistic"], 1e-7, 1e-9)
                and np.allclose(p_values, node["p_value"], 1e-5, 1e-300)
            ):
                return False
            least = max(self.control["minbucket"], math.ceil(self.control["minprob"] * weight))
            if node["variable"] not in self.choices(rows, tests, least):
                return False
            if node["variable"] is not None:
                present, second = self.sides(rows, node)
                best = max(self.split_scores(present, node["variable"], least))
                if self.score(present, second, least) < best * (1 - TIE):
                    return False
                missing, w = np.setdiff1d(rows, present), self.w[present]
                sides = [present[~second], present[second]]
                heavier = int(w[second].sum() >= w[~second].sum())
                sides[heavier] = np.union1d(sides[heavier], missing)
                waiting += [(side, depth + 1) for side in reversed(sides)]
        return not waiting

    def present(self, rows, name):
        return rows[self.data[name].notna().to_numpy()[rows]]

    def tests(self, rows):
        """Return each tested predictor's statistic and criterion."""
        made = {}
        for name, g in self.g.items():
            own = self.present(rows, name)
            if result := statistic(g[own], self.h[own], self.w[own], self.defects):
                made[name] = result
        count = 1 if self.control.get("testtype") == "Univariate" else len(made)
        return {name: (c, count * stats.chi2.logcdf(c, df)) for name, (c, df) in made.items()}

    def choices(self, rows, tests, least):
        """Return the predictors that may be split on, with None if the node may be a leaf."""
        limit, best = (
            math.log(1 - self.control["alpha"]),
            max((p for _, p in tests.values()), default=0),
        )
        tied = [name for name in tests if math.isclose(tests[name][1], best, rel_tol=TIE)]
        raised = dict.fromkeys(tied, 0.001) if "raised" in self.defects and len(tied) > 1 else {}
        keys = {
            name: -math.log(-p) if p < -1.49e-154 else 400 + c
            for name, (c, p) in tests.items()
            if p + raised.get(name, 0) > limit
        }
        choices, tries = set(), self.control["splittry"]
        while keys and tries > 0:
            top = [name for name in keys if keys[name] >= max(keys.values()) - 1e-7]
            splitting = [
                name
                for name in top
                if max(self.split_scores(self.present(rows, name), name, least), default=0) > 0
            ]
            choices.update(splitting)
            if splitting and len(top) - len(splitting) < tries:
                return choices
            tries -= len(top)
            keys = {name: key for name, key in keys.items() if name not in top}
        return choices | {None}

    def sides(self, rows, node):
        present = self.present(rows, node["variable"])
        values = self.data[node["variable"]].iloc[present]
        second = values > node["cut"] if node["second"] is None else values.isin(node["second"])
        return present, second.to_numpy()

    def split_scores(self, rows, name, least):
        g = self.g[name][rows]
        if g.shape[1] == 1:
            return [self.score(rows, g[:, 0] > cut, least) for cut in np.unique(g)]
        g = g[:, g.any(axis=0)][:, 1:]
        groups = itertools.product([0, 1], repeat=g.shape[1])
        return [self.score(rows, g @ group > 0, least) for group in groups]

    def score(self, rows, second, least):
        w = self.w[rows]
        if min(w[second].sum(), w[~second].sum()) < least:
            return 0
        return (statistic(second[:, None] * 1.0, self.h[rows], w, self.defects) or [0])[0]
