"""What the fits of `lm` and `glm` share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_number, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, NotExpressibleError, warn
from rtree.base.messages import counted, listing
from rtree.columns.source import Source
from rtree.formulas.terms import Term
from rtree.formulas.update import expand_dot
from rtree.frame.model_frame import ModelFrame
from rtree.frame.rows import read_numbers, read_subset
from rtree.frame.schema import node_of
from rtree.models.attribution import Attribution, Question
from rtree.models.fit import Fit, check_kind, ranked
from rtree.models.glm import shapley
from rtree.models.glm.design import Design
from rtree.models.glm.families import Family
from rtree.models.glm.influence import Influence
from rtree.models.glm.outcome import read_outcome
from rtree.models.predictions import as_numbers
from rtree.printing.anova import StepPath
from rtree.printing.matrix import Matrix, NamedVector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.sql.query import Query

ResidualType = Literal["deviance", "pearson", "working", "response"]
ALIAS_TOLERANCE = 1e-6
# The share by which two fits of the same rows may differ, as on two machines.
SAME_FIT = 1e-6
OFFSET_VECTOR = (
    "The fit's offset was a vector, which other rows cannot supply. "
    "Fit with offset(...) in the formula."
)
NAMED_PLOTS = {"diagnostics": (1, 2, 3, 5), "residuals": (1,)}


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
    def anova(self) -> StepPath:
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
        return StepPath(columns, range(1, len(labels) + 1))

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

    def shapley_values(self, x: Floats, question: Question) -> Attribution:
        design, means, event = self.design, self._means(question.background), question.event
        if self.class_codes and event not in self.class_codes:
            raise ArgumentError(f"The model was fitted on no row of {self.classes[event]!r}.")
        if self.has_offset_vector:
            warn("The fit's offset was a vector, so the explanation is of the link without it.")
        self._warn_if_not_estimable(x)
        with np.errstate(all="ignore"):
            values, baseline = shapley.shapley_values(
                design, self.estimates, means, question.players, x
            )
            values[:, np.isnan(design.times(x, self.estimates))] = np.nan
        found = Attribution(values, baseline, self._link_scale(), question.offset)
        if not self.class_codes:
            return found
        if event != self.class_codes[1]:
            other = replace(self, class_codes=self.class_codes[::-1])
            is_symmetric = self.family.link in ("logit", "probit", "cauchit")
            scale = other._link_scale() if is_symmetric else f"minus the {found.scale}"
            found = found.times(-1)._replace(scale=scale)
        return found._replace(score_per_unit=1.0)

    def _means(self, background: Floats | None) -> dict[str, Floats]:
        """Return the mean columns of the terms and their margins, as far as they are known."""
        design = self.design
        keys = list(map(shapley.key_of, design.terms))
        if background is not None:
            complete = background[:, np.isfinite(background).all(axis=0)]
            if not complete.shape[1]:
                raise DataError("Every row of data has a missing value or an unseen level.")
            terms = dict(zip(keys, design.terms, strict=True)) | shapley.margins_of(design)
            return shapley.mean_columns(terms, complete)
        own = slice(int(design.intercept), None)
        are_blank = not self.column_means[own].any() and np.all(self.column_spreads == 1)
        if are_blank and self._margin_means is None:  # as from R, with model = FALSE
            return {}
        means = (self.column_means[place] for place in design.term_columns)
        return dict(zip(keys, means, strict=True)) | (self._margin_means or {})

    @cached_property
    def _margin_means(self) -> dict[str, Floats] | None:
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
        rows = self._labelled_rows(data, weights, offset)
        y, weights, _ = read_outcome(rows, self.family, self.class_codes)
        values = self.family.residuals(type, y, self.linear_predictor(rows), weights)
        return as_numbers(values, self.response, rows.index)

    @checked
    def plot(self, which: Any = None, *, data: Any = None, ax: Any = None) -> "Axes":
        """Draw R's diagnostic plots, or the effects with their 95% intervals.

        Args:
            which: One or more of R's numbers: 1, residuals against fitted values; 2, their
                quantiles; 3, their spread; 4, Cook's distances; 5, residuals against leverage;
                6, Cook's distances against leverage. ``"diagnostics"`` is R's four (1, 2, 3 and 5)
                and ``"residuals"`` the first. ``"coefficients"`` draws the effects. By default an
                lm that has its rows draws the diagnostics, and any other fit the effects.
            data: The training rows, for the diagnostics of a loaded model.
            ax: The Axes to draw on, one for each plot. The first is returned.
        """
        if which is None:
            has_rows = data is not None or self.training is not None
            if not (self.is_lm and has_rows) and np.size(ax) == 1:
                return self._plot_effects(ax)
            which = "diagnostics" if ax is None or np.size(ax) > 1 else "residuals"
        if isinstance(which, str):
            if check_choice("which", which, ("coefficients", *NAMED_PLOTS)) == "coefficients":
                return self._plot_effects(ax)
            which = NAMED_PLOTS[which]
        numbers = [check_count("which", own, 1, 6) for own in np.ravel(which).tolist() or [None]]
        return self._plot_diagnostics(numbers, data, ax)

    # The training rows.

    def with_rows(self, data: Any, purpose: str) -> Self:
        """Return the fit with its training rows, from `data` if it is given."""
        if data is None:
            self.training_rows(None, purpose)
            return self
        return self.refitted(data, purpose)

    def refitted(self, data: Any, purpose: str) -> Self:
        """Fit the model again, on `data` or its own, and check that it comes out the same."""
        unsaved = [own for own in self.given_arguments.unsaved if own != "data" or data is None]
        if unsaved == ["data"]:
            raise ArgumentError(
                f"{purpose} needs the training rows, which a loaded model does not hold. "
                "Pass them as data=."
            )
        if unsaved:
            again = ", ".join(f"{name}=..." for name in self.given_arguments.unsaved)
            raise ArgumentError(
                f"{purpose} needs {listing(unsaved)}, which a loaded model does not hold. "
                f"Use it on update(fit, {again})."
            )
        fit = self.update(data=data)
        is_same = (fit.design.column_names, fit.nobs) == (self.design.column_names, self.nobs)
        slack = np.nan_to_num(SAME_FIT * (np.abs(self.estimates) + self.standard_errors))
        if not (
            is_same
            and np.allclose(fit.estimates, self.estimates, SAME_FIT, slack, equal_nan=True)
            and np.isclose(fit.null_deviance, self.null_deviance, SAME_FIT, 0, equal_nan=True)
        ):
            cause = "data gives another model" if data is not None else "its data have changed"
            raise DataError(
                f"{purpose} needs the rows that the model was fitted on, but {cause}. "
                "Pass those rows as data=, or fit it again with update()."
            )
        return fit

    def without_training(self) -> Self:
        bare = super().without_training()
        return replace(bare, working_weights=None, margin_means=self._margin_means)

    def linear_predictor(self, rows: ModelFrame) -> Floats:
        eta = self.design.times(rows.x, self.estimates)
        return eta if rows.offset is None else eta + rows.offset

    def unscaled_errors(self, x: Floats) -> Floats:
        """Return the standard error of each row's linear predictor, for a dispersion of 1."""
        errors, kept = np.empty(x.shape[1]), ~np.isnan(self.estimates)
        for rows, matrix in self.design.blocks(x):
            errors[rows] = np.linalg.norm(self.inverse_triangle.T @ matrix[kept], axis=0)
        return errors

    def _plot_diagnostics(self, which: list[int], data: Any, ax: Any) -> "Axes":
        from rtree.plots.diagnostics import Diagnostics, plot_diagnostics

        rows = Influence.of(self, data, "A diagnostic plot")
        diagnostics = Diagnostics(
            rows.index,
            rows.eta,
            rows.errors if self.is_lm else rows.pearson,
            rows.standardized(rows.pearson),
            rows.standardized(rows.deviance),
            rows.leverage,
            rows.cooks_distance,
            self.rank,
            None if self.is_lm else self._link_scale(),
        )
        return plot_diagnostics(diagnostics, which, ax)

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
        # Arguments given as text apply to any rows.
        texts = {name: own for name, own in self.arguments.items() if isinstance(own, str)}
        source, weights = Source(data), texts.get("weights") if weights is None else weights
        if self.has_weights and weights is None:
            raise ArgumentError("The fit has weights. Call residuals(data=..., weights=...).")
        if "subset" in texts:
            rows = rows.take(np.isin(rows.rows, read_subset(texts["subset"], source)))
        if isinstance(weights, str):
            rows = rows.take(~np.isnan(read_numbers(weights, "weights", source)[rows.rows]))
        own = 0.0 if rows.offset is None else rows.offset
        given = None if weights is None else read_numbers(weights, "weights", source)[rows.rows]
        offsets = self._given_offset(offset, source)[rows.rows] + own
        return replace(rows, weights=given, offset=offsets)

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


def check_linear(function: str, fit: object) -> LinearFit:
    wanted = "a fit of lm() or glm()"
    return check_kind(function, fit, LinearFit, wanted)  # type: ignore[type-abstract]
