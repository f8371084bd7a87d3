"""The result of `confusionMatrix` for a fit of `train`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Ints
from rtree.evaluation.confusion import confusionMatrix
from rtree.frame.schema import Response
from rtree.printing.tuning import format_resampled_confusion

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class ResampledConfusion:
    """The held-out classes of the chosen setting, over all resamples."""

    counts: Ints
    response: Response
    norm: str
    B: int  # the number of resamples
    resampling: str

    @property
    def table(self) -> pd.DataFrame:
        """Percentages of all rows, counts per resample or counts; a row per predicted class."""
        scale = {"overall": 100 / self.counts.sum(), "average": 1 / self.B, "none": 1}[self.norm]
        classes = self.response.dtype.categories
        titles = classes.rename("Prediction"), classes.rename("Reference")
        return pd.DataFrame(self.counts * scale, *titles)

    @property
    def accuracy(self) -> float:
        """Over all held-out rows together, so it can differ from the mean in ``results``."""
        return float(np.trace(self.counts) / self.counts.sum())

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the counts, shaded by their share of each actual class."""
        return confusionMatrix(replace(self, norm="none").table).plot(ax=ax)

    def __repr__(self) -> str:
        cells, levels = self.table.to_numpy(), self.response.levels
        return format_resampled_confusion(self.resampling, self.norm, cells, levels, self.accuracy)
