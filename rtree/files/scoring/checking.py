"""`check`: whether a model still suits its rows, and still does what it promised."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted, listing
from rtree.files.scoring.inputs import Inputs
from rtree.files.scoring.outcomes import FEWEST_OF_A_CLASS, Outcomes
from rtree.files.scoring.scores import event_of
from rtree.files.table_file import TableFile
from rtree.formulas.syntax import names_in
from rtree.frame.schema import Unseen, node_of
from rtree.models.fit import Fit
from rtree.printing.tables import format_text_matrix

N_BINS, ROWS_PER_BIN = 10, 50
# Each measure's name, and how it is spelled.
_MEASURES = {
    "auc": ("AUC", ".3f"),
    "log_loss": ("Log loss", ".4f"),
    "brier": ("Brier score", ".4f"),
    "event_rate": ("Event rate", ".1%"),
    "share_flagged": ("Share flagged", ".1%"),
    "profit_per_1000": ("Profit per 1,000", ",.0f"),
}
# The others move with the rate of events, though the model be as good as ever.
_DECISIVE = ("auc", "profit_per_1000")


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """The result of `check`.

    Attributes:
        ok: Whether no problem was found.
        problems: Each problem, in words.
        notes: What else is worth knowing, in words.
        drift: The table of `rtree.drift`, or None if the model holds no summary of its training
            rows.
        measures: How well the model did on the rows with an outcome. None if there are none.
        calibration: Its predictions beside their outcomes, in bins. None without outcomes.
        n_rows, n_outcomes, n_pending: The number of rows, of those with an outcome, and of those
            still without one.
    """

    n_rows: int
    n_outcomes: int
    n_pending: int  # the rows whose outcome is not known yet
    outcome: str
    drift: pd.DataFrame | None  # None if the model holds no summary of its training rows
    measures: pd.DataFrame | None
    calibration: pd.DataFrame | None
    problems: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        parts = []
        if self.drift is not None:
            parts.append(f"Drift of {counted(self.n_rows, 'row')} from the training rows")
            parts.append(_spell_drift(self.drift))
        if self.measures is not None and self.calibration is not None:
            pending = f"; {self.n_pending:,} more have none yet" * bool(self.n_pending)
            parts.append(
                f"{self.outcome}, in {counted(self.n_outcomes, 'row')} with an outcome{pending}"
            )
            parts += [_spell_measures(self.measures), "Calibration"]
            parts.append(_spell_calibration(self.calibration))
        verdict = [f"Problem: {problem}" for problem in self.problems] or ["No problem was found."]
        return "\n\n".join([*parts, *filter(None, ["\n".join(self.notes), "\n".join(verdict)])])


def check_table(
    fit: Fit, table: TableFile, positive: object = None, unseen: Unseen = "warn"
) -> Check:
    read = list(names_in(node_of(fit.response)))
    has_outcome = bool(fit.classes) and all(name in table.names for name in read)
    if fit.training_summary is None and not has_outcome:
        raise ArgumentError(
            "There is nothing to check: the model holds no summary of its training rows, as one "
            "from R does not, and there are no classes to compare with its predictions."
        )
    inputs = Inputs(fit, table, unseen, also=read * has_outcome)
    outcomes = Outcomes(inputs, event_of(fit, positive)) if has_outcome else None
    with inputs.reported():
        for _, frame, outputs in inputs.batches(every_column=False):
            if outcomes:
                outcomes.add(frame, outputs[:, outcomes.event])
    if not inputs.n_rows:
        raise DataError("There are no rows to check.")
    drift = inputs.drift
    problems, notes = [f"{fault}." for fault in inputs.faults()], []
    if drift is None:
        notes.append("The model holds no summary of its training rows, so drift is not known.")
    measures = calibration = None
    if outcomes:
        outcomes.report()
    if outcomes and (n_outcomes := outcomes.tally.n_rows):
        measures = outcomes.measures()
        n_bins = int(np.clip(n_outcomes // ROWS_PER_BIN, 1, N_BINS))
        calibration = pd.DataFrame(outcomes.tally.calibration(n_bins))
        problems += [*_shortfalls(measures), *filter(None, [outcomes.miscalibration()])]
        notes += _caveats(outcomes)
    elif fit.classes:
        absent = "No row has an outcome yet" if outcomes else f"There is no column {listing(read)}"
        notes.append(f"{absent}, so the predictions were not checked.")
    else:
        notes.append("Only a classifier's predictions are checked against outcomes.")
    return Check(
        n_rows=inputs.n_rows,
        n_outcomes=outcomes.tally.n_rows if outcomes else 0,
        n_pending=outcomes.n_pending if outcomes else inputs.n_rows,
        outcome=f"{fit.response.name} = {fit.classes[outcomes.event]}" if outcomes else "",
        drift=drift,
        measures=measures,
        calibration=calibration,
        problems=tuple(problems),
        notes=tuple(notes),
    )


def _shortfalls(measures: pd.DataFrame) -> list[str]:
    return [
        f"{title} is {own.observed:{spec}}, against {own.promised:{spec}} promised."
        for name, own in measures[measures["worse"]].iterrows()
        for title, spec in [_MEASURES[name]]
        if name in _DECISIVE
    ]


def _caveats(outcomes: Outcomes) -> list[str]:
    policy = outcomes.policy
    notes = ["The intervals take the rows to be independent, as one row per customer is."]
    if not outcomes.can_judge:
        notes.append(
            f"A verdict on the predictions needs {FEWEST_OF_A_CLASS} rows of each outcome."
        )
    if not (policy and policy.promised):
        notes.append("This model made no promise. The model of a report does.")
    if outcomes.n_pending:
        notes.append("If one outcome becomes known sooner than the other, the rates are too early.")
    if policy and policy.stakes:
        notes.append(
            "The profit assumes the save rate. Calls that worked make the model look worse."
        )
    return notes


def _spell_drift(drift: pd.DataFrame) -> str:
    verdicts = np.where(drift["broken"] != "", "broken", np.where(drift["drifted"], "drifted", ""))
    shares = [_spelled(drift[n], ".1%") for n in ("missing_training", "missing_new", "unseen")]
    titles = ["PSI", "Missing then", "now", "Unseen", ""]
    return _table([_spelled(drift["psi"], ".3f"), *shares, list(verdicts)], drift.index, titles)


def _spell_measures(measures: pd.DataFrame) -> str:
    rows = [
        [*_spelled(own[:2], spec), _interval(own, spec), "worse" * bool(own.worse)]
        for name, own in measures.iterrows()
        for spec in [_MEASURES[name][1]]
    ]
    titles, names = ["Promised", "Observed", "95% interval", ""], measures.index
    return _table(list(zip(*rows, strict=True)), [_MEASURES[name][0] for name in names], titles)


def _spell_calibration(bins: pd.DataFrame) -> str:
    rates = [_spelled(bins[name], ".1%") for name in ("predicted", "observed")]
    columns = [
        _spelled(bins["n"], ",.0f"),
        *rates,
        [_interval(own, ".1%") for _, own in bins.iterrows()],
    ]
    return _table(columns, bins.index + 1, ["Rows", "Predicted", "Observed", "95% interval"])


def _interval(own: pd.Series, spec: str) -> str:
    return "" if np.isnan(own.low) else f"{own.low:{spec}} to {own.high:{spec}}"


def _spelled(numbers: pd.Series, spec: str) -> list[str]:
    return ["" if np.isnan(number) else format(number, spec) for number in numbers]


def _table(columns: list, names: Iterable[object], titles: list[str]) -> str:
    text = format_text_matrix(columns, list(map(str, names)), [f" {title}" for title in titles])
    return "\n".join(line.rstrip() for line in text.splitlines())
