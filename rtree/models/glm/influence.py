"""How far each row lies from a linear model, and how much it moves it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.models.glm.outcome import read_outcome
from rtree.models.glm.refitting import with_rows

if TYPE_CHECKING:
    from rtree.models.glm.linear_fit import LinearFit

# A leverage this near 1 is 1: the row has a coefficient to itself.
LEVERAGE_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Influence:
    """The measures of the rows whose weight is above 0."""

    fit: "LinearFit"
    index: pd.Index
    eta: Floats
    # The response less its mean, and the two weighted kinds of residual.
    errors: Floats
    deviance: Floats
    pearson: Floats
    leverage: Floats

    @classmethod
    def of(cls, fit: "LinearFit", data: object, purpose: str) -> Self:
        fit = with_rows(fit, data, purpose)
        rows = fit.training_rows(None, purpose)
        outcome = read_outcome(rows, fit.family, fit.class_codes)
        eta = fit.linear_predictor(rows)
        residuals = (
            fit.family.residuals(kind, outcome.y, eta, outcome.weights)
            for kind in ("response", "deviance", "pearson")
        )
        weights = outcome.weights if fit.working_weights is None else fit.working_weights
        leverage = weights * np.square(fit.unscaled_errors(rows.x))
        leverage[leverage > 1 - LEVERAGE_ROUNDING] = 1
        used = outcome.weights > 0
        return cls(fit, rows.index[used], *(own[used] for own in (eta, *residuals, leverage)))

    def standardized(self, residuals: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return residuals / np.sqrt(self.fit.dispersion * self._remainder)

    @property
    def studentized(self) -> Floats:
        """Each residual as a fit without its row would measure it."""
        fit, squares, remainder = self.fit, np.square(self.deviance), self._remainder
        change = squares + self.leverage * np.square(self.pearson) / remainder
        with np.errstate(all="ignore"):
            if fit.family.estimates_dispersion:
                change /= (squares.sum() - squares / remainder) / (fit.df_residual - 1 or np.nan)
            return np.sign(self.deviance) * np.sqrt(change)

    @property
    def cooks_distance(self) -> Floats:
        share = self.leverage / self._remainder / (self.fit.rank or np.nan)
        return np.square(self.standardized(self.pearson)) * share

    @property
    def _remainder(self) -> Floats:
        return np.where(self.leverage < 1, 1 - self.leverage, np.nan)
