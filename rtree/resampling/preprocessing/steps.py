"""What the steps learn from columns ``x[column, row]``, and how they change new ones.

They run in caret's order: filters, powers, scaling, imputation, principal components.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice
from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.limits import MAX_SQUARED, check_squarable
from rtree.base.messages import listing
from rtree.rcompat.sums import r_mean, r_var
from rtree.resampling.filters import findCorrelation, nearZeroVar
from rtree.resampling.preprocessing import powers

FILTERS = ("zv", "nzv", "corr")
# caret's title for each of the others.
TITLES = {
    "BoxCox": "Box-Cox transformation",
    "YeoJohnson": "Yeo-Johnson transformation",
    "center": "centered",
    "scale": "scaled",
    "range": "re-scaling to [0, 1]",
    "medianImpute": "median imputation",
    "knnImpute": "nearest neighbor imputation",
    "pca": "principal component signal extraction",
}
STEPS = (*FILTERS, *TITLES)
POWERS = {
    "BoxCox": (powers.box_cox_power, powers.box_cox),
    "YeoJohnson": (powers.yeo_johnson_power, powers.yeo_johnson),
}


class Options(NamedTuple):
    """See `preProcess`."""

    thresh: float = 0.95
    pcaComp: int | None = None
    k: int = 5
    freqCut: float = 95 / 5
    uniqueCut: float = 10
    cutoff: float = 0.9


DEFAULTS = Options()


def read_steps(steps: Any, argument: str = "preProcess") -> tuple[str, ...]:
    """Check the steps, and add those that they imply."""
    if steps is None:
        return ()
    if not isinstance(steps, str | list | tuple):
        raise ArgumentError(f'{argument} must list steps, as in ["center", "scale"].')
    listed = [steps] if isinstance(steps, str) else steps
    named = [check_choice(f"A step of {argument}", own, STEPS) for own in listed]
    if "pca" in named or "knnImpute" in named:
        named += ["center", "scale"]
    if "range" in named and {"center", "scale", "BoxCox"}.intersection(named):
        raise ArgumentError(
            'The step "range" cannot go with "center", "scale", "BoxCox", "knnImpute" or "pca".'
        )
    if "knnImpute" in named and "medianImpute" in named:
        raise ArgumentError('Choose one of the steps "knnImpute" and "medianImpute".')
    return tuple(dict.fromkeys(named))


class Scaling(NamedTuple):
    """Each column becomes ``(x - centre) / scale``, with `fill` for a missing value."""

    steps: tuple[str, ...]
    applies: Flags
    centres: Floats
    scales: Floats
    fills: Floats

    @classmethod
    def estimate(cls, steps: tuple[str, ...], x: Floats, applies: Flags) -> Self:
        centres, scales, fills = np.repeat([[0], [1], [np.nan]], len(applies), axis=1)
        for at in np.flatnonzero(applies):
            if not len(values := _known(x[at])):
                continue
            if "center" in steps:
                centres[at] = r_mean(values)
            if "scale" in steps:
                scales[at] = np.nan_to_num(r_var(values - centres[at]) ** 0.5) or 1
            if "range" in steps and np.ptp(values):
                centres[at], scales[at] = values.min(), np.ptp(values)
            if "medianImpute" in steps:
                fills[at] = np.median((values - centres[at]) / scales[at])
        return cls(steps, applies, centres, scales, fills)

    def apply(self, x: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = x - self.centres[:, None]
            scaled /= self.scales[:, None]
        np.copyto(scaled, self.fills[:, None], where=np.isnan(x))
        return scaled


class Preprocessing(NamedTuple):
    """All the steps. Only numeric columns change: those that `scaling` applies to."""

    kept: Flags  # by the filters; the fields below describe the columns that are left
    lambdas: Floats  # [step of POWERS, column]; NaN where a column is not transformed
    scaling: Scaling
    donors: Floats | None = None  # [row, numeric column]: the complete rows, for knnImpute
    k: int = 0
    rotation: Floats | None = None  # [numeric column, component]

    @classmethod
    def of_scaling(cls, scaling: Scaling) -> Self:
        width = len(scaling.applies)
        return cls(np.ones(width, bool), np.full((len(POWERS), width), np.nan), scaling)

    @classmethod
    def estimate(
        cls,
        steps: tuple[str, ...],
        x: Floats,
        is_numeric: Flags,
        names: Sequence[Any],
        options: Options = DEFAULTS,
    ) -> Self:
        check_squarable(x, names)
        kept = _filtered(steps, x, is_numeric, options)
        x, is_numeric = x[kept], is_numeric[kept]
        lambdas = np.full((len(POWERS), len(x)), np.nan)
        for own, (step, (choose, transform)) in zip(lambdas, POWERS.items(), strict=True):
            for at in np.flatnonzero(is_numeric & (step in steps)).tolist():
                own[at] = choose(_known(x[at]))
                x[at] = x[at] if np.isnan(own[at]) else transform(x[at], own[at])
        found = cls(kept, lambdas, Scaling.estimate(steps, x, is_numeric))
        if "knnImpute" not in steps and "pca" not in steps:
            return found
        # R parity: a row that lacks a label is left out too.
        numbers = found.scaling.apply(x)[is_numeric][:, ~np.isnan(x[~is_numeric]).any(axis=0)]
        if "knnImpute" in steps:
            donors = _complete_rows(numbers, "knnImpute", options.k)
            found = found._replace(donors=donors, k=options.k)
        if "pca" in steps:
            found = found._replace(rotation=_rotation(_complete_rows(numbers, "pca", 2), options))
        if taken := [names[at] for at in found.carried if names[at] in found.component_names]:
            raise DataError(f"A principal component would be called {listing(taken)}. Rename it.")
        return found

    @property
    def steps(self) -> tuple[str, ...]:
        return self.scaling.steps

    def apply(self, x: Floats) -> Floats:
        x, is_numeric = x[self.kept], self.scaling.applies
        for own, (_, transform) in zip(self.lambdas, POWERS.values(), strict=True):
            for at in np.flatnonzero(~np.isnan(own)):
                x[at] = transform(x[at], own[at])
                x[at, np.isinf(x[at])] = np.nan  # A logarithm of 0 is as unknown as one of -1.
        x = self.scaling.apply(x)
        if self.donors is not None:
            x[is_numeric] = _imputed(x[is_numeric], self.donors, self.k)
        if self.rotation is None:
            return x
        components = np.zeros((self.rotation.shape[1], x.shape[1]))
        # Added in turn, because BLAS would round a row differently in another batch.
        for loadings, column in zip(self.rotation, x[is_numeric], strict=True):
            components += np.outer(loadings, column)
        return np.vstack([x[~is_numeric], components])

    def warn_of_lost_values(self, x: Floats, names: Sequence[Any]) -> None:
        """Warn if Box-Cox, which was chosen for positive values, makes some of `x` missing."""
        lost = [
            names[at]
            for at, power in zip(np.flatnonzero(self.kept).tolist(), self.lambdas[0], strict=True)
            if not np.isnan(power)
            and not np.isfinite(powers.box_cox(x[at, x[at] <= 0], power)).all()
        ]
        if lost:
            warn(f"Box-Cox needs values above 0, so some of {listing(lost)} count as missing.")

    @property
    def carried(self) -> Ints:
        """The inputs that remain columns of their own. Any components come after them."""
        kept = np.flatnonzero(self.kept)
        return kept if self.rotation is None else kept[~self.scaling.applies]

    @property
    def numeric_inputs(self) -> Ints:
        return np.flatnonzero(self.kept)[self.scaling.applies]

    @property
    def component_names(self) -> list[str]:
        count = 0 if self.rotation is None else self.rotation.shape[1]
        return [f"PC{number + 1}" for number in range(count)]

    def inputs_needed(self, used: Ints) -> Ints:
        """Return the inputs that some of the resulting columns depend on."""
        carried = self.carried
        own = carried[used[used < len(carried)]]
        is_mixed = len(own) < len(used) or self.donors is not None
        return np.union1d(own, self.numeric_inputs) if is_mixed else own

    def shared_out(self, amounts: Floats) -> Floats:
        """Give each input its column's amount, or its part of each component's."""
        totals, n_carried = np.zeros(len(self.kept)), len(self.carried)
        totals[self.carried] = amounts[:n_carried]
        if self.rotation is not None:
            totals[self.numeric_inputs] = self.rotation**2 @ amounts[n_carried:]
        return totals

    def counts(self) -> dict[str, int]:
        """Return the number of columns that each step changes, by its title."""
        sizes = dict(zip(POWERS, (~np.isnan(self.lambdas)).sum(axis=1).tolist(), strict=True))
        n_numeric = int(self.scaling.applies.sum())
        return {TITLES[own]: sizes.get(own, n_numeric) for own in self.steps if own in TITLES}


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _filtered(steps: tuple[str, ...], x: Floats, is_numeric: Flags, options: Options) -> Flags:
    kept = np.ones(len(x), bool)
    if not set(FILTERS).intersection(steps) or not is_numeric.any():
        return kept
    numbers = pd.DataFrame(x[is_numeric].T, columns=np.flatnonzero(is_numeric))
    found = nearZeroVar(numbers, options.freqCut, options.uniqueCut, saveMetrics=True)
    for step, column in (("zv", "zeroVar"), ("nzv", "nzv")):
        kept[found.index[found[column] & (step in steps)]] = False
    varied = numbers.loc[:, kept[is_numeric] & ~found["zeroVar"]]
    if "corr" in steps and varied.shape[1] > 1:
        kept[findCorrelation(varied.corr().fillna(0), options.cutoff)] = False
    if not kept.any():
        raise DataError("The filters of preProcess leave no column.")
    return kept


def _complete_rows(numbers: Floats, step: str, fewest: int) -> Floats:
    rows = np.ascontiguousarray(numbers.T[~np.isnan(numbers).any(axis=0)])
    if len(numbers) < 2 or len(rows) < fewest:
        raise DataError(
            f'The step "{step}" needs two numeric columns and {fewest} rows without missing values.'
        )
    return rows


def _imputed(numbers: Floats, donors: Floats, k: int) -> Floats:
    """Fill each gap with the mean of the `k` donors that are nearest in the known columns."""
    from scipy.spatial import KDTree

    filled, gaps = numbers.T.copy(), np.isnan(numbers.T)
    rows = np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1))
    patterns, kinds = np.unique(gaps[rows], axis=0, return_inverse=True)
    for kind, gap in enumerate(patterns):
        own = rows[kinds.ravel() == kind]
        known = np.clip(filled[own][:, ~gap], -MAX_SQUARED, MAX_SQUARED)
        _, nearest = KDTree(donors[:, ~gap]).query(known, range(1, k + 1))
        filled[np.ix_(own, gap)] = donors[:, gap][nearest].mean(axis=1)
    return filled.T


def _rotation(rows: Floats, options: Options) -> Floats:
    spreads = rows.std(axis=0, ddof=1)
    standard = (rows - rows.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    _, sizes, directions = np.linalg.svd(standard, full_matrices=False)
    if not sizes[0]:
        raise DataError('The step "pca" needs columns that vary.')
    shares = np.cumsum(sizes**2) / np.sum(sizes**2)
    count = options.pcaComp or max(2, np.count_nonzero(shares <= options.thresh) + 1)
    return np.ascontiguousarray(directions[:count].T)
