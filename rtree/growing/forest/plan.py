"""What a forest is grown from. The caller has validated all of it."""

from dataclasses import dataclass

import numpy as np

from rtree.base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class ForestData:
    """The coded rows. An unsupervised forest tells them (class 0) from as many synthetic ones."""

    x: Floats  # [variable, row]
    n_levels: Ints  # of each unordered factor; 0 for every other variable
    y: Floats | None  # class codes or numbers; None when unsupervised
    n_classes: int  # 0 for regression, 2 when unsupervised
    centre: float = 0.0  # the mean of a numeric y; trees are grown on y - centre
    x_test: Floats | None = None
    y_test: Floats | None = None

    @property
    def n_rows(self) -> int:
        """The rows that a tree samples from, synthetic ones included."""
        return int(self.x.shape[1]) * (2 if self.y is None else 1)

    def targets(self) -> Floats:
        """Return what the trees learn for each of `n_rows`."""
        if self.y is None:
            return np.repeat([0.0, 1.0], self.x.shape[1])
        return self.y - self.centre if self.centre else self.y


@dataclass(frozen=True, eq=False, kw_only=True)
class ForestPlan:
    """The options, with every default filled in."""

    ntree: int
    mtry: int
    nodesize: int
    sample_sizes: Ints  # one entry, or one per stratum
    cutoff: Floats  # one per class; empty for regression
    maxnodes: int | None = None
    replace: bool = True
    strata: Ints | None = None  # each row's stratum, when there are several sample sizes
    sample_weights: Floats | None = None
    class_priors: Floats | None = None  # R's classwt, as given
    importance: bool = False
    local_importance: bool = False
    n_permutations: int = 1  # always 1 for classification
    proximity: bool = False
    oob_proximity: bool = False
    correct_bias: bool = False
    keep_forest: bool = True
    keep_inbag: bool = False
