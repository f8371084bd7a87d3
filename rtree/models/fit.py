"""What every fitted model has."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar, cast

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, UnknownArgumentError
from rtree.base.messages import listing
from rtree.formulas.syntax import names_in, parse
from rtree.formulas.terms import FormulaLike
from rtree.formulas.update import update_formula
from rtree.frame.model_frame import ModelFrame, replay
from rtree.frame.schema import Response, Schema, Unseen
from rtree.frame.withheld_levels import restore_levels
from rtree.metrics.policy import Policy
from rtree.metrics.training_summary import ScoreSummary, TrainingSummary, sampled_rows
from rtree.models.attribution import Attribution, ShapleyRequest
from rtree.models.given_arguments import BY_VARIABLE, Arguments
from rtree.models.registry import learner_of
from rtree.models.summarising import summarise_training
from rtree.trees.combination import softmax, vote_shares

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.sql.query import Query


Fitted = TypeVar("Fitted", bound="Fit")
# Fewer trees than this vote too coarsely to stand for the whole ensemble.
FEWEST_VOTES = 25
# The `call` of a model from `report` begins with this.
REPORT_CALL = "rtree.report("


class Importance(NamedTuple):
    """A fit's measures of importance, with a row per predictor."""

    # The last column is the learner's own measure. Any before it are permutation importance, for
    # each class and then overall.
    table: pd.DataFrame
    # Those of the permutation importance, if there is any.
    standard_errors: Floats | None = None

    @property
    def divisors(self) -> Floats:
        """What scales permutation importance. R parity: a measure that never varies stays."""
        if (errors := self.standard_errors) is None:
            return np.zeros((len(self.table), 0))
        return np.where(errors < np.finfo(np.float64).eps, 1.0, errors)

    def scaled(self) -> pd.DataFrame:
        """Return the table with permutation importance in standard errors."""
        return self.table / np.column_stack([self.divisors, np.ones(len(self.table))])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(ABC):
    """A fitted model. Every fit has these attributes and methods, whatever its learner.

    `predict` has the arguments and defaults of the learner's R function. `predict_classes`,
    `predict_probabilities` and `predict_numbers` mean the same for every fit. A fit never changes:
    pruning or updating it returns a new one.

    Attributes:
        classes: The labels of the classes, as text. It is empty for a regression.
        variables: The names of the predictors that a prediction can depend on.
        variable_importance: Each predictor's importance by the learner's own measure, largest
            first.
        call: The call that made the fit, as it is printed.
        arguments: A dict of the arguments that the learner was given, less those with their
            defaults.

    Methods:
        predict, predict_classes, predict_probabilities, predict_numbers, summary, plot, update
    """

    schema: Schema
    call: str = ""  # as it is printed
    # None if only `call` is known, as for a model from R.
    given: Arguments | None = None
    # The only field that holds training predictors. A loaded or imported fit has none.
    training: ModelFrame | None
    # What `training_summary` gave when the rows went.
    kept_summary: TrainingSummary | None = None

    # The `type` for which `predict` gives numbers on the scale of the response.
    number_type: ClassVar[str] = "response"
    # The scale on which partial dependence shows a class, unless another is asked for.
    dependence_scale: ClassVar[str] = "prob"
    needs_response: ClassVar[bool] = True

    # What each learner supplies.

    @abstractmethod
    def predict(self, newdata: Any = None, type: Any = None, *, unseen: Unseen = "warn") -> Any:
        """Return a prediction for each row. Each learner has its own values of `type`.

        Args:
            newdata: The rows to predict. By default, the training rows.
            type: What to predict, such as "class" or "prob".
            unseen: Whether a level that the fit never saw is a warning or an error.
        """

    @abstractmethod
    def outputs(self, x: Floats, n_jobs: int | None = None) -> Floats:
        """Score coded rows: ``probabilities[row, class]``, or the numbers in one column."""

    @property
    @abstractmethod
    def variables_used(self) -> Ints:
        """The positions of the predictors that a prediction can depend on."""

    @property
    @abstractmethod
    def variable_importance(self) -> pd.Series:
        """How much each predictor matters, by the learner's own measure, largest first."""

    @abstractmethod
    def shapley_values(self, x: Floats, request: ShapleyRequest) -> Attribution:
        """Divide the predictions of coded rows among players: see `rtree.explain`."""

    @abstractmethod
    def summary(self) -> Any:
        """Return a longer description of the fit than `print` gives."""

    @abstractmethod
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the learner's usual plot on `ax`, or on a new figure, and return the Axes."""

    @abstractmethod
    def __repr__(self) -> str:
        """Return what R's `print` shows."""

    @abstractmethod
    def _write_sql(self, query: "Query") -> str: ...

    # Predicting.

    @checked
    def predict_classes(self, newdata: Any = None, *, unseen: Unseen = "warn") -> pd.Series:
        """Return each row's class, as a categorical Series.

        Args:
            newdata: The rows to predict. By default, the training rows.
            unseen: Whether a level that the fit never saw is a warning or an error.
        """
        return self.predict(newdata, type="class", unseen=unseen)

    @checked
    def predict_probabilities(
        self, newdata: Any = None, *, unseen: Unseen = "warn"
    ) -> pd.DataFrame:
        """Return each row's probabilities, with a column per class.

        Args:
            newdata: The rows to predict. By default, the training rows.
            unseen: Whether a level that the fit never saw is a warning or an error.
        """
        return self.predict(newdata, type="prob", unseen=unseen)

    @checked
    def predict_numbers(self, newdata: Any = None, *, unseen: Unseen = "warn") -> pd.Series:
        """Return each row's predicted mean or rate, on the scale of the response.

        Args:
            newdata: The rows to predict. By default, the training rows.
            unseen: Whether a level that the fit never saw is a warning or an error.
        """
        if self.response.levels:
            raise ArgumentError(
                f"{self.response.name} holds classes, not numbers. "
                "Use predict_classes() or predict_probabilities()."
            )
        return self.predict(newdata, self.number_type, unseen=unseen)

    @property
    def has_survival_curves(self) -> bool:
        """Whether `predict` can give the types "survival" and "median"."""
        return False

    def reasons(self, newdata: Any, *, unseen: Unseen = "warn") -> pd.Series | None:
        """Return, as text, why each row gets its prediction, or None if the model cannot say."""
        return None

    def grid_scorer(self, variable: int, grid: Floats) -> Callable[[Floats], Floats]:
        """Return a function of coded rows that gives their ``outputs[row, value, class]``, as one
        predictor is set to each value of an ascending grid.
        """

        def score(x: Floats) -> Floats:
            every = np.repeat(x, len(grid), axis=1)
            every[variable] = np.tile(grid, x.shape[1])
            return self.outputs(every, n_jobs=1).reshape(x.shape[1], len(grid), -1)

        return score

    @property
    def policy(self) -> Policy | None:
        """The event, cutoff and stakes that a deployed classifier acts by, if it has any."""
        return None

    @property
    def default_event(self) -> int | None:
        """The class of interest: the fit's own `positive`, or else as `Response.event` has it.

        None for a regression, or if the rarest class is needed and the fit has no class counts.
        """
        if not self.schema.response or not self.classes:
            return None
        if (positive := self.arguments.get("positive")) is not None:
            return self.response.code(positive)
        if self.kept_summary and self.kept_summary.event in range(len(self.classes)):
            return self.kept_summary.event
        if (counts := self._class_sizes()) is not None:
            return self.response.event(counts)
        # Without counts, only a class that is chosen whichever is the rarest will do.
        rising = np.arange(1, len(self.classes) + 1)
        event = self.response.event(rising)
        return event if event == self.response.event(rising[::-1]) else None

    def _class_sizes(self) -> Floats | Ints | None:
        y = self.training_responses
        return None if y is None else np.bincount(y.astype(np.intp), minlength=len(self.classes))

    @property
    def has_link(self) -> bool:
        """Whether the model adds up its parts on a link, as glm and gbm do."""
        return False

    def class_scores(
        self, x: Floats, offset: Floats | None = None, n_jobs: int | None = None
    ) -> Floats:
        """Return a classifier's ``scores[row, class]``: its links if it has any, or else `outputs`.

        Of two classes, only the difference of their links counts.
        """
        return self.outputs(x, n_jobs)

    def probabilities_of_scores(self, scores: Floats) -> Floats:
        return softmax(np.nan_to_num(scores, nan=-np.inf)) if self.has_link else scores

    def coded_rows(self, newdata: Any, unseen: Unseen) -> tuple[Floats, Floats | None, pd.Index]:
        """Return the predictors, offset and index of `newdata`, or of the training rows."""
        if newdata is None:
            rows = self.training_rows(None, "This", "newdata")
            return rows.x, rows.offset, rows.index
        scope = self.schema.open(newdata)
        x = self.schema.encode_predictors(scope, self.variables_used, unseen)
        return x, self.schema.encode_offset(scope), scope.source.index

    def _encode(self, newdata: Any, unseen: Unseen) -> tuple[Floats, pd.Index]:
        """Like `coded_rows`, without the offset."""
        check_choice("unseen", unseen, ("warn", "error"))
        if newdata is not None:
            return self.schema.encode(newdata, self.variables_used, unseen)
        rows = self.training_rows(None, "This", "newdata")
        return rows.x, rows.index

    # Variables.

    @property
    def response(self) -> Response:
        if self.schema.response is None:
            raise ArgumentError(
                "An unsupervised forest has no response, so it predicts nothing. "
                "Its results are its proximity and its importance."
            )
        return self.schema.response

    @property
    def classes(self) -> tuple[str, ...]:
        """R's labels of the classes. A regression has none."""
        return self.response.levels

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the predictors that a prediction can depend on."""
        return tuple(self.schema.names[position] for position in self.variables_used.tolist())

    @property
    def importance_measures(self) -> Importance:
        return Importance(self.variable_importance.to_frame("importance"))

    # Fitting again.

    @property
    def learner(self) -> Callable[..., "Fit"]:
        """The function that makes such a fit."""
        if self.call.startswith(REPORT_CALL):
            raise ArgumentError(
                "A report screened, tuned and calibrated this model, so only a report can fit it "
                f"again. Run {self.call} on the new data, and take its .model."
            )
        if (learner := learner_of(self)) is None:
            raise ArgumentError(
                "One tree of an ensemble cannot be fitted again. Update the ensemble."
            )
        return learner.function

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments that the learner was given, less those that had their defaults.

        A loaded fit lacks `data`, and any other that holds a value for each row.
        """
        return dict(self.given_arguments.values)

    def update(self, formula: FormulaLike | None = None, data: Any = None, **changes: Any) -> Self:
        """Return the model fitted again, with another `formula`, other `data` or other `changes`.

        This is `rtree.update` as a method.
        """
        learner, given = self.learner, self.given_arguments
        if formula is not None:
            if not self.schema.formula:
                raise ArgumentError(
                    "This model has no formula to change. Pass other columns as x=."
                )
            columns = [own.name for own in self.schema.predictors if not own.expression]
            changes["formula"] = update_formula(self.schema.formula, formula, columns)
        if data is not None:
            changes["data"] = data
        if absent := [name for name in given.unsaved if name not in changes]:
            raise ArgumentError(
                f"This model was loaded without the values of {listing(absent)}. Pass them again, "
                f"as in update(fit, {', '.join(f'{name}=...' for name in absent)})."
            )
        return cast(Self, learner(**self._still_applicable(given.values, changes) | changes))

    def fitted_to_part(self, row_numbers: Ints, changes: dict[str, Any]) -> "Fit":
        """Fit a model like this one, as it was pruned or tuned, to some rows of its data."""
        return self.update(subset=row_numbers, **changes)

    def _still_applicable(self, given: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
        """Drop the entries of arguments such as `cost` for variables that a new formula lacks."""
        if "formula" not in changes:
            return given
        columns = {own.name for own in self.schema.predictors if not own.expression}
        gone = columns - set(names_in(parse(changes["formula"])))
        by_variable = {
            name: {key: value for key, value in given[name].items() if key not in gone}
            for name in BY_VARIABLE
            if isinstance(given.get(name), dict)
        }
        return given | by_variable

    def named_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Rename arguments that were given in another's place, as a forest's `x` for `formula`."""
        return arguments

    @property
    def given_arguments(self) -> Arguments:
        return self.given or Arguments.from_call(self.call, self.schema.formula)

    # The training rows.

    @property
    def training_responses(self) -> Floats | None:
        """The coded response of each training row, if the fit holds them."""
        return None if self.training is None else self.training.y

    @property
    def out_of_bag_votes(self) -> Floats | None:
        """``votes[row, class]`` of the trees that did not see each training row, if it has them."""
        return None

    @property
    def memorises_training_rows(self) -> bool:
        """Whether its training rows get more extreme scores than new rows, as in an ensemble."""
        return False

    @property
    def held_out_outputs(self) -> Floats | None:
        """`outputs` for the training rows by parts of the model that did not see them, if any."""
        votes = self.out_of_bag_votes
        return None if votes is None else vote_shares(votes)

    @property
    def has_few_trees_out_of_bag(self) -> bool:
        """Whether `held_out_outputs` are by too few trees to stand for the whole ensemble."""
        votes, y = self.out_of_bag_votes, self.training_responses
        if votes is None or y is None:
            return votes is not None
        times = votes.sum(axis=1)
        return bool(min(np.median(times[y == code]) for code in np.unique(y)) < FEWEST_VOTES)

    def score_summary(self, x: Floats | None = None) -> ScoreSummary | None:
        """Summarise the scores of coded rows or, held out if possible, of the training rows."""
        if self.schema.response is None:
            return None
        if x is None and (outputs := self.held_out_outputs) is not None:
            is_approximate = self.has_link or self.has_few_trees_out_of_bag
            return ScoreSummary.of(outputs, self.has_link, is_approximate)
        x = self.training_rows(None, "A summary").x if x is None else x
        outputs = self.outputs(x.take(sampled_rows(x.shape[1]), axis=1))
        return ScoreSummary.of(outputs, self.has_link, self.memorises_training_rows)

    @property
    def training_summary(self) -> TrainingSummary | None:
        """What `drift` compares with. A model from R or from a format-1 file has none."""
        if (kept := self.kept_summary) is not None or self.training is None:
            return kept if kept and kept.columns else None
        return summarise_training(self, self.training)

    @property
    def summary_without_scores(self) -> TrainingSummary | None:
        """`kept_summary` without the scores, which pruning or adding trees makes stale."""
        return self.kept_summary and self.kept_summary._replace(scores=None)

    def with_saved_schema(self, schema: Schema) -> Self:
        """Return the fit with `schema`, and remove the levels it withholds from the summary."""
        summary = self.kept_summary and self.kept_summary.knowing_only(schema)
        return replace(self, schema=schema, kept_summary=summary)

    def without_training(self) -> Self:
        """Return the fit without its training predictors and row labels: ``save(rows=True)``."""
        given, summary = self.given and self.given.without_rows(), self.training_summary
        return replace(self, training=None, given=given, kept_summary=summary)

    def without_rows(self) -> Self:
        """Return the fit as `save` writes it: nothing about single rows, and no unused level."""
        return self.without_training().with_saved_schema(self.schema)

    def training_rows(self, data: Any, purpose: str, argument: str = "data") -> ModelFrame:
        """Return the rows that the model was fitted on, from `data` if it is given."""
        if data is not None:
            return replay(self.schema, data)
        if self.training is None:
            raise ArgumentError(
                f"{purpose} needs the training rows, which a loaded or streamed model does not "
                f"hold. Pass them as {argument}=."
            )
        return self.training

    def rows_to_regrow(self, data: Any, purpose: str) -> ModelFrame:
        """Like `training_rows`, with every level that a new tree might split on."""
        if data is None:
            return self.training_rows(None, purpose)
        return replay(restore_levels(self.schema, data), data)


def ranked(values: Any, names: Any) -> pd.Series:
    """Label the importance of predictors, largest first."""
    importance = pd.Series(values, names, np.float64, name="importance")
    return importance.sort_values(ascending=False, kind="stable")


def check_fit(function: str, fit: object) -> Fit:
    return check_kind(function, fit, Fit, "a fitted model")  # type: ignore[type-abstract]


def check_kind(function: str, fit: object, kind: type[Fitted], wanted: str) -> Fitted:
    """Return `fit` if it is a `kind`. Otherwise say that `function` needs what is `wanted`."""
    if not isinstance(fit, kind):
        raise UnknownArgumentError(f"{function}() needs {wanted}, not a {type(fit).__name__}.")
    return fit
