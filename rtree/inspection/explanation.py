"""The result of `explain`."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.base.messages import counted
from rtree.base.threads import spans
from rtree.printing.phrases import ShownColumn, phrases, readable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A value within this share of its row's largest, or of the baseline, is a rounding error.
NEGLIGIBLE = 1e-12
ROWS_PER_BLOCK = 8192


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """What `explain` returns: `baseline` and a row of `values` add up to the row's prediction.

    Attributes:
        values: The Shapley values, with the rows' index and a column per variable.
        baseline: The prediction when nothing is known of a row.
        event: The class that is explained, or None for a regression.
        scale: What the numbers measure, such as "probability of churn = yes".
        prediction: Each row's prediction on that scale.

    Methods:
        reasons, plot
    """

    values: pd.DataFrame
    baseline: float
    event: Any
    scale: str
    # The rows' own values, for the columns that can have an effect.
    _columns: dict[str, ShownColumn]

    @property
    def prediction(self) -> pd.Series:
        """Each row's prediction on the `scale`."""
        return (self.baseline + self.values.sum(axis=1, skipna=False)).rename(self.scale)

    @checked
    def reasons(self, k: int = 3) -> pd.DataFrame:
        """Return in words the `k` values that raise each row's prediction most.

        The columns are `reason_1`, the strongest, to `reason_k`. What lowers the prediction is no
        reason, so a row may have fewer, and then has empty text.
        """
        k = check_count("k", k, 1, max(len(self._columns), 100))
        names = list(self._columns)
        strongest = _strongest(self.values[names].to_numpy().T, k, abs(self.baseline))
        order = np.argsort(strongest, axis=None, kind="stable")
        starts = np.searchsorted(strongest.ravel()[order], np.arange(len(names) + 1))
        codes, texts = np.zeros(strongest.size, np.intp), [""]
        for name, start, stop in zip(names, starts[:-1], starts[1:], strict=True):
            cells = order[start:stop]
            positions, own = phrases(name, self._columns[name], cells % len(self.values))
            codes[cells] = len(texts) + positions
            texts += own
        words = pd.Series(texts).array
        by_rank = enumerate(codes.reshape(strongest.shape), start=1)
        return pd.DataFrame(
            {f"reason_{n}": words.take(own) for n, own in by_rank}, self.values.index
        )

    @checked
    def plot(
        self,
        row: Hashable | None = None,
        *,
        n_var: int = 10,
        main: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw one row as a waterfall from the baseline to its prediction, or all as a beeswarm.

        Args:
            row: A label of the rows' index. By default all rows are drawn, or the only one.
            n_var: How many variables to draw. The others are added up.
            main: The title.
            ax: Axes to draw on.
        """
        from rtree.plots.explanation import plot_beeswarm, plot_waterfall

        n_var, names = check_count("n_var", n_var, 1), self.values.columns
        if row is None and len(self.values) != 1:
            values = self.values.to_numpy()
            if np.isnan(values).all():
                raise ArgumentError("No row has a prediction, so there is nothing to draw.")
            columns = [self._columns.get(name) for name in names]
            labels = list(map(readable, names))
            return plot_beeswarm(values, labels, columns, self.scale, n_var, main, ax)
        position = 0 if row is None else self._position(row)
        values = self.values.iloc[position].to_numpy()
        if not np.isfinite(values).all():
            raise ArgumentError("This row has no prediction, so there is nothing to draw.")
        labels = [self._phrase(name, position) for name in names]
        return plot_waterfall(values, labels, self.baseline, self.scale, n_var, main, ax)

    def __repr__(self) -> str:
        heading = f"Shapley values of {counted(len(self.values), 'row')}, in {self.scale}"
        with pd.option_context("display.max_rows", 10, "display.precision", 4):
            return f"{heading}\nBaseline: {self.baseline:.4g}\n\n{self.values!r}"

    def _position(self, row: Hashable) -> int:
        index = self.values.index
        found = np.arange(len(index))[index.get_loc(row)] if row in index else []
        if np.size(found) != 1:
            raise ArgumentError(
                f"row must be the label of one row, but {np.size(found)} rows have {row!r}. "
                "To pick one by position, use explain(fit, newdata.iloc[[position]]).plot()."
            )
        return int(np.ravel(found)[0])

    def _phrase(self, name: str, position: int) -> str:
        if name not in self._columns:
            return readable(name)
        return phrases(name, self._columns[name], np.array([position]))[1][0]


def _strongest(values: Floats, k: int, size: float) -> Ints:
    """Return ``variables[rank, row]`` of the largest positive ``values[variable, row]``, or -1."""
    found = np.full((k, values.shape[1]), -1, np.int16 if len(values) < 2**15 else np.int32)
    for rows in spans(values.shape[1] if len(values) else 0, ROWS_PER_BLOCK):
        own = slice(rows.start, rows.stop)
        block, lines = values[:, own].T.copy(), np.arange(len(rows))
        least = NEGLIGIBLE * np.abs(values[:, own]).max(axis=0, initial=size)
        for rank in range(min(k, len(values))):
            best = block.argmax(axis=1)
            found[rank, own] = np.where(block[lines, best] > least, best, -1)
            block[lines, best] = -np.inf
    return found
