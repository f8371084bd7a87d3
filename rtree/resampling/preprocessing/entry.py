"""caret's `preProcess`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import DataError, warn
from rtree.base.messages import counted, listing
from rtree.printing.matrix import Matrix, NamedVector
from rtree.rcompat.number_format import format_number
from rtree.resampling.filters import as_frame
from rtree.resampling.preprocessing.steps import POWERS, TITLES, Options, Preprocessing, read_steps


@dataclass(frozen=True, eq=False, repr=False)
class PreProcess:
    """What `preProcess` has learned. Its `predict` transforms a table."""

    _steps: Preprocessing
    _names: pd.Index  # of the numeric columns
    _n_complete: int
    _n_ignored: int
    _options: Options

    @property
    def mean(self) -> pd.Series:
        """What is subtracted from each column."""
        return NamedVector(self._steps.scaling.centres, self._names[self._steps.kept])

    @property
    def std(self) -> pd.Series:
        """What each column is then divided by."""
        return NamedVector(self._steps.scaling.scales, self._names[self._steps.kept])

    @property
    def rotation(self) -> pd.DataFrame | None:
        """The loadings of the principal components."""
        steps = self._steps
        if steps.rotation is None:
            return None
        return Matrix(steps.rotation, self._names[steps.kept], steps.component_names)

    @property
    def numComp(self) -> int | None:
        """The number of principal components."""
        return len(self._steps.component_names) or None

    @checked
    def predict(self, newdata: Any) -> pd.DataFrame:
        """Return a transformed copy of a table. Any other columns stay as they are.

        A value outside the range of a Box-Cox transformation becomes missing, with a warning.
        """
        frame, steps = as_frame(newdata, "newdata"), self._steps
        needed = self._names[steps.kept]
        if absent := [str(name) for name in needed if name not in frame]:
            raise DataError(f"newdata lacks {listing(absent)}, which preProcess() was given.")
        if labels := [str(name) for name in needed if not _is_numeric(frame[name])]:
            raise DataError(f"newdata must hold numbers in {listing(labels)}.")
        x = np.zeros((len(self._names), len(frame)))
        x[steps.kept] = _numbers(frame[needed])
        if (outside := (x[steps.kept] <= 0).any(axis=1) & ~np.isnan(steps.lambdas[0])).any():
            warn(f"Box-Cox needs values above 0, unlike some of {listing(list(needed[outside]))}.")
        names = [*self._names[steps.carried], *steps.component_names]
        result = frame.drop(columns=self._names.difference(names, sort=False), errors="ignore")
        result[names] = pd.DataFrame(steps.apply(x).T, frame.index, names)
        return result

    def __repr__(self) -> str:
        steps, options = self._steps, self._options
        counts = steps.counts() | {"ignored": self._n_ignored}
        if n_removed := np.count_nonzero(~steps.kept):
            counts["removed"] = int(n_removed)
        n_changed = (~np.isnan(steps.lambdas)).any(axis=0).sum()
        if set(steps.steps) & (TITLES.keys() - POWERS.keys()):
            n_changed = steps.kept.sum()
        n_variables = n_changed + n_removed + self._n_ignored
        lines = [f"Created from {self._n_complete} samples and {n_variables} variables", ""]
        lines.append("Pre-processing:")
        for title in sorted(counts, key=str.lower):
            prefix = f"{steps.k} " * (title == TITLES["knnImpute"])
            lines += [f"  - {prefix}{title} ({counts[title]})"] * (
                counts[title] > 0 or title == "ignored"
            )
        lines.append("")
        for step, lambdas in zip(POWERS, steps.lambdas, strict=True):
            if len(known := lambdas[~np.isnan(lambdas)]):
                lines.append(f"Lambda estimates for {TITLES[step]}:")
                lines.append(
                    ", ".join(format_number(round(own, 2) + 0.0) for own in known.tolist())
                )
        if self.numComp and options.pcaComp:
            lines.append(f"PCA used {counted(self.numComp, 'component')} as specified")
        elif self.numComp:
            share = f"{100 * options.thresh:g} percent of the variance"
            lines.append(f"PCA needed {counted(self.numComp, 'component')} to capture {share}")
        return "\n".join(lines)


@checked
def preProcess(
    x: Any,
    method: Any = ("center", "scale"),
    thresh: float = 0.95,
    pcaComp: int | None = None,
    *,
    k: int = 5,
    freqCut: float = 95 / 5,
    uniqueCut: float = 10,
    cutoff: float = 0.9,
) -> PreProcess:
    """Learn transformations of a table's numeric columns, which `predict` applies to any rows.

    Give the same steps to `train` instead to have them learned anew in each resample, and saved
    with the model.

    Args:
        x: A table of training rows.
        method: Any of the filters "zv", "nzv" and "corr"; "BoxCox" and "YeoJohnson"; "center",
            "scale" and "range"; "medianImpute" and "knnImpute"; and "pca". They run in that order.
        thresh: The share of the variance that the principal components must keep.
        pcaComp: Their number, instead.
        k: The number of neighbours for "knnImpute".
        freqCut: For "nzv": see `nearZeroVar`.
        uniqueCut: Likewise.
        cutoff: For "corr": see `findCorrelation`.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.predict(rt.preProcess(iris, "pca"), iris).columns.tolist()
    ['Species', 'PC1', 'PC2']
    """
    frame, steps = as_frame(x), read_steps(method, "method")
    options = Options(
        check_number("thresh", thresh, 0, 1),
        None if pcaComp is None else check_count("pcaComp", pcaComp, 1),
        check_count("k", k, 1),
        check_number("freqCut", freqCut),
        check_number("uniqueCut", uniqueCut),
        check_number("cutoff", cutoff, 0, 1),
    )
    if frame.columns.has_duplicates:
        raise DataError("x has two columns of one name. Rename one.")
    numbers = frame.loc[:, [_is_numeric(column) for _, column in frame.items()]]
    if not (width := numbers.shape[1]):
        raise DataError("x has no numeric column. To turn factors into numbers, use dummyVars().")
    names = numbers.columns
    found = Preprocessing.estimate(steps, _numbers(numbers), np.ones(width, bool), names, options)
    return PreProcess(found, names, len(frame.dropna()), frame.shape[1] - width, options)


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu"


def _numbers(frame: pd.DataFrame) -> Floats:
    return np.array(frame.to_numpy(np.float64, na_value=np.nan).T, order="C")
