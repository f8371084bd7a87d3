"""ID3 and its scores, written as a textbook would."""

import numpy as np
import pandas as pd

TIE = 1e-10


def impurity(y, w, criterion):
    shares = np.bincount(y, w) / w.sum()
    shares = shares[shares > 0]
    if criterion == "gini":
        return 1 - (shares**2).sum()
    return 1 - shares.max() if criterion == "error" else -(shares * np.log2(shares)).sum()


def drop(y, w, branches, criterion):
    known = branches >= 0
    parts = [branches == branch for branch in np.unique(branches[known])]
    before = w[known].sum() * impurity(y[known], w[known], criterion)
    after = sum(w[part].sum() * impurity(y[part], w[part], criterion) for part in parts)
    return (before - after) / w.sum()


def score(y, w, branches, criterion):
    if criterion == "gain_ratio":
        return drop(y, w, branches, "gain") / impurity(branches + 1, w, "gain")
    return drop(y, w, branches, criterion)


def first_best(options, y, w, criterion):
    """Of (key, branches) pairs, take the best by the criterion, then by gain, then the first."""
    for measure in (criterion, "gain"):
        scores = [score(y, w, branches, measure) for _, branches in options]
        options = [o for o, s in zip(options, scores, strict=True) if s > max(scores) - TIE]
    return options[0] if options else None


def best_split(column, y, w, criterion, least=0.0):
    """Return the cut (NaN for a factor) and each row's branch (-1 if missing), or None."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        options = [(np.nan, column.cat.codes.to_numpy(int))]
    else:
        x, values = column.to_numpy(), np.unique(column.dropna())
        cuts = (values[1:] + values[:-1]) / 2
        options = [(cut, np.where(np.isnan(x), -1, x > cut)) for cut in cuts]

    def divides(branches):
        sizes = np.bincount(branches + 1, w)[1:]
        return ((sizes > 0) & (sizes > least - TIE)).sum() > 1

    options = [option for option in options if divides(option[1])]
    return first_best(options, y, w, "gain" if criterion == "gain_ratio" else criterion)


def grow(predictors, y, w, criterion, least, parent_class=None):
    """List the nodes in printing order: (variable, cut) for a split, (class, weight) for a leaf."""
    if len(y) == 0:
        return [(parent_class, 0.0)]
    totals = np.bincount(y, w)
    majority = int(np.argmax(totals > totals.max() - TIE))
    splits = {name: best_split(x, y, w, criterion, least) for name, x in predictors.items()}
    options = [((name, split[0]), split[1]) for name, split in splits.items() if split]
    if w.sum() - totals.max() < least - TIE or not options:
        return [(majority, w.sum())]
    (name, cut), branches = first_best(options, y, w, criterion)
    nodes = [(name, cut)]
    for branch in range(len(predictors[name].cat.categories) if np.isnan(cut) else 2):
        share = w[branches == branch].sum() / w[branches >= 0].sum()
        parts = w * np.where(branches < 0, share, branches == branch)
        there = parts > 0
        if there.sum() > 200:
            there &= (branches >= 0) | (parts >= least / 10)
        nodes += grow(predictors[there], y[there], parts[there], criterion, least, majority)
    return nodes


def random_problem(seed, n_rows):
    random = np.random.default_rng(seed)
    predictors = pd.DataFrame(
        {
            "a": random.integers(6, size=n_rows).astype(float),
            "g": pd.Categorical.from_codes(random.integers(3, size=n_rows), list("pqrs")),
            "b": random.normal(size=n_rows).round(1),
            "h": pd.Categorical.from_codes(random.integers(2, size=n_rows), list("uv")),
        }
    )
    y = (predictors["a"] // 2 + (random.random(n_rows) < 0.3)).to_numpy(int) % 3
    predictors = predictors.mask(random.random(predictors.shape) < 0.12 * (seed % 2))
    return predictors, y, random.uniform(0.5, 2, n_rows) if seed % 3 == 0 else np.ones(n_rows)
