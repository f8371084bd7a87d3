"""What the fits of `lm` and `glm` share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_number, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import counted, listing
from rtree.columns.source import Source
from rtree.frame.model_frame import ModelFrame
from rtree.frame.rows import read_numbers
from rtree.models.fit import Fit, ranked
from rtree.models.glm.design import Design
from rtree.models.glm.families import Family
from rtree.models.glm.outcome import read_outcome
from rtree.models.predictions import as_numbers
from rtree.printing.matrix import Matrix, NamedVector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ResidualType = Literal["deviance", "pearson", "working", "response"]
ALIAS_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinearFit(Fit):
    """A fit of `lm` or `glm`. Its attributes have R's names, with dots as underscores."""

    family: Family
    design: Design
    # For two classes, the codes of the other class and of the event. Otherwise empty.
    class_codes: tuple[int, ...]
    # NaN for an aliased column.
    estimates: Floats
    # See `irls.uncertainty`.
    inverse_triangle: Floats
    aliases: Floats
    column_means: Floats
    column_spreads: Floats
    dispersion: float
    deviance: float
    null_deviance: float
    aic: float
    df_residual: int
    df_null: int
    n_dropped: int
    has_weights: bool
    has_offset_vector: bool

    @property
    def coefficients(self) -> pd.Series:
        """The estimates by R's names, with NaN for aliased terms."""
        return NamedVector(self.estimates, index=list(self.design.column_names), copy=True)

    @property
    def variables_used(self) -> Ints:
        return np.arange(len(self.schema.predictors))

    @property
    def variable_importance(self) -> pd.Series:
        """The root of Wald's statistic for the coefficients that involve each predictor.

        For a predictor with one coefficient, that is the size of its z or t value.
        """
        covariance, statistics = self.vcov.to_numpy(), np.zeros(len(self.schema.names))
        for variable, columns in self.design.columns_by_variable().items():
            own = [column for column in columns if not np.isnan(self.estimates[column])]
            errors = np.sqrt(covariance[own, own])
            if own and np.all(np.isfinite(errors) & (errors > 0)):
                ratios = self.estimates[own] / errors
                correlation = covariance[np.ix_(own, own)] / np.outer(errors, errors)
                statistics[variable] = ratios @ np.linalg.lstsq(correlation, ratios)[0]
        return ranked(np.sqrt(statistics), self.schema.names)

    @property
    def rank(self) -> int:
        return len(self.inverse_triangle)

    @property
    def fitted_values(self) -> pd.Series:
        return self.predict(type="response")

    @property
    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients, with NaN for aliased terms."""
        names, kept = list(self.design.column_names), ~np.isnan(self.estimates)
        covariance = np.full((len(names), len(names)), np.nan)
        unscaled = self.inverse_triangle @ self.inverse_triangle.T
        covariance[np.ix_(kept, kept)] = self.dispersion * unscaled
        return Matrix(covariance, index=names, columns=names)

    def outputs(self, x: Floats, n_jobs: int | None = None) -> Floats:
        """Any offset is taken as 0."""
        with np.errstate(all="ignore"):
            means = self.family.mean(self.design.times(x, self.estimates))
        return self._by_class(means) if self.class_codes else means[:, None]

    def _by_class(self, of_event: Floats) -> Floats:
        probabilities = np.zeros((len(of_event), len(self.classes)))
        probabilities[:, list(self.class_codes)] = np.column_stack([1 - of_event, of_event])
        probabilities[np.isnan(of_event)] = np.nan
        return probabilities

    @checked
    def residuals(
        self,
        type: ResidualType = "deviance",
        *,
        data: Any = None,
        weights: Any = None,
        offset: Any = None,
    ) -> pd.Series:
        """Return the residuals of the training rows.

        Args:
            type: ``"deviance"``, ``"pearson"``, ``"working"`` or ``"response"``.
            data: The labelled rows, for a loaded model.
            weights: Their weights, if the fit had any.
            offset: Their offset, if the fit was given its own as a vector.
        """
        check_choice("type", type, ("deviance", "pearson", "working", "response"))
        return self._residuals(self._labelled_rows(data, weights, offset), type)[1]

    def _plot_effects(self, ax: "Axes | None") -> "Axes":
        from rtree.plots.glm import plot_effects

        shown = np.flatnonzero(~np.isnan(self.estimates))[self.design.intercept and self.rank > 1 :]
        tests, spreads = self._tests().iloc[shown], self.column_spreads[shown]
        estimates, errors = tests.to_numpy()[:, :2].T
        return plot_effects(list(tests.index), estimates, errors, spreads, self._link_scale(), ax)

    def _event(self) -> str | None:
        return self.response.levels[self.class_codes[1]] if self.class_codes else None

    def _link_scale(self) -> str:
        link, name = self.family.link, self.response.name
        outcome = f"{name} = {self._event()}" if self.class_codes else name
        if link == "logit":
            return f"log-odds of {outcome}"
        mean = f"P({outcome})" if self.class_codes else name
        return mean if link == "identity" else f"{link} of {mean}"

    def _tests(self) -> pd.DataFrame:
        from scipy import special

        estimates, errors = self.coefficients, np.full(len(self.estimates), np.nan)
        errors[~np.isnan(self.estimates)] = np.hypot.reduce(
            self.inverse_triangle, axis=1, initial=0
        )
        errors *= np.sqrt(self.dispersion)
        ratios = estimates / errors
        if self.family.estimates_dispersion:
            letter, tail = "t", special.stdtr(self.df_residual, -ratios.abs())
        else:
            letter, tail = "z", special.ndtr(-ratios.abs())
        titles = ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]
        table = np.column_stack([estimates, errors, ratios, 2 * tail])
        return pd.DataFrame(table, index=estimates.index, columns=titles)

    def _rows_to_predict(
        self, newdata: Any, offset: Any, unseen: str
    ) -> tuple[Floats, Floats | float, pd.Index]:
        if newdata is None:
            if self.training is None:
                raise ArgumentError("A loaded model holds no training rows. Pass newdata=.")
            rows = self.training
            return rows.x, 0.0 if rows.offset is None else rows.offset, rows.index
        scope = self.schema.open(newdata)
        x = self.schema.encode_predictors(scope, None, unseen)
        self._warn_if_not_estimable(x)
        own = self.schema.encode_offset(scope)
        offsets = self._given_offset(offset, scope.source) + (0.0 if own is None else own)
        return x, offsets, scope.source.index

    def _given_offset(self, offset: Any, source: Source) -> Floats:
        if self.has_offset_vector == (offset is None):
            raise ArgumentError(
                "The fit's offset was a vector, which other rows cannot supply. Pass theirs as "
                "offset=, or fit with offset(...) in the formula."
                if self.has_offset_vector
                else "offset= is only for a fit whose own offset was given as a vector."
            )
        if offset is None:
            return np.zeros(len(source.index))
        return read_numbers(offset, "offset", source)

    def _labelled_rows(self, data: Any, weights: Any, offset: Any) -> ModelFrame:
        rows = self.training_rows(data, "Computing residuals")
        if data is None:
            return rows
        if self.has_weights and weights is None:
            raise ArgumentError("The fit has weights. Call residuals(data=..., weights=...).")
        source = Source(data)
        own = 0.0 if rows.offset is None else rows.offset
        given = None if weights is None else read_numbers(weights, "weights", source)[rows.rows]
        offsets = self._given_offset(offset, source)[rows.rows] + own
        return replace(rows, weights=given, offset=offsets)

    def _residuals(self, rows: ModelFrame, type: str) -> tuple[Floats, pd.Series]:
        """Return the linear predictor and the residuals."""
        y, weights, _ = read_outcome(rows, self.family, self.class_codes)
        eta = self.design.times(rows.x, self.estimates)
        eta += 0.0 if rows.offset is None else rows.offset
        mu = self.family.mean(eta)
        values = y - mu
        if self.family.name == "gaussian" and type in ("deviance", "pearson"):
            values *= np.sqrt(weights)
        elif type == "deviance":
            values = self.family.model.resid_dev(y, mu, weights)
        elif type == "pearson":
            values *= np.sqrt(weights / self.family.model.variance(mu))
        elif type == "working" and self.family.link != "identity":
            values /= self.family.slope(eta)
        return eta, as_numbers(values, self.response, rows.index)

    def _link_errors(self, x: Floats) -> Floats:
        errors, kept = np.empty(x.shape[1]), ~np.isnan(self.estimates)
        for rows, matrix in self.design.blocks(x):
            errors[rows] = np.linalg.norm(self.inverse_triangle.T @ matrix[kept], axis=0)
        return errors * np.sqrt(self.dispersion)

    def _term_table(self, x: Floats, index: pd.Index) -> pd.DataFrame:
        """Return each term's part, centred as in R when there is an intercept."""
        known = np.nan_to_num(self.estimates)
        centres = self.column_means * self.design.intercept
        parts = np.empty((x.shape[1], len(self.design.terms)))
        for rows, matrix in self.design.blocks(x):
            products = (matrix - centres[:, None]) * known[:, None]
            for term, columns in enumerate(self.design.term_columns):
                parts[rows, term] = products[columns].sum(axis=0)
        table = pd.DataFrame(parts, index=index, columns=list(self.design.term_labels))
        table.attrs["constant"] = float(centres @ known)
        return table

    def _warn_if_not_estimable(self, x: Floats) -> None:
        aliased, count = np.isnan(self.estimates), 0
        if not aliased.any():
            return
        for _, matrix in self.design.blocks(x):
            with np.errstate(all="ignore"):
                misses = np.abs(matrix[aliased] - self.aliases.T @ matrix[~aliased])
                sizes = np.abs(self.aliases.T) @ np.abs(matrix[~aliased])
            sizes += (np.abs(self.column_means) + self.column_spreads)[aliased, None]
            count += int(np.any(misses > ALIAS_TOLERANCE * sizes, axis=0).sum())
        if count:
            names = listing(self.coefficients.index[aliased].tolist())
            warn(
                f"The predictions for {counted(count, 'row')} are doubtful: they depend on "
                f"coefficients that the training rows could not determine, among {names}."
            )


def check_level(level: object) -> float:
    if not 0 < (share := check_number("level", level)) < 1:
        raise ArgumentError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    return share
