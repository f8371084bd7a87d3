"""What the fits of `lm` and `glm` share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_number, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, NotExpressibleError
from rtree.formulas.terms import Term
from rtree.formulas.update import expand_dot
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import node_of
from rtree.models.attribution import Attribution, ShapleyRequest
from rtree.models.fit import Fit, check_kind, ranked
from rtree.models.glm import shapley
from rtree.models.glm.design import Design
from rtree.models.glm.families import Family
from rtree.models.glm.new_rows import labelled_rows
from rtree.models.glm.outcome import read_outcome
from rtree.models.predictions import as_numbers
from rtree.printing.matrix import Frame, Matrix, NamedVector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.sql.query import Query

ResidualType = Literal["deviance", "pearson", "working", "response"]

OFFSET_VECTOR = (
    "The fit's offset was a vector, which other rows cannot supply. "
    "Fit with offset(...) in the formula."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinearFit(Fit):
    """A fit of `lm` or `glm`. Its attributes have R's names, with dots as underscores.

    Attributes:
        coefficients: The estimates, by R's names. An aliased one, whose column repeats others, is
            NaN.
        vcov: Their covariance matrix.
        fitted_values: The fitted mean of each training row.
        deviance, null_deviance: The deviance of the model, and of one without predictors.
        df_residual, df_null: The degrees of freedom of those two.
        aic: Akaike's information criterion.
        rank: The number of coefficients that are not aliased.
        nobs: The number of rows that were fitted.
        formula: The formula as R shows it, with its ``.`` written out.
        anova: For a result of `rtree.step`, the table of the steps that led to it.

    Methods:
        residuals
    """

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
    # What `step` changed, with the residual degrees of freedom, deviance and AIC after it.
    steps: tuple[tuple[str, int, float, float], ...] = ()
    # Each row's weight in a glm's last iteration. A loaded fit has none.
    working_weights: Floats | None = None
    # The means of `shapley.margins_of` the design. Filled in when the training rows go.
    margin_means: dict[str, Floats] | None = None

    is_lm: ClassVar[bool] = False

    @property
    def terms(self) -> tuple[Term, ...]:
        predictors = self.schema.predictors
        return tuple(
            tuple(node_of(predictors[coding.position]) for coding in term)
            for term in self.design.terms
        )

    @property
    def formula(self) -> str:
        """The formula as R shows it, with its ``.`` written out."""
        plain = [own.name for own in self.schema.predictors if not own.expression]
        order = data.columns if isinstance(data := self.arguments.get("data"), pd.DataFrame) else ()
        return expand_dot(self.schema.formula, plain, list(map(str, order)))

    @property
    def nobs(self) -> int:
        return self.df_residual + self.rank

    @property
    def anova(self) -> Frame:
        """The changes by which `step` reached this fit."""
        if not self.steps:
            raise ArgumentError("Only a fit from step() has a path. For its tests, use anova(fit).")
        labels, left, deviances, aics = zip(*self.steps, strict=True)
        columns = {
            "Step": labels,
            "Df": np.diff(left, prepend=np.nan),
            "Deviance": np.abs(np.diff(deviances, prepend=np.nan)),
        }
        columns |= {"Resid. Df": left, "Resid. Dev": deviances, "AIC": aics}
        return Frame(columns, range(1, len(labels) + 1))

    @property
    def standard_errors(self) -> Floats:
        errors = np.full(len(self.estimates), np.nan)
        errors[~np.isnan(self.estimates)] = np.hypot.reduce(
            self.inverse_triangle, axis=1, initial=0
        )
        return errors * np.sqrt(self.dispersion)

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

    @property
    def has_link(self) -> bool:
        return True

    def class_scores(
        self, x: Floats, offset: Floats | None = None, n_jobs: int | None = None
    ) -> Floats:
        if self.has_offset_vector:
            raise ArgumentError(OFFSET_VECTOR)
        links, (other, event) = np.full((x.shape[1], len(self.classes)), -np.inf), self.class_codes
        with np.errstate(all="ignore"):
            eta = self.design.times(x, self.estimates)
            links[:, other], links[:, event] = 0, eta if offset is None else eta + offset
        return links

    def shapley_values(self, x: Floats, request: ShapleyRequest) -> Attribution:
        return shapley.attribution(self, x, request)

    @cached_property
    def known_margin_means(self) -> dict[str, Floats] | None:
        if self.training is None:
            return self.margin_means
        return shapley.mean_columns(shapley.margins_of(self.design), self.training.x)

    def probabilities_of_scores(self, scores: Floats) -> Floats:
        other, event = self.class_codes
        return self._by_class(self.family.mean(scores[:, event] - scores[:, other]))

    def _write_sql(self, query: "Query") -> str:
        if self.has_offset_vector:
            raise NotExpressibleError(OFFSET_VECTOR)
        first = int(self.design.intercept)
        intercept, slopes = float(np.nansum(self.estimates[:first])), self.estimates[first:]
        terms = self.design.parts(self.schema.predictors)
        return query.of_linear_model(intercept, terms, slopes, self.family.link, self.class_codes)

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
            weights: Their weights, if the fit was given its own as a vector.
            offset: Their offset, likewise.
        """
        check_choice("type", type, ("deviance", "pearson", "working", "response"))
        rows = labelled_rows(self, data, weights, offset)
        y, weights, _ = read_outcome(rows, self.family, self.class_codes)
        values = self.family.residuals(type, y, self.linear_predictor(rows), weights)
        return as_numbers(values, self.response, rows.index)

    @checked
    def plot(self, which: Any = None, *, id_n: int = 3, data: Any = None, ax: Any = None) -> "Axes":
        """Draw R's diagnostic plots, or the effects with their 95% intervals.

        Args:
            which: One or more of R's numbers: 1, residuals against fitted values; 2, their
                quantiles; 3, their spread; 4, Cook's distances; 5, residuals against leverage;
                6, Cook's distances against leverage. ``"diagnostics"`` is R's four (1, 2, 3 and 5)
                and ``"residuals"`` the first. ``"coefficients"`` draws the effects. By default an
                lm that has its rows draws the diagnostics, and any other fit the effects.
            id_n: How many of the most extreme rows are labelled.
            data: The training rows, for the diagnostics of a loaded model.
            ax: The Axes to draw on, one for each plot. The first is returned.
        """
        from rtree.models.glm.plotting import plot_linear

        return plot_linear(self, which, id_n, data, ax)

    def without_training(self) -> Self:
        bare = super().without_training()
        return replace(bare, working_weights=None, margin_means=self.known_margin_means)

    def linear_predictor(self, rows: ModelFrame) -> Floats:
        eta = self.design.times(rows.x, self.estimates)
        return eta if rows.offset is None else eta + rows.offset

    def unscaled_errors(self, x: Floats) -> Floats:
        """Return the standard error of each row's linear predictor, for a dispersion of 1."""
        errors, kept = np.empty(x.shape[1]), ~np.isnan(self.estimates)
        for rows, matrix in self.design.blocks(x):
            errors[rows] = np.linalg.norm(self.inverse_triangle.T @ matrix[kept], axis=0)
        return errors

    def _event(self) -> str | None:
        return self.response.levels[self.class_codes[1]] if self.class_codes else None

    def link_name(self) -> str:
        link, name = self.family.link, self.response.name
        outcome = f"{name} = {self._event()}" if self.class_codes else name
        if link == "logit":
            return f"log-odds of {outcome}"
        mean = f"P({outcome})" if self.class_codes else name
        return mean if link == "identity" else f"{link} of {mean}"

    def coefficient_tests(self) -> pd.DataFrame:
        from scipy import special

        estimates, errors = self.estimates, self.standard_errors
        with np.errstate(all="ignore"):
            ratios = estimates / errors
        if self.family.estimates_dispersion:
            letter, tail = "t", special.stdtr(self.df_residual, -np.abs(ratios))
        else:
            letter, tail = "z", special.ndtr(-np.abs(ratios))
        titles = ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]
        table = np.column_stack([estimates, errors, ratios, 2 * tail])
        return pd.DataFrame(table, index=list(self.design.column_names), columns=titles)

    def _link_errors(self, x: Floats) -> Floats:
        return self.unscaled_errors(x) * np.sqrt(self.dispersion)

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


def check_level(level: object) -> float:
    if not 0 < (share := check_number("level", level)) < 1:
        raise ArgumentError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    return share


def check_linear(function: str, fit: object) -> LinearFit:
    wanted = "a fit of lm() or glm()"
    return check_kind(function, fit, LinearFit, wanted)  # type: ignore[type-abstract]
