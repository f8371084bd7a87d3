"""caret's `preProcess`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_number, checked
from rtree.base.arrays import Flags, Floats
from rtree.base.errors import DataError
from rtree.base.messages import counted, listing
from rtree.printing.matrix import Matrix, NamedVector
from rtree.rcompat.number_format import format_number
from rtree.resampling.filters import as_frame
from rtree.resampling.preprocessing.steps import POWERS, TITLES, Options, Preprocessing, read_steps


@dataclass(frozen=True, eq=False, repr=False)
class PreProcess:
    """What `preProcess` has learned. `save` refuses it: give the steps to `train` instead.

    Attributes:
        mean: What is subtracted from each numeric column.
        std: What each is then divided by.
        rotation: With "pca", the loadings, with a column per component.
        numComp: With "pca", the number of components.

    Methods:
        predict
    """

    _steps: Preprocessing
    _names: pd.Index
    _n_complete: int
    _options: Options

    @property
    def mean(self) -> pd.Series:
        scaling = self._steps.scaling
        return NamedVector(scaling.centres[scaling.applies], self._numeric_names)

    @property
    def std(self) -> pd.Series:
        scaling = self._steps.scaling
        return NamedVector(scaling.scales[scaling.applies], self._numeric_names)

    @property
    def rotation(self) -> pd.DataFrame | None:
        steps = self._steps
        if steps.rotation is None:
            return None
        return Matrix(steps.rotation, self._numeric_names, steps.component_names)

    @property
    def numComp(self) -> int | None:
        return len(self._steps.component_names) or None

    @property
    def _numeric_names(self) -> pd.Index:
        return self._names[self._steps.numeric_inputs]

    @checked
    def predict(self, newdata: Any) -> pd.DataFrame:
        """Return a transformed copy of `newdata`. Any other columns stay as they are.

        A value outside the range of a Box-Cox transformation becomes missing, with a warning.
        """
        frame, steps, needed = _read_table(newdata, "newdata"), self._steps, self._numeric_names
        if absent := [str(name) for name in needed if name not in frame]:
            raise DataError(f"newdata lacks {listing(absent)}, which preProcess() was given.")
        numbers = frame[needed]
        if labels := needed[~_are_numeric(numbers)].astype(str).tolist():
            raise DataError(f"newdata must hold numbers in {listing(labels)}.")
        x = np.zeros((len(self._names), len(frame)))
        x[steps.numeric_inputs] = _numbers(numbers)
        steps.warn_of_lost_values(x, self._names)
        x, others = steps.apply(x), frame.drop(columns=self._names[~steps.kept], errors="ignore")
        if steps.rotation is None:
            changed = pd.DataFrame(x[steps.scaling.applies].T, frame.index, needed, copy=False)
            return pd.concat([others.drop(columns=needed), changed], axis=1)[others.columns]
        components = pd.DataFrame(x[len(steps.carried) :].T, frame.index, steps.component_names)
        return pd.concat([others.drop(columns=needed), components], axis=1)

    def __repr__(self) -> str:
        steps, options = self._steps, self._options
        n_ignored = int(np.count_nonzero(~steps.scaling.applies))
        counts = steps.counts() | {"ignored": n_ignored}
        if n_removed := np.count_nonzero(~steps.kept):
            counts["removed"] = int(n_removed)
        n_changed = (~np.isnan(steps.lambdas)).any(axis=0).sum()
        if set(steps.steps) & (TITLES.keys() - POWERS.keys()):
            n_changed = len(steps.numeric_inputs)
        n_variables = n_changed + n_removed + n_ignored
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
    frame, steps = _read_table(x, "x"), read_steps(method, "method")
    options = Options(
        check_number("thresh", thresh, 0, 1),
        None if pcaComp is None else check_count("pcaComp", pcaComp, 1),
        check_count("k", k, 1),
        check_number("freqCut", freqCut),
        check_number("uniqueCut", uniqueCut),
        check_number("cutoff", cutoff, 0, 1),
    )
    if not (is_numeric := _are_numeric(frame)).any():
        raise DataError("x has no numeric column. To turn factors into numbers, use dummyVars().")
    gaps = frame.isna().to_numpy().T
    columns = np.where(gaps, np.nan, np.zeros(gaps.shape))  # Of labels, only the gaps count.
    columns[is_numeric] = _numbers(frame.loc[:, is_numeric])
    found = Preprocessing.estimate(steps, columns, is_numeric, frame.columns, options)
    return PreProcess(found, frame.columns, int(np.sum(~gaps[found.kept].any(axis=0))), options)


def _read_table(x: Any, argument: str) -> pd.DataFrame:
    frame = as_frame(x, argument)
    if frame.columns.has_duplicates:
        raise DataError(f"{argument} has two columns of one name. Rename one.")
    return frame


def _are_numeric(frame: pd.DataFrame) -> Flags:
    return np.array([dtype.kind in "fiu" for dtype in frame.dtypes], bool)


def _numbers(frame: pd.DataFrame) -> Floats:
    return frame.to_numpy(np.float64, na_value=np.nan).T
