"""A fitted generalised linear model."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, checked
from rtree.base.errors import ArgumentError
from rtree.base.score_events import with_event
from rtree.frame.schema import Unseen
from rtree.models.glm.linear_fit import LinearFit
from rtree.models.glm.new_rows import rows_to_predict
from rtree.models.predictions import as_class_table, as_classes, as_numbers, check_type
from rtree.printing.glm import GlmOverview, GlmSummary, format_fit, format_summary

PredictionType = Literal["link", "response", "terms", "class", "prob"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GlmFit(LinearFit):
    """What `glm` returns. Its attributes have R's names, with dots as underscores.

    Attributes:
        positive: Of two classes, the one whose probability is modelled. Otherwise None.
        linear_predictors: Each training row's fitted value on the scale of the link.
        iter: The number of iterations.
        converged: Whether they converged.
    """

    iter: int
    converged: bool

    @property
    def positive(self) -> Any:
        """The class whose probability is modelled, or None."""
        return self.response.value(self.class_codes[1]) if self.class_codes else None

    @property
    def linear_predictors(self) -> pd.Series:
        return self.predict(type="link")

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: PredictionType = "link",
        se_fit: bool = False,
        *,
        offset: Any = None,
        unseen: Unseen = "warn",
    ) -> Any:
        """Predict each row. One with a missing value or an unseen level gets NaN.

        Args:
            newdata: The rows to predict. By default, the training rows.
            type: ``"link"``, ``"response"`` (for two classes, the event's probability),
                ``"terms"`` (each term's part of the link), ``"class"`` or ``"prob"``.
            se_fit: Whether to return the columns ``fit`` and ``se_fit``, for link or response.
            offset: The new rows' offset, if the fit was given its own as a vector.
            unseen: Whether a level that the fit never saw is a warning or an error.

        Returns:
            A Series, or a data frame if there are several values for each row.
        """
        response = self.response
        check_type(type, ("link", "response", "terms", "class", "prob"), response)
        if check_flag("se_fit", se_fit) and type not in ("link", "response"):
            raise ArgumentError('se_fit needs type="link" or type="response".')
        x, offsets, index = rows_to_predict(self, newdata, offset, unseen)
        with np.errstate(all="ignore"):
            if type == "terms":
                return self._term_table(x, index)
            eta = self.design.times(x, self.estimates) + offsets
            values = eta if type == "link" else self.family.mean(eta)
            if se_fit:
                errors = self._link_errors(x) * (1 if type == "link" else self.family.slope(eta))
                return pd.DataFrame({"fit": values, "se_fit": np.abs(errors)}, index=index)
        if type in ("link", "response"):
            scores, codes = as_numbers(values, response, index), self.class_codes
            return with_event(scores, response.levels[codes[1]]) if codes else scores
        probabilities = self._by_class(values)
        if type == "prob":
            return as_class_table(probabilities, response, index)
        likeliest = np.where(np.isnan(values), -1, probabilities.argmax(axis=1))
        return as_classes(likeliest, response, index)

    @checked
    def summary(self) -> GlmSummary:
        """Return R's summary. Its ``coefficients`` attribute is the table of tests."""
        return format_summary(self._overview(), self.coefficient_tests())

    def __repr__(self) -> str:
        return format_fit(self._overview(), self.estimates, self.design.column_names)

    def _overview(self) -> GlmOverview:
        shared = {name: getattr(self, name) for name in GlmOverview._fields[3:]}
        return GlmOverview(self.family.name, self.response.name, self._event(), **shared)
