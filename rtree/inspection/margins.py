"""`margin`: how clearly the vote favours each row's own class."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, checked
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import listing
from rtree.columns.levels import code_levels
from rtree.columns.source import Source, as_pandas
from rtree.frame.rows import read_vector
from rtree.models.fit import Fit
from rtree.plots.parameters import graphical
from rtree.rcompat.labels import label_of
from rtree.trees.combination import vote_shares

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Margins(pd.Series):
    """The result of `rtree.margin`: a Series with each row's margin.

    Attributes:
        observed: Each row's class.

    Methods:
        plot
    """

    _metadata: ClassVar[list[str]] = ["_name", "observed"]
    observed: pd.Categorical

    @graphical
    def plot(self, *, sort: bool = True, ax: "Axes | None" = None) -> "Axes":
        """Draw the margins, coloured by class.

        Args:
            sort: Whether they are in ascending order.
            ax: The Axes to draw on.
        """
        from rtree.plots.forest_rows import plot_margins

        return plot_margins(self.to_numpy(), self.observed, ax, check_flag("sort", sort))


@checked
def margin(x: Any, observed: Any = None) -> Margins:
    """Return each row's share of votes for its own class, less the largest share of any other.

    Under a majority vote, a row is classified rightly if its margin is positive.
    ``plot(margin(x))`` draws the margins.

    Args:
        x: A classifier, or a frame of votes or probabilities with a column per class. A fit
            scores its training rows: out of bag, if it is a forest or bagged trees.
        observed: Each row's class, which a fit knows already.

    >>> import rtree as rt
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), seed=1)
    >>> float(rt.margin(forest).iloc[0])
    1.0
    """
    if isinstance(x, Fit):
        votes, codes = _own_votes(x)
        if observed is not None and not (
            len(observed) == len(codes) and np.array_equal(_given_votes(votes, observed)[1], codes)
        ):
            raise ArgumentError(
                "A fit's margins are for its training rows, but observed holds other classes. "
                'Leave it out or, for other rows, pass predict(fit, rows, type="prob") as x.'
            )
    else:
        votes, codes = _given_votes(as_pandas(x, "x"), observed)
    shares, rows = vote_shares(votes.to_numpy(np.float64)), np.arange(len(codes))
    own = shares[rows, codes]
    shares[rows, codes] = -np.inf
    margins = Margins(own - shares.max(axis=1), votes.index, name="margin")
    margins.observed = pd.Categorical.from_codes(codes, votes.columns)
    return margins


def _own_votes(fit: Fit) -> tuple[pd.DataFrame, Any]:
    y = fit.training_responses
    if y is None:
        raise ArgumentError(
            "This model does not hold its rows' classes, which a file keeps only for a forest "
            "saved with rows=True. "
            'Use margin(predict(fit, data, type="prob"), observed).'
        )
    return fit.predict_probabilities(), y.astype(np.intp)


def _given_votes(votes: pd.DataFrame, observed: Any) -> tuple[pd.DataFrame, Any]:
    if observed is None:
        raise ArgumentError("margin() needs each row's class beside the votes. Pass observed=.")
    if votes.shape[1] < 2 or not all(dtype.kind in "iuf" for dtype in votes.dtypes):
        raise DataError("x must hold votes or probabilities, with a column for each class.")
    source, classes = Source(votes, "x"), tuple(map(label_of, votes.columns))
    column = read_vector(observed, "observed", source)
    codes = code_levels(column, classes, "observed", [])
    if np.isnan(codes).any():
        raise DataError(f"Every value of observed must be a column of x: {listing(classes)}.")
    return votes, codes.astype(np.intp)
