"""A fitted linear model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from rtree.base.arguments import check_choice, check_flag, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, warn
from rtree.columns.source import Source
from rtree.frame.rows import check_weights, read_numbers
from rtree.frame.schema import Unseen
from rtree.models.glm.families import Family
from rtree.models.glm.linear_fit import LinearFit, check_level
from rtree.models.glm.new_rows import rows_to_predict
from rtree.models.predictions import as_numbers, check_type
from rtree.printing.lm import LmOverview, LmSummary, format_fit, format_summary
from rtree.printing.matrix import Matrix

if TYPE_CHECKING:
    import pandas as pd

GAUSSIAN = Family("gaussian", "identity")
# Residuals this small, beside the response, are rounding error.
ROUNDING = 4e-15
INTERVALS = ("none", "confidence", "prediction")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LmFit(LinearFit):
    """What `lm` returns. Its attributes have R's names, with dots as underscores.

    Attributes:
        sigma: The residual standard error.
    """

    has_unequal_weights: bool
    # Of the weighted residuals: the least, the three quartiles and the greatest.
    residual_quartiles: Floats

    is_lm: ClassVar[bool] = True

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return float(np.sqrt(self.dispersion))

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: Literal["response", "terms"] = "response",
        se_fit: bool = False,
        interval: str = "none",
        level: float = 0.95,
        *,
        weights: Any = None,
        offset: Any = None,
        unseen: Unseen = "warn",
    ) -> Any:
        """Predict each row. One with a missing value or an unseen level gets NaN.

        Args:
            newdata: The rows to predict. By default, the training rows.
            type: ``"response"``, or ``"terms"`` for each term's part of it.
            se_fit: Whether to return the columns ``fit`` and ``se_fit``.
            interval: ``"confidence"`` (for the mean) or ``"prediction"`` (for one more row), or
                their first letters, returns the columns ``fit``, ``lwr`` and ``upr``.
            level: The interval's coverage.
            weights: The rows' inverse variances, for a prediction interval.
            offset: The new rows' offset, if the fit was given its own as a vector.
            unseen: Whether a level that the fit never saw is a warning or an error.

        Returns:
            A Series, or a data frame if there are several values for each row.
        """
        from scipy import special

        check_type(type, ("response", "terms"), self.response)
        begun = (own for own in INTERVALS if interval and own.startswith(str(interval)))
        interval = check_choice("interval", next(begun, interval), INTERVALS)
        upper = (1 + check_level(level)) / 2
        is_table = check_flag("se_fit", se_fit) or interval != "none"
        if is_table and type == "terms":
            raise ArgumentError('se_fit and interval need type="response".')
        x, offsets, index = rows_to_predict(self, newdata, offset, unseen)
        with np.errstate(all="ignore"):
            if type == "terms":
                return self._term_table(x, index)
            values = self.design.times(x, self.estimates) + offsets
            if not is_table:
                return as_numbers(values, self.response, index)
            columns, errors = {"fit": values}, self._link_errors(x)
            if interval != "none":
                noise = self._noise(newdata, weights) if interval == "prediction" else 0.0
                margins = special.stdtrit(self.df_residual, upper) * np.hypot(errors, noise)
                columns |= {"lwr": values - margins, "upr": values + margins}
        return Matrix(columns | ({"se_fit": errors} if se_fit else {}), index=index)

    @checked
    def residuals(
        self,
        type: Literal["working", "response", "deviance", "pearson"] = "working",
        *,
        data: Any = None,
        weights: Any = None,
        offset: Any = None,
    ) -> "pd.Series":
        """Return the response less the fitted values.

        Args:
            type: ``"deviance"`` and ``"pearson"`` multiply by the roots of the weights.
            data: The labelled rows, for a loaded model.
            weights: Their weights, if the fit was given its own as a vector.
            offset: Their offset, likewise.
        """
        return super().residuals(type, data=data, weights=weights, offset=offset)

    @checked
    def summary(self) -> LmSummary:
        """Return R's summary, which has ``coefficients``, ``r_squared``, ``sigma`` and more."""
        overview = LmOverview(*(getattr(self, name) for name in LmOverview._fields))
        residuals = None if self.training is None else self.residuals("pearson")
        with np.errstate(all="ignore"):
            mean = self.column_means @ np.nan_to_num(self.estimates)
            if self.sigma < ROUNDING * np.hypot(mean, np.sqrt(self.null_deviance / self.nobs)):
                warn("The fit is perfect but for rounding, so its errors and tests mean nothing.")
            unscaled = self.inverse_triangle @ self.inverse_triangle.T
            return format_summary(overview, self.coefficient_tests(), unscaled, residuals)

    def __repr__(self) -> str:
        return format_fit(self.call, self.estimates, self.design.column_names)

    def _noise(self, newdata: Any, weights: Any) -> Floats | float:
        """Return the standard deviation of each predicted row about its mean."""
        if newdata is None:
            if weights is not None:
                raise ArgumentError("weights= is for newdata. The training rows have their own.")
            weights = self.training_rows(None, "Predicting").weights
        elif weights is not None:
            check_weights(weights := read_numbers(weights, "weights", Source(newdata, "newdata")))
        elif self.has_weights:
            warn("The fit has weights, and the intervals take the new rows' as 1. Pass weights=.")
        return self.sigma if weights is None else self.sigma / np.sqrt(weights)
