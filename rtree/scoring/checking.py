"""`check`: whether a model still suits its rows, and still does what it promised."""

import numpy as np
import pandas as pd

from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import listing
from rtree.files.table_file import TableFile
from rtree.formulas.syntax import names_in
from rtree.frame.schema import Unseen, node_of
from rtree.models.attribution import outcome_name
from rtree.models.fit import Fit
from rtree.scoring.check_result import MEASURES, Check
from rtree.scoring.inputs import Inputs
from rtree.scoring.outcomes import FEWEST_OF_A_CLASS, Outcomes
from rtree.scoring.scores import event_of

N_BINS, ROWS_PER_BIN = 10, 50
# The others move with the rate of events, though the model be as good as ever.
_DECISIVE = ("auc", "profit_per_1000")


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
        outcome=outcome_name(fit.response, outcomes.event) if outcomes else "",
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
        for title, spec in [MEASURES[name]]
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
