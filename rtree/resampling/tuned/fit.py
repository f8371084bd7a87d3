"""The result of `train`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, NotExpressibleError
from rtree.base.messages import counted
from rtree.formulas.syntax import names_in
from rtree.frame.schema import Unseen, node_of
from rtree.frame.withheld_levels import withhold_levels
from rtree.models.attribution import Attribution, ShapleyRequest
from rtree.models.fit import Fit, ranked
from rtree.models.glm.design import Design
from rtree.models.predictions import as_numbers, check_type
from rtree.models.registry import train_method
from rtree.models.train_method import Method, Prediction
from rtree.models.wrapping_fit import WrappingFit
from rtree.printing import tuning as text
from rtree.resampling.preprocessing.steps import POWERS, Preprocessing, Scaling
from rtree.resampling.tuned.confusion import ResampledConfusion
from rtree.resampling.tuned.control import trainControl
from rtree.resampling.tuned.inputs import (
    decimals_of,
    design_columns,
    levels_told_apart,
)
from rtree.resampling.tuned.search import SIZES_SHOWN, HeldOutPredictions, Scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.sql.query import Query


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TrainFit(WrappingFit):
    """The tuned model that `train` returns. Its attributes have caret's names.

    Attributes:
        results: A row per setting, with each measure's mean and standard deviation over the
            resamples. A measure that some resamples lack also gets their count, as in `RsquaredN`.
        bestTune: The chosen setting, as a table of one row.
        finalModel: The learner's fit to all rows with that setting. It sees the columns as dummies
            and preprocessed, so predict with this fit, and not with that one.
        resample: The chosen setting's scores on each resample.
        pred: With `savePredictions`, the held-out predictions. `rowIndex` counts from 1.
        method: The learner, by caret's name.
        metric, maximize: The measure that chose, and whether larger is better.
    """

    method: str
    finalModel: Fit
    design: Design | None  # None if the learner sees the predictors themselves
    preprocessing: Preprocessing | Scaling | None  # see `steps`
    grid: tuple[dict[str, Any], ...]
    best: int
    scores: Scores | None  # None without resampling
    class_counts: Ints | None  # of the best setting: [predicted, actual], over all resamples
    held_out: HeldOutPredictions | None
    metric: str
    maximize: bool
    n_rows: int
    resampling: str  # caret's title for it
    sampling: str | None
    selection: str
    resamples_shown: str
    seed: int | None  # None for R's stream

    number_type: ClassVar[str] = "raw"
    inner_field: ClassVar[str] = "finalModel"

    @cached_property
    def steps(self) -> Preprocessing | None:
        """The preprocessing. Fits from R, and some files, hold only its scaling."""
        held = self.preprocessing
        return Preprocessing.of_scaling(held) if isinstance(held, Scaling) else held

    # caret's components.

    @property
    def results(self) -> pd.DataFrame:
        """A row per setting, with each measure's mean and SD over the resamples.

        A measure that some resamples lack also gets their count, as in ``RsquaredN``.
        """
        if (scores := self.scores) is None:
            return self._settings.head(0)
        columns = dict(zip(scores.measures, scores.means.T, strict=True))
        if n_resamples := len(scores.resample_names):
            for name, deviations in zip(scores.measures, scores.deviations.T, strict=True):
                columns[f"{name}SD"] = deviations
            for name, counts in zip(scores.measures, scores.counts.T, strict=True):
                columns |= {f"{name}N": counts} if counts.min() < n_resamples else {}
        settings = self._settings[self._method.printed_parameters or ["parameter"]]
        return settings.assign(**columns).iloc[self._order].reset_index(drop=True)

    @property
    def bestTune(self) -> pd.DataFrame:
        """The chosen setting, under its label in `results`."""
        return self._settings.iloc[[self.best]].set_axis([self._order.index(self.best)])

    @property
    def resample(self) -> pd.DataFrame | None:
        """The chosen setting's scores on each resample, in caret's order."""
        scores = self.scores
        if scores is None or scores.by_resample is None or self.resamples_shown == "none":
            return None
        listed = np.concatenate(self._method.shared_fits(list(self.grid)))
        resamples = np.repeat(np.arange(len(scores.by_resample)), len(listed))
        settings = np.resize(listed, len(resamples))
        table = pd.DataFrame(scores.by_resample[resamples, settings], columns=list(scores.measures))
        if self.resamples_shown == "all":
            table = table.join(self._settings.iloc[settings].reset_index(drop=True))
        table["Resample"] = np.array(scores.resample_names)[resamples]
        if self.resamples_shown == "all":
            return table
        return table.iloc[_merged_order(settings == self.best)].reset_index(drop=True)

    @property
    def pred(self) -> pd.DataFrame | None:
        """The held-out predictions, given ``savePredictions``. `rowIndex` counts from 1."""
        if self.held_out is None:
            return None
        settings = self._settings.iloc[self.held_out.settings].reset_index(drop=True)
        table = pd.concat([self.held_out.table(self.response), settings], axis="columns")
        if self.scores and self.scores.resample_names:
            table["Resample"] = np.array(self.scores.resample_names)[self.held_out.resamples]
        return table

    @property
    def fewest_scores(self) -> int:
        """The least number of resamples in which any setting has a value of the metric."""
        if self.scores is None:
            return 0
        return int(self.scores.counts[:, self.scores.measures.index(self.metric)].min())

    def resampled_confusion(self, norm: str) -> ResampledConfusion:
        """Return the held-out classes of the chosen setting: see `confusionMatrix`."""
        if self.class_counts is None or self.scores is None:
            raise ArgumentError(
                "This fit has no held-out classes. It needs a response of classes, and resamples "
                'such as trainControl("cv").'
            )
        return ResampledConfusion(
            self.class_counts,
            self.response,
            check_choice("norm", norm, ("overall", "average", "none")),
            len(self.scores.resample_names) or self.n_rows,
            self.resampling,
        )

    # Predicting.

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: Literal["raw", "class", "prob"] = "raw",
        *,
        na_action: Any = None,
        unseen: Unseen = "warn",
    ) -> Any:
        """Predict one result per row.

        Args:
            newdata: The rows to predict, with the original columns. By default, the training rows.
            type: "raw" (the class or number), "class" or "prob".
            na_action: Accepted for R's sake. No row is dropped.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".

        Returns:
            A Series, or a data frame with a column per class.
        """
        kind = check_type(type, ("raw", "class", "prob"), self.response)
        return self._predicted(newdata, kind == "prob", unseen)

    def _predict_coded(
        self, x: Floats, offset: Floats | None = None, n_jobs: int | None = None
    ) -> Prediction:
        return self._method.predict(self.finalModel, self._final_columns(x))

    def class_scores(
        self, x: Floats, offset: Floats | None = None, n_jobs: int | None = None
    ) -> Floats:
        if self.has_link:
            return self.tuned_model.class_scores(self._final_columns(x), None, n_jobs)
        return self.outputs(x, n_jobs)

    def probabilities_of_scores(self, scores: Floats) -> Floats:
        return self.finalModel.probabilities_of_scores(scores)

    def _write_sql(self, query: "Query") -> str:
        from rtree.sql.design import DerivedTests, products

        design, steps, columns, table = self.design, self.steps, None, None
        if design is not None:
            parts = zip(design.terms, design.parts(self.schema.predictors), strict=True)
            columns = [(own, decimals_of(term)) for term, of in parts for own in products(of)]
        if steps:
            if hard := [own for own in steps.steps if own in (*POWERS, "knnImpute", "pca")]:
                raise NotExpressibleError(f"The preProcess step {hard[0]!r} has no SQL.")
            table = np.column_stack(steps.scaling[2:])
        if design is not None or steps:
            sources = self._carried.tolist()
            query.tests = DerivedTests(self.finalModel.schema, query.tests, sources, columns, table)
        query.last_wins_ties = self._method.last_wins_ties
        return self.tuned_model._write_sql(query)

    @cached_property
    def tuned_model(self) -> Fit:
        return self._method.as_tuned(self.finalModel)

    def shapley_values(self, x: Floats, request: ShapleyRequest) -> Attribution:
        """A factor's dummies are one player. So is an interaction, which its variables share."""
        players, n_players = request.players.tolist(), request.n_players
        if self.steps and self.steps.rotation is not None:
            raise ArgumentError(
                "Every principal component mixes the predictors, so they have no exact Shapley "
                'values. Fit without the step "pca", or use partialPlot().'
            )
        owners: list[frozenset[int]] = [frozenset()] * self._n_columns
        for at, columns in self._columns.items():
            for column in columns:
                owners[column] |= {players[at]}
        owners = [owners[column] for column in self._carried]
        groups = {group: at for at, group in enumerate(dict.fromkeys(owners))}
        background = request.background
        inner = request._replace(
            players=np.array([groups[own] for own in owners]),
            background=None if background is None else self._final_columns(background),
        )
        found = self.tuned_model.shapley_values(self._final_columns(x), inner)
        values = np.zeros((n_players, x.shape[1]))
        for group, own in zip(groups, found.values, strict=True):
            values[list(group)] += own / len(group)
        values[:, np.isnan(found.values[0])] = np.nan
        return found._replace(values=values)

    def _final_columns(self, x: Floats) -> Floats:
        x = design_columns(self.design, x)
        return self.steps.apply(x) if self.steps else x

    @property
    def out_of_bag_votes(self) -> Floats | None:
        return None if self.sampling else self.finalModel.out_of_bag_votes

    def fitted_to_part(self, row_numbers: Ints, changes: dict[str, Any]) -> Fit:
        grid = {name: [value] for name, value in self.grid[self.best].items()}
        chosen = {
            "trControl": replace(trainControl("none"), sampling=self.sampling),
            "tuneGrid": grid or None,
        }
        return super().fitted_to_part(row_numbers, changes | chosen | {"tuneLength": None})

    @cached_property
    def variables_used(self) -> Ints:
        used = set(self._columns_needed(self.finalModel).tolist())
        found = [at for at, columns in self._columns.items() if used.intersection(columns)]
        return np.array(sorted(found), np.int64)

    @property
    def variable_importance(self) -> pd.Series:
        """The final model's importance, added up over the columns of each predictor."""
        final = self.finalModel
        values = final.variable_importance.reindex(final.schema.names, fill_value=0).to_numpy()
        values = self.steps.shared_out(values) if self.steps else values
        totals = [values[columns].sum() for columns in self._columns.values()]
        return ranked(totals, [self.schema.names[at] for at in self._columns])

    # Showing it.

    def summary(self, *args: Any, **options: Any) -> Any:
        """Return the summary of the final model, with any of its options, as caret does.

        Args:
            args, options: The arguments of the final model's `summary`.
        """
        return self.finalModel.summary(*args, **options)

    @checked
    def residuals(self, *, data: Any = None) -> pd.Series:
        """Return the response less the prediction, for the training rows or those of `data`."""
        if self.classes:
            raise ArgumentError("Classes have no residuals. See confusionMatrix(), or finalModel.")
        rows = self.training_rows(data, "residuals()")
        return as_numbers(rows.y - self.outputs(rows.x)[:, 0], self.response, rows.index)

    @checked
    def plot(
        self,
        metric: str | None = None,
        *,
        plotType: str = "scatter",
        main: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw a measure against the tuning parameter, with one standard error.

        If only one setting was tried, draw the final model.

        Args:
            metric: The measure. By default the one that chose.
            plotType: "level" draws a grid of colours, if two or more parameters vary.
            main: A title.
            ax: The Axes to draw on.
        """
        from rtree.plots.canvas import titled
        from rtree.plots.tuning import plot_levels, plot_tuning

        if self.scores is None or len(self.grid) == 1:
            return titled(self.finalModel.plot(ax=ax), main)
        name = check_choice("metric", metric or self.metric, self.scores.measures)
        at, settings = self.scores.measures.index(name), self._settings
        errors = self.scores.deviations[:, at] / np.sqrt(np.maximum(self.scores.counts[:, at], 1))
        varied = settings.loc[:, settings.nunique() > 1].rename(columns=self._method.parameters)
        title = f"{name}, {self.resampling}"
        if check_choice("plotType", plotType, ("scatter", "line", "level")) == "level":
            if varied.shape[1] < 2:
                raise ArgumentError('plotType="level" needs two tuning parameters that vary.')
            return titled(plot_levels(varied, self.scores.means[:, at], title, ax), main)
        ax = plot_tuning(varied, self.scores.means[:, at], errors, self.best, title, ax)
        return titled(ax, main)

    def __repr__(self) -> str:
        lines = text.format_heading(self._method.label, self.n_rows, self._n_inputs, self.classes)
        steps = self.steps
        lines += text.format_preprocessing(self._step_counts() if steps else {})
        if (scores := self.scores) is None or not self.resampling.startswith("Out of Bag"):
            lines.append(f"Resampling: {self.resampling} ")
            lines += [text.format_sizes(scores.first_sizes, SIZES_SHOWN)] if scores else []
        if self.sampling:
            lines += text.format_sampling(self.sampling, bool(steps))
        if scores is None:
            return "\n".join(lines)
        names = self._method.printed_parameters
        dotted = {name: name.replace("_", ".") for name in self.grid[0]}
        table = self.results[[*names, *scores.measures]].sort_values(names).rename(columns=dotted)
        chosen = {dotted[name]: value for name, value in self.grid[self.best].items()}
        lines += text.format_results(table, chosen)
        if len(self.grid) > 1:
            varied = list(chosen.items())
            lines += text.format_choice(self.metric, self.maximize, self.selection, varied)
        if self.fewest_scores < len(scores.resample_names):
            fewest = counted(self.fewest_scores, "resample")
            lines.append(f"Some settings have {self.metric} in only {fewest}.")
        if "Sens" in scores.measures and self.classes:
            lines.append(f"The event for Sens and Spec is '{self.classes[0]}'.")
        return "\n".join(lines)

    def _step_counts(self) -> dict[str, int]:
        steps = self.steps
        assert steps is not None
        is_ignored = steps.kept.copy()
        is_ignored[steps.numeric_inputs] = False
        n_ignored = sum(is_ignored[columns].all() for columns in self._columns.values())
        ignored = {"ignore": 0 if self.schema.formula else int(n_ignored)}
        return steps.counts() | ignored | {"remove": int(np.count_nonzero(~steps.kept))}

    # Saving it.

    def with_unseen_levels_pooled(self) -> Self:
        """Treat an unseen level like those whose dummies go unused, as the saved model has to."""
        if self.design is None:
            return self
        needed = self._columns_needed(self.finalModel)
        kept = levels_told_apart(self.design, self.schema.predictors, needed)
        saved = withhold_levels(self.schema, self.variables_used, kept, pooled=kept)
        pairs = zip(self.schema.predictors, saved.predictors, strict=True)
        predictors = tuple(own._replace(other_level=other.other_level) for own, other in pairs)
        return replace(self, schema=replace(self.schema, predictors=predictors))

    def without_rows(self) -> Self:
        if self.steps and self.steps.donors is not None:
            raise ArgumentError(
                'The step "knnImpute" needs training rows. To save those, pass rows=True.'
            )
        bare = self.without_training()
        final, design, scores = bare.finalModel.without_rows(), self.design, self.scores
        predictors, used, pooled = self.schema.predictors, self.variables_used, []
        if design is None:
            pairs = zip(self._carried.tolist(), final.schema.predictors, strict=False)
            kept = {
                at: np.equal(predictors[at].levels, seen.levels)
                for at, seen in pairs
                if predictors[at].levels
            }
        else:
            needed = self._columns_needed(final)
            kept = levels_told_apart(design, predictors, needed)
            pooled = [at for at, own in kept.items() if not own.all()]
            unread = set(range(len(design.column_names))) - set(needed.tolist())
            names = list(design.column_names)
            for at, own in enumerate(predictors):
                if own.levels and (at in pooled or at not in kept):
                    for column in unread.intersection(self._columns.get(at, [])):
                        names[column] = f"<withheld column {column + 1}>"
            design = replace(design, column_names=tuple(names))
            renamed = list(final.schema.predictors)
            for at, column in enumerate(self._carried):
                renamed[at] = renamed[at]._replace(name=names[column])
            final = replace(final, schema=replace(final.schema, predictors=tuple(renamed)))
        if scores and scores.holds_single_rows:
            scores = scores._replace(by_resample=None)
        return replace(
            bare.with_saved_schema(withhold_levels(self.schema, used, kept, pooled)),
            finalModel=final,
            design=design,
            scores=scores,
            held_out=None,
        )

    @property
    def _method(self) -> Method:
        return train_method(self.method)

    @property
    def _settings(self) -> pd.DataFrame:
        return pd.DataFrame([setting or {"parameter": "none"} for setting in self.grid])

    @property
    def _order(self) -> list[int]:
        return sorted(range(len(self.grid)), key=lambda at: tuple(self.grid[at].values()))

    @cached_property
    def _columns(self) -> dict[int, list[int]]:
        """The columns, before any preprocessing, that each predictor enters."""
        if self.design is None:
            return {at: [at] for at in range(len(self.schema.names))}
        return self.design.columns_by_variable()

    @property
    def _n_columns(self) -> int:
        return len(self.schema.names if self.design is None else self.design.column_names)

    @property
    def _carried(self) -> Ints:
        """Which of those each of the final model's columns is. Any components come last."""
        return self.steps.carried if self.steps else np.arange(self._n_columns)

    def _columns_needed(self, final: Fit) -> Ints:
        used = final.variables_used
        return self.steps.inputs_needed(used) if self.steps else used

    @property
    def _n_inputs(self) -> int:
        """The number of the user's columns that the predictors are made from."""
        nodes = map(node_of, self.schema.predictors)
        names = {name for node in nodes for name in names_in(node)}
        return len(names - self.schema.memory.constants.keys())


def _merged_order(is_best: Any) -> Ints:
    """R parity: caret's merge leaves the best setting's rows as a Shell sort on this flag does."""
    order, gap = np.arange(len(is_best)), 1
    while gap <= len(order) // 9:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap):
            chain = order[start::gap]
            chain[:] = chain[np.argsort(is_best[chain], kind="stable")]
        gap //= 3
    return order[is_best[order]]
